"""Strokes painted straight onto a picture: a copy of the photo, or a plain canvas.

A pixel is marked by how it differs from the unpainted picture and never by its colour alone, so
a white or black subject is not a stroke.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from automatte.arrays import Flags, Floats, Labels
from automatte.files.samples import Bytes
from automatte.hints.model import labels_from
from automatte.hints.palette import RED, Paint, Palette, refuse_colours, refuse_lone_red
from automatte.hints.planes import distance, neighbours, thinned, window

# A change this large is paint, and not compression noise.
_PLAIN_CHANGE = 64
# More of the plain changes than this, left unexplained, are a third colour.
_STRAY_SHARE = 0.1
# JPEG works in blocks of this many pixels, so ringing reaches as far.
_BLOCK = 8


@dataclass(frozen=True)
class _Changes:
    """The colours of some pixels after and before painting, each (N, 3)."""

    after: Bytes
    before: Bytes

    def towards(self, colour: Bytes) -> tuple[Floats, Floats]:
        """Read each change as a coat of `colour`: its opacity, and the share left unexplained."""
        before = self.before.astype(np.float32)
        change, full = self.after - before, colour - before
        opacity = _dot(change, full) / np.maximum(_dot(full, full), 1)
        rest = change - np.clip(opacity, 0, 1)[:, None] * full
        return opacity, np.sqrt(_dot(rest, rest) / np.maximum(_dot(change, change), 1))

    def shade(self, paint: Paint) -> Bytes:
        """The paint as it really is here: the nominal colour, unless another fits much better."""
        named = paint.matches(self.after)
        if not named.any():
            return paint.colour
        coat = _Changes(self.after[named], self.before[named])
        seen: Bytes = np.median(coat.after, axis=0).astype(np.uint8)
        nominal, actual = (coat.towards(colour)[1].mean() for colour in (paint.colour, seen))
        return seen if actual < 0.7 * nominal else paint.colour


def read_painted(
    painted: Bytes, original: Bytes, palettes: Sequence[Palette], name: str
) -> tuple[Labels, Palette]:
    """The labels, and the palette in use. Both pictures are (H, W, 3)."""
    change = distance(painted, original)
    noise = _noise(painted, original, change)
    changed = np.flatnonzero(change > noise)

    def changes_at(indices: np.typing.NDArray[np.intp]) -> _Changes:
        at = np.divmod(indices, change.shape[1])
        return _Changes(painted[at], original[at])

    plain = changed[change.flat[changed] >= _PLAIN_CHANGE] if noise > 1 else changed
    evidence = changes_at(thinned(plain if plain.size else changed))
    palette = _choose(evidence, palettes, name)
    shades = [evidence.shade(paint) for paint in (palette.keep, palette.remove)]

    keep, remove = np.zeros((2, *change.shape), bool)
    for part in np.array_split(changed, changed.size // 2**18 + 1):
        changes = changes_at(part)
        (keeps, keep_misfit), (removes, remove_misfit) = map(changes.towards, shades)
        keep.flat[part] = (keeps >= 0.5) & (keep_misfit < np.minimum(remove_misfit, 0.6))
        remove.flat[part] = (removes >= 0.5) & (remove_misfit < np.minimum(keep_misfit, 0.6))
    if noise > 1:
        keep |= _faint_coat(painted, original, shades[0], noise)
        remove |= _faint_coat(painted, original, shades[1], noise)
        keep, remove = (
            _without_ringing(keep, remove, change),
            _without_ringing(remove, keep, change),
        )
    return labels_from(keep & ~remove, remove & ~keep), palette


def _choose(evidence: _Changes, palettes: Sequence[Palette], name: str) -> Palette:
    """The palette that best explains the changes."""
    if not len(evidence.after):
        return palettes[0]
    paints = {paint for palette in palettes for paint in (palette.keep, palette.remove)}
    misfit = {paint: evidence.towards(evidence.shade(paint))[1] for paint in paints}
    # A change can lie on the way to a paint by chance, so the paint itself must show somewhere.
    for paint in paints:
        if not paint.matches(evidence.after).any():
            misfit[paint] = np.ones_like(misfit[paint])
    misfits = [np.minimum(misfit[each.keep], misfit[each.remove]) for each in palettes]
    means = [float(each.mean()) for each in misfits]
    best = int(np.argmin(means))
    stray = misfits[best] > 0.45
    if stray.mean() > _STRAY_SHARE:
        refuse_colours(name, evidence.after[stray], palettes)
    chosen = palettes[best]
    if (
        len(palettes) > 1
        and RED in (chosen.keep, chosen.remove)
        and (misfit[RED] < 0.45).mean() > 0.995
    ):
        refuse_lone_red(name)
    return chosen


def _noise(painted: Bytes, original: Bytes, change: Bytes) -> int:
    """The largest change that saving the picture is likely to have made by itself."""
    step = max(1, int(np.sqrt(change.size)) // 400) | 1
    grid = np.s_[::step, ::step]
    unpainted = ~window(np.logical_or, change[grid] >= _PLAIN_CHANGE, _BLOCK)
    # Faint paint is white on light or black on dark. Noise goes the other way just as often.
    before, after = _luma(original[grid]), _luma(painted[grid])
    quiet = change[grid][unpainted & ((after - before) * (before - 127.5) <= 0)]
    return min(int(np.quantile(quiet, 0.999)), _PLAIN_CHANGE - 1) if quiet.size else 0


def _faint_coat(painted: Bytes, original: Bytes, colour: Bytes, noise: int) -> Flags:
    """White on light or black on dark, too faint to see in one noisy pixel but clear in nine."""
    if np.ptp(colour) > 16:
        return np.zeros(painted.shape[:2], bool)
    level = np.int16(colour.mean())
    before, after = (
        window(np.add, np.abs(_luma(picture) - level)) for picture in (original, painted)
    )
    faint: Flags = (before - after > 9 * max(3, noise // 6)) & (3 * after < before)
    return faint & (distance(painted, colour) <= noise)


def _without_ringing(marks: Flags, opposite: Flags, change: Bytes) -> Flags:
    """Drop specks, and the dark halo that JPEG puts round a light stroke or the reverse."""
    plain = change >= _PLAIN_CHANGE
    marks = marks & (plain | ~window(np.logical_or, opposite & plain, _BLOCK))
    support = neighbours(marks)
    return marks & ((support >= 6) | (plain & (support >= 2)))


def _luma(picture: Bytes) -> np.typing.NDArray[np.int16]:
    """Brightness as JPEG defines it, which compression keeps far better than colour."""
    total = np.full(picture.shape[:2], 128, np.uint16)
    for channel, weight in enumerate((77, 150, 29)):
        total += picture[..., channel] * np.uint16(weight)
    return (total >> 8).astype(np.int16)


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", first, second)
    return products
