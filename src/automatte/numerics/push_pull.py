"""Filling in a picture from some of its pixels: push-pull (Gortler et al. 1996)."""

from itertools import pairwise

import numpy as np

from automatte.arrays import Flags, Floats
from automatte.numerics.kernel import kernel


def fill_from(planes: Floats, known: Flags) -> Floats:
    """Spread the `known` pixels of (C, H, W) planes smoothly over all, at half size.

    Known pixels too become a mean over their neighbours, so that an outlier among them shows.
    With none, the result is zeros.
    """
    count, height, width = planes.shape
    pyramid: list[Floats] = []
    while len(pyramid) < 2 or height * width > 1:
        height, width = (height + 1) // 2, (width + 1) // 2
        pyramid.append(np.empty((count + 1, height, width), np.float32))
    _pull_known(planes, known.view(np.uint8), pyramid[0])
    for fine, coarse in pairwise(pyramid):
        _pull(fine, coarse)
    pyramid[0][:] = 0
    coarser, line = np.zeros_like(pyramid[-1]), np.empty(known.shape[1] + 3, np.float32)
    for level in reversed(pyramid):
        _push(coarser, level, line)
        coarser = level
    return coarser[:-1]


@kernel
def _pull_known(planes: Floats, known: np.typing.NDArray[np.uint8], coarse: Floats) -> None:
    """The mean of each 2x2 block's known pixels, and a last plane of whether it has any."""
    count, height, width = planes.shape
    for y in range(coarse.shape[1]):
        rows = 2 * y, min(2 * y + 1, height - 1)
        upper, lower, weights = known[rows[0]], known[rows[1]], coarse[count, y]
        weights[-1] = upper[-1] + lower[-1]
        for x in range(width // 2):
            weights[x] = np.uint8(upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1])
        for plane in range(count):
            top, bottom, out = planes[plane, rows[0]], planes[plane, rows[1]], coarse[plane, y]
            out[-1] = (top[-1] * upper[-1] + bottom[-1] * lower[-1]) / max(weights[-1], 1)
            for x in range(width // 2):
                left = top[2 * x] * upper[2 * x] + bottom[2 * x] * lower[2 * x]
                right = top[2 * x + 1] * upper[2 * x + 1] + bottom[2 * x + 1] * lower[2 * x + 1]
                out[x] = (left + right) / max(weights[x], np.float32(1))
        for x in range(len(weights)):
            weights[x] = min(weights[x], np.float32(1))


@kernel
def _pull(fine: Floats, coarse: Floats) -> None:
    """Sum each 2x2 block, and scale it down where its weight, the last plane, passes 1."""
    count, height, width = fine.shape
    for y in range(coarse.shape[1]):
        for plane in range(count):
            top, bottom = fine[plane, 2 * y], fine[plane, min(2 * y + 1, height - 1)]
            out = coarse[plane, y]
            out[-1] = top[-1] + bottom[-1]
            for x in range(width // 2):
                out[x] = top[2 * x] + top[2 * x + 1] + bottom[2 * x] + bottom[2 * x + 1]
        weights = coarse[count - 1, y]
        for plane in range(count):
            out = coarse[plane, y]
            for x in range(len(out)):
                out[x] /= max(weights[x], np.float32(1))


@kernel
def _push(coarse: Floats, fine: Floats, line: Floats) -> None:
    """Give each pixel's missing weight to the coarser level, enlarged bilinearly."""
    count, height, width = fine.shape
    near, far, columns = np.float32(0.75), np.float32(0.25), coarse.shape[2]
    for y in range(height):
        beside = min(max(y // 2 + 2 * (y % 2) - 1, 0), coarse.shape[1] - 1)
        weights = fine[count - 1, y]
        for plane in range(count - 1):
            own, other, out = coarse[plane, y // 2], coarse[plane, beside], fine[plane, y]
            for x in range(columns):
                line[x + 1] = near * own[x] + far * other[x]
            line[0], line[columns + 1] = line[1], line[columns]
            for x in range(width // 2):
                middle, one = near * line[x + 1], np.float32(1)
                out[2 * x] += (one - weights[2 * x]) * (middle + far * line[x])
                out[2 * x + 1] += (one - weights[2 * x + 1]) * (middle + far * line[x + 2])
            if width % 2:
                out[-1] += (1 - weights[-1]) * (near * line[columns] + far * line[columns - 1])
