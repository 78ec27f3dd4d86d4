"""How well each pixel is explained as a mixture of nearby foreground and background colours."""

from typing import Any, NamedTuple

import numpy as np

from automatte.arrays import Flags, Floats, Indices
from automatte.numerics import lanes
from automatte.numerics.kernel import inline, kernel
from automatte.numerics.lanes import WIDTH, Lanes
from automatte.numerics.regions import nearest
from automatte.numerics.threads import parallel_map, parallel_ranges

# The colour error that makes an explanation an eighth as likely, at black and what white adds.
DARK_TOLERANCE = 0.004
BRIGHT_TOLERANCE = 0.025
_HALF_BRIGHTNESS = np.float32(0.5 / 3)
_TURNS = 61
_PIXELS_SHARING_SAMPLES = 4
_PIXELS_PER_TASK = 1 << 13
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


Sources = tuple[Indices, Indices]
"""For each pixel, the flat index of the nearest solid pixel and of the nearest clear one."""


class Evidence(NamedTuple):
    """For each pixel: the likelihood of three explanations, and alpha under the third."""

    solid: Floats
    clear: Floats
    mixed: Floats
    mean: Floats
    variance: Floats

    def posterior(
        self, solid_odds: Floats | float, clear_odds: Floats | float
    ) -> tuple[Floats, Floats, Floats]:
        """Alpha's mean and variance, and the total likelihood, given prior odds against mixing."""
        solid = solid_odds * self.solid
        total = solid + clear_odds * self.clear + self.mixed
        mean = (solid + self.mixed * self.mean) / total
        square = (solid + self.mixed * (self.variance + self.mean**2)) / total
        return mean, np.maximum(square - mean**2, 0), total


def find_sources(solid: Flags, clear: Flags) -> Sources:
    """Index the pixels that samples may come from. Neither set may be empty."""
    to_solid, to_clear = parallel_map(nearest, (solid, clear))
    return to_solid, to_clear


def weigh_mixtures(
    image: Floats,
    sources: Sources,
    ys: Indices,
    xs: Indices,
    count: int,
    radius: float,
    tolerance: float = BRIGHT_TOLERANCE,
) -> Evidence:
    """Try pairs of a foreground and a background sample at the pixels (`ys`, `xs`).

    Each class gives `count` samples. They lie on a spiral around the pixel, whose size is `radius`
    plus the distance to that class, and move to the nearest pixel of the class.
    """
    count = lanes.whole_lanes(count)
    angles = np.arange(count) * _GOLDEN_ANGLE + np.arange(_TURNS)[:, None]
    radii = np.geomspace(0.3, 3, count)
    spirals = np.stack([radii * np.sin(angles), radii * np.cos(angles)], axis=1, dtype=np.float32)
    tolerances, radius = (DARK_TOLERANCE**2, tolerance**2), float(radius)
    out = np.empty((5, len(ys)), np.float32)

    def weigh(start: int, stop: int) -> None:
        fronts, backs = lanes.aligned_zeros(2, 3, count)
        scratch = fronts, backs, lanes.aligned_zeros(count, 5, WIDTH), lanes.aligned_zeros(count)
        _weigh(start, stop, image, sources, ys, xs, tolerances, spirals, radius, *scratch, out)

    parallel_ranges(weigh, len(ys), _PIXELS_PER_TASK)
    return Evidence(*out)


@inline
def _soften_shading(r: float, g: float, b: float) -> tuple[float, float, float]:
    """Halve brightness against hue, since one surface varies most in brightness."""
    shade: Any = (r + g + b) * _HALF_BRIGHTNESS
    return r - shade, g - shade, b - shade


@inline
def _gather(
    colours: Floats, index: Indices, y: int, x: int, radius: float, spiral: Floats, samples: Floats
) -> None:
    height, width = index.shape
    closest = index[y, x]
    scale = radius + np.sqrt((closest // width - y) ** 2 + (closest % width - x) ** 2)
    for sample in range(samples.shape[1]):
        v = min(max(y + int(scale * spiral[0, sample]), 0), height - 1)
        u = min(max(x + int(scale * spiral[1, sample]), 0), width - 1)
        source = 3 * np.int64(np.uint32(index[np.uint32(v), np.uint32(u)]))
        r, g, b = _soften_shading(colours[source], colours[source + 1], colours[source + 2])
        samples[0, sample], samples[1, sample], samples[2, sample] = r, g, b


@inline
def _likelihood(error: Lanes, tolerance: float) -> Lanes:
    """Student's t, whose long tail forgives a colour that no sample has."""
    closeness = tolerance / (tolerance + error)
    return closeness * closeness * closeness


@inline
def _offsets(samples: Floats, at: int, r: float, g: float, b: float) -> tuple[Lanes, Lanes, Lanes]:
    """How far a run of samples lies from a colour."""
    count = samples.shape[1]
    reds, greens = lanes.load(samples, at), lanes.load(samples, count + at)
    return reds - r, greens - g, lanes.load(samples, 2 * count + at) - b


@inline
def _pair(fronts: Floats, backs: Floats, least_span: float, pairs: Floats) -> None:
    """For each pair: alpha as a linear function of colour, and |F - B|^2.

    Each background sample meets one run of the foreground samples.
    """
    count, at = fronts.shape[1], 0
    for back in range(count):
        r, g, b = backs[0, back], backs[1, back], backs[2, back]
        dr, dg, db = _offsets(fronts, at, r, g, b)
        span = dr * dr + dg * dg + db * db + least_span
        scale, row = 1 / span, back * 5 * WIDTH
        lanes.store(pairs, row, dr * scale)
        lanes.store(pairs, row + WIDTH, dg * scale)
        lanes.store(pairs, row + 2 * WIDTH, db * scale)
        lanes.store(pairs, row + 3 * WIDTH, (dr * r + dg * g + db * b) * scale)
        lanes.store(pairs, row + 4 * WIDTH, span)
        at = at + WIDTH if at + WIDTH < count else 0


@kernel
def _weigh(
    start: int,
    stop: int,
    image: Floats,
    sources: Sources,
    ys: Indices,
    xs: Indices,
    tolerances: tuple[float, float],
    spirals: Floats,
    radius: float,
    fronts: Floats,
    backs: Floats,
    pairs: Floats,
    to_backs: Floats,
    out: Floats,
) -> None:
    count, colours = fronts.shape[1], image.reshape(-1)
    zero, one = lanes.full(0), lanes.full(1)
    for pixel in range(start, stop):
        y, x = ys[pixel], xs[pixel]
        r, g, b = _soften_shading(image[y, x, 0], image[y, x, 1], image[y, x, 2])
        tolerance = tolerances[0] + tolerances[1] * (r + g + b) * 2 / 3
        if pixel == start or x % _PIXELS_SHARING_SAMPLES == 0 or xs[pixel - 1] != x - 1:
            spiral = spirals[(y * 17 + x // _PIXELS_SHARING_SAMPLES * 7) % _TURNS]
            _gather(colours, sources[0], y, x, radius, spiral, fronts)
            _gather(colours, sources[1], y, x, radius, spiral, backs)
            _pair(fronts, backs, 0.01 * tolerance, pairs)
        solid = clear = mixed = first = second = zero
        for at in range(0, count, WIDTH):
            dr, dg, db = _offsets(fronts, at, r, g, b)
            solid = solid + _likelihood(dr * dr + dg * dg + db * db, tolerance)
            dr, dg, db = _offsets(backs, at, r, g, b)
            lanes.store(to_backs, at, dr * dr + dg * dg + db * db)
            clear = clear + _likelihood(lanes.load(to_backs, at), tolerance)
        for back in range(count):
            row = back * 5 * WIDTH
            along = lanes.load(pairs, row) * r + lanes.load(pairs, row + WIDTH) * g
            along = along + lanes.load(pairs, row + 2 * WIDTH) * b
            along = along - lanes.load(pairs, row + 3 * WIDTH)
            alpha = lanes.minimum(lanes.maximum(along, zero), one)
            explained = lanes.load(pairs, row + 4 * WIDTH) * alpha * (along + along - alpha)
            weight = _likelihood(to_backs[back] - explained, tolerance)
            mixed, first = mixed + weight, first + weight * alpha
            second = second + weight * alpha * alpha
        total = lanes.total(mixed)
        mean = lanes.total(first) / total
        out[0, pixel], out[1, pixel] = lanes.total(solid) / count, lanes.total(clear) / count
        out[2, pixel], out[3, pixel] = total / (count * WIDTH), mean
        out[4, pixel] = max(lanes.total(second) / total - mean * mean, 0.0)
