"""Names for the kinds of array that pass between modules. All are C-contiguous."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# NumPy's stubs widen float32 arithmetic to float64, though NumPy itself does not.
Floats = NDArray[np.floating[Any]]
"""Always float32."""
Doubles = NDArray[np.float64]
Indices = NDArray[np.int32]
Flags = NDArray[np.bool_]
Labels = NDArray[np.uint8]
"""(H, W), holding only BACKGROUND, UNKNOWN and FOREGROUND."""

BACKGROUND = 0
UNKNOWN = 128
FOREGROUND = 255


def labels_from(keep: Flags, remove: Flags) -> Labels:
    """Label two sets of pixels. Those in both or in neither are unknown."""
    labels = np.full(keep.shape, UNKNOWN, np.uint8)
    labels += (keep & ~remove).view(np.uint8) * np.uint8(FOREGROUND - UNKNOWN)
    labels -= (remove & ~keep).view(np.uint8) * np.uint8(UNKNOWN - BACKGROUND)
    return labels
