"""The foreground and background colours that explain an image, given its matte.

The energy is that of Germer, Uelwer, Conrad and Harmeling 2020. Coarse levels here average its
normal equations, where theirs sample the image, so they lose no thin structure.
"""

import numpy as np

from automatte.arrays import Floats
from automatte.numerics.kernel import inline, kernel
from automatte.numerics.resample import shrink, shrunk_shape
from automatte.numerics.threads import checkpoint, parallel_ranges

_PIXELS_PER_TASK = 1 << 16
_SWEEPS = 2
_SMOOTHNESS = np.float32(1e-3)
_SMOOTHNESS_ALONG_EDGES = np.float32(0.1)
_PULL_TO_SMOOTH = np.float32(0.01)


def smooth_layers(image: Floats, alpha: Floats) -> Floats:
    """Return foreground then background colours at half size, as (h, w, 6)."""
    moments = np.empty((*shrunk_shape(alpha.shape, 2), 8), np.float32)
    rows = max(1, _PIXELS_PER_TASK // alpha.shape[1])
    parallel_ranges(_gather_moments, len(moments), rows, image, alpha, moments)
    pyramid = [moments]
    while pyramid[-1].size > 8:
        pyramid.append(shrink(pyramid[-1], 2))
    mean_colour = pyramid[-1][..., 2:5] + pyramid[-1][..., 5:]
    layers: Floats = np.tile(mean_colour, 2)
    for moments in reversed(pyramid):
        checkpoint()
        coarser, layers = layers, np.empty((*moments.shape[:2], 6), np.float32)
        _relax(moments, coarser, layers)
    return layers


def foreground_colours(image: Floats, alpha: Floats) -> Floats:
    """Return (H, W, 3) colours in 0..1. They are the image's own where alpha is 1."""
    colours = np.empty_like(image)
    rows = max(1, _PIXELS_PER_TASK // alpha.shape[1])
    parallel_ranges(_unmix, len(alpha), rows, image, alpha, smooth_layers(image, alpha), colours)
    return colours


@inline
def _unit(value: np.float32) -> np.float32:
    return min(max(value, np.float32(0)), np.float32(1))


@kernel
def _gather_moments(start: int, stop: int, image: Floats, alpha: Floats, moments: Floats) -> None:
    """For each 2x2 block, the means of a, a^2, a * colour and (1 - a) * colour."""
    height, width = alpha.shape
    quarter = np.float32(0.25)
    for y in range(start, stop):
        top, bottom = np.uint32(2 * y), np.uint32(min(2 * y + 1, height - 1))
        for x in range(moments.shape[1]):
            left, right = np.uint32(2 * x), np.uint32(min(2 * x + 1, width - 1))
            a, b = alpha[top, left], alpha[top, right]
            c, d = alpha[bottom, left], alpha[bottom, right]
            moments[y, x, 0] = (a + b + c + d) * quarter
            moments[y, x, 1] = (a * a + b * b + c * c + d * d) * quarter
            for k in range(3):
                p, q = image[top, left, k], image[top, right, k]
                r, s = image[bottom, left, k], image[bottom, right, k]
                covered = (a * p + b * q + c * r + d * s) * quarter
                moments[y, x, 2 + k] = covered
                moments[y, x, 5 + k] = (p + q + r + s) * quarter - covered


@kernel
def _relax(moments: Floats, coarser: Floats, layers: Floats) -> None:
    """Start from the coarser level, then sweep forwards and backwards."""
    height, width, _ = layers.shape
    for y in range(height):
        for column in range(width):
            for k in range(6):
                layers[y, column, k] = coarser[y >> 1, column >> 1, k]
    for sweep in range(_SWEEPS):
        for row in range(height):
            y = height - 1 - row if sweep % 2 else row
            here, up, down = (
                np.uint32(y),
                np.uint32(max(y - 1, 0)),
                np.uint32(min(y + 1, height - 1)),
            )
            # Alternate pixels do not wait for one another.
            for parity in range(2):
                for column in range(parity, width, 2):
                    x, left = np.uint32(column), np.uint32(max(column - 1, 0))
                    right = np.uint32(min(column + 1, width - 1))
                    a, aa = moments[here, x, 0], moments[here, x, 1]
                    n = _SMOOTHNESS + _SMOOTHNESS_ALONG_EDGES * abs(a - moments[up, x, 0])
                    s = _SMOOTHNESS + _SMOOTHNESS_ALONG_EDGES * abs(a - moments[down, x, 0])
                    w = _SMOOTHNESS + _SMOOTHNESS_ALONG_EDGES * abs(a - moments[here, left, 0])
                    e = _SMOOTHNESS + _SMOOTHNESS_ALONG_EDGES * abs(a - moments[here, right, 0])
                    total, mixed = n + s + w + e, a - aa
                    front, back = aa + total, np.float32(1) - a - mixed + total
                    scale = np.float32(1) / (front * back - mixed * mixed)
                    for k in range(3):
                        f = moments[here, x, 2 + k] + n * layers[up, x, k] + s * layers[down, x, k]
                        f += w * layers[here, left, k] + e * layers[here, right, k]
                        b = moments[here, x, 5 + k] + n * layers[up, x, 3 + k]
                        b += s * layers[down, x, 3 + k] + w * layers[here, left, 3 + k]
                        b += e * layers[here, right, 3 + k]
                        layers[here, x, k] = _unit((back * f - mixed * b) * scale)
                        layers[here, x, 3 + k] = _unit((front * b - mixed * f) * scale)


@kernel
def _unmix(
    start: int, stop: int, image: Floats, alpha: Floats, layers: Floats, colours: Floats
) -> None:
    """Share what the smooth layers leave unexplained between foreground and background."""
    one = np.float32(1)
    for y in range(np.uint32(start), np.uint32(stop)):
        for x in range(alpha.shape[1]):
            a = alpha[y, x]
            share = a / (a * a + (one - a) * (one - a) * (one + _PULL_TO_SMOOTH))
            for k in range(3):
                front, back = layers[y >> 1, x >> 1, k], layers[y >> 1, x >> 1, 3 + k]
                colour = image[y, x, k]
                unmixed = _unit(front + share * (colour - back - a * (front - back)))
                colours[y, x, k] = colour if a == one else unmixed
