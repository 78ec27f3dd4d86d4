"""What our networks see, as (C, H, W) planes of about unit range. Training shares this code.

The shipped weights were trained on exactly these planes: a change here needs new ones.
"""

from collections.abc import Sequence

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Flags, Floats, Indices, Labels
from automatte.numerics.guided import apply_colour_lines, fit_colour_lines
from automatte.numerics.layers import smooth_layers
from automatte.numerics.mixtures import find_sources, weigh_mixtures
from automatte.numerics.projections import project, residuals
from automatte.numerics.push_pull import fill_from
from automatte.numerics.regions import dilate, distance_to, erode, pixels_of
from automatte.numerics.resample import blur, convolve

JUDGE_PLANES = 24
COARSE_JUDGE_PLANES = 16
EDGE_PLANES = 24
SEGMENTER_PLANES = 16
MATTE_PLANE = 0
ESTIMATE_PLANES = (8, 12, 18, 19)
"""The edge network's planes that are estimates of alpha, which it weighs against the matte."""
RESIDUAL_PLANES = (16, 19, 21)
"""The judge's planes that are changes which might mend the matte."""

_NEAR, _FAR = 3, 12
_SAMPLES = 16
_SAMPLE_RADIUS = 12.0
_COLOUR_BINS = 20
_EPSILON = 2e-3


def judge_planes(image: Floats, alpha: Floats) -> Floats:
    """The photo, the matte, where each colour lies between the sides, and what is unexplained."""
    image, alpha = np.ascontiguousarray(image), np.ascontiguousarray(alpha)
    planes = np.empty((JUDGE_PLANES, *alpha.shape), np.float32)
    _describe(planes, image, alpha, None)
    residuals(image, alpha, smooth_layers(image, alpha), planes[16:19])
    by_layers, _, unexplained, by_lines, slope, detail, *sizes = planes[16:]
    by_lines[:] = 8 * (apply_colour_lines(image, fit_colour_lines(image, alpha, _EPSILON)) - alpha)
    detail[:] = 8 * (alpha - blur(alpha, 1.4))
    variance = blur(detail * detail, 2)
    # Where the matte is flat, the residual is only texture.
    on_edge = np.minimum(5 * np.sqrt(variance) + 8 * alpha * (1 - alpha), 1)
    by_layers *= on_edge
    unexplained *= on_edge
    # This is positive for detail that the photo lacks, and negative where the photo has more.
    np.clip(-4 * blur(by_layers * detail, 2) / (variance + np.float32(0.013)), -4, 4, out=slope)
    for size, residual in zip(sizes, (by_layers, by_lines), strict=True):
        size[:] = 2 * _compress(blur(abs(residual), 2), 0.2)
    return planes


def edge_planes(
    image: Floats, rough: Floats, trimap: Labels | None, wanted: Flags | bool = True
) -> Floats:
    """The photo, the rough matte, the trimap if there is one, and what colours make of alpha.

    Sampling is slow, and is left out where the result is not `wanted`.
    """
    planes = np.zeros((EDGE_PLANES, *rough.shape), np.float32)
    solid, clear = _describe(planes, image, rough, trimap)
    unknown = np.ones(rough.shape, bool) if trimap is None else trimap == UNKNOWN
    if trimap is not None:
        planes[16], planes[17] = ~unknown * planes[MATTE_PLANE], unknown
    planes[18:20] = planes[MATTE_PLANE]
    if solid.any() and clear.any():
        unknown &= wanted
        image, sources = np.ascontiguousarray(image), find_sources(solid, clear)
        evidence = weigh_mixtures(image, sources, *pixels_of(unknown), _SAMPLES, _SAMPLE_RADIUS)
        mean, variance, _ = evidence.posterior(4, 4)
        likelihoods = (np.log(each + np.float32(1e-6)) / 6 + 1 for each in evidence[:3])
        sampled = 2 * mean - 1, 2 * evidence.mean - 1, 4 * np.sqrt(variance), *likelihoods
        for plane, values in zip(planes[18:], sampled, strict=True):
            plane[unknown] = values
    return planes


def segmenter_planes(image: Floats, labels: Labels, walks: Sequence[Floats]) -> Floats:
    """Two random walks, the photo, the strokes, and how each colour is shared between the sides."""
    colours, rough = _standardised(image), (walks[0] + walks[1]) / 2
    marks = [labels == FOREGROUND, labels == BACKGROUND]
    cells = _colour_cells(colours)
    planes = [
        *(np.tanh(4 * walk - 2) for walk in walks),
        *_whole_view(colours, cells, (rough > 0.45).astype(np.float32)),
        *(_compress(distance_to(side), 25) * 2 - 1 for side in marks),
        *(_log_density(cells, side) for side in marks),
        marks[0].astype(np.float32) - marks[1],
        rough * 4 - 2,
    ]
    return np.array(planes, np.float32)


def coarse_judge_planes(image: Floats, alpha: Floats) -> Floats:
    """The matte, its edge, the photo, and how each colour is shared between the sides."""
    colours = _standardised(image)
    cells = _colour_cells(colours)
    planes = [
        2 * alpha - 1,
        _compress(np.minimum(alpha, 1 - alpha), 0.1),
        4 * abs(alpha - blur(alpha, 1)),
        *_whole_view(colours, cells, alpha),
        *(2 * _compress(plane - blur(plane, 1.4), 0.3) for plane in colours),
        *(_log_density(cells, side) for side in (alpha, 1 - alpha)),
    ]
    return np.array(planes, np.float32)


def _standardised(image: Floats) -> Floats:
    """Lightness and two opponent colours, as (3, H, W), scaled by their spread in this photo."""
    red, green, blue = np.sqrt(np.moveaxis(image, 2, 0).clip(0) + np.float32(0.01))
    colours = np.stack([(red + green + blue) / 3, red - green, (red + green) / 2 - blue])
    colours -= colours.mean(axis=(1, 2), keepdims=True)
    spread = colours.std(axis=(1, 2), keepdims=True)
    standardised: Floats = colours / (0.7 * spread + 0.3 * spread.mean() + np.float32(0.02))
    return standardised


def _whole_view(colours: Floats, cells: Indices, alpha: Floats) -> list[Floats]:
    """Eight planes: colour, detail, place, and which side of `alpha` each colour is usual on."""
    detail = sum(abs(plane - blur(plane, 1)) for plane in colours)
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) for side in alpha.shape)
    nearby = np.empty((4, *alpha.shape), np.float32)
    _project(nearby, colours / 2, erode(alpha > 0.6, 3), erode(alpha < 0.4, 3))
    return [
        *colours,
        np.log(detail + np.float32(0.03)) / 2 + 1,
        np.broadcast_to(down[:, None], alpha.shape),
        np.maximum(abs(down[:, None]), abs(across)) ** 4,
        _log_density(cells, alpha) - _log_density(cells, 1 - alpha),
        nearby[0],
    ]


def _colour_cells(colours: Floats) -> Indices:
    """Each pixel's cell in a colour histogram."""
    first, second, third = (
        (_compress(colours, 2) * 0.8 + 0.5).clip(0, 0.999) * _COLOUR_BINS
    ).astype(np.int32)
    cells: Indices = (first * _COLOUR_BINS + second) * _COLOUR_BINS + third
    return cells


def _log_density(cells: Indices, weights: Floats | Flags) -> Floats:
    """How usual each pixel's colour is among the weighted pixels."""
    counts = np.bincount(cells.ravel(), weights.ravel(), _COLOUR_BINS**3).astype(np.float32)
    counts = counts.reshape((_COLOUR_BINS,) * 3) / (counts.sum() + np.float32(1e-6))
    # Each filtering takes the first two axes, so three turns smooth every axis twice.
    for _ in range(3):
        counts = np.moveaxis(convolve(counts, (0.15, 0.7, 0.15)), 0, 2)
    density: Floats = (np.log(counts + np.float32(2e-6)) / 3 + 2.5).ravel()[cells]
    return density


def _describe(
    planes: Floats, image: Floats, alpha: Floats, trimap: Labels | None
) -> tuple[Flags, Flags]:
    """Fill the first 16 planes. Return the pixels taken for solid and for clear."""
    planes[MATTE_PLANE] = 2 * alpha - 1
    planes[1] = _compress(np.minimum(alpha, 1 - alpha), 0.1)
    colours = planes[2:5]
    np.multiply(np.moveaxis(image, 2, 0), np.float32(3), out=colours)
    colours -= np.float32(1.25)
    for colour, detail in zip(colours, planes[5:8], strict=True):
        detail[:] = 2 * _compress(colour - blur(colour, 1.4), 0.15)
    sides = alpha > 0.85, alpha < 0.1
    cores = [erode(side, _NEAR) for side in sides]
    # A part too thin to have a core is its own sample.
    solid, clear = (core | side & ~dilate(core, 8) for side, core in zip(sides, cores, strict=True))
    if trimap is None:
        deep = [erode(core, _FAR - _NEAR) for core in cores]
    else:
        deep = [trimap == FOREGROUND, trimap == BACKGROUND]
        solid, clear = solid | deep[0], clear | deep[1]
    deep = [far if far.any() else near for far, near in zip(deep, (solid, clear), strict=True)]
    _project(planes[8:12], colours, solid, clear)
    _project(planes[12:16], colours, *deep)
    return solid, clear


def _project(planes: Floats, colours: Floats, solid: Flags, clear: Flags) -> None:
    """Fill in F and B from the two sides, and place each colour between them."""
    if not (solid.any() and clear.any()):
        planes[:] = 0
        return
    project(colours, fill_from(colours, solid), fill_from(colours, clear), planes)


def _compress(values: Floats, half: float) -> Floats:
    """x / (|x| + half), which keeps faint differences visible beside strong ones."""
    return values / (np.abs(values) + np.float32(half))
