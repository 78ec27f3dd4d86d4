"""Turning whatever the caller gave into a raster."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from automatte.errors import InputError
from automatte.files.colour import profile_space
from automatte.files.decoders import decode, open_image
from automatte.files.memory import from_array, from_pillow
from automatte.files.raster import Raster
from automatte.files.samples import Samples

FilePath = str | os.PathLike[str]
RasterSource = FilePath | bytes | Image.Image | Samples
STANDARD_STREAM = "-"


def read_raster(source: RasterSource, argument: str) -> Raster:
    """Read an image upright. `argument` is what messages call it, such as "trimap"."""
    name = f"the {argument}"
    if isinstance(source, np.ndarray):
        return from_array(source, f"{name} array")
    if isinstance(source, Image.Image):
        raster = from_pillow(source, name)
    elif isinstance(source, bytes):
        raster = decode(source, name)
    elif not isinstance(source, str | os.PathLike):
        raise InputError(
            f"Cannot use {name}: its type is {type(source).__name__}. "
            "Give a path, a Pillow image or a NumPy array."
        )
    elif os.fspath(source) == STANDARD_STREAM:
        raster = decode(sys.stdin.buffer.read(), f"{name} on standard input")
    else:
        path, name = Path(source).absolute(), f"{name} {source}"
        with _reading(name):
            # A pipe can be read only once.
            raster = decode(path.read_bytes() if path.is_fifo() else path, name)
        raster = replace(raster, path=path)
    # Editors leave a stale profile behind when they change an image's mode. Viewers ignore it.
    fitting = (b"RGB", b"GRAY") if raster.colour.shape[2] == 1 else (b"RGB",)
    return raster if profile_space(raster.profile) in fitting else replace(raster, profile=None)


def image_size(path: FilePath) -> tuple[int, int]:
    """The upright height and width, from the header alone."""
    name = f"the image {path}"
    with _reading(name), open_image(Path(path), name) as opened:
        return opened.shape


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"Cannot read {name}: there is no such file. Check the path.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
