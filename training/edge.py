"""The edge network: from a photo, a rough matte and perhaps a trimap, to alpha and its error."""

import numpy as np
import torch
from torch.nn import functional

from automatte.methods.colour_mixture import ColourMixture
from automatte.models import inputs
from automatte.scene import Scene
from training import hints, scenes, veils
from training.drawing import curves, draw_strands, log_uniform
from training.textures import pick
from training.unet import UNet

PLANES = inputs.EDGE_PLANES
CROP = 128
BATCH = 12
STEPS = 54_000
UPRIGHT = False
_SIZE = 160
# Solid and clear pixels are asked to overshoot by this much, so that clipping makes them exact.
_MARGIN = 0.02


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.unet = UNet(PLANES, 6, (16, 32, 64, 80, 96), (1, 1, 1, 2, 2))

    def forward(self, planes):
        """Alpha, not clipped, and the log odds of its error."""
        out, rough = self.unet(planes), planes[:, :1].float()
        alpha = rough + out[:, :1]
        for index, plane in enumerate(inputs.ESTIMATE_PLANES, 2):
            alpha = alpha + out[:, index : index + 1] * (planes[:, plane : plane + 1] - rough)
        return torch.cat([(alpha + 1) / 2, 4 * out[:, 1:2] - 3], dim=1)

    def finish(self, out):
        return torch.cat([out[:, :1].clamp(0, 1), out[:, 1:].sigmoid()], dim=1)


def examples(rng, photos):
    """The input planes, then the true alpha."""
    if rng.random() < 0.012:
        for image, alpha, trimap, solves in veils.tiles(rng, photos, _SIZE):
            yield _example(image, pick(rng, solves), trimap, alpha)
        return
    image, alpha, kind = scenes.close_up(rng, photos, _SIZE)
    translucent = kind in scenes.TRANSLUCENT
    if rng.random() < (0.8 if translucent else 0.1 if kind == "whiskered" else 0.32):
        trimap = hints.trimap(rng, alpha)
        rough = trimap / np.float32(255)
        if rng.random() < 0.8:
            method = ColourMixture(strength=log_uniform(rng, 2e-6, 3e-5), samples=16)
            rough = method.solve(Scene.of(image, trimap))
    else:
        trimap, rough = None, hints.mask(rng, alpha, translucent)
        if kind in ("hairy", "whiskered") and rng.random() < 0.25:
            rough = hints.partly_mended(rng, alpha)
        elif rng.random() < 0.15:
            image, alpha, rough = _with_islands(rng, image, alpha, rough)
    yield _example(image, rough, trimap, alpha)


def _example(image, rough, trimap, alpha):
    return np.concatenate([inputs.edge_planes(image, rough, trimap), alpha[None]])


def _with_islands(rng, image, alpha, mask):
    """Specks and lines apart from the subject, which the mask says belong to it."""
    count, own = rng.integers(1, 4), np.average(image, (0, 1), np.dstack([alpha + 1e-6] * 3))
    angles = rng.integers(4, size=count) * np.pi / 2 + rng.normal(0, 1, count) * rng.integers(2)
    lengths = np.array([pick(rng, [1, 3, rng.uniform(20, 120)]) for _ in range(count)])
    paths = curves(rng, rng.integers(_SIZE, size=(count, 2)), angles, lengths, pick(rng, [0, 0.4]))
    widths = np.tile(np.where(lengths > 3, log_uniform(rng, 1, 4), rng.uniform(2, 9)), (12, 1)).T
    layer = np.zeros((_SIZE, _SIZE, 4), np.float32)
    draw_strands(layer, paths, widths, np.tile(pick(rng, [own, rng.random(3)]), (count, 1)))
    cover = layer[..., 3]
    if rng.random() < 0.3:
        # Drawn graphics have no soft edge.
        layer *= (cover.round() / (cover + 1e-6))[..., None]
    image = layer[..., :3] + (1 - cover[..., None]) * image
    return image, alpha + (1 - alpha) * cover, np.maximum(mask, (cover * 1.2).round())


def loss(network, planes, targets):
    """L1 on alpha and on its differences, and cross-entropy on the error, off known pixels."""
    raw, odds = network(planes).unbind(1)
    truth, free = targets[:, 0], (planes[:, 16] == 0).float()
    wanted = truth + _MARGIN * ((truth == 1).float() - (truth == 0).float())
    miss = raw - wanted
    miss = miss * free * ~((truth == 1) & (miss > 0) | (truth == 0) & (miss < 0))
    # A lost whisker is few pixels, but everyone sees it.
    miss = miss * (1 + 0.7 * ((planes[:, 0] == -1) & (truth > 0.2)))
    error = (raw.clamp(0, 1) - truth) * free
    slopes = error.diff(dim=1).abs().mean() + error.diff(dim=2).abs().mean()
    doubt = functional.binary_cross_entropy_with_logits(odds, error.detach().abs(), free)
    return miss.abs().mean() + 0.5 * slopes + 0.1 * doubt
