"""How noisy a picture is."""

import numpy as np

from automatte.scene import Picture

_SAMPLED_ROWS = 64


def noise_variance(picture: Picture) -> float:
    """Estimate the variance of white noise in one channel, from the picture's calmer parts."""
    image, (height, width) = picture.image, picture.shape
    if min(height, width) < 3:
        return 0.0
    rows = np.arange(1, height - 1, max(1, height // _SAMPLED_ROWS))
    bend = image[rows - 1] - 2 * image[rows] + image[rows + 1]
    # Immerkaer's filter cancels edges along either axis, and multiplies noise by 6.
    residue = np.abs(bend[:, :-2] - 2 * bend[:, 1:-1] + bend[:, 2:]) / 6
    # A quarter of a normal variable's values lie within 0.32 deviations of its mean.
    return float(np.quantile(residue, 0.25) / 0.32) ** 2
