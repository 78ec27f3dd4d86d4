"""What a cut returns, and the one way to save it."""

import io
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image

from automatte import files, pipeline
from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.files import Background, Photo
from automatte.files.options import Crop, Size
from automatte.files.sources import FilePath, path_of
from automatte.hints import Hints
from automatte.judge.scores import check_criterion
from automatte.numerics.resample import resize
from automatte.scene import Picture
from automatte.settings import Settings
from automatte.stages.estimate import Mode
from automatte.stages.foreground import foreground
from automatte.stages.trials import Trial, best_first

_NOTEBOOK_SIDE = 800


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A matte, the colours under it, and how it was made. It is plain data, and pickles."""

    alpha: Floats
    """(H, W), in 0..1."""
    trials: list[Trial]
    """Every candidate tried, best first."""
    photo: Photo
    hints: Hints
    settings: Settings
    mode: Mode
    """The "default" fuses the trials, a "search" takes the best by `settings.criterion`, and a
    "single" has only one."""
    _small_uncertainty: Floats | None

    @cached_property
    def foreground(self) -> Floats:
        """The subject's own colours: (H, W, 3), in 0..1, not premultiplied."""
        return foreground(self.photo, self.alpha)

    @cached_property
    def uncertainty(self) -> Floats:
        """The judge's prediction of each pixel's error: (H, W), in 0..1."""
        errors = self._small_uncertainty
        if errors is None:
            # No judge was needed to make this matte.
            errors = pipeline.judge_of(Picture(self.photo.rgb), self.hints).errors(self.alpha)
        return resize(errors, self.photo.shape)

    @property
    def doubt(self) -> float:
        """The mean of `uncertainty`. Sort a batch by it to see the worst cut-outs first."""
        return float(self.uncertainty.mean(dtype=float))

    def winner(self, criterion: str) -> Trial:
        """The trial that `"cc"`, `"mi"` or `"auto"` scores highest, if it was asked."""
        check_criterion(criterion)
        return best_first(self.trials, criterion)[0]

    def __repr__(self) -> str:
        height, width = self.alpha.shape
        made = f"{self.mode} of {len(self.trials)} trials"
        if self.mode != "default":
            made = f"{made}, won by" if self.mode == "search" else "by"
            made += f" {self.trials[0].name}"
        return (
            f"<Result {width}x{height}, subject {self.alpha.mean(dtype=float):.0%}, "
            f"doubt {self.doubt:.4f}, {made}>"
        )

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        step = max(1, max(self.alpha.shape) // (2 * _NOTEBOOK_SIDE))
        pixels = np.dstack([self.foreground[::step, ::step], self.alpha[::step, ::step]])
        return files.encode_preview(pixels, ".png", like=self.photo, max_side=_NOTEBOOK_SIDE)

    def to_image(
        self,
        *,
        background: Background | None = None,
        crop: Crop | None = None,
        size: Size | None = None,
        shadow: bool = False,
        despill: bool = False,
        keep_metadata: bool = False,
    ) -> Image.Image:
        """What `save` would write, as an 8-bit Pillow image: RGBA, or RGB with a background."""
        options = files.OutputOptions(
            background=background,
            crop=crop,
            size=size,
            shadow=shadow,
            despill=despill,
            keep_metadata=keep_metadata,
        )
        return files.cutout_image(self.photo, self.alpha, self.foreground, options)

    def save(
        self,
        path: FilePath | IO[bytes],
        *,
        format: str | None = None,
        background: Background | None = None,
        crop: Crop | None = None,
        size: Size | None = None,
        quality: int | None = None,
        shadow: bool = False,
        despill: bool = False,
        force: bool = False,
        keep_metadata: bool = False,
    ) -> None:
        """Write the cut-out, or its composite on a `background` colour or picture.

        `path` may be a file object, and `format`, such as "png", stands for an extension. `crop`
        trims to the subject with a margin in pixels, or such as "10%" of the output. `size` centres
        it on a canvas of that width and height. An existing file is replaced only with `force`,
        and an input never.
        """
        settings = Settings(
            background=background,
            crop=crop,
            size=size,
            quality=quality,
            shadow=shadow,
            despill=despill,
            keep_metadata=keep_metadata,
        )
        self._save("cutout", path, format, force, settings)

    def save_alpha(
        self,
        path: FilePath | IO[bytes],
        *,
        format: str | None = None,
        crop: Crop | None = None,
        size: Size | None = None,
        force: bool = False,
    ) -> None:
        """Write the matte alone, as a grey image."""
        self._save("alpha", path, format, force, Settings(crop=crop, size=size))

    def encode(self, kind: str, suffix: str, settings: Settings) -> bytes:
        """The file of the "cutout" or the "alpha", with the output options of `settings`."""
        options = settings.output()
        if kind == "alpha":
            return files.encode_matte(self.photo, self.alpha, suffix, options)
        return files.encode_cutout(self.photo, self.alpha, self.foreground, suffix, options)

    def _save(
        self,
        kind: str,
        target: FilePath | IO[bytes],
        format: str | None,
        force: bool,
        settings: Settings,
    ) -> None:
        suffix = None if format is None else "." + str(format).removeprefix(".")
        if hasattr(target, "write"):
            if isinstance(target, io.TextIOBase):
                raise InputError('The file object is open for text. Open it with "wb".')
            suffix = suffix or (path_of(target) or Path()).suffix
            if not suffix:
                raise InputError('Saving to a file object needs a format, such as format="png".')
            target.write(self.encode(kind, suffix, settings))
            return
        inputs = [self.photo.path, *self.hints.sources]
        if settings.background is not None:
            backdrop = files.read_background(settings.background)
            settings, inputs = replace(settings, background=backdrop), [*inputs, backdrop.path]
        files.check_destination(target, inputs=inputs, force=force)
        data = self.encode(kind, suffix or files.suffix_of(target), settings)
        files.remove_leftovers_beside(target)
        files.write_atomically(target, data, replace=force)
