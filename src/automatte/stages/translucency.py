"""Smoke, glass and gauze: a candidate for them, and the rules for where it counts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from automatte.arrays import UNKNOWN, Doubles, Flags, Floats, Indices
from automatte.methods.base import Method, parameter
from automatte.methods.colour_mixture import EPSILON, sources_in
from automatte.numerics.mixtures import weigh_mixtures
from automatte.numerics.regions import dilate, pixels_of
from automatte.numerics.resample import blur, enlarge, resize, shape_within, shrink
from automatte.numerics.tiles import solve_in_tiles
from automatte.scene import Scene
from automatte.stages.trials import Trial, timed

# Smoke or glass has nearly one colour, so its mixtures must fit more closely than a solid's.
TOLERANCE = 0.008
RADIUS = 20.0
_LEAST_VARIANCE = 2e-3
_HALF_TRUSTED_LIKELIHOOD = 0.01
# It counts where softness > LEAST_SOFTNESS + SOFTNESS_PER_SPREAD * the samples' spread.
LEAST_SOFTNESS = 0.24
SOFTNESS_PER_SPREAD = 2.2
_SOFTNESS_TO_FULL_SHARE = 0.1
_REACH = 60
_BLOCK = 40
# The log odds of a translucent subject for each of `Probe.cues`. See `benchmarks/translucency.py`.
WEIGHTS = (19.5, -47.09, 2.16, -1.28, -2.38)
_PROBE_PIXELS = 50_000
_RING = 3, 10
_FAR = 25
_CLOSE_SPREAD = 0.15


class Fractions(NamedTuple):
    """For each pixel: the alpha that sampled mixtures give, its spread, and how well they fit."""

    alpha: Floats
    spread: Floats
    fit: Floats


@dataclass(frozen=True)
class TranslucentMixture(Method):
    """Closed-form matting drawn towards sampled mixtures, with no leaning to solid or clear."""

    name = "translucent-mixture"

    strength: float = parameter(2e-5, 0, 1, "The weight of the samples against smoothness")
    samples: int = parameter(64, 1, 256, "Samples of each class for each pixel")

    def solve(self, scene: Scene) -> Floats:
        unknown = scene.labels == UNKNOWN
        return self.smooth(scene, self.sample(scene, unknown), unknown)

    def sample(self, scene: Scene, region: Flags) -> Fractions:
        """Nothing fits outside `region`, or if one class has no pixel to sample."""
        found = Fractions(*(np.zeros(region.shape, np.float32) for _ in Fractions._fields))
        if sources := sources_in(scene):
            at = pixels_of(region)
            evidence = weigh_mixtures(scene.image, sources, *at, self.samples, RADIUS, TOLERANCE)
            found.alpha[at], found.spread[at] = evidence.mean, np.sqrt(evidence.variance)
            found.fit[at] = evidence.mixed / (evidence.mixed + _HALF_TRUSTED_LIKELIHOOD)
        return found

    def smooth(
        self, scene: Scene, found: Fractions, region: Flags, rest: Floats | None = None
    ) -> Floats:
        """Solve `region`, and keep `rest` elsewhere."""
        start = scene.pin(found.alpha if rest is None else rest)

        def data_term(ys: Indices, xs: Indices) -> tuple[Floats, Floats]:
            alpha, spread, fit = (plane[ys, xs] for plane in found)
            # A pixel of the subject's colour may be backdrop that looks like it, and proves little.
            trust = fit * (1.05 - alpha) / (spread**2 + _LEAST_VARIANCE)
            return self.strength * trust + 1e-8, alpha

        return solve_in_tiles(scene.image, region, start, EPSILON, data_term)


def try_translucent(scene: Scene, alpha: Floats) -> tuple[Trial, Floats] | None:
    """A trial and its share, if `alpha` is broadly fractional and samples agree on it."""
    unknown = scene.labels == UNKNOWN
    excess = _mean_nearby(softness(alpha), unknown) - np.float32(LEAST_SOFTNESS)
    soft = unknown & (enlarge(excess, _BLOCK, alpha.shape) > 0)
    if not soft.any():
        return None
    method = TranslucentMixture()
    found = method.sample(scene, soft)
    excess -= SOFTNESS_PER_SPREAD * _mean_nearby(found.spread, soft)
    share = enlarge(excess / _SOFTNESS_TO_FULL_SHARE, _BLOCK, alpha.shape)
    np.clip(share, 0, unknown, out=share)
    if not share.any():
        return None
    return timed(method, "edge", method.smooth, scene, found, share > 0, alpha), share


def softness(alpha: Floats) -> Floats:
    """1 where alpha is a half, and 0 where it is solid or clear."""
    return 4 * alpha * (1 - alpha)


def _mean_nearby(values: Floats, region: Flags) -> Floats:
    """A wide mean over `region`, with one value for each block of pixels."""
    total, area = (
        blur(shrink(plane, _BLOCK), _REACH / _BLOCK)
        for plane in (values * region, region.astype(np.float32))
    )
    return total / (area + 1e-6)


class Probe(NamedTuple):
    """The translucent matte from strokes alone, at a small size, and the samples behind it.

    It is soft on a solid subject too, but only on a translucent one do sampled colours arrive at
    the same fractions pixel by pixel, also beyond where the walks stopped.
    """

    trial: Trial
    alpha: Floats
    sampled: Fractions

    def cues(self, probability: Floats) -> Doubles:
        """Softness, samples' dissent, confirmed softness just past the walks, alpha far off, 1."""
        alpha, sampled = self.alpha, self.sampled
        thin = softness(alpha) * alpha
        inside = resize(probability, alpha.shape) > 0.5
        ring = dilate(inside, _RING[1]) & ~dilate(inside, _RING[0])
        confirmed = thin * sampled.fit * np.exp(-np.square(sampled.spread / _CLOSE_SPREAD))
        return np.array(
            [
                _mean(softness(alpha), alpha),
                _mean(abs(alpha - sampled.alpha), thin),
                np.log(_mean(confirmed, ring) + 1e-3),
                np.log(_mean(alpha, ~dilate(inside, _FAR)) + 1e-3),
                1,
            ]
        )

    def is_translucent(self, probability: Floats) -> bool:
        return bool(self.cues(probability) @ WEIGHTS > 0)


def probe(scene: Scene) -> Probe:
    small = scene.resized(shape_within(scene.picture.shape, _PROBE_PIXELS))
    method, unknown = TranslucentMixture(strength=4e-6), small.labels == UNKNOWN
    sampled = method.sample(small, unknown)
    trial = timed(method, "extent", method.smooth, small, sampled, unknown)
    assert trial.alpha is not None
    return Probe(trial, trial.alpha, sampled)


def _mean(values: Floats, weights: Floats | Flags) -> float:
    return float((values * weights).sum() / max(weights.sum(), 1))
