"""Sparse Cholesky factors of a matrix whose nodes lie on a grid and hold four unknowns each."""

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import Doubles, Flags, Indices
from automatte.numerics.blocks import subtract_product
from automatte.numerics.kernel import inline, kernel
from automatte.numerics.threads import checkpoint

Offsets = NDArray[np.int64]

_NODES_BETWEEN_CHECKPOINTS = 2048
# The matrix is only semi-definite: a grey or flat patch has fewer than four independent unknowns.
_SHIFT = 1e-11


def dissection_order(present: Flags) -> tuple[Offsets, Offsets]:
    """The nodes' rows and columns, each half of the grid before the line that parts them."""
    rows, columns = np.nonzero(present)
    positions = rows, columns
    lows = [np.zeros_like(rows), np.zeros_like(rows)]
    highs = [np.full_like(rows, side) for side in present.shape]
    sides = list(present.shape)
    keys, parted = np.zeros_like(rows), np.zeros(len(rows), bool)
    while max(sides) > 2:
        axis = int(sides[1] > sides[0])
        sides[axis] //= 2
        middle = (lows[axis] + highs[axis]) // 2
        parted |= positions[axis] == middle
        after = positions[axis] > middle
        keys = 3 * keys + np.where(parted, 2, after)
        lows[axis] = np.where(after, middle + 1, lows[axis])
        highs[axis] = np.where(after, highs[axis], middle)
    order = np.argsort(keys, kind="stable")
    return rows[order], columns[order]


class GridCholesky:
    """The factors of a matrix in which a node couples to its eight neighbours.

    `numbers` gives each grid node's place in the elimination order, or -1, and has a margin of
    one. `blocks[node, neighbour]` is the 4x4 block from the node to its 3x3 neighbourhood.
    """

    def __init__(self, numbers: Indices, rows: Offsets, columns: Offsets, blocks: Doubles) -> None:
        count = len(rows)
        around = [numbers[rows + dy, columns + dx] for dy in range(3) for dx in range(3)]
        neighbours = np.stack(around, axis=1)
        parents, sizes = np.full(count, -1, np.int32), np.zeros(count, np.int64)
        _analyse(neighbours, parents, np.full(count, -1, np.int32), sizes)
        self._starts = np.concatenate([[0], np.cumsum(sizes)])
        self._below = np.empty(self._starts[-1], np.int32)
        self._factor = np.empty((self._starts[-1], 4, 4))
        self._inverses = np.zeros((count, 4, 4))
        ends, seen = self._starts[:-1].copy(), np.full(count, -1, np.int32)
        scratch = ends, seen, np.empty(count, np.int32), np.zeros((count + 1, 4, 4))
        factors = self._starts, self._below, self._factor, self._inverses
        for start in range(0, count, _NODES_BETWEEN_CHECKPOINTS):
            checkpoint()
            stop = min(start + _NODES_BETWEEN_CHECKPOINTS, count)
            _factorise(start, stop, neighbours, blocks, parents, *scratch, *factors)

    def solve_in_place(self, values: Doubles) -> None:
        """Replace the (nodes, 4) right-hand side by the solution."""
        _substitute(self._starts, self._below, self._factor, self._inverses, values)


@kernel
def _analyse(neighbours: Indices, parents: Indices, seen: Indices, sizes: Offsets) -> None:
    """Find the elimination tree, and the number of blocks in each column of the factor."""
    for node in range(len(parents)):
        seen[node] = node
        for direction in range(9):
            other = neighbours[node, direction]
            while 0 <= other < node and seen[other] != node:
                if parents[other] < 0:
                    parents[other] = node
                sizes[other] += 1
                seen[other] = node
                other = parents[other]


@inline
def _invert_pivot(row: Doubles, node: int, original: Doubles, inverses: Doubles) -> None:
    """Store the inverse of the pivot's Cholesky factor, dropping directions that have no weight."""
    for i in range(4):
        shift = _SHIFT * original[i, i]
        row[node, i, i] += shift
        inverses[node, i, i] = 1.0
        scale = 1 / np.sqrt(row[node, i, i]) if row[node, i, i] > 0.1 * shift else 0.0
        for j in range(4):
            row[node, i, j] *= scale
            inverses[node, i, j] *= scale
        for k in range(i + 1, 4):
            for j in range(4):
                row[node, k, j] -= row[node, i, k] * row[node, i, j]
                inverses[node, k, j] -= row[node, i, k] * inverses[node, i, j]


@kernel
def _factorise(
    start: int,
    stop: int,
    neighbours: Indices,
    blocks: Doubles,
    parents: Indices,
    ends: Offsets,
    seen: Indices,
    pattern: Indices,
    row: Doubles,
    starts: Offsets,
    below: Indices,
    factor: Doubles,
    inverses: Doubles,
) -> None:
    """Add one row of blocks at a time. `row` holds that row's blocks transposed."""
    count = len(parents)
    for node in range(start, stop):
        seen[node] = node
        first = count
        for direction in range(9):
            other = neighbours[node, direction]
            if not 0 <= other <= node:
                continue
            for i in range(4):
                for j in range(4):
                    row[other, j, i] = blocks[node, direction, i, j]
            length = 0
            while seen[other] != node:
                pattern[length], seen[other] = other, node
                length += 1
                other = parents[other]
            for step in range(length):
                first -= 1
                pattern[first] = pattern[length - 1 - step]
        for place in range(first, count):
            column = pattern[place]
            subtract_product(row, count, inverses, column, row, column)
            end = ends[column]
            for i in range(4):
                for j in range(4):
                    factor[end, j, i] = row[count, i, j] = -row[count, i, j]
            below[end], ends[column] = node, end + 1
            for entry in range(starts[column], end + 1):
                subtract_product(row, below[np.uint64(entry)], factor, entry, row, count)
            for i in range(4):
                for j in range(4):
                    row[count, i, j] = row[column, i, j] = 0.0
        _invert_pivot(row, node, blocks[node, 4], inverses)
        for i in range(4):
            for j in range(4):
                row[node, i, j] = 0.0


@inline
def _times(blocks: Doubles, k: int, i: int, a: float, b: float, c: float, d: float) -> float:
    total: float = blocks[k, i, 0] * a + blocks[k, i, 1] * b + blocks[k, i, 2] * c
    return total + blocks[k, i, 3] * d  # type: ignore[no-any-return]


@kernel
def _substitute(
    starts: Offsets, below: Indices, factor: Doubles, inverses: Doubles, values: Doubles
) -> None:
    for node in range(len(inverses)):
        a, b, c, d = values[node, 0], values[node, 1], values[node, 2], values[node, 3]
        for i in range(4):
            values[node, i] = _times(inverses, node, i, a, b, c, d)
        a, b, c, d = values[node, 0], values[node, 1], values[node, 2], values[node, 3]
        for entry in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            other = np.uint32(below[entry])
            for i in range(4):
                values[other, i] -= _times(factor, entry, i, a, b, c, d)
    for node in range(len(inverses) - 1, -1, -1):
        a, b, c, d = values[node, 0], values[node, 1], values[node, 2], values[node, 3]
        for entry in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            other = np.uint32(below[entry])
            for i in range(4):
                value = values[other, i]
                a, b = a - factor[entry, i, 0] * value, b - factor[entry, i, 1] * value
                c, d = c - factor[entry, i, 2] * value, d - factor[entry, i, 3] * value
        for i in range(4):
            values[node, i] = (inverses[node, 0, i] * a + inverses[node, 1, i] * b) + (
                inverses[node, 2, i] * c + inverses[node, 3, i] * d
            )
