"""Gradients of a matte and its photo at the matte's steep pixels (Kobayashi et al., section 2.2).

Colour gradients follow Di Zenzo 1986 and Cumani 1991. With one channel they are the usual ones.
"""

from typing import NamedTuple

import numpy as np

from automatte.arrays import Doubles, Floats
from automatte.numerics.kernel import inline, kernel

STEEP = 0.02
"""The change in alpha per pixel above which a pixel is steep: their xi."""


class Gradients(NamedTuple):
    """The gradient at each of a list of pixels."""

    magnitude: Doubles
    direction: Doubles
    """From 0 up to pi, turning from the x axis to the y axis."""


def steep_gradients(image: Floats, alpha: Floats, rows: range) -> tuple[Gradients, Gradients]:
    """Return the matte's gradients and the photo's at the steep pixels of `rows`."""
    tensors = np.empty((2, 3, len(rows) * alpha.shape[1]))
    count = _steep_tensors(image, alpha[..., None], rows.start, rows.stop, STEEP, tensors)
    return _strongest_change(tensors[0, :, :count]), _strongest_change(tensors[1, :, :count])


def _strongest_change(tensors: Doubles) -> Gradients:
    xx, xy, yy = tensors
    along, across = xx - yy, 2 * xy
    magnitude = np.sqrt((xx + yy + np.sqrt(along**2 + across**2)) / 2)
    direction = np.arctan2(across, along) / 2
    return Gradients(magnitude, direction + np.pi * (direction < 0))


@inline
def _sobel(pixels: Floats, y: int, x: int, channel: int) -> tuple[float, float]:
    # Unsigned indices spare the test for wrapping around.
    up, down = np.uint64(max(y - 1, 0)), np.uint64(min(y + 1, pixels.shape[0] - 1))
    left, right = np.uint64(max(x - 1, 0)), np.uint64(min(x + 1, pixels.shape[1] - 1))
    row, column = np.uint64(y), np.uint64(x)
    # Sums in double precision are exact, so a level edge has direction 0 and not nearly pi.
    falling = np.float64(pixels[down, right, channel]) - pixels[up, left, channel]
    rising = np.float64(pixels[up, right, channel]) - pixels[down, left, channel]
    level = np.float64(pixels[row, right, channel]) - pixels[row, left, channel]
    upright = np.float64(pixels[down, column, channel]) - pixels[up, column, channel]
    return (falling + rising + 2 * level) / 8, (falling - rising + 2 * upright) / 8


@kernel
def _steep_tensors(
    image: Floats, alpha: Floats, start: int, stop: int, steep: float, tensors: Doubles
) -> int:
    count = 0
    for y in range(start, stop):
        for x in range(alpha.shape[1]):
            dx, dy = _sobel(alpha, y, x, 0)
            if dx * dx + dy * dy <= steep * steep:
                continue
            tensors[0, 0, count] = dx * dx
            tensors[0, 1, count] = dx * dy
            tensors[0, 2, count] = dy * dy
            xx = xy = yy = 0.0
            for channel in range(3):
                dx, dy = _sobel(image, y, x, channel)
                xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
            tensors[1, 0, count] = xx
            tensors[1, 1, count] = xy
            tensors[1, 2, count] = yy
            count += 1
    return count
