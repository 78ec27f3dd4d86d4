"""Rough masks, from a person or from another tool."""

from functools import partial

import numpy as np

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.files import Photo
from automatte.files.mattes import from_label_map, grey_plane, without_stray_alpha
from automatte.files.raster import Raster
from automatte.files.samples import Samples, to_floats
from automatte.hints.placement import place
from automatte.hints.planes import to_levels

# What PASCAL VOC's palette shows for 255, the border.
_BORDER_COLOUR = (224, 224, 192)


def read_mask(raster: Raster, photo: Photo) -> Floats:
    """The mask in 0..1, at the photo's size."""
    return place(raster, partial(_read, photo=photo), photo, any_scale=True)


def _read(raster: Raster, photo: Photo) -> Floats:
    mask = _unit_range(_plane(without_stray_alpha(raster, photo)))
    if raster.lossy and _was_binary(mask):
        mask = np.rint(mask)
    if not mask.min() < 0.5 < mask.max():
        missing = "foreground" if mask.max() <= 0.5 else "background"
        raise InputError(
            f"Nothing in {raster.name} is marked as {missing}. A mask is white or opaque on the "
            "subject, and black or transparent on the background."
        )
    return mask


def _plane(raster: Raster) -> Samples:
    plane = raster.alpha(below=0.5)
    if plane is not None:
        return plane
    if (plane := grey_plane(raster)) is not None:
        return from_label_map(plane, raster.name)
    # Labelling tools draw a class in one colour on black.
    border = (raster.colour == _BORDER_COLOUR).all(axis=2)
    drawn = raster.colour.any(axis=2) & ~border
    if not drawn.any():
        return np.where(border, np.float32(1), drawn)
    colours = raster.colour[drawn]
    if (colours != colours[0]).any():
        raise InputError(
            f"Cannot use {raster.name}: it has several colours and no transparency. Give a mask "
            "that is white on the subject and black elsewhere, or a cut-out with an alpha channel. "
            "If its channels are a model's classes or proposals, pick one."
        )
    return np.where(border, np.float32(0.5), drawn)


def _unit_range(plane: Samples) -> Floats:
    if plane.dtype.kind == "f":
        return to_floats(plane)
    top = plane.max()
    # Zero and one other number, as in a 0/1 mask.
    if top and np.count_nonzero(plane == top) == np.count_nonzero(plane) < plane.size:
        return np.ascontiguousarray(plane == top, np.float32)
    return to_floats(to_levels(plane) if top <= 255 else plane)


def _was_binary(mask: Floats) -> bool:
    """Whether the outline is sharp, so that any greys are compression noise."""
    inside = mask > 0.5
    outline = np.count_nonzero(inside[1:] != inside[:-1])
    outline += np.count_nonzero(inside[:, 1:] != inside[:, :-1])
    return bool(np.count_nonzero((mask > 0.3) & (mask < 0.7)) < 0.1 * outline)
