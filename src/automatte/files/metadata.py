"""Camera data, without anything that could hold a picture of the removed scene."""

import struct
from pathlib import Path

from PIL import Image
from PIL.ExifTags import IFD, Base

from automatte.errors import InputError
from automatte.files.photo import Photo

_MAIN_TAGS = (
    Base.Artist,
    Base.Copyright,
    Base.DateTime,
    Base.ImageDescription,
    Base.Make,
    Base.Model,
    Base.Software,
)
# Maker notes hold previews, and the sizes are those of the photo as it was stored.
_LEFT_OUT = (Base.MakerNote, IFD.Interop, Base.ExifImageWidth, Base.ExifImageHeight)


def camera_data(photo: Photo) -> bytes | None:
    """Copy the camera, exposure, author and location tags into a fresh EXIF block."""
    if photo.exif is None:
        return None
    block = photo.exif.read_bytes() if isinstance(photo.exif, Path) else photo.exif
    original, kept = Image.Exif(), Image.Exif()
    try:
        original.load(block)
        kept.update({tag: _as_utf8(original[tag]) for tag in _MAIN_TAGS if tag in original})
        for directory in (IFD.Exif, IFD.GPSInfo):
            if tags := original.get_ifd(directory):
                kept[directory] = {tag: _as_utf8(tags[tag]) for tag in tags if tag not in _LEFT_OUT}
        return kept.tobytes()
    except (SyntaxError, TypeError, ValueError, struct.error) as error:
        raise InputError(
            "The photo's camera data is damaged, so it cannot be kept. Leave out --keep-metadata."
        ) from error


class _Utf8(str):
    """Pillow writes "?" for all but ASCII in a `str`, and does not tag `bytes` as text."""

    def encode(self, encoding: str = "", errors: str = "") -> bytes:
        return super().encode()


def _as_utf8(value: object) -> object:
    """Undo Pillow's reading of all text as Latin-1."""
    if not isinstance(value, str) or value.isascii():
        return value
    stored = value.encode("latin-1")
    try:
        return _Utf8(stored.decode())
    except UnicodeDecodeError:
        return _Utf8(stored.decode("cp1252", "replace"))
