"""Black, grey and white maps: trimaps, and strokes saved in the same way."""

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Labels, labels_from
from automatte.errors import InputError, OptionError
from automatte.files.mattes import from_label_map, grey_plane
from automatte.files.raster import Raster
from automatte.files.samples import Bytes, Samples
from automatte.hints.planes import neighbours, thinned, to_levels, window

# Values this near to 0 or 255 are black or white, unless they are a map's only grey.
_NEARLY_PURE = 10
# Where the greys form a ramp and not a level, 10% at each end is certain, as in PyMatting.
_RAMP_CUTS = (25.5, 229.5)
# A grey is one of the map's levels if this share of its grey area is within `_SPREAD` of it.
_LEVEL_SHARE = 0.15
_SPREAD = 4
# Lossy compression can move a pixel this far beside a sharp border.
_RINGING = 48


def read_trimap(raster: Raster) -> Labels:
    """White is foreground and black background. Any grey, and transparency, is unknown."""
    plane, alpha = grey_plane(raster), raster.alpha(below=0.5)
    if alpha is not None and (plane is None or _is_photographic(to_levels(plane), alpha)):
        raise OptionError(
            f"Cannot use {raster.name}: it looks like a cut-out, and a trimap is black, grey and "
            "white. Give it as a mask or, if it shows painted marks, as strokes.",
            "The option is --mask (in Python, mask).",
        )
    if plane is None:
        raise InputError(
            f"Cannot use {raster.name}: it is in colour, and a trimap is black, grey and white. "
            "If it shows painted marks, give it as strokes."
        )
    levels = to_levels(from_label_map(plane, raster.name))
    if alpha is not None:
        levels = np.where(to_levels(alpha) < 128, np.uint8(UNKNOWN), levels)
    labels = clean_labels(levels)
    return noisy_labels(levels, grey_range(levels)) if labels is None else labels


def _is_photographic(levels: Bytes, alpha: Samples) -> bool:
    """Whether the opaque part is mostly greys, of which none fills an area as a map's would."""
    solid = to_levels(alpha) >= 128
    values = thinned(levels[solid])
    greys = values[(values > _NEARLY_PURE) & (values < 255 - _NEARLY_PURE)]
    return bool(greys.size > values.size / 2 and np.bincount(greys).max() < greys.size / 4)


def clean_labels(levels: Bytes) -> Labels | None:
    """The labels of a map that holds only black, white and one grey, or else `None`."""
    white, black = levels == 255, levels == 0
    whites, blacks = np.count_nonzero(white), np.count_nonzero(black)
    greys = levels.size - whites - blacks
    if greys:
        grey = int(levels.flat[(white | black).argmin()])
        margin = 2 if whites and blacks else _NEARLY_PURE
        if not margin < grey < 255 - margin or np.count_nonzero(levels == grey) != greys:
            return None
    return labels_from(white, black)


def grey_range(levels: Bytes) -> tuple[int, int] | None:
    """The darkest and lightest grey that fill an area, as opposed to blurring a border."""
    grey = (levels > _NEARLY_PURE) & (levels < 255 - _NEARLY_PURE)
    values = thinned(levels[window(np.logical_and, grey)], 200_000)
    counts = np.bincount(values, minlength=256)
    nearby = np.convolve(counts, np.ones(2 * _SPREAD + 1), "same")
    peaks = [
        level
        for level in np.flatnonzero(nearby > _LEVEL_SHARE * values.size).tolist()
        if counts[level] == counts[level - _SPREAD : level + _SPREAD + 1].max()
    ]
    return (peaks[0], peaks[-1]) if peaks else None


def noisy_labels(levels: Bytes, greys: tuple[int, int] | None) -> Labels:
    """Give each pixel the nearest of the map's levels, which undoes anti-aliasing and noise."""
    low, high = _RAMP_CUTS if greys is None else (greys[0] / 2, (greys[1] + 255) / 2)
    labels = labels_from(levels > int(high), levels < int(np.ceil(low)))
    # Where two levels are close, ringing crosses between them. It comes in specks.
    for label, room in ((BACKGROUND, low), (FOREGROUND, 255 - high)):
        if room < _RINGING:
            labels[(labels == UNKNOWN) & (neighbours(labels == label) >= 7)] = label
            labels[(labels == label) & (neighbours(labels == label) <= 3)] = UNKNOWN
    return labels
