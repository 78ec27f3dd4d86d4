"""A soft contact shadow, as under an object that stands on a table in diffuse light."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from automatte.arrays import Floats
from automatte.files.framing import Frame, bounds
from automatte.files.samples import resize_plane
from automatte.files.vips import blur

# It is drawn with the subject's longer side at this many pixels, the unit of all lengths here.
_SIDE = 300
_MARGIN = 30
# For each layer: how high above the floor the subject still casts it, its blur and its darkness.
_LAYERS = ((20, 2, 0.75), (60, 6, 0.6))


@dataclass(frozen=True, eq=False)
class Shadow:
    frame: Frame
    darkness: Floats

    @classmethod
    def under(cls, alpha: Floats) -> Self:
        """The shadow of a matte, in its coordinates. The floor is at the subject's lowest point."""
        subject = bounds(alpha)
        scale = _SIDE / max(subject.shape)
        height, width = (max(1, round(scale * side)) for side in subject.shape)
        small = np.pad(resize_plane(subject.take(alpha), (height, width)), _MARGIN)
        above_floor = np.maximum(_MARGIN + height - np.arange(len(small)), 0)[:, None]
        light = np.ones_like(small)
        for reach, sigma, strength in _LAYERS:
            cast = np.roll(small * np.exp(-above_floor / reach), round(sigma / 2), axis=0)
            light *= 1 - strength * blur(cast, sigma)
        down, across = _MARGIN * subject.height / height, _MARGIN * subject.width / width
        frame = subject.grown(round(down), round(across))
        return cls(frame, resize_plane(1 - light, frame.shape))

    def on(self, backdrop: Floats, band: Frame) -> Floats:
        """Darken the backdrop of a band of the picture."""
        within = Frame(band.top - self.frame.top, band.left - self.frame.left, *band.shape)
        darkened: Floats = backdrop * (1 - within.take(self.darkness))[..., None]
        return darkened
