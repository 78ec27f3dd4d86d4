"""Finding the one plane that a matte, a mask or a trimap means, however it was saved."""

from dataclasses import replace

import numpy as np

from automatte.arrays import Flags, Floats, labels_from
from automatte.errors import InputError
from automatte.files.photo import ImageSource, Photo, as_raster
from automatte.files.raster import Raster, size_text
from automatte.files.samples import Samples, quantise, spread, to_floats

# How far the channels of a grey picture may drift apart in lossy compression, out of 255.
_TINT = 24
_BORDER, _MOST_CLASSES = 255, 100


def read_matte(
    source: ImageSource, shape: tuple[int, int] | None = None, argument: str = "matte"
) -> Floats:
    """Read a grey image, or the alpha channel of a cut-out, as (H, W) in 0..1."""
    raster = as_raster(source, argument)
    if shape is not None and raster.shape != tuple(shape):
        raise InputError(
            f"Cannot use {raster.name}: its size is {size_text(raster.shape)} and must be "
            f"{size_text(shape)}. Give images of the same size."
        )
    raster = without_stray_alpha(raster)
    plane = raster.alpha()
    if plane is None:
        plane = grey_plane(raster)
        if plane is None:
            raise InputError(
                f"Cannot use {raster.name}: it is in colour and has no transparency. "
                "Give a grey image, or a cut-out with an alpha channel."
            )
        plane = from_label_map(plane, raster.name)
    return to_floats(plane)


def grey_plane(raster: Raster) -> Samples | None:
    """The (H, W) grey values, or `None` if the raster is in colour."""
    colour = raster.colour
    if colour.shape[2] == 1:
        return colour[..., 0]
    green = colour[..., 1]
    for other in (colour[..., 0], colour[..., 2]):
        if not np.array_equal(green, other):
            tint = np.maximum(green, other) - np.minimum(green, other)
            if quantise(tint.max(keepdims=True), 8).item() > _TINT:
                return None
    return green


def without_stray_alpha(raster: Raster, photo: Photo | None = None) -> Raster:
    """Make a mask that is drawn on black opaque, where turning or moving it has left gaps."""
    alpha = raster.alpha()
    if alpha is None or not _is_drawn_on_black(raster, photo):
        return raster
    return replace(raster, pixels=raster.colour * (to_floats(alpha) >= 0.5)[..., None])


def _is_drawn_on_black(raster: Raster, photo: Photo | None) -> bool:
    sample = replace(raster, pixels=to_floats(spread(raster.pixels)))
    solid = sample.pixels[..., -1] >= 0.5
    levels = sample.colour.max(axis=2)[solid]
    if not levels.size:
        return False
    black, full = levels <= levels.max() / 16, levels >= levels.max() * 15 / 16
    if black.all() or not black.any():
        return False
    if grey_plane(sample) is None:
        if np.ptp(sample.colour[solid][~black], axis=0).any():
            return False
    elif solid.mean() > 0.99:
        return True
    if black.mean() < 0.05 or (black | full).mean() < 0.7:
        return False
    # What is left may be the cut-out of a black and white subject, which looks like its photo.
    if photo is None or solid.mean() > 0.9:
        return bool(solid.mean() > 0.5)
    rows, columns = (
        (at * whole / part).astype(int)
        for at, whole, part in zip(np.nonzero(solid), photo.shape, solid.shape, strict=True)
    )
    return bool(np.median(np.abs(photo.rgb[rows, columns].max(axis=1) - levels)) > 0.05)


def from_label_map(plane: Samples, name: str) -> Samples:
    """Turn class numbers (0 backdrop, 1 subject, 255 border) into black, white and grey.

    Any other plane comes back as it is.
    """
    if plane.dtype.kind == "f" or (top := plane.max()) not in (1, _BORDER):
        return plane
    if top == 1:
        return plane.astype(np.uint8) * np.uint8(255)
    sample = spread(plane, 512)
    between = sample[(sample > 0) & (sample < _BORDER)]
    if not between.size or between.max() >= _MOST_CLASSES:
        return plane
    backdrop, border = plane == 0, plane == _BORDER
    classes = ~(backdrop | border)
    area, border_area = np.count_nonzero(classes), np.count_nonzero(border)
    flat = np.count_nonzero(classes[:, 1:] & (plane[:, 1:] == plane[:, :-1]))
    outer = _contact(border, backdrop)
    # A class fills an area, unlike noise. In a trimap the grey keeps white away from black.
    if flat <= max(0.75 * area, 0.05 * border_area) or outer <= 0.1 * _contact(border, classes):
        return plane
    numbers = np.flatnonzero(np.bincount(plane[classes]))
    if numbers[-1] > 2 and (area < border_area or outer < _contact(classes, backdrop)):
        return plane
    if len(numbers) > 1:
        raise InputError(
            f"Cannot use {name}: it is a label map of several classes "
            f"({', '.join(map(str, numbers))}). Give a mask of the one to keep."
        )
    return labels_from(classes, backdrop)


def _contact(first: Flags, second: Flags) -> int:
    """The length of the boundary between two regions."""
    pairs = ((first, second), (second, first))
    return sum(
        int(np.count_nonzero(a[1:] & b[:-1]) + np.count_nonzero(a[:, 1:] & b[:, :-1]))
        for a, b in pairs
    )
