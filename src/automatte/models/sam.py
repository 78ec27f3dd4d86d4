"""SAM 2 (Ravi et al. 2024), which outlines what is pointed at, though often only a part."""

from functools import lru_cache
from typing import Any, NamedTuple

import torch
from torch import Tensor

from automatte.arrays import Floats
from automatte.models.pretrained import in_pieces, load, one_thread, pixels_for
from automatte.numerics.threads import checkpoint
from automatte.scene import Picture

REMOVE, KEEP, TOP_LEFT, BOTTOM_RIGHT = range(4)
Prompt = tuple[tuple[float, float, int], ...]
"""Points as (x, y, kind), with x and y in 0..1. A box's two corners come first."""

_STRIP_ROWS = 16
_PROMPTS_KEPT = 32


class Masks(NamedTuple):
    """SAM's answer for a precise prompt, then three for an ambiguous one."""

    logits: Floats
    """(4, 256, 256), stretched over the whole picture."""
    quality: Floats
    """The IoU that SAM expects of each."""


class Encoding:
    """A picture as SAM's decoder sees it. It remembers the latest answers."""

    def __init__(self, name: str, features: list[Tensor]) -> None:
        self.features = features
        self.masks = lru_cache(_PROMPTS_KEPT)(lambda prompt: _decode(name, features, prompt))


@one_thread()
def encode(picture: Picture, name: str) -> Encoding:
    """`Sam2Model.get_image_embeddings`, in strips that fit the processor's cache."""
    model = load("Sam2Model", name)
    backbone, side = model.vision_encoder.backbone, model.config.prompt_encoder_config.image_size
    hidden = backbone.patch_embed(pixels_for(model, picture.image, (side, side)))
    hidden = hidden + backbone._get_pos_embed(hidden.shape[1:3])
    stages = []
    for index, block in enumerate(backbone.blocks):
        # No window attends beyond itself. A block without windows attends everywhere.
        window = block.window_size or side
        strips = hidden.split(window * max(1, _STRIP_ROWS // window), 1)
        hidden = torch.cat(in_pieces(block, strips), 1)
        if index in backbone.stage_ends:
            stages.append(hidden)
    neck, decoder = model.vision_encoder.neck, model.mask_decoder
    finest, fine, coarse, coarsest = (stage.permute(0, 3, 1, 2) for stage in stages)

    def narrowed(stage: Tensor, lateral: Any, narrow: Any) -> Tensor:
        return torch.cat(
            in_pieces(lambda x: narrow(lateral(x)), torch.split(stage, _STRIP_ROWS, 2)), 2
        )

    top = neck.convs[0](coarsest).repeat_interleave(2, 2).repeat_interleave(2, 3)
    features = [
        narrowed(finest, neck.convs[3], decoder.conv_s0),
        narrowed(fine, neck.convs[2], decoder.conv_s1),
        neck.convs[1](coarse) + top + model.no_memory_embedding.reshape(-1, 1, 1),
    ]
    return Encoding(name, features)


@lru_cache(maxsize=1)
def _decoder(model: Any) -> tuple[Any, Tensor]:
    # It makes all four masks on every pass, and this is where it would drop three.
    model.mask_decoder._dynamic_multimask_via_stability = lambda *everything: everything
    return model.mask_decoder, model.get_image_wide_positional_embeddings()


@one_thread()
def _decode(name: str, features: list[Tensor], prompt: Prompt) -> Masks:
    checkpoint()
    model = load("Sam2Model", name)
    decoder, positions = _decoder(model)
    points = torch.tensor(prompt, device=model.device)[None, None]
    places = points[..., :2] * model.prompt_encoder.input_image_size - 0.5
    sparse, dense = model.prompt_encoder(places, points[..., 2].long(), None, None)
    logits, quality, *_ = decoder(features[2], positions, sparse, dense, False, features[:2])
    return Masks(logits[0, 0].float().cpu().numpy(), quality[0, 0].float().cpu().numpy())
