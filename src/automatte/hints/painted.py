"""Strokes painted straight onto a picture: a copy of the photo, or a plain canvas.

A pixel is marked by how it differs from the unpainted picture and never by its colour alone, so
a white or black subject is not a stroke.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import Floats, Labels, labels_from
from automatte.files.samples import Bytes
from automatte.hints.compression import (
    PLAIN_CHANGE,
    ROUNDING,
    by_brightness,
    noise_level,
    surely_paint,
    without_ringing,
)
from automatte.hints.palette import RED, Paint, Palette, refuse_colours, refuse_lone_red
from automatte.hints.planes import distance, thinned

# A change is a stray if no paint explains all but this much of it. Many strays are a third colour.
_STRAY_MISFIT = 0.35
_STRAY_SHARE = 0.05
# Once the paints are known, a change needs only to go roughly towards one of them.
_MARK_MISFIT = 0.6


@dataclass(frozen=True)
class _Changes:
    """The colours of some pixels after and before painting, each (N, 3)."""

    after: Bytes
    before: Bytes

    @classmethod
    def at(cls, painted: Bytes, original: Bytes, indices: NDArray[np.intp]) -> Self:
        where = np.divmod(indices, painted.shape[1])
        return cls(painted[where], original[where])

    @classmethod
    def around(cls, painted: Bytes, original: Bytes, indices: NDArray[np.intp]) -> Self:
        """The mean colours of the five by five pixels around each index."""
        height, width = painted.shape[:2]
        offsets = np.mgrid[-2:3, -2:3].reshape(2, -1, 1)
        rows = np.clip(indices // width + offsets[0], 0, height - 1)
        columns = np.clip(indices % width + offsets[1], 0, width - 1)
        means = (picture[rows, columns].mean(axis=0) for picture in (painted, original))
        return cls(*(np.rint(mean).astype(np.uint8) for mean in means))

    def towards(self, colour: Bytes) -> tuple[Floats, Floats]:
        """Read each change as a coat of `colour`: its opacity, and the share left unexplained."""
        before = self.before.astype(np.float32)
        change, full = self.after - before, colour - before
        opacity = _dot(change, full) / _dot(full, full).clip(min=1)
        rest = change - np.clip(opacity, 0, 1)[:, None] * full
        # A change of a few levels has no direction to speak of.
        return opacity, np.sqrt(_dot(rest, rest) / np.maximum(_dot(change, change), 6**2))

    def shade(self, paint: Paint) -> Bytes:
        """The paint as it really is here: the nominal colour, unless another fits much better."""
        named = paint.matches(self.after)
        if not named.any():
            return paint.colour
        coat = _Changes(self.after[named], self.before[named])
        # The largest changes are in the middle of a soft stroke, where the paint is thickest.
        sizes = distance(coat.after, coat.before)
        thickest = coat.after[sizes >= np.quantile(sizes, 0.8)]
        seen: Bytes = np.median(thickest, axis=0).astype(np.uint8)
        nominal, actual = (coat.towards(colour)[1].mean() for colour in (paint.colour, seen))
        return seen if actual < 0.7 * nominal else paint.colour


def read_painted(
    painted: Bytes, original: Bytes, palettes: Sequence[Palette], name: str, *, lossy: bool
) -> tuple[Labels, Palette]:
    """The labels, and the palette in use. Both pictures are (H, W, 3)."""
    change = distance(painted, original)
    noise = noise_level(painted, original, change, lossy)
    changed = np.flatnonzero(change > noise)

    if noise > ROUNDING:
        evidence, blends = _evidence_in_noise(painted, original, change)
    else:
        evidence = blends = _Changes.at(painted, original, thinned(changed))
    palette = _choose(evidence, blends, palettes, name)
    shades = [evidence.shade(paint) for paint in (palette.keep, palette.remove)]

    keep, remove = np.zeros((2, *change.shape), bool)
    for part in np.array_split(changed, changed.size // 2**18 + 1):
        changes = _Changes.at(painted, original, part)
        (keeps, keep_misfit), (removes, remove_misfit) = map(changes.towards, shades)
        keep.flat[part] = (keeps >= 0.5) & (keep_misfit < np.minimum(remove_misfit, _MARK_MISFIT))
        remove.flat[part] = (removes >= 0.5) & (
            remove_misfit < np.minimum(keep_misfit, _MARK_MISFIT)
        )
    if noise > ROUNDING:
        keep = by_brightness(keep, painted, original, shades[0], noise)
        remove = by_brightness(remove, painted, original, shades[1], noise)
        keep, remove = (
            without_ringing(keep, remove, change),
            without_ringing(remove, keep, change),
        )
    return labels_from(keep, remove), palette


def _evidence_in_noise(painted: Bytes, original: Bytes, change: Bytes) -> tuple[_Changes, _Changes]:
    """Some changes that are surely paint, pixel by pixel and as local averages.

    JPEG keeps colour at half the resolution of brightness, so only the averages are true blends.
    """
    sample = thinned(np.flatnonzero(surely_paint(change)))
    blends = _Changes.around(painted, original, sample)
    sample = sample[distance(blends.after, blends.before) >= PLAIN_CHANGE // 4]
    return _Changes.at(painted, original, sample), _Changes.around(painted, original, sample)


def _choose(
    evidence: _Changes, blends: _Changes, palettes: Sequence[Palette], name: str
) -> Palette:
    """The palette that best explains the changes."""
    if not len(evidence.after):
        return palettes[0]

    def misfit(paint: Paint) -> Floats:
        # A change can lie on the way to a paint by chance, so the paint itself must show somewhere.
        if not paint.matches(evidence.after).any():
            return np.ones(len(evidence.after), np.float32)
        shade = evidence.shade(paint)
        best: Floats = np.minimum(evidence.towards(shade)[1], blends.towards(shade)[1])
        return best

    misfits = [np.minimum(misfit(each.keep), misfit(each.remove)) for each in palettes]
    best = int(np.argmin([each.mean() for each in misfits]))
    stray = misfits[best] > _STRAY_MISFIT
    if stray.mean() > _STRAY_SHARE:
        refuse_colours(name, evidence.after[stray], palettes)
    palette = palettes[best]
    if len(palettes) > 1 and RED in (palette.keep, palette.remove):
        partner = palette.keep if palette.remove == RED else palette.remove
        if np.mean(misfit(partner) < np.minimum(misfit(RED), _STRAY_MISFIT)) < 0.002:
            refuse_lone_red(name)
    return palette


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", first, second)
    return products
