"""Solving a large matte in overlapping tiles, so that time and memory grow linearly."""

from collections.abc import Callable
from itertools import pairwise, product

import numpy as np

from automatte.arrays import Flags, Floats, Indices
from automatte.numerics.laplacian import Laplacian
from automatte.numerics.solver import System
from automatte.numerics.threads import parallel_map

DataTerm = Callable[[Indices, Indices], tuple[Floats, Floats]]
"""Gives a weight and a target for each of the pixels (ys, xs)."""

_MOST_UNKNOWN_UNTILED = 300_000
_TILE_SIDE = 640
_FADE = 8
_MARGIN = 24
_TOLERANCE = 0.05


def solve_in_tiles(
    image: Floats, unknown: Flags, alpha: Floats, epsilon: float, data_term: DataTerm
) -> Floats:
    """Minimise the matting energy plus a data term, which must keep influence local.

    `alpha` is the start, and is overwritten. Tiles fade into one another inside their margins.
    """
    whole = np.count_nonzero(unknown) <= _MOST_UNKNOWN_UNTILED and unknown.size < 4 * _TILE_SIDE**2
    spans = [_spans(side, 1 if whole else -(-side // _TILE_SIDE)) for side in unknown.shape]
    tiles = [tile for tile in product(*spans) if unknown[tile[0][0], tile[1][0]].any()]

    def change_in(tile: tuple[tuple[slice, Floats], ...]) -> Floats:
        (rows, row_shares), (columns, column_shares) = tile
        colours = np.ascontiguousarray(image[rows, columns])
        laplacian = Laplacian(colours, unknown[rows, columns], epsilon)
        ys, xs = laplacian.ys, laplacian.xs
        weight, target = data_term(ys + np.int32(rows.start), xs + np.int32(columns.start))
        first = alpha[rows, columns]
        solved = System(laplacian, weight).solve(first, target, _TOLERANCE)
        change: Floats = (solved[ys, xs] - first[ys, xs]) * row_shares[ys] * column_shares[xs]
        return change

    changes = parallel_map(change_in, tiles)
    for ((rows, _), (columns, _)), change in zip(tiles, changes, strict=True):
        alpha[rows, columns][unknown[rows, columns]] += change
    return np.clip(alpha, 0, 1, out=alpha)


def _spans(side: int, count: int) -> list[tuple[slice, Floats]]:
    """Overlapping ranges along one axis, each with shares that sum to 1 where they overlap."""
    spans = []
    for low, high in pairwise(side * index // count for index in range(count + 1)):
        first, last = max(low - _MARGIN, 0), min(high + _MARGIN, side)
        places = np.arange(first, last, dtype=np.float32) + 0.5
        shares = np.ones_like(places)
        if low > 0:
            shares *= (0.5 + (places - low) / (2 * _FADE)).clip(0, 1)
        if high < side:
            shares *= (0.5 - (places - high) / (2 * _FADE)).clip(0, 1)
        spans.append((slice(first, last), shares))
    return spans
