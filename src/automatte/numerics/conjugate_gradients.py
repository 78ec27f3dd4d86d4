"""Preconditioned conjugate gradients, for mattes and for random walks."""

from collections.abc import Callable

import numpy as np

from automatte.arrays import Doubles
from automatte.numerics.threads import checkpoint

Operator = Callable[[Doubles], Doubles]

_MOST_ITERATIONS = 2000
_STEPS_WATCHED = 2
_NO_ENERGY = 1e-20


def conjugate_gradients(
    apply: Operator, precondition: Operator, residual: Doubles, tolerance: float
) -> Doubles:
    """Solve `apply(x) = residual` to a mean error of about `tolerance`, using up `residual`.

    With r the residual and M^-1 the preconditioner, the energy is r'M^-1 r.
    """
    solution, direction, last_energy = np.zeros(len(residual)), np.zeros(len(residual)), 1.0
    steps: list[float] = []
    for _ in range(_MOST_ITERATIONS):
        checkpoint()
        error = precondition(residual)
        energy = _dot(residual, error)
        if abs(energy) < _NO_ENERGY:
            return solution
        direction *= energy / last_energy
        direction += error
        product = apply(direction)
        curvature = _dot(direction, product)
        if not (energy > 0 and curvature > 0):
            raise ArithmeticError("The system is not positive definite. Try a larger epsilon.")
        length = energy / curvature
        solution += length * direction
        residual -= length * product
        last_energy = energy
        # The longer convergence has taken, the more steps like these are still to come.
        steps.append(length * float(np.abs(direction).mean()))
        if max(steps[-_STEPS_WATCHED:]) * len(steps) < tolerance:
            return solution
    raise ArithmeticError(f"The solver did not converge in {_MOST_ITERATIONS} iterations.")


def _dot(a: Doubles, b: Doubles) -> float:
    # BLAS would give sums that depend on its own thread count.
    return float(np.einsum("i,i", a, b))
