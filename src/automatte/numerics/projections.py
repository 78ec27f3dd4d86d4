"""How each pixel's colour lies between a foreground and a background colour."""

import numpy as np

from automatte.arrays import Floats
from automatte.numerics.kernel import inline, kernel

_LEAST_SPAN = np.float32(1e-3)
_HALF_DISTANCE = np.float32(0.4)


@inline
def _distance(square: np.float32) -> np.float32:
    """From -0.5 to 1.5, with faint differences visible beside strong ones."""
    length: np.float32 = np.sqrt(square)
    return (length + length) / (length + _HALF_DISTANCE) - np.float32(0.5)


@kernel
def project(colours: Floats, front: Floats, back: Floats, out: Floats) -> None:
    """From (3, N) planes: 2 (I - B).(F - B) / |F - B|^2 - 1, then |F - B|, |I - F| and |I - B|."""
    for at in range(colours.shape[1]):
        to_front = to_back = span = np.float32(0)
        for k in range(3):
            f, b = front[k, at] - colours[k, at], back[k, at] - colours[k, at]
            to_front, to_back, span = to_front + f * f, to_back + b * b, span + (f - b) * (f - b)
        along = (to_back - to_front) / (span + _LEAST_SPAN)
        out[0, at], out[1, at] = min(max(along, np.float32(-2)), np.float32(2)), _distance(span)
        out[2, at], out[3, at] = _distance(to_front), _distance(to_back)


@kernel
def residuals(image: Floats, alpha: Floats, layers: Floats, out: Floats) -> None:
    """What a matte leaves unexplained, given its `smooth_layers`, as (3, H, W).

    The planes are the change of alpha that explains most of it, |F - B|, and the size of the rest.
    """
    for y in range(alpha.shape[0]):
        for x in range(alpha.shape[1]):
            span = along = square = np.float32(0)
            for k in range(3):
                back = layers[y >> 1, x >> 1, 3 + k]
                apart = np.float32(3) * (layers[y >> 1, x >> 1, k] - back)
                left = np.float32(3) * (image[y, x, k] - back) - alpha[y, x] * apart
                span, along, square = (
                    span + apart * apart,
                    along + left * apart,
                    square + left * left,
                )
            out[0, y, x], out[1, y, x], out[2, y, x] = along, span, square
        changes, spans, rests = out[0, y], out[1, y], out[2, y]
        for x in range(len(changes)):
            change = changes[x] / (spans[x] + np.float32(10) * _LEAST_SPAN)
            rest = max(rests[x] - change * changes[x], np.float32(0))
            changes[x] = min(max(change, np.float32(-1)), np.float32(1)) * np.float32(4)
            spans[x], rests[x] = _distance(spans[x]), _distance(np.float32(16) * rest)
