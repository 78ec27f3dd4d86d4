"""Two criteria: correlation (CC, eq. 3) and mutual information (MI, eq. 2).

Kobayashi, Hosaka and Otsu, "An automatic evaluation method of image mattes": the evaluation paper.
"""

import math
from typing import NamedTuple

import numpy as np

from automatte.arrays import Doubles, Floats
from automatte.judge.gradients import STEEP, steep_gradients
from automatte.judge.scores import Scores
from automatte.numerics.threads import parallel_ranges
from automatte.scene import Picture

FEWEST_STEEP = 8
BINS = 16
_BAND_PIXELS = 1 << 17


class _Axis(NamedTuple):
    """Histogram bins. They are the same for every matte, so that scores can be compared."""

    low: float
    high: float
    logarithmic: bool = False

    def bins(self, values: Doubles) -> Doubles:
        if self.logarithmic:
            place = np.log(np.maximum(values / self.low, 1)) / math.log(self.high / self.low)
        else:
            place = (values - self.low) / (self.high - self.low)
        # Quantised mattes have many angles exactly on a bin's edge. Rounding must not split them.
        bins: Doubles = np.minimum(np.floor(place * BINS + 1e-9), BINS - 1)
        return bins


_MAGNITUDES = _Axis(STEEP, 0.56, logarithmic=True), _Axis(0.002, 1, logarithmic=True)
_DIRECTIONS = _Axis(0, math.pi), _Axis(-math.pi / 2, 3 * math.pi / 2)


def paper_scores(picture: Picture, alpha: Floats) -> Scores:
    """Score `alpha` by how closely its gradients follow the picture's."""
    height, width = picture.shape
    band_rows = max(1, _BAND_PIXELS // width)
    bands = parallel_ranges(_tally_band, height, band_rows, picture.image, alpha)
    moments, counts = (np.sum(tallies, axis=0) for tallies in zip(*bands, strict=True))
    if counts[0].sum() < FEWEST_STEEP:
        return Scores(*[-math.inf] * 6)
    cc = [_correlation(part) for part in moments]
    mi = [_mutual_information(part) for part in counts]
    return Scores(sum(cc), sum(mi), cc[0], cc[1], mi[0], mi[1])


def unwrap(direction: Doubles, reference: Doubles) -> Doubles:
    """Add the multiple of pi that brings `direction` within a right angle of `reference`."""
    return direction - np.pi * np.floor((direction - reference) / np.pi + 0.5)


def _tally_band(start: int, stop: int, image: Floats, alpha: Floats) -> tuple[Doubles, Doubles]:
    """Return the moments and joint histograms of the magnitudes and of the directions."""
    matte, photo = steep_gradients(image, alpha, range(start, stop))
    magnitudes = matte.magnitude, photo.magnitude
    directions = matte.direction, unwrap(photo.direction, matte.direction)
    return (
        np.array([_moments(*magnitudes), _moments(*directions)]),
        np.array([_histogram(*magnitudes, *_MAGNITUDES), _histogram(*directions, *_DIRECTIONS)]),
    )


def _moments(x: Doubles, y: Doubles) -> list[float]:
    return [len(x), x.sum(), y.sum(), (x * x).sum(), (x * y).sum(), (y * y).sum()]


def _histogram(x: Doubles, y: Doubles, x_axis: _Axis, y_axis: _Axis) -> Doubles:
    cells = (x_axis.bins(x) * BINS + y_axis.bins(y)).astype(np.intp)
    return np.bincount(cells, minlength=BINS**2).reshape(BINS, BINS).astype(float)


def _correlation(moments: Doubles) -> float:
    """Pearson's coefficient, or 0 if either quantity is constant."""
    _, x, y, xx, xy, yy = moments / moments[0]
    x_variance, y_variance = xx - x * x, yy - y * y
    if x_variance <= 1e-10 * xx or y_variance <= 1e-10 * yy:
        return 0.0
    return float(np.clip((xy - x * y) / math.sqrt(x_variance * y_variance), -1, 1))


def _mutual_information(counts: Doubles) -> float:
    return max(0.0, _entropy(counts.sum(0)) + _entropy(counts.sum(1)) - _entropy(counts))


def _entropy(counts: Doubles) -> float:
    """Miller and Madow's estimate. The plain one would favour mattes with few steep pixels."""
    total = counts.sum()
    shares = counts[counts > 0] / total
    return float(-(shares * np.log(shares)).sum() + (len(shares) - 1) / (2 * total))
