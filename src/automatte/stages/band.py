"""Turn a rough matte into a trimap whose band is as wide as the edge is soft."""

import numpy as np

from automatte.arrays import UNKNOWN, Flags, Floats, labels_from
from automatte.numerics.mixtures import find_sources, weigh_mixtures
from automatte.numerics.regions import dilate, distance_to, erode, pixels_of
from automatte.numerics.resample import blur
from automatte.numerics.threads import parallel_ranges
from automatte.scene import Scene
from automatte.stages.estimate import Estimate

# The rough matte: pixels this near its edge are unknown, and this deep are samples of their side.
SLACK = 3
SOURCE_DEPTH = 3
# It adds up to these log odds to its own side, reached at this depth, and pulls the final matte.
ROUGH_LOG_ODDS = 2.0
DEPTH_OF_TRUST = 12.0
ROUGH_PULL = 2e-3
# Colours are sampled this far around each pixel, with these odds against its being a mixture.
SOURCE_RADIUS = 12.0
PURE_ODDS = 4.0
# They contradict the rough matte where they put alpha this far from it. The band then grows.
GAP_INSIDE = 0.08
GAP_OUTSIDE = 0.06
GROWTH = 3
# They count half where their variance is this high. A mask has lost more detail to put back.
MASK_CONFUSION = 0.03
STROKES_CONFUSION = 0.007
# Hair raises the variance too, so from strokes there must also be gaps this far out, where
# there is seldom hair, that come to this much. A mask may have lost parts that long.
FALSE_ALARM_DEPTH = 20.0
FALSE_ALARMS = 8e-4

_SEARCHED_DEPTH = 36
_LONE_DISTANCE = 12
_CONFUSION_REACH = 20
_FALSE_ALARM_REACH = 40
_PULL_WHERE_UNSURE = 1e-5
_PLAINLY_SOLID = 0.95
_PLAINLY_CLEAR = 0.12
_SAMPLES = 16
_PIXELS_PER_TASK = 1 << 16


def around_mask(scene: Scene, mask: Floats, soft: Flags | None) -> Estimate:
    """Open a band around a user's mask, and wherever it says that the subject is translucent."""
    unsure = erode((mask > 0.1) & (mask < 0.9))
    return _open_band(scene, mask, unsure if soft is None else unsure | soft, is_mask=True)


def around_segmentation(scene: Scene, probability: Floats, soft: Flags | None) -> Estimate:
    """Open a band around the subject that was found from strokes."""
    unsure = np.zeros(probability.shape, bool) if soft is None else soft
    return _open_band(scene, (probability > 0.5).astype(np.float32), unsure, is_mask=False)


def around_translucent(scene: Scene, alpha: Floats) -> Estimate:
    """Leave unknown all of a translucent subject that is not plainly solid or clear."""
    clear = blur(alpha, 3) < _PLAINLY_CLEAR
    plain = labels_from(erode(alpha > _PLAINLY_SOLID, 2), erode(clear, 2))
    return Estimate(alpha, np.where(scene.labels == UNKNOWN, plain, scene.labels))


def _open_band(scene: Scene, rough: Floats, unsure: Flags, *, is_mask: bool) -> Estimate:
    """Mark as unknown the `unsure` pixels, the rough edge, and wherever colours contradict it."""
    inside = scene.pin(rough) > 0.5
    if inside.all() or not inside.any():
        return Estimate(rough, labels_from(inside, ~inside))
    depth = distance_to(inside) + distance_to(~inside) - 0.5
    ridges = _ridges(inside, depth)
    marked = scene.labels != UNKNOWN
    sure = marked | ((depth > SOURCE_DEPTH) & ~unsure)
    sure |= ridges & _far_from_own(inside, sure, SOURCE_DEPTH + 2)
    gaps = _trusted_gaps(scene, inside, sure, depth, is_mask=is_mask)
    contradicted = (gaps > GAP_INSIDE) & inside | (gaps > GAP_OUTSIDE) & ~inside
    known = marked | ~(unsure | (depth < SLACK) | dilate(contradicted, GROWTH))
    # An island or thin line keeps its ridge, since colour cannot confirm what it has no sample of.
    known |= ridges & _far_from_own(inside, known, _LONE_DISTANCE) & ~unsure
    for side in (inside, ~inside):
        if not (known & side).any():
            known |= ridges & side
    weight = ROUGH_PULL * np.minimum(depth / SLACK, 1) ** 2
    weight[unsure] = _PULL_WHERE_UNSURE
    return Estimate(rough, labels_from(known & inside, known & ~inside), weight)


def _trusted_gaps(
    scene: Scene, inside: Flags, sure: Flags, depth: Floats, *, is_mask: bool
) -> Floats:
    """The colour gaps, fading out where the two sides share colours."""
    gaps, variances = _colour_gaps(scene, inside, sure, depth)
    gaps = blur(gaps, 1)
    doubt = blur(variances, _CONFUSION_REACH) / (MASK_CONFUSION if is_mask else STROKES_CONFUSION)
    if not is_mask:
        far_out = ~inside & (depth > FALSE_ALARM_DEPTH)
        np.minimum(doubt, blur(gaps * far_out, _FALSE_ALARM_REACH) / FALSE_ALARMS, out=doubt)
    gaps /= 1 + np.square(np.square(doubt))
    return gaps


def _colour_gaps(scene: Scene, inside: Flags, sure: Flags, depth: Floats) -> tuple[Floats, Floats]:
    """Near the edge: how far sampled colours put alpha from the rough matte, and its variance."""
    sources = find_sources(sure & inside, sure & ~inside)
    gaps, variances = np.zeros_like(depth), np.zeros_like(depth)

    def measure(top: int, bottom: int) -> None:
        rows = slice(top, bottom)
        ys, xs = pixels_of((depth[rows] < _SEARCHED_DEPTH) & (scene.labels[rows] == UNKNOWN))
        at = ys + np.int32(top), xs
        evidence = weigh_mixtures(scene.image, sources, *at, _SAMPLES, SOURCE_RADIUS)
        lean = np.tanh(np.where(inside[at], depth[at], -depth[at]) / DEPTH_OF_TRUST)
        odds = np.exp(ROUGH_LOG_ODDS * lean)
        alpha, variances[at], _ = evidence.posterior(PURE_ODDS * odds, PURE_ODDS / odds)
        gaps[at] = abs(alpha - inside[at])

    parallel_ranges(measure, len(depth), max(1, _PIXELS_PER_TASK // depth.shape[1]))
    return gaps, variances


def _ridges(inside: Flags, depth: Floats) -> Flags:
    """The pixels that have no deeper neighbour on their own side."""
    signed = np.pad(np.where(inside, depth, -depth), 1, "edge")
    ridges, (height, width) = np.ones_like(inside), inside.shape
    for dy, dx in np.ndindex(3, 3):
        here, there = signed[1:-1, 1:-1], signed[dy : dy + height, dx : dx + width]
        ridges &= (here == there) | ((here > there) == inside)
    return ridges


def _far_from_own(inside: Flags, known: Flags, distance: int) -> Flags:
    """The pixels that have no known pixel of their own side within `distance`."""
    near = inside & dilate(inside & known, distance)
    return ~(near | ~inside & dilate(~inside & known, distance))
