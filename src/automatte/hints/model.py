"""The one type that strokes, trimaps and masks all become."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Flags, Floats, Labels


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


def labels_from(keep: Flags, remove: Flags) -> Labels:
    """Label two sets of pixels that do not overlap, and leave the rest unknown."""
    labels = np.full(keep.shape, UNKNOWN, np.uint8)
    labels += keep.view(np.uint8) * np.uint8(FOREGROUND - UNKNOWN)
    labels -= remove.view(np.uint8) * np.uint8(UNKNOWN - BACKGROUND)
    return labels
