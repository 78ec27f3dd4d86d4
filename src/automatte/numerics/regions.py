"""Growing, wearing down and shrinking sets of pixels."""

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Flags, Floats, Labels
from automatte.numerics.kernel import kernel


def dilate(flags: Flags, radius: int = 1) -> Flags:
    """Add every pixel within an octagon of `radius`. Radius 1 is the 3x3 square."""
    for step in range(radius):
        grown = flags.copy()
        grown[1:] |= flags[:-1]
        grown[:-1] |= flags[1:]
        across = flags if step % 2 else grown.copy()
        grown[:, 1:] |= across[:, :-1]
        grown[:, :-1] |= across[:, 1:]
        flags = grown
    return flags


def erode(flags: Flags, radius: int = 1) -> Flags:
    """Keep the pixels whose whole octagon is set. The outside of the picture counts as set."""
    return ~dilate(~flags, radius)


def distance_to(flags: Flags) -> Floats:
    """The length of the shortest king's walk to a set pixel, with diagonals counting root 2."""
    distances = np.pad(np.where(flags, np.float32(0), np.float32(1e6)), 1, constant_values=1e6)
    _sweep_distances(distances)
    return np.ascontiguousarray(distances[1:-1, 1:-1])


@kernel
def _sweep_distances(distances: Floats) -> None:
    height, width = distances.shape
    one, diagonal = np.float32(1), np.float32(2**0.5)
    for step in (1, -1):
        for row in range(1, height - 1):
            y = row if step > 0 else height - 1 - row
            here, before = distances[y], distances[y - step]
            for x in range(width - 2):
                corner = min(before[x], before[x + 2]) + diagonal
                here[x + 1] = min(here[x + 1], before[x + 1] + one, corner)
            last = here[0]
            for column in range(1, width - 1):
                at = np.uint32(column if step > 0 else width - 1 - column)
                here[at] = last = min(here[at], last + one)


def any_in_block(flags: Flags, factor: int) -> Flags:
    """Shrink by `factor`, keeping a pixel if any of its children is set."""
    for _ in range(2):
        merged = flags[::factor].copy()
        for offset in range(1, factor):
            part = flags[offset::factor]
            merged[: len(part)] |= part
        flags = merged.T
    return np.ascontiguousarray(flags)


def labels_from(keep: Flags, remove: Flags) -> Labels:
    """Label two sets of pixels. Those in both or in neither are unknown."""
    labels = np.full(keep.shape, UNKNOWN, np.uint8)
    labels += (keep & ~remove).view(np.uint8) * np.uint8(FOREGROUND - UNKNOWN)
    labels -= (remove & ~keep).view(np.uint8) * np.uint8(UNKNOWN - BACKGROUND)
    return labels


def shrink_labels(labels: Labels, factor: int) -> Labels:
    """Mark a block if some pixel in it is marked and none disagrees, so thin strokes survive."""
    if factor == 1:
        return labels
    return labels_from(*(any_in_block(labels == side, factor) for side in (FOREGROUND, BACKGROUND)))


def has_both_classes(labels: Labels) -> bool:
    return bool(labels.max() == FOREGROUND and labels.min() == BACKGROUND)
