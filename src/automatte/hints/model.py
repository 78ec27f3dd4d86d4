"""The one type that strokes, trimaps, masks, boxes and clicks all become."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from automatte.arrays import UNKNOWN, Flags, Floats, Labels
from automatte.hints.prompts import Prompts

_SAME_OPACITY = 0.02


@dataclass(frozen=True, eq=False)
class Hints:
    """What the user has said about a photo, at the photo's size."""

    labels: Labels
    """Pixels whose value is certain: the trimap if there is one, with the strokes on top."""
    mask: Floats | None = None
    """A rough matte in 0..1, any pixel of which may be wrong."""
    soft: Flags | None = None
    """Where the user marked the edge as soft. These pixels are unknown in `labels`."""
    sources: tuple[Path, ...] = ()
    """The files that the hints were read from."""
    from_trimap: bool = False
    """Whether a trimap was given, so that `labels` may already say where the subject ends."""
    prompts: Prompts = field(default_factory=Prompts)

    @property
    def need_models(self) -> bool:
        """Whether only pretrained models can follow these: a box, a click, or no hint at all."""
        return bool(self.prompts) or (self.mask is None and bool((self.labels == UNKNOWN).all()))

    @property
    def shape(self) -> tuple[int, int]:
        return self.labels.shape[0], self.labels.shape[1]

    def within(self, opacity: Floats | None) -> "Hints":
        """These hints for the matte that a photo's own `opacity` will multiply.

        A mask that repeats that opacity, as a cut-out given twice does, must not count twice.
        """
        from automatte.numerics.regions import nearest
        from automatte.numerics.resample import resize

        if self.mask is None or opacity is None:
            return self
        own = resize(opacity, self.shape)
        partial = (own > 0) & (own < 1)
        if not partial.any() or abs(self.mask - own)[partial].mean() > _SAME_OPACITY:
            return self
        seen = own > 0
        share = np.divide(self.mask + _SAME_OPACITY * (self.mask > 0), own, where=seen, out=own * 0)
        return replace(self, mask=share.clip(0, 1).ravel()[nearest(seen)])

    def resized(self, shape: tuple[int, int]) -> "Hints":
        """These hints at another size. Thin strokes survive."""
        # Planning a batch reads this module, and should not wait for Numba.
        from automatte.numerics.regions import resize_labels
        from automatte.numerics.resample import resize

        return replace(
            self,
            labels=resize_labels(self.labels, shape),
            mask=None if self.mask is None else resize(self.mask, shape),
            soft=None if self.soft is None else resize(self.soft, shape) > 0,
        )
