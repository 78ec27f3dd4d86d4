"""Whole photos at a small size, with known alpha: a subject among things that are not it."""

import cv2
import numpy as np

from training import scenes, subjects, textures
from training.drawing import (
    blur,
    curves,
    depth,
    draw_strands,
    fractal,
    log_uniform,
    mix,
    noise,
    warp,
)
from training.scenes import Scene
from training.subjects import layer_of
from training.textures import pick

_REAL = (0.2, 0.4, 0.4)


def wide(rng, photos, size):
    """A scene whose subject covers from 2% to 85% of it."""
    while True:
        scene = (_as_shot if rng.random() < 0.25 else _staged)(rng, photos, size)
        if (scene.alpha > 0.9).mean() > 0.002 and 0.02 < scene.alpha.mean() < 0.85:
            return scene


def _as_shot(rng, photos, size):
    cutout = pick(rng, photos.labelled if rng.random() < 0.2 else photos.outlined)
    shape = np.array(cutout.alpha.shape[::-1])
    scale = size / shape.min() * rng.uniform(0.85, 1.5)
    crop = textures.cropper(rng, size, shape * rng.uniform(0.38, 0.62, 2), scale, 0.4)
    image = textures.recolour(rng, crop(cutout.photo))
    return Scene(scenes.develop(rng, image, 0.4), crop(cutout.alpha).clip(0, 1), "as shot")


def _staged(rng, photos, size):
    kind = "translucent" if rng.random() < 0.12 else "solid"
    backdrop = _setting(rng, photos, size)
    extent = log_uniform(rng, 0.45, 1.5)
    middle = rng.normal((0.5, 0.45 + 0.14 * extent), (0.1, 0.07))
    if kind == "translucent":
        layer = _translucent(rng, photos, size)
    else:
        layer = _thing(rng, photos, size, middle, extent)
        for _ in range(pick(rng, [0, 1, 2], [0.75, 0.18, 0.07])):
            # A rider, a hat, a second toy: a subject has edges of its own inside it.
            part = _thing(
                rng, photos, size, rng.normal(middle, 0.15), extent * rng.uniform(0.3, 0.9)
            )
            if (part[..., 3] * layer[..., 3]).sum() > 20:
                layer = _over(part, layer)
    alpha = layer[..., 3]
    if kind == "solid" and rng.random() < 0.45:
        own = layer[..., :3].sum(axis=(0, 1)) / (alpha.sum() + 1e-3)
        tint = ((own + 0.05) / (backdrop.mean(axis=(0, 1)) + 0.05)) ** rng.uniform(0.3, 1)
        backdrop = (backdrop * tint.astype(np.float32)).clip(0, 1)
    if kind == "solid" and rng.random() < 0.4:
        low = ((np.linspace(0, 1, size, dtype=np.float32) - rng.uniform(-0.3, 0.8)) * 5).clip(0, 1)
        backdrop = backdrop * (1 - scenes.shadow(rng, alpha) * low[:, None])[..., None]
    image = scenes.compose(rng, blur(layer, rng.uniform(0, 0.6)), backdrop)
    image *= np.exp(noise(rng, size, size / 2) * np.float32(rng.uniform(0, 0.25)))[..., None]
    image = textures.recolour(rng, image, 0.5)
    if rng.random() < 0.08:
        image, alpha = (np.rot90(each).copy() for each in (image, alpha))
    return Scene(scenes.develop(rng, image, 0.4), alpha.clip(0, 1), kind)


def veiled(rng, photos, size):
    """Smoke or glass that is many tiles wide."""
    layer, backdrop = _translucent(rng, photos, size), _far_crop(rng, photos, size)
    if rng.random() < 0.5:
        backdrop = _over(_thing(rng, photos, size, rng.uniform(0.3, 0.7, 2), 0.6), backdrop)
    image = scenes.develop(rng, scenes.compose(rng, layer, backdrop), 0.4)
    return Scene(image, layer[..., 3], "translucent")


def _over(top, under):
    return top[..., : under.shape[2]] + (1 - top[..., 3:]) * under


def _far_crop(rng, photos, size):
    if rng.random() < 0.22:
        return textures.backdrop(rng, photos, size)
    photo = pick(rng, photos.backdrops)
    photo = photo if len(photo) < 720 else cv2.pyrDown(photo)
    scale = size / min(photo.shape[:2]) * log_uniform(rng, 1, 3)
    return textures.recolour(rng, textures.anywhere(rng, photo, size, scale, 0.3))


def _setting(rng, photos, size):
    """A photo, often with a floor, walls and other things in it."""
    backdrop = textures.plain(rng, size) if rng.random() < 0.1 else _far_crop(rng, photos, size)
    ys, xs = np.indices((size, size), np.float32)
    for _ in range(pick(rng, [0, 1, 2, 3], [0.4, 0.35, 0.17, 0.08])):
        angle = pick(rng, [np.pi / 2, np.pi / 2, 0, np.pi, -np.pi / 2]) + rng.normal(0, 0.15)
        side = (xs - size / 2) * float(np.cos(angle)) + (ys - size / 2) * float(np.sin(angle))
        side += fractal(rng, size, 60, 10) * pick(rng, [0, 0, 3, 10]) - rng.uniform(0, 0.4) * size
        if rng.random() < 0.25:
            side = rng.uniform(2, 20) - abs(side)
        other = textures.plain(rng, size) if rng.random() < 0.35 else _far_crop(rng, photos, size)
        backdrop = mix(backdrop, other, side.clip(0, 1))
    for _ in range(pick(rng, [0, 1, 2, 3], [0.5, 0.25, 0.15, 0.1])):
        middle = rng.uniform(0, 1, 2)
        middle[0] = 0.5 + rng.choice([-1, 1]) * rng.uniform(0.22, 0.55)
        backdrop = _over(_thing(rng, photos, size, middle, log_uniform(rng, 0.15, 0.8)), backdrop)
    return blur(backdrop, log_uniform(rng, 0.4, 2.5) * (rng.random() < 0.5))


def _thing(rng, photos, size, middle, extent):
    """A real or a drawn object, `extent` of the picture across."""
    if rng.random() < 0.72:
        cutout = pick(rng, pick(rng, [photos.labelled, photos.outlined, photos.stamps], _REAL))
        colours, alpha = _placed(rng, cutout, size, middle, extent)
        if rng.random() < 0.35:
            # Clothes, paint or markings.
            patch = (noise(rng, size, size * extent / log_uniform(rng, 1.5, 5)) * 12 - 3).clip(0, 1)
            shading = (colours.mean(axis=2, keepdims=True) + 0.5).clip(0.5, 1.2)
            colours = mix(colours, textures.surface(rng, photos, size) * shading, patch)
        layer = layer_of(colours.clip(0, 1), alpha)
    else:
        layer = _figure(rng, photos, size, middle * size, extent * size)
    if rng.random() < 0.15:
        subjects.add_sprigs(rng, layer, extent * size)
    return layer


def _placed(rng, cutout, size, middle, extent):
    left, top, width, height = cv2.boundingRect((cutout.alpha > 127).view(np.uint8))
    scale = extent * size / (width * height) ** 0.5 * 0.75
    centre = np.array([left + width / 2, top + height / 2])
    crop = textures.cropper(rng, size, centre, scale, 0.35)
    # A subject that its photo cuts off goes on to the border.
    border = cv2.BORDER_CONSTANT if cutout.photo is None else cv2.BORDER_REPLICATE
    both = np.dstack([crop(cutout.colours, cv2.BORDER_REPLICATE), crop(cutout.alpha, border)])
    shift = np.column_stack([np.eye(2), (middle - 0.5) * size])
    both = cv2.warpAffine(both, shift, (size, size), borderMode=cv2.BORDER_REPLICATE)
    both = warp(rng, both, rng.uniform(0, 4) * extent, size / 3)
    return textures.recolour(rng, np.ascontiguousarray(both[..., :3])), both[..., 3].clip(0, 1)


def _figure(rng, photos, size, middle, extent):
    """A person, a toy or a product: a trunk with limbs and a head, of a few materials."""
    materials = [textures.surface(rng, photos, size) for _ in range(rng.integers(1, 4))]
    layer = np.zeros((size, size, 4), np.float32)

    def add(alpha, material):
        inward = depth(alpha > 0.5).clip(0)
        rim = np.exp(-inward / log_uniform(rng, 1.5, 10)) * rng.normal(-0.2, 0.25)
        light = rim + 0.2 * noise(rng, size, extent / 3)
        layer[:] = _over(layer_of(subjects.lit(material, light), alpha), layer)

    def limbs(starts, angles, length, width, bend=0.4):
        drawn = np.zeros_like(layer)
        paths = curves(
            rng, np.array(starts), np.array(angles), np.full(len(angles), length), bend, steps=5
        )
        widths = width * np.linspace(1, rng.uniform(0.5, 1), 5) * rng.uniform(0.85, 1.15, 5)
        draw_strands(drawn, paths, np.tile(widths, (len(angles), 1)), np.zeros((len(angles), 3)))
        return drawn[..., 3]

    if rng.random() < 0.55:
        girth, down = extent * rng.uniform(0.16, 0.4), np.pi / 2
        neck, hips = (middle + np.array([rng.normal(0, 3), y * extent]) for y in (-0.22, 0.12))
        across = np.array([girth / 3, 0])
        legs = limbs(
            [hips - across, hips + across], rng.normal(down, 0.3, 2), 0.55 * extent, girth / 2
        )
        add(legs, pick(rng, materials))
        add(limbs([np.add(neck, (0, girth / 3))], [down], 0.3 * extent, girth, 0.15), materials[0])
        shoulders = neck + 1.3 * across * [[-1], [1]]
        arms = limbs(
            shoulders, rng.normal((down + 0.4, down - 0.4), 0.6), 0.45 * extent, girth / 3, 0.9
        )
        add(arms, pick(rng, materials))
        head = neck - (0, girth * 0.45)
        add(
            limbs([head - (0, girth / 8)], [-down], 2.0, girth * rng.uniform(0.6, 0.9)),
            pick(rng, materials),
        )
        add(limbs([head], [down], girth / 4, girth * 0.55), materials[-1])
        return layer
    for part in range(rng.integers(1, 6)):
        reach = extent * (0.4 if part == 0 else rng.uniform(0.08, 0.25))
        angles = np.sort(rng.uniform(0, 2 * np.pi, pick(rng, [5, 8, 40])))
        if rng.random() < 0.3:
            angles = np.arange(4) * np.pi / 2 + rng.normal(np.pi / 4, 0.15)
        corners = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(0.55, 1.2, 2)
        corners = corners * reach + rng.normal(middle, 0.17 * extent * (part > 0))
        shape = cv2.fillPoly(
            np.zeros((size, size), np.uint8), [(corners * 16).astype(np.int32)], 255, cv2.LINE_AA, 4
        )
        if part == 0 or (shape * layer[..., 3]).any():
            add(shape / np.float32(255), pick(rng, materials))
    return layer


def _translucent(rng, photos, size):
    """Smoke or glass that is solid somewhere, since a keep stroke says so."""
    ys, xs = np.indices((size, size), np.float32) / size - np.float32(
        rng.normal(0.5, 0.07, (2, 1, 1))
    )
    radius = np.hypot(xs / rng.uniform(0.2, 0.45), ys / rng.uniform(0.25, 0.5))
    colours = textures.plain(rng, size)
    if rng.random() < 0.5:
        colours = 0.75 + colours / 4
    if rng.random() < 0.3:
        alpha = (1.15 - radius) * rng.uniform(0.8, 1.5)
        alpha += fractal(rng, size, 50, 5) * rng.uniform(0.1, 0.35) * (1.4 - radius).clip(0, 1)
    else:
        inward = (1 - radius + 0.08 * noise(rng, size, 70)) * size / 3
        alpha = rng.uniform(0.12, 0.6) * (1 + rng.uniform(0, 0.25) * noise(rng, size, 40))
        alpha += np.exp(-inward.clip(0) / rng.uniform(1, 8)) * max(0, rng.uniform(-0.4, 0.7))
        label = (rng.uniform(0.2, 0.45) - radius) * size / 3
        alpha += pick(rng, [noise(rng, size, 45) * 4 - 3, label, label]).clip(0, 1)
        alpha = alpha.clip(0, 1) * inward.clip(0, 1)
    return layer_of(colours, alpha.clip(0, 1))
