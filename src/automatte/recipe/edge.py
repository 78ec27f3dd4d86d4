"""Stage three: matte the band with several candidates, and fuse them region by region."""

from typing import NamedTuple

import numpy as np

from automatte.arrays import Floats
from automatte.numerics.resample import blur
from automatte.numerics.threads import parallel_map
from automatte.recipe.attempts import Attempt, attempt
from automatte.recipe.mixture import ColourMixture, Prior
from automatte.recipe.veil import fog, try_veil
from automatte.scene import Scene

SAMPLED = ColourMixture(rounds=1, strength=3e-5, samples=48)
RESAMPLED = ColourMixture(rounds=2, strength=1e-5, samples=64)
SMOOTH = ColourMixture(strength=1e-7, samples=16)
RESAMPLED_SHARE = 0.55
SMOOTH_SHARE = 0.5
# Alpha within these of 0 and of 1 is haze.
FLOOR = 0.03
CEILING = 0.06
_SPARED_IN_A_VEIL = 0.75
_STRAND = 0.015
_FOG_REACH = 8


class Edge(NamedTuple):
    """The fused matte with its haze still on, the candidates, and any share that a veil has."""

    alpha: Floats
    attempts: list[Attempt]
    veiled: Floats | None = None


def matte_band(scene: Scene, prior: Prior | None) -> Edge:
    def in_turn(methods: list[ColourMixture]) -> list[Attempt]:
        attempts: list[Attempt] = []
        for method in methods:
            last = attempts[-1].alpha if attempts else None
            attempts.append(attempt(method, "edge", scene, method.improve, last, prior))
        return attempts

    (sampled, resampled), (smooth,) = parallel_map(in_turn, [[SAMPLED, RESAMPLED], [SMOOTH]])
    alpha = _blend(sampled.alpha, resampled.alpha, RESAMPLED_SHARE)
    # Samples favour solid and clear, which is wrong where a broad region is translucent.
    alpha = _blend(alpha, smooth.alpha, SMOOTH_SHARE * blur(fog(smooth.alpha), _FOG_REACH))
    attempts = [sampled, resampled, smooth]
    if tried := try_veil(scene, alpha):
        veil, share = tried
        return Edge(_blend(alpha, veil.alpha, share), [*attempts, veil], share)
    return Edge(alpha, attempts)


def clear_haze(scene: Scene, alpha: Floats, veiled: Floats | None = None) -> Floats:
    """Make nearly solid parts exactly 1 and nearly clear parts exactly 0, sparing faint strands."""
    haze = 1 if veiled is None else 1 - _SPARED_IN_A_VEIL * veiled
    floor = FLOOR / (1 + np.maximum(alpha - blur(alpha, 2), 0) / _STRAND) * haze
    return scene.pin((alpha - floor) / (1 - CEILING * haze - floor))


def _blend(base: Floats, other: Floats, share: Floats | float) -> Floats:
    blended: Floats = other - base
    blended *= share
    blended += base
    return blended
