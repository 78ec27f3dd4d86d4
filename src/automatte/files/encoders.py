"""One encoder for each codec. Unless given a quality, all but JPEG and GIF are lossless."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyvips
from PIL import Image

from automatte.files import formats
from automatte.files.samples import Samples
from automatte.files.vips import MM_PER_INCH, VipsImage, to_vips

_SCREEN_DPI = (72.0, 72.0)

# Efforts are low: on a large photo, higher ones take several times as long and save little.
_VIPS_OPTIONS: dict[formats.Format, dict[str, Any]] = {
    formats.PNG: {"compression": 2, "filter": "up"},
    formats.TIFF: {"compression": "deflate", "level": 2, "resunit": "inch"},
    formats.WEBP: {"lossless": True, "exact": True, "effort": 1, "Q": 20},
    formats.AVIF: {"lossless": True, "effort": 0},
    formats.GIF: {},
}
_LOSSY_OPTIONS: dict[formats.Format, dict[str, Any]] = {
    formats.WEBP: {"smart_subsample": True},
    formats.AVIF: {"subsample_mode": "off", "effort": 2},
}


@dataclass(frozen=True, eq=False)
class Output:
    """All that goes into a file. Nothing else of the photo reaches an encoder."""

    pixels: Samples
    profile: bytes | None = None
    dpi: tuple[float, float] | None = None
    exif: bytes | None = None
    quality: int | None = None
    primaries: tuple[float, ...] | None = None
    """EXR's counterpart of a profile."""


def encode(output: Output, kind: formats.Format) -> bytes:
    """Write a picture whose depth, channels and profile the format can hold."""
    kind.check_shape(output.pixels.shape)
    if kind in _VIPS_OPTIONS:
        return _encode_with_vips(output, kind)
    stream = io.BytesIO()
    _OTHER_WRITERS[kind](output, stream)
    return stream.getvalue()


def _encode_with_vips(output: Output, kind: formats.Format) -> bytes:
    across, down = output.dpi or _SCREEN_DPI
    image = to_vips(output.pixels, output.profile)
    image = image.copy(xres=across / MM_PER_INCH, yres=down / MM_PER_INCH)
    if output.exif:
        _attach_exif(image, output.exif)
    # WebP and AVIF have no place for the resolution but an EXIF block, which libvips makes.
    needs_exif = output.exif or (output.dpi and kind in (formats.WEBP, formats.AVIF))
    keep = pyvips.ForeignKeep.ICC | (pyvips.ForeignKeep.EXIF if needs_exif else 0)
    options = _VIPS_OPTIONS[kind]
    if output.quality:
        options = {"Q": int(output.quality), **_LOSSY_OPTIONS[kind]}
    return bytes(image.write_to_buffer(kind.suffixes[0], keep=keep, **options))


def _attach_exif(image: VipsImage, exif: bytes) -> None:
    # libvips drops each tag that has no field on the image, and makes the fields only on loading.
    carrier = io.BytesIO()
    Image.new("L", (1, 1)).save(carrier, "PNG", exif=exif)
    parsed = pyvips.Image.pngload_buffer(carrier.getvalue())
    for name in parsed.get_fields():
        if name.startswith("exif-"):
            image.set_type(parsed.get_typeof(name), name, parsed.get(name))


def to_pillow(output: Output) -> Image.Image:
    return Image.fromarray(output.pixels[..., 0] if output.pixels.shape[2] == 1 else output.pixels)


def _write_jpeg(output: Output, stream: io.BytesIO) -> None:
    # libvips leaves out the JFIF header, where most programs look for the resolution.
    to_pillow(output).save(
        stream,
        "JPEG",
        quality=int(output.quality or 95),
        subsampling="4:4:4",
        dpi=output.dpi or _SCREEN_DPI,
        icc_profile=output.profile,
        exif=output.exif or b"",
    )


def _write_bmp(output: Output, stream: io.BytesIO) -> None:
    to_pillow(output).save(stream, "BMP", dpi=output.dpi or _SCREEN_DPI)


def _write_heic(output: Output, stream: io.BytesIO) -> None:
    channels = output.pixels.shape[2]
    mode = {1: "L", 3: "RGB", 4: "RGBA"}[channels] + ";16" * (output.pixels.itemsize == 2)
    image = formats.HEIC.codec().from_bytes(
        mode, output.pixels.shape[1::-1], output.pixels.tobytes()
    )
    if output.profile:
        image.info["icc_profile"] = output.profile
    # Matrix 0 stores RGB itself, with no rounding through YCbCr.
    colour = {"chroma": 444, "matrix_coefficients": 6 if output.quality else 0}
    colour = colour if channels > 1 else {}
    image.save(stream, quality=int(output.quality or -1), exif=output.exif, **colour)


def _write_exr(output: Output, stream: io.BytesIO) -> None:
    exr, pixels = formats.EXR.codec(), output.pixels
    names = {1: "Y", 3: "RGB", 4: "RGBA"}[pixels.shape[2]]
    planes = {name: np.array(pixels[..., index]) for index, name in enumerate(names)}
    if "A" in planes:
        # EXR colours are premultiplied.
        for name in "RGB":
            planes[name] *= planes["A"]
    header = {"compression": exr.ZIP_COMPRESSION, "type": exr.scanlineimage}
    if output.primaries:
        header["chromaticities"] = output.primaries
    exr.File(header, planes).write(stream)


_OTHER_WRITERS = {
    formats.JPEG: _write_jpeg,
    formats.BMP: _write_bmp,
    formats.HEIC: _write_heic,
    formats.EXR: _write_exr,
}
