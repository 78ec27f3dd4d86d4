"""The names of the pretrained models, and the `semantic` extra that runs them."""

from importlib.util import find_spec
from typing import NamedTuple

from automatte.errors import InputError

DINO = "facebook/dinov2-small"
SAM = "facebook/sam2.1-hiera-tiny"


class Models(NamedTuple):
    """Each is a name on the hub, or a folder."""

    dino: str = DINO
    sam: str = SAM


def available() -> bool:
    """Whether the `semantic` extra is installed."""
    return all(find_spec(package) for package in ("torch", "transformers"))


def require_extra() -> None:
    if not available():
        raise InputError(
            "Cutting with no hint, a box, clicks or `semantic` needs an extra: "
            "pip install 'automatte[semantic]'. Strokes, a trimap or a mask work without it."
        )
