"""Segmentation by a random walk from each superpixel to the strokes."""

import math
from dataclasses import dataclass

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, Doubles, Floats
from automatte.methods._region_graph import RegionGraph, lookalikes
from automatte.methods.base import Method, parameter
from automatte.numerics.random_walk import absorption
from automatte.scene import Picture, Scene

# Distances shrink with pictures smaller than this.
_PIXELS = 160_000

# How much each of `RegionGraph.borders`' cues holds a walk back.
BORDER_CUES = (-0.6, 1.0, 0.8, 1.2, 0.8, -0.05)
BORDER_STRENGTH = 1.15
LOOKALIKE_STRENGTH = 1.5
LIGHTNESS = 0.35
PLACE = 0.036
_STROKE_PULL = 1e4


@dataclass(frozen=True)
class RandomWalk(Method):
    """The chance that a walk reaches a keep stroke first.

    The walk is slow to cross edges, and can jump between nearby regions that look alike.
    """

    name = "random-walk"

    spacing: int = parameter(8, 2, 64, "The width of a superpixel")
    texture: float = parameter(5.0, 0, 100, "How much texture counts in looking alike")

    def solve(self, scene: Scene) -> Floats:
        return scene.pin(self.chances(scene).astype(np.float32)[self.graph(scene.picture).regions])

    def graph(self, picture: Picture) -> RegionGraph:
        return picture.shared(RegionGraph, max(2, round(self.spacing * _smallness(picture))))

    def chances(
        self, scene: Scene, wins: Doubles | float = 0, losses: Doubles | float = 0, jumps: float = 1
    ) -> Doubles:
        """One chance for each region. Walks also end there at the rates `wins` and `losses`."""
        graph = self.graph(scene.picture)
        place = PLACE / _smallness(scene.picture)
        borders, likes = graph.borders, graph.shared(lookalikes, LIGHTNESS, self.texture, place)
        barriers = BORDER_STRENGTH * np.einsum("ij,j", borders.cues, BORDER_CUES)
        weights = (
            graph.border_lengths * np.exp(-barriers),
            jumps * LOOKALIKE_STRENGTH * likes.cues**2,
        )
        # Squaring lets the fuller stroke win a region that both kinds touch.
        keep, remove = _STROKE_PULL * _stroke_cover(scene, graph) ** 2
        return absorption(
            np.concatenate([borders.first, likes.first]),
            np.concatenate([borders.second, likes.second]),
            np.concatenate(weights),
            keep + wins,
            remove + losses,
        )


def _stroke_cover(scene: Scene, graph: RegionGraph) -> Doubles:
    """How much of each region keep and remove strokes cover, as two rows."""
    marks = np.stack([scene.labels == FOREGROUND, scene.labels == BACKGROUND], axis=2)
    return graph.means(marks).T * graph.area


def _smallness(picture: Picture) -> float:
    return min(1, math.sqrt(math.prod(picture.shape) / _PIXELS))
