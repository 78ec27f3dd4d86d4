"""Stage three: matte the band."""

import numpy as np

from automatte.arrays import Floats
from automatte.numerics.resample import blur
from automatte.recipe.attempts import Attempt, attempt_all
from automatte.recipe.mixture import ColourMixture, Prior
from automatte.scene import Scene

FIRST = ColourMixture(rounds=1, strength=3e-5)
SECOND = ColourMixture(rounds=2, strength=1e-5, samples=48)
FIRST_SHARE = 0.3
FLOOR = 0.045
CEILING = 0.045
STRAND = 0.02


def matte_band(scene: Scene, prior: Prior | None) -> tuple[Floats, list[Attempt]]:
    """Return the fused matte, with its haze still on, and the candidates."""
    (first,) = attempt_all([FIRST], "edge", scene, lambda each: each.improve(scene, None, prior))
    (second,) = attempt_all(
        [SECOND], "edge", scene, lambda each: each.improve(scene, first.alpha, prior)
    )
    return second.alpha + np.float32(FIRST_SHARE) * (first.alpha - second.alpha), [first, second]


def clear_haze(scene: Scene, alpha: Floats) -> Floats:
    """Make nearly solid parts exactly 1 and nearly clear parts exactly 0, sparing faint strands."""
    strands = np.maximum(alpha - blur(alpha, 2), 0)
    floor = np.float32(FLOOR) / (1 + strands / np.float32(STRAND))
    return scene.pin((alpha - floor) / (1 - np.float32(CEILING) - floor))
