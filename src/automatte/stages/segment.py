"""Where the subject is: a rough matte, and the labels that leave its edge to be matted."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Flags, Floats, Labels, labels_from
from automatte.hints import Hints
from automatte.judge.learned import Bounds
from automatte.methods import segmenter
from automatte.methods.veil import Veil
from automatte.models.download import download
from automatte.models.semantic import Models
from automatte.numerics.regions import (
    dilate,
    distance_to,
    erode,
    has_both_classes,
    local_maximum,
    resize_labels,
    stretch_labels,
)
from automatte.numerics.resample import blur, resize, shape_within, shrunk_shape
from automatte.scene import Picture, Scene
from automatte.stages import corrections
from automatte.stages.band import band_around, from_trimap
from automatte.stages.estimate import Estimate, Job, Progress
from automatte.stages.trials import Trial
from automatte.stages.upsample import WORKING_PIXELS, working_shape

_MOST_UNKNOWN_IN_A_TRIMAP = 0.6
# In strokes, the gap between the classes exceeds this share of the picture's side, and one class
# is nowhere deeper than this share of the gap.
_STROKES_GAP = 0.08
_STROKES_DEPTH = 0.09
_PIXELS_MEASURED = 110_000
# A solid taken for translucent is still matted well, and the reverse is not.
_TRANSLUCENT = 0.2
_PLAINLY_CLEAR = 0.1
_PIXELS_BOUNDED = 48_000
_MOST_PIXELS_KEPT = 900_000


def segment(job: Job) -> Estimate:
    """A chosen method takes strokes and trimaps as they are."""
    labels = job.scene.labels
    if job.mode == "default":
        return _around_subject(job, job.shape) if _needs_segmenting(job) else from_trimap(job.scene)
    if job.models or job.hints.mask is not None:
        # A lone method runs at full size, but the band's distances are for the working size.
        small = _around_subject(job, min(job.shape, working_shape(job.hints)))
        labels = np.where(labels == UNKNOWN, stretch_labels(small.labels, job.shape), labels)
        return Estimate(labels / np.float32(FOREGROUND), labels, bounds=small.bounds)
    by_judge = job.mode == "search" and job.criterion == "auto"
    return Estimate(
        labels / np.float32(FOREGROUND), labels, bounds=bounds_from(job) if by_judge else None
    )


def bounds_from(job: Job) -> Bounds | None:
    """What the hints say of where the subject is, beyond their labels."""
    return _find(job, job.hints.resized(job.shape)).bounds if _needs_segmenting(job) else None


def encode(picture: Picture, models: Models, progress: Progress) -> None:
    """Fetch the models if need be, and run them on the picture, which keeps what they give."""
    download(models, progress)
    progress("Finding the subject", 0)
    from automatte.stages import subject

    subject.encode(picture, models)


def _needs_segmenting(job: Job) -> bool:
    return bool(job.models) or not job.hints.from_trimap or _are_strokes(job.hints.labels)


def _are_strokes(labels: Labels) -> bool:
    """Whether a map that was given as a trimap does not say where the subject ends."""
    labels = resize_labels(labels, shape_within(labels.shape, _PIXELS_MEASURED))
    keep, remove, unknown = (labels == each for each in (FOREGROUND, BACKGROUND, UNKNOWN))
    if not (unknown.any() and has_both_classes(labels)):
        return False
    gap = np.median((distance_to(keep) + distance_to(remove))[unknown])
    depth = min(distance_to(~side).max() for side in (keep, remove))
    thin = gap > _STROKES_GAP * labels.size**0.5 and depth < _STROKES_DEPTH * gap
    return bool(thin or unknown.mean() > _MOST_UNKNOWN_IN_A_TRIMAP)


class _Subject(NamedTuple):
    rough: Floats
    soft: Flags | None
    bounds: Bounds
    trials: Sequence[Trial] = ()


def _around_subject(job: Job, shape: tuple[int, int]) -> Estimate:
    hints = job.hints.resized(shape)
    rough, soft, bounds, trials = _find(job, hints)
    labels = hints.labels
    if hints.mask is not None:
        labels = np.where((labels == UNKNOWN) & _lone_lines(rough), np.uint8(FOREGROUND), labels)
    band = band_around(Scene(job.picture.resized(shape), labels), rough, soft)
    return replace(band, bounds=bounds, trials=[*band.trials, *trials])


def _lone_lines(mask: Floats) -> Flags:
    """A mask's lines and specks, apart from any thicker part. Only a careful mask has them."""
    return (mask > 0.98) & ~dilate(erode(mask > 0.5, 2), 12)


def _find(job: Job, hints: Hints) -> _Subject:
    if job.models:
        encode(job.picture, job.models, job.progress)
        return _by_models(job.picture, hints, job.models)
    if hints.mask is None:
        job.progress("Finding the subject", 0.1)
        return _from_strokes(job.picture, hints)
    job.progress("Following the mask", 0)
    mask = _full_range(hints.mask)
    if corrections.contradicts(Scene(job.picture.resized(hints.shape), hints.labels), mask):
        mask = corrections.corrected(_overview(job.picture, hints), mask)
    return _from_mask(hints, mask)


def _full_range(mask: Floats) -> Floats:
    """A mask that is nowhere sure is taken at its word where it is surest."""
    low, high = mask.min(), mask.max()
    return (mask - low) / (high - low) if low < 0.5 < high and high - low < 1 else mask


def _from_mask(hints: Hints, mask: Floats) -> _Subject:
    least, most = _bounds(hints, mask, hints.soft)
    # A mask's fractions are alpha, not chances.
    bounds = Bounds((least > 0.9).astype(np.float32), (most > 0.1).astype(np.float32))
    return _Subject(mask, hints.soft, bounds)


def _by_models(picture: Picture, hints: Hints, models: Models) -> _Subject:
    from automatte.stages.subject import find_subject

    if hints.mask is not None:
        return _from_mask(hints, find_subject(picture, hints, models))
    opinion, soft = None, hints.soft
    if has_both_classes(hints.labels):
        _, soft, _, (trial,) = _from_strokes(picture, hints)
        opinion = trial.alpha
    return _from_chance(hints, find_subject(picture, hints, models, opinion), soft)


def _from_strokes(picture: Picture, hints: Hints) -> _Subject:
    started = time.perf_counter()
    overview = _overview(picture, hints)
    chance, translucent = segmenter.predict(overview)
    trial = Trial(
        segmenter.Segmenter(), None, time.perf_counter() - started, None, "extent", chance
    )
    soft = hints.soft
    if 4 * np.count_nonzero(translucent > _TRANSLUCENT) > np.count_nonzero(chance > 0.5):
        chance, veiled = _unveil(overview, chance, dilate(translucent > _TRANSLUCENT / 20, 6))
        veiled = resize(veiled, hints.shape) > 0.5
        soft = veiled if soft is None else soft | veiled
    return _from_chance(hints, chance, soft)._replace(trials=[trial])


def _unveil(scene: Scene, chance: Floats, unsure: Flags) -> tuple[Floats, Flags]:
    """A quick matte of smoke or glass, and the `unsure` pixels not plainly solid or clear in it."""
    found = labels_from((chance > 0.5) & ~unsure, (chance <= 0.5) & ~unsure)
    scene = Scene(scene.picture, np.where(scene.labels == UNKNOWN, found, scene.labels))
    alpha = resize(Veil().solve(scene.resized(shrunk_shape(chance.shape, 2))), scene.picture.shape)
    plain = erode(alpha > 0.95, 2) | erode(blur(alpha, 3) < _PLAINLY_CLEAR, 2)
    return alpha, unsure & ~plain


def _from_chance(hints: Hints, chance: Floats, soft: Flags | None) -> _Subject:
    rough = resize(chance, hints.shape)
    rough = rough.round() if soft is None else np.where(soft, rough, rough.round())
    return _Subject(rough, soft, _bounds(hints, chance, soft))


def _bounds(hints: Hints, chance: Floats, soft: Flags | None) -> Bounds:
    shape = _overview_shape(hints.shape, hints, _PIXELS_BOUNDED)
    small, free = resize(chance, shape), soft is not None and resize(soft, shape) > 0
    least, most = -local_maximum(-small, 2), local_maximum(small, 2)
    return Bounds(np.where(free, np.float32(0), least), np.where(free, np.float32(1), most))


def _overview(picture: Picture, hints: Hints) -> Scene:
    shape = _overview_shape(picture.shape, hints, segmenter.PIXELS)
    # The picture keeps a small overview's graphs for the next stroke. Large ones would fill memory.
    kept = shape[0] * shape[1] <= _MOST_PIXELS_KEPT
    overview = picture.resized(shape) if kept else Picture(resize(picture.image, shape))
    return Scene(overview, resize_labels(hints.labels, shape))


def _overview_shape(shape: tuple[int, int], hints: Hints, pixels: int) -> tuple[int, int]:
    """`pixels` for each ordinary photo that fits into the working size."""
    subjects = max(1, hints.labels.size / (1.7 * WORKING_PIXELS))
    return shape_within(shape, round(pixels * subjects))
