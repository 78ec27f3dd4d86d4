"""Strokes on a transparent layer."""

from collections.abc import Sequence

import numpy as np

from automatte.arrays import Flags, Labels, labels_from
from automatte.files.samples import Bytes
from automatte.hints.palette import (
    RED,
    Paint,
    Palette,
    refuse_colours,
    refuse_lone_red,
)
from automatte.hints.planes import distance, thinned

_SOFT = Paint("grey", (128, 128, 128))
# Where strokes cross, their colours mix. More strays than this are a third colour.
_STRAY_SHARE = 0.03


def read_layer(
    colours: Bytes, alpha: Bytes, palettes: Sequence[Palette], name: str
) -> tuple[Labels, Flags | None, Palette]:
    """The labels, the marks that say "soft", and the palette in use."""
    # A soft brush counts out to half of its strength, whatever the layer's opacity.
    strongest = int(alpha.max())
    rows, columns = np.divmod(np.flatnonzero(alpha > strongest // 2), alpha.shape[1])
    marks = colours[rows, columns]
    solid = alpha[rows, columns] >= 0.9 * strongest
    palette = _choose(thinned(marks[solid]), palettes, name)

    keeps, removes = palette.keep.matches(marks), palette.remove.matches(marks)
    nearer_keep = distance(marks, palette.keep.colour) < distance(marks, palette.remove.colour)
    keeps &= ~removes | nearer_keep
    softens = _SOFT.matches(marks) & ~keeps & ~removes & solid

    def placed(chosen: Flags) -> Flags:
        plane = np.zeros(alpha.shape, bool)
        plane[rows, columns] = chosen
        return plane

    labels = labels_from(placed(keeps), placed(removes & ~keeps))
    return labels, placed(softens) if softens.any() else None, palette


def _choose(marks: Bytes, palettes: Sequence[Palette], name: str) -> Palette:
    soft = _SOFT.matches(marks)
    strays = [~(each.keep.matches(marks) | each.remove.matches(marks) | soft) for each in palettes]
    counts = [np.count_nonzero(stray) for stray in strays]
    best = int(np.argmin(counts))
    if counts[best] > _STRAY_SHARE * len(marks):
        refuse_colours(name, marks[strays[best]], palettes)
    tied = [each for each, count in zip(palettes, counts, strict=True) if count == counts[best]]
    if len(tied) == 2 and RED.matches(marks).any():
        refuse_lone_red(name)
    return palettes[best]
