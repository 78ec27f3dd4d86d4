"""Growing, wearing down and shrinking sets of pixels."""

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


def nearest(flags: Flags) -> Indices:
    """For each pixel, the flat index of the nearest set one. There must be one."""
    down, right = _offsets_to(flags)
    places: Indices = down.astype(np.int32)
    places += np.arange(len(flags), dtype=np.int32)[:, None]
    places *= flags.shape[1]
    places += np.arange(flags.shape[1], dtype=np.int32)
    np.add(places, right, out=places, dtype=np.int32, casting="unsafe")
    return places


def distance_to(flags: Flags) -> Floats:
    """For each pixel, the distance to the nearest set one. There must be one."""
    offsets = _offsets_to(flags)
    squares: Floats = np.einsum("kij,kij->ij", offsets, offsets)
    return np.sqrt(squares, out=squares)


def _offsets_to(flags: Flags) -> Floats:
    """Pass the way to the nearest set pixel between neighbours, which is exact to a pixel."""
    height, width = flags.shape
    offsets = np.full((2, height + 2, width + 2), _FAR, np.float32)
    np.multiply(~flags, np.float32(_FAR), out=offsets[:, 1:-1, 1:-1])
    _sweep_offsets(offsets[0], offsets[1])
    return offsets[:, 1:-1, 1:-1]


@kernel
def _sweep_offsets(down: Floats, right: Floats) -> None:
    height, width = down.shape[0] - 2, down.shape[1] - 2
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
