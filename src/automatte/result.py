"""What a cut returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.files import Photo
from automatte.foreground import foreground_colours
from automatte.hints import Hints
from automatte.search import Trial, best_by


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
        if criterion not in ("auto", "cc", "mi"):
            raise InputError(f"There is no criterion {criterion!r}. Choose from auto, cc, mi.")
        return best_by(self.trials, criterion)
