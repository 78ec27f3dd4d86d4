"""Choosing among SAM's masks by a coarse belief. All planes are on SAM's square grid."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import ndimage
from scipy.special import expit

from automatte.arrays import Flags, Floats
from automatte.models.sam import BOTTOM_RIGHT, KEEP, TOP_LEFT
from automatte.numerics.regions import dilate, distance_to, erode

if TYPE_CHECKING:
    from automatte.models.sam import Encoding, Prompt

SIDE = 256
GRID = SIDE, SIDE
Cell = tuple[int, int]
"""(row, column)."""

SURE = 8.0
"""The log odds at which SAM's masks are clipped."""
# A mask's score is its IoU with the belief, and a little of the IoU that SAM expects of it.
QUALITY_WEIGHT = 0.2
TEMPERATURE = 0.025
# The belief's log odds are added to SAM's: in full only a patch or more from its own edge.
BELIEF_WEIGHT = 0.5
EDGE_BELIEF_WEIGHT = 0.1
# An unmarked further object needs this share of the first one's belief, and SAM to agree this well.
LEAST_SHARE = 0.1
LEAST_MATCH = 0.5

_POINTS = 5
_PATCH = 9
_MOST_OBJECTS = 8
_EIGHT_WAYS = np.ones((3, 3), bool)


def outline(encoding: "Encoding", belief: Floats, given: "Prompt", kept: Flags) -> Floats:
    """The log odds of the objects that `belief`, in log odds too, roughly covers.

    `given` is the user's click or box, if any, and `kept` what was clicked or painted to keep.
    """
    belief = belief + max(0, 1 - belief.max())
    if len(given) == 1:
        parts, _ = ndimage.label(belief > 0, _EIGHT_WAYS)
        if not parts[kept].any():
            logits, quality = encoding.masks(given)
            return np.asarray(logits[1 + np.argmax(quality[1:])])
        belief = np.where(parts == parts[kept][0], belief, -abs(belief))
    found, pending, least = np.full(GRID, -SURE, np.float32), belief > 0, 0.0
    for turn in range(_MOST_OBJECTS):
        parts, count = ndimage.label(pending, _EIGHT_WAYS)
        masses = np.bincount(parts.ravel(), (pending * np.tanh(belief / 2)).ravel())
        masses[parts[kept & pending]] += least
        if not count or masses.max() < least:
            break
        part = parts == masses.argmax()
        frame, points = _frame(part), tuple(map(point, _spread(part, _POINTS)))
        if turn == 0:
            least = LEAST_SHARE * masses.max()
            prompts = [frame + points, given or frame, points]
        else:
            prompts = [frame + points]
        others = (found > 0) | dilate((belief > 0) & ~part, 2) & ~part
        logits, match = _best_match(encoding, prompts, expit(belief), others)
        if turn == 0 or match > LEAST_MATCH:
            found = np.maximum(found, logits)
        # Objects that touch are one part, of which SAM may have taken only one.
        rest = pending & ~dilate(found > 0, 2)
        pending = rest & ~part if turn else dilate(erode(rest, 2), 2) & rest
    # The belief fills and trims what SAM found, but adds no object of its own.
    parts, _ = ndimage.label(belief > 0, _EIGHT_WAYS)
    belief = np.where(np.isin(parts, parts[(found > 0) | kept]), belief, -abs(belief))
    deep = ndimage.minimum_filter(belief, _PATCH).clip(0)
    deep -= ndimage.minimum_filter(-belief, _PATCH).clip(0)
    return np.asarray(found + BELIEF_WEIGHT * deep + EDGE_BELIEF_WEIGHT * belief, np.float32)


def _best_match(
    encoding: "Encoding", prompts: "list[Prompt]", chance: Floats, others: Flags
) -> tuple[Floats, float]:
    """Blend the masks that overlap `chance` best, away from `others`. Give the best IoU too."""
    logits, quality = map(np.concatenate, zip(*map(encoding.masks, prompts), strict=True))
    inside, chance = logits > 0, chance * ~others
    shared = np.einsum("kij,ij->k", inside, chance)
    matches = shared / ((inside & ~others).sum((1, 2)) + chance.sum() - shared)
    scores = matches + QUALITY_WEIGHT * quality
    weights = np.exp((scores - scores.max()) / TEMPERATURE)
    blend = np.einsum("k,kij->ij", weights / weights.sum(), logits.clip(-SURE, SURE))
    return blend.astype(np.float32), float(matches.max())


def part_at(encoding: "Encoding", cell: Cell, wrong: Flags, spared: Flags, gain: Floats) -> Floats:
    """The log odds of the part under `cell` that is to change sides.

    It lies among the `wrong` pixels, holds none that is `spared`, and has a high `gain` (-1..1).
    """
    logits, quality = encoding.masks((point(cell),))
    disc = 2 * (2 - np.hypot(*(np.indices(GRID, np.float32) - np.reshape(cell, (2, 1, 1)))))
    logits = np.maximum(logits, disc, dtype=np.float32)
    changes = [_component(wrong & (each > 0), cell) for each in logits]
    most = max(change.sum() for change in changes)
    scores = [
        -np.inf if (change & spared).any() else good + gain[change].sum() / most
        for change, good in zip(changes, quality, strict=True)
    ]
    best = int(np.argmax(scores))
    if scores[best] == -np.inf:
        return np.asarray(disc, np.float32)
    return np.where(dilate(changes[best], 3), logits[best] + 1, -SURE).astype(np.float32)


def middle(region: Flags) -> Cell:
    """The region's cell that is nearest to its centre."""
    cells = np.argwhere(region)
    row, column = cells[np.argmin(np.square(cells - cells.mean(0)).sum(1))].tolist()
    return row, column


def _component(flags: Flags, cell: Cell) -> Flags:
    flags[cell] = True
    parts, _ = ndimage.label(flags)
    same: Flags = parts == parts[cell]
    return same


def _spread(region: Flags, count: int) -> list[Cell]:
    """Cells that are deep in the region and far from each other."""
    depth = distance_to(np.pad(~region, 1, constant_values=True))[1:-1, 1:-1]
    rows, columns = np.nonzero(depth >= 0.3 * depth.max())
    depths = depth[rows, columns]
    apart, cells = np.full(len(rows), np.inf), []
    for _ in range(count):
        best = np.argmax(np.minimum(apart, SIDE) * np.sqrt(depths))
        cells.append((int(rows[best]), int(columns[best])))
        apart = np.minimum(apart, np.hypot(rows - rows[best], columns - columns[best]))
    return cells


def point(cell: Cell) -> tuple[float, float, int]:
    return (cell[1] + 0.5) / SIDE, (cell[0] + 0.5) / SIDE, KEEP


def _frame(region: Flags) -> "Prompt":
    rows, columns = (np.flatnonzero(region.any(axis)) / SIDE for axis in (1, 0))
    return (
        (columns[0], rows[0], TOP_LEFT),
        (columns[-1] + 1 / SIDE, rows[-1] + 1 / SIDE, BOTTOM_RIGHT),
    )
