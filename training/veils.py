"""Tiles from the middle of wide smoke or glass, far from any known pixel."""

from itertools import product

from automatte.methods.colour_mixture import ColourMixture
from automatte.methods.veil import Veil
from automatte.scene import Scene
from training import hints
from training.drawing import log_uniform
from training.wide_scenes import veiled


def tiles(rng, photos, side):
    """Four of: the photo, its alpha, its trimap, and solves that were made of the whole."""
    image, alpha, _ = veiled(rng, photos, int(side * rng.uniform(1.7, 2.4)))
    scene = Scene.of(image, hints.trimap(rng, alpha))
    solves = Veil(log_uniform(rng, 5e-6, 1e-4)).solve(scene), ColourMixture().solve(scene)
    middle = len(alpha) // 2 + rng.integers(-side // 4, side // 4)
    starts = max(middle - side, 0), min(middle, len(alpha) - side)
    for top, left in product(starts, starts):
        tile = slice(top, top + side), slice(left, left + side)
        yield image[tile], alpha[tile], scene.labels[tile], [each[tile] for each in solves]
