"""Growing, wearing down and shrinking sets of pixels."""

from typing import NamedTuple

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, Flags, Floats, Indices, Labels, labels_from
from automatte.numerics.kernel import kernel
from automatte.numerics.resample import resize

_FAR = 1e7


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


def pixels_of(flags: Flags) -> tuple[Indices, Indices]:
    """The rows and columns of the set pixels, in raster order."""
    rows, columns = np.divmod(np.flatnonzero(flags).astype(np.int32), np.int32(flags.shape[1]))
    return rows, columns


class Nearest(NamedTuple):
    """For each pixel, the nearest one in a set: its flat index and its distance."""

    place: Indices
    distance: Floats


def nearest(flags: Flags) -> Nearest:
    """Find the nearest set pixel by passing it between neighbours, exact to within a pixel."""
    height, width = flags.shape
    offsets = np.full((2, height + 2, width + 2), _FAR, np.float32)
    np.multiply(~flags, np.float32(_FAR), out=offsets[0, 1:-1, 1:-1])
    offsets[1] = offsets[0]
    found = Nearest(np.empty(flags.shape, np.int32), np.empty(flags.shape, np.float32))
    _sweep_offsets(offsets[0], offsets[1], *found)
    return found


@kernel
def _sweep_offsets(down: Floats, right: Floats, index: Indices, distance: Floats) -> None:
    height, width = index.shape
    for sweep in range(2):
        step = 1 - 2 * sweep
        for row in range(height):
            y = height - row if sweep else row + 1
            dys, dxs = down[y, 1:], right[y, 1:]
            for shift in range(3):
                above_dys, above_dxs = down[y - step, shift:], right[y - step, shift:]
                for x in range(width):
                    dy, dx = above_dys[x] - np.float32(step), above_dxs[x] + np.float32(shift - 1)
                    closer = dy * dy + dx * dx < dys[x] * dys[x] + dxs[x] * dxs[x]
                    dys[x], dxs[x] = dy if closer else dys[x], dx if closer else dxs[x]
            for backwards in range(2):
                dy, dx = np.float32(_FAR), np.float32(_FAR)
                for column in range(width):
                    at = np.uint32(width - 1 - column if backwards else column)
                    dx += np.float32(2 * backwards - 1)
                    if dy * dy + dx * dx < dys[at] * dys[at] + dxs[at] * dxs[at]:
                        dys[at], dxs[at] = dy, dx
                    else:
                        dy, dx = dys[at], dxs[at]
    for y in range(height):
        for x in range(width):
            dy, dx = down[y + 1, x + 1], right[y + 1, x + 1]
            distance[y, x] = np.sqrt(dy * dy + dx * dx)
            index[y, x] = min(y + int(dy), height - 1) * width + min(x + int(dx), width - 1)


def any_in_block(flags: Flags, factor: int) -> Flags:
    """Shrink by `factor`, keeping a pixel if any of its children is set."""
    for _ in range(2):
        merged = flags[::factor].copy()
        for offset in range(1, factor):
            part = flags[offset::factor]
            merged[: len(part)] |= part
        flags = merged.T
    return np.ascontiguousarray(flags)


def shrink_labels(labels: Labels, factor: int) -> Labels:
    """Mark a block if some pixel in it is marked and none disagrees, so thin strokes survive."""
    if factor == 1:
        return labels
    return labels_from(*(any_in_block(labels == side, factor) for side in (FOREGROUND, BACKGROUND)))


def resize_labels(labels: Labels, shape: tuple[int, int]) -> Labels:
    """Give each pixel the mark that covers most of it, and keep marks thinner than a pixel."""
    if labels.shape == shape:
        return labels
    keep, remove = (resize(labels == side, shape) for side in (FOREGROUND, BACKGROUND))

    def marked(cover: Floats, rival: Floats) -> Flags:
        mostly = cover > 0.6
        return mostly | ((cover > rival + 1e-3) & ~dilate(mostly))

    return labels_from(marked(keep, remove), marked(remove, keep))


def has_both_classes(labels: Labels) -> bool:
    return bool(labels.max() == FOREGROUND and labels.min() == BACKGROUND)


def stretch_labels(labels: Labels, shape: tuple[int, int]) -> Labels:
    """Enlarge by repeating pixels."""
    rows, columns = (
        (2 * np.arange(new) + 1) * old // (2 * new)
        for new, old in zip(shape, labels.shape, strict=True)
    )
    stretched: Labels = labels.take(columns, axis=1).take(rows, axis=0)
    return stretched
