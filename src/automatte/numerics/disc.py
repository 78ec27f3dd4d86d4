"""The order in which to search around a pixel."""

from functools import cache

import numpy as np
from numpy.typing import NDArray


@cache
def disc_offsets(radius: int) -> NDArray[np.intp]:
    """Every (y, x) step of at most `radius`, nearest first, and in reading order among equals."""
    offsets = np.indices((2 * radius + 1,) * 2).reshape(2, -1).T - radius
    squares = np.square(offsets).sum(axis=1)
    return offsets[np.argsort(squares, kind="stable")[: (squares <= radius**2).sum()]]
