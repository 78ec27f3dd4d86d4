"""Random walks on a weighted graph (Grady 2006).

Exact factors of a large graph fill in, so conjugate gradients run on approximate ones, whose size
grows about linearly (Kyng and Sachdeva 2016).
"""

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import Doubles, Indices
from automatte.numerics.conjugate_gradients import conjugate_gradients
from automatte.numerics.kernel import kernel

_TOLERANCE = 1e-3
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def absorption(
    first: NDArray[np.intp],
    second: NDArray[np.intp],
    weights: Doubles,
    wins: Doubles,
    losses: Doubles,
) -> Doubles:
    """For each node, the chance that a walk from it ends in a win.

    A walk takes the links from `first` to `second`, either way, or ends at its node, each in
    proportion to its weight.
    """
    count = len(wins)
    # Nodes go in scattered order, which keeps the factors sparse and accurate.
    order = np.argsort(np.arange(count) * _GOLDEN_RATIO % 1)
    rank = np.argsort(order).astype(np.int32)
    low, high = np.minimum(rank[first], rank[second]), np.maximum(rank[first], rank[second])
    wins, ends = wins[order] + 1e-8, (wins + losses)[order] + 2e-8
    pivots, starts = ends.copy(), np.zeros(count + 1, np.int64)
    targets, shares = _eliminate(low, high.copy(), weights.copy(), pivots, starts)

    def outflow(chances: Doubles) -> Doubles:
        flows = ends * chances
        _add_flows(low, high, weights, chances, flows)
        return flows

    def precondition(residual: Doubles) -> Doubles:
        error = residual.copy()
        _substitute(starts, targets, shares, pivots, error)
        return error

    return conjugate_gradients(outflow, precondition, wins, _TOLERANCE)[rank]


@kernel
def _add_flows(
    low: Indices, high: Indices, weights: Doubles, values: Doubles, out: Doubles
) -> None:
    for link in range(len(low)):
        here, there = np.uint32(low[link]), np.uint32(high[link])
        flow = weights[link] * (values[here] - values[there])
        out[here] += flow
        out[there] -= flow


@kernel
def _eliminate(
    low: Indices, high: Indices, weights: Doubles, pivots: Doubles, starts: NDArray[np.int64]
) -> tuple[Indices, Doubles]:
    """Remove each node in turn, joining its neighbours by a random tree in place of all pairs.

    `pivots` comes in as the rates of ending. Returns each node's neighbours and their shares.
    """
    count = len(pivots)
    # Each link is listed under its earlier node. The tree reuses the links that it replaces.
    heads, following = np.full(count, -1, np.int32), np.empty(len(low), np.int32)
    for link in range(len(low)):
        following[link], heads[low[link]] = heads[low[link]], link
    star, merged = np.empty(count, np.int32), np.full(count, -1, np.int32)
    targets, shares = np.empty(0, np.int32), np.empty(0, np.float64)
    draw = 0.0
    for node in range(count):
        size, linked, link = 0, 0.0, heads[node]
        while link >= 0:
            if high[link] != node:
                linked += weights[link]
                if merged[high[link]] >= 0:
                    weights[merged[high[link]]] += weights[link]
                else:
                    merged[high[link]] = star[size] = link
                    size += 1
            link = following[link]
        for sorted_up_to in range(size):
            at, link = sorted_up_to, star[sorted_up_to]
            while at > 0 and weights[star[at - 1]] > weights[link]:
                star[at], at = star[at - 1], at - 1
            star[at] = link

        start, ending = starts[node], pivots[node]
        starts[node + 1], pivots[node] = start + size, ending + linked
        if start + size > len(targets):
            old_targets, old_shares, room = targets, shares, 2 * start + size + 3 * len(low)
            targets, shares = np.empty(room, np.int32), np.empty(room, np.float64)
            for at in range(start):
                targets[at], shares[at] = old_targets[at], old_shares[at]
        for at in range(size):
            other, share = high[star[at]], weights[star[at]] / pivots[node]
            targets[start + at], shares[start + at], merged[other] = other, share, -1
            pivots[other] += share * ending
        heavier = 0.0
        for at in range(size - 2, -1, -1):
            heavier += shares[start + at + 1]
            draw = (draw + _GOLDEN_RATIO) % 1
            partner, left = start + size - 1, draw * heavier
            while partner > start + at + 1 and left > shares[partner]:
                partner, left = partner - 1, left - shares[partner]
            link, pair = star[at], (targets[start + at], targets[partner])
            weights[link] *= heavier
            earlier, high[link] = min(pair[0], pair[1]), max(pair[0], pair[1])
            following[link], heads[earlier] = heads[earlier], link
    return targets, shares


@kernel
def _substitute(
    starts: NDArray[np.int64], targets: Indices, shares: Doubles, pivots: Doubles, values: Doubles
) -> None:
    for node in range(len(values)):
        value = values[node]
        for at in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            values[np.uint32(targets[at])] += shares[at] * value
    for node in range(len(values) - 1, -1, -1):
        value = values[node] / pivots[node]
        for at in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            value += shares[at] * values[np.uint32(targets[at])]
        values[node] = value
