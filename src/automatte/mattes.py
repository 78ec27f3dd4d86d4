"""The public calls on mattes that any tool made."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from automatte import pipeline
from automatte.arrays import UNKNOWN, Floats
from automatte.errors import InputError
from automatte.files import ImageSource, Photo, read_matte, read_photo
from automatte.files.photo import as_raster
from automatte.files.raster import size_text
from automatte.hints import Hints, StrokeColours, read_hints
from automatte.hints.trimaps import read_trimap
from automatte.judge.criteria import paper_scores
from automatte.judge.learned import score_of
from automatte.judge.metrics import Errors, errors
from automatte.judge.scores import Scores, check_criterion
from automatte.numerics.layers import foreground_colours
from automatte.numerics.resample import resize
from automatte.scene import Picture
from automatte.stages.trials import merit


@dataclass(frozen=True, eq=False)
class Ranked:
    """One of the mattes given to `rank`."""

    index: int
    """Its place in the list that was given."""
    matte: ImageSource = field(repr=False)
    """The matte as it was given."""
    scores: Scores


def score(image: ImageSource, alpha: ImageSource) -> Scores:
    """Score a matte, or a cut-out's alpha channel, by the judge, CC and MI."""
    return Assessor(read_photo(image)).assess(alpha, "alpha")[0]


def error_map(image: ImageSource, alpha: ImageSource) -> Floats:
    """The judge's prediction of each pixel's absolute error: float32 (H, W), in 0..1."""
    photo = read_photo(image)
    return resize(Assessor(photo).assess(alpha, "alpha")[1], photo.shape)


class Assessor:
    """Scores mattes of one photo, each without regard to the others."""

    def __init__(self, photo: Photo, hints: Hints | None = None) -> None:
        self._picture = Picture(photo.rgb)
        self._judge = pipeline.judge_of(self._picture, hints)

    def assess(self, matte: ImageSource, argument: str = "matte") -> tuple[Scores, Floats]:
        """The scores, and the predicted error of each pixel at the size that the judge sees."""
        alpha = read_matte(matte, self._picture.shape, argument)
        errors = self._judge.errors(alpha)
        return replace(paper_scores(self._picture, alpha), auto=score_of(errors)), errors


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
    """Order mattes of `image`, best first. Hints, if given, are further evidence."""
    check_criterion(criterion)
    lone = isinstance(mattes, str | bytes) or not isinstance(mattes, Iterable)
    if lone or not (mattes := list(mattes)):
        raise InputError("mattes must be a list of at least one path, Pillow image or array.")
    photo, hints = read_photo(image), None
    if any(hint is not None for hint in (strokes, trimap, mask)):
        hints = read_hints(
            photo, strokes=strokes, trimap=trimap, mask=mask, stroke_colours=stroke_colours
        )
    assessor = Assessor(photo, hints)
    ranked = [Ranked(index, each, assessor.assess(each)[0]) for index, each in enumerate(mattes)]
    return sorted(ranked, key=lambda each: merit(each.scores, criterion), reverse=True)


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
