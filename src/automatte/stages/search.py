"""Try candidates side by side, score their mattes, and keep the history. Knows no algorithm."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from automatte.arrays import UNKNOWN, Floats
from automatte.errors import CancelledError, InputError
from automatte.judge.criteria import paper_scores
from automatte.judge.scores import CRITERIA
from automatte.methods.base import Method
from automatte.numerics.threads import checkpoint, parallel_map
from automatte.scene import Scene
from automatte.stages.trials import Candidate, Trial, merit

_MATTES_KEPT_AS_EXAMPLES = 6


def solve(candidate: Candidate, scene: Scene) -> Floats:
    """Run a method, or a function on float64 copies such as PyMatting takes, and check it."""
    if isinstance(candidate, Method):
        alpha = np.asarray(candidate.solve(scene))
    else:
        trimap = np.where(scene.labels == UNKNOWN, 0.5, scene.labels / 255)
        alpha = np.asarray(candidate(scene.image.astype(float), trimap))
    if alpha.shape != scene.labels.shape or not np.isfinite(alpha).all():
        raise InputError(
            f"A candidate must return finite values of shape {scene.labels.shape}. It returned "
            + ("NaN or infinity." if alpha.shape == scene.labels.shape else f"{alpha.shape}.")
        )
    if alpha.dtype in (np.uint8, np.uint16):
        alpha = alpha / (256**alpha.itemsize - 1)
    return scene.pin(np.ascontiguousarray(alpha, np.float32))


def search(
    scene: Scene,
    candidates: Sequence[Candidate],
    scorer: Callable[[Floats], float] | None = None,
    progress: Callable[[int], None] = lambda _: None,
) -> list[Trial]:
    """Return a trial for each candidate, in their order. Raises only if all of them fail.

    `progress` is told how many candidates are done.
    """
    first_equal: dict[object, int] = {}
    twins = [
        first_equal.setdefault(each.canonical() if isinstance(each, Method) else id(each), index)
        for index, each in enumerate(candidates)
    ]
    distinct = list(first_equal.values())
    history = _History(twins, progress)

    def try_one(index: int) -> None:
        candidate, started = candidates[index], time.perf_counter()
        try:
            alpha = solve(candidate, scene)
        except CancelledError:
            raise
        except Exception as failure:
            history.add_failure(index, candidate, time.perf_counter() - started, failure)
            return
        seconds, scores = time.perf_counter() - started, paper_scores(scene.picture, alpha)
        if scorer:
            scores = replace(scores, auto=scorer(alpha))
        history.add(index, Trial(candidate, scores, seconds), alpha)

    parallel_map(try_one, [index for index in distinct if isinstance(candidates[index], Method)])
    # A user's function need not be safe to call from several threads.
    for index in distinct:
        if not isinstance(candidates[index], Method):
            checkpoint()
            try_one(index)

    trials = history.trials()
    return [
        replace(trials[twin], method=candidate, seconds=trials[twin].seconds * (twin == index))
        for index, (candidate, twin) in enumerate(zip(candidates, twins, strict=True))
    ]


class _History:
    """Every trial, and a bounded number of mattes that does not depend on the order of arrival."""

    def __init__(self, twins: list[int], progress: Callable[[int], None]) -> None:
        self._twins, self._progress = Counter(twins), progress
        indices = list(self._twins)
        self._examples = set(indices[:: math.ceil(len(indices) / _MATTES_KEPT_AS_EXAMPLES)])
        self._trials: dict[int, Trial] = {}
        self._mattes: dict[int, Floats] = {}
        self._first_failure: tuple[int, Exception] | None = None
        self._lock = threading.Lock()

    def add(self, index: int, trial: Trial, alpha: Floats) -> None:
        with self._lock:
            self._trials[index], self._mattes[index] = trial, alpha
            held = sorted(self._mattes)
            winners = {self._best(held, criterion) for criterion in CRITERIA}
            for loser in {*held} - winners - self._examples:
                del self._mattes[loser]
            self._report()

    def add_failure(self, index: int, method: Candidate, seconds: float, cause: Exception) -> None:
        with self._lock:
            self._trials[index] = Trial(method, None, seconds, f"{type(cause).__name__}: {cause}")
            if self._first_failure is None or index < self._first_failure[0]:
                self._first_failure = index, cause
            self._report()

    def _report(self) -> None:
        self._progress(sum(self._twins[index] for index in self._trials))

    def _best(self, indices: list[int], criterion: str) -> int:
        return max(indices, key=lambda index: merit(self._trials[index].scores, criterion))

    def trials(self) -> dict[int, Trial]:
        if self._first_failure and not self._mattes:
            raise self._first_failure[1]
        return {
            index: replace(trial, alpha=self._mattes.get(index))
            for index, trial in self._trials.items()
        }
