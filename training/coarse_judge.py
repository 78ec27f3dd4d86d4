"""The coarse judge: from a whole photo and a matte at a small size, to the gross errors."""

import cv2
import numpy as np
import torch
from torch.nn import functional

from automatte.methods.closed_form import ClosedForm
from automatte.methods.random_walk import RandomWalk
from automatte.models import inputs
from automatte.numerics.regions import has_both_classes
from automatte.scene import Picture, Scene
from training import judging, spoiling, strokes
from training.drawing import any_turn, blur, log_uniform, warp
from training.textures import pick
from training.unet import UNet
from training.wide_scenes import wide

PLANES = judging.MATTES * inputs.COARSE_JUDGE_PLANES
CROP = 128
BATCH = 4
STEPS = 4_500
UPRIGHT = True
loss = judging.loss


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        widths, depths = (24, 32, 48, 64, 64), (0, 1, 1, 1, 1)
        self.unet = UNet(inputs.COARSE_JUDGE_PLANES, 8, widths, depths, stride=2, pooled=True)

    def forward(self, planes):
        """The matte's absolute error, and its signed error."""
        odds, signed = functional.pixel_shuffle(self.unet(planes), 2).unbind(1)
        return torch.stack([(6 * odds - 4).sigmoid(), signed], dim=1)

    def finish(self, out):
        return out[:, :1]


def examples(rng, photos):
    image, alpha, _ = wide(rng, photos, CROP)
    picture = Picture(image)
    mattes = [_right(rng, alpha)]
    mattes += [_any(rng, picture, alpha) for _ in range(judging.MATTES - 1)]
    # An edge that is a pixel out is the fine judge's business.
    least, most = (change(alpha, np.ones((3, 3), np.uint8)) for change in (cv2.erode, cv2.dilate))
    planes = [inputs.coarse_judge_planes(image, matte) for matte in mattes]
    yield judging.example(planes, [matte - matte.clip(least, most) for matte in mattes])


def _right(rng, alpha):
    return alpha if rng.random() < 0.5 else spoiling.slightly(rng, alpha, 0.25)


def _any(rng, picture, alpha):
    chance = rng.random()
    if chance < 0.12:
        return _right(rng, alpha)
    if chance < 0.55:
        return spoiling.grossly(rng, _right(rng, alpha))
    labels = strokes.strokes(rng, alpha)
    if chance < 0.9 and has_both_classes(labels):
        if rng.random() < 0.25:
            return ClosedForm(log_uniform(rng, 1e-6, 1e-3), 2).solve(Scene(picture, labels))
        walk = blur(RandomWalk(9, 5).solve(Scene(picture, labels)), 0.7)
        return ((walk - rng.uniform(0.2, 0.7)) * log_uniform(rng, 3, 60) + 0.5).clip(0, 1)
    another = warp(rng, np.ascontiguousarray(any_turn(rng, alpha)), 12, 80)
    return pick(rng, [another, 1 - alpha, 0 * alpha, 0 * alpha + 1], [0.65, 0.25, 0.05, 0.05])
