"""The page that lists a folder's mattes, worst first."""

import heapq
from collections.abc import Callable
from typing import NamedTuple

from automatte.arrays import Floats
from automatte.report.pages import render_page
from automatte.report.pictures import SMALL_SIDE, embedded

MOST_PICTURES = 300


class Row(NamedTuple):
    badness: float
    name: str
    figure: str
    """The badness in words."""


class WorstFirst:
    """Holds pictures of only the worst mattes, however many there are."""

    def __init__(self, title: str, explanation: str, pictured: bool) -> None:
        self._draws = pictured
        self._texts = {"title": title, "explanation": explanation}
        self._pictured: list[tuple[Row, str]] = []
        self._rest: list[Row] = []
        self.failures: list[tuple[str, str]] = []

    def add(self, row: Row, draw: Callable[[], Floats]) -> None:
        full = len(self._pictured) == MOST_PICTURES
        if not self._draws or (full and row <= self._pictured[0][0]):
            self._rest.append(row)
            return
        heapq.heappush(self._pictured, (row, embedded(draw(), SMALL_SIDE)))
        if full:
            self._rest.append(heapq.heappop(self._pictured)[0])

    def rows(self) -> list[Row]:
        return sorted([row for row, _ in self._pictured] + self._rest, reverse=True)

    def page(self) -> bytes:
        return render_page(
            "worst-first.html",
            cards=sorted(self._pictured, reverse=True),
            rest=sorted(self._rest, reverse=True),
            failures=self.failures,
            **self._texts,
        )
