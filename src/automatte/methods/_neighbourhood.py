"""Each pixel's colour beside its neighbours' (Hosaka et al. 2007, section 2.4.1)."""

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.numerics.kernel import kernel

SIZES = (1, 5, 9)
"""The pixel alone, with its four nearest neighbours, or with all eight."""

_STEPS = np.array([(0, 0), (-1, 0), (0, -1), (0, 1), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)])


def check_size(size: int, owner: str) -> None:
    """Refuse a neighbourhood size that the method called `owner` cannot use."""
    if size not in SIZES:
        raise InputError(f"{owner}: neighbourhood is {size!r}. Give 1, 5 or 9 pixels.")


def neighbourhood_vectors(image: Floats, pixels: NDArray[np.intp], size: int) -> Floats:
    """One row of `3 * size` values for each flat index in `pixels`. Borders are replicated."""
    vectors = np.empty((len(pixels), 3 * size), np.float32)
    _gather(image, pixels, _STEPS[:size], vectors)
    return vectors


@kernel
def _gather(
    image: Floats, pixels: NDArray[np.intp], steps: NDArray[np.intp], vectors: Floats
) -> None:
    height, width, _ = image.shape
    for row in range(len(pixels)):
        y, x = divmod(pixels[row], width)
        for step in range(len(steps)):
            near_y = min(max(y + steps[step, 0], 0), height - 1)
            near_x = min(max(x + steps[step, 1], 0), width - 1)
            for channel in range(3):
                vectors[row, 3 * step + channel] = image[near_y, near_x, channel]
