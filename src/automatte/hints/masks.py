"""Rough masks, from a person or from another tool."""

import numpy as np

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.files.photo import grey_plane
from automatte.files.raster import Raster
from automatte.files.samples import Samples, resize_plane, to_floats
from automatte.hints.planes import to_levels


def read_mask(raster: Raster, shape: tuple[int, int]) -> Floats:
    """The mask in 0..1, at the photo's `shape`."""
    mask = _unit_range(_plane(raster))
    if raster.lossy and _was_binary(mask):
        mask = np.rint(mask)
    if raster.shape != shape:
        mask = resize_plane(mask, shape)
    if not mask.min() < 0.5 < mask.max():
        missing = "foreground" if mask.max() <= 0.5 else "background"
        raise InputError(
            f"Nothing in {raster.name} is marked as {missing}. A mask is white or opaque on the "
            "subject, and black or transparent on the background."
        )
    return mask


def _plane(raster: Raster) -> Samples:
    plane = raster.alpha(below=0.5)
    if plane is None:
        plane = grey_plane(raster)
    if plane is not None:
        return plane
    # Labelling tools draw a class in one colour on black.
    drawn: Samples = raster.colour.max(axis=2) > 0
    colours = raster.colour[drawn]
    if (colours != colours[0]).any():
        raise InputError(
            f"Cannot use {raster.name}: it has several colours and no transparency. Give a mask "
            "that is white on the subject and black elsewhere, or a cut-out with an alpha channel."
        )
    return drawn.astype(np.float32)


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
