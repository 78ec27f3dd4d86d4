"""Names for the kinds of array that pass between modules. All are C-contiguous."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Indices = NDArray[np.int32]
Flags = NDArray[np.bool_]
Labels = NDArray[np.uint8]
"""(H, W), holding only BACKGROUND, UNKNOWN and FOREGROUND."""

BACKGROUND = 0
UNKNOWN = 128
FOREGROUND = 255
