"""The segmentation network: from a small photo, strokes and random walks, to the subject."""

import numpy as np
import torch
from torch.nn import functional

from automatte.arrays import BACKGROUND, FOREGROUND
from automatte.methods.random_walk import RandomWalk
from automatte.models import inputs
from automatte.numerics.regions import has_both_classes
from automatte.scene import Picture, Scene
from training import strokes
from training.drawing import depth
from training.unet import UNet
from training.wide_scenes import wide

PLANES = inputs.SEGMENTER_PLANES
CROP = 192
BATCH = 8
STEPS = 15_000
UPRIGHT = True
_STROKES_PER_SCENE = 3
WALKS = (RandomWalk(7, 3), RandomWalk(11, 8))


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.unet = UNet(PLANES, 8, (32, 48, 64, 80, 96), (0, 1, 1, 2, 2), stride=2, pooled=True)

    def forward(self, planes):
        """The log odds of the subject, and of its being translucent."""
        subject, translucent = functional.pixel_shuffle(4 * self.unet(planes), 2).unbind(1)
        return torch.stack([subject + planes[:, 0] + planes[:, 1], translucent - 5], dim=1)

    def finish(self, out):
        return out.sigmoid()


def examples(rng, photos):
    """The input planes, then the true alpha, then where the subject is translucent."""
    image, alpha, kind = wide(rng, photos, CROP)
    translucent = (alpha > 0.03) & (kind == "translucent")
    picture = Picture(image)
    for _ in range(_STROKES_PER_SCENE):
        labels = strokes.strokes(rng, alpha)
        if not has_both_classes(labels):
            continue
        if kind != "translucent" and rng.random() < 0.3:
            _correct(rng, labels, WALKS[-1].solve(Scene(picture, labels)), alpha)
        walks = [walk.solve(Scene(picture, labels)) for walk in WALKS]
        planes = inputs.segmenter_planes(image, labels, walks)
        yield np.concatenate([planes, [alpha, translucent]], dtype=np.float32)


def _correct(rng, labels, guess, alpha):
    """People add a stroke where they expect the worst mistake."""
    missed, kept = depth((alpha > 0.9) & (guess < 0.5)), depth((alpha < 0.03) & (guess > 0.5))
    inward, mark = (missed, FOREGROUND) if missed.max() > kept.max() else (kept, BACKGROUND)
    if inward.max() > 2:
        marks = np.zeros_like(labels)
        strokes.line(rng, inward, marks, 6)
        labels[(marks > 0) & (inward > 0)] = mark


def loss(network, planes, targets):
    """Cross-entropy, which keeps the odds honest, and one minus the soft IoU."""
    odds = network(planes)
    chance, truth = odds[:, 0].sigmoid(), targets[:, 0]
    overlap = torch.minimum(chance, truth).sum((1, 2)) / torch.maximum(chance, truth).sum((1, 2))
    entropy = functional.binary_cross_entropy_with_logits(odds, targets, reduction="none")
    return entropy[:, 0].mean() + 0.3 * entropy[:, 1].mean() + 0.2 * (1 - overlap).mean()
