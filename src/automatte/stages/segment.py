"""Where the subject is: a rough matte, and the labels that leave its edge to be matted."""

from dataclasses import replace

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Labels
from automatte.hints import Hints
from automatte.models.download import download
from automatte.models.semantic import Models
from automatte.numerics.memory import release_freed_memory
from automatte.numerics.regions import distance_to, has_both_classes, resize_labels, stretch_labels
from automatte.numerics.resample import resize, shape_within
from automatte.scene import Picture, Scene
from automatte.stages import band, walks
from automatte.stages.estimate import Estimate, Job, Progress
from automatte.stages.translucency import probe
from automatte.stages.upsample import WORKING_PIXELS, working_shape

_MOST_UNKNOWN_IN_A_TRIMAP = 0.6
# In strokes, the gap between the classes exceeds this share of the picture's side, and one class
# is nowhere deeper than this share of the gap.
_STROKES_GAP = 0.08
_STROKES_DEPTH = 0.09
_OVERVIEW_PIXELS = 220_000
_MOST_SUBJECTS_KEPT = 4


def segment(job: Job) -> Estimate:
    """A trimap needs none of this, and a chosen method takes strokes as they are."""
    hints, labels = job.hints, job.scene.labels
    if job.models or hints.mask is not None:
        if job.mode == "default":
            return _from_rough(job, hints.resized(job.shape))
        # A lone method runs at full size, but the band's distances are for the working size.
        small = _from_rough(job, hints.resized(min(job.shape, working_shape(hints))))
        labels = np.where(labels == UNKNOWN, stretch_labels(small.labels, job.shape), labels)
    elif job.mode == "default" and (not hints.from_trimap or _are_strokes(labels)):
        return _from_strokes(job, hints.resized(job.shape))
    return Estimate(labels / np.float32(FOREGROUND), labels)


def _are_strokes(labels: Labels) -> bool:
    """Whether a map that was given as a trimap does not say where the subject ends."""
    labels = resize_labels(labels, shape_within(labels.shape, _OVERVIEW_PIXELS // 2))
    keep, remove, unknown = (labels == each for each in (FOREGROUND, BACKGROUND, UNKNOWN))
    if not (unknown.any() and has_both_classes(labels)):
        return False
    gap = np.median((distance_to(keep) + distance_to(remove))[unknown])
    depth = min(distance_to(~side).max() for side in (keep, remove))
    thin = gap > _STROKES_GAP * labels.size**0.5 and depth < _STROKES_DEPTH * gap
    return bool(thin or unknown.mean() > _MOST_UNKNOWN_IN_A_TRIMAP)


def encode(picture: Picture, models: Models, progress: Progress) -> None:
    """Fetch the models if need be, and run them on the picture, which keeps what they give."""
    download(models, progress)
    progress("Finding the subject", 0)
    from automatte.stages import subject

    subject.encode(picture, models)


def _from_rough(job: Job, hints: Hints) -> Estimate:
    """Open a band around the user's mask, or around what the models find."""
    if job.models is None:
        job.progress("Following the mask", 0)
        return _from_mask(job.picture, hints)
    encode(job.picture, job.models, lambda *_: None)
    from automatte.stages.subject import find_subject

    scene = Scene(job.picture.resized(hints.shape), hints.labels)
    rough = find_subject(job.picture, hints, job.models)
    if hints.mask is not None:
        return band.around_mask(scene, rough, hints.soft)
    estimate = band.around_segmentation(scene, rough, hints.soft)
    return replace(estimate, uncertainty=np.minimum(rough, 1 - rough))


def _from_strokes(job: Job, hints: Hints) -> Estimate:
    job.progress("Finding the subject", 0.1)
    overview = overview_of(job.picture, hints)
    probability, trials = walks.from_strokes(overview)
    probed = probe(overview)
    del overview
    if _subjects(hints) > _MOST_SUBJECTS_KEPT:
        release_freed_memory()
    if probed.is_translucent(probability):
        probability = resize(probed.alpha, job.shape)
        estimate = band.around_translucent(job.scene, probability)
    else:
        probability = resize(probability, job.shape)
        estimate = band.around_segmentation(job.scene, probability, hints.soft)
    uncertainty = (1 - abs(2 * probability - 1)) ** 4 / 2
    return replace(estimate, uncertainty=uncertainty, trials=[*trials, probed.trial])


def _from_mask(picture: Picture, hints: Hints) -> Estimate:
    """Correct the mask by the strokes, and open a band around it."""
    scene, mask = Scene(picture.resized(hints.shape), hints.labels), hints.mask
    assert mask is not None
    if walks.contradicts(scene, mask):
        overview = overview_of(picture, hints)
        change = walks.corrections(overview, resize(mask, overview.picture.shape))
        mask = scene.pin(mask + resize(change, hints.shape))
    return band.around_mask(scene, mask, hints.soft)


def overview_of(picture: Picture, hints: Hints) -> Scene:
    """The scene at the size that random walks are meant for."""
    subjects = _subjects(hints)
    shape = shape_within(picture.shape, round(_OVERVIEW_PIXELS * subjects))
    # The picture keeps a small overview's graphs for the next stroke. Large ones would fill memory.
    kept = subjects <= _MOST_SUBJECTS_KEPT
    overview = picture.resized(shape) if kept else Picture(resize(picture.image, shape))
    return Scene(overview, resize_labels(hints.labels, shape))


def _subjects(hints: Hints) -> float:
    """How many ordinary photos fit into the working size."""
    return max(1, hints.labels.size / (1.2 * WORKING_PIXELS))
