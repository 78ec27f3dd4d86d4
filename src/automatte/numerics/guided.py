"""Local linear models of a matte in terms of colour, which carry it to a finer picture."""

import numpy as np

from automatte.arrays import Flags, Floats
from automatte.numerics.kernel import kernel
from automatte.numerics.threads import parallel_ranges

_ROWS_PER_TASK = 64


def fit_colour_lines(image: Floats, alpha: Floats, epsilon: float) -> Floats:
    """Fit `alpha = a . colour + b` in each 3x3 window. Returns (H, W, 4): `a`, then `b`."""
    lines = np.empty((*alpha.shape, 4), np.float32)

    def fit(start: int, stop: int) -> None:
        _fit(start, stop, image, alpha, epsilon, np.zeros(alpha.shape[1] + 2, bool), lines)

    parallel_ranges(fit, len(alpha), _ROWS_PER_TASK)
    return lines


def apply_colour_lines(image: Floats, lines: Floats) -> Floats:
    """Evaluate one model at each pixel. The result is not clipped."""
    alpha = np.empty(image.shape[:2], np.float32)
    _apply(image.reshape(-1), lines.reshape(-1), alpha.reshape(-1))
    return alpha


@kernel
def _apply(colours: Floats, lines: Floats, alpha: Floats) -> None:
    for at in range(len(alpha)):
        value = lines[4 * at + 3]
        for k in range(3):
            value += lines[4 * at + k] * colours[3 * at + k]
        alpha[at] = value


@kernel
def _fit(
    start: int,
    stop: int,
    image: Floats,
    alpha: Floats,
    epsilon: float,
    varies: Flags,
    lines: Floats,
) -> None:
    height, width = alpha.shape
    for y in range(start, stop):
        top = max(min(y - 1, height - 3), 0)
        above, own, below = (
            alpha[top],
            alpha[min(top + 1, height - 1)],
            alpha[min(top + 2, height - 1)],
        )
        # Most windows are flat, and are told so a row at a time.
        for x in range(width):
            varies[x] = (above[x] != own[x]) | (below[x] != own[x])
        for x in range(width - 1):
            varies[x] |= own[x] != own[x + 1]
        for x in range(width):
            left = np.uint32(max(min(x - 1, width - 3), 0))
            if not (varies[left] | varies[left + 1] | varies[left + 2]):
                lines[y, x, 0] = lines[y, x, 1] = lines[y, x, 2] = 0
                lines[y, x, 3] = own[x]
                continue
            n = r = g = b = a = rr = rg = rb = gg = gb = bb = ra = ga = ba = 0.0
            rows = range(np.uint32(top), np.uint32(min(top + 3, height)))
            columns = range(left, np.uint32(min(left + 3, width)))
            for v in rows:
                for u in columns:
                    red, green = np.float64(image[v, u, 0]), np.float64(image[v, u, 1])
                    blue, value = np.float64(image[v, u, 2]), np.float64(alpha[v, u])
                    n, r, g, b, a = n + 1, r + red, g + green, b + blue, a + value
                    rr, rg, rb = rr + red * red, rg + red * green, rb + red * blue
                    gg, gb, bb = gg + green * green, gb + green * blue, bb + blue * blue
                    ra, ga, ba = ra + red * value, ga + green * value, ba + blue * value
            rr, gg, bb = (
                rr - r * r / n + epsilon,
                gg - g * g / n + epsilon,
                bb - b * b / n + epsilon,
            )
            rg, rb, gb = rg - r * g / n, rb - r * b / n, gb - g * b / n
            ra, ga, ba = ra - r * a / n, ga - g * a / n, ba - b * a / n
            gg, gb, ga = gg - rg * rg / rr, gb - rg * rb / rr, ga - rg * ra / rr
            on_blue = (ba - rb * ra / rr - gb * ga / gg) / (bb - rb * rb / rr - gb * gb / gg)
            on_green = (ga - gb * on_blue) / gg
            on_red = (ra - rg * on_green - rb * on_blue) / rr
            lines[y, x, 0], lines[y, x, 1], lines[y, x, 2] = on_red, on_green, on_blue
            lines[y, x, 3] = (a - on_red * r - on_green * g - on_blue * b) / n
