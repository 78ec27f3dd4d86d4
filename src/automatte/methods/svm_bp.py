"""Hosaka, Kobayashi and Otsu 2007, "Image matting using SVM and neighboring information".

docs/methods.md lists the reading chosen for each of the paper's gaps.
"""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy import ndimage

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Floats, Labels
from automatte.methods._affinity import affinity
from automatte.methods._colour_sampling import LEVELS, UNMARKED, Estimate, pack
from automatte.methods._neighbourhood import check_size
from automatte.methods.base import Method, parameter
from automatte.numerics.belief_propagation import NO_GUESS, Grid, Propagation, with_neighbours
from automatte.numerics.regions import has_both_classes, shrink_labels
from automatte.numerics.resample import shrink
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

    matting: float = parameter(0.5, 0, 100, "The weight of the matting equation (lambda_M)")
    discrimination: float = parameter(0.04, 0, 100, "The weight of the SVM's opinion (lambda_D)")
    neighbourhood: int = parameter(5, 1, 9, "Pixels that the SVM sees: 1, 5 or 9")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_size(self.neighbourhood, self.name)

    @classmethod
    def grids(cls) -> dict[str, list[Self]]:
        steps = np.linspace(0, 2, 23).tolist()
        # Most of the paper's grid lets the classifier harden the edge. These keep it soft.
        soft = [(0.5, 0.04), (0.5, 0.1), (0.1, 0.01), (0.1, 0.03), (0.02, 0.01)]
        return {
            "default": [cls(*weights) for weights in soft],
            "paper": [cls(*weights) for weights in product(steps, steps)],
        }

    def canonical(self) -> Method:
        return self if self.discrimination else type(self)(self.matting, 0)

    def solve(self, scene: Scene) -> Floats:
        if not has_both_classes(scene.labels):
            return np.full(scene.labels.shape, scene.labels.max() == FOREGROUND, np.float32)
        scales, tiles = scene.shared(_pyramid), scene.shared(_given_tiles, self.neighbourhood)
        planes = scene.shared(_nearest_marked_colours)
        for scale, given in zip(scales, tiles, strict=True):
            estimate = Estimate(scale.grid, given)
            _inherit(estimate.planes, planes, 1 if scale is scales[0] else 2)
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
    """One storey of the quad-tree."""

    def __init__(self, image: Floats, labels: Labels) -> None:
        colours = np.multiply(image.transpose(2, 0, 1), 255, order="C")
        self.colours = pack(colours)
        self.kept, self.removed = labels == FOREGROUND, labels == BACKGROUND
        self.unmarked = np.count_nonzero(labels == UNKNOWN)
        across, down = (_smoothing_weights(colours, axis) for axis in (2, 1))
        self.grid = Grid(with_neighbours(labels == UNKNOWN), across, down)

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
    image, labels = scene.image, scene.labels
    scales: list[_Scale] = []
    while len(scales) < SCALES and has_both_classes(labels):
        scales.insert(0, _Scale(image, labels))
        image, labels = shrink(image, 2), shrink_labels(scene.labels, 2 ** len(scales))
    return scales


def _given_tiles(scene: Scene, neighbourhood: int) -> list[Floats]:
    """Step 2, and all else that an `Estimate` is given at each scale.

    One classifier runs at full size, because averaging would erase the texture that it reads.
    """
    affinities = scene.shared(affinity, neighbourhood)
    tiles: list[Floats] = []
    for scale in reversed(scene.shared(_pyramid)):
        marks = np.select([scale.kept, scale.removed], [LEVELS - 1, 0], UNMARKED)
        planes = np.stack([scale.colours, affinities, marks], dtype=np.float32)
        tiles.insert(0, scale.grid.gather(planes))
        affinities = shrink(affinities, 2)
    return tiles


def _nearest_marked_colours(scene: Scene) -> Floats:
    """The coarsest scale's first estimate: no level, and each class's nearest marked colour."""
    coarsest = scene.shared(_pyramid)[0]
    planes = [np.full((1, *coarsest.grid.shape), NO_GUESS, np.float32)]
    for marked in (coarsest.kept, coarsest.removed):
        y, x = ndimage.distance_transform_edt(~marked, return_distances=False, return_indices=True)
        planes.append(coarsest.colours[None, y, x])
    return np.concatenate(planes)


def _inherit(planes: Floats, coarser: Floats, factor: int) -> None:
    """Give each pixel its parent's values."""
    for y, x in product(range(factor), repeat=2):
        children = planes[:, y::factor, x::factor]
        children[:] = coarser[:, : children.shape[1], : children.shape[2]]
