"""Checking where a file will go, and putting it there whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from automatte.errors import InputError
from automatte.files.formats import output_format
from automatte.files.sources import STANDARD_STREAM, FilePath


def check_output(
    path: FilePath,
    *,
    transparent: bool,
    inputs: Iterable[FilePath | None] = (),
    force: bool = False,
    keep_metadata: bool = False,
) -> None:
    """Refuse an image path that cannot or must not be written. Call it before the work."""
    check_destination(path, inputs=inputs, force=force)
    if os.fspath(path) != STANDARD_STREAM:
        output_format(Path(path).suffix, transparent=transparent, keep_metadata=keep_metadata)


def check_destination(
    path: FilePath, *, inputs: Iterable[FilePath | None] = (), force: bool = False
) -> None:
    """The checks that hold for a file of any kind. An empty file may be replaced."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"The output is of type {type(path).__name__}. Give a path.")
    if os.fspath(path) == STANDARD_STREAM:
        return
    try:
        problem = _objection(_real(path), inputs, force)
    except OSError as error:
        problem = f"{error.strerror}. Choose another path."
    if problem:
        raise InputError(f"Cannot write {path}: {problem}")


def write_atomically(path: FilePath, data: bytes) -> None:
    """Write beside `path` and rename, so nobody sees half a file. "-" is standard output."""
    if os.fspath(path) == STANDARD_STREAM:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    target = _real(path)
    draft = target.with_name(f".automatte-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def _real(path: FilePath) -> Path:
    """Follow links, so that a link is written through and not replaced."""
    return Path(os.path.realpath(path))


def _objection(target: Path, inputs: Iterable[FilePath | None], force: bool) -> str | None:
    if target.is_dir():
        return "it is a folder. Give the name of a file."
    if not target.parent.is_dir():
        return f"there is no folder {target.parent}. Create it, or choose another path."
    if not os.access(target.parent, os.W_OK | os.X_OK):
        return f"the folder {target.parent} is not writable. Choose another path."
    if not target.exists():
        return None
    if any(source and Path(source).exists() and target.samefile(source) for source in inputs):
        return "it is one of the inputs, which are never overwritten. Choose another name."
    if not target.is_file():
        return "it is not an ordinary file. Choose another path, or - for standard output."
    if target.stat().st_size and not force:
        return "it already exists. Choose another name, or replace it with --force (force=True)."
    return None
