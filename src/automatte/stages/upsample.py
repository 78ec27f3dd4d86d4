"""The size to work at, and the way back to full resolution."""

import math
from dataclasses import replace

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Flags, Floats, Labels, labels_from
from automatte.hints import Hints
from automatte.methods.colour_mixture import ColourMixture, Prior
from automatte.numerics.regions import dilate, erode, stretch_labels
from automatte.numerics.resample import resize, shape_within
from automatte.scene import Picture, Scene
from automatte.stages.estimate import Estimate, Job
from automatte.stages.fusion import snap_extremes

WORKING_PIXELS = 700_000
"""The picture size that the default's distances are meant for."""
MOST_PIXELS_SEARCHED = 2_000_000

# Pixels of picture for each pixel of hint outline, at the working size.
_AREA_PER_OUTLINE = 160
_LEAST_WORTHWHILE_FACTOR = 1.3
_OUTLINE_LINES = 500

FULL_SIZE = ColourMixture(strength=1e-5, samples=16)
# Alpha this near 0 or 1 is not solved again. The rest is drawn this hard to the small matte.
SETTLED = 0.02
COARSE_PULL = 6e-3


def upsample(job: Job, estimate: Estimate) -> Estimate:
    """Finish the matte at the size of the hints. A chosen method's is left alone if it has that."""
    alpha, translucent, hints = estimate.alpha, estimate.translucent, job.hints
    scene = Scene(job.picture.resized(hints.shape), hints.labels)
    if job.shape != hints.shape:
        job.progress("Matting the edge at full size", 0.9)
        translucent = None if translucent is None else resize(translucent, hints.shape)
        alpha = _solve_edge(scene.picture, hints, alpha, translucent)
    elif job.mode != "default":
        return replace(estimate, alpha=alpha.copy())
    alpha = snap_extremes(scene, alpha, translucent)
    return Estimate(alpha, hints.labels, uncertainty=estimate.uncertainty, trials=estimate.trials)


def search_shape(hints: Hints) -> tuple[int, int]:
    return shape_within(working_shape(hints), MOST_PIXELS_SEARCHED)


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
    wanted = hints.labels.size / max(outline, 1) / _AREA_PER_OUTLINE
    # Sizes come in steps, because the editor keeps the photo at each one that it has worked at.
    factor = most / 2 ** (max(0, round(2 * math.log2(most / wanted))) / 2)
    if factor < _LEAST_WORTHWHILE_FACTOR:
        return shape
    return shape_within(shape, round(hints.labels.size / factor**2))


def _outline(plane: Labels | Flags) -> float:
    """The number of changes between neighbours, estimated from some rows and columns."""
    step = max(1, max(plane.shape) // _OUTLINE_LINES)
    return float(step * sum(np.count_nonzero(np.diff(lines[::step])) for lines in (plane, plane.T)))


def _solve_edge(
    picture: Picture, hints: Hints, small: Floats, translucent: Floats | None
) -> Floats:
    """Solve again, on the photo's own pixels, wherever a small matte is not settled."""
    inside = small > 0.5
    soft = dilate((small > SETTLED) & (small < 1 - SETTLED)) | dilate(inside) & dilate(~inside)
    labels = stretch_labels(labels_from(~soft & inside, ~soft & ~inside), hints.shape)
    if hints.mask is not None:
        _restore_fine_parts(labels, hints.mask, (small.shape[0], small.shape[1]))
    np.copyto(labels, hints.labels, where=hints.labels != UNKNOWN)
    rough = resize(small, hints.shape)
    prior = Prior(rough, np.broadcast_to(np.float32(COARSE_PULL), hints.shape), translucent)
    return FULL_SIZE.improve(Scene(picture, labels), rough, prior, len(rough) / len(small))


def _restore_fine_parts(labels: Labels, mask: Floats, small_shape: tuple[int, int]) -> None:
    """Mark the mask's islands, lines and holes that were too fine to show at the working size."""
    seen, inside = resize(mask, small_shape) > 0.5, mask > 0.5
    far = stretch_labels(labels_from(erode(seen), erode(~seen)), (len(mask), mask.shape[1]))
    labels[inside & (far == BACKGROUND)] = FOREGROUND
    labels[~inside & (far == FOREGROUND)] = BACKGROUND
