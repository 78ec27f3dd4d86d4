"""Small image files, written by Pillow and by hand so that tests do not lean on our encoders."""

import io
import struct
import zlib

import numpy as np
from PIL import ExifTags, Image

SRGB_PRIMARIES = [(0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141)]
P3_PRIMARIES = [(0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)]
_D50 = (0.9642, 1.0, 0.8249)
# What undoes each EXIF orientation: it turns an upright picture into the stored one.
_STORING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def to_bytes(floats):
    return np.rint(np.asarray(floats) * 255).astype(np.uint8)


def encoded(picture, kind="PNG", **options):
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def opened(data):
    image = Image.open(io.BytesIO(data))
    image.load()
    return image


def stored(upright, orientation):
    """The pixels as a camera would store them under an orientation tag."""
    image = Image.fromarray(upright)
    return np.array(image.transpose(_STORING[orientation]) if orientation > 1 else image)


def tagged(upright, orientation, kind="PNG", **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return encoded(stored(upright, orientation), kind, exif=exif, **options)


def deep_png(pixels, claimed_shape=None):
    """A 16-bit PNG, which Pillow cannot write in colour."""

    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    height, width = claimed_shape or pixels.shape[:2]
    colour_type = {1: 0, 2: 4, 3: 2, 4: 6}[np.atleast_3d(pixels).shape[2]]
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    header = struct.pack(">IIBBBBB", width, height, 16, colour_type, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def icc_profile(primaries=None, gamma=2.2):
    """A version 2 display profile: RGB with these D50 primaries, or grey."""

    def xyz(values):
        return struct.pack(">3i", *(round(value * 65536) for value in values))

    curve = b"curv" + struct.pack(">IIH2x", 0, 1, round(gamma * 256))
    tags = {b"wtpt": b"XYZ \0\0\0\0" + xyz(_D50)}
    if primaries is None:
        tags[b"kTRC"] = curve
    for letter, primary in zip((b"r", b"g", b"b"), primaries or (), strict=False):
        tags |= {letter + b"XYZ": b"XYZ \0\0\0\0" + xyz(primary), letter + b"TRC": curve}
    table, body = struct.pack(">I", len(tags)), b""
    start = 132 + 12 * len(tags)
    for name, data in tags.items():
        table += name + struct.pack(">II", start + len(body), len(data))
        body += data
    space = b"RGB " if primaries else b"GRAY"
    header = struct.pack(">I4xI", start + len(body), 0x02100000) + b"mntr" + space + b"XYZ "
    header = (header.ljust(36, b"\0") + b"acsp").ljust(68, b"\0") + xyz(_D50)
    return header.ljust(128, b"\0") + table + body
