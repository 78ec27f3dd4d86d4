"""Local linear models of a matte in terms of colour, which carry it to a finer picture."""

import numpy as np

from automatte.arrays import Floats
from automatte.numerics.kernel import kernel
from automatte.numerics.threads import parallel_ranges

_ROWS_PER_TASK = 64


def fit_colour_lines(image: Floats, alpha: Floats, epsilon: float) -> Floats:
    """Fit `alpha = a . colour + b` in each 3x3 window. Returns (H, W, 4): `a`, then `b`."""
    lines = np.empty((*alpha.shape, 4), np.float32)
    parallel_ranges(_fit, len(alpha), _ROWS_PER_TASK, image, alpha, epsilon, lines)
    return lines


def apply_colour_lines(image: Floats, lines: Floats) -> Floats:
    """Evaluate one model at each pixel. The result is not clipped."""
    alpha: Floats = np.einsum("ijk,ijk->ij", lines[..., :3], image) + lines[..., 3]
    return alpha


@kernel
def _fit(
    start: int, stop: int, image: Floats, alpha: Floats, epsilon: float, lines: Floats
) -> None:
    height, width = alpha.shape
    for y in range(start, stop):
        for x in range(width):
            n = r = g = b = a = rr = rg = rb = gg = gb = bb = ra = ga = ba = 0.0
            top, left = max(min(y - 1, height - 3), 0), max(min(x - 1, width - 3), 0)
            rows = range(np.uint32(top), np.uint32(min(top + 3, height)))
            columns = range(np.uint32(left), np.uint32(min(left + 3, width)))
            own, varies = alpha[y, x], False
            for v in rows:
                for u in columns:
                    varies |= alpha[v, u] != own
            if not varies:
                lines[y, x, 0] = lines[y, x, 1] = lines[y, x, 2] = 0
                lines[y, x, 3] = own
                continue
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
