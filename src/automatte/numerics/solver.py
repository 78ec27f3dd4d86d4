"""The one solver for mattes: conjugate gradients with a two-level preconditioner."""

import math
from functools import partial

import numpy as np

from automatte.arrays import Doubles, Floats
from automatte.numerics.coarse_space import CoarseSpace
from automatte.numerics.conjugate_gradients import conjugate_gradients
from automatte.numerics.laplacian import REACH, Laplacian

TOLERANCE = 2e-3
"""Leaves a mean error of at most about a tenth of a grey level."""

_FINEST_SPACING = 4
# The coarse factors' memory grows faster than the node count, so large systems space nodes out.
_NODES_AT_FINEST_SPACING = 16_000
# Jacobi's step, scaled by each row's absolute sum, converges for any damping below 2.
_DAMPING = 1.7


class System:
    """Minimises `a'La + sum(weight * (a - target)^2)` over the Laplacian's unknown pixels.

    `weight` and `target` hold one value for each unknown pixel. The set-up serves any target.
    """

    def __init__(self, laplacian: Laplacian, weight: Doubles | Floats | float = 0.0) -> None:
        self._laplacian = laplacian
        self._weight = weight
        self._diagonal = laplacian.diagonal + weight
        self._step = _DAMPING / (self._diagonal + laplacian.spread)
        excess = laplacian.count / (_FINEST_SPACING**2 * _NODES_AT_FINEST_SPACING)
        spacing = math.ceil(_FINEST_SPACING * max(excess, 1) ** 0.3)
        self._coarse = CoarseSpace(laplacian, self._diagonal, spacing)

    def solve(
        self, start: Floats, target: Doubles | Floats | float = 0.0, tolerance: float = TOLERANCE
    ) -> Floats:
        """Return the matte, not clipped. `start` holds the known values and a first guess."""
        laplacian = self._laplacian
        alpha = start.copy()
        if laplacian.count == 0:
            return alpha
        plane = laplacian.blank_plane()
        plane[REACH:-REACH, REACH:-REACH] = start
        residual = -laplacian.multiply(plane, self._diagonal)
        residual += np.multiply(self._weight, target, dtype=float)
        plane[:] = 0

        apply, precondition = partial(self._apply, plane), partial(self._precondition, plane)
        alpha[laplacian.unknown] += conjugate_gradients(apply, precondition, residual, tolerance)
        return alpha

    def _apply(self, plane: Doubles, values: Doubles) -> Doubles:
        self._laplacian.spread_out(values, plane)
        return self._laplacian.multiply(plane, self._diagonal)

    def _precondition(self, plane: Doubles, residual: Doubles) -> Doubles:
        """Smooth, correct on the coarse space, and smooth again."""
        error = self._step * residual
        self._coarse.correct(residual - self._apply(plane, error), error)
        error += self._step * (residual - self._apply(plane, error))
        return error
