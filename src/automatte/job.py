"""The job: a photo and hints in, a matte and its history out."""

import os
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Floats
from automatte.features import semantic as pretrained
from automatte.files import ImageSource, Photo, read_photo
from automatte.hints import Hints, StrokeColours, read_hints
from automatte.judge.auto import Judge
from automatte.methods import METHODS, method_named
from automatte.numerics.kernel import announce_compiling
from automatte.numerics.regions import stretch_labels
from automatte.numerics.resample import resize, shape_within
from automatte.numerics.threads import parallel_map
from automatte.recipe.default import Draft, draft, trimap_from_mask
from automatte.recipe.edge import clear_haze
from automatte.recipe.scale import at_full_size, resize_hints, working_shape
from automatte.result import Result
from automatte.scene import Picture, Scene
from automatte.search import Candidate, Trial, best_first, check_criterion, list_candidates, search

COMPILING = "Compiling kernels (first use only)"
MOST_PIXELS_SEARCHED = 2_000_000
_PREVIEW_PIXELS = 120_000

Progress = Callable[[str, float], None]
Semantic = bool | str | os.PathLike[str]
Outcome = tuple[Floats, list[Trial], Callable[[], Floats]]


def cut(
    image: ImageSource,
    *,
    strokes: ImageSource | None = None,
    trimap: ImageSource | None = None,
    mask: ImageSource | None = None,
    method: Candidate | Iterable[Candidate] | None = None,
    criterion: str = "auto",
    semantic: Semantic = False,
    stroke_colours: StrokeColours | None = None,
    progress: Progress | None = None,
) -> Result:
    """Cut the subject out of `image`, given strokes, a trimap or a rough mask.

    `method` is one method or function to run as it is, or a list to search by `criterion`.
    `semantic` adds pretrained features, and may name the model or its folder. `progress` is
    called with a stage in plain words and the fraction done.
    """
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
        self.picture = Picture(photo.rgb)

    def cut(
        self,
        hints: Hints,
        *,
        method: Candidate | Iterable[Candidate] | None = None,
        criterion: str = "auto",
        semantic: Semantic = False,
        progress: Progress | None = None,
    ) -> Result:
        """What `automatte.cut` does, on hints that have been read."""
        check_criterion(criterion)
        if semantic:
            pretrained.require_extra()
        if method is None and criterion != "auto":
            method = [each for name in METHODS for each in method_named(name).grid()]
        tell = progress or (lambda *_: None)
        with announce_compiling(partial(tell, COMPILING, 0)):
            if method is None:
                alpha, trials, uncertainty = self._follow_recipe(hints, semantic, tell)
            else:
                shape = self.search_shape(hints) if isinstance(method, Iterable) else hints.shape
                search_with = list_candidates(method), criterion, semantic
                alpha, trials, uncertainty = self._search(hints, shape, *search_with, tell)
        tell("Done", 1)
        if self.photo.opacity is not None:
            alpha = alpha * self.photo.opacity
        return Result(alpha, trials, self.photo, hints, lambda: resize(uncertainty(), hints.shape))

    def preview(self, hints: Hints, *, semantic: Semantic = False) -> Floats:
        """A quick, small matte. `hints` may be of any size that has the photo's aspect."""
        shape = shape_within(self.picture.shape, _PREVIEW_PIXELS)
        return self._draft(hints, shape, semantic).matte()

    def judge(self, hints: Hints, shape: tuple[int, int], semantic: Semantic = False) -> Judge:
        """The default judge of mattes of `shape`."""
        drafted = self._draft(hints, shape, semantic)
        return Judge(drafted.scene.picture, drafted.matte(), drafted.uncertainty())

    def search_shape(self, hints: Hints) -> tuple[int, int]:
        return shape_within(working_shape(hints), MOST_PIXELS_SEARCHED)

    def _follow_recipe(self, hints: Hints, semantic: Semantic, tell: Progress) -> Outcome:
        drafted = self._draft(hints, working_shape(hints), semantic, tell)
        alpha = self._finish(hints, drafted.alpha, tell, drafted.veiled)
        trials = parallel_map(lambda each: each.judged(drafted.alpha), drafted.attempts)
        return alpha, best_first(trials, "auto"), drafted.uncertainty

    def _search(
        self,
        hints: Hints,
        shape: tuple[int, int],
        candidates: list[Candidate],
        criterion: str,
        semantic: Semantic,
        tell: Progress,
    ) -> Outcome:
        tell("Searching", 0)
        judge = self.judge(hints, shape, semantic) if len(candidates) > 1 else None
        small = self._scene_for_methods(hints, shape)
        trials = search(small, candidates, judge, lambda done: tell("Searching", 0.9 * done))
        trials = best_first(trials, criterion)
        winner, *rivals = (trial.alpha for trial in trials if trial.alpha is not None)
        alpha = winner.copy() if shape == hints.shape else self._finish(hints, winner, tell)
        return alpha, trials, partial(_disagreement, winner, rivals)

    def _draft(
        self,
        hints: Hints,
        shape: tuple[int, int],
        semantic: Semantic,
        tell: Progress = lambda *_: None,
    ) -> Draft:
        def features() -> Floats:
            tell("Computing semantic features", 0.1)
            model = pretrained.DEFAULT_MODEL if semantic is True else str(semantic)
            return self.picture.shared(pretrained.patch_features, model)

        return draft(self.picture, resize_hints(hints, shape), features if semantic else None, tell)

    def _scene_for_methods(self, hints: Hints, shape: tuple[int, int]) -> Scene:
        """Methods take labels alone, so a mask first becomes a trimap."""
        scene = Scene(self.picture, hints.labels).resized(shape)
        if hints.mask is None:
            return scene
        small = resize_hints(hints, min(shape, working_shape(hints)))
        band = stretch_labels(trimap_from_mask(self.picture, small)[0].labels, shape)
        return Scene(scene.picture, np.where(scene.labels == UNKNOWN, band, scene.labels))

    def _finish(
        self, hints: Hints, alpha: Floats, tell: Progress, veiled: Floats | None = None
    ) -> Floats:
        if alpha.shape != hints.shape:
            tell("Matting the edge at full size", 0.9)
            veiled = None if veiled is None else resize(veiled, hints.shape)
            alpha = at_full_size(self.picture, hints, alpha, veiled)
        return clear_haze(Scene(self.picture, hints.labels), alpha, veiled)


def _disagreement(winner: Floats, rivals: list[Floats]) -> Floats:
    # A lone matte has only its own rounding to disagree with.
    mean: Floats = np.mean([abs(rival - winner) for rival in rivals or [winner.round()]], axis=0)
    return mean


def compile_kernels() -> None:
    """Compile every kernel now, the default recipe's first, by cutting out a tiny picture."""
    image = np.random.default_rng(0).random((24, 24, 3), np.float32)
    strokes = np.full((24, 24), UNKNOWN, np.uint8)
    strokes[0], strokes[-1] = BACKGROUND, FOREGROUND
    _ = cut(image, strokes=strokes).foreground
    for name in METHODS:
        cut(image, strokes=strokes, method=method_named(name).grid())
