"""Large cases made from the benchmark photos: enlargements and mosaics."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image


def enlarged(case, megapixels):
    """The case at a larger size, where every soft edge is many pixels wide."""
    factor = math.sqrt(megapixels * 1e6 / case.truth.size)
    size = [round(side * factor) for side in case.truth.shape[::-1]]

    return replace(
        case,
        image=resized(case.image, size[::-1]),
        hint=np.array(Image.fromarray(case.hint).resize(size, Image.Resampling.NEAREST)),
        truth=resized(case.truth, size[::-1]),
    )


def mosaic(case, megapixels):
    """The case mirrored again and again, so that a large picture has as much detail throughout."""
    count = megapixels * 1e6 / case.truth.size
    rows = max(1, round(math.sqrt(count)))
    repeats = rows, max(1, round(count / rows))
    margins = [(0, side * (n - 1)) for side, n in zip(case.truth.shape, repeats, strict=True)]
    return replace(
        case,
        image=np.pad(case.image, [*margins, (0, 0)], "symmetric"),
        hint=np.pad(case.hint, margins, "symmetric"),
        truth=np.pad(case.truth, margins, "symmetric"),
    )


def collage(cases):
    """Different photos side by side, cut to one size. Returns the collage and its tiles."""
    height, width = (min(case.truth.shape[axis] for case in cases) for axis in (0, 1))
    names = ("image", "hint", "truth")
    tiles = [
        replace(case, **{name: getattr(case, name)[:height, :width].copy() for name in names})
        for case in cases
    ]

    def joined(name):
        halves = tiles[: len(tiles) // 2], tiles[len(tiles) // 2 :]
        return np.vstack([np.hstack([getattr(tile, name) for tile in half]) for half in halves])

    return replace(cases[0], name="collage", **{name: joined(name) for name in names}), tiles


def resized(image, shape):
    pixels = Image.fromarray(np.rint(image * 255).astype(np.uint8))
    return np.array(pixels.resize(shape[::-1], Image.Resampling.BICUBIC)) / np.float32(255)
