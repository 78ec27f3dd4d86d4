"""Small pictures of a result, for web pages."""

import base64
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import BACKGROUND, FOREGROUND, Floats
from automatte.files import Photo, encode_preview
from automatte.numerics.resample import resize, shape_within

if TYPE_CHECKING:
    from automatte.result import Result

LARGE_SIDE = 900
SMALL_SIDE = 400

_TINTS = {"keep": (24, 200, 120), "remove": (236, 50, 90), "soft": (255, 205, 40)}
_TINT_STRENGTH = 0.65


def _thinned(pixels: NDArray[Any], side: int) -> NDArray[Any]:
    """A view with at least twice the detail to be shown, so that large photos are not copied."""
    step = max(1, max(pixels.shape[:2]) // (2 * side))
    return pixels[::step, ::step]


def embedded(pixels: Floats, side: int, like: Photo | None = None) -> str:
    """A picture as a `data:` address."""
    thinned = np.ascontiguousarray(_thinned(pixels, side))
    encoded = encode_preview(thinned, ".webp", like=like, max_side=side)
    return "data:image/webp;base64," + base64.b64encode(encoded).decode()


def cutout_pixels(result: "Result", side: int) -> Floats:
    """The cut-out as RGBA."""
    return np.dstack([_thinned(result.foreground, side), _thinned(result.alpha, side)])


def errors_overlay(picture: Floats, alpha: Floats, errors: Floats, side: int) -> Floats:
    """The picture in grey, dimmed off the subject, and red where the matte is wrong."""
    shape = shape_within(alpha.shape, side**2)
    grey = np.atleast_3d(resize(picture, shape)).mean(axis=2)
    shown = (grey * (0.25 + 0.6 * resize(alpha, shape)) + 0.08)[..., None]
    # The root keeps a thin line of error visible at a small size.
    cover = np.sqrt(resize(errors, shape))[..., None]
    overlay: Floats = shown + 0.9 * cover * (np.array(_TINTS["remove"], np.float32) / 255 - shown)
    return overlay


def hints_overlay(result: "Result") -> tuple[Floats, list[tuple[str, tuple[int, int, int]]]]:
    """The photo in grey with its hints tinted, and the meaning of each tint used."""
    hints = result.hints
    labels = _thinned(hints.labels, LARGE_SIDE)
    layers = [("keep", 1.0 * (labels == FOREGROUND)), ("remove", 1.0 * (labels == BACKGROUND))]
    if hints.mask is not None:
        mask = _thinned(hints.mask, LARGE_SIDE)
        layers = [("keep", mask / 2), ("remove", (1 - mask) / 2), *layers]
    if hints.soft is not None and hints.soft.any():
        layers.append(("soft", 1.0 * _thinned(hints.soft, LARGE_SIDE)))

    overlay = _thinned(result.photo.rgb, LARGE_SIDE).mean(axis=2, keepdims=True).repeat(3, axis=2)
    for meaning, cover in layers:
        overlay += _TINT_STRENGTH * cover[..., None] * (np.array(_TINTS[meaning]) / 255 - overlay)
    return overlay, list({meaning: _TINTS[meaning] for meaning, _ in layers}.items())
