"""The public calls on mattes that any tool made."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from automatte import pipeline
from automatte.arrays import UNKNOWN, Floats
from automatte.errors import InputError
from automatte.files import ImageSource, Photo, read_matte, read_photo
from automatte.files.photo import as_raster
from automatte.files.raster import size_text
from automatte.hints import Hints, StrokeColours, read_hints
from automatte.hints.trimaps import read_trimap
from automatte.judge.criteria import paper_scores
from automatte.judge.metrics import Errors, errors
from automatte.judge.scores import Scores, check_criterion
from automatte.numerics.layers import foreground_colours
from automatte.numerics.resample import resize, shape_within
from automatte.scene import Picture
from automatte.stages.estimate import Job
from automatte.stages.trials import merit
from automatte.stages.upsample import MOST_PIXELS_SEARCHED, search_shape


@dataclass(frozen=True, eq=False)
class Ranked:
    """One of the mattes given to `rank`."""

    index: int
    """Its place in the list that was given."""
    matte: ImageSource = field(repr=False)
    """The matte as it was given."""
    scores: Scores


def score(image: ImageSource, alpha: ImageSource) -> Scores:
    """Score a matte, or a cut-out's alpha channel, by CC and MI."""
    photo = read_photo(image)
    return paper_scores(Picture(photo.rgb), read_matte(alpha, photo.shape, "alpha"))


def rank(
    image: ImageSource,
    mattes: Iterable[ImageSource],
    *,
    strokes: ImageSource | None = None,
    trimap: ImageSource | None = None,
    mask: ImageSource | None = None,
    criterion: str = "auto",
    stroke_colours: StrokeColours | None = None,
) -> list[Ranked]:
    """Order mattes of `image`, best first. Without hints, the mattes' median serves as a mask."""
    check_criterion(criterion)
    lone = isinstance(mattes, str | bytes) or not isinstance(mattes, Iterable)
    if lone or not (mattes := list(mattes)):
        raise InputError("mattes must be a list of at least one path, Pillow image or array.")
    photo = read_photo(image)
    if strokes is None and trimap is None and mask is None:
        hints = _consensus(photo, mattes)
    else:
        hints = read_hints(
            photo, strokes=strokes, trimap=trimap, mask=mask, stroke_colours=stroke_colours
        )
    picture, shape = Picture(photo.rgb), search_shape(hints)
    judge = pipeline.default_judge(Job(picture, hints, shape))

    def judged(index: int, matte: ImageSource) -> Ranked:
        alpha = read_matte(matte, photo.shape)
        scores = paper_scores(picture, alpha)
        return Ranked(index, matte, replace(scores, auto=judge(resize(alpha, shape), scores)))

    ranked = [judged(index, matte) for index, matte in enumerate(mattes)]
    return sorted(ranked, key=lambda each: merit(each.scores, criterion), reverse=True)


def _consensus(photo: Photo, mattes: list[ImageSource]) -> Hints:
    shape = shape_within(photo.shape, MOST_PIXELS_SEARCHED)
    levels = [
        (resize(read_matte(matte, photo.shape), shape) * 255 + 0.5).astype(np.uint8)
        for matte in mattes
    ]
    median = np.median(np.stack(levels, axis=2), axis=2, overwrite_input=True) / 255
    return Hints(np.full(shape, UNKNOWN, np.uint8), median.astype(np.float32))


def compare(alpha: ImageSource, truth: ImageSource, trimap: ImageSource | None = None) -> Errors:
    """Measure `alpha` against `truth`, over the trimap's unknown region or the whole picture."""
    true = read_matte(truth, argument="truth")
    shape = (true.shape[0], true.shape[1])
    found = read_matte(alpha, shape, "alpha")
    if trimap is None:
        return errors(found, true)
    raster = as_raster(trimap, "trimap")
    if raster.shape != shape:
        raise InputError(
            f"The size of {raster.name} is {size_text(raster.shape)}, but that of the truth is "
            f"{size_text(shape)}. Give images of the same size."
        )
    region = read_trimap(raster) == UNKNOWN
    if not region.any():
        raise InputError(
            f"Cannot use {raster.name}: it has no grey pixels, so no unknown region to measure. "
            "Leave it out to measure the whole picture."
        )
    return errors(found, true, region)


def estimate_foreground(image: ImageSource, alpha: ImageSource) -> Floats:
    """Return the foreground colours: float32 (H, W, 3), in 0..1, not premultiplied."""
    photo = read_photo(image)
    return foreground_colours(photo.rgb, read_matte(alpha, photo.shape, "alpha"))
