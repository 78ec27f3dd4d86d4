"""A solve for smoke, glass and gauze, where few pixels are solid or clear."""

from dataclasses import dataclass

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Floats, Indices
from automatte.methods.base import Method, parameter
from automatte.methods.colour_mixture import EPSILON
from automatte.numerics.mixtures import find_sources, weigh_mixtures
from automatte.numerics.regions import has_both_classes
from automatte.numerics.tiles import solve_in_tiles
from automatte.scene import Scene

# A veil has nearly one colour, so its mixtures must fit more closely than a solid subject's.
_TOLERANCE = 0.008
_SAMPLES = 32
_RADIUS = 20.0
_LEAST_VARIANCE = 2e-3
_HALF_TRUSTED_LIKELIHOOD = 0.01


@dataclass(frozen=True)
class Veil(Method):
    """Closed-form matting drawn towards sampled mixtures, with no leaning to solid or clear."""

    name = "veil"

    strength: float = parameter(2e-5, 0, 1, "The weight of the samples against smoothness")

    def solve(self, scene: Scene) -> Floats:
        start = scene.labels / np.float32(FOREGROUND)
        if not has_both_classes(scene.labels):
            return start
        sources = find_sources(scene.labels == FOREGROUND, scene.labels == BACKGROUND)

        def data_term(ys: Indices, xs: Indices) -> tuple[Floats, Floats]:
            found = weigh_mixtures(scene.image, sources, ys, xs, _SAMPLES, _RADIUS, _TOLERANCE)
            # A pixel of the veil's colour may be backdrop that looks like it, and proves little.
            trust = found.mixed / (found.mixed + _HALF_TRUSTED_LIKELIHOOD) * (1.05 - found.mean)
            return self.strength * trust / (found.variance + _LEAST_VARIANCE) + 1e-8, found.mean

        return solve_in_tiles(scene.image, scene.labels == UNKNOWN, start, EPSILON, data_term)
