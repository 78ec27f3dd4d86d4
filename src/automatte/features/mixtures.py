"""How well each pixel is explained as a mixture of nearby foreground and background colours."""

from typing import NamedTuple

import numpy as np

from automatte.arrays import Floats, Indices
from automatte.numerics.kernel import inline, kernel
from automatte.numerics.regions import Nearest
from automatte.numerics.threads import parallel_ranges

_HALF_BRIGHTNESS = np.float32(0.5 / 3)
_TURNS = 61
_PIXELS_PER_TASK = 1 << 13
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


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


def weigh_mixtures(
    image: Floats,
    sources: tuple[Nearest, Nearest],
    ys: Indices,
    xs: Indices,
    tolerance: tuple[float, float],
    count: int,
    radius: float,
) -> Evidence:
    """Try every pair of a foreground and a background sample at the pixels (`ys`, `xs`).

    Each class gives `count` samples. They lie on a spiral around the pixel, whose size is `radius`
    plus the distance to that class, and move to the nearest pixel of the class. `tolerance` is the
    squared colour error that makes an explanation an eighth as likely: a constant part, and a part
    that grows with brightness.
    """
    angles = np.arange(count) * _GOLDEN_ANGLE + np.arange(_TURNS)[:, None]
    radii = np.geomspace(0.3, 3, count)
    spirals = np.stack([radii * np.sin(angles), radii * np.cos(angles)], axis=1, dtype=np.float32)
    out = np.empty((5, len(ys)), np.float32)

    def weigh(start: int, stop: int) -> None:
        samples = np.empty((2, 3, count), np.float32)
        settings = *tolerance, spirals, float(radius)
        _weigh(start, stop, image, *sources[0], *sources[1], ys, xs, *settings, samples, out)

    parallel_ranges(weigh, len(ys), _PIXELS_PER_TASK)
    return Evidence(*out)


@inline
def _soften_shading(
    r: np.float32, g: np.float32, b: np.float32
) -> tuple[np.float32, np.float32, np.float32]:
    """Halve brightness against hue, since one surface varies most in brightness."""
    shade = (r + g + b) * _HALF_BRIGHTNESS
    return r - shade, g - shade, b - shade


@inline
def _gather(
    image: Floats, index: Indices, y: int, x: int, scale: float, spiral: Floats, samples: Floats
) -> None:
    height, width = index.shape
    colours = image.reshape(-1)
    for sample in range(samples.shape[1]):
        v = min(max(y + int(scale * spiral[0, sample]), 0), height - 1)
        u = min(max(x + int(scale * spiral[1, sample]), 0), width - 1)
        source = 3 * np.int64(np.uint32(index[np.uint32(v), np.uint32(u)]))
        r, g, b = _soften_shading(colours[source], colours[source + 1], colours[source + 2])
        samples[0, sample], samples[1, sample], samples[2, sample] = r, g, b


@inline
def _likelihood(error: np.float32) -> np.float32:
    """Student's t, whose long tail forgives a colour that no sample has."""
    closeness = np.float32(1) / (np.float32(1) + error)
    return closeness * closeness * closeness


@kernel
def _weigh(
    start: int,
    stop: int,
    image: Floats,
    front_index: Indices,
    front_distance: Floats,
    back_index: Indices,
    back_distance: Floats,
    ys: Indices,
    xs: Indices,
    dark_tolerance: float,
    bright_tolerance: float,
    spirals: Floats,
    radius: float,
    samples: Floats,
    out: Floats,
) -> None:
    fronts, backs, count = samples[0], samples[1], samples.shape[2]
    zero, one = np.float32(0), np.float32(1)
    for pixel in range(start, stop):
        y, x = ys[pixel], xs[pixel]
        # Pairs of pixels share their samples.
        if pixel == start or x & 1 == 0 or xs[pixel - 1] != x - 1:
            spiral = spirals[(y * 17 + (x >> 1) * 7) % _TURNS]
            _gather(image, front_index, y, x, radius + front_distance[y, x], spiral, fronts)
            _gather(image, back_index, y, x, radius + back_distance[y, x], spiral, backs)
        r, g, b = _soften_shading(image[y, x, 0], image[y, x, 1], image[y, x, 2])
        tolerance = np.float32(dark_tolerance + bright_tolerance * (r + g + b) * 2 / 3)
        precision, floor = one / tolerance, tolerance * np.float32(0.01)
        solid = clear = mixed = first = second = zero
        for i in range(count):
            dr, dg, db = r - fronts[0, i], g - fronts[1, i], b - fronts[2, i]
            solid += _likelihood((dr * dr + dg * dg + db * db) * precision)
            back_r, back_g, back_b = backs[0, i], backs[1, i], backs[2, i]
            cr, cg, cb = r - back_r, g - back_g, b - back_b
            cc = cr * cr + cg * cg + cb * cb
            clear += _likelihood(cc * precision)
            for j in range(count):
                dr, dg, db = fronts[0, j] - back_r, fronts[1, j] - back_g, fronts[2, j] - back_b
                dd, cd = dr * dr + dg * dg + db * db + floor, cr * dr + cg * dg + cb * db
                alpha = cd / dd
                alpha = alpha if alpha > zero else zero
                alpha = alpha if alpha < one else one
                weight = _likelihood(abs(cc - alpha * (cd + cd - alpha * dd)) * precision)
                mixed += weight
                first += weight * alpha
                second += weight * alpha * alpha
        out[0, pixel], out[1, pixel], out[2, pixel] = solid / count, clear / count, mixed / count**2
        out[3, pixel] = first / mixed
        out[4, pixel] = max(second / mixed - (first / mixed) ** 2, zero)
