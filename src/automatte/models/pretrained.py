"""Loading and running a pretrained model. Importing this takes seconds, and needs the extra.

PyTorch's own threads spin while they wait, and round differently with their number. So each
operation runs on one thread, and fixed pieces of the work go to our pool.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers.utils import logging

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.models.download import folder_of, silenced
from automatte.numerics.resample import resize
from automatte.numerics.threads import parallel_map

_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_QUERIES_PER_TASK = 256
_loading = threading.Lock()


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep PyTorch to the calling thread."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def in_pieces(function: Callable[[Tensor], Tensor], pieces: Sequence[Tensor]) -> list[Tensor]:
    return parallel_map(one_thread()(function), pieces)


def pixels_for(model: Any, image: Floats, shape: tuple[int, int]) -> Tensor:
    """The image as a batch of one, at the size and in the units that the model takes."""
    pixels = (resize(image, shape) - _IMAGENET_MEAN) / _IMAGENET_DEVIATION
    return torch.from_numpy(pixels).permute(2, 0, 1)[None].to(model.device, model.dtype)


def load(kind: str, name: str) -> Any:
    """The model on disk of this name, as the class of `transformers` that `kind` names."""
    with _loading:
        return _load(kind, name)


@lru_cache(maxsize=2)
def _load(kind: str, name: str) -> Any:
    gpus = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    device = next((each for each, found in gpus.items() if found), "cpu")
    halved = device == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    bars_were_on = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        with silenced("transformers"):
            model, report = getattr(transformers, kind).from_pretrained(
                folder_of(name), attn_implementation=__package__, output_loading_info=True
            )
    except (OSError, ValueError, RuntimeError) as error:
        problem = str(error).partition("\n")[0]
        raise InputError(f"Cannot load the model {name}: {problem}") from error
    finally:
        if bars_were_on:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call]
    if report["missing_keys"]:
        raise InputError(
            f"Cannot load the model {name}: its weights are not those of its config.json. "
            "Download it again."
        )
    return model.to(device, torch.bfloat16 if halved else torch.float32).requires_grad_(False)


def _attend(
    _module: object, query: Tensor, key: Tensor, value: Tensor, *_: object, **options: Any
) -> tuple[Tensor, Tensor | None]:
    """Attention over (batch, head, token, channel). Long ones give the first token's weights."""
    if min(query.shape[2], key.shape[2]) <= _QUERIES_PER_TASK:
        mixed = scaled_dot_product_attention(query, key, value, scale=options["scaling"])
        return mixed.transpose(1, 2).contiguous(), None
    query, key, value = query * options["scaling"], key.contiguous().mT, value.contiguous()

    def attend(queries: Tensor) -> Tensor:
        return ((queries @ key).softmax(-1) @ value).transpose(1, 2)

    mixed = torch.cat(in_pieces(attend, torch.split(query, _QUERIES_PER_TASK, 2)), 1)
    return mixed, (query[:, :, :1] @ key).float().softmax(-1)


transformers.AttentionInterface.register(__package__, _attend)
