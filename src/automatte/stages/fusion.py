"""The rules that blend the default's trials, region by region, and clean the blend."""

import numpy as np

from automatte.arrays import UNKNOWN, Floats
from automatte.numerics.resample import blur
from automatte.scene import Scene
from automatte.stages.estimate import Estimate, Job
from automatte.stages.translucency import softness, try_translucent
from automatte.stages.trials import mattes_of

RESAMPLED_SHARE = 0.55
SMOOTH_SHARE = 0.5
# Alpha within these of 0 and of 1 is noise.
FLOOR = 0.03
CEILING = 0.06
_SPARED_IF_TRANSLUCENT = 0.75
_STRAND = 0.015
_SOFTNESS_REACH = 8


def fuse(job: Job, estimate: Estimate) -> Estimate:
    """Blend the matte stage's three trials, and a fourth where the blend is translucent."""
    trials, translucent = [*estimate.trials], None
    sampled, resampled, smooth = mattes_of(trials[:3])
    alpha = _blend(sampled, resampled, RESAMPLED_SHARE)
    # Samples favour solid and clear, which is wrong where a broad region is translucent.
    alpha = _blend(alpha, smooth, SMOOTH_SHARE * blur(softness(smooth), _SOFTNESS_REACH))
    if tried := try_translucent(Scene(job.scene.picture, estimate.labels), alpha):
        trial, translucent = tried
        trials.insert(3, trial)
        alpha = _blend(alpha, mattes_of([trial])[0], translucent)
    dissent = abs(sampled - resampled) + abs(resampled - smooth) / 2
    doubt = blur(dissent + np.minimum(alpha, 1 - alpha) / 4, 2)
    if estimate.uncertainty is not None:
        doubt += estimate.uncertainty
    doubt = np.where(job.scene.labels == UNKNOWN, doubt.clip(0, 1), np.float32(0))
    return Estimate(alpha, estimate.labels, None, translucent, doubt, trials)


def snap_extremes(scene: Scene, alpha: Floats, translucent: Floats | None) -> Floats:
    """Make nearly solid parts exactly 1 and nearly clear parts exactly 0, sparing faint strands."""
    margin = 1 if translucent is None else 1 - _SPARED_IF_TRANSLUCENT * translucent
    floor = FLOOR / (1 + np.maximum(alpha - blur(alpha, 2), 0) / _STRAND) * margin
    return scene.pin((alpha - floor) / (1 - CEILING * margin - floor))


def _blend(base: Floats, other: Floats, share: Floats | float) -> Floats:
    blended: Floats = other - base
    blended *= share
    blended += base
    return blended
