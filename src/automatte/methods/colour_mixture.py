"""Sampled colour mixtures, smoothed by the matting Laplacian."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Floats, Indices
from automatte.methods.base import Method, parameter
from automatte.numerics.mixtures import Sources, find_sources, weigh_mixtures
from automatte.numerics.regions import erode
from automatte.numerics.tiles import solve_in_tiles
from automatte.scene import Scene

EPSILON = 3e-8
# Prior odds that a pixel is pure and not a mixture.
SOLID_ODDS = 30.0
CLEAR_ODDS = 15.0
# weight = strength * L / (L + HALF_TRUSTED_LIKELIHOOD) / (variance + LEAST_VARIANCE), where L is
# the samples' likelihood.
LEAST_VARIANCE = 2e-4
HALF_TRUSTED_LIKELIHOOD = 0.03
# Later rounds also sample pixels this deep in what the last found this pure. Clear must be the
# purer, or faint hair would pass for backdrop.
SOURCE_DEPTH = 2
SOLID_SOURCE = 0.78
CLEAR_SOURCE = 0.08
RADIUS = 10.0


class Prior(NamedTuple):
    """A rough matte, and the weight with which each pixel is drawn towards it."""

    alpha: Floats
    weight: Floats


@dataclass(frozen=True)
class ColourMixture(Method):
    """Closed-form matting, drawn towards the alpha that pairs of sampled colours agree on.

    Each round after the first also samples the pixels that the last found solid or clear.
    """

    name = "colour-mixture"

    rounds: int = parameter(1, 1, 8, "Rounds of sampling and solving")
    strength: float = parameter(1e-5, 0, 1, "The weight of the samples against smoothness")
    samples: int = parameter(16, 1, 256, "Samples of each class for each pixel")

    def solve(self, scene: Scene) -> Floats:
        alpha = None
        for _ in range(self.rounds):
            alpha = self.improve(scene, alpha)
        assert alpha is not None
        return alpha

    def improve(self, scene: Scene, last: Floats | None, prior: Prior | None = None) -> Floats:
        """Do one round."""
        start = scene.pin(scene.labels / np.float32(FOREGROUND) if last is None else last)
        sources = _sources_in(scene, last)
        if sources is None:
            return start

        def data_term(ys: Indices, xs: Indices) -> tuple[Floats, Floats]:
            evidence = weigh_mixtures(scene.image, sources, ys, xs, self.samples, RADIUS)
            target, variance, likelihood = evidence.posterior(SOLID_ODDS, CLEAR_ODDS)
            trust = likelihood / (likelihood + HALF_TRUSTED_LIKELIHOOD)
            weight = self.strength * trust / (variance + LEAST_VARIANCE) + 1e-7
            if prior is None:
                return weight, target
            pull = prior.weight[ys, xs]
            return weight + pull, (weight * target + pull * prior.alpha[ys, xs]) / (weight + pull)

        return solve_in_tiles(scene.image, scene.labels == UNKNOWN, start, EPSILON, data_term)


def _sources_in(scene: Scene, last: Floats | None) -> Sources | None:
    """`None` if one class has no pixel to sample, so that there is nothing to unmix."""
    solid, clear = scene.labels == FOREGROUND, scene.labels == BACKGROUND
    if last is not None:
        solid |= erode(last > SOLID_SOURCE, SOURCE_DEPTH)
        clear |= erode(last < CLEAR_SOURCE, SOURCE_DEPTH)
    return find_sources(solid, clear) if solid.any() and clear.any() else None
