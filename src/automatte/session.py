"""Cutting one photo, once or again and again."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from automatte import pipeline
from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Floats
from automatte.files import ImageSource, Photo, read_photo
from automatte.hints import Hints, StrokeColours, read_hints
from automatte.judge.scores import check_criterion
from automatte.models.semantic import Models
from automatte.numerics.kernel import announce_compiling
from automatte.numerics.resample import shape_within
from automatte.result import Result
from automatte.scene import Picture
from automatte.settings import Settings
from automatte.stages.estimate import Job
from automatte.stages.estimate import Progress as Progress
from automatte.stages.segment import encode
from automatte.stages.trials import Candidate, list_candidates
from automatte.stages.upsample import search_shape, working_shape

COMPILING = "Compiling kernels (first use only)"
_PREVIEW_PIXELS = 120_000


def cut(
    image: ImageSource,
    *,
    strokes: ImageSource | None = None,
    trimap: ImageSource | None = None,
    mask: ImageSource | None = None,
    box: ArrayLike | None = None,
    keep: ArrayLike | None = None,
    remove: ArrayLike | None = None,
    method: Candidate | Iterable[Candidate] | None = None,
    criterion: str = "auto",
    semantic: bool | str | os.PathLike[str] = False,
    sam_model: str | os.PathLike[str] | None = None,
    stroke_colours: StrokeColours | None = None,
    progress: Progress | None = None,
) -> Result:
    """Cut the subject out of `image`, given strokes, a trimap, a rough mask, or nothing.

    A `box` is (x0, y0, x1, y1), and `keep` and `remove` are lists of (x, y). Those, no hint, and
    `semantic` run pretrained models: `semantic` may name the DINOv2 one, and `sam_model` the other.
    `method` is one method or function to run as it is, or a list to search by `criterion`.
    `progress` is called with a stage in plain words and the fraction done.
    """
    photo = read_photo(image)
    settings = Settings(
        criterion=criterion,
        semantic=bool(semantic),
        model=os.fspath(semantic) if isinstance(semantic, str | os.PathLike) else None,
        sam_model=None if sam_model is None else os.fspath(sam_model),
        stroke_colours=stroke_colours,
    )
    hints = read_hints(
        photo,
        strokes=strokes,
        trimap=trimap,
        mask=mask,
        box=box,
        keep=keep,
        remove=remove,
        stroke_colours=stroke_colours,
        semantic=settings.names_models,
    )
    return Session(photo).cut(hints, settings, method=method, progress=progress)


class Session:
    """A photo, with the work on it that outlives one set of hints."""

    def __init__(self, photo: Photo) -> None:
        self.photo = photo
        self.picture = Picture(photo.rgb)

    def cut(
        self,
        hints: Hints,
        settings: Settings,
        *,
        method: Candidate | Iterable[Candidate] | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """Run the pipeline. `method` takes the place of the one that `settings` names."""
        check_criterion(settings.criterion)
        models, tell = settings.models_for(hints), progress or (lambda *_: None)
        if method is None:
            method = settings.candidates()
        else:
            settings = replace(settings, method="custom")
        if method is None:
            candidates, shape = None, working_shape(hints)
        else:
            candidates = list_candidates(method)
            shape = search_shape(hints) if isinstance(method, Iterable) else hints.shape
        own = hints.within(self.photo.opacity)
        job = Job(self.picture, own, shape, candidates, settings.criterion, models, tell)
        with announce_compiling(partial(tell, COMPILING, 0)):
            found = pipeline.run(job)
        tell("Done", 1)
        alpha = found.alpha if self.photo.opacity is None else found.alpha * self.photo.opacity
        trials = [*found.trials]
        return Result(alpha, trials, self.photo, hints, settings, job.mode, found.uncertainty)

    def preview(self, hints: Hints, settings: Settings) -> Floats:
        """A quick, small matte by the default. `hints` may be of any size with the same aspect."""
        shape = shape_within(self.picture.shape, _PREVIEW_PIXELS)
        own = hints.within(self.photo.opacity)
        job = Job(self.picture, own, shape, models=settings.models_for(hints))
        return pipeline.preview(job)

    def encode(self, models: Models, progress: Progress | None = None) -> None:
        """Do the pretrained models' slow work on the photo now, ahead of the first click."""
        encode(self.picture, models, progress or (lambda *_: None))


def compile_kernels() -> None:
    """Compile every kernel now, the default's first, by cutting out a tiny picture."""
    image = np.random.default_rng(0).random((24, 24, 3), np.float32)
    strokes = np.full((24, 24), UNKNOWN, np.uint8)
    strokes[0], strokes[-1] = BACKGROUND, FOREGROUND
    _ = cut(image, strokes=strokes).foreground
    cut(image, strokes=strokes, criterion="cc")
