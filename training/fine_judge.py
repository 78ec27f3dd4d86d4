"""The fine judge: from a close view of an edge and any maker's matte of it, to the errors."""

import contextlib
import io

import numpy as np
import pymatting
import torch
from torch.nn import functional

import automatte
from automatte.methods.colour_mixture import ColourMixture
from automatte.methods.edge_network import within_trimap
from automatte.models import inputs
from automatte.numerics.regions import has_both_classes
from automatte.scene import Scene
from automatte.stages.band import band_around, from_trimap
from automatte.stages.matte import default_trials
from automatte.stages.trials import mattes_of
from training import hints, judging, scenes, spoiling, veils
from training.drawing import blur, log_uniform, noise
from training.textures import backdrop, pick, surface
from training.unet import UNet

PLANES = judging.MATTES * inputs.JUDGE_PLANES
# On smaller crops the deepest level learns to lean on the padding, and fails on large tiles.
CROP = 160
BATCH = 3
STEPS = 35_000
UPRIGHT = False
loss = judging.loss
_SIZE = 176


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.unet = UNet(
            inputs.JUDGE_PLANES, 24, (32, 48, 64, 80), (1, 1, 1, 2), 2, normalised=True
        )

    def forward(self, planes):
        """The matte's absolute error, and the part of it whose sign can be seen.

        That part is a weighted sum of residual planes, so it is sharp though the layers are not.
        """
        odds, seen, *weights = functional.pixel_shuffle(self.unet(planes), 2).unbind(1)
        residuals = planes[:, 8] - planes[:, 0], *(planes[:, at] for at in inputs.RESIDUAL_PLANES)
        for weight, residual in zip(weights, residuals, strict=True):
            seen = seen + weight * residual
        sure = seen.abs().clamp(max=0.9)
        return torch.stack([sure + (1 - sure) * (3 * odds - 4).sigmoid(), seen], dim=1)

    def finish(self, out):
        return out[:, :1]


def examples(rng, photos):
    """The truth or nearly, our own matte, a spoiled truth, and one from elsewhere."""
    if rng.random() < 0.015:
        for image, alpha, trimap, solves in veils.tiles(rng, photos, _SIZE):
            mended = within_trimap(Scene.of(image, trimap), pick(rng, solves))
            yield _example(image, alpha, [_nearly_true(rng, alpha, mended), *solves, mended])
        return
    if rng.random() < 0.05:
        # Specks bring tiles to parts of a matte that have no edge, whatever the photo has there.
        image = scenes.develop(rng, pick(rng, [backdrop, surface])(rng, photos, _SIZE))
        alpha = np.full((_SIZE, _SIZE), rng.integers(2), np.float32)
        yield _example(image, alpha, [spoiling.speckled(rng, alpha) for _ in range(judging.MATTES)])
        return
    image, alpha, kind = scenes.close_up(rng, photos, _SIZE)
    if kind == "as shot" and rng.random() < 0.6:
        # Their mattes are a network's, and too many would teach that smooth is true.
        return
    scene = Scene.of(image, hints.trimap(rng, alpha))
    solvable = has_both_classes(scene.labels)
    if not solvable or (rng.random() < 0.55 and kind not in scenes.TRANSLUCENT):
        unmarked = Scene.of(image, np.full_like(scene.labels, 128))
        band = band_around(unmarked, hints.coarse_mask(rng, alpha), None)
    else:
        band = from_trimap(scene, least_pixels=0)
    trials = [*band.trials, *default_trials(Scene.of(image, band.labels), band)]
    first, solved = rng.permutation(mattes_of(trials))[:2]
    ours = pick(rng, [first, (first + solved) / 2])
    mattes = [
        _nearly_true(rng, alpha, ours),
        ours,
        _spoiled(rng, alpha),
        _solved(rng, scene) if solvable and rng.random() < 0.85 else _spoiled(rng, alpha),
    ]
    if rng.random() < 0.4:
        # A matte that was made at a larger size has its finest detail right.
        mattes[3] = (alpha + blur(mattes[3] - alpha, rng.uniform(0.5, 1.5))).clip(0, 1)
    if rng.random() < 0.15:
        mattes = [spoiling.speckled(rng, matte) for matte in mattes]
    yield _example(image, alpha, mattes)


def _example(image, alpha, mattes):
    planes = [inputs.judge_planes(image, matte) for matte in mattes]
    return judging.example(planes, [matte - alpha for matte in mattes])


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
    spoil = spoiling.slightly if rng.random() < 0.9 else spoiling.grossly
    return spoil(rng, alpha).astype(np.float32)


def _solved(rng, scene):
    """By a published method, ours or PyMatting's."""
    chance = rng.random()
    if chance < 0.1:
        estimate = pick(rng, [pymatting.estimate_alpha_knn, pymatting.estimate_alpha_sm])
        # Its preconditioner prints warnings.
        with contextlib.redirect_stdout(io.StringIO()):
            alpha = estimate(scene.image.astype(float), scene.labels / 255)
        return scene.pin(np.nan_to_num(alpha).astype(np.float32))
    if chance < 0.24:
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
