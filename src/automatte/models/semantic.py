"""Features from a pretrained vision transformer, which the `semantic` extra installs."""

import math
import threading
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from automatte.arrays import Floats
from automatte.errors import InputError
from automatte.numerics.resample import resize
from automatte.scene import Picture

DEFAULT_MODEL = "facebook/dinov2-small"
PATCHES = 2200
COMPONENTS = 8
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_loading = threading.Lock()


def available() -> bool:
    """Whether the `semantic` extra is installed."""
    return all(find_spec(package) for package in ("torch", "transformers"))


def require_extra() -> None:
    if not available():
        raise InputError("Semantic features need an extra: pip install 'automatte[semantic]'")


def patch_features(picture: Picture, model_name: str) -> Floats:
    """The leading principal components of each patch's DINOv2 features, as (h, w, C)."""
    import torch

    with _loading:
        model = _load(model_name)
    scale = math.sqrt(PATCHES / math.prod(picture.shape))
    rows, columns = (min(max(1, round(side * scale)), PATCHES) for side in picture.shape)
    patch = model.config.patch_size
    pixels = resize(picture.image, (rows * patch, columns * patch)) - _IMAGENET_MEAN
    batch = torch.from_numpy(pixels / _IMAGENET_DEVIATION).permute(2, 0, 1)[None]
    with torch.inference_mode():
        # Class and register tokens come before the patches.
        tokens = model(batch.to(model.device, model.dtype)).last_hidden_state[0, -rows * columns :]
    vectors = tokens.float().cpu().numpy().astype(float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    leading = vectors @ np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -COMPONENTS:]
    leading /= np.sqrt((leading**2).sum(axis=1).mean()) + 1e-9
    return np.array(leading.reshape(rows, columns, -1), np.float32)


@lru_cache(maxsize=1)
def _load(model_name: str) -> Any:
    import torch
    from transformers import AutoModel
    from transformers.utils import logging

    bars_were_on = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        model = AutoModel.from_pretrained(model_name)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the model {model_name}: {str(error).splitlines()[0]} Give the name of a "
            "DINOv2 model on huggingface.co, or a folder that holds one."
        ) from error
    finally:
        if bars_were_on:
            logging.enable_progress_bar()  # type: ignore[no-untyped-call]
    if not hasattr(model.config, "patch_size"):
        raise InputError(
            f"The model {model_name} is not a vision transformer. Give a DINOv2 model."
        )
    gpus = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return model.to(next((name for name, found in gpus.items() if found), "cpu")).eval()
