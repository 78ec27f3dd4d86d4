"""Each pixel's affinity to the foreground, by an SVM (Hosaka et al. 2007, eqs. 6 and 7)."""

import math

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Floats, Labels
from automatte.methods._neighbourhood import neighbourhood_vectors
from automatte.numerics.support_vectors import train
from automatte.numerics.threads import parallel_ranges
from automatte.scene import Scene

KERNEL_VARIANCE = 1000
"""Sigma squared of eq. 7, for colours from 0 to 255."""
MOST_EXAMPLES = 20_000
"""A class with more marked pixels than this, as a trimap has, is learned from a sample of them."""

_SCALE = 255 * math.sqrt(math.log2(math.e) / (2 * KERNEL_VARIANCE))
_BAND_PIXELS = 1 << 15


def affinity(scene: Scene, neighbourhood: int) -> Floats:
    """Return d^1 of eq. 6, from vectors of 1, 5 or 9 pixels. Marked pixels have their own value.

    It is at least a half exactly where the machine votes for the foreground.
    """
    labels = scene.labels.reshape(-1)
    kept, removed = _examples(labels, FOREGROUND), _examples(labels, BACKGROUND)
    if not (len(kept) and len(removed)):
        return np.full(scene.labels.shape, bool(len(kept)), np.float32)

    def vectors(pixels: NDArray[np.intp]) -> Floats:
        return neighbourhood_vectors(scene.image, pixels, neighbourhood) * _SCALE

    counts = np.array([len(kept), len(removed)])
    positive = np.repeat([True, False], counts)
    # C is 1 on average, and the two classes weigh the same.
    penalties = np.repeat(counts.mean() / counts, counts).astype(np.float32)
    machine, fitted = train(vectors(np.concatenate([kept, removed])), positive, penalties)
    # Classes that cannot be told apart have a mean output of 0.
    gains = [4 / max(abs(float(fitted[side].mean())), 1e-2) for side in (positive, ~positive)]
    affinities: Floats = (labels == FOREGROUND).astype(np.float32)

    def classify(start: int, stop: int) -> None:
        pixels = start + np.flatnonzero(labels[start:stop] == UNKNOWN)
        outputs = machine.outputs(vectors(pixels))
        # The logistic function, in a form that cannot overflow.
        affinities[pixels] = (1 + np.tanh(np.where(outputs >= 0, *gains) * outputs / 2)) / 2

    parallel_ranges(classify, len(labels), _BAND_PIXELS)
    return affinities.reshape(scene.labels.shape)


def _examples(labels: Labels, value: int) -> NDArray[np.intp]:
    pixels = np.flatnonzero(labels == value)
    if len(pixels) <= MOST_EXAMPLES:
        return pixels
    return np.sort(np.random.default_rng(0).choice(pixels, MOST_EXAMPLES, replace=False))
