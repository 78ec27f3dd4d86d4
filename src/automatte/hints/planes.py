"""Small operations on whole pictures, in NumPy alone so that reading a hint imports little."""

import numpy as np

from automatte.arrays import Flags
from automatte.files.samples import Bytes, Samples, quantise


def to_levels(samples: Samples) -> Bytes:
    """A hint's samples in 0..255."""
    # A script that widens a hint to 16 bits often leaves its values as they were.
    if samples.dtype == np.uint16 and samples.max() <= 255:
        return samples.astype(np.uint8)
    return quantise(samples, 8)


def window(operation: np.ufunc, plane: Samples, radius: int = 1) -> Samples:
    """Combine each pixel's square neighbourhood with `operation`, repeating the border."""
    height, width = plane.shape
    padded = np.pad(plane, radius, mode="edge")
    rows = padded[:height].copy()
    for shift in range(1, 2 * radius + 1):
        operation(rows, padded[shift : shift + height], out=rows)
    combined = rows[:, :width].copy()
    for shift in range(1, 2 * radius + 1):
        operation(combined, rows[:, shift : shift + width], out=combined)
    return combined


def neighbours(flags: Flags) -> Bytes:
    """How many of the nine pixels around and at each pixel are set."""
    return window(np.add, flags.view(np.uint8))


def distance(first: Bytes, second: Bytes) -> Bytes:
    """The largest difference in any of three channels."""
    gaps = np.maximum(first, second)
    gaps -= np.minimum(first, second)
    largest: Bytes = np.maximum(np.maximum(gaps[..., 0], gaps[..., 1]), gaps[..., 2])
    return largest


def thinned(items: Samples, count: int = 20_000) -> Samples:
    """An even spread of about `count` items at most, for statistics."""
    return items[:: len(items) // count | 1]
