"""Any image, once decoded: what photos, hints and mattes are all made from."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pyvips

from automatte.errors import InputError
from automatte.files.samples import Samples, full_scale
from automatte.files.vips import from_vips, to_vips

PIXEL_LIMIT = 200_000_000


@dataclass(frozen=True, eq=False)
class Raster:
    """Samples at the depth they came in. They may be the caller's own: never change them."""

    pixels: Samples
    """(H, W, C): grey, grey and alpha, RGB, or RGB and straight alpha."""
    name: str
    """What messages call it, such as "the trimap cat.png"."""
    path: Path | None = None
    profile: bytes | None = None
    dpi: tuple[float, float] | None = None
    exif: bytes | Path | None = None
    """The EXIF block, or the TIFF file that stands for it."""
    orientation: int = 1
    """The EXIF orientation that it was stored with."""
    lossy: bool = False
    """Whether its format may have added noise."""
    linear: bool = False
    """Whether the samples are linear light, and not encoded for a display."""
    primaries: tuple[float, ...] | None = None
    """An EXR file's chromaticities."""
    stored_white: int = 1
    """What a float file's colours were divided by, to bring white to 1."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]

    @property
    def colour(self) -> Samples:
        """(H, W, 1) or (H, W, 3)."""
        return self.pixels[..., : 1 if self.pixels.shape[2] < 3 else 3]

    def alpha(self, below: float = 1) -> Samples | None:
        """The alpha channel, if there is one and some pixel's opacity is under `below`."""
        if self.pixels.shape[2] in (1, 3):
            return None
        alpha = self.pixels[..., -1]
        return alpha if alpha.min() < below * full_scale(alpha) else None

    def turned(self, orientation: int) -> Self:
        """Flip and turn the pixels as an EXIF orientation says."""
        if orientation not in range(2, 9):
            return self
        pixels = turn(self.pixels, orientation)
        dpi = self.dpi[::-1] if self.dpi and is_sideways(orientation) else self.dpi
        return replace(self, pixels=pixels, dpi=dpi, orientation=orientation)


def turn(pixels: Samples, orientation: int) -> Samples:
    """Flip and turn (H, W, C) samples as an EXIF orientation says."""
    if orientation == 1:
        return pixels
    image = to_vips(pixels)
    image.set_type(pyvips.GValue.gint_type, "orientation", orientation)
    return from_vips(image.autorot())


def is_sideways(orientation: int) -> bool:
    """Whether an EXIF orientation swaps width and height."""
    return orientation in range(5, 9)


def size_text(shape: tuple[int, ...]) -> str:
    """Width by height, as people write it."""
    return f"{shape[1]}x{shape[0]}"


def check_size(shape: tuple[int, ...], name: str) -> None:
    """Refuse an image with no pixels or too many."""
    if shape[0] < 1 or shape[1] < 1:
        raise InputError(f"Cannot use {name}: it is {size_text(shape)}, so it has no pixels.")
    if shape[0] * shape[1] > PIXEL_LIMIT:
        raise InputError(
            f"Cannot use {name}: it is {size_text(shape)}, and the limit is "
            f"{PIXEL_LIMIT // 10**6} megapixels. Make it smaller."
        )
