"""What a cut returns, and the one way to save it."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from automatte import files
from automatte.arrays import Floats
from automatte.files import Background, Photo
from automatte.files.sources import FilePath
from automatte.hints import Hints
from automatte.judge.scores import check_criterion
from automatte.numerics.resample import resize
from automatte.settings import Settings
from automatte.stages.estimate import Mode
from automatte.stages.foreground import foreground
from automatte.stages.trials import Trial, best_first


@dataclass(frozen=True, eq=False)
class Result:
    """A matte, the colours under it, and how it was made. It is plain data, and pickles."""

    alpha: Floats = field(repr=False)
    """(H, W), in 0..1."""
    trials: list[Trial] = field(repr=False)
    """Every candidate tried, best first."""
    photo: Photo = field(repr=False)
    hints: Hints = field(repr=False)
    settings: Settings
    mode: Mode
    """The "default" fuses the trials, a "search" takes the best by `settings.criterion`, and a
    "single" has only one."""
    _small_uncertainty: Floats = field(repr=False)

    @cached_property
    def foreground(self) -> Floats:
        """The subject's own colours: (H, W, 3), in 0..1, not premultiplied."""
        return foreground(self.photo, self.alpha)

    @cached_property
    def uncertainty(self) -> Floats:
        """How far the candidates disagree with the matte at each pixel: (H, W), in 0..1."""
        return resize(self._small_uncertainty, self.photo.shape)

    @property
    def doubt(self) -> float:
        """The mean of `uncertainty`. Sort a batch by it to see the worst cut-outs first."""
        return float(self.uncertainty.mean(dtype=float))

    def winner(self, criterion: str) -> Trial:
        """The trial that `"cc"`, `"mi"` or `"auto"` scores highest, if it was asked."""
        check_criterion(criterion)
        return best_first(self.trials, criterion)[0]

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        background: Background | None = None,
        crop: int | None = None,
        force: bool = False,
        keep_metadata: bool = False,
    ) -> None:
        """Write the cut-out, or its composite on a `background` colour or picture.

        `crop` trims to the subject with that margin in pixels. An existing file is replaced only
        with `force`, and an input never.
        """
        options = {"background": background, "crop": crop, "keep_metadata": keep_metadata}
        self._save("cutout", path, force, **options)

    def save_alpha(
        self, path: str | os.PathLike[str], *, crop: int | None = None, force: bool = False
    ) -> None:
        """Write the matte alone, as a grey image."""
        self._save("alpha", path, force, crop=crop)

    def encode(self, kind: str, suffix: str, settings: Settings) -> bytes:
        """The file of the "cutout" or the "alpha", with the output options of `settings`."""
        suffix = suffix or ".png"
        if kind == "alpha":
            return files.encode_matte(self.photo, self.alpha, suffix, crop=settings.crop)
        return files.encode_cutout(
            self.photo,
            self.alpha,
            self.foreground,
            suffix,
            background=settings.background,
            crop=settings.crop,
            keep_metadata=settings.keep_metadata,
        )

    def _save(self, kind: str, path: FilePath, force: bool, **options: Any) -> None:
        settings, inputs = Settings(**options), [self.photo.path, *self.hints.sources]
        if settings.background is not None:
            backdrop = files.read_background(settings.background)
            settings, inputs = replace(settings, background=backdrop), [*inputs, backdrop.path]
        settings.check_output(kind, path, inputs, force)
        files.write_atomically(path, self.encode(kind, Path(path).suffix, settings))
