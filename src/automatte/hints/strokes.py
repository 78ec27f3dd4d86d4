"""Telling apart the ways that strokes are saved: as a map, on a layer, or painted on a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from automatte.arrays import UNKNOWN, Flags, Labels
from automatte.errors import InputError
from automatte.files import Photo
from automatte.files.colour import convert, from_linear, profile_space
from automatte.files.mattes import grey_plane
from automatte.files.raster import Raster
from automatte.files.samples import Bytes, Samples, quantise, spread, to_floats
from automatte.hints.layers import read_layer
from automatte.hints.painted import read_painted
from automatte.hints.palette import MONOCHROME, Palette
from automatte.hints.planes import distance, to_levels
from automatte.hints.trimaps import clean_labels, grey_range, noisy_labels

# Colours this close count as the same when judging what kind of picture this is.
_ALIKE = 16


@dataclass(frozen=True, eq=False)
class Marks:
    labels: Labels
    advice: str
    """How the strokes were understood, for the message if a class is missing."""
    soft: Flags | None = None


def read_strokes(raster: Raster, photo: Photo, palettes: Sequence[Palette]) -> Marks:
    """Read strokes of the photo's size."""
    alpha = _layer_alpha(raster, photo)
    if alpha is not None:
        labels, soft, palette = read_layer(_rgb(raster), alpha, palettes, raster.name)
        return Marks(labels, f"It was read as a transparent layer, with {palette}.", soft)

    plane = grey_plane(raster) if MONOCHROME in palettes else None
    levels = None if plane is None else to_levels(plane)
    clean = None if levels is None else clean_labels(levels)
    if clean is not None:
        return _map_marks(clean if (clean == UNKNOWN).any() else None, raster.name)

    picture = _rgb(raster)
    canvas = _canvas_colour(spread(picture), is_map=levels is not None)
    copy = _as_copy(raster, photo, canvas)
    if copy is not None:
        labels, palette = read_painted(*copy, palettes, raster.name, lossy=raster.lossy)
        return Marks(
            labels,
            f"It was read as a copy of the photo, painted with {palette}. Paint cannot be seen "
            "where the photo has the same colour: there, use other colours or a transparent layer.",
        )
    if levels is not None:
        greys, sample = grey_range(levels), spread(levels)
        unmarked = sample[_is_grey(sample)]
        if (
            greys is None
            or np.sum(abs(unmarked - float(canvas[1])) <= _ALIKE) < 0.7 * unmarked.size
        ):
            return _map_marks(None, raster.name)
        return _map_marks(noisy_labels(levels, greys), raster.name)
    if np.mean(distance(spread(picture), canvas) <= _ALIKE) < 0.4:
        raise InputError(
            f"Cannot use {raster.name}: it is not a copy of this photo, a plain canvas or a "
            "transparent layer. Check that it belongs to the photo, and that only strokes were "
            "added to it."
        )
    plain = np.broadcast_to(canvas, picture.shape)
    labels, palette = read_painted(picture, plain, palettes, raster.name, lossy=raster.lossy)
    return Marks(labels, f"It was read as a plain canvas, painted with {palette}.")


def _map_marks(labels: Labels | None, name: str) -> Marks:
    if labels is None:
        raise InputError(
            f"Cannot use {name}: it has no plain grey or transparent area, so nothing tells "
            "unmarked pixels from strokes. Paint white and black on grey, on a transparent layer "
            "or on a copy of this photo. If it outlines the whole subject, give it as a mask."
        )
    return Marks(labels, f"It was read as a grey map, with {MONOCHROME}.")


def _layer_alpha(raster: Raster, photo: Photo) -> Bytes | None:
    """The alpha of a layer. A painted copy of a photo with holes has only the photo's holes."""
    alpha = raster.alpha(below=0.5)
    if alpha is None:
        return None
    levels = to_levels(alpha)
    if photo.opacity is not None and levels.any():
        solid = photo.opacity > 0.9
        if solid.any() and levels[solid].min() >= 128:
            return None
    return levels


def _rgb(raster: Raster) -> Bytes:
    colour = from_linear(to_floats(raster.colour)) if raster.linear else raster.colour
    return np.broadcast_to(quantise(colour, 8), (*raster.shape, 3))


def _is_grey(levels: Bytes) -> Flags:
    return (levels > _ALIKE) & (levels < 255 - _ALIKE)


def _canvas_colour(sample: Bytes, *, is_map: bool) -> Bytes:
    """The colour of the canvas, supposing that the strokes are on one."""
    colours = sample.reshape(-1, 3)
    grey = _is_grey(colours[:, 1])
    canvas: Bytes = np.median(colours[grey] if is_map and grey.any() else colours, axis=0)
    return canvas.astype(np.uint8)


def _as_copy(raster: Raster, photo: Photo, canvas: Bytes) -> tuple[Bytes, Bytes] | None:
    """The painted and the unpainted picture, if the photo explains it better than a canvas."""

    def original(rgb: Samples, converted: bool) -> Bytes:
        levels = quantise(photo.exposed(rgb), 8)
        return convert(levels, photo.profile, raster.profile) if converted else levels

    # A paint program may drop the photo's orientation tag, and may convert or drop its profile.
    can_convert = photo.profile != raster.profile and profile_space(raster.profile) != b"GRAY"
    readings = [
        (picture, converted)
        for picture in _ways_up(raster, photo)
        for converted in (False, True)[: 1 + can_convert]
    ]
    gaps = [
        distance(spread(picture), original(spread(photo.rgb), converted)).astype(int)
        for picture, converted in readings
    ]
    best = int(np.argmin([np.minimum(gap, _ALIKE).sum() for gap in gaps]))
    (picture, converted), from_photo = readings[best], gaps[best]
    from_canvas = distance(spread(picture), canvas)
    seen = np.ones_like(from_photo, bool) if photo.opacity is None else spread(photo.opacity) > 0.5
    like_photo = seen & (from_photo <= _ALIKE)
    for_photo = np.count_nonzero(like_photo & (from_photo < from_canvas))
    for_canvas = np.count_nonzero(seen & (from_canvas <= _ALIKE) & (from_photo > _ALIKE))
    if for_photo <= for_canvas or like_photo.sum() < 0.3 * seen.sum():
        return None

    unpainted = original(photo.rgb, converted)
    alpha = raster.alpha(below=0.5)
    if alpha is not None:
        picture = np.where((to_levels(alpha) < 128)[..., None], unpainted, picture)
    return picture, unpainted


def _ways_up(raster: Raster, photo: Photo) -> Iterator[Bytes]:
    yield _rgb(raster)
    if raster.orientation == 1 and photo.orientation != 1:
        turned = raster.turned(photo.orientation)
        if turned.shape == photo.shape:
            yield _rgb(turned)
