"""Pixel values at each depth, and the conversions between them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from automatte.arrays import Floats
from automatte.numerics.threads import parallel_ranges

Samples = NDArray[Any]
"""uint8 or uint16 over the whole range, or float32 where 1 is white."""
Bytes = NDArray[np.uint8]

DTYPES: dict[int, type[np.generic]] = {8: np.uint8, 16: np.uint16, 32: np.float32}
_BAND_PIXELS = 1 << 17


def band_rows(width: int) -> int:
    """How many rows to work on at once, so that temporary arrays stay in the cache."""
    return max(1, _BAND_PIXELS // width)


def full_scale(samples: Samples) -> int:
    """The value of white, and of opaque."""
    return 1 if samples.dtype.kind == "f" else int(np.iinfo(samples.dtype).max)


def to_floats(samples: Samples, channels: int | None = None) -> Floats:
    """A new array in 0..1. A single channel is repeated to make up `channels`."""
    shape = samples.shape if channels is None else (*samples.shape[:2], channels)
    floats = np.empty(shape, np.float32)
    if samples.dtype.kind == "f":
        np.clip(samples, 0, 1, out=floats)
    else:
        np.divide(samples, np.float32(full_scale(samples)), out=floats)
    return floats


def quantise(samples: Samples, depth: int) -> Samples:
    """Round to 8 or 16 bits. Samples that have the depth already come back as they are."""
    if samples.dtype == DTYPES[depth]:
        return samples
    if depth == 32:
        return to_floats(samples)
    rounded: Samples = np.empty(samples.shape, DTYPES[depth])

    def round_rows(start: int, stop: int) -> None:
        floats = to_floats(samples[start:stop])
        floats *= full_scale(rounded)
        rounded[start:stop] = np.rint(floats, out=floats)

    parallel_ranges(round_rows, len(samples), band_rows(samples.shape[1]))
    return rounded


def unpremultiplied(pixels: Samples) -> Samples:
    """Divide the colours by the last channel. Floats are changed in place."""
    floats = pixels if pixels.dtype.kind == "f" else to_floats(pixels)
    colour, alpha = floats[..., :-1], floats[..., -1:]
    np.divide(colour, alpha, out=colour, where=alpha > 0)
    return quantise(floats, 8 * pixels.itemsize)


def to_full_range(pixels: Samples) -> Samples:
    """Stretch video's levels, 16 to 235, over the whole range. Alpha has that already."""
    floats, step = to_floats(pixels), 256 ** (pixels.itemsize - 1) / full_scale(pixels)
    colour = floats[..., : 1 if pixels.shape[2] < 3 else 3]
    colour -= 16 * step
    colour /= 219 * step
    return quantise(floats, 8 * pixels.itemsize)


def spread(picture: Samples, side: int = 128) -> Samples:
    """Up to `side` by `side` pixels, evenly spread, for statistics."""
    return picture[:: len(picture) // side + 1, :: picture.shape[1] // side + 1]


def resize_plane(
    plane: Floats, shape: tuple[int, int], box: tuple[float, float, float, float] | None = None
) -> Floats:
    """Resize smoothly and with no overshoot. `box` is the left, top, right and bottom to use."""
    return np.array(Image.fromarray(plane).resize(shape[::-1], Image.Resampling.BILINEAR, box))
