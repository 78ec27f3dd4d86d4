"""Turns the page's strokes into pixels. Previews, solves and saved strokes all come from here."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Doubles, Labels
from automatte.hints import Hints
from automatte.numerics.kernel import kernel
from automatte.numerics.threads import checkpoint

Marks = NDArray[np.uint8]
"""(H, W): at each pixel, the code of the brush whose mark is on top."""

BRUSHES = {"erase": 0, "keep": 1, "remove": 2, "soft": 3}
_LABELS = np.array([UNKNOWN, FOREGROUND, BACKGROUND, UNKNOWN], np.uint8)
_RGBA = np.array([[0, 0, 0, 0], [255] * 4, [0, 0, 0, 255], [128, 128, 128, 255]], np.uint8)
# Just over half a pixel's diagonal, so that no stroke can slip between pixel centres.
_THINNEST = 0.71


@dataclass(frozen=True, eq=False)
class Stroke:
    """Covers the pixels whose centres lie within `radius` of the line through `points`."""

    brush: int
    radius: float
    points: Doubles
    """(N, 2), as x and y. The top left pixel's centre is at (0.5, 0.5)."""
    replaces: bool = False
    """Whether a soft stroke covers other strokes. Otherwise it goes under them."""


def paint(marks: Marks, strokes: Iterable[Stroke], photo_shape: tuple[int, int]) -> None:
    """Paint onto `marks`, which covers the photo at its own size or a smaller one."""
    scales = np.divide(marks.shape, photo_shape)[::-1]
    for stroke in strokes:
        checkpoint()
        radius = max(stroke.radius * float(scales.min()), _THINNEST)
        under = stroke.brush == BRUSHES["soft"] and not stroke.replaces
        _paint_line(marks, stroke.points * scales - 0.5, radius, stroke.brush, under)


def lay(marks: Marks, layer: Marks) -> None:
    """Put a file's marks on `marks`, as if its strokes were painted there."""
    np.copyto(marks, layer, where=(marks == 0) | (layer != 0) & (layer != BRUSHES["soft"]))


def marks_of(hints: Hints) -> Marks:
    """The marks that say what a hint's labels say."""
    marks = np.zeros(hints.labels.shape, np.uint8)
    marks[hints.labels == FOREGROUND] = BRUSHES["keep"]
    marks[hints.labels == BACKGROUND] = BRUSHES["remove"]
    if hints.soft is not None:
        marks[hints.soft] = BRUSHES["soft"]
    return marks


def labels_of(marks: Marks) -> Labels:
    return _LABELS.take(marks)


def as_layer(marks: Marks) -> NDArray[np.uint8]:
    """The RGBA stroke layer that `automatte cut --strokes` reads."""
    return _RGBA.view(np.uint32)[marks].view(np.uint8)


def compile_kernel() -> None:
    paint(np.zeros((1, 1), np.uint8), [Stroke(1, 1, np.zeros((1, 2)))], (1, 1))


@kernel
def _paint_line(marks: Marks, points: Doubles, radius: float, brush: int, under: bool) -> None:
    # A segment sweeps a convex shape, so each row meets it in one run. The ends of that run lie
    # on the discs at the segment's ends or on its two straight sides.
    height, width = marks.shape
    for index in range(len(points)):
        x0, y0 = points[max(index - 1, 0), 0], points[max(index - 1, 0), 1]
        x1, y1 = points[index, 0], points[index, 1]
        across, down = x1 - x0, y1 - y0
        top, bottom = math.ceil(min(y0, y1) - radius), math.floor(max(y0, y1) + radius)
        for row in range(max(top, 0), min(bottom + 1, height)):
            left, right = float(width), -1.0
            for x, y, side in ((x0, y0, radius), (x1, y1, -radius)):
                if abs(row - y) <= radius:
                    reach = math.sqrt(max(radius * radius - (row - y) ** 2, 0.0))
                    left, right = min(left, x - reach), max(right, x + reach)
                if down != 0:
                    offset = side / math.hypot(across, down)
                    along = (row - y0 - offset * across) / down
                    if 0 <= along <= 1:
                        crossing = x0 - offset * down + along * across
                        left, right = min(left, crossing), max(right, crossing)
            for column in range(max(math.ceil(left), 0), min(math.floor(right) + 1, width)):
                if not (under and marks[row, column]):
                    marks[row, column] = brush
