"""One decoder for each codec. Opening reads the header only, so size is checked before pixels."""

import io
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyvips
from PIL import BmpImagePlugin

from automatte.errors import InputError
from automatte.files import formats
from automatte.files.colour import cmyk_to_srgb
from automatte.files.memory import from_pillow
from automatte.files.raster import Raster, check_size, is_sideways
from automatte.files.samples import Samples
from automatte.files.vips import MM_PER_INCH, VipsImage, field, from_vips, refuse_forked_process

Encoded = Path | bytes


@dataclass(frozen=True)
class Opened:
    shape: tuple[int, int]
    """Height and width, once upright."""
    decode: Callable[[], Raster]


def decode(file: Encoded, name: str) -> Raster:
    """Read a whole file, upright."""
    refuse_forked_process()
    with open_image(file, name) as opened:
        raster = opened.decode()
    if raster.pixels.dtype.kind == "f" and not np.isfinite(raster.pixels).all():
        raise InputError(f"Cannot use {name}: it holds NaN or infinity. Replace those values.")
    return raster


@contextmanager
def open_image(file: Encoded, name: str) -> Iterator[Opened]:
    """Read the header. A codec's failure, here or in the block, becomes an `InputError`."""
    with file.open("rb") if isinstance(file, Path) else io.BytesIO(file) as stream:
        kind = formats.format_of(stream.read(formats.SIGNATURE_LENGTH), name)
        stream.seek(0)
        try:
            if kind in _VIPS_LOADERS:
                opened = _open_with_vips(file, kind, name)
            else:
                opened = _OTHER_OPENERS[kind](stream, name)
            check_size(opened.shape, name)
            yield opened
        except InputError:
            raise
        except (pyvips.Error, OSError, EOFError, RuntimeError, SyntaxError, ValueError) as error:
            raise InputError(
                f"Cannot read {name}: this {kind.name} file is cut short, damaged or of a kind "
                "that is not supported. Copy or export it again."
            ) from error


_VIPS_LOADERS = {
    formats.PNG: "pngload_source",
    formats.JPEG: "jpegload_source",
    formats.TIFF: "tiffload_source",
    formats.WEBP: "webpload_source",
    formats.AVIF: "heifload_source",
    formats.GIF: "gifload_source",
}


def _open_with_vips(file: Encoded, kind: formats.Format, name: str) -> Opened:
    if isinstance(file, Path):
        source = pyvips.Source.new_from_file(os.fsencode(file))
    else:
        source = pyvips.Source.new_from_memory(file)
    load = getattr(pyvips.Image, _VIPS_LOADERS[kind])
    image = load(source, access="sequential", fail_on="error")
    orientation = field(image, "orientation", 1)

    def decode_pixels() -> Raster:
        in_lab = image.interpretation in ("lab", "labs", "labq")
        pixels = from_vips(image.colourspace("srgb") if in_lab else image)
        if pixels.dtype.kind == "f":
            pixels = pixels.astype(np.float32, copy=False)
        elif pixels.dtype not in (np.uint8, np.uint16):
            raise InputError(
                f"Cannot use {name}: its samples are {pixels.dtype}. "
                "Save it as unsigned 8-bit or 16-bit, or as float."
            )
        if kind is formats.AVIF:
            pixels = _filled(pixels, field(image, "bits-per-sample"))
        profile = field(image, "icc-profile-data")
        if image.interpretation == "cmyk":
            pixels, profile = cmyk_to_srgb(pixels, profile), None
        # A TIFF file is itself laid out as an EXIF block.
        exif = file if kind is formats.TIFF else field(image, "exif-data")
        raster = Raster(
            pixels[..., :4], name, profile=profile, dpi=_dpi(image), exif=exif, lossy=kind.lossy
        )
        return raster.turned(orientation)

    stored = (image.height, image.width)
    return Opened(stored[::-1] if is_sideways(orientation) else stored, decode_pixels)


def _dpi(image: VipsImage) -> tuple[float, float] | None:
    # libvips reports one pixel to the millimetre where it has found no resolution.
    if image.xres != 1:
        return image.xres * MM_PER_INCH, image.yres * MM_PER_INCH
    # For WebP and AVIF it leaves the EXIF tags as text, such as "300/1 (300, Rational, ...)".
    tags = [field(image, f"exif-ifd0-{axis}Resolution", "") for axis in "XY"]
    across, down = (re.match(r"([1-9]\d*)/([1-9]\d*)", tag) for tag in tags)
    if not (across and down):
        return None
    units_per_inch = 2.54 if field(image, "exif-ifd0-ResolutionUnit", "").startswith("3") else 1
    x, y = (units_per_inch * int(ratio[1]) / int(ratio[2]) for ratio in (across, down))
    return x, y


def _filled(pixels: Samples, bits: int) -> Samples:
    """Stretch 10 or 12 bits, which come shifted to the top of 16, so that opaque is 65535."""
    return pixels | pixels >> bits if bits > 8 else pixels


def _open_bmp(stream: io.BufferedIOBase, name: str) -> Opened:
    # Image.open would apply Pillow's own pixel limit, which is lower than ours.
    image = BmpImagePlugin.BmpImageFile(stream)  # type: ignore[arg-type]
    return Opened((image.height, image.width), lambda: from_pillow(image, name))


def _open_heic(stream: io.BufferedIOBase, name: str) -> Opened:
    # libheif turns the picture upright itself.
    image = formats.HEIC.codec().open_heif(stream, convert_hdr_to_8bit=False)

    def decode_pixels() -> Raster:
        pixels = _filled(np.atleast_3d(np.array(image)), image.info["bit_depth"])
        profile, exif = image.info.get("icc_profile"), image.info.get("exif")
        return Raster(pixels, name, profile=profile, exif=exif, lossy=True)

    return Opened(image.size[::-1], decode_pixels)


def _open_exr(stream: io.BufferedIOBase, name: str) -> Opened:
    exr = formats.EXR.codec()
    first, last = exr.File(stream, header_only=True).header()["dataWindow"]
    width, height = (int(last[axis]) - int(first[axis]) + 1 for axis in (0, 1))

    def decode_pixels() -> Raster:
        stream.seek(0)
        channels = exr.File(stream, separate_channels=True).channels()
        for wanted in ("RGBA", "RGB", "YA", "Y", "A"):
            if set(wanted) <= set(channels):
                break
        else:
            raise InputError(
                f"Cannot use {name}: its channels are {', '.join(channels)}. "
                "Export it with R, G and B channels, or Y."
            )
        pixels = np.stack([channels[key].pixels for key in wanted], axis=2, dtype=np.float32)
        if wanted in ("RGBA", "YA"):
            # EXR colours are premultiplied.
            colour, alpha = pixels[..., :-1], pixels[..., -1:]
            np.divide(colour, alpha, out=colour, where=alpha > 0)
        return Raster(pixels, name, linear=True)

    return Opened((height, width), decode_pixels)


_OTHER_OPENERS = {formats.BMP: _open_bmp, formats.HEIC: _open_heic, formats.EXR: _open_exr}
