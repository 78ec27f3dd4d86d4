"""Stage two: turn a rough matte into a trimap whose band is as wide as the edge is soft."""

import numpy as np

from automatte.arrays import UNKNOWN, Flags, Floats, labels_from
from automatte.features.mixtures import find_sources, weigh_mixtures
from automatte.numerics.regions import dilate, erode, pixels_of
from automatte.numerics.resample import blur
from automatte.numerics.threads import parallel_ranges
from automatte.recipe.mixture import Prior
from automatte.scene import Scene

# Colour evidence counts half where its variance is this high. A mask has lost more to put back.
MASK_CONFUSION = 0.03
EXTENT_CONFUSION = 0.012
SLACK = 3
ROUGH_LOG_ODDS = 2.0
ROUGH_PULL = 2e-3
SEARCHED_DEPTH = 36
SOURCE_DEPTH = 3
SOURCE_RADIUS = 12.0
DEPTH_OF_TRUST = 12.0
PURE_ODDS = 4.0
GAP_INSIDE = 0.08
GAP_OUTSIDE = 0.06
GROWTH = 3
CONFUSION_REACH = 20
_PLAINLY_SOLID = 0.95
_PLAINLY_CLEAR = 0.08
_SAMPLES = 16
_PIXELS_PER_TASK = 1 << 15


def around_mask(scene: Scene, mask: Floats, soft: Flags | None) -> tuple[Scene, Prior]:
    """Open a band around a user's mask, and wherever it says that the subject is translucent."""
    unsure = erode((mask > 0.1) & (mask < 0.9))
    return _open_band(scene, mask, unsure if soft is None else unsure | soft, MASK_CONFUSION)


def around_extent(scene: Scene, belief: Floats, soft: Flags | None) -> tuple[Scene, Prior]:
    """Open a band around an extent."""
    unsure = np.zeros(belief.shape, bool) if soft is None else soft
    return _open_band(scene, (belief > 0.5).astype(np.float32), unsure, EXTENT_CONFUSION)


def around_veil(scene: Scene, alpha: Floats) -> Scene:
    """Leave unknown all of a translucent subject that is not plainly solid or clear."""
    plain = labels_from(erode(alpha > _PLAINLY_SOLID, 2), erode(alpha < _PLAINLY_CLEAR, 2))
    return Scene(scene.picture, np.where(scene.labels == UNKNOWN, plain, scene.labels))


def _open_band(
    scene: Scene, rough: Floats, unsure: Flags, half_trusted: float
) -> tuple[Scene, Prior]:
    """Mark as unknown the `unsure` pixels, the rough edge, and wherever colours contradict it."""
    inside = scene.pin(rough) > 0.5
    marked = scene.labels != UNKNOWN
    if inside.all() or not inside.any():
        return Scene(scene.picture, labels_from(inside, ~inside)), Prior(
            rough, np.zeros_like(rough)
        )
    depth = np.add(*(each.distance for each in find_sources(inside, ~inside))) - np.float32(0.5)
    sure = marked | ((depth > SOURCE_DEPTH) & ~unsure)
    sure |= _spines(inside, sure, depth) | _spines(~inside, sure, depth)
    sources = find_sources(sure & inside, sure & ~inside)
    ys, xs = pixels_of((depth < SEARCHED_DEPTH) & ~marked)
    gaps, confusion = np.zeros_like(rough), np.zeros_like(rough)

    def measure_gaps(start: int, stop: int) -> None:
        at = ys[start:stop], xs[start:stop]
        evidence = weigh_mixtures(scene.image, sources, *at, _SAMPLES, SOURCE_RADIUS)
        lean = np.tanh(np.where(inside[at], depth[at], -depth[at]) / DEPTH_OF_TRUST)
        odds = np.exp(ROUGH_LOG_ODDS * lean)
        alpha, variance, _ = evidence.posterior(PURE_ODDS * odds, PURE_ODDS / odds)
        gaps[at], confusion[at] = abs(alpha - inside[at]), variance

    parallel_ranges(measure_gaps, len(ys), _PIXELS_PER_TASK)
    # Where the two classes share colours, colour contradicts little.
    gaps = blur(gaps, 1) / (1 + (blur(confusion, CONFUSION_REACH) / half_trusted) ** 4)
    contradicted = (gaps > GAP_INSIDE) & inside | (gaps > GAP_OUTSIDE) & ~inside
    band = unsure | (depth < SLACK) | dilate(contradicted, GROWTH)
    # An island or thin line keeps its spine, since colour cannot confirm what it has no sample of.
    known = marked | ~band
    for side in (inside, ~inside):
        known |= _spines(side, known, depth, reach=SEARCHED_DEPTH // 3) & ~unsure
    weight = ROUGH_PULL * np.minimum(depth / SLACK, 1) ** 2 * ~unsure
    labels = labels_from(known & inside, known & ~inside)
    return Scene(scene.picture, labels), Prior(rough, weight)


def _spines(side: Flags, known: Flags, depth: Floats, reach: int = SOURCE_DEPTH + 2) -> Flags:
    """The deepest pixels of those parts of `side` that have no known pixel within `reach`."""
    padded = np.pad(depth * side, 1)
    rows = np.maximum(np.maximum(padded[:-2], padded[2:]), padded[1:-1])
    deepest = depth >= np.maximum(np.maximum(rows[:, :-2], rows[:, 2:]), rows[:, 1:-1])
    spines: Flags = side & deepest & erode(~(side & known), reach)
    return spines
