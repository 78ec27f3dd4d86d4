"""Spreading the strokes that contradict a mask over the parts that they were painted on."""

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Flags, Floats
from automatte.methods.random_walk import RandomWalk
from automatte.numerics.regions import dilate, distance_to
from automatte.numerics.resample import resize
from automatte.scene import Scene

_WALK = RandomWalk(spacing=6)
_MASK_PULL = 0.02


def contradicts(scene: Scene, mask: Floats) -> bool:
    """Whether any stroke lies on the wrong side of the mask."""
    kept, removed = mask[scene.labels == FOREGROUND], mask[scene.labels == BACKGROUND]
    return bool((kept < 0.5).any() or (removed > 0.5).any())


def corrected(overview: Scene, mask: Floats) -> Floats:
    """`overview` has the strokes, at a smaller size than the mask."""
    small = resize(mask, overview.picture.shape)
    keep, remove = overview.labels == FOREGROUND, overview.labels == BACKGROUND
    change = _regions(overview, small)
    change[_struck_out(small > 0.5, remove, keep)] = -1
    change[_struck_out(small <= 0.5, keep, remove)] = 1
    return (mask + resize(change, mask.shape)).clip(0, 1)


def _regions(scene: Scene, mask: Floats) -> Floats:
    """1 and -1 where a random walk, drawn towards the mask, is turned by the strokes."""
    graph = _WALK.graph(scene.picture)
    share = graph.means(mask)[:, 0]
    pulls = _MASK_PULL * graph.area * share, _MASK_PULL * graph.area * (1 - share)
    unmarked = Scene(scene.picture, np.full_like(scene.labels, UNKNOWN))
    before, after = (_WALK.chances(each, *pulls, jumps=0) for each in (unmarked, scene))
    added, removed = (after > 0.5) & (after > before + 0.2), (after < 0.5) & (after < before - 0.2)
    change: Floats = (added.astype(np.float32) - removed)[graph.regions]
    return change


def _struck_out(side: Flags, against: Flags, towards: Flags) -> Flags:
    """The islands of `side`, but for the largest, that a stroke `against` runs through.

    A stroke that gets less than half as deep as an island only trims it.
    """
    from scipy import ndimage

    if side.all() or not (side & against).any():
        return np.zeros_like(side)
    islands, count = ndimage.label(side, np.ones((3, 3)))
    depth, deepest, struck = distance_to(~side), np.zeros(count + 1), np.zeros(count + 1)
    np.maximum.at(deepest, islands[side], depth[side])
    np.maximum.at(struck, islands[against], depth[against])
    gone = 2 * struck > deepest
    gone[islands[towards]] = gone[np.bincount(islands[side]).argmax()] = False
    # An island's soft rim goes with it.
    taken: Flags = gone[islands]
    return dilate(taken, 3) & (taken | ~side)
