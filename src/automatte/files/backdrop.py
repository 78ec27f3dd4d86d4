"""The colour or picture that goes behind a subject."""

import os

import numpy as np

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.files.colour import Colour, convert, read_colour
from automatte.files.photo import ImageSource, Photo, read_photo
from automatte.files.samples import resize_plane, to_floats

Background = Colour | ImageSource


def read_background(background: Background) -> Photo:
    """Read a picture, or a colour as a picture of one pixel. Text is a colour before a path."""
    is_triple = isinstance(background, np.ndarray) and background.ndim == 1
    if not (is_triple or isinstance(background, str | tuple | list)):
        return read_photo(background, "background")  # type: ignore[arg-type]
    try:
        return Photo(read_colour(background, "The background").reshape(1, 1, 3))  # type: ignore[arg-type]
    except InputError as error:
        if not isinstance(background, str):
            raise
        if not os.path.lexists(background):
            raise InputError(
                f"The background {background!r} is neither an opaque colour nor a file. Give a "
                "name such as white, a code such as #ff8800, or the path of an image."
            ) from error
    return read_photo(background, "background")


def over(foreground: Floats, alpha: Floats, backdrop: Floats) -> Floats:
    """Lay straight colours over a backdrop. Where alpha is 0 or 1, the colour is exact."""
    weight = alpha[..., None]
    blend: Floats = weight * foreground + (1 - weight) * backdrop
    return blend


def fit_backdrop(backdrop: Photo, shape: tuple[int, int], profile: bytes | None) -> Floats:
    """Scale the backdrop to cover `shape`, centred, in the colours of `profile`."""
    rgb = backdrop.exposed(backdrop.rgb)
    if backdrop.opacity is not None:
        rgb = over(rgb, backdrop.opacity, np.ones(3, np.float32))
    converted = rgb
    if backdrop.profile != profile:
        converted = to_floats(convert(rgb, backdrop.profile, profile))
        # A profile's rounding must not tint a pure white or black backdrop.
        for pure in (0, 1):
            converted[(rgb == pure).all(axis=2)] = pure
    if backdrop.shape in ((1, 1), shape):
        return np.broadcast_to(converted, (*shape, 3))
    height, width = backdrop.shape
    scale = min(height / shape[0], width / shape[1])
    top, left = max(height - scale * shape[0], 0) / 2, max(width - scale * shape[1], 0) / 2
    fitted = np.empty((*shape, 3), np.float32)
    for channel in range(3):
        box = (left, top, width - left, height - top)
        fitted[..., channel] = resize_plane(converted[..., channel], shape, box)
    return fitted
