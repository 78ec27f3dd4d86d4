"""Laying a hint over its photo: the same way up and, for a network's mask, in the same shape."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.files import Photo
from automatte.files.raster import Raster, is_sideways, size_text, turn
from automatte.files.samples import Samples, resize_plane, spread, to_floats
from automatte.hints.planes import window

Box = tuple[float, float, float, float]

# Placements are compared at this size, where a rough outline still lies on the photo's edge.
_SIDE = 128
# On benchmark photos, no wrong placement beat the right one by as much as this.
_CLEARLY_BETTER = 1.1
_SAME_AREA = 0.9


@dataclass(frozen=True)
class Placement:
    orientation: int = 1
    """The EXIF orientation to apply."""
    box: Box | None = None
    """The left, top, right and bottom of the part that shows the photo, once turned."""

    def __call__(self, plane: Samples, shape: tuple[int, int]) -> Samples:
        plane = turn(plane[..., None], self.orientation)[..., 0]
        return plane if plane.shape == shape else resize_plane(to_floats(plane), shape, self.box)


def orientations(raster: Raster, photo: Photo, *, any_scale: bool = False) -> list[int]:
    """The turns after which the hint fits the photo: none, or the photo's own, or either."""
    # A program that ignores the orientation tag makes its hint from the stored pixels.
    turns = sorted({1, photo.orientation if raster.orientation == 1 else 1})

    def fits(shape: tuple[int, ...]) -> bool:
        return shape == photo.shape or (any_scale and _is_rescaled(shape, photo.shape))

    fitting = [each for each in turns if fits(raster.shape[:: -1 if is_sideways(each) else 1])]
    if fitting:
        return fitting
    if any_scale and raster.shape[0] == raster.shape[1]:
        return turns
    if fits(raster.shape[::-1]):
        advice = "One of them is on its side: rotate it to match."
    elif any_scale:
        advice = "A mask may have another size, but must be square or have the same proportions."
    else:
        advice = "They must be the same size."
    raise InputError(
        f"The size of {raster.name} is {size_text(raster.shape)}, but that of the image is "
        f"{size_text(photo.shape)}. {advice}"
    )


def place(
    raster: Raster, read: Callable[[Raster], Samples], photo: Photo, *, any_scale: bool = False
) -> Samples:
    """Read a mask or trimap, and bring it to the photo's shape in the way that fits best."""
    turns = orientations(raster, photo, any_scale=any_scale)
    plane = read(raster)
    placements = [Placement(each) for each in turns]
    if raster.shape[0] == raster.shape[1] and photo.shape[0] != photo.shape[1]:
        placements += [each for one in turns for each in _padded(plane, one, photo.shape)]
    best = placements[0] if len(placements) == 1 else _best(plane, placements, photo, raster.name)
    return best(plane, photo.shape)


def _padded(plane: Samples, orientation: int, shape: tuple[int, int]) -> list[Placement]:
    """Some networks pad a photo to a square, at one side or both, and find nothing in the pad."""
    side = len(plane)
    height, width = (side * each / max(shape) for each in shape)
    subject = turn(plane[..., None], orientation) > 0.5
    found = []
    # The side that was padded last may have been turned to come first.
    for share in (0, 0.5) if orientation == 1 else (0, 0.5, 1):
        top, left = share * (side - height), share * (side - width)
        box = (left, top, min(left + width, side), min(top + height, side))
        inside = subject[int(top) : int(box[3]) + 1, int(left) : int(box[2]) + 1]
        if np.count_nonzero(inside) >= 0.98 * np.count_nonzero(subject):
            found.append(Placement(orientation, box))
    return found


def _best(plane: Samples, placements: list[Placement], photo: Photo, name: str) -> Placement:
    """The first placement, unless the photo shows that another is right."""
    scale = min(1, _SIDE / max(photo.shape))
    height, width = (max(2, round(scale * side)) for side in photo.shape)
    sample = spread(photo.rgb, 4 * _SIDE)
    rgb = np.dstack([resize_plane(sample[..., each], (height, width)) for each in range(3)])
    mattes = [to_floats(each(plane, (height, width))) for each in placements]
    slope = np.linalg.norm(np.concatenate(np.gradient(rgb, axis=(0, 1)), axis=2), axis=2)
    fits = [_on_edges(matte, slope) / (_colour_overlap(matte, rgb) + 0.02) for matte in mattes]
    best = int(np.argmax(fits))
    if fits[best] > _CLEARLY_BETTER * fits[0]:
        return placements[best]
    shared, either = (pick(mattes[0], mattes[best]).sum() for pick in (np.minimum, np.maximum))
    if shared >= _SAME_AREA * either:
        return placements[0]
    if placements[best].box is None:
        raise InputError(
            f"Cannot tell which way up {name} goes: the photo is turned by its EXIF orientation, "
            "and the hint fits much the same with or without that turn. Save the photo upright, "
            "and the hint to match."
        )
    raise InputError(
        f"Cannot tell whether the photo was stretched or padded to make {name}, which is square. "
        "Resize or crop it to the photo's proportions."
    )


def _on_edges(matte: Floats, slope: Floats) -> float:
    """The photo's typical slope where the matte is in between: its outline or unknown band."""
    blurred = (matte + window(np.add, matte) / 9) / 2
    between = blurred * (1 - blurred)
    # Roots keep a few strong edges from ruling.
    return float((np.sqrt(slope) * between).sum() / (between.sum() + 1e-6)) ** 2


def _colour_overlap(matte: Floats, rgb: Floats) -> float:
    """The Bhattacharyya coefficient of the subject's and the backdrop's colours."""
    bins = np.minimum(8 * rgb, 7).astype(int) @ (64, 8, 1)
    inside, outside = (np.bincount(bins[at], minlength=512) for at in (matte > 0.7, matte < 0.3))
    total = inside.sum() * outside.sum()
    return float(np.sqrt(inside * outside / total).sum()) if total else 1


def _is_rescaled(shape: tuple[int, ...], other: tuple[int, int]) -> bool:
    """Whether one scale, give or take rounding, turns one shape into the other."""
    small, large = sorted((shape, other), key=sum)
    if max(small) == max(large):
        return False
    least = max((side - 1) / whole for side, whole in zip(small, large, strict=True))
    most = min((side + 1) / whole for side, whole in zip(small, large, strict=True))
    return least < most
