"""The three stages in order."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from automatte.arrays import UNKNOWN, Floats
from automatte.hints import Hints
from automatte.numerics.memory import release_freed_memory
from automatte.numerics.regions import resize_labels
from automatte.numerics.resample import blur, resize, shape_within
from automatte.recipe import band, extent
from automatte.recipe.attempts import Attempt
from automatte.recipe.edge import clear_haze, matte_band
from automatte.recipe.mixture import Prior
from automatte.recipe.scale import WORKING_PIXELS
from automatte.recipe.translucency import probe
from automatte.scene import Picture, Scene

# Hints that leave more than this share unknown do not say where the subject ends.
_MOST_UNKNOWN_IN_A_TRIMAP = 0.6
_OVERVIEW_PIXELS = 220_000
_MOST_SUBJECTS_KEPT = 4


class Draft(NamedTuple):
    """The fused matte at the working size, before its haze is cleared."""

    scene: Scene
    alpha: Floats
    edges: list[Attempt]
    veiled: Floats | None
    extent: extent.Extent | None

    @property
    def attempts(self) -> list[Attempt]:
        return self.edges + (self.extent.attempts if self.extent else [])

    def matte(self) -> Floats:
        return clear_haze(self.scene, self.alpha, self.veiled)

    def uncertainty(self) -> Floats:
        """Where the candidates disagree, with each other or between solid and clear."""
        first, second, third = (each.alpha for each in self.edges[:3])
        doubt = blur(
            abs(first - second)
            + abs(second - third) / 2
            + np.minimum(self.alpha, 1 - self.alpha) / 4,
            2,
        )
        if self.extent:
            belief = resize(self.extent.belief, self.scene.picture.shape)
            doubt += (1 - abs(2 * belief - 1)) ** 4 / 2
        return np.where(self.scene.labels == UNKNOWN, doubt.clip(0, 1), np.float32(0))


def draft(
    picture: Picture,
    hints: Hints,
    features: Callable[[], Floats] | None = None,
    progress: Callable[[str, float], None] = lambda *_: None,
) -> Draft:
    """Matte the picture at the size of `hints`, which may be smaller than its own."""
    scene = Scene(picture.resized(hints.shape), hints.labels)
    trimap, prior, found = scene, None, None
    if hints.mask is not None:
        progress("Following the mask", 0.1)
        trimap, prior = trimap_from_mask(picture, hints)
    elif np.count_nonzero(hints.labels == UNKNOWN) > _MOST_UNKNOWN_IN_A_TRIMAP * hints.labels.size:
        progress("Finding the subject", 0.1)
        found, translucent = _extent_in(overview_of(picture, hints), features)
        if _subjects(hints) > _MOST_SUBJECTS_KEPT:
            release_freed_memory()
        if translucent:
            trimap = band.around_veil(scene, resize(found.belief, hints.shape))
        else:
            trimap, prior = band.around_extent(scene, resize(found.belief, hints.shape), hints.soft)
    progress("Matting the edge", 0.4)
    return Draft(scene, *matte_band(trimap, prior), found)


def _extent_in(
    overview: Scene, features: Callable[[], Floats] | None
) -> tuple[extent.Extent, bool]:
    """Where the subject is, and whether it is translucent."""
    found = extent.from_strokes(overview, features() if features else None)
    veil = probe(overview)
    translucent = veil.is_translucent(found.belief)
    belief = veil.tried.alpha if translucent else found.belief
    return extent.Extent(belief, [*found.attempts, veil.tried]), translucent


def trimap_from_mask(picture: Picture, hints: Hints) -> tuple[Scene, Prior | None]:
    """Correct the mask by the strokes, and open a band around it."""
    scene, mask = Scene(picture.resized(hints.shape), hints.labels), hints.mask
    assert mask is not None
    if extent.contradicts(scene, mask):
        overview = overview_of(picture, hints)
        change = extent.corrections(overview, resize(mask, overview.picture.shape))
        mask = scene.pin(mask + resize(change, hints.shape))
    return band.around_mask(scene, mask, hints.soft)


def overview_of(picture: Picture, hints: Hints) -> Scene:
    """The scene at the size that random walks are meant for."""
    subjects = _subjects(hints)
    shape = shape_within(picture.shape, round(_OVERVIEW_PIXELS * subjects))
    # The picture keeps a small overview's graphs for the next stroke. Large ones would fill memory.
    kept = subjects <= _MOST_SUBJECTS_KEPT
    overview = picture.resized(shape) if kept else Picture(resize(picture.image, shape))
    return Scene(overview, resize_labels(hints.labels, shape))


def _subjects(hints: Hints) -> float:
    """How many ordinary photos fit into the working size."""
    return max(1, hints.labels.size / (1.2 * WORKING_PIXELS))
