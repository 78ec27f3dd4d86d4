"""The matting Laplacian (Levin, Lischinski and Weiss 2006), as a 5x5 stencil on unknown pixels."""

import numpy as np

from automatte.arrays import Doubles, Flags, Floats, Indices
from automatte.numerics.kernel import inline, kernel
from automatte.numerics.regions import pixels_of
from automatte.numerics.threads import parallel_ranges

REACH = 2
PIXELS_PER_TASK = 1 << 15


class Laplacian:
    """The rows of the matting Laplacian that belong to unknown pixels, in raster order.

    Weights are single precision, but the diagonal is their double-precision sum, so constants
    stay in the null space. In a picture under 3 pixels across, windows repeat the border.
    """

    def __init__(self, image: Floats, unknown: Flags, epsilon: float) -> None:
        self.image = image
        self.unknown = unknown
        self.ys, self.xs = pixels_of(unknown)
        self.count = len(self.ys)
        self.weights = np.empty((self.count, 25), np.float32)
        self.diagonal = np.empty(self.count)
        self.spread = np.empty(self.count)
        """Each row's sum of absolute off-diagonal weights."""
        parallel_ranges(self._assemble, self.count, PIXELS_PER_TASK // 2, epsilon)

    def _assemble(self, start: int, stop: int, epsilon: float) -> None:
        width = max(self.image.shape[1], 2)
        scratch = np.empty((3, width, 9)), np.full((3, width), -1, np.int32), np.empty(25)
        rows = self.weights, self.diagonal, self.spread
        _assemble(start, stop, self.image, self.ys, self.xs, epsilon, *scratch, *rows)

    def blank_plane(self) -> Doubles:
        """A zero picture with a margin as wide as the stencil's reach."""
        return np.zeros([side + 2 * REACH for side in self.unknown.shape])

    def spread_out(self, values: Doubles, plane: Doubles) -> None:
        """Write one value for each unknown pixel into `plane`."""
        _spread_out(self.ys, self.xs, values, plane)

    def multiply(self, plane: Doubles, diagonal: Doubles) -> Doubles:
        """Apply the rows to `plane`, with `diagonal` in place of their own."""
        product = np.empty(self.count)
        arguments = self.weights, diagonal, self.ys, self.xs, plane, product
        parallel_ranges(_multiply, self.count, PIXELS_PER_TASK, *arguments)
        return product


@inline
def _inside(place: int, side: int) -> np.uint32:
    return np.uint32(min(place, side - 1))


@inline
def _describe_window(image: Floats, y: int, x: int, epsilon: float, out: Doubles) -> None:
    """Store the window's mean colour and the inverse of its regularised scatter matrix."""
    r = g = b = rg = rb = gb = rr = gg = bb = 0.0
    for dy in range(3):
        for dx in range(3):
            v, u = _inside(y + dy - 1, image.shape[0]), _inside(x + dx - 1, image.shape[1])
            red, green = np.float64(image[v, u, 0]), np.float64(image[v, u, 1])
            blue = np.float64(image[v, u, 2])
            r, g, b = r + red, g + green, b + blue
            rr, gg, bb = rr + red * red, gg + green * green, bb + blue * blue
            rg, rb, gb = rg + red * green, rb + red * blue, gb + green * blue
    rr, gg, bb = rr - r * r / 9 + epsilon, gg - g * g / 9 + epsilon, bb - b * b / 9 + epsilon
    rg, rb, gb = rg - r * g / 9, rb - r * b / 9, gb - g * b / 9
    # An LDL' factor, not cofactors: the matrix of a grey window is nearly singular.
    green_on_red, blue_on_red = rg / rr, rb / rr
    gg -= green_on_red * rg
    blue_on_green = (gb - blue_on_red * rg) / gg
    bb -= blue_on_red * rb + blue_on_green * blue_on_green * gg
    slot = y % 3
    out[slot, x, 0], out[slot, x, 1], out[slot, x, 2] = r / 9, g / 9, b / 9
    out[slot, x, 3], out[slot, x, 4], out[slot, x, 5] = green_on_red, blue_on_red, blue_on_green
    out[slot, x, 6], out[slot, x, 7], out[slot, x, 8] = 1 / rr, 1 / gg, 1 / bb


@kernel
def _assemble(
    start: int,
    stop: int,
    image: Floats,
    ys: Indices,
    xs: Indices,
    epsilon: float,
    windows: Doubles,
    window_rows: Indices,
    row: Doubles,
    weights: Floats,
    diagonal: Doubles,
    spread: Doubles,
) -> None:
    height, width, _ = image.shape
    for pixel in range(start, stop):
        y, x = ys[pixel], xs[pixel]
        for tap in range(25):
            row[tap] = 0.0
        for wy in range(max(y - 1, 1), min(y + 2, max(height - 1, 2))):
            slot = wy % 3
            for wx in range(max(x - 1, 1), min(x + 2, max(width - 1, 2))):
                if window_rows[slot, wx] != wy:
                    _describe_window(image, wy, wx, epsilon, windows)
                    window_rows[slot, wx] = wy
                window = windows[slot, wx]
                repeats = (3 - y if height < 3 and y == height - 1 else 1) * (
                    3 - x if width < 3 and x == width - 1 else 1
                )
                r = image[y, x, 0] - window[0]
                g = image[y, x, 1] - window[1] - window[3] * r
                b = (image[y, x, 2] - window[2] - window[4] * r - window[5] * g) * window[8]
                g = g * window[7] - window[5] * b
                r = r * window[6] - window[3] * g - window[4] * b
                offset = 1 / 9 - r * window[0] - g * window[1] - b * window[2]
                for dy in range(3):
                    for dx in range(3):
                        v, u = _inside(wy + dy - 1, height), _inside(wx + dx - 1, width)
                        at = np.uint32((v - y + REACH) * 5 + u - x + REACH)
                        row[at] -= repeats * (
                            offset + r * image[v, u, 0] + g * image[v, u, 1] + b * image[v, u, 2]
                        )
        row[12] = total = size = 0.0
        for tap in range(25):
            weights[pixel, tap] = row[tap]
            total += weights[pixel, tap]
            size += abs(weights[pixel, tap])
        diagonal[pixel], spread[pixel] = -total, size


@kernel
def _spread_out(ys: Indices, xs: Indices, values: Doubles, plane: Doubles) -> None:
    for pixel in range(len(values)):
        plane[ys[pixel] + REACH, xs[pixel] + REACH] = values[pixel]


@kernel
def _multiply(
    start: int,
    stop: int,
    weights: Floats,
    diagonal: Doubles,
    ys: Indices,
    xs: Indices,
    plane: Doubles,
    product: Doubles,
) -> None:
    for signed in range(start, stop):
        # Unsigned indices spare Numba's test for counting from the end.
        pixel = np.uint32(signed)
        y, x = np.int64(np.uint32(ys[pixel])), np.int64(np.uint32(xs[pixel]))
        total = diagonal[pixel] * plane[y + REACH, x + REACH]
        for dy in range(5):
            for dx in range(5):
                total += weights[pixel, dy * 5 + dx] * plane[y + dy, x + dx]
        product[pixel] = total
