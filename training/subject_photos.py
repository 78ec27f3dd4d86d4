"""Real photos of whole subjects, outlined by SAM. SUBJECT_CARD.md has their licences."""

import io
import json
import struct
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import skimage.data
from PIL import Image

from automatte.models import pretrained, sam, semantic
from automatte.scene import Picture
from training import photos

GCOMPRIS = "gcompris-qt-data"
_ARCHIVES = ("categorization", "erase", "explore_*")
_SIDE = 640


class Labelled(NamedTuple):
    """A uint8 photo, and the uint8 alpha of each of its subjects."""

    photo: np.ndarray
    alphas: list[np.ndarray]


class Sources(NamedTuple):
    outlined: list[Labelled]
    everyday: list[Labelled]
    stamps: list[photos.Cutout]
    scenery: list[np.ndarray]
    """With no subject."""
    streets: list[np.ndarray]
    """Buildings and clutter, which are only backdrops when something stands before them."""


def load(shared, work):
    """Sort the photos as subject_labels.json says. `shared` is what `photos.load` gives."""
    labels = json.loads(Path(__file__).with_name("subject_labels.json").read_text())
    named = dict(_named_photos(work))
    scenery, streets = ([_read(named[name]) for name in labels[k]] for k in ("scenery", "streets"))
    everyday = [Labelled(_shrunk(one.photo), [_shrunk(one.alpha)]) for one in shared.labelled]
    # Outlines at half of SAM's usual size are still finer than a patch, for a sixth of the time.
    model = pretrained.load("Sam2Model", semantic.SAM)
    model.config.prompt_encoder_config.image_size = model.prompt_encoder.input_image_size = 512
    model.prompt_encoder.image_embedding_size = 32, 32
    outlined = [_outline(_read(named[name]), boxes) for name, boxes in labels["subjects"].items()]
    return Sources(outlined, everyday, shared.stamps, scenery, streets)


def added_to(shared, work):
    """`shared`, with these photos among its backdrops and subjects."""
    own = load(shared, work)
    cutouts = [
        photos.Cutout(photos.spread(photo, alpha > 240), alpha, photo)
        for photo, alphas in own.outlined
        for alpha in alphas
    ]
    return shared._replace(backdrops=shared.backdrops + own.scenery + own.streets, outlined=cutouts)


def _named_photos(work):
    for pattern in _ARCHIVES:
        for path in photos.unpacked(GCOMPRIS, work).rglob(f"{pattern}.rcc"):
            yield from _resources(path.read_bytes())
    for package, pattern in photos.WALLPAPERS.items():
        for path in photos.unpacked(package, work).glob(pattern):
            yield f"{package}/{path.parts[-4] if 'contents' in path.parts else path.stem}", path
    for name in ("brick", "camera", "coffee", "grass", "gravel"):
        yield f"scikit-image/{name}", getattr(skimage.data, name)()
    yield "scikit-image/motorcycle", skimage.data.stereo_motorcycle()[0]


def _resources(archive):
    """The uncompressed files of a Qt resource archive, by their last folder and stem."""
    version, tree, data, names = struct.unpack_from(">4I", archive, 4)

    def walk(index, folder):
        node = tree + index * (22 if version > 1 else 14)
        name_at, flags, children, first = struct.unpack_from(">IHII", archive, node)
        (length,) = struct.unpack_from(">H", archive, names + name_at)
        name = archive[names + name_at + 6 : names + name_at + 6 + 2 * length].decode("utf-16-be")
        if flags & 2:
            for child in range(first, first + children):
                yield from walk(child, name)
        elif not flags and name.endswith(".webp"):
            (size,) = struct.unpack_from(">I", archive, data + first)
            content = archive[data + first + 4 : data + first + 4 + size]
            yield f"gcompris/{folder}/{Path(name).stem}", io.BytesIO(content)

    return walk(0, "")


def _read(source):
    image = Image.fromarray(source) if isinstance(source, np.ndarray) else Image.open(source)
    image.thumbnail((_SIDE, _SIDE))
    return np.array(image.convert("RGB"))


def _shrunk(plane):
    scale = _SIDE / max(plane.shape)
    return cv2.resize(plane, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _outline(photo, boxes):
    """For each box, in percent, the largest of the masks that SAM is about as sure of."""
    encoding = sam.encode(Picture(photo / np.float32(255)), semantic.SAM)
    alphas = []
    for left, top, right, bottom in np.array(boxes) / 100:
        logits, quality = encoding.masks(
            ((left, top, sam.TOP_LEFT), (right, bottom, sam.BOTTOM_RIGHT))
        )
        areas = (logits > 0).sum((1, 2))
        chosen = cv2.resize(logits[np.argmax(quality + areas / areas.max())], photo.shape[1::-1])
        alphas.append(np.rint(255 * (0.5 + chosen / 2).clip(0, 1)).astype(np.uint8))
    return Labelled(photo, alphas)
