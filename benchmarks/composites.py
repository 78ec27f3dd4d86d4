"""Harder cases made from the benchmark photos, each with its true foreground colours."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy import ndimage

import automatte
from benchmarks import cases

KINDS = ("jpeg-60", "noise", "grey", "blonde", "smoke", "glass")
HINTS = ("strokes", "trimap-wide", "mask")


def load(data, kind, hint_name, step=1):
    """Pairs of a case and its foreground, from every `step`th photo."""
    if kind in _SHAPES:
        backdrops = cases.load(data, "strokes-sparse")[::step]
        return [generated(kind, hint_name, *each) for each in enumerate(backdrops)]
    pairs = []
    for seed, case in enumerate(cases.load(data, hint_name)[::step]):
        # The data has no true colours. Those estimated from the true matte stand in for them.
        colours = automatte.estimate_foreground(case.image, case.truth)
        image, colours = _DEGRADATIONS[kind](case, colours, np.random.default_rng(seed))
        pairs.append((replace(case, name=f"{case.name}-{kind}", image=_as_saved(image)), colours))
    return pairs


def over(foreground, alpha, backdrop):
    return alpha[..., None] * foreground + (1 - alpha[..., None]) * backdrop


def _as_saved(image):
    return np.rint(image.clip(0, 1) * 255).astype(np.float32) / np.float32(255)


def _jpeg(case, colours, _):
    file = io.BytesIO()
    Image.fromarray(np.rint(case.image * 255).astype(np.uint8)).save(file, "JPEG", quality=60)
    return cases.read(file, "RGB") / 255, colours


def _noise(case, colours, rng):
    return case.image + rng.normal(scale=0.02, size=case.image.shape), colours


def _grey(case, colours, _):
    return [
        (each @ [0.299, 0.587, 0.114])[..., None].repeat(3, 2) for each in (case.image, colours)
    ]


def _blonde(case, colours, rng):
    """The subject dyed blonde, on a dark backdrop."""
    grey = colours.mean(axis=2, keepdims=True)
    dyed = ((0.86, 0.72, 0.45) * (1 + grey - ndimage.gaussian_filter(grey, 12))).clip(0, 1)
    backdrop = 0.18 * case.image[::-1] + rng.normal(scale=0.006, size=colours.shape)
    return over(dyed, case.truth, backdrop), dyed


def _clouds(rng, shape, sizes):
    layers = [ndimage.gaussian_filter(rng.normal(size=shape), size) for size in sizes]
    return sum(layer / layer.std() / 2**octave for octave, layer in enumerate(layers))


def _smoke(rng, radius):
    """Opaque at its heart, and thinning out in wisps."""
    wisps = _clouds(rng, radius.shape, (24, 9, 3))
    return ((1 - radius) * 1.45 + 0.16 * wisps * np.minimum(4 * radius, 1)).clip(0, 1) * (
        radius < 1.3
    )


def _glass(rng, radius):
    """A nearly clear body with a denser rim, streaks of glare, and an opaque label."""
    body = 0.2 + 0.6 * radius**10 + 0.4 * (_clouds(rng, radius.shape, [(40, 4)]) - 1).clip(0, 1)
    return ndimage.gaussian_filter(np.where(radius < 0.3, 1, body.clip(0, 1)) * (radius < 1), 0.7)


def generated(kind, hint_name, seed, backdrop):
    """A subject of nearly one colour, over another case's photo."""
    rng, (height, width) = np.random.default_rng(seed), backdrop.truth.shape
    y, x = np.mgrid[:height, :width]
    radius = np.hypot(y / height - 0.5, x / width - 0.5) / 0.3
    alpha = _SHAPES[kind](rng, radius).astype(np.float32)
    light = 0.03 * _clouds(rng, alpha.shape, [20])[..., None]
    colours = (rng.uniform(0.75, 0.92, 3) + light).clip(0, 1).astype(np.float32)
    solid, clear = alpha > 0.999, alpha < 0.001
    if hint_name == "mask":
        hint = np.where(ndimage.gaussian_filter(alpha, 3) > 0.15, 255, 0)
    elif hint_name == "strokes":
        bar, ring = (abs(y - height / 2) < 3) & (radius < 0.2), abs(radius - 1.5) < 0.02
        hint = np.select([solid & bar, clear & ring], [255, 0], 128)
    else:
        sure = [
            ndimage.binary_erosion(side, iterations=8, border_value=1) for side in (solid, clear)
        ]
        hint = np.select(sure, [255, 0], 128)
    image = _as_saved(over(colours, alpha, backdrop.image))
    name = f"{backdrop.name}-{kind}"
    return cases.Case(name, hint_name, image, hint.astype(np.uint8), alpha), colours


_DEGRADATIONS = {"jpeg-60": _jpeg, "noise": _noise, "grey": _grey, "blonde": _blonde}
_SHAPES = {"smoke": _smoke, "glass": _glass}
