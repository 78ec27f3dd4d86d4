"""Colour profiles, the sRGB curve, and colours given by name."""

from collections.abc import Sequence
from functools import cache
from numbers import Integral, Real

import numpy as np
import pyvips
from PIL import ImageColor

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.files.samples import Samples, quantise, to_floats
from automatte.files.vips import from_vips, to_vips

Colour = str | Sequence[float] | Floats


def read_colour(colour: Colour, argument: str) -> Floats:
    """RGB in 0..1 from CSS text, three integers in 0..255 or three floats in 0..1."""
    values: object = colour
    if isinstance(colour, str):
        try:
            values = ImageColor.getrgb(colour.strip())
        except ValueError:
            values = None
    if isinstance(values, tuple | list | np.ndarray) and len(values) == 3:
        white = 255 if all(isinstance(value, Integral) for value in values) else 1
        if all(isinstance(value, Real) and 0 <= float(value) <= white for value in values):
            return np.array(values, np.float32) / np.float32(white)
    raise InputError(
        f"{argument} is {colour!r}, which is not an opaque colour. Give a name such as white, "
        "a code such as #ff8800, three integers in 0..255 or three floats in 0..1."
    )


def profile_space(profile: bytes | None) -> bytes:
    """What an ICC profile describes: b"RGB", b"GRAY" or b"CMYK". Empty for no profile."""
    return profile[16:20].strip() if profile else b""


@cache
def _srgb_profile() -> bytes:
    return bytes(pyvips.Image.profile_load("srgb"))


def convert(pixels: Samples, source: bytes | None, target: bytes | None = None) -> Samples:
    """Convert (H, W, C) colours with no alpha to an RGB profile. `None` stands for sRGB.

    8-bit samples stay so, and others come back as 16-bit, unless the profiles are the same.
    """
    if source == target:
        return pixels
    depth = 8 if pixels.dtype == np.uint8 else 16
    space = profile_space(source)
    colours = quantise(pixels[..., :1] if space == b"GRAY" else pixels, depth)
    image = to_vips(colours, source or _srgb_profile(), cmyk=space == b"CMYK")
    # The darkest ink on paper is a dark grey, which stands for black.
    reading = {"embedded": True, "black_point_compensation": space == b"CMYK"}
    try:
        if target is None and depth == 8:
            return from_vips(image.icc_transform("srgb", **reading))
        # icc_transform takes its target only as a file, and is coarse near the gamut's edge at
        # 16 bits. Going by way of XYZ is slower, and has neither fault.
        absolute = image.icc_import(pcs="xyz", **reading).copy()
        absolute.set_type(pyvips.GValue.blob_type, "icc-profile-data", target or _srgb_profile())
        return from_vips(absolute.icc_export(pcs="xyz", depth=depth))
    except pyvips.Error as error:
        raise InputError(
            "An image's colour profile is damaged. Save the image again with a valid profile."
        ) from error


def cmyk_to_srgb(pixels: Samples, profile: bytes | None) -> Samples:
    """Convert four inks, passing any alpha through. With no profile, the inks are ideal."""
    inks, depth = pixels[..., :4], 8 * pixels.itemsize
    if profile_space(profile) == b"CMYK":
        rgb = convert(inks, profile)
    else:
        light = to_floats(inks)
        np.subtract(1, light, out=light)
        rgb = light[..., :3] * light[..., 3:]
    return np.dstack([quantise(rgb, depth), pixels[..., 4:5]])


def to_linear(encoded: Floats) -> Floats:
    """Undo the sRGB curve (IEC 61966-2-1)."""
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def from_linear(light: Floats) -> Floats:
    """Apply the sRGB curve to light in 0..1."""
    # Written so that white stays exactly 1.
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * (light ** (1 / 2.4) - 1) + 1)
