"""One encoder for each codec. Every format but JPEG and GIF is written without loss."""

import io
from typing import Any

import numpy as np
import pyvips
from PIL import Image

from automatte.errors import InputError
from automatte.files import formats
from automatte.files.raster import Raster, size_text
from automatte.files.vips import MM_PER_INCH, VipsImage, to_vips

_SCREEN_DPI = (72.0, 72.0)

# Efforts are low: on a large photo, higher ones take several times as long and save little.
_VIPS_OPTIONS: dict[formats.Format, dict[str, Any]] = {
    formats.PNG: {"compression": 2, "filter": "up"},
    formats.JPEG: {"Q": 95, "subsample_mode": "off"},
    formats.TIFF: {"compression": "deflate", "level": 2, "resunit": "inch"},
    formats.WEBP: {"lossless": True, "exact": True, "effort": 1, "Q": 20},
    formats.AVIF: {"lossless": True, "effort": 0},
    formats.GIF: {},
}


def encode(raster: Raster, kind: formats.Format) -> bytes:
    """Write a raster whose depth, channels and profile the format can hold."""
    if max(raster.shape) > kind.longest_side:
        raise InputError(
            f"The picture is {size_text(raster.shape)}, and {kind.name} holds at most "
            f"{kind.longest_side} pixels on a side. Save as .png or .tif."
        )
    if kind in _VIPS_OPTIONS:
        return _encode_with_vips(raster, kind)
    stream = io.BytesIO()
    _OTHER_WRITERS[kind](raster, stream)
    return stream.getvalue()


def _encode_with_vips(raster: Raster, kind: formats.Format) -> bytes:
    across, down = raster.dpi or _SCREEN_DPI
    image = to_vips(raster.pixels, raster.profile)
    image = image.copy(xres=across / MM_PER_INCH, yres=down / MM_PER_INCH)
    if raster.exif:
        _attach_exif(image, raster.exif)
    # WebP and AVIF have no place for the resolution but an EXIF block, which libvips makes.
    needs_exif = raster.exif or (raster.dpi and kind in (formats.WEBP, formats.AVIF))
    keep = pyvips.ForeignKeep.ICC | (pyvips.ForeignKeep.EXIF if needs_exif else 0)
    return bytes(image.write_to_buffer(kind.suffixes[0], keep=keep, **_VIPS_OPTIONS[kind]))


def _attach_exif(image: VipsImage, exif: bytes) -> None:
    # libvips drops each tag that has no field on the image, and makes the fields only on loading.
    carrier = io.BytesIO()
    Image.new("L", (1, 1)).save(carrier, "PNG", exif=exif)
    parsed = pyvips.Image.pngload_buffer(carrier.getvalue())
    for name in parsed.get_fields():
        if name.startswith("exif-"):
            image.set_type(parsed.get_typeof(name), name, parsed.get(name))


def _write_bmp(raster: Raster, stream: io.BytesIO) -> None:
    pixels = raster.pixels[..., 0] if raster.pixels.shape[2] == 1 else raster.pixels
    Image.fromarray(pixels).save(stream, "BMP", dpi=raster.dpi or _SCREEN_DPI)


def _write_heic(raster: Raster, stream: io.BytesIO) -> None:
    channels = raster.pixels.shape[2]
    mode = {1: "L", 3: "RGB", 4: "RGBA"}[channels] + ";16" * (raster.pixels.itemsize == 2)
    image = formats.HEIC.codec().from_bytes(mode, raster.shape[::-1], raster.pixels.tobytes())
    if raster.profile:
        image.info["icc_profile"] = raster.profile
    # Matrix 0 stores RGB itself, with no rounding through YCbCr.
    colour = {"chroma": 444, "matrix_coefficients": 0} if channels > 1 else {}
    image.save(stream, quality=-1, exif=raster.exif, **colour)


def _write_exr(raster: Raster, stream: io.BytesIO) -> None:
    exr, pixels = formats.EXR.codec(), raster.pixels
    names = {1: "Y", 3: "RGB", 4: "RGBA"}[pixels.shape[2]]
    planes = {name: np.array(pixels[..., index]) for index, name in enumerate(names)}
    if "A" in planes:
        # EXR colours are premultiplied.
        for name in "RGB":
            planes[name] *= planes["A"]
    exr.File({"compression": exr.ZIP_COMPRESSION, "type": exr.scanlineimage}, planes).write(stream)


_OTHER_WRITERS = {formats.BMP: _write_bmp, formats.HEIC: _write_heic, formats.EXR: _write_exr}
