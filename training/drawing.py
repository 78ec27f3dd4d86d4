"""Random fields, curves and strands, which scenes and hints are drawn with."""

import cv2
import numba
import numpy as np


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def blur(picture, sigma):
    if sigma < 0.2:
        return picture
    if sigma < 4:
        return cv2.GaussianBlur(picture, (0, 0), sigma)
    height, width = picture.shape[:2]
    small = resize(picture, (round(2 * height / sigma) + 1, round(2 * width / sigma) + 1))
    return resize(cv2.GaussianBlur(small, (0, 0), 1.9), (height, width))


def resize(picture, shape):
    how = cv2.INTER_AREA if shape[0] < len(picture) else cv2.INTER_LINEAR
    return cv2.resize(picture, shape[::-1], interpolation=how)


def noise(rng, size, wavelength, channels=1):
    """A smooth field of about unit variance."""
    cells = int(size / wavelength) + 2
    coarse = rng.standard_normal((cells, cells, channels), np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def fractal(rng, size, longest, shortest, decay=0.55):
    total, weight = np.zeros((size, size), np.float32), 1.0
    while longest >= shortest:
        total += weight * noise(rng, size, longest)
        longest, weight = longest / 2, weight * decay
    return total * 0.8


def warp(rng, picture, distance, wavelength):
    """Move pixels by a smooth random field of about `distance`."""
    size = len(picture)
    places = np.stack(np.meshgrid(*[np.arange(size, dtype=np.float32)] * 2), axis=2)
    places += np.float32(distance) * noise(rng, size, wavelength, 2)
    return cv2.remap(picture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def depth(inside):
    """The signed distance to the edge of a set, positive inside."""
    inner, outer = (
        cv2.distanceTransform(side.astype(np.uint8), cv2.DIST_L2, 5) for side in (inside, ~inside)
    )
    return np.where(inside, inner - 0.5, 0.5 - outer).clip(-999, 999)


def mix(base, other, share):
    return base + (other - base) * (share[..., None] if base.ndim == 3 else share)


def curves(rng, starts, angles, lengths, bend, curl=0.0, period=20.0, steps=12):
    """(N, steps, 2) paths that bend by about `bend` radians in all, and wave by `curl` radians."""
    count, along = len(starts), np.linspace(0, 1, steps)
    headings = angles[:, None] + rng.normal(0, bend, (count, 1)) * along
    headings += rng.normal(0, bend / steps**0.5 / 2, (count, steps)).cumsum(axis=1)
    phases = 2 * np.pi * (along * lengths[:, None] / period + rng.random((count, 1)))
    # Past a right angle a wave closes into loops.
    headings += curl * np.sin(phases)
    moves = np.stack([np.cos(headings), np.sin(headings)], axis=2) * lengths[:, None, None] / steps
    return starts[:, None] + moves.cumsum(axis=1) - moves


def draw_strands(layer, paths, widths, colours):
    """Paint over a premultiplied RGBA `layer`.

    `widths` has one for each point of each path. `colours` has that, or one for each path.
    """
    colours = np.broadcast_to(colours.reshape(len(paths), -1, 3), (*paths.shape[:2], 3))
    arrays = (np.ascontiguousarray(each, np.float32) for each in (paths, widths, colours))
    _draw_strands(layer, *arrays, np.zeros(layer.shape[:2], np.float32))


@numba.njit(fastmath=True, cache=True)
def _draw_strands(layer, paths, widths, colours, cover):
    size = len(layer)
    for strand in range(len(paths)):
        for step in range(paths.shape[1] - 1):
            x0, y0 = paths[strand, step, 0], paths[strand, step, 1]
            dx, dy = paths[strand, step + 1, 0] - x0, paths[strand, step + 1, 1] - y0
            first, last = widths[strand, step], widths[strand, step + 1]
            reach, inverse = max(first, last) / 2 + 1, 1 / (dx * dx + dy * dy + 1e-6)
            top, bottom = int(y0 + min(dy, 0) - reach) + 1, int(y0 + max(dy, 0) + reach) + 1
            left, right = int(x0 + min(dx, 0) - reach) + 1, int(x0 + max(dx, 0) + reach) + 1
            for y in range(max(top - 1, 0), min(bottom, size)):
                for x in range(max(left - 1, 0), min(right, size)):
                    t = min(max(((x - x0) * dx + (y - y0) * dy) * inverse, 0.0), 1.0)
                    away = np.sqrt((x - x0 - t * dx) ** 2 + (y - y0 - t * dy) ** 2)
                    half = (first + t * (last - first)) / 2
                    share = (min(away + 0.65, half) - max(away - 0.65, -half)) / 1.3
                    # `cover` holds the strand's number plus its share, so that joints count once.
                    had = max(cover[y, x] - 2 * strand, 0.0)
                    if share > had + 1e-3:
                        cover[y, x], added = 2 * strand + share, (share - had) / (1 - had)
                        for k in range(3):
                            here, there = colours[strand, step, k], colours[strand, step + 1, k]
                            layer[y, x, k] += added * (here + t * (there - here) - layer[y, x, k])
                        layer[y, x, 3] += added * (1 - layer[y, x, 3])


def any_turn(rng, picture):
    """One of the eight flips and quarter turns."""
    return np.rot90(picture[:: rng.choice([-1, 1])], rng.integers(4))
