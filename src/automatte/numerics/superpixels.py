"""Small regions of one colour: SLIC (Achanta et al. 2012), without its connectivity step."""

import numpy as np

from automatte.arrays import Doubles, Floats, Indices
from automatte.numerics.kernel import kernel
from automatte.numerics.resample import shrink

_ROUNDS = 5


def superpixels(colours: Floats, spacing: int, compactness: float) -> Indices:
    """Number each pixel's region from 0. `compactness` is the colour distance of one `spacing`."""
    height, width, _ = colours.shape
    places = np.moveaxis(np.indices((height, width), np.float32), 0, 2)
    points = np.empty((height, width, 5), np.float32)
    points[..., :3], points[..., 3:] = colours, places * (compactness / spacing)
    centres = shrink(points, spacing).copy()
    regions = np.empty((height, width), np.int32)
    for _ in range(_ROUNDS):
        sums = np.zeros((centres.shape[0] * centres.shape[1], 6))
        _assign(points, centres, spacing, regions, sums)
        used = sums[:, 5] > 0
        centres.reshape(-1, 5)[used] = sums[used, :5] / sums[used, 5:]
    renumbered: Indices = (np.cumsum(used, dtype=np.int32) - 1)[regions]
    return renumbered


@kernel
def _assign(points: Floats, centres: Floats, spacing: int, regions: Indices, sums: Doubles) -> None:
    rows, columns, _ = centres.shape
    for y in range(points.shape[0]):
        top, bottom = max(y // spacing - 1, 0), min(y // spacing + 2, rows)
        for x in range(points.shape[1]):
            left, right = max(x // spacing - 1, 0), min(x // spacing + 2, columns)
            least, nearest = np.float32(np.inf), 0
            for row in range(np.uint32(top), np.uint32(bottom)):
                for column in range(np.uint32(left), np.uint32(right)):
                    distance = np.float32(0)
                    for k in range(5):
                        difference = points[y, x, k] - centres[row, column, k]
                        distance += difference * difference
                    if distance < least:
                        least, nearest = distance, row * columns + column
            regions[y, x] = nearest
            for k in range(5):
                sums[nearest, k] += points[y, x, k]
            sums[nearest, 5] += 1
