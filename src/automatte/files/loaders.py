"""Loading with libvips, and telling damaged pixels from a harmless flaw in the file.

Its `fail_on` levels cannot: "error" passes a JPEG that has lost a block and refuses a TIFF with
one bad tag, and "warning" refuses many sound JPEGs and overlooks the last rows.
"""

import os
import re
import struct
import threading
from pathlib import Path

import pyvips
from PIL.ExifTags import Base

from automatte.files import formats
from automatte.files.samples import Samples
from automatte.files.vips import VipsImage, from_vips

Encoded = Path | bytes

_LOADERS = {
    formats.PNG: "pngload_source",
    formats.JPEG: "jpegload_source",
    formats.TIFF: "tiffload_source",
    formats.WEBP: "webpload_source",
    formats.AVIF: "heifload_source",
    formats.GIF: "gifload_source",
}
_LOST_DATA = re.compile("Corrupt JPEG data|Inconsistent progression")
_BAD_TAG = re.compile(r'Bad value (\d+) for "(Orientation|ResolutionUnit)" tag')
_END_OF_JPEG = b"\xff\xd9"
# The codecs complain into one buffer for the whole process.
_ONE_AT_A_TIME = threading.Lock()


def load_header(file: Encoded, kind: formats.Format, fail_on: str = "none") -> VipsImage:
    """The image, whose pixels are not read until they are used."""
    if isinstance(file, Path):
        source = pyvips.Source.new_from_file(os.fsencode(file))
    else:
        source = pyvips.Source.new_from_memory(file)
    # libtiff's limit of 50 MB is too little for one large strip, or for Photoshop's layers.
    options = {"unlimited": True} if kind is formats.TIFF else {}
    load = getattr(pyvips.Image, _LOADERS[kind])
    return load(source, access="sequential", fail_on=fail_on, **options)


def load_pixels(file: Encoded, kind: formats.Format) -> Samples:
    """All of the pixels, or a `pyvips.Error` if any are lost."""
    try:
        return _load(file, kind)
    except pyvips.Error as error:
        unended, bad_tags = "premature end of JPEG" in error.detail, _BAD_TAG.findall(error.detail)
        if not (unended or bad_tags):
            raise
    data = file.read_bytes() if isinstance(file, Path) else file
    if kind is formats.JPEG:
        return _load(data + _END_OF_JPEG, kind, must_be_silent=True)
    # 1 is upright, and no unit: what viewers assume when these tags make no sense.
    layout = ("<" if data.startswith(b"II") else ">") + ("HHQH" if b"+" in data[:4] else "HHIH")
    for value, tag in set(bad_tags):
        bad, good = (struct.pack(layout, Base[tag], 3, 1, each) for each in (int(value), 1))
        data = data.replace(bad, good)
    return _load(data, kind)


def _load(file: Encoded, kind: formats.Format, must_be_silent: bool = False) -> Samples:
    with _ONE_AT_A_TIME:
        _take_complaints()
        image = load_header(file, kind, fail_on="error")
        # Stray bytes in a JPEG's header do no harm. They are reported again with the pixels.
        of_header = _take_complaints()
        in_lab = image.interpretation in ("lab", "labs", "labq")
        pixels = from_vips(image.colourspace("srgb") if in_lab else image)
        complaints = _take_complaints()
    if (must_be_silent and complaints) or (_LOST_DATA.search(complaints) and not of_header):
        raise pyvips.Error("some pixels are lost", complaints)
    return pixels


def _take_complaints() -> str:
    # Making an error empties the buffer into it.
    return str(pyvips.Error("").detail)
