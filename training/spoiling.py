"""Wrong mattes made from a true one, for the judges to learn from."""

import cv2
import numpy as np

from training import hints
from training.drawing import blur, log_uniform, mix, noise, warp
from training.textures import pick


def slightly(rng, alpha, scale=1.0):
    """Blurred, shifted, hardened, grown, shrunk, hazy, noisy or a mask, by some pixels."""
    size, fault = len(alpha), pick(rng, [0, 0, 1, 1, 2, 3, 4, 5, 5, 6, 6, 6, 6])
    if fault == 0:
        return blur(alpha, scale * log_uniform(rng, 0.5, 4))
    if fault == 1:
        steps = rng.normal(0, scale * log_uniform(rng, 0.5, 3), 2)
        shift = np.column_stack([np.eye(2), steps.round() if rng.random() < 0.6 else steps])
        return cv2.warpAffine(alpha, shift, (size, size), borderMode=cv2.BORDER_REPLICATE)
    if fault == 2:
        return ((alpha - rng.uniform(0.3, 0.7)) * log_uniform(rng, 1.7, 12) + 0.6).clip(0, 1)
    if fault == 3:
        changed = pick(rng, [cv2.erode, cv2.dilate])(alpha, np.ones((3, 3), np.uint8))
        return mix(alpha, changed, (noise(rng, size, 60) + 1).clip(0, 1))
    if fault == 4:
        haze = noise(rng, size, log_uniform(rng, 4, 60)) * log_uniform(rng, 0.02, 0.3)
        spread = blur(alpha, scale * rng.uniform(3, 12))
        return (alpha + haze * 4 * spread * (1 - spread)).clip(0, 1)
    if fault == 5:
        return alpha ** np.exp(rng.normal(0, 0.4) + rng.uniform(0, 0.5) * noise(rng, size, 50))
    if scale < 1:
        return warp(rng, (blur(alpha, rng.uniform(0, 1.2)) > 0.5).astype(np.float32), 0.4, 12)
    return hints.mask(rng, alpha)


def speckled(rng, alpha):
    """With a few faint specks or wisps, and perhaps grain, as measured and solved mattes have."""
    size = len(alpha)
    specks = noise(rng, size, log_uniform(rng, 1.5, 8)) + noise(rng, size, 40)
    specks = (specks - np.quantile(specks, 1 - log_uniform(rng, 1e-4, 0.02))).clip(0, 1)
    grain = abs(rng.standard_normal(alpha.shape, np.float32)) * pick(rng, [0, 0.003, 0.008])
    return alpha + (1 - 2 * alpha) * (specks * log_uniform(rng, 0.1, 1) + grain).astype(np.float32)


def grossly(rng, alpha):
    """With a part missing, a slab or blob of backdrop, or see-through."""
    size, fault = len(alpha), rng.integers(5)
    if fault == 0:
        if rng.random() < 0.7:
            return alpha * rng.uniform(0.5, 0.93)
        return alpha + (1 - alpha) * rng.uniform(0.04, 0.4)
    adds = fault > 2
    points = np.argwhere(alpha < 0.5 if adds else alpha > 0.5)
    if len(points) == 0:
        return alpha
    ys, xs = np.indices(alpha.shape) - pick(rng, points)[:, None, None]
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.5 else rng.integers(4) * np.pi / 2
    along, across = xs * np.cos(angle) + ys * np.sin(angle), ys * np.cos(angle) - xs * np.sin(angle)
    radius, stretch = size * log_uniform(rng, 0.03, 0.3), log_uniform(rng, 0.6, 1.7)
    shapes = (
        radius - np.hypot(along * stretch, across / stretch),
        radius - np.maximum(abs(along * stretch), abs(across / stretch)),
        along * np.sign(along[alpha > 0.5].sum() + 1e-9) * -1,
    )
    field = pick(rng, shapes, [0.5, 0.15, 0.35]) + pick(rng, [0, 0, 2, 6]) * noise(rng, size, 25)
    part = (field / log_uniform(rng, 0.7, 4) + 0.5).clip(0, 1) * pick(rng, [1, 1, 1, 0.5])
    return mix(alpha, np.float32(adds), part.astype(np.float32))
