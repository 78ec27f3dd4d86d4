"""A candidate for smoke, glass and gauze, and the choice of where it counts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from automatte.arrays import UNKNOWN, Flags, Floats, Indices
from automatte.features.mixtures import weigh_mixtures
from automatte.methods.base import Method, parameter
from automatte.numerics.regions import pixels_of
from automatte.numerics.resample import blur, enlarge, shrink
from automatte.numerics.tiles import solve_in_tiles
from automatte.recipe.attempts import Attempt, attempt
from automatte.recipe.mixture import EPSILON, sources_in
from automatte.scene import Scene

# A veil has nearly one colour, so its mixtures must fit more closely than a solid subject's.
TOLERANCE = 0.008
RADIUS = 20.0
_LEAST_VARIANCE = 2e-3
_HALF_TRUSTED_LIKELIHOOD = 0.01
# It counts where the band is foggier than this, plus so much for each unit of the samples' spread.
LEAST_FOG = 0.24
FOG_PER_SPREAD = 2.2
_FOG_TO_FULL_SHARE = 0.1
_REACH = 60
_BLOCK = 40


class Fractions(NamedTuple):
    """For each pixel: the alpha that sampled mixtures give, its spread, and how well they fit."""

    alpha: Floats
    spread: Floats
    fit: Floats


@dataclass(frozen=True)
class Veil(Method):
    """Closed-form matting drawn towards sampled mixtures, with no leaning to solid or clear."""

    name = "veil"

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
            # A pixel of the veil's colour may be backdrop that looks like it, and proves little.
            trust = fit * (1.05 - alpha) / (spread**2 + _LEAST_VARIANCE)
            return self.strength * trust + 1e-8, alpha

        return solve_in_tiles(scene.image, region, start, EPSILON, data_term)


VEIL = Veil()


def try_veil(scene: Scene, alpha: Floats) -> tuple[Attempt, Floats] | None:
    """The veil's matte and its share, if `alpha` is broadly fractional and samples agree on it."""
    unknown = scene.labels == UNKNOWN
    excess = _mean_nearby(fog(alpha), unknown) - np.float32(LEAST_FOG)
    foggy = unknown & (enlarge(excess, _BLOCK, alpha.shape) > 0)
    if not foggy.any():
        return None
    found = VEIL.sample(scene, foggy)
    excess -= FOG_PER_SPREAD * _mean_nearby(found.spread, foggy)
    share = enlarge(excess / _FOG_TO_FULL_SHARE, _BLOCK, alpha.shape)
    np.clip(share, 0, unknown, out=share)
    if not share.any():
        return None
    return attempt(VEIL, "edge", scene, VEIL.smooth, found, share > 0, alpha), share


def fog(alpha: Floats) -> Floats:
    """1 where alpha is a half, and 0 where it is solid or clear."""
    return 4 * alpha * (1 - alpha)


def _mean_nearby(values: Floats, region: Flags) -> Floats:
    """A wide mean over `region`, with one value for each block of pixels."""
    total, area = (
        blur(shrink(plane, _BLOCK), _REACH / _BLOCK)
        for plane in (values * region, region.astype(np.float32))
    )
    return total / (area + 1e-6)
