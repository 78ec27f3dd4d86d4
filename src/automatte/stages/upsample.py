"""The size to work at, and the way back to full resolution."""

import math
from dataclasses import replace

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Flags, Floats, Labels, labels_from
from automatte.hints import Hints
from automatte.methods.edge_network import near
from automatte.models.edge_tiles import edge_of
from automatte.numerics.regions import erode, outline_length, stretch_labels
from automatte.numerics.resample import resize, shape_within
from automatte.scene import Scene
from automatte.stages.estimate import Estimate, Job
from automatte.stages.good_masks import keep_its_solid, with_its_density

WORKING_PIXELS = 700_000
"""The picture size that the default's distances are meant for."""
MOST_PIXELS_SEARCHED = 2_000_000

# Pixels of picture for each pixel of hint outline, at the working size.
_AREA_PER_OUTLINE = 160
_LEAST_WORTHWHILE_FACTOR = 1.3
_OUTLINE_LINES = 500
_REACH = 8


def upsample(job: Job, estimate: Estimate) -> Estimate:
    """Enlarge the matte to the size of the hints, and mend its edge on the photo's own pixels."""
    mask = job.hints.mask if job.mode == "default" else None
    if mask is not None:
        estimate = replace(estimate, alpha=with_its_density(estimate.alpha, mask))
    if job.shape == job.hints.shape:
        estimate = replace(estimate, alpha=job.scene.pin(estimate.alpha))
    else:
        estimate = _enlarged(job, estimate)
    if mask is not None:
        keep_its_solid(estimate.alpha, job.hints)
    return estimate


def _enlarged(job: Job, estimate: Estimate) -> Estimate:
    hints = job.hints
    job.progress("Matting the edge at full size", 0.9)
    labels = hints.labels
    if hints.mask is not None:
        labels = np.where(labels == UNKNOWN, _finest_parts(hints.mask, job.shape), labels)
    scene = Scene(job.picture, labels)
    alpha = scene.pin(resize(estimate.alpha, hints.shape))
    near(scene.image, alpha, edge_of(alpha), _REACH, [alpha])
    return Estimate(
        scene.pin(alpha), labels, uncertainty=estimate.uncertainty, trials=estimate.trials
    )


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
    return outline_length(plane, max(1, max(plane.shape) // _OUTLINE_LINES))


def _finest_parts(mask: Floats, small_shape: tuple[int, int]) -> Labels:
    """Label the mask's islands, lines and holes that were too fine to show at the working size."""
    seen, inside = resize(mask, small_shape) > 0.5, mask > 0.5
    far = stretch_labels(labels_from(erode(seen), erode(~seen)), (len(mask), mask.shape[1]))
    return labels_from(inside & (far == BACKGROUND), ~inside & (far == FOREGROUND))
