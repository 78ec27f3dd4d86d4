"""The subject as a layer: straight colours and alpha, in the colour space of the output."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from automatte.arrays import Floats
from automatte.files import formats
from automatte.files.colour import convert, profile_space, to_linear
from automatte.files.despill import Spill
from automatte.files.framing import Frame, Scaler
from automatte.files.photo import Photo
from automatte.files.samples import band_rows, quantise, to_floats
from automatte.numerics.threads import parallel_map, parallel_ranges


@dataclass(frozen=True, eq=False)
class Subject:
    photo: Photo
    alpha: Floats
    foreground: Floats
    kind: formats.Format
    depth: int
    spill: Spill | None = None

    def as_held(self, *, grey: bool) -> Self:
        """In a colour space that the format can describe. `grey` allows a grey profile."""
        photo, foreground = self.photo, self.foreground
        if self.depth < 32:
            rgb, foreground = photo.exposed(photo.rgb), photo.exposed(foreground)
            photo = replace(
                photo, rgb=rgb, unclipped=None, linear=False, exposure=1, stored_white=1
            )
        elif self.kind is formats.EXR and photo.unclipped is None:
            photo = replace(photo, linear=True)
        space = profile_space(photo.profile)
        held = space in self.kind.profiles and (space == b"RGB" or grey)
        if space and not held and not (photo.primaries and self.depth == 32):
            # From float to float the values stay as they are, since converting would clip them.
            if photo.unclipped is None:
                rgb, foreground = (
                    to_floats(convert(each, photo.profile)) for each in (photo.rgb, foreground)
                )
                photo = replace(photo, rgb=rgb)
            photo = replace(photo, profile=None)
        return replace(self, photo=photo, foreground=foreground)

    def despilled(self) -> Self:
        return replace(
            self,
            spill=Spill.measure(
                lambda step: self._light(self.photo.rgb[::step, ::step]), self.alpha
            ),
        )

    def stored(self, alpha: Floats) -> Floats:
        """Alpha after rounding, as whoever opens the file will see it."""
        return to_floats(quantise(alpha * (alpha >= self.kind.faintest_alpha), self.depth))

    def take(self, frame: Frame) -> tuple[Floats, Floats]:
        """Colours and alpha: the photo's own where whole, black where clear, else the estimate."""
        photo, exact = self.photo, frame.take(self.alpha)
        alpha = self.stored(exact)
        whole = alpha == 1
        if photo.opacity is not None:
            whole |= (exact >= frame.take(photo.opacity)) & (alpha > 0)
        partial = (alpha > 0) & ~whole
        seen = self._light(frame.take(photo.rgb))
        estimate = self._light(frame.take(self.foreground)[partial])
        if photo.unclipped is not None:
            # Light beyond white was hidden from the estimate. It goes to the subject by its share.
            unclipped = frame.take(photo.unclipped)
            estimate += alpha[partial, None] * (unclipped[partial] - seen[partial])
            seen = unclipped
        colours = np.where(whole[..., None], seen, np.float32(0))
        colours[partial] = estimate
        if self.spill:
            self.spill.remove(colours, alpha, frame)
        return colours, alpha

    def scaled(self, scaler: Scaler) -> tuple[Floats, Floats]:
        """Scale with premultiplied alpha, so that no clear pixel lends its colour to the edge."""
        source = scaler.source
        planes = np.empty((4, *source.shape), np.float32)

        def premultiply(start: int, stop: int) -> None:
            colours, alpha = self.take(source.rows(start, stop))
            planes[:3, start:stop] = np.moveaxis(colours, 2, 0) * alpha
            planes[3, start:stop] = alpha

        parallel_ranges(premultiply, source.height, band_rows(source.width))
        *premultiplied, weight = parallel_map(scaler, list(planes))
        colours, alpha = np.dstack(premultiplied), self.stored(weight.clip(0, 1))
        colours /= np.where(alpha > 0, weight, np.inf)[..., None]
        # Where alpha is faint, dividing by it magnifies the filter's overshoot.
        top = 1 if self.photo.unclipped is None else max(1, planes[:3].max())
        return np.clip(colours, min(0, planes[:3].min()), top, out=colours), alpha

    def _light(self, colours: Floats) -> Floats:
        """Colours on the scale of the photo's `rgb`, brought to that of the output."""
        light = to_linear(colours) if self.photo.linear else colours
        return light if self.photo.exposure == 1 else light * np.float32(self.photo.exposure)
