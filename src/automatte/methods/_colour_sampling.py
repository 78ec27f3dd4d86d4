"""The search for colours of Hosaka et al. 2007 (section 3.2), and the costs that they give."""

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

# The planes of what is given, and of what is estimated. A pixel is fresh if it has changed
# since the last search began.
_COLOUR, _AFFINITY, _MARK = range(3)
_LEVEL, _FOREGROUND, _BACKGROUND, _FRESH, _PLANES = range(5)

_TOP = LEVELS - 1
_BITS = 10
_MARGIN = lanes.whole_lanes(RADIUS)
_TILES_PER_TASK = 512

Colours = tuple[Lanes, Lanes, Lanes]


def pack(colours: Floats) -> Floats:
    """Fit (3, H, W) colours from 0 to 255, to a quarter of a step, into the bits of one plane.

    The search waits on memory, and this way it reads three values a neighbour and not seven.
    """
    red, green, blue = np.rint(4 * colours).astype(np.int32)
    packed: Floats = (red | green << _BITS | blue << 2 * _BITS).view(np.float32)
    return packed


class Estimate:
    """Each pixel's level, foreground colour and background colour at one scale.

    `given` holds the grid's tiles of three planes: the packed colour, d^1, and the marked level.
    """

    def __init__(self, grid: Grid, given: Floats) -> None:
        self._grid, self._given = grid, given
        (height, width), (padded_height, padded_width) = grid.shape, grid.padded_shape
        # A margin with no level lets the search run over the border without finding anything.
        self._field = lanes.aligned_zeros(
            padded_height + 2 * RADIUS, _PLANES, padded_width + 2 * _MARGIN
        )
        self._field[:, _LEVEL] = np.nan
        self._field[:, _FRESH] = 1
        inside = self._field[RADIUS : RADIUS + height, :_FRESH, _MARGIN : _MARGIN + width]
        self.planes = inside.transpose(1, 0, 2)
        """(3, H, W): the level, and the packed foreground and background colours."""
        self._found = lanes.aligned_zeros(grid.count, 2, _FRESH, WIDTH)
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
        self._field[:, _FRESH] = 0
        _take_colours(self._starts, self._found, self._moved, self._field)
        return self._moved

    def price(self, beliefs: Propagation, rows: Flags, weights: tuple[float, float]) -> None:
        """Set the costs of these rows of tiles, given lambda_M and lambda_D."""
        _price(self._starts, self._given, self._field, rows, *weights, beliefs.costs)
        beliefs.stale[:, :-1] |= rows[:, 0] | rows[:, 1]


@inline
def _unpack(packed: Lanes) -> Colours:
    return (
        lanes.bit_field(packed, 0, _BITS),
        lanes.bit_field(packed, _BITS, _BITS),
        lanes.bit_field(packed, 2 * _BITS, _BITS),
    )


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
    product: Lanes = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return product


@inline
def _place(tiles: Floats, tile: int, row: int, plane: int) -> int:
    planes: int = tiles.shape[2]
    return ((2 * tile + row) * planes + plane) * WIDTH


@inline
def _fresh(field: Floats, at: int) -> Lanes:
    return lanes.load(field, at + _FRESH * field.shape[2])


@inline
def _freshen(field: Floats, at: int, changed: lanes.Mask) -> None:
    fresh = lanes.where(changed, lanes.full(1), _fresh(field, at))
    lanes.store(field, at + _FRESH * field.shape[2], fresh)


@kernel
def _take_levels(starts: Indices, given: Floats, levels: Floats, field: Floats) -> int:
    changed = 0
    for tile in range(len(starts)):
        for row in range(2):
            at = starts[tile] + row * _PLANES * field.shape[2]
            old, new = lanes.load(field, at), lanes.load(levels, (2 * tile + row) * WIDTH)
            unmarked = lanes.load(given, _place(given, tile, row, _MARK)) == UNMARKED
            moved = unmarked & (old != new)
            changed += int(lanes.total(lanes.where(moved, lanes.full(1), lanes.full(0))))
            lanes.store(field, at, lanes.where(moved, new, old))
            _freshen(field, at, moved)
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
            colour = _unpack(lanes.load(given, _place(given, tile, row, _COLOUR)))
            front = lanes.load(field, at + _FOREGROUND * step)
            back = lanes.load(field, at + _BACKGROUND * step)
            without_front = _less(colour, alpha, _unpack(front))
            without_back = _less(colour, beta, _unpack(back))
            residual = _less(without_back, alpha, _unpack(front))
            bar = lanes.where(mixed, _bar(_dot(residual, residual)), lanes.full(-1))
            # Pixels that found nothing last time can only gain from a neighbour that has changed.
            settled = not lanes.any_lane(mixed & (_fresh(field, at) > 0))
            for offset in offsets:
                near = at + offset
                if settled and not lanes.any_lane(mixed & (_fresh(field, near) > 0)):
                    continue
                near_level = lanes.load(field, near)
                differs = near_level != level
                higher = near_level > level
                sample = lanes.where(
                    higher,
                    lanes.load(field, near + _FOREGROUND * step),
                    lanes.load(field, near + _BACKGROUND * step),
                )
                wanted = _choose(higher, without_back, without_front)
                residual = _less(wanted, lanes.where(higher, alpha, beta), _unpack(sample))
                error = _dot(residual, residual)
                better = differs & (error < bar)
                if lanes.any_lane(better):
                    moved[tile, row], settled = True, False
                    bar = lanes.where(better, _bar(error), bar)
                    front = lanes.where(better & higher, sample, front)
                    back = lanes.where(better & (near_level < level), sample, back)
                    without_front = _less(colour, alpha, _unpack(front))
                    without_back = _less(colour, beta, _unpack(back))
            lanes.store(found, _place(found, tile, row, _FOREGROUND), front)
            lanes.store(found, _place(found, tile, row, _BACKGROUND), back)


@inline
def _bar(error: Lanes) -> Lanes:
    """The error that a sample must beat, so that rounding alone never counts as an improvement."""
    return error * 0.9999 - 1e-2


@kernel
def _take_colours(starts: Indices, found: Floats, moved: Flags, field: Floats) -> None:
    step = field.shape[2]
    for tile in range(len(starts)):
        for row in range(2):
            if moved[tile, row]:
                at = starts[tile] + row * _PLANES * step
                for plane in range(_FOREGROUND, _FRESH):
                    new = lanes.load(found, _place(found, tile, row, plane))
                    old = _unpack(lanes.load(field, at + plane * step))
                    change = _less(_unpack(new), lanes.full(1), old)
                    _freshen(field, at, _dot(change, change) > 0)
                    lanes.store(field, at + plane * step, new)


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
            back = _unpack(lanes.load(field, at + _BACKGROUND * step))
            span = _less(_unpack(lanes.load(field, at + _FOREGROUND * step)), one, back)
            colour = _unpack(lanes.load(given, _place(given, tile, row, _COLOUR)))
            offset = _less(colour, one, back)
            normaliser = nothing
            for level in range(LEVELS):
                residual = _less(offset, lanes.full(level / _TOP), span)
                error = _dot(residual, residual)
                lanes.store(costs, _place(costs, tile, row, level), error)
                normaliser = normaliser + error
            scale = lanes.where(normaliser > 0, matting / normaliser, nothing)
            affinity = lanes.load(given, _place(given, tile, row, _AFFINITY))
            mark = lanes.load(given, _place(given, tile, row, _MARK))
            for level in range(LEVELS):
                at, alpha = _place(costs, tile, row, level), level / _TOP
                mismatch = alpha * (1 - affinity) + (1 - alpha) * affinity
                free = scale * lanes.load(costs, at) + discrimination * mismatch
                clamped = lanes.where(mark == level, nothing, lanes.full(FORBIDDEN))
                lanes.store(costs, at, lanes.where(mark == UNMARKED, free, clamped))
