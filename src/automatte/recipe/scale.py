"""Large photos: the size to work at, and the way back to full resolution."""

import math

import numpy as np

from automatte.arrays import UNKNOWN, Flags, Floats, Labels, labels_from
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
COARSE_PULL = 6e-3


def working_shape(hints: Hints) -> tuple[int, int]:
    """Shrink a large photo until its hints are as intricate as those of an ordinary one.

    One large subject is thus seen whole, and a sheet of many small ones keeps its detail.
    """
    shape = hints.shape
    most = math.sqrt(hints.labels.size / WORKING_PIXELS)
    if most < _LEAST_WORTHWHILE_FACTOR:
        return shape
    # A band or a stroke has two sides.
    outline = _outline(hints.labels) / 2 if hints.mask is None else _outline(hints.mask > 0.5)
    factor = min(most, hints.labels.size / max(outline, 1) / _AREA_PER_OUTLINE)
    if factor < _LEAST_WORTHWHILE_FACTOR:
        return shape
    return shape_within(shape, round(hints.labels.size / factor**2))


def _outline(plane: Labels | Flags) -> float:
    """The number of changes between neighbours, estimated from some rows and columns."""
    step = max(1, max(plane.shape) // _OUTLINE_LINES)
    return float(step * sum(np.count_nonzero(np.diff(lines[::step])) for lines in (plane, plane.T)))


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
