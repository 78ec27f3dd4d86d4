"""Levin's coarse-to-fine scheme, which closed-form matting and Quantification IV share."""

from collections.abc import Callable

import numpy as np

from automatte.arrays import FOREGROUND, UNKNOWN, Floats, Labels, labels_from
from automatte.numerics.guided import apply_colour_lines, fit_colour_lines
from automatte.numerics.laplacian import Laplacian
from automatte.numerics.regions import erode, has_both_classes, shrink_labels
from automatte.numerics.resample import convolve, enlarge
from automatte.scene import Picture, Scene

SolveScale = Callable[[Laplacian, Floats, int], Floats]
"""Takes a scale's Laplacian, its known values with a first guess, and its number of halvings."""

_SMALLEST_SIDE = 4


def halve(picture: Floats) -> Floats:
    """Filter with (1, 4, 6, 4, 1) / 16 and keep the even pixels."""
    return convolve(picture, np.array([1, 4, 6, 4, 1]) / 16)[::2, ::2].copy()


def coarse_to_fine(
    scene: Scene, epsilon: float, levels: int, threshold: float, solve: SolveScale
) -> Floats:
    """Solve on the coarsest scale, then on each finer one where the matte is not yet settled."""
    coarsest = levels - 1
    while coarsest and not _can_solve(scene.shared(_labels, coarsest)):
        coarsest -= 1
    labels = scene.shared(_labels, coarsest)
    image = scene.picture.shared(_image, coarsest)
    laplacian = Laplacian(image, labels == UNKNOWN, epsilon)
    alpha = solve(laplacian, labels / np.float32(FOREGROUND), coarsest)
    for halvings in reversed(range(coarsest)):
        lines = fit_colour_lines(image, alpha.clip(0, 1), epsilon)
        image, marked = scene.picture.shared(_image, halvings), scene.shared(_labels, halvings)
        guess = apply_colour_lines(image, enlarge(lines, 2, image.shape, origin=(0.5, 0.5)))
        settled = labels_from(erode(guess >= 1 - threshold), erode(guess <= threshold))
        labels = np.where(marked == UNKNOWN, settled, marked)
        start = Scene.of(image, labels).pin(guess)
        alpha = solve(Laplacian(image, labels == UNKNOWN, epsilon), start, halvings)
    return scene.pin(alpha)


def _can_solve(labels: Labels) -> bool:
    return min(labels.shape) >= _SMALLEST_SIDE and has_both_classes(labels)


def _image(picture: Picture, halvings: int) -> Floats:
    return halve(picture.shared(_image, halvings - 1)) if halvings else picture.image


def _labels(scene: Scene, halvings: int) -> Labels:
    return shrink_labels(scene.labels, 2**halvings)
