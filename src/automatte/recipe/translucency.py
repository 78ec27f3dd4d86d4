"""Telling a veil, smoke or a feather fan from a solid subject.

Closed-form matting from strokes is foggy on both, but only on a translucent subject do sampled
colours independently arrive at the same fractional alpha.
"""

import numpy as np

from automatte.arrays import Floats
from automatte.features.mixtures import find_sources, weigh_mixtures
from automatte.methods.closed_form import ClosedForm
from automatte.numerics.regions import pixels_of
from automatte.numerics.resample import shape_within
from automatte.recipe.attempts import Attempt, attempt
from automatte.scene import Scene

_METHOD = ClosedForm(epsilon=1e-6)
_PIXELS = 50_000
_PURE = 0.12
# Solid subjects in the benchmark reach 0.34; the papers' dandelion and peacock pass 0.5.
_LEAST_CONFIRMED = 0.45
_LEAST_SHARE_OF_SUBJECT = 0.4
_LEAST_TINT = 0.02


def try_closed_form(scene: Scene) -> Attempt:
    small = scene.resized(shape_within(scene.picture.shape, _PIXELS))
    return attempt(_METHOD, "extent", small, _METHOD.solve)


def is_translucent(tried: Attempt) -> bool:
    """Whether much of the subject is fractional, and colour mixtures confirm the fractions."""
    alpha, image = tried.alpha, tried.picture.image
    solid, clear = alpha > 1 - _PURE, alpha < _PURE
    ys, xs = pixels_of(~solid & ~clear)
    if not (solid.any() and clear.any() and len(ys)):
        return False
    # In a grey photo every shade passes for a mixture.
    if np.abs(np.diff(image[ys, xs], axis=1)).mean() < _LEAST_TINT:
        return False
    evidence = weigh_mixtures(image, find_sources(solid, clear), ys, xs, 16, 6)
    mixed = evidence.mixed / (evidence.mixed + 2 * (evidence.solid + evidence.clear) + 0.01)
    confirmed: Floats = mixed * np.exp(-(((evidence.mean - alpha[ys, xs]) / _PURE) ** 2))
    share = confirmed.sum() / np.count_nonzero(alpha > 0.5)
    return bool(confirmed.mean() > _LEAST_CONFIRMED and share > _LEAST_SHARE_OF_SUBJECT)
