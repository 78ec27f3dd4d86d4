"""From a rough matte to a trimap, whose band lies wherever the edge network is not sure."""

import time

import numpy as np

from automatte.arrays import FOREGROUND, UNKNOWN, Flags, Floats, labels_from
from automatte.methods.edge_network import EdgeNetwork, at_half_size, from_mask, near
from automatte.numerics.regions import dilate, erode
from automatte.scene import Scene
from automatte.stages.estimate import Estimate
from automatte.stages.trials import Trial

# `training/fit.py` tries steps of these.
# The band holds pixels whose predicted error is above this, and this many more around them.
UNSURE = 0.02
GROWTH = 1
# A solve in it is drawn to the network's alpha by PULL / (predicted error^2 + _LEAST_VARIANCE).
PULL = 1e-5
_LEAST_VARIANCE = 1e-3


def from_trimap(scene: Scene, least_pixels: int = 60_000) -> Estimate:
    """The network mends a matte that was made at half size."""
    alpha = at_half_size(scene, least_pixels)
    if 4 * np.count_nonzero(erode(abs(alpha - 0.5) < 0.4, 6)) > alpha.sum():
        # It is smoke or glass.
        start = scene.labels / np.float32(FOREGROUND)
        return Estimate(start, scene.labels, np.zeros_like(start), scene.labels == UNKNOWN)
    started = time.perf_counter()
    error = np.zeros_like(alpha)
    near(scene.image, alpha, scene.labels == UNKNOWN, 0, [alpha, error])
    return _band(scene, alpha, error, None, time.perf_counter() - started)


def band_around(scene: Scene, mask: Floats, soft: Flags | None) -> Estimate:
    """`soft` pixels may have any alpha, whatever `mask` says."""
    started = time.perf_counter()
    alpha, error = from_mask(scene.image, scene.pin(mask))
    return _band(scene, alpha, error, soft, time.perf_counter() - started)


def _band(
    scene: Scene, alpha: Floats, error: Floats, soft: Flags | None, seconds: float
) -> Estimate:
    alpha = scene.pin(alpha)
    unknown = dilate((error > UNSURE) | (abs(alpha - 0.5) < 0.5 - UNSURE), GROWTH)
    weight = np.float32(PULL) / (np.square(error, out=error) + np.float32(_LEAST_VARIANCE))
    if soft is not None:
        unknown |= soft
        weight[soft] = 0
    inside = alpha > 0.5
    for side in (inside, ~inside):
        if not (side & ~unknown).any():
            # A solve needs samples of both sides, so the surest pixels stand in.
            unknown &= ~side | (
                abs(alpha - 0.5) < abs(alpha - 0.5).max(where=side, initial=0) - 0.02
            )
    labels = np.where(
        scene.labels == UNKNOWN, labels_from(inside & ~unknown, ~inside & ~unknown), scene.labels
    )
    if soft is not None:
        # The network has not heard of them, so its matte is no candidate. A half is no sample.
        return Estimate(np.where(soft, np.float32(0.5), alpha), labels, weight, soft)
    trial = Trial(EdgeNetwork(), None, seconds, None, "edge", alpha)
    return Estimate(alpha, labels, weight, trials=[trial])
