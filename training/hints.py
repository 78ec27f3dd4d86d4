"""The masks and trimaps that people and segmenters give, made from a true matte."""

import cv2
import numpy as np

from automatte.arrays import labels_from
from training.drawing import blur, depth, log_uniform, noise, resize, warp
from training.textures import pick


def coarse_mask(rng, alpha):
    """A lasso, or a segmenter that works at a low resolution."""
    sigma = log_uniform(rng, 1.2, 9)
    slip = rng.uniform(0, 3) if rng.random() < 0.85 else rng.uniform(3, 7)
    soft = warp(rng, blur(alpha, sigma), slip * (rng.random() < 0.75), log_uniform(rng, 20, 100))
    mask = (soft > np.clip(rng.normal(0.5, 0.08), 0.25, 0.75)).astype(np.float32)
    return blur(mask, rng.uniform(0.6, 3) * (rng.random() < 0.2))


def exact_mask(rng, alpha):
    """A careful outline: hard, and right to a pixel."""
    soft = warp(rng, blur(alpha, rng.uniform(0, 1.2)), rng.uniform(0, 0.7), 12)
    return (soft > rng.uniform(0.4, 0.6)).astype(np.float32)


def shrunk_matte(rng, alpha):
    """A good matte that was made at a smaller size."""
    small = resize(alpha, [round(len(alpha) / log_uniform(rng, 1.3, 6))] * 2)
    how = pick(rng, [cv2.INTER_LINEAR, cv2.INTER_CUBIC])
    return cv2.resize(small, alpha.shape, interpolation=how).clip(0, 1)


def network_mask(rng, alpha):
    """A segmentation network's output: smooth, steep, a little off, and here and there unsure."""
    size = len(alpha)
    soft = warp(rng, blur(alpha, log_uniform(rng, 1, 4)), rng.uniform(0, 1.8), 40).clip(1e-3, 0.999)
    odds = rng.uniform(1, 3) * (np.log(soft / (1 - soft)) + rng.normal(0.1, 0.3))
    if rng.random() < 0.3:
        odds *= (0.8 + 0.5 * noise(rng, size, 50)).clip(0.05, 1)
    mask = shrunk_matte(rng, (1 / (1 + np.exp(-odds))).astype(np.float32))
    return (mask * 1.01 - 0.005).clip(0, 1)


def mask(rng, alpha, translucent=False):
    """Any of the masks above, or the truth. No hard mask says that its inside is see-through."""
    if translucent:
        return shrunk_matte(rng, alpha)
    makers = [coarse_mask, exact_mask, shrunk_matte, network_mask, lambda *_: alpha]
    return pick(rng, makers, [0.45, 0.11, 0.2, 0.2, 0.04])(rng, alpha)


def partly_mended(rng, alpha):
    """What one pass of the edge network leaves: strands that stop where its reach did."""
    rough = coarse_mask(rng, alpha)
    reached = ((rng.uniform(12, 50) + depth(rough > 0.5)) / 8).clip(0, 1)
    return (alpha ** rng.uniform(0.9, 1.4) * reached).astype(np.float32)


def trimap(rng, alpha):
    """All that is fractional, and a margin around it that is even or drawn loosely."""
    least = pick(rng, [0.004, 0.02, 0.05])
    margin = np.float32(log_uniform(rng, 3, 24))
    sides = []
    for side in (alpha >= 1 - least, alpha <= least):
        wobble = np.exp(noise(rng, len(alpha), 50) * 0.45 * (rng.random() < 0.5))
        inward = depth(side)
        sides.append(inward > np.minimum(margin * wobble, max(0.6 * inward.max(), 0)))
    return labels_from(*sides)
