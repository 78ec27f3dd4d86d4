"""Our own segmentation network, which finds a subject from strokes at a small size."""

from dataclasses import dataclass

import numpy as np

from automatte.arrays import Floats
from automatte.methods.base import Method
from automatte.methods.random_walk import RandomWalk
from automatte.models.inputs import segmenter_planes
from automatte.models.networks import run_network
from automatte.numerics.regions import has_both_classes
from automatte.numerics.resample import blur, resize, shape_within
from automatte.numerics.threads import parallel_map
from automatte.scene import Scene

PIXELS = 220_000
"""The size at which one subject is segmented."""

# The network takes two walks. Each is here the mean of two, at a finer size than in training.
_WALKS = (RandomWalk(5, 8), RandomWalk(7, 3), RandomWalk(9, 8), RandomWalk(12, 5))
_SHRINKINGS = (2.15, 3.15)
_WALKS_SHARE = 0.25
# Keep strokes are shorter than the backdrop's, so walks reach them less often than they should.
_EVEN_CHANCE = 0.39


@dataclass(frozen=True)
class Segmenter(Method):
    """The chance that each pixel is subject, given the photo and random walks to the strokes."""

    name = "segmenter"

    def solve(self, scene: Scene) -> Floats:
        small = scene.resized(shape_within(scene.picture.shape, PIXELS))
        return scene.pin(resize(predict(small)[0], scene.picture.shape))


def predict(scene: Scene) -> Floats:
    """As (2, H, W), each pixel's chance of being subject, and of lying in a translucent one."""
    if not has_both_classes(scene.labels):
        # Shrinking has merged one class's strokes into the other's.
        return np.array([scene.labels / 255, np.zeros(scene.picture.shape)], np.float32)
    walks = parallel_map(lambda walk: walk.solve(scene), _WALKS)
    pair = (walks[0] + walks[1]) / 2, (walks[2] + walks[3]) / 2
    shape = scene.picture.shape

    def seen(shrinking: float) -> Floats:
        """The mean log odds for the photo and its mirror image."""
        pixels = max(scene.labels.size, min(PIXELS, 4 * scene.labels.size)) / shrinking**2
        small = scene.resized(shape_within(shape, round(pixels)))
        if not has_both_classes(small.labels):
            small = scene
        planes = segmenter_planes(
            small.image, small.labels, [resize(each, small.picture.shape) for each in pair]
        )
        views = [run_network("segmenter", planes[..., ::step], 32)[..., ::step] for step in (1, -1)]
        return np.array([resize(plane, shape) for plane in _log_odds(np.mean(views, axis=0))])

    odds = np.mean(parallel_map(seen, _SHRINKINGS), axis=0)
    walked = 2 * (_log_odds(blur((pair[0] + pair[1]) / 2, 1)) - _log_odds(np.float32(_EVEN_CHANCE)))
    odds[0] += _WALKS_SHARE * (walked - odds[0])
    chances: Floats = 1 / (1 + np.exp(-odds))
    return chances


def _log_odds(chance: Floats | np.float32) -> Floats:
    clipped = np.clip(chance, 1e-4, 1 - 1e-4)
    odds: Floats = np.log(clipped / (1 - clipped))
    return odds
