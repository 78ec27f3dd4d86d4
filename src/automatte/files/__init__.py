"""Image files in and out: decoding, colour, orientation and safe writes."""

from automatte.files.backdrop import Background, read_background
from automatte.files.cutout import encode_cutout, encode_matte
from automatte.files.formats import READABLE_SUFFIXES
from automatte.files.output import check_destination, check_output, write_atomically
from automatte.files.photo import ImageSource, Photo, decode_photo, read_matte, read_photo
from automatte.files.preview import encode_preview
from automatte.files.raster import PIXEL_LIMIT
from automatte.files.sources import image_size

__all__ = [
    "PIXEL_LIMIT",
    "READABLE_SUFFIXES",
    "Background",
    "ImageSource",
    "Photo",
    "check_destination",
    "check_output",
    "decode_photo",
    "encode_cutout",
    "encode_matte",
    "encode_preview",
    "image_size",
    "read_background",
    "read_matte",
    "read_photo",
    "write_atomically",
]
