"""Image files in and out: decoding, colour, orientation and safe writes."""

from automatte.files.backdrop import Background, read_background
from automatte.files.cutout import cutout_image, encode_cutout, encode_matte
from automatte.files.formats import READABLE_SUFFIXES
from automatte.files.mattes import read_matte
from automatte.files.options import OutputOptions
from automatte.files.output import (
    check_destination,
    remove_leftovers_beside,
    suffix_of,
    write_atomically,
)
from automatte.files.photo import ImageSource, Photo, decode_photo, read_photo
from automatte.files.preview import encode_preview, encode_thumbnail
from automatte.files.raster import PIXEL_LIMIT
from automatte.files.sources import image_size

__all__ = [
    "PIXEL_LIMIT",
    "READABLE_SUFFIXES",
    "Background",
    "ImageSource",
    "OutputOptions",
    "Photo",
    "check_destination",
    "cutout_image",
    "decode_photo",
    "encode_cutout",
    "encode_matte",
    "encode_preview",
    "encode_thumbnail",
    "image_size",
    "read_background",
    "read_matte",
    "read_photo",
    "remove_leftovers_beside",
    "suffix_of",
    "write_atomically",
]
