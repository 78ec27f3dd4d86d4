"""A photo, ready to be matted, and mattes read back from files."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.files.colour import from_linear
from automatte.files.raster import Raster, size_text
from automatte.files.samples import Samples, quantise, to_floats
from automatte.files.sources import RasterSource, read_raster

# How far the channels of a grey picture may drift apart in lossy compression, out of 255.
_TINT = 24


@dataclass(frozen=True, eq=False)
class Photo:
    """The colours to matte, and what must carry over to the output."""

    rgb: Floats = field(repr=False)
    """(H, W, 3) in 0..1, upright, in the RGB space of `profile`."""
    opacity: Floats | None = field(default=None, repr=False)
    """The photo's own transparency, if it has any."""
    depth: int = 8
    """Bits for each sample: 8, 16, or 32 for float."""
    profile: bytes | None = field(default=None, repr=False)
    """An RGB or grey ICC profile. `None` means sRGB."""
    dpi: tuple[float, float] | None = None
    exif: bytes | Path | None = field(default=None, repr=False)
    orientation: int = 1
    """The EXIF orientation that has been applied."""
    path: Path | None = None
    unclipped: Floats | None = field(default=None, repr=False)
    """A float file's own colours, which may lie outside 0..1."""
    linear: bool = False
    """Whether `unclipped` is linear light, to which `rgb` has had the sRGB curve applied."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.rgb.shape[0], self.rgb.shape[1]


ImageSource = RasterSource | Photo


def read_photo(source: ImageSource, argument: str = "image") -> Photo:
    """Read a path, encoded bytes, a Pillow image or an array. "-" is standard input."""
    if isinstance(source, Photo):
        return source
    raster = read_raster(source, argument)
    alpha, rgb = raster.alpha(), to_floats(raster.colour, channels=3)
    depth, unclipped = 8 * raster.pixels.itemsize, None
    if depth == 32 and not isinstance(source, np.ndarray):
        unclipped = np.broadcast_to(raster.colour, rgb.shape)
    elif depth == 32 and _came_from_8_bits(rgb):
        depth = 8
    return Photo(
        from_linear(rgb) if raster.linear else rgb,
        opacity=None if alpha is None else to_floats(alpha),
        depth=depth,
        profile=raster.profile,
        dpi=raster.dpi,
        exif=raster.exif,
        orientation=raster.orientation,
        path=raster.path,
        unclipped=unclipped,
        linear=raster.linear,
    )


def decode_photo(data: bytes, name: str) -> Photo:
    """Read an uploaded file. `name` is for messages only."""
    return read_photo(data, f"image {name}")


def as_raster(source: ImageSource, argument: str) -> Raster:
    """Read any image without turning it into floats."""
    if not isinstance(source, Photo):
        return read_raster(source, argument)
    pixels = source.rgb if source.opacity is None else np.dstack([source.rgb, source.opacity])
    return Raster(pixels, f"the {argument}", path=source.path, profile=source.profile)


def read_matte(
    source: ImageSource, shape: tuple[int, int] | None = None, argument: str = "matte"
) -> Floats:
    """Read a grey image, or the alpha channel of a cut-out, as (H, W) in 0..1."""
    raster = as_raster(source, argument)
    if shape is not None and raster.shape != tuple(shape):
        raise InputError(
            f"Cannot use {raster.name}: its size is {size_text(raster.shape)} and must be "
            f"{size_text(shape)}. Give images of the same size."
        )
    plane = raster.alpha()
    if plane is None:
        plane = grey_plane(raster)
    if plane is None:
        raise InputError(
            f"Cannot use {raster.name}: it is in colour and has no transparency. "
            "Give a grey image, or a cut-out with an alpha channel."
        )
    return to_floats(plane)


def grey_plane(raster: Raster) -> Samples | None:
    """The (H, W) grey values, or `None` if the raster is in colour."""
    colour = raster.colour
    if colour.shape[2] == 1:
        return colour[..., 0]
    green = colour[..., 1]
    for other in (colour[..., 0], colour[..., 2]):
        if not np.array_equal(green, other):
            tint = np.maximum(green, other) - np.minimum(green, other)
            if quantise(tint.max(keepdims=True), 8).item() > _TINT:
                return None
    return green


def _came_from_8_bits(rgb: Floats) -> bool:
    """Whether floats are an 8-bit picture divided by 255, going by a spread of its rows."""
    levels = 255 * rgb[:: max(1, len(rgb) // 16)]
    return bool(np.abs(levels - np.rint(levels)).max() < 1e-3)
