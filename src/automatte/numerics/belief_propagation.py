"""Min-sum belief propagation on a four-connected grid (Felzenszwalb and Huttenlocher 2004).

It minimises the sum of `costs[pixel, level]` and `weight[edge] * penalties[level, level]`. Messages
pass on a checkerboard. The grid is cut into tiles of two rows by sixteen columns, so the pixels of
one colour fill one set of lanes, and a tile whose incoming messages have not changed is skipped.
"""

import numpy as np

from automatte.arrays import Flags, Floats, Indices
from automatte.numerics import lanes
from automatte.numerics.kernel import inline, kernel
from automatte.numerics.lanes import WIDTH, Lanes, Mask
from automatte.numerics.threads import parallel_ranges

FORBIDDEN = 1e4
"""A cost that rules a level out. Infinity would turn messages into NaN."""
NO_GUESS = -1
TILES_PER_TASK = 2048

# A pixel's messages go left, right, to the other row of its tile, and out of the tile.
_SIDES = 4


def with_neighbours(pixels: Flags) -> Flags:
    """Add each pixel's four neighbours. Clamped ones must be in the grid to have their say."""
    grown = pixels.copy()
    grown[1:] |= pixels[:-1]
    grown[:-1] |= pixels[1:]
    grown[:, 1:] |= pixels[:, :-1]
    grown[:, :-1] |= pixels[:, 1:]
    return grown


class Grid:
    """The pixels of `nodes`, and the edges between them.

    `across` weighs each pixel's edge to the right, and `down` its edge below.
    """

    def __init__(self, nodes: Flags, across: Floats, down: Floats) -> None:
        self.shape: tuple[int, int] = (nodes.shape[0], nodes.shape[1])
        self.padded_shape = (self.shape[0] + self.shape[0] % 2, lanes.whole_lanes(self.shape[1]))
        used = self._tiled(nodes).any(axis=(1, 3))
        self._rows, self._columns = rows, columns = np.nonzero(used)
        self.count = len(rows)
        self.corners = np.stack([2 * rows, WIDTH * columns], axis=1).astype(np.int32)
        """The (y, x) of each tile's first pixel."""

        # One spare tile, which never sends anything, stands in for all the missing ones.
        numbers = np.full(np.add(used.shape, 2), self.count, np.int32)
        numbers[1:-1, 1:-1][used] = np.arange(self.count)
        beside = [(1, 0), (1, 2), (0, 1), (2, 1)]
        self.neighbours = np.stack([numbers[rows + y, columns + x] for y, x in beside], axis=1)
        """The tiles to the left, to the right, above and below."""

        left, right, up, below = np.zeros((4, *self.shape), np.float32)
        left[:, 1:] = right[:, :-1] = across * (nodes[:, 1:] & nodes[:, :-1])
        up[1:] = below[:-1] = down * (nodes[1:] & nodes[:-1])
        self.weights = self.gather(np.stack([left, right, below, up]))
        self.weights[:, 1, 2:] = self.weights[:, 1, :1:-1].copy()

    def _tiled(self, planes: Floats | Flags) -> Floats:
        """Pad the last two axes to whole tiles, and split each into (tile, place in the tile)."""
        *leading, height, width = planes.shape
        padded = np.zeros((*leading, *self.padded_shape), np.float32)
        padded[..., :height, :width] = planes
        return padded.reshape(*leading, -1, 2, self.padded_shape[1] // WIDTH, WIDTH)

    def gather(self, planes: Floats | Flags) -> Floats:
        """Cut (P, H, W) planes into (tile, row, P, lane)."""
        tiles = lanes.aligned_zeros(self.count, 2, len(planes), WIDTH)
        tiles[:] = self._tiled(planes).transpose(1, 3, 2, 0, 4)[self._rows, self._columns]
        return tiles

    def scatter(self, tiles: Floats) -> Floats:
        """Lay (tile, row, lane) values out as an (H, W) plane, with 0 where there is no tile."""
        plane = np.zeros(self.padded_shape, np.float32)
        plane.reshape(len(plane) // 2, 2, -1, WIDTH)[self._rows, :, self._columns] = tiles
        return plane[: self.shape[0], : self.shape[1]]


class Propagation:
    """The messages on a grid. They outlast a change of costs, so a second run starts warm.

    Each pixel starts out as if sure of its level in `guess`, or with no view if that is `NO_GUESS`.
    `penalties` must be 0 on its diagonal and nowhere negative.
    """

    def __init__(self, grid: Grid, penalties: Floats, guess: Floats) -> None:
        self._grid, self._penalties = grid, penalties
        self.costs = lanes.aligned_zeros(grid.count, 2, len(penalties), WIDTH)
        """(tile, row, level, lane). Whoever changes a tile's costs sets its `stale` flags."""
        self.stale = np.ones((2, grid.count + 1), bool)
        """(checkerboard colour, tile): whether its messages need computing."""
        self.levels = grid.gather(guess[None])[:, :, 0]
        """(tile, row, lane): the level of lowest belief."""
        self._messages = lanes.aligned_zeros(2, grid.count + 1, len(penalties), _SIDES, WIDTH)
        arguments = grid.weights, penalties, self.levels, self._messages
        parallel_ranges(_send_guesses, grid.count, TILES_PER_TASK, *arguments)

    def run(self, sweeps: int, tolerance: float) -> None:
        """Pass messages until none changes by more than `tolerance`, or for `sweeps` sweeps."""
        grid = self._grid
        arguments = (
            *(grid.neighbours, grid.weights, self._penalties, self.costs, tolerance),
            *(self._messages, self.stale, self.levels),
        )
        for _ in range(sweeps):
            if not self.stale[:, :-1].any():
                return
            for colour in (0, 1):
                parallel_ranges(_pass_messages, grid.count, TILES_PER_TASK, colour, *arguments)


@inline
def _upper_row(colour: int) -> Mask:
    """The lanes in which the pixel of this checkerboard colour lies in its tile's upper row."""
    stripes = lanes.full(colour)
    for lane in range(1, WIDTH, 2):
        stripes = lanes.where(lanes.counting(0) == lane, lanes.full(1 - colour), stripes)
    upper: Mask = stripes == 0
    return upper


@inline
def _pick(tiles: Floats, tile: int, plane: int, upper: Mask) -> Lanes:
    """One checkerboard colour's values from a (tile, row, plane, lane) array."""
    at = (2 * tile * tiles.shape[2] + plane) * WIDTH
    return lanes.where(upper, lanes.load(tiles, at), lanes.load(tiles, at + tiles.shape[2] * WIDTH))


@kernel
def _send_guesses(
    start: int, stop: int, weights: Floats, penalties: Floats, levels: Floats, messages: Floats
) -> None:
    count = len(penalties)
    for colour in range(2):
        upper = _upper_row(colour)
        for tile in range(start, stop):
            at = 2 * tile * WIDTH
            guess = lanes.where(upper, lanes.load(levels, at), lanes.load(levels, at + WIDTH))
            lowest, highest = max(-int(lanes.largest(0 - guess)), 0), int(lanes.largest(guess))
            at = (colour * messages.shape[1] + tile) * count * _SIDES * WIDTH
            for target in range(count):
                penalty = lanes.full(0)
                for level in range(lowest, highest + 1):
                    own = lanes.full(penalties[level, target])
                    penalty = lanes.where(guess == level, own, penalty)
                for side in range(_SIDES):
                    lanes.store(messages, at, penalty * _pick(weights, tile, side, upper))
                    at += WIDTH


@inline
def _replace(messages: Floats, at: int, message: Lanes, change: Lanes) -> Lanes:
    """Store a message, and return the largest change so far."""
    old = lanes.load(messages, at)
    lanes.store(messages, at, message)
    return lanes.maximum(change, lanes.maximum(message - old, old - message))


@kernel
def _pass_messages(
    start: int,
    stop: int,
    colour: int,
    neighbours: Indices,
    weights: Floats,
    penalties: Floats,
    costs: Floats,
    tolerance: float,
    messages: Floats,
    stale: Flags,
    levels: Floats,
) -> None:
    """Send all four messages from each stale pixel of one colour, and choose its level."""
    count, other = len(penalties), 1 - colour
    step = _SIDES * WIDTH
    upper, lower, lane = _upper_row(colour), _upper_row(other), lanes.counting(0)
    endless = lanes.full(np.inf)
    # For each level and side, the pixel's belief without what that side told it.
    spare = np.empty(count * step + WIDTH, np.float32)
    partial = spare[-np.intp(spare.ctypes.data) // 4 % WIDTH :]
    for tile in range(start, stop):
        if not stale[colour, tile]:
            continue
        stale[colour, tile] = False
        left, right = neighbours[tile, 0], neighbours[tile, 1]
        above, below = neighbours[tile, 2], neighbours[tile, 3]
        size = count * step
        inbox = other * messages.shape[1] * size
        least = least0 = least1 = least2 = least3 = endless
        choice = lanes.full(0)
        for level in range(count):
            at = inbox + level * step
            here = at + tile * size
            heard0 = lanes.preceding(
                lanes.load(messages, here + WIDTH), lanes.load(messages, at + left * size + WIDTH)
            )
            heard1 = lanes.following(
                lanes.load(messages, here), lanes.load(messages, at + right * size)
            )
            heard2 = lanes.load(messages, here + 2 * WIDTH)
            heard3 = lanes.where(
                upper,
                lanes.load(messages, at + above * size + 3 * WIDTH),
                lanes.load(messages, at + below * size + 3 * WIDTH),
            )
            belief = _pick(costs, tile, level, upper) + heard0 + heard1 + heard2 + heard3
            choice = lanes.where(belief < least, lanes.full(level), choice)
            least = lanes.minimum(belief, least)
            rest0, rest1 = belief - heard0, belief - heard1
            rest2, rest3 = belief - heard2, belief - heard3
            least0, least1 = lanes.minimum(rest0, least0), lanes.minimum(rest1, least1)
            least2, least3 = lanes.minimum(rest2, least2), lanes.minimum(rest3, least3)
            lanes.store(partial, level * step, rest0)
            lanes.store(partial, level * step + WIDTH, rest1)
            lanes.store(partial, level * step + 2 * WIDTH, rest2)
            lanes.store(partial, level * step + 3 * WIDTH, rest3)
        at = 2 * tile * WIDTH
        lanes.store(levels, at, lanes.where(upper, choice, lanes.load(levels, at)))
        lanes.store(levels, at + WIDTH, lanes.where(lower, choice, lanes.load(levels, at + WIDTH)))

        weight0, weight1 = _pick(weights, tile, 0, upper), _pick(weights, tile, 1, upper)
        weight2, weight3 = _pick(weights, tile, 2, upper), _pick(weights, tile, 3, upper)
        change0 = change1 = change2 = change3 = lanes.full(0)
        for target in range(count):
            best0 = best1 = best2 = best3 = endless
            for level in range(count):
                at, penalty = level * step, penalties[target, level]
                best0 = lanes.minimum(best0, lanes.load(partial, at) + weight0 * penalty)
                best1 = lanes.minimum(best1, lanes.load(partial, at + WIDTH) + weight1 * penalty)
                at += 2 * WIDTH
                best2 = lanes.minimum(best2, lanes.load(partial, at) + weight2 * penalty)
                best3 = lanes.minimum(best3, lanes.load(partial, at + WIDTH) + weight3 * penalty)
            at = (colour * messages.shape[1] + tile) * size + target * step
            change0 = _replace(messages, at, best0 - least0, change0)
            change1 = _replace(messages, at + WIDTH, best1 - least1, change1)
            change2 = _replace(messages, at + 2 * WIDTH, best2 - least2, change2)
            change3 = _replace(messages, at + 3 * WIDTH, best3 - least3, change3)

        # Threads may set the same flag, but none clears a flag of the other colour.
        if lanes.any_lane(lanes.maximum(lanes.maximum(change0, change1), change2) > tolerance):
            stale[other, tile] = True
        if lanes.any_lane((change0 > tolerance) & (lane == 0)):
            stale[other, left] = True
        if lanes.any_lane((change1 > tolerance) & (lane == WIDTH - 1)):
            stale[other, right] = True
        if lanes.any_lane((change3 > tolerance) & upper):
            stale[other, above] = True
        if lanes.any_lane((change3 > tolerance) & lower):
            stale[other, below] = True
