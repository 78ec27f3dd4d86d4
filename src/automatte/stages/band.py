"""From a rough matte to a trimap, whose band lies wherever the edge network is not sure."""

import time

import numpy as np

from automatte.arrays import UNKNOWN, Flags, Floats, labels_from
from automatte.methods.edge_network import EdgeNetwork, from_mask
from automatte.numerics.regions import dilate, erode
from automatte.numerics.resample import resize, shape_within
from automatte.scene import Scene
from automatte.stages.estimate import Estimate
from automatte.stages.trials import Trial

# `training/fit.py` chooses these.
# The band holds pixels whose predicted error is above this, and this many more around them.
UNSURE = 0.02
GROWTH = 1
# A solve in it is drawn to the network's alpha by PULL / (predicted error^2 + _LEAST_VARIANCE).
PULL = 1e-5
_LEAST_VARIANCE = 1e-3
_LEAST_PIXELS = 60_000


def from_trimap(scene: Scene) -> Estimate:
    """The rough matte is made at half size, where the solve is quick and the network sees far."""
    pixels = max(scene.labels.size // 4, _LEAST_PIXELS)
    small = scene.resized(shape_within(scene.picture.shape, pixels))
    rough = resize(EdgeNetwork().solve(small), scene.picture.shape)
    # In smoke and glass the network does better when it is told what is unknown.
    is_translucent = 4 * np.count_nonzero(erode(abs(rough - 0.5) < 0.4, 6)) > rough.sum()
    soft = scene.labels == UNKNOWN if is_translucent else None
    return band_around(scene, rough, soft, is_trimap=True)


def band_around(
    scene: Scene, rough: Floats, soft: Flags | None, is_trimap: bool = False
) -> Estimate:
    """`soft` pixels may have any alpha, whatever `rough` says."""
    started = time.perf_counter()
    alpha, error = from_mask(
        scene.image, scene.pin(rough), scene.labels == UNKNOWN if is_trimap else None
    )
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
    # This pass has not heard of the soft pixels, so with any it is no candidate for the edge.
    stage = "edge" if soft is None else "extent"
    trial = Trial(EdgeNetwork(solves=0), None, time.perf_counter() - started, None, stage, alpha)
    # A half is no sample of either side.
    start = alpha if soft is None else np.where(soft, np.float32(0.5), alpha)
    return Estimate(start, labels, weight, trials=[trial])
