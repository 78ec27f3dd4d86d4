"""The fine judge: from a close view of an edge and any maker's matte of it, to the errors."""

import contextlib
import io
from functools import partial

import numpy as np
import pymatting

import automatte
from automatte.methods.colour_mixture import ColourMixture
from automatte.methods.edge_network import EdgeNetwork, within_trimap
from automatte.models import inputs
from automatte.numerics.regions import has_both_classes
from automatte.scene import Scene
from automatte.stages.band import band_around
from automatte.stages.matte import default_trials
from automatte.stages.trials import mattes_of
from training import hints, judging, scenes, spoiling
from training.drawing import any_turn, blur, log_uniform, noise, resize
from training.textures import pick

PLANES = judging.PLANES
# On smaller crops the deepest level learns to lean on the padding, and fails on large tiles.
CROP = 160
BATCH = 3
STEPS = 21_000
REUSE = 9
POOL = 700
Network = partial(judging.Judge, (32, 48, 64, 80), (1, 1, 1, 2), pooled=False)
loss = judging.loss
turn = any_turn
_SIZE = 176


def examples(rng, photos):
    """The truth or nearly, two of our own mattes, and one from elsewhere."""
    image, alpha, kind = scenes.close_up(rng, photos, _SIZE)
    scene = Scene.of(image, hints.trimap(rng, alpha))
    solvable = has_both_classes(scene.labels)
    if not solvable or (rng.random() < 0.55 and kind not in scenes.TRANSLUCENT):
        unmarked = Scene.of(image, np.full_like(scene.labels, 128))
        band = band_around(unmarked, hints.coarse_mask(rng, alpha), None)
    else:
        rough = EdgeNetwork().solve(scene.resized((_SIZE // 2,) * 2))
        band = band_around(scene, resize(rough, alpha.shape), None, is_trimap=True)
    banded = Scene.of(image, band.labels)
    first, solved = mattes_of([*band.trials, *default_trials(banded, band)])
    second = within_trimap(banded, solved)
    ours = [first, second, solved, (first + second) / 2, (2 * first + solved) / 3]
    one, other = (ours[index] for index in rng.choice(5, 2, False, [0.3, 0.2, 0.25, 0.125, 0.125]))
    mattes = [
        _nearly_true(rng, alpha, one),
        one,
        other if rng.random() < 0.65 else _spoiled(rng, alpha),
        _solved(rng, scene) if solvable and rng.random() < 0.45 else _spoiled(rng, alpha),
    ]
    planes = [inputs.judge_planes(image, matte) for matte in mattes]
    yield judging.example(planes, [matte - alpha for matte in mattes])


def _nearly_true(rng, alpha, other):
    chance = rng.random()
    if chance < 0.35:
        # A measured matte has the noise and the glints of the photos that it came from.
        grain = blur(rng.standard_normal(alpha.shape, np.float32), rng.uniform(0, 0.8))
        glints = rng.uniform(0, 0.1) * (noise(rng, len(alpha), log_uniform(rng, 3, 20)) - 1.8).clip(
            0
        )
        return (alpha + rng.uniform(0, 0.02) * grain * (abs(alpha - 0.5) < 0.49) - glints).clip(
            0, 1
        )
    return alpha + (other - alpha) * np.float32(rng.uniform(0, 0.6) * (chance > 0.8))


def _spoiled(rng, alpha):
    spoil = spoiling.slightly if rng.random() < 0.85 else spoiling.grossly
    return spoil(rng, alpha).astype(np.float32)


def _solved(rng, scene):
    """By a published method, ours or PyMatting's."""
    chance = rng.random()
    if chance < 0.06:
        estimate = pick(rng, [pymatting.estimate_alpha_knn, pymatting.estimate_alpha_sm])
        # Its preconditioner prints warnings.
        with contextlib.redirect_stdout(io.StringIO()):
            alpha = estimate(scene.image.astype(float), scene.labels / 255)
        return scene.pin(np.nan_to_num(alpha).astype(np.float32))
    if chance < 0.2:
        method = pick(
            rng,
            [automatte.SvmBp, automatte.Quantification, automatte.IterativeBp],
            [0.45, 0.45, 0.1],
        )
        return pick(rng, method.grid()).solve(scene)
    if chance < 0.4:
        return ColourMixture(strength=log_uniform(rng, 1e-6, 1e-2)).solve(scene)
    return automatte.ClosedForm(log_uniform(rng, 1e-7, 1e-3), int(rng.integers(1, 3)), 0.1).solve(
        scene
    )
