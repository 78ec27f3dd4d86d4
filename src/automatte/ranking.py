"""Scores for mattes that any tool made."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from automatte.files import ImageSource, read_matte, read_photo
from automatte.hints import StrokeColours
from automatte.judge.criteria import paper_scores
from automatte.judge.scores import Scores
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
    """Order mattes of `image`, best first."""
    check_criterion(criterion)
    photo = read_photo(image)
    ranked = []
    for index, matte in enumerate(mattes):
        alpha = read_matte(matte, photo.shape)
        fog = float(np.minimum(alpha, 1 - alpha).mean())
        ranked.append(Ranked(index, matte, replace(score(photo, alpha), auto=-fog)))
    return sorted(ranked, key=lambda each: merit(each.scores, criterion), reverse=True)
