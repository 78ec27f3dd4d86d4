"""Our own edge network, which mends a rough matte. `training/MODEL_CARD.md` describes it."""

from dataclasses import dataclass

import numpy as np

from automatte.arrays import FOREGROUND, UNKNOWN, Flags, Floats
from automatte.methods.base import Method, parameter
from automatte.methods.colour_mixture import ColourMixture
from automatte.models.edge_tiles import Window, edge_of, update_near
from automatte.models.inputs import edge_planes
from automatte.models.networks import run_network
from automatte.numerics.regions import any_in_block, dilate
from automatte.numerics.resample import blur
from automatte.scene import Scene

REACH = 48
"""How far from a rough edge the network looks for what it lost."""

_BLOCK = 8
_MOST_STEPS_OUT = 5
_STRAND = 0.25
_SLACK = 4
# For a hard mask and for a soft one. A soft one has looked at its edge, and is overruled less.
_DOUBTED = {False: 0.65, True: 0.3}


@dataclass(frozen=True)
class EdgeNetwork(Method):
    """The network, run on the labels themselves or on a solve from them."""

    name = "edge-network"

    solves: int = parameter(1, 0, 8, "Rounds of `ColourMixture` before the network")

    def solve(self, scene: Scene) -> Floats:
        if self.solves == 0:
            return within_trimap(scene, scene.labels / np.float32(FOREGROUND))
        return within_trimap(scene, ColourMixture(self.solves).solve(scene))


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


def from_mask(image: Floats, rough: Floats, unknown: Flags | None = None) -> tuple[Floats, Floats]:
    """Alpha and its predicted error, in the `unknown` pixels or else near the edge.

    What leads out of reach of the edge, such as a whisker, is followed.
    """
    alpha, error = rough.copy(), np.zeros_like(rough)
    if unknown is not None:
        near(image, rough, unknown, 0, [alpha, error])
        return alpha, error
    seeds = edge_of(rough)
    is_soft = 2 * np.count_nonzero(abs(rough - 0.5) < 0.48) > np.count_nonzero(seeds)

    def compute(window: Window, counted: Flags) -> Floats:
        last = alpha[window]
        found = run_network("edge", edge_planes(image[window], last, None, counted))
        kept = _kept_share(rough[window], found[0] - last, found[1], _DOUBTED[bool(is_soft)])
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


def _kept_share(mask: Floats, change: Floats, error: Floats, doubted: float) -> Floats:
    """Away from the mask's edge, a change fades out as error / |change| passes `doubted`."""
    inside = mask > 0.5
    far = blur((~(dilate(inside, _SLACK) & dilate(~inside, _SLACK))).astype(np.float32), 1.4)
    ratio = blur(error * far, 3) / (blur(abs(change) * far, 3) + np.float32(1e-4))
    kept: Floats = 1 - far * (ratio / np.float32(doubted) - 1).clip(0, 1)
    return kept
