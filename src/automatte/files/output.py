"""Checking where a file will go, and putting it there whole or not at all."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import IO

from automatte.errors import InputError
from automatte.files.sources import STANDARD_STREAM, FilePath

_TEMPORARY = ".automatte-{}.tmp"


def suffix_of(path: FilePath) -> str:
    """The extension that chooses the format. Standard output gets PNG."""
    return ".png" if os.fspath(path) == STANDARD_STREAM else Path(path).suffix


def check_destination(
    path: FilePath, *, inputs: Iterable[FilePath | None] = (), force: bool = False
) -> None:
    """Refuse a path that cannot or must not be written. An empty file may be replaced."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"The output is of type {type(path).__name__}. Give a path or a file object."
        )
    if os.fspath(path) == STANDARD_STREAM:
        return
    try:
        problem = _objection(_real(path), inputs, force)
    except OSError as error:
        problem = f"{error.strerror}. Choose another path."
    if problem:
        raise InputError(f"Cannot write {path}: {problem}")


def write_atomically(
    path: FilePath, data: bytes, *, replace: bool = True, follow_link: bool = True
) -> None:
    """Write beside `path` and rename, so nobody sees half a file. "-" is standard output.

    Without `replace`, a file that is there by then stays, however late it came, unless it is empty.
    """
    if os.fspath(path) == STANDARD_STREAM:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    target = _real(path) if follow_link else Path(path)
    temporary = target.with_name(_TEMPORARY.format(secrets.token_hex(8)))
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(temporary.open("xb"))
            with suppress(OSError):  # Some file systems have no locks.
                _lock(stream)
            if target.exists() and not target.is_symlink():
                shutil.copymode(target, temporary)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
            if sys.platform == "win32":
                stack.close()  # It renames no file that is open.
            if replace or not _link_unless_taken(temporary, target, path):
                temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        temporary.unlink(missing_ok=True)


def _link_unless_taken(temporary: Path, target: Path, path: FilePath) -> bool:
    """Unlike renaming, linking fails if the name is taken. Return whether it was done."""
    try:
        target.hardlink_to(temporary)
    except OSError:
        # Or else the file system has no hard links, and looking first is the best there is.
        if os.path.lexists(target) and target.lstat().st_size:
            raise InputError(
                f"Cannot write {path}: another file has appeared there meanwhile. Choose another "
                "name, or replace it with --force (force=True)."
            ) from None
        return False
    return True


def remove_leftovers(folder: Path) -> None:
    """Delete the temporary files of writers that were killed. A live one holds a lock."""
    for path in folder.glob(_TEMPORARY.format("[0-9a-f]" * 16)):
        with suppress(OSError):
            # An empty one may be so new that it is not locked yet.
            if path.is_file() and path.stat().st_size:
                with path.open("r+b") as stream:
                    _lock(stream)
                path.unlink()


def remove_leftovers_beside(path: FilePath) -> None:
    """As `remove_leftovers`, but once for each folder, since a program may fill it with files."""
    if os.fspath(path) != STANDARD_STREAM:
        _remove_once(_real(path).parent)


_remove_once = cache(remove_leftovers)


def _lock(stream: IO[bytes]) -> None:
    # Windows deletes no file that is open, which serves as well.
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)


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
