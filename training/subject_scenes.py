"""Whole photos with known subjects, real or pasted, and the marks that a user might put on them."""

from typing import NamedTuple

import cv2
import numpy as np

from training.drawing import log_uniform
from training.textures import pick, plain, recolour

PATCH = 14
PATCHES = 600
# Ranges in the list of stamps.
_THINGS, _FLOWERS, _POTS = slice(118, None), slice(164, 188), [137, 146, 147, 148, 149, 150, 158]


class Scene(NamedTuple):
    image: np.ndarray
    alphas: list[np.ndarray]
    """What can be seen of each object."""
    main: list[bool]
    """Whether each is wanted when there is no hint."""


def make(rng, sources, patches=PATCHES):
    aspect = pick(rng, [0.67, 0.75, 1, 1.33, 1.5, 1.5, 1.7])
    patches *= rng.uniform(0.8, 1.2)
    shape = tuple(PATCH * round(np.sqrt(patches * each)) for each in (1 / aspect, aspect))
    kind = rng.random()
    if kind < 0.04:
        return Scene(_part_of(rng, pick(rng, sources.scenery), shape), [], [])
    if kind < 0.5:
        scene = _framed(
            rng, pick(rng, sources.everyday if kind < 0.16 else sources.outlined), shape
        )
        if rng.random() < (0.65 if kind < 0.16 else 0.15):
            alpha = np.max(scene.alphas, 0)[..., None]
            image = alpha * scene.image + (1 - alpha) * _backdrop(rng, sources, alpha.shape[:2])
            scene = scene._replace(image=image)
    else:
        size = log_uniform(rng, 0.3, 0.8) if rng.random() < 0.4 else rng.uniform(0.8, 1.5)
        centre = rng.normal((0.45 + 0.2 * max(0.4, size), 0.5), (0.08, 0.1))
        scene = Scene(_backdrop(rng, sources, shape), [], [])
        scene = _paste(rng, scene, _cutout(rng, sources), size, centre, main=True)
    if rng.random() < (0.15 if kind < 0.5 else 0.45):
        scene = _add_company(rng, sources, scene)
    image = recolour(rng, scene.image.astype(np.float32), 0.5) * min(1, rng.uniform(0.5, 2))
    if rng.random() < 0.05:
        image = image.mean(2, keepdims=True).repeat(3, 2)
    image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.2, 0.6))
    image += rng.uniform(0, 0.01) * rng.standard_normal(image.shape, np.float32)
    return scene._replace(image=image.clip(0, 1))


def _window(plane, corner, size, shape):
    (top, left), (height, width) = np.int32(corner), np.int32(size)
    part = plane[top : top + height, left : left + width]
    shrinking = cv2.INTER_AREA if height > shape[0] else cv2.INTER_CUBIC
    return cv2.resize(part, shape[::-1], interpolation=shrinking) / np.float32(255)


def _largest_window(rng, photo, shape):
    size = shape * np.exp(rng.normal(0, 0.08, 2))
    return size * min(photo.shape[:2] / size)


def _part_of(rng, photo, shape):
    size = _largest_window(rng, photo, shape) * rng.uniform(0.55, 1)
    return _window(photo, rng.random(2) * (photo.shape[:2] - size).clip(0), size, shape)


def _framed(rng, labelled, shape):
    """A view of a real photo, from the whole of it to a close-up of its subject's top."""
    photo, alphas = labelled
    left, top, width, height = cv2.boundingRect(np.uint8(np.max(alphas, 0) > 127))
    if (shape[0] - shape[1]) * (photo.shape[0] - photo.shape[1]) < 0 and rng.random() < 0.7:
        shape = shape[::-1]
    size = _largest_window(rng, photo, shape)
    if rng.random() < 0.5:
        size *= np.clip(max((height, width) / size) * rng.uniform(0.65, 1.3), 0.45, 1)
    centre = (top + min(height, 0.85 * size[0]) / 2, left + width / 2) + size * rng.normal(
        0, 0.08, 2
    )
    corner = np.minimum(centre - size / 2, photo.shape[:2] - size).clip(0)
    image, *seen = (_window(plane, corner, size, shape) for plane in (photo, *alphas))
    return Scene(image, seen, [True] * len(seen))


def _backdrop(rng, sources, shape):
    kind = rng.random()
    if kind < 0.12:
        return cv2.resize(plain(rng, 64), shape[::-1])
    image = _part_of(rng, pick(rng, sources.scenery if kind < 0.35 else sources.streets), shape)
    if kind > 0.85:
        for _ in range(rng.integers(2, 6)):
            thing, size = pick(rng, sources.stamps[_THINGS])[:2], rng.uniform(0.2, 0.6)
            image = _paste(rng, Scene(image, [], []), thing, size, rng.random(2), main=False).image
        image = cv2.GaussianBlur(image * rng.uniform(0.5, 1), (0, 0), rng.uniform(1.5, 4))
    elif rng.random() < 0.45:
        image = cv2.GaussianBlur(image, (0, 0), log_uniform(rng, 0.6, 4))
    return _lettered(rng, image) if rng.random() < 0.15 else image


def _lettered(rng, image):
    """Signs, posters and captions draw attention, but are not the subject."""
    image = np.array(255 * image.clip(0, 1), np.uint8, order="C")
    for _ in range(rng.integers(1, 5)):
        word = "".join(rng.choice([*"ABCDEGHKMNORSTaeinorstu 12"], rng.integers(4, 10)))
        place = np.int32(rng.uniform((-0.1, 0.1), (0.7, 1)) * image.shape[1::-1]).tolist()
        size, colour = rng.uniform(0.7, 2.2), rng.integers(256, size=3).tolist()
        cv2.putText(image, word, place, int(rng.integers(8)), size, colour, int(2.5 * size) + 1)
    return image / np.float32(255)


def _cutout(rng, sources):
    """The colours and alpha of an object that no frame has cut."""
    kind = rng.random()
    if kind < 0.14:
        return _plant(rng, sources)
    if kind < 0.72:
        colours, alpha, _ = pick(rng, sources.stamps[_THINGS] if kind < 0.6 else sources.stamps)
        if kind < 0.26:
            # A thing of no known kind.
            photo = pick(rng, sources.streets + sources.scenery)
            colours = np.uint8(255 * _part_of(rng, photo, alpha.shape))
        return colours, alpha
    while True:
        photo, alphas = pick(rng, sources.outlined + 4 * sources.everyday)
        alpha = pick(rng, alphas)
        left, top, width, height = cv2.boundingRect(np.uint8(alpha > 127))
        if min(left, top, alpha.shape[1] - left - width) > 2:
            within = np.s_[top - 2 : top + height + 2, left - 2 : left + width + 2]
            return photo[within], alpha[within]


def _plant(rng, sources):
    """Leaves that spread from a point, mostly in a pot and sometimes with flowers."""
    side = 400
    layer = np.zeros((side, side, 4), np.uint8)

    def stamp(cutout, x, y, size):
        pixels = np.dstack(cutout[:2])
        scale = size / max(pixels.shape)
        corner = np.array([x, y]) - scale * np.array(pixels.shape[1::-1]) / 2
        placed = cv2.warpAffine(pixels, np.column_stack([scale * np.eye(2), corner]), (side, side))
        np.copyto(layer, placed, where=placed[..., 3:] > 127)

    if rng.random() < 0.7:
        stamp(sources.stamps[pick(rng, _POTS)], 200, 310, rng.uniform(120, 180))
    length, slim = rng.uniform(20, 60), rng.uniform(0.1, 0.45)
    green = np.array([rng.uniform(30, 120), rng.uniform(90, 160), rng.uniform(10, 70)])
    along = np.linspace(0, 2 * np.pi, 24)
    for _ in range(int(rng.uniform(5000, 16000) / (length**2 * slim)) + 25):
        angle = rng.normal(-np.pi / 2, 0.75)
        middle = 200 + 250j + rng.uniform(10, 200 - length) * np.exp(1j * angle)
        leaf = np.cos(along) + 1j * slim * (np.sin(along) * abs(np.sin(along)) ** 0.7)
        leaf += 1j * rng.normal(0, 0.15) * np.cos(along) ** 2
        leaf = middle + length * rng.uniform(0.6, 1) * leaf * np.exp(1j * rng.normal(angle, 0.45))
        points, colour = (
            np.int32(np.column_stack([leaf.real, leaf.imag])),
            green * rng.uniform(0.25, 1.3),
        )
        cv2.line(layer, (200, 260), points[12].tolist(), (*green * 0.6, 255), 2)
        cv2.fillPoly(layer, [points], (*colour, 255), cv2.LINE_AA)
        cv2.fillPoly(layer, [points[:13]], (*colour * rng.uniform(0.7, 1.2), 255), cv2.LINE_AA)
    flower, size = pick(rng, sources.stamps[_FLOWERS]), rng.uniform(45, 110)
    for _ in range(rng.integers(2, 12) * (rng.random() < 0.5)):
        stamp(flower, *rng.uniform((90, 70), (310, 180)), size * rng.uniform(0.8, 1.1))
    shade = cv2.resize(rng.uniform(0.7, 1, (40, 40)), (side, side))[..., None]
    left, top, width, height = cv2.boundingRect(layer[..., 3].copy())
    within = np.s_[top : top + height, left : left + width]
    return np.uint8(layer[..., :3] * shade)[within], layer[..., 3][within]


def _paste(rng, scene, cutout, size, centre, *, main, behind=False, blur=0):
    """`size` and `centre` are shares of the frame."""
    shape = scene.image.shape[:2]
    layer = np.dstack(cutout)[:, :: pick(rng, [1, -1])] / np.float32(255)
    scale = size * min(np.divide(shape, layer.shape[:2]))
    if scale < 1:
        layer, scale = cv2.resize(layer, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), 1
    middle = np.divide(layer.shape[1::-1], 2)
    matrix = cv2.getRotationMatrix2D(middle, rng.normal(0, 6), scale)
    matrix[:, 2] += np.multiply(centre, shape)[::-1] - middle
    colours = cv2.warpAffine(layer[..., :3], matrix, shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    alpha = cv2.warpAffine(layer[..., 3], matrix, shape[::-1])
    if blur:
        colours, alpha = (cv2.GaussianBlur(plane, (0, 0), blur) for plane in (colours, alpha))
    light = (scene.image.mean((0, 1)) + 0.2) / 0.6
    colours = (recolour(rng, colours, 0.5) * light ** rng.uniform(0, 0.6)).clip(0, 1)
    image, others = scene.image, scene.alphas
    if rng.random() < 0.4:
        shadow = np.roll(alpha, rng.integers((0, -20), 20), (0, 1))
        shadow = cv2.GaussianBlur(shadow, (0, 0), rng.uniform(2, 8))
        image = image * (1 - rng.uniform(0.1, 0.6) * shadow[..., None])
    if behind:
        alpha = alpha * (1 - np.max(others, 0))
    else:
        others = [other * (1 - alpha) for other in others]
    image = image + alpha[..., None] * (colours - image)
    return Scene(image, [*others, alpha], [*scene.main, main])


def _add_company(rng, sources, scene):
    """Another subject beside or on the first, or a small or blurred thing in the distance."""
    cover = np.max(scene.alphas, 0)
    size, cutout = np.sqrt(cover.mean()) + 0.02, _cutout(rng, sources)
    if rng.random() < 0.3:
        # Another of the same kind.
        left, top, width, height = cv2.boundingRect(np.uint8(cover > 0.5))
        if min(left, top, cover.shape[1] - left - width) > 0:
            within = np.s_[top : top + height, left : left + width]
            cutout = tuple(255 * plane[within].clip(0, 1) for plane in (scene.image, cover))
    places = rng.uniform(0.15, 0.85, (5, 2))
    clearance = cv2.distanceTransform(np.uint8(cover < 0.5), cv2.DIST_L2, 3)
    free = places[np.argmax(clearance[tuple(np.int32(places * cover.shape).T)])]
    kind = rng.random()
    if kind < 0.35:
        return _paste(rng, scene, cutout, min(0.7, size * rng.uniform(1, 1.6)), free, main=True)
    if kind < 0.55:
        left, top, width, height = cv2.boundingRect(np.uint8(cover > 0.5))
        on = (top + height * pick(rng, [0.05, 0.95]), left + width / 2) / np.array(cover.shape)
        return _paste(rng, scene, cutout, min(0.7, size * rng.uniform(0.7, 1.4)), on, main=True)
    blur = rng.uniform(2, 4) * (kind < 0.75)
    size = max(0.08, size * rng.uniform(0.3, 1 if blur else 0.55))
    return _paste(rng, scene, cutout, size, free, main=False, behind=True, blur=blur)


def stretch_of_backdrop(rng, covers, likeness):
    """The cover of some like patches beside the objects, which a user may also want to keep."""
    rest = 1 - covers.sum(0)
    seed = _inner_patch(rng, rest, 1)
    alike = likeness[np.ravel_multi_index(seed, rest.shape)].reshape(rest.shape)
    inside = cv2.GaussianBlur(alike, (0, 0), 0.7) > rng.uniform(0.05, 0.3)
    _, parts = cv2.connectedComponents(np.uint8(inside & (rest > 0.2)))
    return np.float32(parts == max(1, parts[seed])) * rest


def marked(rng, covers, main, kind):
    """Marks of a kind, as the head takes them, and the cover of what they ask for.

    `covers` is (objects, h, w). Objects that touch belong together unless a mark parts them.
    """
    marks = np.zeros((3, *covers.shape[1:]), np.float32)
    wanted, seen = np.array(main, bool), covers.max((1, 2), initial=0) > 0.5
    if kind == "none" or not (seen & wanted).any():
        return marks, covers[wanted].sum(0)
    chosen = rng.choice(np.flatnonzero(seen if rng.random() < 0.5 else seen & wanted))
    alone = np.arange(len(covers)) == chosen
    if kind == "click":
        wanted = _touching(covers, wanted, alone) if wanted[chosen] else alone
        _click(rng, marks[0], covers[chosen])
        return marks, covers[wanted].sum(0)
    wanted = alone if rng.random() < 0.55 else wanted | alone
    target, rest = covers[wanted].sum(0), covers[~wanted].sum(0)
    if kind == "box":
        marks[2] = 1 - _box(rng, target)
        if rng.random() < 0.15:
            _click(rng, marks[0], target)
        return marks, target * (marks[2] < 1)
    mark = _click if kind == "clicks" else _stroke
    if rng.random() < 0.85 or not np.array(main)[wanted].all():
        for cover in covers[wanted]:
            for _ in range(rng.integers(1, 4)):
                mark(rng, marks[0], cover)
    for cover in covers[~wanted]:
        if not marks[0].any() or rng.random() < 0.7:
            mark(rng, marks[1], cover)
    for _ in range(rng.integers(0, 5)):
        mark(rng, marks[1], 1 - target - rest)
    return marks, target


def _touching(covers, wanted, alone):
    _, parts = cv2.connectedComponents(np.uint8(covers[wanted].sum(0) > 0.5), connectivity=4)
    part = np.isin(parts, parts[covers[alone][0] > 0.5]) & (parts > 0)
    return alone | wanted & (covers[:, part].sum(1) > covers.sum((1, 2)) / 2)


def _inner_patch(rng, cover, power):
    depth = cv2.distanceTransform(np.pad(np.uint8(cover > 0.5), 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    weights = (np.float64(depth) ** power + 1e-6 * cover.clip(0) + 1e-12).ravel()
    return np.unravel_index(rng.choice(weights.size, p=weights / weights.sum()), cover.shape)


def _click(rng, plane, cover):
    plane[_inner_patch(rng, cover, pick(rng, [0.1, 1, 4]))] = 1


def _stroke(rng, plane, cover):
    ends = (map(int, _inner_patch(rng, cover, 1)[::-1]) for _ in range(2))
    line = cv2.line(np.zeros(cover.shape, np.uint8), *map(tuple, ends), 1)
    plane[(line > 0) & (cover > rng.uniform(0.4, 1))] = 1


def _box(rng, target):
    """The cover of a box that is a little tight or somewhat loose."""
    sides = []
    for axis in (1, 0):
        held = np.flatnonzero(target.max(axis) > 0.2)
        slack = rng.uniform(-0.02, pick(rng, [0.04, 0.06, 0.25]), 2) * len(held) - 0.3
        low, high = held[0] - slack[0], held[-1] + 1 + slack[1]
        cells = np.arange(target.shape[1 - axis])
        sides.append((np.minimum(cells + 1, high) - np.maximum(cells, low)).clip(0))
    return np.outer(*sides)
