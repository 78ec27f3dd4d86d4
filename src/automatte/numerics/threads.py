"""The one thread pool, and the way to call off work that runs on it."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, partial
from typing import TypeVar

from automatte.errors import CancelledError, InputError
from automatte.numerics.cgroups import cpu_quota

Item = TypeVar("Item")
Value = TypeVar("Value")

_stop_signals: ContextVar[tuple[threading.Event, ...]] = ContextVar("stop_signals", default=())
_chosen_count: int | None = None


def set_threads(count: int | None) -> None:
    """Use at most `count` threads from now on. `None` means one for each core."""
    global _chosen_count
    if count is not None and (not isinstance(count, int) or count < 1):
        raise InputError(f"The thread count is {count!r}. Give a whole number from 1, or None.")
    _chosen_count = count


def thread_count() -> int:
    """The number of threads that a job may use."""
    if _chosen_count is not None:
        return _chosen_count
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(filter(None, (cores, cpu_quota())), default=1)


@cache
def _pool(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="automatte")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


@contextmanager
def cancellable(stop: threading.Event) -> Iterator[None]:
    """Make the work inside raise `CancelledError` soon after `stop` is set."""
    token = _stop_signals.set((*_stop_signals.get(), stop))
    try:
        yield
    finally:
        _stop_signals.reset(token)


def checkpoint() -> None:
    """Raise `CancelledError` if the work was called off. Long loops call this between kernels."""
    if any(stop.is_set() for stop in _stop_signals.get()):
        raise CancelledError


def parallel_map(function: Callable[[Item], Value], items: Sequence[Item]) -> list[Value]:
    """Apply `function` to each item, on the calling thread and any idle ones.

    Calls may nest: the caller never waits for work that has not started. The first failure, or
    Ctrl-C, stops the other items at their next checkpoint and is raised here.
    """
    # Work that was called off at exit must stop here, since the pool no longer takes any.
    checkpoint()
    if len(items) == 1:
        return [function(items[0])]
    values: dict[int, Value] = {}
    failures: list[BaseException] = []
    failed = threading.Event()
    tasks = [partial(function, item) for item in items]
    # Not enumerate(tasks), which keeps the last task that it gave out.
    turns = iter(range(len(tasks)))

    def drain() -> None:
        try:
            with cancellable(failed):
                for index in turns:
                    checkpoint()
                    values[index] = tasks[index]()
        except BaseException as failure:
            failures.append(failure)
            failed.set()

    spare = thread_count() - 1
    helpers = [
        _pool(spare).submit(copy_context().run, drain) for _ in range(min(spare, len(items) - 1))
    ]
    try:
        drain()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    finally:
        failed.set()
        # A cancelled helper stays queued behind long work, and must not hold on to the arrays.
        tasks.clear()
    if failures:
        raise failures[0]
    return [values.pop(index) for index in range(len(values))]


def parallel_ranges(
    function: Callable[..., Value], length: int, step: int, *arguments: object
) -> list[Value]:
    """Call `function(start, stop, *arguments)` on consecutive ranges of `step` items.

    The ranges do not depend on the thread count, so neither do sums over them.
    """
    return parallel_map(
        lambda start: function(start, min(start + step, length), *arguments),
        range(0, length, step),
    )
