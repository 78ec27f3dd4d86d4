"""The default judge, which predicts a matte's error.

CC and MI look only where the matte has an edge, so they miss stray alpha and missing parts, and
reward texture that leaks in. This judge adds cues for those.
`benchmarks/judge.py` fits its weights.
"""

import math

import numpy as np

from automatte.arrays import Doubles, Floats
from automatte.judge.scores import Scores
from automatte.scene import Picture

CUES = ("distance", "softness", "unsupported edges", "cc", "mi")
WEIGHTS = (1.0, -0.008, 0.011, -0.045, -0.049)
OFFSET = 0.430
_NEGLIGIBLE = 2e-3


class Judge:
    """Judges mattes of a picture, given a `reference` that fuses independent opinions of it.

    The reference counts for less wherever its `uncertainty` says that those opinions differ.
    """

    def __init__(self, picture: Picture, reference: Floats, uncertainty: Floats) -> None:
        self._trust = (1 - uncertainty) ** 4
        self._flatness = picture.shared(_flatness)
        self._reference = reference

    def cues(self, alpha: Floats, scores: Scores) -> Doubles:
        """One number for each of `CUES`."""
        amounts = [
            np.abs(alpha - self._reference) * self._trust,
            np.minimum(alpha, 1 - alpha),
            _steps(alpha) * self._flatness,
        ]
        logs = [math.log(amount.mean(dtype=float) + _NEGLIGIBLE) for amount in amounts]
        # A matte with no edge has no CC or MI, and counts as unrelated to the picture.
        return np.array([*logs, *(max(score, 0) for score in (scores.cc, scores.mi))])

    def __call__(self, alpha: Floats, scores: Scores) -> float:
        """Minus the predicted mean absolute error."""
        return -math.exp(OFFSET + float(np.sum(self.cues(alpha, scores) * WEIGHTS)))


def _steps(values: Floats) -> Floats:
    """The change to the next pixel down plus that to the next on the right."""
    steps = np.zeros_like(values)
    steps[:-1] = np.abs(values[1:] - values[:-1])
    steps[:, :-1] += np.abs(values[:, 1:] - values[:, :-1])
    return steps


def _flatness(picture: Picture) -> Floats:
    """1 where the picture has no edge, falling towards 0 where it has one."""
    flatness: Floats = 1 / (1 + np.einsum("ijk->ij", _steps(picture.image)) / np.float32(0.05))
    return flatness
