"""Filling in a picture from some of its pixels: push-pull (Gortler et al. 1996)."""

import numpy as np

from automatte.arrays import Flags, Floats
from automatte.numerics.kernel import kernel

_SMOOTHED_LEVELS = 2


def fill_from(planes: Floats, known: Flags) -> Floats:
    """Spread the `known` pixels of (C, H, W) planes smoothly over all. With none, give zeros.

    Known pixels too become a mean over their neighbours, so that an outlier among them shows.
    """
    weighted = np.empty((len(planes) + 1, *known.shape), np.float32)
    weighted[-1] = known
    np.multiply(planes, weighted[-1], out=weighted[:-1])
    pyramid = [weighted]
    while pyramid[-1][0].size > 1:
        count, height, width = pyramid[-1].shape
        pyramid.append(np.empty((count, (height + 1) // 2, (width + 1) // 2), np.float32))
        _pull(*pyramid[-2:])
    coarser = np.zeros_like(pyramid[-1])
    line = np.empty(known.shape[1] + 3, np.float32)
    for level in pyramid[:-1][:_SMOOTHED_LEVELS]:
        level[:] = 0
    for level in reversed(pyramid):
        _push(coarser, level, line)
        coarser = level
    return weighted[:-1]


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
