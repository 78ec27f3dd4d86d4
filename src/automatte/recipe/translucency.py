"""Telling smoke, glass or a feather fan from a solid subject, when there are only strokes.

The veil's matte is foggy on both, but only on a translucent subject do sampled colours arrive at
the same fractions pixel by pixel, also beyond where the walks stopped.
"""

from typing import NamedTuple

import numpy as np

from automatte.arrays import UNKNOWN, Doubles, Flags, Floats
from automatte.numerics.regions import dilate
from automatte.numerics.resample import resize, shape_within
from automatte.recipe.attempts import Attempt, attempt
from automatte.recipe.veil import Fractions, Veil, fog
from automatte.scene import Scene

# The log odds of a translucent subject for each of `Probe.cues`. See `benchmarks/translucency.py`.
WEIGHTS = (19.5, -47.09, 2.16, -1.28, -2.38)

_METHOD = Veil(strength=4e-6)
_PIXELS = 50_000
_RING = 3, 10
_FAR = 25
_CLOSE_SPREAD = 0.15


class Probe(NamedTuple):
    """The veil's matte from the strokes at a small size, and the samples behind it."""

    tried: Attempt
    sampled: Fractions

    def cues(self, belief: Floats) -> Doubles:
        """Fog, how far samples dispute it, confirmed fog just past the walks, haze far off, 1."""
        alpha, sampled = self.tried.alpha, self.sampled
        thin = fog(alpha) * alpha
        inside = resize(belief, self.tried.picture.shape) > 0.5
        ring = dilate(inside, _RING[1]) & ~dilate(inside, _RING[0])
        confirmed = thin * sampled.fit * np.exp(-np.square(sampled.spread / _CLOSE_SPREAD))
        return np.array(
            [
                _mean(fog(alpha), alpha),
                _mean(abs(alpha - sampled.alpha), thin),
                np.log(_mean(confirmed, ring) + 1e-3),
                np.log(_mean(alpha, ~dilate(inside, _FAR)) + 1e-3),
                1,
            ]
        )

    def is_translucent(self, belief: Floats) -> bool:
        return bool(self.cues(belief) @ WEIGHTS > 0)


def probe(scene: Scene) -> Probe:
    small = scene.resized(shape_within(scene.picture.shape, _PIXELS))
    unknown = small.labels == UNKNOWN
    sampled = _METHOD.sample(small, unknown)
    return Probe(attempt(_METHOD, "extent", small, _METHOD.smooth, sampled, unknown), sampled)


def _mean(values: Floats, weights: Floats | Flags) -> float:
    return float((values * weights).sum() / max(weights.sum(), 1))
