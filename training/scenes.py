"""Close views of an edge, with known alpha: a subject, a backdrop and a camera."""

from typing import NamedTuple

import cv2
import numpy as np

from training import subjects, textures, thickets
from training.drawing import blur, log_uniform, mix, noise, resize
from training.textures import pick


class Scene(NamedTuple):
    image: np.ndarray
    alpha: np.ndarray
    kind: str


def _relabelled(rng, photos, size):
    crop, cutout = _labelled_crop(rng, photos, size)
    return subjects.layer_of(textures.recolour(rng, crop(cutout.colours)), crop(cutout.alpha))


def _labelled_crop(rng, photos, size):
    cutout = pick(rng, photos.labelled)
    centre = subjects.edge_point(rng, cutout.alpha) + rng.normal(0, size / 10, 2)
    centre = centre.clip(0, np.array(cutout.alpha.shape[::-1]) - 1)
    return textures.cropper(rng, size, centre, log_uniform(rng, 0.45, 1.35)), cutout


# How often each kind of subject is drawn. "as shot" is a crop of a labelled photo.
KINDS = {
    "as shot": (None, 0.17),
    "labelled": (_relabelled, 0.08),
    "hairy": (subjects.hairy, 0.15),
    "tangle": (thickets.tangle, 0.1),
    "whiskered": (subjects.whiskered, 0.1),
    "solid": (subjects.solid, 0.08),
    "stamp": (subjects.stamp, 0.05),
    "leafy": (subjects.leafy, 0.05),
    "foliage": (thickets.foliage, 0.06),
    "mesh": (subjects.mesh, 0.025),
    "basket": (thickets.basket, 0.02),
    "off the edge": (subjects.off_the_edge, 0.065),
    "smoke": (subjects.smoke, 0.02),
    "glass": (subjects.glass, 0.03),
}
TRANSLUCENT = ("smoke", "glass")


def close_up(rng, photos, size, kind=None):
    kind = kind or pick(rng, list(KINDS), [chance for _, chance in KINDS.values()])
    if kind == "as shot":
        crop, cutout = _labelled_crop(rng, photos, size)
        image, alpha = textures.recolour(rng, crop(cutout.photo)), crop(cutout.alpha)
    else:
        layer = KINDS[kind][0](rng, photos, size)
        if kind not in TRANSLUCENT and rng.random() < 0.3:
            layer = _glinting(rng, layer)
        layer = _focus(rng, layer)
        image, alpha = compose(rng, layer, _behind(rng, photos, layer, kind)), layer[..., 3]
    if rng.random() < 0.07:
        # A large photo's own pixels are finer than its detail.
        part = int(size / rng.uniform(1.5, 4))
        window = (slice((size - part) // 2, (size + part) // 2),) * 2
        image, alpha = (resize(each[window], (size, size)) for each in (image, alpha))
    alpha = np.rint(alpha.clip(0, 1) * 255) / np.float32(255)
    return Scene(develop(rng, image), alpha, kind)


def _glinting(rng, layer):
    """Strands and wires are bright where they face the light, and dark a little further on."""
    alpha = layer[..., 3]
    thin = (1.2 - blur(alpha, 4)).clip(0, 1)
    light = noise(rng, len(layer), log_uniform(rng, 3, 20)) * rng.uniform(0.2, 0.8) * thin
    colours = layer[..., :3] / (alpha[..., None] + 1e-6) * np.exp(light)[..., None]
    return subjects.layer_of(colours.clip(0, 1), alpha)


def _focus(rng, layer):
    """The lens's own softness, and at times defocus that varies, or motion."""
    layer, chance = blur(layer, log_uniform(rng, 0.25, 0.9)), rng.random()
    if chance < 0.2:
        share = (noise(rng, len(layer), len(layer)) + rng.uniform(0, 1.5)).clip(0, 1)
        return mix(layer, blur(layer, log_uniform(rng, 1, 3.9)), share)
    if chance < 0.23:
        reach = rng.integers(2, 8)
        streak = np.zeros((2 * reach + 1,) * 2, np.float32)
        cv2.line(streak, (0, (y := int(rng.integers(len(streak))))), (2 * reach, 2 * reach - y), 1)
        return cv2.filter2D(layer, -1, streak / streak.sum()).clip(0, 1)
    return layer


def _behind(rng, photos, layer, kind):
    size, alpha = len(layer), layer[..., 3]
    backdrop = textures.backdrop(rng, photos, size)
    if rng.random() < 0.12:
        clutter = pick(rng, [subjects.solid, subjects.leafy, subjects.stamp])(rng, photos, size)
        clutter = blur(clutter, log_uniform(rng, 0.5, 3))
        backdrop = backdrop * (1 - clutter[..., 3:]) + clutter[..., :3]
    if kind not in TRANSLUCENT and rng.random() < 0.3:
        own = layer[..., :3].sum(axis=(0, 1)) / (alpha.sum() + 1e-3)
        backdrop = backdrop + (own - backdrop.mean(axis=(0, 1))) * np.float32(
            rng.uniform(0.4, 0.95)
        )
    if kind not in TRANSLUCENT and rng.random() < 0.3:
        backdrop = _lined(rng, backdrop, layer)
    if rng.random() < (0.35 if kind in ("solid", "stamp") else 0.08):
        backdrop = backdrop * (1 - shadow(rng, alpha))[..., None]
    return backdrop.clip(0, 1)


def _lined(rng, backdrop, layer):
    """Planks, wires and streaks of shadow, which look like the subject but pass behind it."""
    size, alpha = len(layer), layer[..., 3]
    own = layer[..., :3].sum(axis=(0, 1)) / (alpha.sum() + 1e-3)
    places, angle = np.indices((size, size), np.float32), rng.uniform(0, np.pi)
    across = places[0] * float(np.cos(angle)) + places[1] * float(np.sin(angle))
    pitch = pick(rng, [log_uniform(rng, 7, 40), log_uniform(rng, 40, 200)])
    away = abs(
        (across + rng.uniform(0, pitch) + rng.uniform(0, 1) * noise(rng, size, 40)) % pitch
        - pitch / 2
    )
    width = min(log_uniform(rng, 0.6, 7), pitch / 5) * (
        1 + rng.uniform(0, 0.6) * noise(rng, size, 25)
    )
    cover = blur((width - away).clip(0, 1), rng.uniform(0.4, 1.5)) * rng.uniform(0.6, 1)
    return mix(backdrop, pick(rng, [own, own, 0.3 * own, 0.05 + 0 * own]), cover)


def shadow(rng, alpha):
    shift = np.float32([[1, 0, rng.normal(0, 7)], [0, 1, rng.normal(0, 7)]])
    cast = cv2.warpAffine(alpha, shift, alpha.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    return (blur(cast, log_uniform(rng, 1.5, 14)) * rng.uniform(0.4, 1.7)).clip(0, 0.93)


def compose(rng, layer, backdrop):
    """Light mixes linearly, while mattes are often taken to mix the stored values."""
    alpha = layer[..., 3:]
    if rng.random() < 0.6:
        return layer[..., :3] + (1 - alpha) * backdrop
    colours, gamma = (layer[..., :3] / (alpha + 1e-6)).clip(0), rng.uniform(1, 2.2)
    return (alpha * colours**gamma + (1 - alpha) * backdrop.clip(0) ** gamma).clip(0) ** (1 / gamma)


def develop(rng, image, noisiness=1.0):
    """Exposure, sharpening, noise and JPEG, to 8 bits."""
    if rng.random() < 0.25:
        image = image * np.float32(rng.uniform(0.35, 0.9))
    if rng.random() < 0.25:
        image = image + np.float32(rng.uniform(0.2, 1)) * (
            image - blur(image, rng.uniform(0.6, 1.6))
        )
    grain = rng.standard_normal((*image.shape[:2], pick(rng, [1, 3])), np.float32)
    level = log_uniform(rng, 0.3, 3) if rng.random() < 0.85 else rng.uniform(3, 14)
    image = image + np.float32(noisiness * level / 255) * np.atleast_3d(
        blur(grain, rng.uniform(0, 0.7))
    )
    if rng.random() < 0.07:
        image = image.mean(axis=2, keepdims=True).repeat(3, axis=2)
    pixels = np.rint(image.clip(0, 1) * 255).astype(np.uint8)
    if rng.random() < 0.45 * noisiness:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(98 - 50 * rng.random() ** 2)]
        pixels = cv2.imdecode(cv2.imencode(".jpg", pixels[..., ::-1], quality)[1], 1)[..., ::-1]
    return np.ascontiguousarray(pixels) * np.float32(1 / 255)
