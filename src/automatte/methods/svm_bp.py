"""Paper B: Hosaka, Kobayashi and Otsu 2007, "Image matting using SVM and neighboring information".

docs/methods.md lists the reading chosen for each of the paper's gaps.
"""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy import ndimage

from automatte.arrays import BACKGROUND, FOREGROUND, Flags, Floats
from automatte.features.neighbourhood import check_size
from automatte.features.svm import affinity
from automatte.methods._colour_sampling import LEVELS, UNMARKED, Estimate, pack
from automatte.methods.base import Method, parameter
from automatte.numerics.belief_propagation import NO_GUESS, Grid, Propagation, with_neighbours
from automatte.scene import Scene

SCALES = 4
_MOST_ROUNDS = 10
_SETTLED = 0.001
"""The share of unmarked pixels that may still change level in a scale's last round."""
_SWEEPS = 10
_TOLERANCE = 1e-4

_ALPHAS = np.linspace(0, 1, LEVELS, dtype=np.float32)
_PENALTIES = np.square(_ALPHAS[:, None] - _ALPHAS)


@dataclass(frozen=True)
class SvmBp(Method):
    """Belief propagation over 11 levels of alpha, steered by a classifier trained on the hints."""

    name = "svm-bp"

    matting: float = parameter(1.0, 0, 100, "weight of the matting equation (lambda_M)")
    discrimination: float = parameter(0.05, 0, 100, "weight of the classifier (lambda_D)")
    neighbourhood: int = parameter(5, 1, 9, "pixels that the classifier sees: 1, 5 or 9")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_size(self.neighbourhood, self.name)

    @classmethod
    def grids(cls) -> dict[str, list[Self]]:
        steps = np.linspace(0, 2, 23).tolist()
        return {
            "default": [cls(*weights) for weights in product((0.1, 1), (0.003, 0.02, 0.1))],
            "paper": [cls(*weights) for weights in product(steps, steps)],
        }

    def canonical(self) -> Method:
        return self if self.discrimination else type(self)(self.matting, 0)

    def solve(self, scene: Scene) -> Floats:
        scales = scene.shared(_pyramid)
        if not scales:
            return scene.pin(np.full(scene.labels.shape, (scene.labels == FOREGROUND).any()))
        start = scene.shared(_nearest_marked_colours)
        planes = start
        for scale, given in zip(
            scales, scene.shared(_given_tiles, self.neighbourhood), strict=True
        ):
            estimate = Estimate(scale.grid, given)
            if planes is start:
                estimate.planes[:] = start
            else:
                _inherit(estimate.planes, planes)
            scale.mark(estimate.planes)
            self._alternate(scale, estimate, finest=scale is scales[-1])
            planes = estimate.planes
        alpha: Floats = planes[0] / (LEVELS - 1)
        return alpha

    def _alternate(self, scale: "_Scale", estimate: Estimate, *, finest: bool) -> None:
        """Steps 4 to 6: find alpha with the colours fixed, then the colours with alpha fixed."""
        beliefs = Propagation(scale.grid, _PENALTIES, estimate.planes[0])
        recoloured = np.ones((scale.grid.count, 2), bool)
        for done in range(1, _MOST_ROUNDS + 1):
            estimate.price(beliefs, recoloured, (self.matting, self.discrimination))
            beliefs.run(_SWEEPS, _TOLERANCE)
            changed = estimate.take_levels(beliefs.levels)
            last = done == _MOST_ROUNDS or (done > 1 and changed <= _SETTLED * scale.unmarked)
            # Colours are sought only while something is left for them to affect.
            if self.matting and not (last and finest):
                recoloured = estimate.sample_colours()
            else:
                recoloured[:] = False
            if last:
                return


class _Scale:
    """One storey of the quad-tree: (3, H, W) colours from 0 to 255, and the pixels marked."""

    def __init__(self, colours: Floats, kept: Flags, removed: Flags) -> None:
        self.colours, self.kept, self.removed = pack(colours), kept, removed
        unmarked = ~(kept | removed)
        self.unmarked = int(unmarked.sum())
        across, down = (_smoothing_weights(colours, axis) for axis in (2, 1))
        self.grid = Grid(with_neighbours(unmarked), across, down)

    def mark(self, planes: Floats) -> None:
        """Step 3: a marked pixel has its level, and its own colour as that class's."""
        np.copyto(planes[0], LEVELS - 1, where=self.kept)
        np.copyto(planes[0], 0, where=self.removed)
        np.copyto(planes[1], self.colours, where=self.kept)
        np.copyto(planes[2], self.colours, where=self.removed)


def _smoothing_weights(colours: Floats, axis: int) -> Floats:
    """The factor in eq. 4 for each pair of pixels along an axis."""
    weights: Floats = 1 / (np.linalg.norm(np.diff(colours, axis=axis), axis=0) + 1)
    return weights


def _pyramid(scene: Scene) -> list[_Scale]:
    """Step 1, coarsest first. It stops short of a scale at which a class would have no marks."""
    colours = np.multiply(scene.image.transpose(2, 0, 1), 255, order="C")
    kept, removed = scene.labels == FOREGROUND, scene.labels == BACKGROUND
    scales: list[_Scale] = []
    while len(scales) < SCALES and kept.any() and removed.any():
        scales.insert(0, _Scale(colours, kept, removed))
        some_kept, some_removed = _halve(np.stack([kept, removed], dtype=np.float32)) > 0
        kept, removed = some_kept & ~some_removed, some_removed & ~some_kept
        colours = _halve(colours)
    return scales


def _halve(planes: Floats) -> Floats:
    """The mean of each 2 x 2 block of (P, H, W) planes, or of what there is at an odd border."""
    even = np.pad(planes, [(0, 0), (0, planes.shape[1] % 2), (0, planes.shape[2] % 2)], "edge")
    rows = even[:, ::2] + even[:, 1::2]
    means: Floats = (rows[:, :, ::2] + rows[:, :, 1::2]) / 4
    return means


def _given_tiles(scene: Scene, neighbourhood: int) -> list[Floats]:
    """Step 2, and all else that an `Estimate` is given at each scale.

    One classifier runs at full size, because averaging would erase the texture that it reads.
    """
    affinities = scene.shared(affinity, neighbourhood)[None]
    tiles: list[Floats] = []
    for scale in reversed(scene.shared(_pyramid)):
        marks = np.select([scale.kept, scale.removed], [LEVELS - 1, 0], UNMARKED)[None]
        planes = np.concatenate([scale.colours[None], affinities, marks], dtype=np.float32)
        tiles.insert(0, scale.grid.gather(planes))
        affinities = _halve(affinities)
    return tiles


def _nearest_marked_colours(scene: Scene) -> Floats:
    """The coarsest scale's first estimate: no level, and each class's nearest marked colour."""
    coarsest = scene.shared(_pyramid)[0]
    planes = [np.full((1, *coarsest.grid.shape), NO_GUESS, np.float32)]
    for marked in (coarsest.kept, coarsest.removed):
        y, x = ndimage.distance_transform_edt(~marked, return_distances=False, return_indices=True)
        planes.append(coarsest.colours[None, y, x])
    return np.concatenate(planes)


def _inherit(planes: Floats, coarser: Floats) -> None:
    """Give each pixel its parent's values."""
    for y, x in product((0, 1), repeat=2):
        children = planes[:, y::2, x::2]
        children[:] = coarser[:, : children.shape[1], : children.shape[2]]
