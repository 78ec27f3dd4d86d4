"""The smooth part of a matte, which an iteration on pixels is slow to find.

The matting Laplacian barely charges for a matte that is a slowly changing linear function of
colour. Those mattes are spanned by a grid of nodes, each with a tent function times 1, R, G and B,
and the system restricted to them is small enough to solve directly.
"""

import numpy as np

from automatte.arrays import Doubles, Floats, Indices
from automatte.numerics.blocks import add_colour, subtract_product
from automatte.numerics.cholesky import GridCholesky, dissection_order
from automatte.numerics.kernel import inline, kernel
from automatte.numerics.laplacian import PIXELS_PER_TASK, REACH, Laplacian
from automatte.numerics.threads import parallel_map, parallel_ranges

_CELL_ROWS_PER_TASK = 8


class CoarseSpace:
    """Solves the system exactly among the mattes that nodes `spacing` pixels apart can make."""

    def __init__(self, laplacian: Laplacian, diagonal: Doubles, spacing: int) -> None:
        ys, xs, shape = laplacian.ys, laplacian.xs, laplacian.unknown.shape
        # Tents are flat across two pixels, so that a 5x5 stencil couples only adjacent nodes.
        cells, phases = np.divmod(np.arange(max(shape), dtype=np.int32), np.int32(spacing))
        slopes = phases / (spacing - 1)
        used = np.zeros([cells[side - 1] + 3 for side in shape], bool)
        used[cells[ys] + 1, cells[xs] + 1] = True
        rows, columns = dissection_order(
            used[1:, 1:] | used[:-1, 1:] | used[1:, :-1] | used[:-1, :-1]
        )
        numbers = np.full([side + 1 for side in used.shape], -1, np.int32)
        numbers[rows + 1, columns + 1] = np.arange(len(rows))
        places = np.full([side + 2 * REACH for side in shape], -1, np.int32)
        places[ys + REACH, xs + REACH] = np.arange(laplacian.count)

        blocks = np.zeros((len(rows), 9, 4, 4))
        system = laplacian.weights, diagonal, laplacian.image, places, cells, slopes, numbers
        cell_rows = used.shape[0] - 2

        def project(start: int) -> None:
            groups = spacing * spacing // 4 + 1
            scratch = np.zeros(groups * 256), np.zeros((groups * 4, 4, 4))
            stop = min(start + _CELL_ROWS_PER_TASK, cell_rows)
            _project(start, stop, spacing, *system, *scratch, blocks)

        # Adjacent strips add to the same nodes, so odd strips wait for the even ones.
        strips = range(0, cell_rows, _CELL_ROWS_PER_TASK)
        parallel_map(project, strips[::2])
        parallel_map(project, strips[1::2])
        self._factors = GridCholesky(numbers, rows, columns, blocks)
        self._node_count = len(rows)
        self._basis = laplacian.image, ys, xs, cells, slopes, numbers

    def correct(self, residual: Doubles, solution: Doubles) -> None:
        """Add to `solution` the smooth matte that best removes `residual`."""
        nodes = np.zeros((self._node_count, 4))
        _transfer(0, len(residual), *self._basis, nodes, residual, True)
        self._factors.solve_in_place(nodes)
        arguments = *self._basis, nodes, solution, False
        parallel_ranges(_transfer, len(solution), PIXELS_PER_TASK, *arguments)


@inline
def _tent(slope: float, second: int) -> float:
    return slope if second else 1 - slope


@kernel
def _transfer(
    start: int,
    stop: int,
    image: Floats,
    ys: Indices,
    xs: Indices,
    cells: Indices,
    slopes: Doubles,
    numbers: Indices,
    nodes: Doubles,
    pixels: Doubles,
    to_nodes: bool,
) -> None:
    """Add the pixels to the nodes through the basis, or the nodes to the pixels."""
    for pixel in range(np.uint32(start), np.uint32(stop)):
        y, x = np.uint32(ys[pixel]), np.uint32(xs[pixel])
        r, g, b = image[y, x, 0], image[y, x, 1], image[y, x, 2]
        row, column = np.int64(np.uint32(cells[y])), np.int64(np.uint32(cells[x]))
        down, right, value = slopes[y], slopes[x], pixels[pixel]
        for corner in range(4):
            node = np.uint32(numbers[row + 1 + corner // 2, column + 1 + corner % 2])
            tent = _tent(down, corner // 2) * _tent(right, corner % 2)
            if to_nodes:
                add_colour(nodes, node, tent * value, r, g, b)
            else:
                value += tent * (
                    nodes[node, 0] + nodes[node, 1] * r + nodes[node, 2] * g + nodes[node, 3] * b
                )
        pixels[pixel] = value


@kernel
def _project(
    start: int,
    stop: int,
    spacing: int,
    weights: Floats,
    diagonal: Doubles,
    image: Floats,
    places: Indices,
    cells: Indices,
    slopes: Doubles,
    numbers: Indices,
    reached: Doubles,
    own: Doubles,
    blocks: Doubles,
) -> None:
    """Add P'AP to `blocks`, a cell at a time.

    The cell's pixels go in groups of four. For each group, `reached` holds its rows of -AP on the
    4x4 nodes around the cell, and `own` its columns of P' on the cell's corners.
    """
    height, width, _ = image.shape
    for row in range(start, stop):
        for column in range(cells[width - 1] + 1):
            filled = 0
            for y in range(row * spacing, min((row + 1) * spacing, height)):
                for x in range(column * spacing, min((column + 1) * spacing, width)):
                    pixel = places[y + REACH, x + REACH]
                    if pixel < 0:
                        continue
                    group, lane = filled >> 2, filled & 3
                    filled += 1
                    if lane == 0:
                        for index in range(256):
                            reached[group * 256 + index] = 0.0
                    for dy in range(5):
                        for dx in range(5):
                            if places[np.uint32(y + dy), np.uint32(x + dx)] < 0:
                                continue
                            v, u = np.uint32(y + dy - REACH), np.uint32(x + dx - REACH)
                            tap = dy * 5 + dx
                            weight = diagonal[pixel] if tap == 12 else weights[pixel, tap]
                            first = group * 16 + (cells[v] - row + 1) * 4 + cells[u] - column + 1
                            r, g, b = image[v, u, 0], image[v, u, 1], image[v, u, 2]
                            down, right = slopes[v], slopes[u]
                            for corner in range(4):
                                node = first + corner // 2 * 4 + corner % 2
                                share = weight * _tent(down, corner // 2) * _tent(right, corner % 2)
                                add_colour(reached, node * 4 + lane, -share, r, g, b)
                    for corner in range(4):
                        tent = _tent(slopes[y], corner // 2) * _tent(slopes[x], corner % 2)
                        own[group * 4 + corner, 0, lane] = tent
                        for channel in range(3):
                            own[group * 4 + corner, channel + 1, lane] = tent * image[y, x, channel]
            for group in range((filled + 3) >> 2):
                for corner in range(4):
                    node = numbers[row + 1 + corner // 2, column + 1 + corner % 2]
                    for direction in range(9):
                        other = (corner // 2 + direction // 3) * 4 + corner % 2 + direction % 3
                        target, source = node * 9 + direction, group * 4 + corner
                        subtract_product(blocks, target, own, source, reached, group * 16 + other)
