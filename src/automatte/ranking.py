"""Scores for mattes that any tool made."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from automatte.arrays import UNKNOWN
from automatte.errors import InputError
from automatte.files import ImageSource, Photo, read_matte, read_photo
from automatte.hints import Hints, StrokeColours, read_hints
from automatte.job import MOST_PIXELS_SEARCHED, Workbench
from automatte.judge.criteria import paper_scores
from automatte.judge.scores import Scores
from automatte.numerics.resample import resize, shape_within
from automatte.scene import Picture
from automatte.search import check_criterion, merit


@dataclass(frozen=True, eq=False)
class Ranked:
    """One of the mattes given to `rank`."""

    index: int
    """Its place in the list that was given."""
    matte: ImageSource = field(repr=False)
    """The matte as it was given."""
    scores: Scores


def score(image: ImageSource, alpha: ImageSource) -> Scores:
    """Score a matte, or a cut-out's alpha channel, by paper A's criteria."""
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
    bench = Workbench(photo)
    shape = bench.search_shape(hints)
    judge = bench.judge(hints, shape)

    def judged(index: int, matte: ImageSource) -> Ranked:
        alpha = read_matte(matte, photo.shape)
        scores = paper_scores(bench.picture, alpha)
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
