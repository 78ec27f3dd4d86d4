"""Where the subject goes in the output."""

from dataclasses import dataclass
from math import ceil, floor

import numpy as np
from PIL import Image

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.files.raster import check_size

# A stray wisp fainter than this does not widen the frame.
_VISIBLE_ALPHA = 0.02
# A speck lies apart from the subject, and has less than this share of its area.
_SPECK = 0.001


@dataclass(frozen=True)
class Frame:
    """A rectangle in a picture's coordinates. It may reach past the picture's edges."""

    top: int
    left: int
    height: int
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    def rows(self, start: int, stop: int) -> "Frame":
        """A horizontal band of this frame."""
        return Frame(self.top + start, self.left, stop - start, self.width)

    def grown(self, down: int, across: int) -> "Frame":
        """This frame with a margin on every side."""
        return Frame(
            self.top - down, self.left - across, self.height + 2 * down, self.width + 2 * across
        )

    def take(self, pixels: Floats) -> Floats:
        """The pixels inside the frame, with zeros where it leaves them. Do not change them."""
        top, left = max(self.top, 0), max(self.left, 0)
        bottom, right = max(self.top + self.height, 0), max(self.left + self.width, 0)
        inside = pixels[top:bottom, left:right]
        if inside.shape[:2] == self.shape:
            return inside
        padded = np.zeros((*self.shape, *pixels.shape[2:]), pixels.dtype)
        padded[top - self.top :, left - self.left :][: len(inside), : inside.shape[1]] = inside
        return padded


def bounds(alpha: Floats, *, specks: bool = False) -> Frame:
    """The least frame that holds the subject, and on request any specks."""
    visible = alpha > _VISIBLE_ALPHA
    if not visible.any():
        raise InputError("The matte is empty, so there is no subject to place.")
    (top, height), (left, width) = (
        _span(alpha.sum(axis=axis, where=visible), 0 if specks else _SPECK) for axis in (1, 0)
    )
    return Frame(top, left, height, width)


def _span(areas: Floats, least_share: float) -> tuple[int, int]:
    """The start and length of the rows or columns in use, less any slight runs at their ends."""
    starts, stops = np.flatnonzero(np.diff(areas > 0, prepend=False, append=False)).reshape(-1, 2).T
    runs = np.add.reduceat(areas, starts)
    kept = np.flatnonzero(runs >= min(least_share * runs.sum(), runs.max()))
    return int(starts[kept[0]]), int(stops[kept[-1]] - starts[kept[0]])


@dataclass(frozen=True)
class Layout:
    """How a rectangle of the photo maps to one of the output. The rest follows at that scale."""

    shape: tuple[int, int]
    """The output's height and width."""
    source: Frame
    target: Frame

    @classmethod
    def of(
        cls, alpha: Floats, margin: int | float | None, canvas: tuple[int, int] | None = None
    ) -> "Layout":
        """Centre the subject inside a margin: pixels if an `int`, else a share of the output."""
        if margin is None:
            whole = Frame(0, 0, *alpha.shape)
            return cls(whole.shape, whole, whole)
        # A plain crop loses nothing, but a speck must not shrink or shift a catalogue's subject.
        subject = bounds(alpha, specks=canvas is None and isinstance(margin, int))
        if canvas is None:
            down, across = (
                margin if isinstance(margin, int) else round(side * margin / (1 - 2 * margin))
                for side in subject.shape
            )
            shape = subject.grown(down, across).shape
            check_size(shape, "the crop with that margin")
            return cls(shape, subject, Frame(down, across, *subject.shape))
        rooms = (side - 2 * margin * (1 if isinstance(margin, int) else side) for side in canvas)
        scale = min(room / side for room, side in zip(rooms, subject.shape, strict=True))
        height, width = (max(1, round(scale * side)) for side in subject.shape)
        top, left = (canvas[0] - height) // 2, (canvas[1] - width) // 2
        return cls(canvas, subject, Frame(top, left, height, width))

    @property
    def scales(self) -> bool:
        return self.source.shape != self.target.shape

    @property
    def frame(self) -> Frame:
        """The whole output in the photo's coordinates, if it is not scaled."""
        source, target = self.source, self.target
        return Frame(source.top - target.top, source.left - target.left, *self.shape)

    def scaler(self, shape: tuple[int, ...]) -> "Scaler":
        """The way to scale what the output shows of a photo of this shape."""
        source, target = self.source, self.target
        top, bottom, above, below = _overlap(
            source.top, source.height, shape[0], target.top, target.height, self.shape[0]
        )
        left, right, before, after = _overlap(
            source.left, source.width, shape[1], target.left, target.width, self.shape[1]
        )
        row, column = floor(above), floor(before)
        return Scaler(
            Frame(row, column, ceil(below) - row, ceil(after) - column),
            (before - column, above - row, after - column, below - row),
            Frame(top, left, bottom - top, right - left),
        )


def _overlap(
    start: int, length: int, whole: int, to: int, new_length: int, canvas: int
) -> tuple[int, int, float, float]:
    """Along one axis, the output pixels that lie on the photo, and where on it they lie."""
    first = max(0, to - start * new_length // length)
    last = min(canvas, to + (whole - start) * new_length // length)
    low, high = (start + (each - to) * length / new_length for each in (first, last))
    return first, last, low, high


@dataclass(frozen=True)
class Scaler:
    source: Frame
    """The pixels of the photo that are needed."""
    box: tuple[float, float, float, float]
    """The exact left, top, right and bottom within those."""
    target: Frame
    """Where they go in the output."""

    def __call__(self, plane: Floats) -> Floats:
        """Scale a plane of `source`. Lanczos's outer lobes would draw a ring round the subject."""
        image = Image.fromarray(plane)
        return np.array(image.resize(self.target.shape[::-1], Image.Resampling.BICUBIC, self.box))

    def canvas(self, shape: tuple[int, int]) -> Frame:
        """The whole output, in the coordinates of a scaled plane."""
        return Frame(-self.target.top, -self.target.left, *shape)
