"""What a cut returns."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from automatte.arrays import Floats
from automatte.files import (
    Background,
    Photo,
    check_output,
    encode_cutout,
    encode_matte,
    read_background,
    write_atomically,
)
from automatte.hints import Hints
from automatte.numerics.layers import foreground_colours
from automatte.search import Trial, best_first, check_criterion


@dataclass(frozen=True, eq=False)
class Result:
    """A matte, the colours under it, and the history of the search that found it."""

    alpha: Floats = field(repr=False)
    """(H, W), in 0..1."""
    trials: list[Trial] = field(repr=False)
    """Every candidate tried, best first."""
    photo: Photo = field(repr=False)
    hints: Hints = field(repr=False)
    _make_uncertainty: Callable[[], Floats] = field(repr=False)

    @cached_property
    def foreground(self) -> Floats:
        """The subject's own colours: (H, W, 3), in 0..1, not premultiplied."""
        return foreground_colours(self.photo.rgb, self.alpha)

    @cached_property
    def uncertainty(self) -> Floats:
        """How far the candidates disagree with the matte at each pixel: (H, W), in 0..1."""
        return self._make_uncertainty()

    @property
    def doubt(self) -> float:
        """The mean of `uncertainty`. Sort a batch by it to see the worst cut-outs first."""
        return float(self.uncertainty.mean(dtype=float))

    def winner(self, criterion: str) -> Trial:
        """The trial that `"cc"`, `"mi"` or `"auto"` scores highest."""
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
        backdrop = None if background is None else read_background(background)
        check_output(
            path,
            transparent=background is None,
            inputs=[self.photo.path, *self.hints.sources, backdrop.path if backdrop else None],
            force=force,
            keep_metadata=keep_metadata,
        )
        data = encode_cutout(
            self.photo,
            self.alpha,
            self.foreground,
            Path(path).suffix or ".png",
            background=backdrop,
            crop=crop,
            keep_metadata=keep_metadata,
        )
        write_atomically(path, data)

    def save_alpha(
        self, path: str | os.PathLike[str], *, crop: int | None = None, force: bool = False
    ) -> None:
        """Write the matte alone, as a grey image."""
        inputs = [self.photo.path, *self.hints.sources]
        check_output(path, transparent=False, inputs=inputs, force=force)
        suffix = Path(path).suffix or ".png"
        write_atomically(path, encode_matte(self.photo, self.alpha, suffix, crop=crop))
