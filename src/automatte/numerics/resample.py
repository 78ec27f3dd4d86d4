"""Separable filters: shrinking, enlarging and blurring (H, W) or (H, W, C) pictures."""

import math

import numpy as np

from automatte.arrays import Flags, Floats, Indices
from automatte.numerics.kernel import kernel
from automatte.numerics.threads import parallel_ranges

Taps = tuple[Indices, Floats]
"""For each output position along an axis, the input positions and their weights."""

_VALUES_PER_TASK = 1 << 18


def shrunk_shape(shape: tuple[int, ...], factor: int) -> tuple[int, int]:
    return -(-shape[0] // factor), -(-shape[1] // factor)


def shrink(picture: Floats, factor: int) -> Floats:
    """Average blocks of `factor` x `factor` pixels."""
    if factor == 1:
        return picture
    (height, width), source = shrunk_shape(picture.shape, factor), _as_rows(picture)
    out = np.empty((height, width, *picture.shape[2:]), np.float32)
    channels = source.shape[1] // picture.shape[1]

    def run(start: int, stop: int) -> None:
        line = np.empty(width * factor * channels, np.float32)
        _shrink_rows(start, stop, source, factor, channels, line, out.reshape(height, -1))

    parallel_ranges(run, height, max(1, _VALUES_PER_TASK // source.shape[1]))
    return out


def blur(picture: Floats, sigma: float) -> Floats:
    """A Gaussian blur. Wide ones are made at a reduced size."""
    factor = max(1, int(sigma / 1.5))
    offsets = np.arange(-(reach := math.ceil(2.5 * sigma / factor)), reach + 1)
    weights = np.exp(-0.5 * (offsets * factor / sigma) ** 2)
    blurred = convolve(shrink(picture, factor), weights / weights.sum())
    return enlarge(blurred, factor, picture.shape)


def convolve(picture: Floats, weights: np.typing.ArrayLike) -> Floats:
    """Filter both axes by an odd number of centred weights, with replicated borders."""
    row, source = np.asarray(weights, np.float32), _as_rows(picture)
    channels, out = source.shape[1] // picture.shape[1], np.empty_like(source)

    def run(start: int, stop: int) -> None:
        line = np.empty(source.shape[1] + (len(row) - 1) * channels, np.float32)
        _convolve_rows(start, stop, source, row, channels, line, out)

    parallel_ranges(run, len(out), max(1, _VALUES_PER_TASK // out.shape[1]))
    return out.reshape(picture.shape)


def enlarge(
    picture: Floats,
    factor: int,
    shape: tuple[int, ...],
    origin: tuple[float, float] = (0, 0),
) -> Floats:
    """Undo `shrink` bilinearly, for the window of `shape` whose corner is at `origin`."""
    if factor == 1 and picture.shape[:2] == shape[:2]:
        return picture

    def taps(axis: int) -> Taps:
        last = picture.shape[axis] - 1
        places = ((np.arange(shape[axis]) + origin[axis] + 0.5) / factor - 0.5).clip(0, last)
        before = np.floor(places)
        pairs = np.stack([before, np.minimum(before + 1, last)], axis=1, dtype=float)
        weights = np.stack([1 - (places - before), places - before], axis=1)
        return pairs.astype(np.int32), weights.astype(np.float32)

    return _filter(picture, taps(0), taps(1))


def resize(picture: Floats | Flags, shape: tuple[int, int]) -> Floats:
    """Resample to any size: by area when shrinking, bilinearly when enlarging."""

    def taps(axis: int) -> Taps:
        side = picture.shape[axis]
        scale = side / shape[axis]
        reach = max(scale, 1)
        starts = ((np.arange(shape[axis]) + 0.5) * scale - reach / 2)[:, None]
        places = np.floor(starts) + np.arange(math.ceil(reach) + 1)
        overlaps = (np.minimum(places + 1, starts + reach) - np.maximum(places, starts)).clip(0)
        return places.clip(0, side - 1).astype(np.int32), (overlaps / reach).astype(np.float32)

    values = np.asarray(picture, np.float32)
    return values if values.shape[:2] == shape else _filter(values, taps(0), taps(1))


def shape_within(shape: tuple[int, ...], most_pixels: int) -> tuple[int, int]:
    """The largest size of the same aspect that has about `most_pixels` or fewer."""
    scale = min(1, math.sqrt(most_pixels / (shape[0] * shape[1])))
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def _as_rows(picture: Floats) -> Floats:
    return np.require(picture, np.float32, ["C", "W"]).reshape(len(picture), -1)


@kernel
def _shrink_rows(
    start: int, stop: int, source: Floats, factor: int, channels: int, line: Floats, out: Floats
) -> None:
    length, share = source.shape[1], np.float32(1 / factor**2)
    for y in range(start, stop):
        for x in range(length):
            line[x] = 0
        for tap in range(factor):
            row = source[min(y * factor + tap, len(source) - 1)]
            for x in range(length):
                line[x] += share * row[x]
        for x in range(length, len(line)):
            line[x] = line[x - channels]
        row = out[y]
        for channel in range(channels):
            for x in range(len(row) // channels):
                at, total = x * factor * channels + channel, np.float32(0)
                for tap in range(factor):
                    total += line[np.uint32(at + tap * channels)]
                row[np.uint32(x * channels + channel)] = total


@kernel
def _convolve_rows(
    start: int, stop: int, source: Floats, weights: Floats, channels: int, line: Floats, out: Floats
) -> None:
    reach, length = len(weights) // 2, source.shape[1]
    border = reach * channels
    middle = line[border : border + length]
    for y in range(start, stop):
        row = out[y]
        for x in range(length):
            middle[x] = row[x] = 0
        for tap in range(len(weights)):
            above, weight = source[min(max(y + tap - reach, 0), len(source) - 1)], weights[tap]
            for x in range(length):
                middle[x] += weight * above[x]
        for x in range(border):
            line[x] = middle[x % channels]
            line[border + length + x] = middle[length - channels + x % channels]
        for tap in range(len(weights)):
            beside, weight = line[tap * channels :], weights[tap]
            for x in range(length):
                row[x] += weight * beside[x]


def _filter(picture: Floats, rows: Taps, columns: Taps) -> Floats:
    source = _as_rows(picture)
    channels = source.shape[1] // picture.shape[1]
    out = np.empty((len(rows[0]), len(columns[0]) * channels), np.float32)
    places = (columns[0].T[..., None] * channels + np.arange(channels)).astype(np.uint32)
    across = places.reshape(len(places), -1), np.repeat(columns[1].T, channels, axis=1)
    across = np.ascontiguousarray(across[0]), np.ascontiguousarray(across[1])

    def run(start: int, stop: int) -> None:
        _filter_rows(start, stop, source, *rows, *across, np.empty_like(source[0]), out)

    parallel_ranges(run, len(out), max(1, _VALUES_PER_TASK // out.shape[1]))
    return out.reshape(len(out), len(columns[0]), *picture.shape[2:])


@kernel
def _filter_rows(
    start: int,
    stop: int,
    source: Floats,
    rows: Indices,
    row_weights: Floats,
    columns: np.typing.NDArray[np.uint32],
    column_weights: Floats,
    line: Floats,
    out: Floats,
) -> None:
    for y in range(start, stop):
        for x in range(len(line)):
            line[x] = 0
        for tap in range(rows.shape[1]):
            row, weight = rows[y, tap], row_weights[y, tap]
            for x in range(len(line)):
                line[x] += weight * source[row, x]
        for x in range(out.shape[1]):
            out[y, x] = 0
        for tap in range(len(columns)):
            for x in range(out.shape[1]):
                out[y, x] += column_weights[tap, x] * line[columns[tap, x]]
