"""The pictures that the page draws: any part of a layer, at the size that the screen needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from automatte.arrays import Floats
from automatte.editor.edit import well_formed
from automatte.editor.strokes import Marks
from automatte.files import Photo, encode_preview
from automatte.files.samples import Samples, quantise, resize_plane

_LONGEST_SIDE = 4096
_THUMBNAIL_SIDE = 192
# By the code of the brush, as the page colours them.
_TINTS = np.array([[0, 0, 0], [61, 219, 180], [255, 84, 112], [255, 209, 102]], np.float32) / 255


@dataclass(frozen=True)
class Encoded:
    data: bytes
    media_type: str = "image/png"


@dataclass(frozen=True)
class Window:
    """A region of the photo, and the longest side at which to show it."""

    rows: slice
    columns: slice
    side: int

    @classmethod
    def read(cls, query: Mapping[str, str], shape: tuple[int, int]) -> Self:
        with well_formed("region"):
            x, y, width, height = map(int, query["region"].split(","))
            side = int(query["side"])
            inside = 0 <= x < x + width <= shape[1] and 0 <= y < y + height <= shape[0]
            if not (inside and 0 < side <= _LONGEST_SIDE):
                raise ValueError("it lies outside the photo, or is too large")
        return cls(slice(y, y + height), slice(x, x + width), side)

    def take(self, pixels: Samples) -> Samples:
        return pixels[self.rows, self.columns]


def shape_at(shape: tuple[int, ...], side: int) -> tuple[int, int]:
    """The size with the same aspect whose longer side is at most `side`."""
    scale = min(1, side / max(shape[:2]))
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def colours(rgb: Floats, alpha: Floats | None, photo: Photo, window: Window) -> Encoded:
    """The photo, or with `alpha` a cut-out of it, in sRGB."""
    if alpha is None:
        data = encode_preview(window.take(rgb), ".jpg", like=photo, max_side=window.side)
        return Encoded(data, "image/jpeg")
    rgba = np.dstack([quantise(window.take(plane), 8) for plane in (rgb, alpha)])
    return Encoded(encode_preview(rgba, ".png", like=photo, max_side=window.side))


def stencil(plane: Samples, window: Window | None = None) -> Encoded:
    """White, with `plane` as its opacity. The page tints it, or cuts with it."""
    if window is not None:
        plane = window.take(plane)
        plane = resize_plane(plane, shape_at(plane.shape, window.side))
    rgba = np.full((*plane.shape, 4), 255, np.uint8)
    rgba[..., 3] = quantise(plane, 8)
    return Encoded(encode_preview(rgba, ".png"))


def thumbnail(rgb: Floats, marks: Marks, start: Floats | None, photo: Photo) -> Encoded:
    """A draft: its strokes on the dimmed photo, which is darker outside any mask or trimap."""
    rgb = rgb * (0.6 if start is None else 0.15 + 0.6 * start[..., None])
    # Strokes are thickened, so that the finest still show at this size.
    marks = ndimage.maximum_filter(marks, 1 + max(marks.shape) // _THUMBNAIL_SIDE)
    painted = np.where(marks[..., None], _TINTS[marks], rgb)
    data = encode_preview(painted, ".jpg", like=photo, max_side=_THUMBNAIL_SIDE)
    return Encoded(data, "image/jpeg")


def brush_stencil(marks: Marks, brush: int, window: Window) -> Encoded:
    return stencil((marks == brush) * np.uint8(255), window)
