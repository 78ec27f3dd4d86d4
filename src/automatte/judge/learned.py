"""The default judge: two networks that predict each pixel's error from the photo and the matte.

The fine one looks along the edge for lost strands, halos and fog. The coarse one sees the whole
photo at a small size, and finds missing parts and slabs of backdrop.
"""

from typing import NamedTuple

import numpy as np

from automatte.arrays import FOREGROUND, UNKNOWN, Flags, Floats, Labels
from automatte.models.edge_tiles import Window, edge_of, update_near
from automatte.models.inputs import coarse_judge_planes, judge_planes
from automatte.models.networks import run_network
from automatte.numerics.regions import local_maximum
from automatte.numerics.resample import resize, shape_within
from automatte.scene import Picture

MOST_PIXELS = 1_200_000
"""The largest size at which the judge was trained to see one subject."""

_HINTS_SHARE = 0.75
_COARSE_PIXELS = 20_000
# Near solid or clear parts of right mattes, faint coarse predictions would drown the fine ones.
_COARSE_NOISE = 0.35
_REACH = 24


class Bounds(NamedTuple):
    """From the hints, at a small size: the least and the most chance of subject near each pixel."""

    least: Floats
    most: Floats


class Judge:
    """Judges mattes of a picture. `labels` are certain, and `bounds` are further evidence."""

    def __init__(
        self, picture: Picture, labels: Labels | None = None, bounds: Bounds | None = None
    ) -> None:
        self.picture, self._labels, self._bounds = picture, labels, bounds
        subjects = max(1, picture.image.size / 3 / MOST_PIXELS)
        self._small = picture.resized(shape_within(picture.shape, round(_COARSE_PIXELS * subjects)))

    def errors(self, alpha: Floats) -> Floats:
        """The predicted absolute error of each pixel of the picture. `alpha` may be larger."""
        alpha = resize(alpha, self.picture.shape)
        return self.add_gross_errors(self.fine_errors(alpha, edge_of(alpha), _REACH), alpha)

    def fine_errors(self, alpha: Floats, seeds: Flags, reach: int) -> Floats:
        """The errors within `reach` of `seeds`."""

        def compute(window: Window, _: Flags) -> Floats:
            tile = alpha[window]
            found = run_network("fine_judge", judge_planes(self.picture.image[window], tile))
            if tile.min() > 0.5 or tile.max() < 0.5:
                # With only one side in view, whether it is the right one is for the coarse network.
                np.minimum(found, np.minimum(tile, 1 - tile), out=found)
            return found

        errors = np.zeros_like(alpha)
        update_near([errors], seeds, reach, compute)
        return errors

    def add_gross_errors(self, errors: Floats, alpha: Floats) -> Floats:
        """Complete the fine `errors` of `alpha`, in place."""
        np.maximum(errors, resize(self._gross_errors(alpha), self.picture.shape), out=errors)
        if self._labels is not None:
            wrong = abs(alpha - (self._labels == FOREGROUND))
            np.copyto(errors, wrong, where=self._labels != UNKNOWN)
        return np.clip(errors, 0, 1, out=errors)

    def __call__(self, alpha: Floats) -> float:
        """Minus the predicted mean absolute error."""
        return score_of(self.errors(alpha))

    def _gross_errors(self, alpha: Floats) -> Floats:
        small = resize(alpha, self._small.shape)
        predicted = run_network("coarse_judge", coarse_judge_planes(self._small.image, small), 32)
        noise = _COARSE_NOISE * local_maximum(abs(2 * small - 1), 2) ** 4
        seen: Floats = (predicted[0] - noise).clip(0) / (1 - noise)
        if self._bounds is None:
            return seen
        least, most = self._bounds
        small = resize(alpha, least.shape)
        expected = small * (1 - most) + (1 - small) * least
        mixed: Floats = _HINTS_SHARE * expected + (1 - _HINTS_SHARE) * resize(seen, least.shape)
        return mixed


def score_of(errors: Floats) -> float:
    return -float(errors.mean(dtype=float))
