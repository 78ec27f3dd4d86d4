"""Our own edge network, which mends a rough matte. `training/MODEL_CARD.md` describes it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from automatte.arrays import UNKNOWN, Flags, Floats
from automatte.methods.base import Method
from automatte.methods.colour_mixture import ColourMixture
from automatte.models.edge_tiles import Window, edge_of, is_soft, update_near
from automatte.models.inputs import edge_planes
from automatte.models.networks import run_network
from automatte.numerics.regions import any_in_block, dilate
from automatte.numerics.resample import blur, resize, shape_within
from automatte.scene import Scene

REACH = 48
"""How far from a rough edge the network looks for what it lost."""

_BLOCK = 8
_MOST_STEPS_OUT = 5
_STRAND = 0.25


class _Trust(NamedTuple):
    """Over `slack` pixels from a mask's edge, a change fades as error / |change| passes `ratio`."""

    slack: int
    ratio: float


# A soft mask has looked at its edge, and is overruled less.
_HARD, _SOFT = _Trust(4, 0.65), _Trust(1, 0.16)


@dataclass(frozen=True)
class EdgeNetwork(Method):
    """The network mends a rough matte. Alone, it takes that from `ColourMixture`."""

    name = "edge-network"

    def solve(self, scene: Scene) -> Floats:
        return within_trimap(scene, ColourMixture().solve(scene))


def at_half_size(scene: Scene, least_pixels: int) -> Floats:
    """A rough matte from a trimap, made where the solve is quick and the network sees far."""
    shape = scene.picture.shape
    small = scene.resized(shape_within(shape, max(scene.labels.size // 4, least_pixels)))
    return scene.pin(resize(EdgeNetwork().solve(small), shape))


def within_trimap(scene: Scene, rough: Floats) -> Floats:
    """Mend `rough` where the scene's labels, a trimap, are unknown."""

    def compute(window: Window, counted: Flags) -> Floats:
        planes = edge_planes(scene.image[window], rough[window], scene.labels[window], counted)
        return run_network("edge", planes)[:1]

    alpha = rough.copy()
    update_near([alpha], scene.labels == UNKNOWN, 0, compute)
    return scene.pin(alpha)


def near(image: Floats, rough: Floats, seeds: Flags, reach: int, outputs: list[Floats]) -> None:
    """Mend a matte, any pixel of which may be wrong, within `reach` of `seeds`.

    The first of `outputs` gets alpha there, and a second its predicted error.
    """

    def compute(window: Window, counted: Flags) -> Floats:
        planes = edge_planes(image[window], rough[window], None, counted)
        return run_network("edge", planes)[: len(outputs)]

    update_near(outputs, seeds, reach, compute)


def from_mask(image: Floats, rough: Floats) -> tuple[Floats, Floats]:
    """Alpha and its predicted error near the edge, and along what leads out of reach of it."""
    alpha, error = rough.copy(), np.zeros_like(rough)
    seeds = edge_of(rough)
    trust = _SOFT if is_soft(rough) else _HARD

    def compute(window: Window, counted: Flags) -> Floats:
        last = alpha[window]
        found = run_network("edge", edge_planes(image[window], last, None, counted))
        kept = _kept_share(rough[window], found[0] - last, found[1], trust)
        return np.array([last + kept * (found[0] - last), kept * found[1]])

    seen = np.zeros_like(any_in_block(seeds, _BLOCK))
    for _ in range(_MOST_STEPS_OUT):
        if not seeds.any():
            break
        update_near([alpha, error], seeds, REACH, compute)
        seen |= dilate(any_in_block(seeds, _BLOCK), REACH // _BLOCK - 2)
        outside = ~seen.repeat(_BLOCK, axis=0).repeat(_BLOCK, axis=1)[
            : len(alpha), : alpha.shape[1]
        ]
        seeds = outside & (alpha - rough > _STRAND)
    return alpha, error


def _kept_share(mask: Floats, change: Floats, error: Floats, trust: _Trust) -> Floats:
    near_edge = dilate(mask > 0.1, trust.slack) & dilate(mask < 0.9, trust.slack)
    far = blur((~near_edge).astype(np.float32), 1.4)
    ratio = blur(error * far, 3) / (blur(abs(change) * far, 3) + np.float32(1e-4))
    kept: Floats = 1 - far * (ratio / np.float32(trust.ratio) - 1).clip(0, 1)
    return kept
