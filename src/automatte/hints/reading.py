"""Reading the hints that were given, and combining them."""

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Labels
from automatte.errors import InputError
from automatte.files import ImageSource, Photo
from automatte.files.photo import as_raster
from automatte.files.raster import Raster, is_sideways, size_text
from automatte.hints.masks import read_mask
from automatte.hints.model import Hints
from automatte.hints.palette import StrokeColours, read_palettes
from automatte.hints.strokes import read_strokes
from automatte.hints.trimaps import read_trimap


def read_hints(
    photo: Photo,
    *,
    strokes: ImageSource | None = None,
    trimap: ImageSource | None = None,
    mask: ImageSource | None = None,
    stroke_colours: StrokeColours | None = None,
) -> Hints:
    """Read strokes, a trimap or a mask. Strokes may also correct either of the other two."""
    if strokes is None and trimap is None and mask is None:
        raise InputError("There is no hint of what to keep. Give strokes, a trimap or a mask.")
    if trimap is not None and mask is not None:
        raise InputError("Both a trimap and a mask were given. Give one of them.")
    palettes = read_palettes(stroke_colours)
    rasters = {
        argument: _aligned(as_raster(source, argument), photo, any_scale=argument == "mask")
        for argument, source in (("strokes", strokes), ("trimap", trimap), ("mask", mask))
        if source is not None
    }
    sources = tuple(raster.path for raster in rasters.values() if raster.path)
    rough = read_mask(rasters["mask"], photo.shape) if "mask" in rasters else None
    if "trimap" in rasters:
        labels, advice = read_trimap(rasters["trimap"]), _TRIMAP_ADVICE
    else:
        labels, advice = np.full(photo.shape, UNKNOWN, np.uint8), ""
    soft = None
    if "strokes" in rasters:
        marks = read_strokes(rasters["strokes"], photo, palettes)
        soft, advice = marks.soft, advice or marks.advice
        if "trimap" in rasters:
            marked = marks.labels != UNKNOWN
            np.copyto(labels, marks.labels, where=marked if soft is None else marked | soft)
        else:
            labels = marks.labels
    if rough is None:
        _require_both_classes(labels, " and ".join(one.name for one in rasters.values()), advice)
    return Hints(labels, rough, soft, sources, from_trimap=trimap is not None)


def read_partial_strokes(photo: Photo, strokes: ImageSource) -> Hints:
    """Read strokes that may still lack a class, for an editor to carry on from."""
    raster = _aligned(as_raster(strokes, "strokes"), photo, any_scale=False)
    marks = read_strokes(raster, photo, read_palettes(None))
    return Hints(marks.labels, soft=marks.soft)


_TRIMAP_ADVICE = "A trimap is white on the subject, black on the background and grey in between."


def _require_both_classes(labels: Labels, name: str, advice: str) -> None:
    missing = []
    if labels.max() != FOREGROUND:
        missing.append("foreground (keep)")
    if labels.min() != BACKGROUND:
        missing.append("background (remove)")
    if missing:
        raise InputError(
            f"Nothing in {name} is marked as {' or '.join(missing)}, and both are needed. {advice}"
        )


def _aligned(raster: Raster, photo: Photo, *, any_scale: bool) -> Raster:
    """The hint, the same way up as the photo."""

    def fits(shape: tuple[int, int]) -> bool:
        return shape == photo.shape or (any_scale and _is_rescaled(shape, photo.shape))

    if fits(raster.shape):
        return raster
    # Made from the photo's stored pixels by a program that ignored the orientation tag.
    if raster.orientation == 1 and is_sideways(photo.orientation) and fits(raster.shape[::-1]):
        return raster.turned(photo.orientation)
    if fits(raster.shape[::-1]):
        advice = "One of them is on its side: rotate it to match."
    elif any_scale:
        advice = "A mask may have another size, but must have the same proportions."
    else:
        advice = "They must be the same size."
    raise InputError(
        f"The size of {raster.name} is {size_text(raster.shape)}, but that of the image is "
        f"{size_text(photo.shape)}. {advice}"
    )


def _is_rescaled(shape: tuple[int, int], other: tuple[int, int]) -> bool:
    """Whether one scale, give or take rounding, turns one shape into the other."""
    small, large = sorted((shape, other), key=sum)
    if max(small) == max(large):
        return False
    least = max((side - 1) / whole for side, whole in zip(small, large, strict=True))
    most = min((side + 1) / whole for side, whole in zip(small, large, strict=True))
    return least < most
