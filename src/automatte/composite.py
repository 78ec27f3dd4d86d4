"""What is done with a matte: laying a subject over a backdrop, and framing it."""

from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np

from automatte.arrays import Floats
from automatte.errors import InputError

# A stray wisp fainter than this does not widen the frame.
VISIBLE_ALPHA = 0.02


def over(foreground: Floats, alpha: Floats, backdrop: Floats) -> Floats:
    """Lay straight colours over a backdrop. Where alpha is 0 or 1, the colour is exact."""
    weight = alpha[..., None]
    blend: Floats = weight * foreground + (1 - weight) * backdrop
    return blend


@dataclass(frozen=True)
class Frame:
    """A rectangle in a photo's coordinates. It may reach past the photo's edges."""

    top: int
    left: int
    height: int
    width: int

    @classmethod
    def around(cls, alpha: Floats, margin: int | None) -> Self:
        """The subject with `margin` pixels on every side, or for `None` the whole photo."""
        if margin is None:
            return cls(0, 0, *alpha.shape)
        if isinstance(margin, bool) or not isinstance(margin, Integral) or margin < 0:
            raise InputError(f"crop is {margin!r}. Give a margin in whole pixels, from 0.")
        rows = np.flatnonzero(alpha.max(axis=1) > VISIBLE_ALPHA).tolist()
        columns = np.flatnonzero(alpha.max(axis=0) > VISIBLE_ALPHA).tolist()
        if not rows:
            raise InputError("The matte is empty, so there is no subject to crop to.")
        return cls(
            rows[0] - margin,
            columns[0] - margin,
            rows[-1] - rows[0] + 1 + 2 * margin,
            columns[-1] - columns[0] + 1 + 2 * margin,
        )

    def rows(self, start: int, stop: int) -> "Frame":
        """A horizontal band of this frame."""
        return Frame(self.top + start, self.left, stop - start, self.width)

    def take(self, pixels: Floats) -> Floats:
        """The pixels inside the frame, with zeros where it leaves the photo. Do not change them."""
        top, left = max(self.top, 0), max(self.left, 0)
        inside = pixels[top : max(self.top + self.height, 0), left : self.left + self.width]
        if inside.shape[:2] == (self.height, self.width):
            return inside
        padded = np.zeros((self.height, self.width, *pixels.shape[2:]), pixels.dtype)
        padded[top - self.top :, left - self.left :][: len(inside), : inside.shape[1]] = inside
        return padded
