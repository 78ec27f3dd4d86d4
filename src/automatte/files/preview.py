"""Small 8-bit sRGB pictures for a browser."""

from dataclasses import replace

import numpy as np
from PIL import Image

from automatte.files import formats
from automatte.files.colour import convert
from automatte.files.encoders import Output, encode
from automatte.files.photo import Photo
from automatte.files.samples import Samples, quantise, to_floats
from automatte.files.sources import read_raster


def encode_preview(
    pixels: Samples, suffix: str, *, like: Photo | None = None, max_side: int | None = None
) -> bytes:
    """Encode grey, RGB or RGBA pixels. Colours are taken to be in the profile of `like`."""
    pixels = quantise(pixels, 8)
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if max_side is not None and max(pixels.shape[:2]) > max_side:
        scale = max_side / max(pixels.shape[:2])
        height, width = (max(1, round(side * scale)) for side in pixels.shape[:2])
        image = Image.fromarray(pixels)
        pixels = np.asarray(image.resize((width, height), Image.Resampling.HAMMING))
    pixels = np.atleast_3d(pixels)
    channels = pixels.shape[2]
    if channels >= 3 and like is not None and (like.profile or like.exposure != 1):
        colours = quantise(like.exposed(to_floats(pixels[..., :3])), 8)
        pixels = np.dstack([convert(colours, like.profile), pixels[..., 3:]])
    if channels == 4:
        pixels = pixels * (pixels[..., 3:] > 0)
    kind = formats.output_format(suffix, transparent=channels in (2, 4))
    return encode(Output(pixels), kind)


def encode_thumbnail(file: bytes, max_side: int) -> tuple[bytes, tuple[int, int]]:
    """A small WebP copy of an image file, and that file's height and width."""
    raster = read_raster(file, "cut-out")
    step = max(1, max(raster.shape) // (2 * max_side))
    small = replace(raster, pixels=raster.pixels[::step, ::step])
    like, alpha = Photo(to_floats(small.colour, channels=3), profile=raster.profile), small.alpha()
    pixels = like.rgb if alpha is None else np.dstack([like.rgb, to_floats(alpha)])
    return encode_preview(pixels, ".webp", like=like, max_side=max_side), raster.shape
