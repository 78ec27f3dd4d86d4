"""Paper B's search for foreground and background colours (section 3.2), and the costs they give."""

import numpy as np

from automatte.arrays import Flags, Floats, Indices
from automatte.numerics import lanes
from automatte.numerics.belief_propagation import FORBIDDEN, Grid, Propagation
from automatte.numerics.disc import disc_offsets
from automatte.numerics.kernel import inline, kernel
from automatte.numerics.lanes import WIDTH, Lanes
from automatte.numerics.threads import parallel_ranges

LEVELS = 11
RADIUS = 20
UNMARKED = -1

# The planes of what is given, and of what is estimated. Colours run from 0 to 255.
_COLOUR, _AFFINITY, _MARK = 0, 3, 4
_LEVEL, _FOREGROUND, _BACKGROUND, _PLANES = 0, 1, 4, 7

_TOP = LEVELS - 1
_MARGIN = lanes.whole_lanes(RADIUS)
_TILES_PER_TASK = 512

Colours = tuple[Lanes, Lanes, Lanes]


class Estimate:
    """Each pixel's level, foreground colour and background colour at one scale.

    `given` holds the grid's tiles of five planes: the colour, d^1, and the marked level.
    """

    def __init__(self, grid: Grid, given: Floats) -> None:
        self._grid, self._given = grid, given
        (height, width), (padded_height, padded_width) = grid.shape, grid.padded_shape
        # A margin with no level lets the search run over the border without finding anything.
        self._field = lanes.aligned_zeros(
            padded_height + 2 * RADIUS, _PLANES, padded_width + 2 * _MARGIN
        )
        self._field[:, _LEVEL] = np.nan
        inside = self._field[RADIUS : RADIUS + height, :, _MARGIN : _MARGIN + width]
        self.planes = inside.transpose(1, 0, 2)
        """(7, H, W): the level, then the foreground's channels, then the background's."""
        self._found = lanes.aligned_zeros(grid.count, 2, _PLANES, WIDTH)
        self._moved = np.zeros((grid.count, 2), bool)
        row = _PLANES * self._field.shape[2]
        self._offsets = disc_offsets(RADIUS)[1:] @ np.array([row, 1])
        self._starts = (grid.corners + np.array([RADIUS, _MARGIN])) @ np.array([row, 1])

    def take_levels(self, levels: Floats) -> int:
        """Adopt the unmarked pixels' levels from tiles, and return how many of them changed."""
        return _take_levels(self._starts, self._given, levels, self._field)

    def sample_colours(self) -> Flags:
        """Improve the colours from their neighbours'. Return which rows of which tiles changed."""
        arguments = self._starts, self._given, self._field, self._offsets, self._found, self._moved
        parallel_ranges(_sample, self._grid.count, _TILES_PER_TASK, *arguments)
        _take_colours(self._starts, self._found, self._moved, self._field)
        return self._moved

    def price(self, beliefs: Propagation, rows: Flags, weights: tuple[float, float]) -> None:
        """Set the costs of these rows of tiles, given lambda_M and lambda_D."""
        _price(self._starts, self._given, self._field, rows, *weights, beliefs.costs)
        beliefs.stale[:, :-1] |= rows[:, 0] | rows[:, 1]


@inline
def _colours(array: Floats, at: int, step: int) -> Colours:
    return lanes.load(array, at), lanes.load(array, at + step), lanes.load(array, at + 2 * step)


@inline
def _store_colours(array: Floats, at: int, step: int, colours: Colours) -> None:
    lanes.store(array, at, colours[0])
    lanes.store(array, at + step, colours[1])
    lanes.store(array, at + 2 * step, colours[2])


@inline
def _choose(mask: lanes.Mask, chosen: Colours, otherwise: Colours) -> Colours:
    return (
        lanes.where(mask, chosen[0], otherwise[0]),
        lanes.where(mask, chosen[1], otherwise[1]),
        lanes.where(mask, chosen[2], otherwise[2]),
    )


@inline
def _less(colours: Colours, share: Lanes, part: Colours) -> Colours:
    return colours[0] - share * part[0], colours[1] - share * part[1], colours[2] - share * part[2]


@inline
def _dot(a: Colours, b: Colours) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def _given_at(given: Floats, tile: int, row: int, plane: int) -> int:
    return ((2 * tile + row) * given.shape[2] + plane) * WIDTH


@kernel
def _take_levels(starts: Indices, given: Floats, levels: Floats, field: Floats) -> int:
    changed = 0
    for tile in range(len(starts)):
        for row in range(2):
            at = starts[tile] + row * _PLANES * field.shape[2]
            old, new = lanes.load(field, at), lanes.load(levels, (2 * tile + row) * WIDTH)
            unmarked = lanes.load(given, _given_at(given, tile, row, _MARK)) == UNMARKED
            moved = unmarked & (old != new)
            changed += int(lanes.total(lanes.where(moved, lanes.full(1), lanes.full(0))))
            lanes.store(field, at, lanes.where(moved, new, old))
    return changed


@kernel
def _sample(
    start: int,
    stop: int,
    starts: Indices,
    given: Floats,
    field: Floats,
    offsets: Indices,
    found: Floats,
    moved: Flags,
) -> None:
    step = field.shape[2]
    for tile in range(start, stop):
        for row in range(2):
            moved[tile, row] = False
            at = starts[tile] + row * _PLANES * step
            level = lanes.load(field, at)
            # At 0 or 1, one colour has no candidates and the other has no effect.
            mixed = (level > 0) & (level < _TOP)
            if not lanes.any_lane(mixed):
                continue
            alpha = level / _TOP
            beta = 1 - alpha
            colour = _colours(given, _given_at(given, tile, row, _COLOUR), WIDTH)
            front = _colours(field, at + _FOREGROUND * step, step)
            back = _colours(field, at + _BACKGROUND * step, step)
            without_front, without_back = _less(colour, alpha, front), _less(colour, beta, back)
            residual = _less(without_back, alpha, front)
            bar = lanes.where(mixed, _bar(_dot(residual, residual)), lanes.full(-1))
            for offset in offsets:
                near = at + offset
                near_level = lanes.load(field, near)
                differs = near_level != level
                higher = near_level > level
                sample = _choose(
                    higher,
                    _colours(field, near + _FOREGROUND * step, step),
                    _colours(field, near + _BACKGROUND * step, step),
                )
                wanted = _choose(higher, without_back, without_front)
                residual = _less(wanted, lanes.where(higher, alpha, beta), sample)
                error = _dot(residual, residual)
                better = differs & (error < bar)
                if lanes.any_lane(better):
                    moved[tile, row] = True
                    bar = lanes.where(better, _bar(error), bar)
                    front = _choose(better & higher, sample, front)
                    back = _choose(better & (near_level < level), sample, back)
                    without_front = _less(colour, alpha, front)
                    without_back = _less(colour, beta, back)
            _store_colours(found, _given_at(found, tile, row, _FOREGROUND), WIDTH, front)
            _store_colours(found, _given_at(found, tile, row, _BACKGROUND), WIDTH, back)


@inline
def _bar(error: Lanes) -> Lanes:
    """The error that a sample must beat, so that rounding alone never counts as an improvement."""
    return error * 0.9999 - 1e-3


@kernel
def _take_colours(starts: Indices, found: Floats, moved: Flags, field: Floats) -> None:
    step = field.shape[2]
    for tile in range(len(starts)):
        for row in range(2):
            if moved[tile, row]:
                for plane in range(_FOREGROUND, _PLANES):
                    values = lanes.load(found, _given_at(found, tile, row, plane))
                    lanes.store(field, starts[tile] + (row * _PLANES + plane) * step, values)


@kernel
def _price(
    starts: Indices,
    given: Floats,
    field: Floats,
    rows: Flags,
    matting: float,
    discrimination: float,
    costs: Floats,
) -> None:
    step, one, nothing = field.shape[2], lanes.full(1), lanes.full(0)
    for tile in range(len(starts)):
        for row in range(2):
            if not rows[tile, row]:
                continue
            at = starts[tile] + row * _PLANES * step
            back = _colours(field, at + _BACKGROUND * step, step)
            span = _less(_colours(field, at + _FOREGROUND * step, step), one, back)
            offset = _less(_colours(given, _given_at(given, tile, row, _COLOUR), WIDTH), one, back)
            normaliser = nothing
            for level in range(LEVELS):
                residual = _less(offset, lanes.full(level / _TOP), span)
                error = _dot(residual, residual)
                lanes.store(costs, _given_at(costs, tile, row, level), error)
                normaliser = normaliser + error
            scale = lanes.where(normaliser > 1e-4, matting / normaliser, nothing)
            affinity = lanes.load(given, _given_at(given, tile, row, _AFFINITY))
            mark = lanes.load(given, _given_at(given, tile, row, _MARK))
            for level in range(LEVELS):
                at, alpha = _given_at(costs, tile, row, level), level / _TOP
                mismatch = alpha * (1 - affinity) + (1 - alpha) * affinity
                free = scale * lanes.load(costs, at) + discrimination * mismatch
                clamped = lanes.where(mark == level, nothing, lanes.full(FORBIDDEN))
                lanes.store(costs, at, lanes.where(mark == UNMARKED, free, clamped))
