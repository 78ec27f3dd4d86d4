"""What the two judges share: each example holds several mattes of one scene."""

import numpy as np
import torch
from torch.nn import functional

MATTES = 4


def example(planes, errors):
    """The planes of each matte, then the signed error of each."""
    return np.concatenate([*planes, errors], dtype=np.float32)


def loss(network, planes, targets):
    """Cross-entropy on each pixel's error, and terms on the means of a scene's mattes.

    The network also predicts the error's sign, which teaches the same features faster.
    """
    each = torch.cat(planes.chunk(MATTES, dim=1))
    predicted, change = network(each.contiguous(memory_format=torch.channels_last)).unbind(1)
    signed = targets.transpose(0, 1).flatten(0, 1)
    errors = signed.abs()
    found, true = (
        (values.mean((1, 2)) + 2e-3).log().view(MATTES, -1) for values in (predicted, errors)
    )
    lead, true_lead = found[:, None] - found, true[:, None] - true
    order = functional.binary_cross_entropy_with_logits(6 * lead, (12 * true_lead).sigmoid())
    entropy = errors * (predicted + 1e-5).log() + (1 - errors) * (1.001 - predicted).log()
    # Scenes that every maker gets wrong would drown the rest.
    weight = 0.02 / (errors.mean((1, 2)).view(MATTES, -1).mean(0) + 0.01).repeat(MATTES)
    return (
        (((change - signed).abs() - entropy).mean((1, 2)) * weight).mean()
        + 0.005 * order
        + 0.002 * functional.smooth_l1_loss(found, true, beta=0.3)
    )
