"""Making the pictures that a cut produces: cut-outs, composites and mattes."""

from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image

from automatte.arrays import Floats
from automatte.files import formats
from automatte.files.backdrop import fit_backdrop, over, read_background
from automatte.files.colour import profile_space, to_linear
from automatte.files.encoders import Output, encode, to_pillow
from automatte.files.framing import Frame, Layout
from automatte.files.metadata import camera_data
from automatte.files.options import OutputOptions
from automatte.files.photo import Photo
from automatte.files.profiles import make_profile
from automatte.files.samples import DTYPES, Samples, band_rows, quantise
from automatte.files.shadow import Shadow
from automatte.files.subject import Subject
from automatte.numerics.threads import parallel_ranges

# What a Pillow image holds, as if it were a format.
_PILLOW = replace(formats.PNG, depths=(8,), profiles=(b"RGB",))


def encode_cutout(
    photo: Photo, alpha: Floats, foreground: Floats, suffix: str, options: OutputOptions
) -> bytes:
    """The file of the subject, finished as `options` say."""
    kind = options.format_for(suffix)
    return encode(_render(photo, alpha, foreground, kind, options), kind)


def cutout_image(
    photo: Photo, alpha: Floats, foreground: Floats, options: OutputOptions
) -> Image.Image:
    """The same picture at 8 bits, with its profile, resolution and camera data in `info`."""
    output = _render(photo, alpha, foreground, _PILLOW, options)
    image = to_pillow(output)
    info = {"icc_profile": output.profile, "dpi": output.dpi, "exif": output.exif}
    image.info.update({key: value for key, value in info.items() if value})
    return image


def encode_matte(photo: Photo, alpha: Floats, suffix: str, options: OutputOptions) -> bytes:
    """The matte as a grey image at the photo's depth, framed as the cut-out would be."""
    kind = options.format_for(suffix, matte=True)
    layout = Layout.of(alpha, options.margin, options.canvas)
    if layout.scales:
        scaler = layout.scaler(alpha.shape)
        plane = scaler.canvas(layout.shape).take(scaler(scaler.source.take(alpha)).clip(0, 1))
    else:
        plane = layout.frame.take(alpha)
    pixels = quantise(plane, kind.depth_for(photo.depth))
    return encode(Output(pixels[..., None], dpi=photo.dpi), kind)


def _render(
    photo: Photo, alpha: Floats, foreground: Floats, kind: formats.Format, options: OutputOptions
) -> Output:
    transparent, depth = options.background is None, kind.depth_for(photo.depth)
    layout = Layout.of(alpha, options.margin, options.canvas)
    # A grey profile needs a grey picture, which a backdrop may not be.
    subject = Subject(photo, alpha, foreground, kind, depth).as_held(grey=transparent)
    photo = subject.photo
    if options.despill:
        subject = subject.despilled()
    frame, take = layout.frame, subject.take
    if layout.scales:
        scaler = layout.scaler(alpha.shape)
        scaled, alpha = subject.scaled(scaler)
        frame, take = scaler.canvas(layout.shape), partial(_take_both, scaled, alpha)
    shadow = Shadow.under(alpha) if options.shadow else None
    backdrop = None
    if options.background is not None:
        backdrop = fit_backdrop(read_background(options.background), frame.shape, photo.profile)
    pixels: Samples = np.empty((*frame.shape, 4 if transparent else 3), DTYPES[depth])

    def render(start: int, stop: int) -> None:
        band = frame.rows(start, stop)
        colours, weight = take(band)
        if backdrop is None:
            pixels[start:stop, :, 3] = quantise(weight, depth)
        else:
            behind = shadow.on(backdrop[start:stop], band) if shadow else backdrop[start:stop]
            colours = over(colours, weight, to_linear(behind) if photo.linear else behind)
        if photo.stored_white != 1:
            colours = colours * photo.stored_white
        pixels[start:stop, :, :3] = quantise(colours, depth)

    parallel_ranges(render, frame.height, band_rows(frame.width))
    profile = photo.profile
    if profile_space(profile) == b"GRAY":
        pixels = pixels[..., 2:]
    elif photo.linear and photo.primaries:
        profile = make_profile(photo.primaries, gamma=1)
    exif = camera_data(photo) if options.keep_metadata else None
    return Output(pixels, profile, photo.dpi, exif, options.quality, photo.primaries)


def _take_both(colours: Floats, alpha: Floats, frame: Frame) -> tuple[Floats, Floats]:
    return frame.take(colours), frame.take(alpha)
