"""Wang and Cohen's weighted colour samples, and the costs and estimates that they give."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import Floats
from automatte.numerics import lanes
from automatte.numerics.kernel import inline, kernel
from automatte.numerics.lanes import WIDTH, Lanes
from automatte.numerics.threads import parallel_ranges

LEVELS = 25
SAMPLES = 12
RADIUS = 20
MARGIN = 24
"""How far beyond a pixel the search reads."""

# The planes of the state. Confidence is 1 - u, and each colour takes three planes.
LEVEL, CONFIDENCE, FRONT, BACK, PLANES = 0, 1, 2, 5, 8

_TOP = LEVELS - 1
_PAIRS = SAMPLES * SAMPLES
_WEIGHT = 3
_MOST_LOCAL = 7
"""The other samples are global, one for each part of the mixture, so a mistake does not spread."""
_GLOBAL_WEIGHT = 0.3
_LEAST_WEIGHT = math.exp(-4)
"""The weight of a sure sample on the rim of the search."""
_LOCAL_ODDS = 3
"""The log of the prior odds for a class that has all its local samples, against one with none."""
_SIGMA = 8
"""The likelihood's width, for colours from 0 to 255."""
_PIXELS_PER_TASK = 2048

Places = NDArray[np.intp]


class Samples:
    """The samples of some pixels, at flat `places` in a (PLANES, H, W) state with a margin.

    `colours` are those pixels' own, and `reserves` is (class, set, channel, sample).
    """

    def __init__(self, state: Floats, places: Places, colours: Floats, reserves: Floats) -> None:
        self._colours = colours
        self._samples = np.empty((len(places), 2, 4, SAMPLES), np.float32)
        """(pixel, foreground or background, three channels and the weight, sample)."""
        self._leads = np.zeros(len(places), np.float32)
        """How many more local samples the foreground has than the background."""
        corners, nearness = _search_strips()
        offsets = corners @ np.array([state.shape[2], 1])
        flat = state.reshape(PLANES, -1)
        arguments = flat, places, offsets, nearness, reserves, self._samples, self._leads
        parallel_ranges(_collect, len(places), _PIXELS_PER_TASK, *arguments)

    def costs(self) -> Floats:
        """The data cost V_d of each pixel at each level."""
        costs = np.empty((len(self._colours), LEVELS), np.float32)
        arguments = self._colours, self._samples, self._leads, costs
        parallel_ranges(_price, len(costs), _PIXELS_PER_TASK, *arguments)
        return costs

    def estimates(self, levels: Floats) -> Floats:
        """The (pixel, PLANES) state of the pixels, once their levels are chosen."""
        states = np.empty((len(levels), PLANES), np.float32)
        arguments = self._colours, self._samples, levels, states
        parallel_ranges(_estimate, len(levels), _PIXELS_PER_TASK, *arguments)
        return states


@cache
def _search_strips() -> tuple[Places, Floats]:
    """Cover the disc with strips of lanes, nearest first: their (y, x) and their weights."""
    corners = np.mgrid[-RADIUS : RADIUS + 1, -MARGIN:MARGIN:WIDTH].reshape(2, -1).T
    squares = corners[:, :1] ** 2 + (corners[:, 1:] + np.arange(WIDTH)) ** 2
    nearness = np.exp(-squares / (RADIUS / 2) ** 2) * ((squares > 0) & (squares <= RADIUS**2))
    order = np.argsort(-nearness.max(axis=1), kind="stable")[: nearness.any(axis=1).sum()]
    return corners[order], nearness[order].astype(np.float32)


@kernel
def _collect(
    start: int,
    stop: int,
    state: Floats,
    places: Places,
    offsets: Places,
    nearness: Floats,
    reserves: Floats,
    samples: Floats,
    leads: Floats,
) -> None:
    """Find each pixel's heaviest samples of each class, and fill the set with global ones."""
    # For each class, the best weights so far in falling order, and their offsets.
    best = np.empty((2, 2, WIDTH), np.float32)
    entrants = np.empty(WIDTH, np.float32)
    for pixel in range(start, stop):
        place = places[pixel]
        level = state[LEVEL, place]
        best.fill(_LEAST_WEIGHT)
        for strip in range(len(offsets)):
            at = place + offsets[strip]
            levels = lanes.load(state, at)
            confidence = lanes.load(state, CONFIDENCE * state.shape[1] + at)
            weight = confidence * lanes.load(nearness, strip * WIDTH)
            for side in range(2):
                of_class = levels < level if side else levels > level
                heavier = of_class & (weight > best[side, 0, _MOST_LOCAL - 1])
                if lanes.any_lane(heavier):
                    lanes.store(entrants, 0, lanes.where(heavier, weight, lanes.full(0)))
                    _insert(best, side, entrants, offsets[strip])
        # Knuth's multiplicative hash deals the sets out with no pattern between neighbours.
        reserve = (place * 2654435761 >> 16) % reserves.shape[1]
        for side in range(2):
            for rank in range(SAMPLES):
                weight, source = best[side, 0, rank], place + int(best[side, 1, rank])
                local = rank < _MOST_LOCAL and weight > np.float32(_LEAST_WEIGHT)
                leads[pixel] += local * (1 - 2 * side)
                samples[pixel, side, _WEIGHT, rank] = weight if local else _GLOBAL_WEIGHT
                for channel in range(3):
                    samples[pixel, side, channel, rank] = (
                        state[FRONT + 3 * side + channel, source]
                        if local
                        else reserves[side, reserve, channel, rank]
                    )


@inline
def _insert(best: Floats, side: int, entrants: Floats, offset: int) -> None:
    """Merge a strip's weights into a sorted list, with no branches for the processor to guess."""
    at = 2 * side * WIDTH
    weights, sources = lanes.load(best, at), lanes.load(best, at + WIDTH)
    for lane in range(WIDTH):
        entrant, ahead = entrants[lane], lanes.preceding(weights, lanes.full(np.inf))
        moved = lanes.where(
            ahead < entrant, lanes.preceding(sources, sources), lanes.full(offset + lane)
        )
        sources = lanes.where(weights < entrant, moved, sources)
        weights = lanes.maximum(weights, lanes.minimum(ahead, lanes.full(entrant)))
    lanes.store(best, at, weights)
    lanes.store(best, at + WIDTH, sources)


@inline
def _pair_up(colours: Floats, samples: Floats, pixel: int, pairs: Floats) -> None:
    """For each pair, find its weight and the coefficients of its squared error in alpha."""
    at = pixel * 8 * SAMPLES + 4 * SAMPLES
    # Twelve samples fill only part of the lanes. Each row's surplus is overwritten by the next.
    for front in range(SAMPLES):
        constant = linear = square = lanes.full(0)
        for channel in range(3):
            back = lanes.load(samples, at + channel * SAMPLES)
            offset, span = colours[pixel, channel] - back, samples[pixel, 0, channel, front] - back
            constant, square = constant + offset * offset, square + span * span
            linear = linear - 2 * offset * span
        lanes.store(pairs, front * SAMPLES, constant)
        lanes.store(pairs, pairs.shape[1] + front * SAMPLES, linear)
        lanes.store(pairs, 2 * pairs.shape[1] + front * SAMPLES, square)
        weight = samples[pixel, 0, _WEIGHT, front]
        for rank in range(SAMPLES):
            pairs[_WEIGHT, front * SAMPLES + rank] = weight * samples[pixel, 1, _WEIGHT, rank]


@inline
def _errors(pairs: Floats, at: int, alpha: float) -> Lanes:
    step = pairs.shape[1]
    slope = lanes.load(pairs, step + at) + alpha * lanes.load(pairs, 2 * step + at)
    errors: Lanes = lanes.load(pairs, at) + alpha * slope
    return errors


@kernel
def _price(
    start: int, stop: int, colours: Floats, samples: Floats, leads: Floats, costs: Floats
) -> None:
    pairs = np.empty((4, _PAIRS + WIDTH), np.float32)
    factor = 0.5 / math.log(2) / _SIGMA**2
    for pixel in range(start, stop):
        _pair_up(colours, samples, pixel, pairs)
        lowest = lanes.full(np.inf)
        for at in range(0, _PAIRS, WIDTH):
            for level in range(LEVELS):
                lowest = lanes.minimum(lowest, _errors(pairs, at, level / _TOP))
        # Only ratios of likelihoods count, so the shift changes nothing but prevents underflow.
        shift, total = -lanes.largest(0 - lowest), 0.0
        prior, prior_step = 1.0, math.exp(_LOCAL_ODDS * leads[pixel] / _MOST_LOCAL / _TOP)
        for level in range(LEVELS):
            likelihood = lanes.full(0)
            for at in range(0, _PAIRS, WIDTH):
                weight = lanes.load(pairs, _WEIGHT * pairs.shape[1] + at)
                density = lanes.exp2(factor * (shift - _errors(pairs, at, level / _TOP)))
                likelihood = likelihood + weight * density
            costs[pixel, level] = prior * lanes.total(likelihood)
            prior *= prior_step
            total += costs[pixel, level]
        for level in range(LEVELS):
            costs[pixel, level] = 1 - costs[pixel, level] / total


@kernel
def _estimate(
    start: int, stop: int, colours: Floats, samples: Floats, levels: Floats, states: Floats
) -> None:
    for pixel in range(start, stop):
        level = states[pixel, LEVEL] = levels[pixel]
        if level == 0 or level == _TOP:
            states[pixel, CONFIDENCE] = 1
            for channel in range(3):
                states[pixel, FRONT + channel] = colours[pixel, channel]
                states[pixel, BACK + channel] = colours[pixel, channel]
            continue
        alpha, least, best_front, best_back = level / _TOP, np.inf, 0, 0
        for front in range(SAMPLES):
            for back in range(SAMPLES):
                error = 0.0
                for channel in range(3):
                    mix = alpha * samples[pixel, 0, channel, front]
                    mix += (1 - alpha) * samples[pixel, 1, channel, back]
                    error += (colours[pixel, channel] - mix) ** 2
                if error < least:
                    least, best_front, best_back = error, front, back
        weight = samples[pixel, 0, _WEIGHT, best_front] * samples[pixel, 1, _WEIGHT, best_back]
        states[pixel, CONFIDENCE] = math.sqrt(weight)
        for channel in range(3):
            states[pixel, FRONT + channel] = samples[pixel, 0, channel, best_front]
            states[pixel, BACK + channel] = samples[pixel, 1, channel, best_back]
