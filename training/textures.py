"""Crops of photos, recoloured, to fill subjects and backdrops with."""

import cv2
import numpy as np

from training.drawing import blur, log_uniform, mix, noise


def pick(rng, items, chances=None):
    return items[rng.choice(len(items), p=chances)]


def cropper(rng, size, centre, scale, turn=np.pi):
    """A function that crops any plane of one photo around (x, y), turned, as floats in 0..1."""
    angle = rng.uniform(-turn, turn)
    reach = int(size * 0.72 / scale) + 3
    left, top = (max(0, int(each) - reach) for each in centre)
    shrink = min(1.0, scale * 1.3)
    turning = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    turning *= np.array([rng.choice([-1, 1]), 1]) * shrink / scale
    middle = (np.array(centre) - (left, top)) * shrink
    matrix = np.column_stack([turning, middle - turning @ (size / 2, size / 2)])

    def crop(plane, border=cv2.BORDER_REFLECT):
        part = plane[top : int(centre[1]) + reach, left : int(centre[0]) + reach]
        if shrink < 1:
            part = cv2.resize(part, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        part = cv2.warpAffine(part, matrix, (size, size), flags=flags, borderMode=border)
        return part * np.float32(1 / 255)

    return crop


def recolour(rng, colours, strength=1.0):
    """Turn the hue now and then, and change saturation, tint and gamma."""
    grey = np.full((3, 3), 1 / 3)
    matrix = grey + (np.eye(3) - grey) * np.exp(rng.normal(-0.1, 0.35) * strength)
    if rng.random() < 0.35 * strength:
        matrix = matrix[rng.permutation(3)]
    matrix *= np.exp(strength * (rng.normal(0, 0.08, (3, 1)) + rng.normal(-0.03, 0.15)))
    colours = cv2.transform(colours, matrix).clip(1e-4, 1)
    return colours ** np.float32(np.exp(rng.normal(0, 0.25) * strength))


def plain(rng, size):
    """One colour, gently shaded: a wall, a sky, paint or a studio's paper."""
    level = pick(rng, [rng.uniform(0.02, 0.2), rng.uniform(0.2, 0.8), rng.uniform(0.8, 1.05)])
    colour = (level * np.exp(rng.normal(0, log_uniform(rng, 0.02, 0.7), 3))).astype(np.float32)
    shade = 1 + rng.uniform(0, 0.15) * noise(rng, size, log_uniform(rng, size / 3, 2 * size))
    return (colour * shade[..., None]).clip(0, 1)


def anywhere(rng, photo, size, scale, turn=np.pi):
    centre = rng.uniform(0.1, 0.9, 2) * photo.shape[1::-1]
    return cropper(rng, size, centre, scale, turn)(photo)


def from_labelled(rng, photos, size, solid):
    """A crop of a labelled photo, mostly from inside its subject or from outside."""
    cutout = pick(rng, photos.labelled)
    height, width = cutout.alpha.shape
    places = rng.uniform(0.1, 0.9, (24, 2)) * (width, height)
    means = [
        cutout.alpha[int(y) - 60 : int(y) + 60 : 8, int(x) - 60 : int(x) + 60 : 8].mean()
        for x, y in places
    ]
    best = np.argmax(means) if solid else np.argmin(means)
    return cropper(rng, size, places[best], log_uniform(rng, 0.7, 1.4))(cutout.photo)


def surface(rng, photos, size):
    """What a subject is made of."""
    kind = rng.random()
    if kind < 0.35:
        return recolour(rng, from_labelled(rng, photos, size, solid=True))
    if kind < 0.65:
        photo = pick(rng, photos.backdrops)
        return recolour(rng, anywhere(rng, photo, size, log_uniform(rng, 0.6, 1.6)))
    grain = noise(rng, size, log_uniform(rng, 1.2, 12)) * log_uniform(rng, 0.01, 0.25)
    return (plain(rng, size) * (1 + grain[..., None])).clip(0, 1)


def backdrop(rng, photos, size):
    kind = rng.random()
    if kind < 0.14:
        return plain(rng, size)
    if kind < 0.4:
        colours = from_labelled(rng, photos, size, solid=False)
    else:
        colours = anywhere(rng, pick(rng, photos.backdrops), size, log_uniform(rng, 0.6, 1.5))
    if rng.random() < 0.2:
        parts = blur((noise(rng, size, size / 1.5) > 0).astype(np.float32), rng.uniform(0.7, 3))
        colours = mix(colours, surface(rng, photos, size), parts)
    return recolour(rng, blur(colours, log_uniform(rng, 0.7, 7) * (rng.random() < 0.5)))
