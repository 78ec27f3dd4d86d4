"""The job: a photo and hints in, a matte and its history out."""

from collections.abc import Callable, Iterable

import numpy as np

from automatte.arrays import Floats
from automatte.files import ImageSource, Photo, read_photo
from automatte.hints import Hints, StrokeColours, read_hints
from automatte.methods.closed_form import ClosedForm
from automatte.numerics.kernel import announce_compiling
from automatte.numerics.regions import erode, labels_from, shrink_labels
from automatte.numerics.resample import factor_for, shrink
from automatte.result import Result
from automatte.scene import Picture, Scene
from automatte.search import Candidate, check_criterion, list_candidates, merit, search

COMPILING = "Compiling kernels (first use only)"
Progress = Callable[[str, float], None]


def cut(
    image: ImageSource,
    *,
    strokes: ImageSource | None = None,
    trimap: ImageSource | None = None,
    mask: ImageSource | None = None,
    method: Candidate | Iterable[Candidate] | None = None,
    criterion: str = "auto",
    semantic: bool | str = False,
    stroke_colours: StrokeColours | None = None,
    progress: Progress | None = None,
) -> Result:
    """Cut the subject out of `image`."""
    photo = read_photo(image)
    hints = read_hints(
        photo, strokes=strokes, trimap=trimap, mask=mask, stroke_colours=stroke_colours
    )
    return Workbench(photo).cut(
        hints, method=method, criterion=criterion, semantic=semantic, progress=progress
    )


class Workbench:
    """A photo, with the work on it that outlives one set of hints."""

    def __init__(self, photo: Photo) -> None:
        self.photo = photo
        self._picture = Picture(photo.rgb)

    def cut(
        self,
        hints: Hints,
        *,
        method: Candidate | Iterable[Candidate] | None = None,
        criterion: str = "auto",
        semantic: bool | str = False,
        progress: Progress | None = None,
    ) -> Result:
        check_criterion(criterion)
        tell = progress or (lambda *_: None)
        candidates = list_candidates([ClosedForm(1e-5, 4, 0.3)] if method is None else method)
        with announce_compiling(lambda: tell(COMPILING, 0)):
            scene = Scene(self._picture, _labels(hints))
            trials = search(
                scene,
                candidates,
                lambda alpha: -float(np.minimum(alpha, 1 - alpha).mean()),
                lambda done: tell("Searching", done),
            )
        trials.sort(key=lambda trial: merit(trial.scores, criterion), reverse=True)
        alpha = trials[0].alpha
        assert alpha is not None
        if self.photo.opacity is not None:
            alpha = alpha * self.photo.opacity
        return Result(alpha, trials, self.photo, hints, lambda: np.minimum(alpha, 1 - alpha))

    def preview(self, hints: Hints, *, semantic: bool | str = False) -> Floats:
        factor = factor_for(self.photo.shape, 100_000)
        image = shrink(self.photo.rgb, factor)
        labels = _labels(hints)
        labels = shrink_labels(labels, max(1, len(labels) // len(image)))
        rows, columns = (
            np.arange(n) * m // n for n, m in zip(image.shape, labels.shape, strict=False)
        )
        return ClosedForm(1e-5, 3, 0.3).solve(Scene.of(image, labels[np.ix_(rows, columns)]))


def _labels(hints: Hints) -> np.typing.NDArray[np.uint8]:
    if hints.mask is None:
        return hints.labels
    band = labels_from(erode(hints.mask > 0.5, 4), erode(hints.mask <= 0.5, 4))
    return np.where(hints.labels == 128, band, hints.labels)


def compile_kernels() -> None:
    """Compile every kernel now, by running each method on a tiny picture."""
    image = np.random.default_rng(0).random((24, 24, 3), np.float32)
    strokes = np.full((24, 24), 128, np.uint8)
    strokes[0], strokes[-1] = 0, 255
    cut(image, strokes=strokes).foreground  # noqa: B018
