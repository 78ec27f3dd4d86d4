"""Camera data, without anything that could hold a picture of the removed scene."""

from PIL import Image
from PIL.ExifTags import IFD, Base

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


def camera_data(exif: bytes) -> bytes:
    """Copy the camera, exposure, author and location tags into a fresh EXIF block."""
    original, kept = Image.Exif(), Image.Exif()
    original.load(exif)
    kept.update({tag: original[tag] for tag in _MAIN_TAGS if tag in original})
    for directory in (IFD.Exif, IFD.GPSInfo):
        tags = original.get_ifd(directory)
        if tags:
            kept[directory] = {tag: value for tag, value in tags.items() if tag not in _LEFT_OUT}
    return kept.tobytes()
