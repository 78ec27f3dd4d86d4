"""The decorator behind every compiled loop.

Kernels are serial and release the interpreter lock; `threads` runs them side by side. A kernel
may call only its own file's helpers, `lanes` and `blocks`, because Numba's cache
misses edits to other files.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorise. NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}

cache_failures: list[Exception] = []
"""Why kernels that this process compiled could not be kept."""


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's own raises on a damaged file or a full disk. This one compiles and carries on."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            self._forget()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except (OSError, EOFError, UnpicklingError) as error:
            cache_failures.append(error)
            # The index is written first, and may now name a file of older code.
            self._forget()

    def _forget(self) -> None:
        with suppress(OSError):
            Path(self._cache_file._index_path).unlink()


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the machine code for later processes."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    # With no writable folder each process compiles afresh, which `announce_compiling` reports.
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return cast("Function", dispatcher)


def inline(function: Function) -> Function:
    """Mark a small helper that only kernels call."""
    options = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return cast("Function", numba.njit(**options)(function))


class _CompileListener(event.Listener):  # type: ignore[misc]
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce = announce

    def on_start(self, _: object) -> None:
        self._announce()

    def on_end(self, _: object) -> None:
        pass


@contextmanager
def announce_compiling(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` whenever a kernel is compiled, as opposed to loaded from the cache."""
    with event.install_listener("numba:compile", _CompileListener(announce)):
        yield
