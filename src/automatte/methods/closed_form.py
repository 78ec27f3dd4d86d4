"""Levin, Lischinski and Weiss 2006, "A closed form solution to natural image matting"."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

from automatte.arrays import Floats
from automatte.methods._coarse_to_fine import coarse_to_fine
from automatte.methods.base import Method, parameter
from automatte.numerics.solver import System
from automatte.scene import Scene


@dataclass(frozen=True)
class ClosedForm(Method):
    """The matte that is closest to a linear function of colour in every 3x3 window."""

    name = "closed-form"

    epsilon: float = parameter(1e-7, 1e-9, 1, "Higher is smoother, and ignores noise")
    levels: int = parameter(1, 1, 12, "Scales solved in turn, counting the original")
    threshold: float = parameter(0.05, 0, 0.49, "Alpha this near 0 or 1 is fixed for finer scales")

    @classmethod
    def grids(cls) -> dict[str, list[Self]]:
        paper = product((1e-5, 1e-7), range(1, 7), (0.05, 0.12, 0.3))
        short = [(1e-7, 1, 0.05), (1e-6, 3, 0.12), (1e-5, 3, 0.3), (1e-5, 5, 0.3), (1e-4, 4, 0.3)]
        return {"paper": [cls(*row) for row in paper], "default": [cls(*row) for row in short]}

    def canonical(self) -> Method:
        return replace(self, threshold=0.05) if self.levels == 1 else self

    def solve(self, scene: Scene) -> Floats:
        return coarse_to_fine(
            scene,
            self.epsilon,
            self.levels,
            self.threshold,
            lambda laplacian, start, _: System(laplacian).solve(start),
        )
