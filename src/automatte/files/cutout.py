"""Making the files that a cut produces: cut-outs, composites and mattes."""

from dataclasses import replace

import numpy as np

from automatte.arrays import Flags, Floats
from automatte.composite import Frame, over
from automatte.files import formats
from automatte.files.backdrop import Background, fit_backdrop, read_background
from automatte.files.colour import convert, profile_space, to_linear
from automatte.files.encoders import Output, encode
from automatte.files.metadata import camera_data
from automatte.files.photo import Photo
from automatte.files.raster import check_size
from automatte.files.samples import DTYPES, Samples, band_rows, quantise, to_floats
from automatte.numerics.threads import parallel_ranges


def encode_cutout(
    photo: Photo,
    alpha: Floats,
    foreground: Floats,
    suffix: str,
    *,
    background: Background | None = None,
    crop: int | None = None,
    keep_metadata: bool = False,
) -> bytes:
    """The subject with straight alpha, or over `background`. `crop` is a margin in pixels."""
    transparent = background is None
    kind = formats.output_format(suffix, transparent=transparent, keep_metadata=keep_metadata)
    frame = _frame(alpha, crop)
    depth = kind.depth_for(photo.depth)
    photo, foreground = _as_held_by(kind, photo, foreground, transparent)

    shape = (frame.height, frame.width)
    backdrop = None
    if background is not None:
        backdrop = fit_backdrop(read_background(background), shape, photo.profile)
    pixels: Samples = np.empty((*shape, 4 if transparent else 3), DTYPES[depth])

    def render(start: int, stop: int) -> None:
        band = frame.rows(start, stop)
        # Clear and opaque are judged after rounding, as whoever opens the file will see them.
        exact = band.take(alpha)
        stored_alpha = quantise(exact * (exact >= kind.faintest_alpha), depth)
        weight = to_floats(stored_alpha)
        whole = weight == 1
        if photo.opacity is not None:
            whole |= exact >= band.take(photo.opacity)
        colours = _subject_colours(photo, foreground, band, weight, whole & (weight > 0))
        if backdrop is None:
            pixels[start:stop, :, 3] = stored_alpha
        else:
            behind = backdrop[start:stop]
            colours = over(colours, weight, to_linear(behind) if photo.linear else behind)
        pixels[start:stop, :, :3] = quantise(colours, depth)

    parallel_ranges(render, frame.height, band_rows(frame.width))
    if profile_space(photo.profile) == b"GRAY":
        pixels = pixels[..., 2:]
    exif = camera_data(photo) if keep_metadata else None
    return encode(Output(pixels, photo.profile, photo.dpi, exif), kind)


def encode_matte(photo: Photo, alpha: Floats, suffix: str, *, crop: int | None = None) -> bytes:
    """The matte as a grey image at the photo's depth, framed as the cut-out would be."""
    kind = formats.output_format(suffix, transparent=False)
    pixels = quantise(_frame(alpha, crop).take(alpha), kind.depth_for(photo.depth))
    return encode(Output(pixels[..., None], dpi=photo.dpi), kind)


def _frame(alpha: Floats, crop: int | None) -> Frame:
    frame = Frame.around(alpha, crop)
    check_size((frame.height, frame.width), f"the crop with a margin of {crop}")
    return frame


def _as_held_by(
    kind: formats.Format, photo: Photo, foreground: Floats, transparent: bool
) -> tuple[Photo, Floats]:
    """The photo and foreground in a colour space that the format can describe."""
    if kind.depth_for(photo.depth) < 32:
        photo = replace(photo, unclipped=None, linear=False)
    elif kind is formats.EXR and photo.unclipped is None:
        photo = replace(photo, linear=True)
    space = profile_space(photo.profile)
    # A grey profile needs a grey picture, which a backdrop may not be.
    if not space or (space in kind.profiles and (space == b"RGB" or transparent)):
        return photo, foreground
    if photo.unclipped is not None:
        # From float to float the values stay as they are, since converting would clip them.
        return replace(photo, profile=None), foreground
    rgb, foreground = (to_floats(convert(each, photo.profile)) for each in (photo.rgb, foreground))
    return replace(photo, rgb=rgb, profile=None), foreground


def _subject_colours(
    photo: Photo, foreground: Floats, band: Frame, alpha: Floats, whole: Flags
) -> Floats:
    """The photo's own colours where kept `whole`, black where clear, the estimate between."""
    seen = band.take(photo.rgb)
    partial = (alpha > 0) & ~whole
    estimate = band.take(foreground)[partial]
    if photo.linear:
        seen, estimate = to_linear(seen), to_linear(estimate)
    if photo.unclipped is not None:
        # Light beyond white was hidden from the estimate. It goes to the subject by its share.
        unclipped = band.take(photo.unclipped)
        estimate += alpha[partial, None] * (unclipped[partial] - seen[partial])
        seen = unclipped
    colours = np.where(whole[..., None], seen, np.float32(0))
    colours[partial] = estimate
    return colours
