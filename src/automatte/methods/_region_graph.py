"""A picture as a graph of superpixels, linked to their neighbours and to their lookalikes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import Doubles, Floats
from automatte.numerics.resample import blur
from automatte.numerics.superpixels import superpixels
from automatte.scene import Picture, SharedWork

Nodes = NDArray[np.intp]

_RGB_TO_WHITE_SCALED_XYZ = np.array(
    [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0178, 0.1095, 0.8727]], np.float32
)
_COMPACTNESS = 9.0
_LOOKALIKES = 7


class Links(NamedTuple):
    """Pairs of regions, with a row of numbers that describes each pair."""

    first: Nodes
    second: Nodes
    cues: Doubles


class Appearance(NamedTuple):
    colour: Floats
    """CIELAB, scaled to a standard contrast."""
    texture: Floats
    """The log of the fine and of the medium detail around each pixel."""


def appearance(picture: Picture) -> Appearance:
    """Describe each pixel of the picture."""
    light = ((picture.image + np.float32(0.055)) / np.float32(1.055)) ** 2.4
    x, y, z = np.cbrt(np.einsum("ck,ijk->cij", _RGB_TO_WHITE_SCALED_XYZ, light) + np.float32(2e-3))
    planes = 116 * y, 500 * (x - y), 200 * (y - z)
    contrast = float(np.sqrt(sum(plane.var() for plane in planes)))
    colour = np.stack(planes, axis=2) * np.float32(50 / (contrast + 24))
    fine, medium = blur(colour, 1), blur(colour, 2.5)
    details = [np.einsum("ijk->ij", abs(detail)) for detail in (colour - fine, fine - medium)]
    return Appearance(colour, np.log(np.stack(details, axis=2) + np.float32(0.3)))


class RegionGraph(SharedWork):
    """Superpixels about `spacing` pixels across."""

    def __init__(self, picture: Picture, spacing: int) -> None:
        super().__init__()
        pixels = picture.shared(appearance)
        self.regions = superpixels(blur(pixels.colour, 0.6), spacing, _COMPACTNESS)
        self._flat = self.regions.ravel()
        self._sizes = np.bincount(self._flat)
        self.area: Doubles = self._sizes / self._sizes.mean()
        self.colour, self.texture = self.means(pixels.colour), self.means(pixels.texture)
        variance = self.means(pixels.colour**2) - self.colour**2
        self.roughness: Doubles = np.log(np.sqrt(variance.clip(0)) + 0.5)
        self.place = self.means(np.moveaxis(np.indices(picture.shape), 0, 2))
        self.borders, lengths = self._find_borders(pixels.colour)
        self.border_lengths: Doubles = lengths / spacing

    def means(self, picture: NDArray[Any]) -> Doubles:
        """Average an (H, W, C) picture over each region."""
        flat, planes = self._flat.astype(np.intp), picture.reshape(len(self._flat), -1).T
        return np.stack([np.bincount(flat, plane) / self._sizes for plane in planes], axis=1)

    def _find_borders(self, colour: Floats) -> tuple[Links, Nodes]:
        count, width, flat = len(self.area), self.regions.shape[1], self._flat.astype(np.intp)
        across = np.flatnonzero(flat[:-1] != flat[1:])
        across, down = (
            across[(across + 1) % width > 0],
            np.flatnonzero(flat[:-width] != flat[width:]),
        )
        here, there = np.concatenate([across, down]), np.concatenate([across + 1, down + width])
        keys = np.minimum(flat[here], flat[there]) * count + np.maximum(flat[here], flat[there])
        pairs, pair_of, lengths = np.unique(keys, return_inverse=True, return_counts=True)
        first, second = np.divmod(pairs, count)
        steps = _length(colour.reshape(-1, 3)[here] - colour.reshape(-1, 3)[there])
        difference = self.colour[first] - self.colour[second]
        cues = np.column_stack(
            [
                np.log(abs(difference[:, 0]) + 1),
                np.log(_length(difference[:, 1:]) + 0.5),
                np.log(_length(difference) + 1),
                np.bincount(pair_of, np.log(steps + 0.2)) / lengths,
                abs(self.texture[first] - self.texture[second]).sum(axis=1),
                (self.texture[first] + self.texture[second]).sum(axis=1),
            ]
        )
        typical = np.einsum("i,ij", lengths, cues) / max(lengths.sum(), 1)
        return Links(first, second, cues - typical), lengths


def lookalikes(graph: RegionGraph, lightness: float, texture: float, place: float) -> Links:
    """Link each region to those most like it. The arguments weigh those traits against hue.

    The cue is the pair's likeness: 1 for the median pair, and 2 for identical regions.
    """
    from scipy.spatial import KDTree

    traits = np.column_stack(
        [
            graph.colour * (lightness, 1, 1),
            graph.texture * texture,
            graph.roughness * texture,
            graph.place * place,
        ]
    )
    # The nearest region is the region itself.
    ranks = [*range(2, min(_LOOKALIKES + 1, len(traits)) + 1)] or [1]
    distances, others = KDTree(traits).query(traits, ranks, eps=0.5)
    squares = distances.ravel() ** 2 + 1e-9
    likeness = 2 / (1 + squares / np.median(squares))
    return Links(np.arange(len(traits)).repeat(others.shape[1]), others.ravel(), likeness)


def _length(vectors: NDArray[np.floating]) -> Doubles:
    lengths: Doubles = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return lengths
