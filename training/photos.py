"""The photos and cut-outs that scenes are made from. MODEL_CARD.md has their licences."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import skimage.data
from PIL import Image

import automatte

# Debian package: the pattern of its photos.
WALLPAPERS = {
    "lomiri-wallpapers-16.04": "usr/share/backgrounds/*.jpg",
    "lomiri-wallpapers-20.04": "usr/share/backgrounds/Kleiber*.jpg",
    "mate-backgrounds": "usr/share/backgrounds/mate/nature/*.jpg",
    "palapeli-data": "usr/share/palapeli/collection/*.jpg",
    "plasma-workspace-wallpapers": "usr/share/wallpapers/*/contents/images/2560x1600.jpg",
}
STAMPS = "tuxpaint-stamps-default"
_STAMP_FOLDERS = "animals food hobbies household people plants sports town vehicles".split()  # noqa: SIM905
_SCIKIT_IMAGE = ("brick", "camera", "cat", "coffee", "grass", "gravel", "rocket")


class Cutout(NamedTuple):
    """A real subject: uint8 colours and alpha, and the photo that it was in, if any."""

    colours: np.ndarray
    alpha: np.ndarray
    photo: np.ndarray | None


class Photos(NamedTuple):
    backdrops: list[np.ndarray]
    labelled: list[Cutout]
    stamps: list[Cutout]
    outlined: list[Cutout]
    """Subjects for whole views only. `subject_photos` has more."""


def training_folders(everyday):
    """Every third photo of the `everyday` set is left out, for the benchmarks."""
    return [folder for index, folder in enumerate(sorted(everyday.iterdir())) if index % 3]


def load(data, work):
    """Read the photos, unpacking Debian's packages into `work` on first use."""
    paths = [
        path
        for package, pattern in WALLPAPERS.items()
        for path in sorted(unpacked(package, work).glob(pattern))
    ]
    backdrops = [_within(Image.open(path), side) for path in paths for side in (1600, 700)]
    samples = [getattr(skimage.data, name)() for name in _SCIKIT_IMAGE]
    samples.append(skimage.data.stereo_motorcycle()[0])
    backdrops += 2 * [_within(Image.fromarray(sample), 1600) for sample in samples]
    labelled = [_labelled(folder) for folder in training_folders(Path(data) / "everyday")]
    return Photos(backdrops, labelled, _stamps(unpacked(STAMPS, work)), labelled)


def unpacked(package, work):
    folder = Path(work).absolute() / "packages" / package
    if not (folder / "usr").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg", "-x", next(folder.glob("*.deb")), folder], check=True)
    return folder


def _within(image, side):
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    return np.array(image.convert("RGB"))


def _labelled(folder):
    photo = np.array(Image.open(next(folder.glob("image.*"))).convert("RGB"))
    # The labelling network leaves solid and clear parts a few levels short.
    levels = np.array(Image.open(folder / "truth.png").convert("L"), np.float32)
    alpha = ((levels - 2) / 247).clip(0, 1)
    return Cutout(_bytes(automatte.estimate_foreground(photo, alpha)), _bytes(alpha), photo)


def _stamps(folder):
    stamps = []
    for name in _STAMP_FOLDERS:
        for path in sorted((folder / "usr/share/tuxpaint/stamps" / name).rglob("*.png")):
            image = Image.open(path)
            if min(image.size) < 80 or "cartoon" in path.parts or "mirror" in path.name:
                continue
            pixels = np.pad(np.array(image.convert("RGBA")), ((4, 4), (4, 4), (0, 0)))
            solid = cv2.erode(pixels[..., 3], np.ones((3, 3), np.uint8)) > 240
            if solid.mean() > 0.1:
                stamps.append(Cutout(spread(pixels[..., :3], solid), pixels[..., 3].copy(), None))
    return stamps


def spread(colours, solid):
    """A cut-out's rim still holds its old backdrop, so take the nearest solid colour there."""
    _, nearest = cv2.distanceTransformWithLabels(
        (~solid).astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return colours[solid][nearest - 1]


def _bytes(values):
    return np.rint(values * 255).astype(np.uint8)
