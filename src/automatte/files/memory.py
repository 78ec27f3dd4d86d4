"""Images that are already in memory: arrays, tensors and Pillow images."""

import struct
from pathlib import Path
from typing import Any, Protocol, TypeGuard

import numpy as np
from PIL import ExifTags, Image, TiffImagePlugin

from automatte.errors import InputError
from automatte.files.colour import cmyk_to_srgb
from automatte.files.headers import ColourTags, heif_tags, png_tags, refuse_preview
from automatte.files.profiles import CodePoints
from automatte.files.raster import Raster, check_size
from automatte.files.samples import Samples, to_floats, to_full_range

# Bicubic and Lanczos resampling leave floats up to this far outside 0..1, beside a sharp corner.
_OVERSHOOT = 0.35


class ArrayLike(Protocol):
    def __array__(self) -> Any: ...


def is_array(source: object) -> TypeGuard[ArrayLike]:
    """Whether NumPy can take it as an array. A Pillow image says more than its array does."""
    protocols = ("__array__", "__array_interface__", "__array_struct__")
    return not isinstance(source, Image.Image) and any(hasattr(source, each) for each in protocols)


def from_array(source: Any, name: str) -> Raster:
    """Check an array or a tensor, and copy it only if its type has to change."""
    if hasattr(source, "detach") and hasattr(source, "cpu"):
        # NumPy takes no PyTorch tensor that has gradients, is on a GPU or is bfloat16.
        source = source.detach().cpu()
        source = source.float() if source.is_floating_point() else source
    try:
        array = np.asarray(source)
    except (TypeError, RuntimeError) as error:
        raise InputError(f"Cannot use {name}: NumPy cannot read it. {error}") from error
    return Raster(_checked(_channels_last(array, name), name), name)


def from_pillow(image: Image.Image, name: str) -> Raster:
    """Read a Pillow image as its file would be read: upright, with its profile."""
    check_size((image.height, image.width), name)
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        refuse_preview(image.tag_v2, name)
    filename = getattr(image, "filename", None)
    path = Path(filename).absolute() if filename and isinstance(filename, str) else None
    try:
        tags = _colour_tags(image, path)
        image.load()
    except (OSError, LookupError, ValueError, AssertionError, struct.error) as error:
        raise InputError(
            f"Cannot read {name}: its file is cut short, damaged or already closed."
        ) from error
    profile = image.info.get("icc_profile") or tags.profile(name)
    if image.mode == "CMYK":
        pixels, profile = cmyk_to_srgb(np.asarray(image), profile), None
    elif image.mode.startswith("I") or image.mode == "F":
        pixels = np.asarray(image)
        # Pillow has opened 16-bit files as 32-bit integers.
        if image.mode == "I" and pixels.min() >= 0 and pixels.max() < 2**16:
            pixels = pixels.astype(np.uint16)
    else:
        if image.mode == "La":
            image = image.convert("LA")
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        pixels = np.asarray(image.convert(mode + "A" * image.has_transparency_data))
        if image.format == "PNG" and tags.limited_range:
            pixels = to_full_range(np.atleast_3d(pixels))
    dpi = image.info.get("dpi", (0, 0))
    return Raster(
        _checked(pixels, name),
        name,
        path=path,
        profile=profile,
        dpi=(float(dpi[0]), float(dpi[1])) if min(dpi) > 1 else None,
        exif=image.info.get("exif"),
        lossy=image.format in ("JPEG", "MPO", "WEBP", "AVIF", "HEIF"),
    ).turned(image.getexif().get(ExifTags.Base.Orientation, 1))


def _colour_tags(image: Image.Image, path: Path | None) -> ColourTags:
    """Pillow passes on few of these, so they are read from the file while that can be reached."""
    if nclx := image.info.get("nclx_profile"):
        codes = CodePoints(nclx["color_primaries"], nclx["transfer_characteristics"], True)
        return ColourTags(codes)
    read = {"PNG": png_tags, "AVIF": heif_tags}.get(image.format or "")
    stream = getattr(image, "fp", None)
    if read and stream and not stream.closed:
        return read(stream)
    if read and path and path.is_file():
        with path.open("rb") as stream:
            return read(stream)
    if "srgb" in image.info:
        return ColourTags()
    return ColourTags.of_png(image.info.get("gamma", 0), image.info.get("chromaticity", ()))


def _channels_last(array: Samples, name: str) -> Samples:
    shape = array.shape
    while array.ndim > 3 and len(array) == 1:
        array = array[0]
    if array.ndim == 3 and array.shape[2] > 4 and len(array) in (1, 3, 4):
        return np.moveaxis(array, 0, 2)
    if array.ndim == 2 or (array.ndim == 3 and 1 <= array.shape[2] <= 4):
        return array
    advice = "Give (height, width), with any channels first or last."
    if array.ndim > 2:
        advice = "If it holds several images, classes or proposals, pick one by its index."
    raise InputError(f"Cannot use {name}: its shape is {shape}, which is not one image. {advice}")


def _checked(array: Samples, name: str) -> Samples:
    check_size(array.shape, name)
    array = np.atleast_3d(array)
    if array.dtype.kind == "b":
        return array * np.uint8(255)
    if array.dtype.kind == "u" and array.itemsize <= 2:
        return array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype.kind not in "fiu":
        raise InputError(f"Cannot use {name}: its type is {array.dtype}. Give numbers or bool.")
    low, high = float(array.min()), float(array.max())
    if not np.isfinite([low, high]).all():
        raise InputError(f"Cannot use {name}: it holds NaN or infinity. Replace those values.")
    if array.dtype.kind == "f" and low >= -_OVERSHOOT and high <= 1 + _OVERSHOOT:
        return to_floats(array) if low < 0 or high > 1 else array.astype(np.float32, copy=False)
    if low >= 0 and high <= 255 and np.array_equal(levels := array.astype(np.uint8), array):
        return levels
    if array.dtype.kind != "f":
        advice = "Whole numbers must be in 0..255, unless their type is uint16."
    elif low < -_OVERSHOOT and high < 200:
        advice = (
            "Floats must be in 0..1. If these are logits, apply a sigmoid. If they were "
            "normalised for a network, give the picture as it was before."
        )
    else:
        advice = "Floats must be in 0..1. Scale or clip them, for example by dividing by 255."
    raise InputError(f"Cannot use {name}: its values run from {low:.4g} to {high:.4g}. {advice}")
