"""Wang and Cohen 2005, "An iterative optimization approach for unified image segmentation and
matting", as eq. 6 of Kobayashi, Hosaka and Otsu's evaluation paper gives it.

This is partly a reconstruction. docs/methods.md says which choices are ours.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Flags, Floats
from automatte.methods._global_samples import draw_samples
from automatte.methods._weighted_samples import (
    BACK,
    CONFIDENCE,
    FRONT,
    LEVEL,
    LEVELS,
    MARGIN,
    PLANES,
    SAMPLES,
    Samples,
)
from automatte.methods.base import Method, parameter
from automatte.numerics.belief_propagation import FORBIDDEN, Grid, Propagation, with_neighbours
from automatte.numerics.regions import has_both_classes
from automatte.scene import Scene

_GROWTH = 15
"""How many pixels the reached region advances in a round."""
_ROUNDS_AFTER_GROWTH = 5
_SETTLED = 0.01
"""The fall in total uncertainty, as a share, below which the rounds stop."""
_SWEEPS = 20
_TOLERANCE = 1e-3
_SIGMA = 0.2
_RESERVE_SETS = 256

_ALPHAS = np.linspace(0, 1, LEVELS, dtype=np.float32)
_PENALTIES = 1 - np.exp(-np.square((_ALPHAS[:, None] - _ALPHAS) / _SIGMA))


@dataclass(frozen=True)
class IterativeBp(Method):
    """Belief propagation over 25 levels of alpha, in a region that grows out from the hints."""

    name = "iterative-bp"

    smoothness: float = parameter(0.15, 0, 100, "The weight of the smoothness cost (lambda_s)")

    @classmethod
    def grids(cls) -> dict[str, list[Self]]:
        return {
            "default": [cls(weight) for weight in (0.12, 0.18, 0.27)],
            "paper": [cls(weight) for weight in np.linspace(0, 1, 20).tolist()],
        }

    def solve(self, scene: Scene) -> Floats:
        if not has_both_classes(scene.labels):
            return np.full(scene.labels.shape, scene.labels.max() == FOREGROUND, np.float32)
        distances = scene.shared(_distances_from_marks)
        growing_rounds = math.ceil(distances.max() / _GROWTH)
        state = _first_state(scene)
        inside = state[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
        uncertainty = math.inf
        for done in range(1, growing_rounds + _ROUNDS_AFTER_GROWTH + 1):
            active = (distances <= done * _GROWTH) & (inside[CONFIDENCE] < 1)
            if active.any():
                self._refine(scene, state, active)
            before, uncertainty = uncertainty, float((1 - inside[CONFIDENCE]).sum(dtype=float))
            if done >= growing_rounds and uncertainty >= (1 - _SETTLED) * before:
                break
        alpha: Floats = inside[LEVEL] / (LEVELS - 1)
        return alpha

    def _refine(self, scene: Scene, state: Floats, active: Flags) -> None:
        """Sample, find the levels of the active pixels, and update their colours and confidence."""
        inside = state[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
        certain = inside[CONFIDENCE] == 1
        weight = np.array(self.smoothness, np.float32)
        grid = Grid(active | (certain & with_neighbours(active)), weight, weight)
        # Newly reached pixels start out like the nearest pixel that has an estimate.
        nearest = ndimage.distance_transform_edt(
            inside[CONFIDENCE] == 0, return_distances=False, return_indices=True
        )
        beliefs = Propagation(grid, _PENALTIES, inside[LEVEL][*nearest])
        beliefs.costs[:] = FORBIDDEN * (beliefs.levels[:, :, None] != np.arange(LEVELS)[:, None])

        tile, row, lane = np.nonzero(grid.gather(active[None])[:, :, 0])
        y, x = grid.corners[tile, 0] + row, grid.corners[tile, 1] + lane
        places = (y + MARGIN) * state.shape[2] + x + MARGIN
        samples = Samples(state, places, 255 * scene.image[y, x], scene.shared(_reserves))
        beliefs.costs[tile, row, :, lane] = samples.costs()
        beliefs.run(_SWEEPS, _TOLERANCE)
        inside[:, y, x] = samples.estimates(beliefs.levels[tile, row, lane]).T


def _distances_from_marks(scene: Scene) -> Floats:
    distances: Floats = ndimage.distance_transform_edt(scene.labels == UNKNOWN).astype(np.float32)
    return distances


def _reserves(scene: Scene) -> Floats:
    marked = [255 * scene.image[scene.labels == label] for label in (FOREGROUND, BACKGROUND)]
    return np.stack([draw_samples(colours, _RESERVE_SETS, SAMPLES) for colours in marked])


def _first_state(scene: Scene) -> Floats:
    """Marked pixels are certain. The rest are at a half, with no confidence, like the margin."""
    height, width = scene.labels.shape
    state = np.zeros((PLANES, height + 2 * MARGIN, width + 2 * MARGIN), np.float32)
    inside = state[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
    inside[LEVEL] = np.rint(scene.labels * np.float32((LEVELS - 1) / FOREGROUND))
    inside[CONFIDENCE] = scene.labels != UNKNOWN
    inside[FRONT:BACK] = inside[BACK:] = 255 * scene.image.transpose(2, 0, 1)
    return state
