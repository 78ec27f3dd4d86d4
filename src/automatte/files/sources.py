"""Turning whatever the caller gave into a raster."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from PIL import Image

from automatte.errors import InputError
from automatte.files.colour import profile_space
from automatte.files.decoders import decode, open_image
from automatte.files.memory import ArrayLike, from_array, from_pillow, is_array
from automatte.files.raster import Raster

FilePath = str | os.PathLike[str]
RasterSource = FilePath | bytes | IO[bytes] | Image.Image | ArrayLike
STANDARD_STREAM = "-"


def read_raster(source: RasterSource, argument: str) -> Raster:
    """Read an image upright. `argument` is what messages call it, such as "trimap"."""
    name = f"the {argument}"
    if is_array(source):
        return from_array(source, f"{name} array")
    if isinstance(source, Image.Image):
        raster = from_pillow(source, name)
    elif isinstance(source, bytes | bytearray | memoryview):
        raster = decode(bytes(source), name)
    elif hasattr(source, "read"):
        raster = replace(decode(_contents(source, name), name), path=path_of(source))
    elif not isinstance(source, str | os.PathLike):
        raise InputError(
            f"Cannot use {name}: its type is {type(source).__name__}. "
            "Give a path, a file object, a Pillow image, an array or a tensor."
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


def path_of(stream: object) -> Path | None:
    """The file behind a file object, if there is one."""
    name = getattr(stream, "name", None)
    return Path(name).absolute() if isinstance(name, str | os.PathLike) else None


def _contents(stream: Any, name: str) -> bytes:
    """All of a file object, from its start as Pillow reads one."""
    advice = 'Give a file object that is open for reading bytes, as with open(path, "rb").'
    try:
        if hasattr(stream, "seekable") and stream.seekable():
            stream.seek(0)
        contents = None if isinstance(stream, io.TextIOBase) else stream.read()
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {name}: {error}. {advice}") from error
    if not isinstance(contents, bytes):
        raise InputError(f"Cannot read {name}: it gives text. {advice}")
    return contents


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
