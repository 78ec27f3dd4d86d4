"""Large photos: the size to work at, and the way back to full resolution."""

import math

import numpy as np

from automatte.arrays import UNKNOWN, Floats, labels_from
from automatte.hints import Hints
from automatte.numerics.regions import dilate, resize_labels, stretch_labels
from automatte.numerics.resample import resize, shape_within
from automatte.recipe.mixture import ColourMixture, Prior
from automatte.scene import Scene

WORKING_PIXELS = 700_000
"""The picture size that the recipe's distances are meant for."""

# Pixels of picture for each pixel of hint outline, at the working size.
_AREA_PER_OUTLINE = 160
_LEAST_WORTHWHILE_FACTOR = 1.3
_OUTLINE_LINES = 500
FULL_SIZE = ColourMixture(strength=1e-5, samples=16)
SETTLED = 0.02
COARSE_PULL = 1e-3


def working_shape(hints: Hints) -> tuple[int, int]:
    """Shrink a large photo until its hints are as intricate as those of an ordinary one.

    One large subject is thus seen whole, and a sheet of many small ones keeps its detail.
    """
    shape = hints.shape
    most = math.sqrt(hints.labels.size / WORKING_PIXELS)
    if most < _LEAST_WORTHWHILE_FACTOR:
        return shape
    step = max(1, max(shape) // _OUTLINE_LINES)
    lines = [np.s_[::step], np.s_[:, ::step]]
    if hints.mask is None:
        # A band or a stroke has two sides.
        changes = sum(_changes(hints.labels[at], 1 - axis) for axis, at in enumerate(lines)) / 2
    else:
        changes = sum(_changes(hints.mask[at] > 0.5, 1 - axis) for axis, at in enumerate(lines))
    factor = min(most, hints.labels.size / max(changes * step, 1) / _AREA_PER_OUTLINE)
    if factor < _LEAST_WORTHWHILE_FACTOR:
        return shape
    return shape_within(shape, round(hints.labels.size / factor**2))


def _changes(lines: np.typing.NDArray[np.generic], axis: int) -> int:
    return int(np.count_nonzero(np.diff(lines, axis=axis)))


def resize_hints(hints: Hints, shape: tuple[int, int]) -> Hints:
    return Hints(
        resize_labels(hints.labels, shape),
        None if hints.mask is None else resize(hints.mask, shape),
        None if hints.soft is None else resize(hints.soft, shape) > 0,
    )


def at_full_size(scene: Scene, small: Floats) -> Floats:
    """Solve again, on the photo's own pixels, wherever a small matte is not settled."""
    shape = scene.picture.shape
    soft = dilate((small > SETTLED) & (small < 1 - SETTLED)) | (
        dilate(small > 0.5) & dilate(small < 0.5)
    )
    settled = stretch_labels(labels_from(~soft & (small > 0.5), ~soft & (small <= 0.5)), shape)
    np.copyto(settled, scene.labels, where=scene.labels != UNKNOWN)
    rough = resize(small, shape)
    pull = np.broadcast_to(np.float32(COARSE_PULL), shape)
    scale = shape[0] / len(small)
    return FULL_SIZE.improve(Scene(scene.picture, settled), rough, Prior(rough, pull), scale)
