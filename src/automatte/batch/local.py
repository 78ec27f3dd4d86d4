"""Worker processes on this machine.

The standard pools fail or hang as a whole when one worker dies. Here that costs one photo.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection, wait

from automatte.batch.budget import Budget
from automatte.batch.item import Item, cut_item, failure
from automatte.report.records import Record

# A forked child hangs in libvips.
_SPAWN = multiprocessing.get_context("spawn")
_COMPILING = "compiling"


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    from automatte.numerics.kernel import announce_compiling

    announce = cache(lambda: connection.send(_COMPILING))
    with suppress(EOFError, ConnectionError), announce_compiling(announce):
        while True:
            item, threads = connection.recv()
            connection.send(cut_item(item, threads))


class _Worker:
    def __init__(self) -> None:
        self.connection, theirs = _SPAWN.Pipe()
        self.process = _SPAWN.Process(target=_serve, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def give(self, item: Item, threads: int) -> None:
        # If the worker is dead, reading its answer finds that out.
        with suppress(ConnectionError):
            self.connection.send((item, threads))

    def stop(self) -> int | None:
        """End the process, and return its exit code."""
        self.process.kill()
        self.process.join()
        self.connection.close()
        return self.process.exitcode


def cut_locally(
    needs: list[tuple[Item, float]], budget: Budget, on_compiling: Callable[[], None]
) -> Generator[Record]:
    """Cut each item, whose need of memory is given, and yield records as they finish."""
    # Largest first, so that no large photo is left running alone at the end.
    waiting = deque(sorted(needs, key=lambda pair: -pair[1]))
    idle: list[_Worker] = []
    busy: dict[_Worker, tuple[Item, float]] = {}
    try:
        while waiting or busy:
            while waiting and budget.admits(waiting[0][1], [need for _, need in busy.values()]):
                worker = idle.pop() if idle else _Worker()
                if worker.process.exitcode is not None:
                    worker.stop()
                    worker = _Worker()
                item, need = busy[worker] = waiting.popleft()
                worker.give(item, budget.threads_for(need, len(waiting) + len(busy)))
            ready = wait([worker.connection for worker in busy])
            for worker in [worker for worker in busy if worker.connection in ready]:
                try:
                    answer = worker.connection.recv()
                except (EOFError, ConnectionError):
                    yield failure(
                        busy.pop(worker)[0].name,
                        f"Its worker died (exit code {worker.stop()}), perhaps for want of memory. "
                        "Run the batch again, with a smaller --memory if this recurs.",
                    )
                    continue
                if answer == _COMPILING:
                    on_compiling()
                    continue
                del busy[worker]
                idle.append(worker)
                yield answer
    finally:
        for worker in (*idle, *busy):
            worker.stop()
