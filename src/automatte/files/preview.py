"""Small 8-bit sRGB pictures for a browser."""

import numpy as np
from PIL import Image

from automatte.files import formats
from automatte.files.colour import convert
from automatte.files.encoders import Output, encode
from automatte.files.photo import Photo
from automatte.files.samples import Samples, quantise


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
    if channels >= 3 and like is not None and like.profile:
        pixels = np.dstack([convert(pixels[..., :3], like.profile), pixels[..., 3:]])
    if channels == 4:
        pixels = pixels * (pixels[..., 3:] > 0)
    kind = formats.output_format(suffix, transparent=channels in (2, 4))
    return encode(Output(pixels), kind)
