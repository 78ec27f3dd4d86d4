"""Growing, wearing down and shrinking sets of pixels."""

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, Flags, Floats, Indices, Labels, labels_from
from automatte.numerics.kernel import kernel
from automatte.numerics.resample import resize

_FAR = 1e7


def dilate(flags: Flags, radius: int = 1) -> Flags:
    """Add every pixel within an octagon of `radius`. Radius 1 is the 3x3 square."""
    planes = np.zeros((2, flags.shape[0] + 2, flags.shape[1] + 2), np.uint8)
    planes[0, 1:-1, 1:-1] = flags
    _grow(planes, radius)
    return planes[radius % 2, 1:-1, 1:-1].view(bool).copy()


@kernel
def _grow(planes: Labels, steps: int) -> None:
    """By a square and a cross in turn, from each plane into the other. The frames stay clear."""
    for step in range(steps):
        flags, grown = planes[step % 2], planes[1 - step % 2]
        corners = np.uint8(1 - step % 2)
        for y in range(1, len(flags) - 1):
            above, own, below, out = flags[y - 1], flags[y], flags[y + 1], grown[y]
            for x in range(len(own) - 2):
                cross = own[x] | own[x + 1] | own[x + 2] | above[x + 1] | below[x + 1]
                out[x + 1] = cross | corners & (above[x] | above[x + 2] | below[x] | below[x + 2])


def erode(flags: Flags, radius: int = 1) -> Flags:
    """Keep the pixels whose whole octagon is set. The outside of the picture counts as set."""
    return ~dilate(~flags, radius)


def local_maximum(plane: Floats, radius: int) -> Floats:
    """The greatest value in the square around each pixel."""
    plane = np.pad(plane, radius, "edge")
    for _ in range(2):
        plane = np.max([plane[at:][: len(plane) - 2 * radius] for at in range(2 * radius + 1)], 0).T
    return plane


def outline_length(plane: Flags | Labels, step: int = 1) -> int:
    """The number of changes between neighbours, estimated from every `step`th row and column."""
    return step * sum(int(np.count_nonzero(np.diff(lines[::step]))) for lines in (plane, plane.T))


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
