"""Choosing among SAM's masks by a coarse belief. All planes are on SAM's square grid."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import ndimage
from scipy.special import expit

from automatte.arrays import Flags, Floats
from automatte.models.sam import BOTTOM_RIGHT, KEEP, TOP_LEFT
from automatte.numerics.regions import dilate, distance_to

if TYPE_CHECKING:
    from automatte.models.sam import Encoding, Prompt

SIDE = 256
GRID = SIDE, SIDE
Cell = tuple[int, int]
"""(row, column)."""

SURE = 8.0
QUALITY_WEIGHT = 0.1
TEMPERATURE = 0.02
BELIEF_WEIGHT = 0.7
POINTS = 5
_MOST_OBJECTS = 4
_LEAST_SHARE = 0.05
_EIGHT_WAYS = np.ones((3, 3), bool)


def outline(encoding: "Encoding", belief: Floats, given: "Prompt", kept: Flags) -> Floats:
    """The log odds of the objects that `belief`, in log odds too, roughly covers."""
    belief = belief + max(0, 1 - belief.max())
    parts, _ = ndimage.label(belief > 0, _EIGHT_WAYS)
    if len(given) == 1:
        clicked = parts == parts[kept][0]
        if not parts[kept][0]:
            logits, quality = encoding.masks(given)
            return np.asarray(logits[1 + np.argmax(quality[1:])])
        belief = np.where(dilate(clicked, 4), belief, -abs(belief))
        parts = clicked.astype(int)
    areas = np.bincount(parts.ravel())[1:]
    largest = [i + 1 for i in np.argsort(-areas) if areas[i] >= _LEAST_SHARE * areas.max()]
    found = np.full(GRID, -SURE, np.float32)
    for index in largest[:_MOST_OBJECTS]:
        part = parts == index
        frame = given if len(given) == 2 and len(largest) == 1 else _frame(part)
        points = tuple(point(cell) for cell in _spread(part, POINTS))
        prompts = [frame, points, frame + points] if index == largest[0] else [frame + points]
        if len(given) == 1:
            prompts.append(given)
        logits, quality = (
            np.concatenate(each) for each in zip(*map(encoding.masks, prompts), strict=True)
        )
        chance = expit(belief) * ~dilate((parts > 0) & ~part, 2)
        inside = logits > 0
        shared = np.einsum("kij,ij->k", inside, chance)
        scores = shared / (inside.sum((1, 2)) + chance.sum() - shared) + QUALITY_WEIGHT * quality
        weights = np.exp((scores - scores.max()) / TEMPERATURE)
        mixed = np.einsum("k,kij->ij", weights / weights.sum(), logits.clip(-SURE, SURE))
        found = np.maximum(found, mixed, dtype=np.float32)
    return found + np.float32(BELIEF_WEIGHT) * belief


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
