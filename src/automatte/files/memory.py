"""Images that are already in memory: arrays and Pillow images."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from automatte.errors import InputError
from automatte.files.colour import cmyk_to_srgb
from automatte.files.raster import Raster, check_size
from automatte.files.samples import Samples

# Arithmetic on floats can leave them just outside 0..1.
_ROUNDING = 1e-3


def from_array(array: Samples, name: str) -> Raster:
    """Check an array, and copy it only if its type has to change."""
    return Raster(_checked(np.asarray(array), name), name)


def from_pillow(image: Image.Image, name: str) -> Raster:
    """Read a Pillow image as its file would be read: upright, with its profile."""
    check_size((image.height, image.width), name)
    try:
        image.load()
    except (OSError, ValueError, AssertionError) as error:
        raise InputError(
            f"Cannot read {name}: its file is cut short, damaged or already closed."
        ) from error
    profile = image.info.get("icc_profile")
    if image.mode == "CMYK":
        pixels, profile = cmyk_to_srgb(np.asarray(image), profile), None
    elif image.mode.startswith("I") or image.mode == "F":
        pixels = np.asarray(image)
        # Pillow has opened 16-bit files as 32-bit integers.
        if image.mode == "I" and pixels.min() >= 0 and pixels.max() < 2**16:
            pixels = pixels.astype(np.uint16)
    else:
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        pixels = np.asarray(image.convert(mode + "A" * image.has_transparency_data))
    exif, filename = image.getexif(), getattr(image, "filename", None)
    dpi = image.info.get("dpi", (0, 0))
    return Raster(
        _checked(pixels, name),
        name,
        path=Path(filename).absolute() if filename and isinstance(filename, str) else None,
        profile=profile,
        dpi=(float(dpi[0]), float(dpi[1])) if min(dpi) > 1 else None,
        exif=image.info.get("exif"),
        lossy=image.format in ("JPEG", "MPO", "WEBP", "AVIF", "HEIF"),
    ).turned(exif.get(ExifTags.Base.Orientation, 1))


def _checked(array: Samples, name: str) -> Samples:
    if array.ndim not in (2, 3) or (array.ndim == 3 and not 1 <= array.shape[2] <= 4):
        raise InputError(
            f"Cannot use {name}: its shape is {array.shape}. Give (height, width), or "
            "(height, width, channels) for grey, RGB or RGBA."
        )
    check_size(array.shape, name)
    array = np.atleast_3d(array)
    if array.dtype.kind == "b":
        return array * np.uint8(255)
    if array.dtype.kind == "u" and array.itemsize <= 2:
        return array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype.kind != "f":
        raise InputError(
            f"Cannot use {name}: its type is {array.dtype}. Give uint8, uint16, bool, or float in "
            "0..1. For whole numbers in 0..255, call .astype('uint8')."
        )
    low, high = float(array.min()), float(array.max())
    if not np.isfinite([low, high]).all():
        raise InputError(f"Cannot use {name}: it holds NaN or infinity. Replace those values.")
    if low < -_ROUNDING or high > 1 + _ROUNDING:
        raise InputError(
            f"Cannot use {name}: its values run from {low:.4g} to {high:.4g}, and floats must be "
            "in 0..1. Scale or clip them, for example by dividing by 255."
        )
    return array.astype(np.float32, copy=False)
