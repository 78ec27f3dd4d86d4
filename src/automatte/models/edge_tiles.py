"""Running a network only near a matte's edge, on tiles that fade into one another."""

from collections.abc import Callable

import numpy as np

from automatte.arrays import Flags, Floats
from automatte.models.networks import SIDE_MULTIPLE
from automatte.numerics.regions import any_in_block, distance_to, outline_length
from automatte.numerics.resample import enlarge
from automatte.numerics.threads import parallel_map

Window = tuple[slice, slice]
_Box = tuple[int, int, int, int]

_CELL = 8
_MARGIN = 16
_FADE = 12
_MOST_TILE_PIXELS = 400**2
# What starting a tile costs, in pixels.
_OVERHEAD = 56**2


def edge_of(alpha: Floats) -> Flags:
    """The pixels that are fractional, or differ from the next one down or across."""
    inside = alpha > 0.98
    edge = (alpha > 0.02) ^ inside
    edge[1:] |= inside[1:] ^ inside[:-1]
    edge[:, 1:] |= inside[:, 1:] ^ inside[:, :-1]
    return edge


def is_soft(mask: Floats) -> bool:
    """Whether a mask's edge is wider than the one pixel that shrinking gives a hard one."""
    return bool(np.count_nonzero(abs(mask - 0.5) < 0.48) > 1.2 * outline_length(mask > 0.5))


def update_near(
    outputs: list[Floats], seeds: Flags, reach: int, compute: Callable[[Window, Flags], Floats]
) -> None:
    """Within `reach` of `seeds`, overwrite each (H, W) output with a plane of `compute`.

    `compute` is given a window, and the pixels of it that count. The tiles depend only on
    `seeds`, so the result does not depend on the thread count.
    """
    cells = any_in_block(seeds, _CELL)
    if not cells.any():
        return
    nearness = (reach / _CELL + 1 - distance_to(cells)).clip(0, 1)
    boxes = _cover(nearness > 0, (0, len(cells), 0, cells.shape[1]))
    total = np.zeros(seeds.shape, np.float32)

    def change_in(box: _Box) -> tuple[Window, Floats, Floats]:
        rows, down = _span(box[0], box[1], seeds.shape[0])
        columns, across = _span(box[2], box[3], seeds.shape[1])
        share = down[:, None] * across
        near = enlarge(nearness, _CELL, share.shape, (rows.start, columns.start))
        weight = share * np.maximum(near, seeds[rows, columns])
        planes = compute((rows, columns), weight > 0)
        changes = [
            (new - old[rows, columns]) * weight for new, old in zip(planes, outputs, strict=True)
        ]
        return (rows, columns), share, np.array(changes)

    tiles = parallel_map(change_in, sorted(boxes, key=_cost, reverse=True))
    for window, share, _ in tiles:
        total[window] += share
    np.maximum(total, 1e-6, out=total)
    for window, _, changes in tiles:
        for output, change in zip(outputs, changes, strict=True):
            output[window] += change / total[window]


def _span(first: int, last: int, side: int) -> tuple[slice, Floats]:
    """The pixels around a range of cells, and each one's share, which fades out in the margin."""
    low, high = first * _CELL, min(last * _CELL, side)
    length = high - low + _MARGIN * ((low > 0) + (high < side))
    length = min(length + -length % SIDE_MULTIPLE, side)
    start = min(max((low + high - length) // 2, 0), side - length)
    places = np.arange(start, start + length, dtype=np.float32) + 0.5
    inward = np.minimum(places - low if low > 0 else side, high - places if high < side else side)
    return slice(start, start + length), np.broadcast_to(
        (0.5 + inward / _FADE).clip(0, 1), length
    ).astype(np.float32)


def _cost(box: _Box) -> float:
    top, bottom, left, right = box
    slack = 2 * _MARGIN + SIDE_MULTIPLE / 2
    return ((bottom - top) * _CELL + slack) * ((right - left) * _CELL + slack) + _OVERHEAD


def _cover(wanted: Flags, box: _Box) -> list[_Box]:
    """Halve the box down to small tiles, and join them again wherever one costs less than two."""
    top, bottom, left, right = box
    part = wanted[top:bottom, left:right]
    rows, columns = np.flatnonzero(part.any(axis=1)), np.flatnonzero(part.any(axis=0))
    if len(rows) == 0:
        return []
    top, bottom = top + int(rows[0]), top + int(rows[-1]) + 1
    left, right = left + int(columns[0]), left + int(columns[-1]) + 1
    box = top, bottom, left, right
    if max(bottom - top, right - left) * _CELL < 128:
        return [box]
    y, x = (top + bottom) // 2, (left + right) // 2
    tall = bottom - top > right - left
    halves = (
        [(top, y, left, right), (y, bottom, left, right)]
        if tall
        else [(top, bottom, left, x), (top, bottom, x, right)]
    )
    parts = [each for half in halves for each in _cover(wanted, half)]
    return [box] if _cost(box) <= min(sum(map(_cost, parts)), _MOST_TILE_PIXELS) else parts
