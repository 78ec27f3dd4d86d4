"""Kobayashi, Hosaka and Otsu 2007, reconstructed from equation 8 of their evaluation paper."""

from dataclasses import dataclass
from itertools import product
from typing import Self

from automatte.arrays import Floats
from automatte.methods._affinity import affinity
from automatte.methods._coarse_to_fine import coarse_to_fine, halve
from automatte.methods._neighbourhood import check_size
from automatte.methods.base import Method, parameter
from automatte.methods.closed_form import ClosedForm
from automatte.numerics.laplacian import Laplacian
from automatte.numerics.solver import System
from automatte.scene import Scene


@dataclass(frozen=True)
class Quantification(Method):
    """Closed-form matting, with each pixel also drawn towards an SVM's opinion of it."""

    name = "quantification"

    epsilon: float = parameter(1e-5, 1e-9, 1, "Higher is smoother, and ignores noise")
    levels: int = parameter(5, 1, 12, "Scales solved in turn, counting the original")
    threshold: float = parameter(0.2, 0, 0.49, "Alpha this near 0 or 1 is fixed for finer scales")
    neighbourhood: int = parameter(1, 1, 9, "Pixels that the SVM sees: 1, 5 or 9")
    discrimination: float = parameter(1e-3, 0, 100, "The weight of the SVM's opinion (lambda)")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_size(self.neighbourhood, self.name)

    @classmethod
    def grids(cls) -> dict[str, list[Self]]:
        # The paper's N of 27 counts the numbers in a 3x3 patch.
        paper = product(range(1, 7), (1, 9), (step / 64 for step in range(33)))
        short = product((3, 5), (1e-4, 1e-3, 1e-2))
        return {
            "paper": [cls(1e-5, levels, 0.05, pixels, weight) for levels, pixels, weight in paper],
            "default": [cls(1e-5, levels, 0.2, 1, weight) for levels, weight in short],
        }

    def canonical(self) -> Method:
        if self.discrimination == 0:
            return ClosedForm(self.epsilon, self.levels, self.threshold).canonical()
        return self

    def solve(self, scene: Scene) -> Floats:
        def solve_scale(laplacian: Laplacian, start: Floats, halvings: int) -> Floats:
            opinion = scene.shared(_opinion, self.neighbourhood, halvings)[laplacian.unknown]
            return System(laplacian, self.discrimination * laplacian.diagonal).solve(start, opinion)

        return coarse_to_fine(scene, self.epsilon, self.levels, self.threshold, solve_scale)


def _opinion(scene: Scene, neighbourhood: int, halvings: int) -> Floats:
    """Omega^f of equation 8, at one scale."""
    if halvings:
        return halve(scene.shared(_opinion, neighbourhood, halvings - 1))
    return scene.shared(affinity, neighbourhood)
