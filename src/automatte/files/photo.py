"""A photo, ready to be matted."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from automatte.arrays import Floats
from automatte.files.colour import from_linear, to_linear
from automatte.files.memory import is_array
from automatte.files.raster import Raster
from automatte.files.samples import spread, to_floats
from automatte.files.sources import RasterSource, read_raster

# White is at most this many times as bright as the median pixel.
_MOST_CONTRAST = 100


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
    exposure: float = 1
    """What `unclipped` was divided by to make `rgb`, so that bright edges keep their detail."""
    primaries: tuple[float, ...] | None = None
    """An EXR file's chromaticities."""
    stored_white: int = 1
    """The value of white in a float file."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.rgb.shape[0], self.rgb.shape[1]

    def exposed(self, colours: Floats) -> Floats:
        """Colours on the scale of `rgb`, as bright as the file has them and clipped at white."""
        if self.exposure == 1:
            return colours
        if not self.linear:
            return to_floats(colours * self.exposure)
        return from_linear(to_floats(to_linear(colours) * self.exposure))


ImageSource = RasterSource | Photo


def read_photo(source: ImageSource, argument: str = "image") -> Photo:
    """Read a path, encoded bytes, a Pillow image or an array. "-" is standard input."""
    if isinstance(source, Photo):
        return source
    raster = read_raster(source, argument)
    alpha, rgb = raster.alpha(), to_floats(raster.colour, channels=3)
    depth, unclipped, exposure = 8 * raster.pixels.itemsize, None, 1.0
    if depth == 32 and not is_array(source):
        unclipped, exposure = np.broadcast_to(raster.colour, rgb.shape), _exposure(raster.colour)
        np.clip(unclipped / np.float32(exposure), 0, 1, out=rgb)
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
        exposure=exposure,
        primaries=raster.primaries,
        stored_white=raster.stored_white,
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


def _exposure(colour: Floats) -> float:
    """The light to take as white: all but the highlights, unless that would black out the rest."""
    light = spread(colour, 256).max(axis=2)
    light = light[light > 0]
    if not light.size:
        return 1
    return max(1, float(min(np.quantile(light, 0.995), _MOST_CONTRAST * np.median(light))))


def _came_from_8_bits(rgb: Floats) -> bool:
    """Whether floats are an 8-bit picture divided by 255, going by a spread of its rows."""
    levels = 255 * rgb[:: max(1, len(rgb) // 16)]
    return bool(np.abs(levels - np.rint(levels)).max() < 1e-3)
