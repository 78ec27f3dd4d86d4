"""A two-class support vector machine with the kernel 2 ** -|x - x'|^2.

Callers scale their vectors to choose the kernel's width. Training solves the same problem as LIBSVM
to the same tolerance, by sequential minimal optimisation with Fan, Chen and Lin's choice of pairs.
It works on the few vectors that matter at a time, so most cost only a kernel sum in each round.
"""

from dataclasses import dataclass

import numpy as np

from automatte.arrays import Flags, Floats
from automatte.numerics import lanes
from automatte.numerics.kernel import inline, kernel
from automatte.numerics.lanes import WIDTH, Lanes
from automatte.numerics.threads import parallel_ranges

_TOLERANCE = 1e-3
_NEWCOMERS = 384
"""How many of the worst-placed vectors on either side join each round."""
_MOST_ROUNDS = 10_000
"""Classes that share most of their colours take about a thousand."""
_STEPS_PER_VECTOR = 10
_CHUNK = 4 * WIDTH
_REACH = 22.0
"""The squared distance beyond which the kernel, below 3e-7, is left out of sums."""


@dataclass(frozen=True, eq=False)
class Machine:
    """A trained classifier."""

    support: Floats
    weights: Floats
    bias: float

    def outputs(self, vectors: Floats) -> Floats:
        """The decision function of each row, which is positive for the positive class."""
        return _kernel_sums(vectors, self.support, self.weights) + np.float32(self.bias)


def train(vectors: Floats, positive: Flags, penalties: Floats) -> tuple[Machine, Floats]:
    """Fit a machine to rows of both classes, given each row's C. Also return its outputs there."""
    targets = np.where(positive, np.float32(1), np.float32(-1))
    lows, highs = np.minimum(targets * penalties, 0), np.maximum(targets * penalties, 0)
    weights, shortfall = np.zeros_like(targets), targets.copy()
    # All vectors tie at first. A shuffled order spreads the first round over all of them.
    order = np.random.default_rng(0).permutation(len(targets))
    for _ in range(_MOST_ROUNDS):
        rising = np.where(weights < highs, shortfall, -np.inf)
        falling = np.where(weights > lows, shortfall, np.inf)
        gap = float(rising.max() - falling.min())
        if gap < _TOLERANCE:
            break
        working = (weights > lows) & (weights < highs)
        for urgency in (-rising, falling):
            working[order[np.argsort(urgency[order], kind="stable")[:_NEWCOMERS]]] = True
        chosen = vectors[working]
        state = _columns(np.stack([weights, shortfall, lows, highs], axis=1)[working])
        tolerance = max(_TOLERANCE / 2, gap / 10)
        _optimise_pairs(_columns(chosen), state, tolerance, _STEPS_PER_VECTOR * len(chosen))
        updated = state[0, : len(chosen)]
        change = updated - weights[working]
        weights[working] = updated
        shortfall -= _kernel_sums(vectors, chosen[change != 0], change[change != 0])
    else:
        raise ArithmeticError(f"The SVM did not converge in {_MOST_ROUNDS} rounds.")
    free = (weights > lows) & (weights < highs)
    bias = float(shortfall[free].mean() if free.any() else (rising.max() + falling.min()) / 2)
    machine = Machine(vectors[weights != 0], weights[weights != 0], bias)
    return machine, targets - shortfall + np.float32(bias)


def _columns(rows: Floats) -> Floats:
    """Transpose, and pad with zeros to whole lanes."""
    columns = lanes.aligned_zeros(rows.shape[1], lanes.whole_lanes(len(rows)))
    columns[:, : len(rows)] = rows.T
    return columns


def _kernel_sums(vectors: Floats, centres: Floats, weights: Floats) -> Floats:
    sums = np.empty(len(vectors) + _CHUNK, np.float32)
    columns = _columns(centres)

    def sum_range(start: int, stop: int) -> None:
        chunk = lanes.aligned_zeros(vectors.shape[1], _CHUNK)
        gaps = np.empty(columns.shape[1], np.float32)
        _sum_kernels(vectors[start:stop], centres, columns, weights, chunk, gaps, sums[start:])

    parallel_ranges(sum_range, len(vectors), 64 * _CHUNK)
    return sums[: len(vectors)]


@inline
def _add_square(running: Lanes, difference: Lanes) -> Lanes:
    grown: Lanes = running + difference * difference
    return grown


@inline
def _measure_gaps(chunk: Floats, columns: Floats, gaps: Floats) -> None:
    """Find each centre's squared distance from the box around the chunk's vectors."""
    count = columns.shape[1]
    for at in range(0, count, WIDTH):
        lanes.store(gaps, at, lanes.full(0))
    for axis in range(len(chunk)):
        low, high = lanes.full(np.inf), lanes.full(-np.inf)
        for at in range(axis * _CHUNK, (axis + 1) * _CHUNK, WIDTH):
            values = lanes.load(chunk, at)
            low, high = lanes.minimum(low, values), lanes.maximum(high, values)
        low, high = lanes.full(-lanes.largest(0 - low)), lanes.full(lanes.largest(high))
        for at in range(0, count, WIDTH):
            values = lanes.load(columns, axis * count + at)
            outside = values - lanes.minimum(lanes.maximum(values, low), high)
            lanes.store(gaps, at, _add_square(lanes.load(gaps, at), outside))


@kernel
def _sum_kernels(
    vectors: Floats,
    centres: Floats,
    columns: Floats,
    weights: Floats,
    chunk: Floats,
    gaps: Floats,
    sums: Floats,
) -> None:
    count, axes = vectors.shape
    for start in range(0, count, _CHUNK):
        for row in range(_CHUNK):
            for axis in range(axes):
                chunk[axis, row] = vectors[min(start + row, count - 1), axis]
        _measure_gaps(chunk, columns, gaps)
        # Four sets of lanes at once keep the processor's pipelines full.
        sum0 = sum1 = sum2 = sum3 = lanes.full(0)
        for centre in range(len(centres)):
            if gaps[centre] > _REACH:
                continue
            far0 = far1 = far2 = far3 = lanes.full(0)
            for axis in range(axes):
                at, value = axis * _CHUNK, centres[centre, axis]
                far0 = _add_square(far0, lanes.load(chunk, at) - value)
                far1 = _add_square(far1, lanes.load(chunk, at + WIDTH) - value)
                far2 = _add_square(far2, lanes.load(chunk, at + 2 * WIDTH) - value)
                far3 = _add_square(far3, lanes.load(chunk, at + 3 * WIDTH) - value)
            weight = weights[centre]
            sum0 = sum0 + weight * lanes.exp2(0 - far0)
            sum1 = sum1 + weight * lanes.exp2(0 - far1)
            sum2 = sum2 + weight * lanes.exp2(0 - far2)
            sum3 = sum3 + weight * lanes.exp2(0 - far3)
        lanes.store(sums, start, sum0)
        lanes.store(sums, start + WIDTH, sum1)
        lanes.store(sums, start + 2 * WIDTH, sum2)
        lanes.store(sums, start + 3 * WIDTH, sum3)


@inline
def _similarity(columns: Floats, one: int, at: int) -> Lanes:
    far = lanes.full(0)
    for axis in range(len(columns)):
        values = lanes.load(columns, axis * columns.shape[1] + at)
        far = _add_square(far, values - columns[axis, one])
    return lanes.exp2(0 - far)


@inline
def _keep_best(best: Lanes, places: Lanes, values: Lanes, at: int) -> tuple[Lanes, Lanes]:
    return lanes.maximum(values, best), lanes.where(values > best, lanes.counting(at), places)


@inline
def _best_place(best: Lanes, places: Lanes) -> int:
    return int(lanes.largest(lanes.where(best == lanes.largest(best), places, lanes.full(0))))


@kernel
def _optimise_pairs(columns: Floats, state: Floats, tolerance: float, steps: int) -> None:
    """Move weight between pairs of vectors until no pair's shortfalls differ by `tolerance`."""
    weights, shortfall, lows, highs = state[0], state[1], state[2], state[3]
    count, nothing = len(weights), lanes.full(-np.inf)
    row = np.empty(count, np.float32)
    for _ in range(steps):
        best, places = nothing, lanes.full(0)
        for at in range(0, count, WIDTH):
            can_rise = lanes.load(weights, at) < lanes.load(highs, at)
            wants = lanes.where(can_rise, lanes.load(shortfall, at), nothing)
            best, places = _keep_best(best, places, wants, at)
        riser, top = _best_place(best, places), lanes.largest(best)

        best, widest = nothing, nothing
        for at in range(0, count, WIDTH):
            similarity = _similarity(columns, riser, at)
            lanes.store(row, at, similarity)
            gap = top - lanes.load(shortfall, at)
            can_fall = (lanes.load(weights, at) > lanes.load(lows, at)) & (gap > 0)
            gain = gap * gap / lanes.maximum(1 - similarity, lanes.full(1e-7))
            best, places = _keep_best(best, places, lanes.where(can_fall, gain, nothing), at)
            widest = lanes.maximum(widest, lanes.where(can_fall, gap, nothing))
        if lanes.largest(widest) < tolerance:
            return
        faller = _best_place(best, places)

        headroom, legroom = highs[riser] - weights[riser], weights[faller] - lows[faller]
        step = np.float32((top - shortfall[faller]) / max(2 - 2 * row[faller], 2e-7))
        step = min(step, headroom, legroom)
        weights[riser] = highs[riser] if step == headroom else weights[riser] + step
        weights[faller] = lows[faller] if step == legroom else weights[faller] - step
        for at in range(0, count, WIDTH):
            pull = lanes.load(row, at) - _similarity(columns, faller, at)
            lanes.store(shortfall, at, lanes.load(shortfall, at) - step * pull)
