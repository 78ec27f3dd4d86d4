"""Passing arrays to and from libvips."""

import os
from functools import cache
from typing import Any

import numpy as np
import pyvips

from automatte.files.samples import Samples

VipsImage = Any
MM_PER_INCH = 25.4

# The operation cache would keep whole photos in memory and their files open, and serve a file's
# old pixels after it has changed.
pyvips.cache_set_max(0)

_INTERPRETATIONS = {
    "uint8": ("b-w", "srgb"),
    "uint16": ("grey16", "rgb16"),
    "float32": ("b-w", "scrgb"),
}


@cache
def _first_user() -> int:
    return os.getpid()


def refuse_forked_process() -> None:
    """Fail where libvips would wait for ever on threads that a fork left behind."""
    if _first_user() != os.getpid():
        raise RuntimeError(
            "Image files cannot be read or written in a process forked from one that has done so. "
            "Start workers with multiprocessing.get_context('spawn')."
        )


def to_vips(pixels: Samples, profile: bytes | None = None, *, cmyk: bool = False) -> VipsImage:
    """Wrap (H, W, C) samples, without copying them."""
    refuse_forked_process()
    height, width, channels = pixels.shape
    band_format = {"uint8": "uchar", "uint16": "ushort", "float32": "float"}[pixels.dtype.name]
    memory = np.ascontiguousarray(pixels).data
    image = pyvips.Image.new_from_memory(memory, width, height, channels, band_format)
    meaning = "cmyk" if cmyk else _INTERPRETATIONS[pixels.dtype.name][channels > 2]
    image = image.copy(interpretation=meaning)
    if profile:
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    return image


def from_vips(image: VipsImage) -> Samples:
    """Run the pipeline, and return (H, W, C) samples."""
    pixels: Samples = image.numpy().reshape(image.height, image.width, image.bands)
    return pixels


def field(image: VipsImage, name: str, default: Any = None) -> Any:
    """One item of the image's metadata."""
    return image.get(name) if image.get_typeof(name) else default


def blur(picture: Samples, sigma: float) -> Samples:
    """Blur (H, W) or (H, W, C) floats with a Gaussian."""
    image = to_vips(np.atleast_3d(picture).astype(np.float32, copy=False))
    blurred = image.gaussblur(sigma, precision="float", min_ampl=0.002)
    return from_vips(blurred).reshape(picture.shape)
