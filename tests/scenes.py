"""Generated scenes whose true matte and colours are known."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage


@dataclass(frozen=True)
class Known:
    image: np.ndarray
    alpha: np.ndarray
    foreground: np.ndarray
    strokes: np.ndarray
    trimap: np.ndarray
    mask: np.ndarray


def mottled(rng, shape, colour, spread=0.06):
    """A colour with smooth blotches and a little grain."""
    blotches = ndimage.gaussian_filter(rng.normal(size=(*shape, 3)), (3, 3, 0))
    grain = rng.normal(scale=0.004, size=(*shape, 3))
    return np.clip(colour + spread * blotches / blotches.std() + grain, 0, 1)


def furry(height=96, width=128, seed=0):
    """An orange ball with a fringe of hair, on a blue backdrop."""
    rng = np.random.default_rng(seed)
    shape, size = (height, width), min(height, width)
    y, x = np.mgrid[:height, :width]
    radius = np.hypot(y - height / 2, x - width / 2) / size
    angle = np.arctan2(y - height / 2, x - width / 2)
    hair = np.interp(angle, np.linspace(-np.pi, np.pi, 90), rng.random(90))
    alpha = np.clip((0.29 + 0.08 * hair - radius) / 0.05, 0, 1)
    foreground = mottled(rng, shape, (0.8, 0.5, 0.2))
    backdrop = mottled(rng, shape, (0.2, 0.4, 0.7))
    image = alpha[..., None] * foreground + (1 - alpha[..., None]) * backdrop

    def labels(keep, remove):
        return np.select([keep, remove], [255, 0], 128).astype(np.uint8)

    border = (np.minimum(x, width - 1 - x) // 2 == 2) & (abs(y - height / 2) < 0.4 * height)
    return Known(
        image.astype(np.float32),
        alpha.astype(np.float32),
        foreground.astype(np.float32),
        strokes=labels((abs(y - height / 2) < 2) & (radius < 0.17), border),
        trimap=labels(radius < 0.21, radius > 0.4),
        mask=np.where(radius < 0.3, 255, 0).astype(np.uint8),
    )
