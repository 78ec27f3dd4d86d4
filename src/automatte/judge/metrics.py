"""The error of a matte against the truth.

The four measures are those of Rhemann et al. 2009, in the form that papers on the Composition-1k
data report. The connectivity error of alphamatting.com is defined differently.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from automatte.arrays import Flags, Floats

_SIGMA = 1.4
_FILTER_RADIUS = 4
_CONNECTIVITY_STEPS = 10
_CONNECTIVITY_SLACK = 0.15


@dataclass(frozen=True)
class Errors:
    """Four measures of a matte's error. Lower is better, and the truth itself has 0."""

    sad: float
    """The sum of absolute differences, divided by 1000."""
    mse: float
    """The mean squared difference."""
    gradient: float
    """The sum of squared differences in steepness, divided by 1000."""
    connectivity: float
    """The sum of differences in how well pixels are joined to the subject, divided by 1000."""


def errors(alpha: Floats, truth: Floats, region: Flags | None = None) -> Errors:
    """Measure one (H, W) array in 0..1 against another, within `region` if there is one."""

    def total(values: Floats) -> float:
        return float(values.sum(dtype=float, where=True if region is None else region))

    count = alpha.size if region is None else int(region.sum())
    return Errors(
        sad=total(np.abs(alpha - truth)) / 1000,
        mse=total(np.square(alpha - truth)) / count,
        gradient=total(np.square(_steepness(alpha) - _steepness(truth))) / 1000,
        connectivity=total(_connectivity_difference(alpha, truth)) / 1000,
    )


def _steepness(matte: Floats) -> Floats:
    """The gradient magnitude of the matte stretched to 0..1, under a filter of unit norm."""
    offsets = np.arange(-_FILTER_RADIUS, _FILTER_RADIUS + 1)
    bell = np.exp(-(offsets**2) / (2 * _SIGMA**2))
    smooth, slope = (taps / np.linalg.norm(taps) for taps in (bell, offsets * bell))

    def derivative(axis: int) -> Floats:
        smoothed = ndimage.correlate1d(matte, smooth, 1 - axis, mode="nearest")
        sloped: Floats = ndimage.correlate1d(smoothed, slope, axis, mode="nearest")
        return sloped

    steepness: Floats = np.hypot(derivative(0), derivative(1))
    steepness /= np.ptp(matte) or 1
    return steepness


def _connectivity_difference(alpha: Floats, truth: Floats) -> Floats:
    shared = np.minimum(alpha, truth)
    # The highest threshold up to which each pixel stays in the largest piece of both mattes.
    level = np.zeros_like(shared)
    joined = np.ones(shared.shape, bool)
    for step in range(1, _CONNECTIVITY_STEPS + 1):
        threshold = step / _CONNECTIVITY_STEPS
        joined &= _largest_piece(shared >= threshold)
        level[joined] = threshold

    def detachment(matte: Floats) -> Floats:
        excess = matte - level
        return excess * (excess >= _CONNECTIVITY_SLACK)

    difference: Floats = np.abs(detachment(alpha) - detachment(truth))
    return difference


def _largest_piece(flags: Flags) -> Flags:
    pieces, count = ndimage.label(flags)
    if count == 0:
        return flags
    largest: Flags = pieces == 1 + np.bincount(pieces[flags])[1:].argmax()
    return largest
