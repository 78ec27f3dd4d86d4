"""DINOv2 (Oquab et al. 2023), which knows what belongs together, but only patch by patch."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from automatte.models.pretrained import load, one_thread, pixels_for
from automatte.scene import Picture

PATCHES = 900
_ATTENTION_LAYERS = 3
_LEAST_SIDE = 8


class Patches(NamedTuple):
    tokens: Tensor
    """(h, w, C), of unit length."""
    attention: Tensor
    """(h, w, heads): the class token's, in the last layers, with a mean of about 1."""
    signature: Tensor
    """A few of the model's weights, which tell it from other models."""


@one_thread()
def describe(picture: Picture, name: str, count: int = PATCHES) -> Patches:
    model = load("AutoModel", name)
    scale = math.sqrt(count / math.prod(picture.shape))
    rows, columns = (
        min(max(_LEAST_SIDE, round(side * scale)), count // _LEAST_SIDE) for side in picture.shape
    )
    size = model.config.patch_size
    pixels = pixels_for(model, picture.image, (rows * size, columns * size))
    output = model(pixels, output_attentions=True)
    # Class and register tokens come before the patches.
    patches = slice(-rows * columns, None)
    tokens = torch.nn.functional.normalize(output.last_hidden_state[0, patches].float(), dim=1)
    attention = torch.cat(output.attentions[-_ATTENTION_LAYERS:], 1)[0, :, 0, patches].T
    return Patches(
        tokens.reshape(rows, columns, -1).cpu(),
        attention.reshape(rows, columns, -1).cpu() * (rows * columns),
        model.layernorm.weight[:32].float().cpu(),
    )
