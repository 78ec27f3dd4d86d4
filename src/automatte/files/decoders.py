"""One decoder for each codec. Opening reads the header only, so size is checked before pixels."""

import io
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import numpy as np
import pyvips
from PIL import AvifImagePlugin, BmpImagePlugin

from automatte.errors import InputError
from automatte.files import formats
from automatte.files.colour import cmyk_to_srgb
from automatte.files.framing import Frame
from automatte.files.headers import ColourTags, heif_tags, png_tags, tiff_selections
from automatte.files.loaders import Encoded, load_header, load_pixels
from automatte.files.memory import from_pillow
from automatte.files.profiles import make_profile
from automatte.files.raster import Raster, check_size, is_sideways
from automatte.files.samples import Samples, spread, to_full_range, unpremultiplied
from automatte.files.vips import MM_PER_INCH, VipsImage, field, refuse_forked_process

Stream = IO[bytes]
_DAMAGE = (
    *(pyvips.Error, struct.error, EOFError, LookupError, OSError, OverflowError),
    *(RuntimeError, SyntaxError, TypeError, ValueError),
)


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
    if raster.pixels.dtype.kind != "f":
        return raster
    if not np.isfinite(raster.pixels).all():
        raise InputError(f"Cannot use {name}: it holds NaN or infinity. Replace those values.")
    white = _stored_white(raster)
    if white == 1:
        return raster
    pixels = raster.pixels / np.float32(white)
    if pixels.shape[2] % 2 == 0 and raster.pixels[..., -1].max() <= 1:
        pixels[..., -1] = raster.pixels[..., -1]
    return replace(raster, pixels=pixels, linear=False, stored_white=white)


def _stored_white(raster: Raster) -> int:
    """255 or 65535 if a float file holds the levels of an integer one, and otherwise 1."""
    top, sample = float(raster.colour.max()), spread(raster.colour)
    if top <= 16:
        return 1
    # Light beyond white is for highlights, or else for EXR. It does not come in whole numbers.
    bright = not raster.linear and np.quantile(sample, 0.95) > 16
    if not (bright or np.array_equal(sample, np.rint(sample))):
        return 1
    return next((white for white in (255, 65535) if white / 16 < top <= 1.25 * white), 1)


@contextmanager
def open_image(file: Encoded, name: str) -> Iterator[Opened]:
    """Read the header. A codec's failure, here or in the block, becomes an `InputError`."""
    with file.open("rb") if isinstance(file, Path) else io.BytesIO(file) as stream:
        kind = formats.format_of(stream.read(formats.SIGNATURE_LENGTH), name)
        stream.seek(0)
        try:
            if kind in _OTHER_OPENERS:
                opened = _OTHER_OPENERS[kind](stream, name)
            else:
                opened = _open_with_vips(stream, file, kind, name)
            check_size(opened.shape, name)
            yield opened
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"Cannot read {name}: this {kind.name} file is cut short, damaged or of a kind "
                "that is not supported. Copy or export it again."
            ) from error


def _open_with_vips(stream: Stream, file: Encoded, kind: formats.Format, name: str) -> Opened:
    selections = tiff_selections(stream, name) if kind is formats.TIFF else []
    tags = _TAG_READERS[kind](stream) if kind in _TAG_READERS else ColourTags()
    header = load_header(file, kind)
    orientation = field(header, "orientation", 1)

    def decode_pixels() -> Raster:
        if tags.monochrome and tags.codes is None:
            # Only the compressed data gives the range, and only Pillow's decoder heeds it.
            stream.seek(0)
            return from_pillow(AvifImagePlugin.AvifImageFile(stream), name)
        pixels = load_pixels(file, kind)
        if any(selections):
            pixels = np.delete(pixels, np.flatnonzero(selections) - len(selections), axis=2)
        if pixels.dtype.kind == "f":
            pixels = pixels.astype(np.float32, copy=False)
        elif pixels.dtype not in (np.uint8, np.uint16):
            raise InputError(
                f"Cannot use {name}: its samples are {pixels.dtype}. "
                "Save it as unsigned 8-bit or 16-bit, or as float."
            )
        if kind is formats.AVIF:
            pixels = _from_heif(pixels, field(header, "bits-per-sample"), tags, tags.monochrome)
        elif tags.limited_range:
            pixels = to_full_range(pixels)
        profile = field(header, "icc-profile-data") or tags.profile(name)
        if header.interpretation == "cmyk":
            pixels, profile = cmyk_to_srgb(pixels, profile), None
        elif header.interpretation in ("b-w", "grey16") and kind is formats.TIFF and selections:
            pixels = pixels[..., :2]
        # A TIFF file is itself laid out as an EXIF block.
        exif = file if kind is formats.TIFF else field(header, "exif-data")
        raster = Raster(
            pixels[..., :4], name, profile=profile, dpi=_dpi(header), exif=exif, lossy=kind.lossy
        )
        return raster.turned(orientation)

    stored = (header.height, header.width)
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


def _from_heif(pixels: Samples, bits: int, tags: ColourTags, grey: bool) -> Samples:
    """Finish what libheif leaves undone."""
    if bits > 8:
        # 10 or 12 bits come shifted to the top of 16, and opaque must be 65535.
        pixels = pixels | pixels >> bits
    if grey and tags.limited_range:
        pixels = to_full_range(pixels)
    return unpremultiplied(pixels) if tags.premultiplied and pixels.shape[2] % 2 == 0 else pixels


def _open_bmp(stream: Stream, name: str) -> Opened:
    # Image.open would apply Pillow's own pixel limit, which is lower than ours.
    image = BmpImagePlugin.BmpImageFile(stream)
    return Opened((image.height, image.width), lambda: from_pillow(image, name))


def _open_heic(stream: Stream, name: str) -> Opened:
    # libheif turns the picture upright itself.
    image = formats.HEIC.codec().open_heif(stream, convert_hdr_to_8bit=False)

    def decode_pixels() -> Raster:
        pixels, tags = np.atleast_3d(np.array(image)), heif_tags(stream)
        pixels = _from_heif(pixels, image.info["bit_depth"], tags, pixels.shape[2] < 3)
        profile = image.info.get("icc_profile") or tags.profile(name)
        return Raster(pixels, name, profile=profile, exif=image.info.get("exif"), lossy=True)

    return Opened(image.size[::-1], decode_pixels)


def _open_exr(stream: Stream, name: str) -> Opened:
    exr = formats.EXR.codec()
    header = dict(exr.File(stream, header_only=True).header())
    data, display = (_window(*header[key]) for key in ("dataWindow", "displayWindow"))
    check_size(data.shape, name)

    def decode_pixels() -> Raster:
        stream.seek(0)
        channels = exr.File(stream, separate_channels=True).channels()
        for wanted in ("RGBA", "RGB", "YA", "Y", "A"):
            if set(wanted) <= set(channels) and "RY" not in channels:
                break
        else:
            raise InputError(
                f"Cannot use {name}: its channels are {', '.join(channels)}. "
                "Export it with R, G and B channels, or Y alone."
            )
        pixels = np.stack([channels[key].pixels for key in wanted], axis=2, dtype=np.float32)
        # The picture is the display window. The data may overrun it, or leave part of it empty.
        shown = replace(display, top=display.top - data.top, left=display.left - data.left)
        pixels = shown.take(pixels)
        if wanted in ("RGBA", "YA"):
            pixels = unpremultiplied(pixels)
        primaries = header.get("chromaticities")
        profile = primaries and make_profile(primaries, None)
        return Raster(pixels, name, profile=profile, linear=True, primaries=primaries)

    return Opened(display.shape, decode_pixels)


def _window(first: Sequence[int], last: Sequence[int]) -> Frame:
    left, top, right, bottom = map(int, (*first, *last))
    return Frame(top, left, bottom - top + 1, right - left + 1)


_OTHER_OPENERS = {formats.BMP: _open_bmp, formats.HEIC: _open_heic, formats.EXR: _open_exr}
_TAG_READERS = {formats.PNG: png_tags, formats.AVIF: heif_tags}
