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
    """2 (I - B).(F - B) / |F - B|^2 - 1, then |F - B|, |I - F| and |I - B|, as (4, H, W).

    I is (3, H, W). F and B are at half that size.
    """
    width = colours.shape[2]
    for y in range(colours.shape[1]):
        alongs, spans, to_fronts, to_backs = out[0, y], out[1, y], out[2, y], out[3, y]
        for x in range(width):
            spans[x] = to_fronts[x] = to_backs[x] = 0
        for k in range(3):
            own, fronts, backs = colours[k, y], front[k, y >> 1], back[k, y >> 1]
            _add_squares(own, fronts, to_fronts)
            _add_squares(own, backs, to_backs)
            for x in range(len(fronts)):
                alongs[x] = (fronts[x] - backs[x]) ** 2 + (alongs[x] if k else np.float32(0))
        spans[-1] = alongs[(width - 1) >> 1]
        for x in range(width // 2):
            spans[2 * x] = spans[2 * x + 1] = alongs[x]
        for x in range(width):
            along = (to_backs[x] - to_fronts[x]) / (spans[x] + _LEAST_SPAN)
            alongs[x] = min(max(along, np.float32(-2)), np.float32(2))
        for plane in range(1, 4):
            squares = out[plane, y]
            for x in range(width):
                squares[x] = _distance(squares[x])


@inline
def _add_squares(row: Floats, half_row: Floats, sums: Floats) -> None:
    for x in range(len(row) // 2):
        sums[2 * x] += (row[2 * x] - half_row[x]) ** 2
        sums[2 * x + 1] += (row[2 * x + 1] - half_row[x]) ** 2
    if len(row) % 2:
        sums[-1] += (row[-1] - half_row[-1]) ** 2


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
