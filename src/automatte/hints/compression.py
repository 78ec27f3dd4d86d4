"""Telling paint from the noise that lossy compression adds to a painted picture."""

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import Flags
from automatte.files.samples import Bytes
from automatte.hints.planes import distance, neighbours, window

# A change this small comes of rounding, as from 16 bits to 8.
ROUNDING = 1
# A lossy format is never trusted more closely than this.
_LEAST_LOSS = 8
# A change this large is paint, and not compression noise.
PLAIN_CHANGE = 64
# JPEG works in blocks of this many pixels, so ringing reaches as far.
_BLOCK = 8


def noise_level(painted: Bytes, original: Bytes, change: Bytes, lossy: bool) -> int:
    """The largest change that saving the picture is likely to have made by itself."""
    step = max(1, int(np.sqrt(change.size)) // 400) | 1
    grid = np.s_[::step, ::step]
    unpainted = ~window(np.logical_or, surely_paint(change[grid]), _BLOCK)
    # Faint paint is white on light or black on dark. Noise goes the other way just as often.
    before, after = _luma(original[grid]), _luma(painted[grid])
    quiet = unpainted & ((after - before) * (before - 127.5) <= 0)
    noise = int(np.quantile(change[grid][quiet], 0.999)) if quiet.any() else 0
    if lossy:
        # A JPEG saved again at its own quality changes only around the strokes.
        return min(max(noise, _LEAST_LOSS), PLAIN_CHANGE - 1)
    # Compression would have touched most of the detail. If that is intact, the rest is paint.
    detail = change[grid][quiet & (before != np.roll(before, 1, axis=1))]
    intact = not detail.size or np.quantile(detail, 0.8) <= ROUNDING
    return min(noise, ROUNDING if intact else PLAIN_CHANGE - 1)


def by_brightness(
    marks: Flags, painted: Bytes, original: Bytes, colour: Bytes, noise: int
) -> Flags:
    """Correct the marks of a white or black paint by brightness, which compression keeps best."""
    if np.ptp(colour) > 16:
        return marks
    level, least = np.int16(colour.mean()), max(3, noise // 6)
    before, after = (np.abs(_luma(picture) - level) for picture in (original, painted))
    # A coloured speck in a white area fades in compression, but gets no brighter.
    marks = marks & (before - after > least)
    # White on light or black on dark is too faint to see in one noisy pixel, but clear in nine.
    before, after = window(np.add, before), window(np.add, after)
    faint = (before - after > 9 * least) & (3 * after < before)
    faint[faint] = distance(painted[faint], colour) <= noise
    corrected: Flags = marks | faint
    return corrected


def surely_paint(change: Bytes) -> Flags:
    """Changes that are large, or else too broad to be noise."""
    sure: Flags = (change >= PLAIN_CHANGE) | window(np.logical_and, change >= PLAIN_CHANGE // 2)
    return sure


def without_ringing(marks: Flags, opposite: Flags, change: Bytes) -> Flags:
    """Drop specks, and the dark halo that JPEG puts round a light stroke or the reverse."""
    plain = change >= PLAIN_CHANGE
    marks = marks & (plain | ~window(np.logical_or, opposite & plain, _BLOCK))
    support = neighbours(marks)
    return marks & ((support >= 6) | (plain & (support >= 2)))


def _luma(picture: Bytes) -> NDArray[np.int16]:
    """Brightness as JPEG defines it."""
    total = np.full(picture.shape[:2], 128, np.uint16)
    for channel, weight in enumerate((77, 150, 29)):
        total += picture[..., channel] * np.uint16(weight)
    return (total >> 8).astype(np.int16)
