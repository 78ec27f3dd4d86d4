"""What the two judges share: each example holds several mattes of one scene."""

import numpy as np
import torch
from torch.nn import functional

from automatte.models.inputs import JUDGE_PLANES
from training.unet import UNet

MATTES = 4
PLANES = MATTES * JUDGE_PLANES


class Judge(torch.nn.Module):
    def __init__(self, widths, depths, pooled):
        super().__init__()
        self.unet = UNet(JUDGE_PLANES, 8, widths, depths, stride=2, pooled=pooled)

    def forward(self, planes):
        """The log odds of the matte's error, and the change that would mend it."""
        odds, change = functional.pixel_shuffle(self.unet(planes), 2).unbind(1)
        return torch.stack([6 * odds - 4, change], dim=1)

    def finish(self, out):
        return out[:, :1].sigmoid()


def example(planes, errors):
    """The planes of each matte, then the signed error of each."""
    return np.concatenate([*planes, errors], dtype=np.float32)


def loss(network, planes, targets):
    """Cross-entropy on each pixel's error, and terms on the means of a scene's mattes.

    Learning to mend the matte as well teaches the same features faster.
    """
    each = torch.cat(planes.bfloat16().split(JUDGE_PLANES, dim=1))
    odds, change = network(each.contiguous(memory_format=torch.channels_last)).unbind(1)
    signed = targets.transpose(0, 1).flatten(0, 1)
    errors = signed.abs()
    found, true = (
        (values.mean((1, 2)) + 2e-3).log().view(MATTES, -1) for values in (odds.sigmoid(), errors)
    )
    lead, true_lead = found[:, None] - found, true[:, None] - true
    order = functional.binary_cross_entropy_with_logits(6 * lead, (12 * true_lead).sigmoid())
    return (
        functional.binary_cross_entropy_with_logits(odds, errors)
        + functional.l1_loss(change, signed)
        + 0.04 * order
        + 0.02 * functional.smooth_l1_loss(found, true, beta=0.3)
    )
