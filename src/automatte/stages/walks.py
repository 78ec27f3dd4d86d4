"""Where the subject is, roughly: random walks from strokes, at a low resolution."""

import numpy as np

from automatte.arrays import BACKGROUND, FOREGROUND, UNKNOWN, Floats
from automatte.methods.random_walk import RandomWalk, border_weights
from automatte.numerics.regions import dilate
from automatte.numerics.resample import blur
from automatte.numerics.threads import parallel_map
from automatte.scene import Scene
from automatte.stages.trials import Trial, mattes_of, timed

WALKS = (RandomWalk(5, 8), RandomWalk(6, 5), RandomWalk(7, 3), RandomWalk(9, 8), RandomWalk(12, 5))
# Keep strokes are shorter than the backdrop's, so walks reach them less often than they should.
EVEN_CHANCE = 0.39
# How far from a half the mean probability in an island or hole must be, if it holds no stroke.
SURE_ISLAND = 0.3
SURE_HOLE = 0.07
_MASK_PULL = 0.02
_LIKE_THICKNESS = 0.4
_MOST_LOG_ODDS_MOVED = 3


def from_strokes(scene: Scene) -> tuple[Floats, list[Trial]]:
    """Each pixel's probability of being subject, from walks over superpixels of several sizes."""
    trials = parallel_map(lambda walk: timed(walk, "extent", walk.solve, scene), WALKS)
    chance = blur(np.mean(mattes_of(trials), axis=0), 1)
    even = _threshold(scene, mattes_of(trials), chance, EVEN_CHANCE)
    # odds(probability) = odds(chance) / odds(even)
    probability = chance * (1 - even) / (chance * (1 - 2 * even) + even)
    return _without_strays(probability, scene), trials


def _threshold(scene: Scene, walked: list[Floats], chance: Floats, even: float) -> float:
    """The chance at which the subject ends: `even`, unless one class was painted more thickly.

    That class draws walks from the other side too, so the threshold may move towards it, to
    where cut / sqrt(area inside * area outside) is least.
    """
    marks = scene.labels == FOREGROUND, scene.labels == BACKGROUND
    keep, remove = ((each.sum() + 1) / ((dilate(each) & ~each).sum() + 1) for each in marks)
    excess = np.log(keep / remove)
    reach = np.sign(excess) * np.clip(abs(excess) - _LIKE_THICKNESS, 0, _MOST_LOG_ODDS_MOVED)
    if reach == 0:
        return even
    levels = 1 / (1 + (1 / even - 1) * np.exp(-reach * np.linspace(0, 1, 12)))
    inside = np.array([np.count_nonzero(chance > level) for level in levels])
    costs = -np.log(inside * (chance.size - inside) + 1e-9) / 2
    for walk, alpha in zip(WALKS, walked, strict=True):
        graph = walk.graph(scene.picture)
        above = graph.means(alpha) > levels
        crossed = above[graph.borders.first] != above[graph.borders.second]
        costs += np.log(np.einsum("i,ij", border_weights(graph), crossed) + 1e-3) / len(WALKS)
    return float(levels[costs.argmin()])


def _without_strays(probability: Floats, scene: Scene) -> Floats:
    """Overrule islands and holes that hold no stroke, unless the walks are sure of them."""
    from scipy import ndimage

    for sign, mark, least in ((1, FOREGROUND, SURE_ISLAND), (-1, BACKGROUND, SURE_HOLE)):
        support = sign * (probability - np.float32(0.5))
        parts, count = ndimage.label(support > 0, np.ones((3, 3)))
        sure = np.bincount(parts.ravel(), support.ravel() - least, count + 1) > 0
        sure[parts[scene.labels == mark]] = sure[0] = True
        probability = np.where(sure[parts], probability, np.float32(0.5 - sign * 0.25))
    return probability


def corrections(scene: Scene, mask: Floats) -> Floats:
    """What to add to the mask, to spread each stroke that contradicts it over its region."""
    walk = RandomWalk(spacing=6)
    graph = walk.graph(scene.picture)
    share = graph.means(mask)[:, 0]
    pulls = _MASK_PULL * graph.area * share, _MASK_PULL * graph.area * (1 - share)
    unmarked = Scene(scene.picture, np.full_like(scene.labels, UNKNOWN))
    before, after = (walk.chances(each, *pulls, jumps=0) for each in (unmarked, scene))
    added, removed = (after > 0.5) & (after > before + 0.2), (after < 0.5) & (after < before - 0.2)
    change: Floats = (added.astype(np.float32) - removed)[graph.regions]
    return change


def contradicts(scene: Scene, mask: Floats) -> bool:
    """Whether any stroke lies on the wrong side of the mask."""
    kept, removed = mask[scene.labels == FOREGROUND], mask[scene.labels == BACKGROUND]
    return bool((kept < 0.5).any() or (removed > 0.5).any())
