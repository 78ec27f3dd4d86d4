"""Reading the hints that were given, and combining them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Labels
from automatte.errors import InputError
from automatte.files import ImageSource, Photo
from automatte.files.photo import as_raster
from automatte.files.raster import Raster
from automatte.hints.masks import read_mask
from automatte.hints.model import Hints
from automatte.hints.palette import Palette, StrokeColours, read_palettes
from automatte.hints.placement import orientations, place
from automatte.hints.prompts import read_prompts
from automatte.hints.strokes import Marks, read_strokes
from automatte.hints.trimaps import read_trimap


def read_hints(
    photo: Photo,
    *,
    strokes: ImageSource | None = None,
    trimap: ImageSource | None = None,
    mask: ImageSource | None = None,
    box: ArrayLike | None = None,
    keep: ArrayLike | None = None,
    remove: ArrayLike | None = None,
    stroke_colours: StrokeColours | None = None,
    semantic: bool = False,
) -> Hints:
    """Read any hints, or none. With `semantic`, a box or a click, marks of one class will do."""
    prompts = read_prompts(photo.shape, box=box, keep=keep, remove=remove)
    if trimap is not None and mask is not None:
        raise InputError("Both a trimap and a mask were given. Give one of them.")
    palettes = read_palettes(stroke_colours)
    rasters = {
        argument: as_raster(source, argument)
        for argument, source in (("strokes", strokes), ("trimap", trimap), ("mask", mask))
        if source is not None
    }
    sources = tuple(raster.path for raster in rasters.values() if raster.path)
    rough = read_mask(rasters["mask"], photo) if "mask" in rasters else None
    if "trimap" in rasters:
        labels, advice = place(rasters["trimap"], read_trimap, photo), _TRIMAP_ADVICE
    else:
        labels, advice = np.full(photo.shape, UNKNOWN, np.uint8), ""
    soft = None
    if "strokes" in rasters:
        marks = _read_strokes(rasters["strokes"], photo, palettes)
        soft, advice = marks.soft, advice or marks.advice
        if "trimap" in rasters:
            marked = marks.labels != UNKNOWN
            np.copyto(labels, marks.labels, where=marked if soft is None else marked | soft)
        else:
            labels = marks.labels
    one_will_do = (semantic or prompts) and (soft is not None or (labels != UNKNOWN).any())
    if rasters and rough is None and not one_will_do:
        _require_both_classes(labels, " and ".join(one.name for one in rasters.values()), advice)
    return Hints(labels, rough, soft, sources, from_trimap=trimap is not None, prompts=prompts)


def read_partial_strokes(photo: Photo, strokes: ImageSource) -> Hints:
    """Read strokes that may still lack a class, for an editor to carry on from."""
    marks = _read_strokes(as_raster(strokes, "strokes"), photo, read_palettes(None))
    return Hints(marks.labels, soft=marks.soft)


_TRIMAP_ADVICE = (
    "A trimap is white on the subject, black on the background and grey in between. "
    "Give a cut-out as a mask."
)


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


def _read_strokes(raster: Raster, photo: Photo, palettes: Sequence[Palette]) -> Marks:
    # Strokes lie far from the photo's edges, which so cannot tell which way up they go.
    return read_strokes(raster.turned(orientations(raster, photo)[0]), photo, palettes)
