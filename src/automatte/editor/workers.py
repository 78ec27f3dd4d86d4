"""Runs work off the event loop, and calls it off when the page stops waiting for it."""

import asyncio
import json
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.types import ASGIApp, Receive, Scope, Send

from automatte import session
from automatte.editor import strokes
from automatte.editor.refusals import explain
from automatte.numerics.kernel import announce_compiling
from automatte.numerics.threads import cancellable, checkpoint

Value = TypeVar("Value")

_SOLVES = 2


class Workers:
    """Separate lanes, so that a preview never queues behind a full-size solve.

    Their width bounds the memory of the work in progress.
    """

    def __init__(self) -> None:
        self.previews = ThreadPoolExecutor(2)
        self.pictures = ThreadPoolExecutor(2)
        self.solves = ThreadPoolExecutor(_SOLVES)
        self.downloads = ThreadPoolExecutor(1)
        self.disk = ThreadPoolExecutor(1)
        self.compiling: bool | None = False
        """`None` while it is not yet known whether the kernels are all in the cache."""
        self._stopping = threading.Event()
        self._solving = 0

    def stop(self) -> None:
        self._stopping.set()

    def warm_up(self) -> None:
        """Compile or load every kernel in the background."""

        def compile_all() -> None:
            try:
                with (
                    cancellable(self._stopping),
                    announce_compiling(lambda: setattr(self, "compiling", True)),
                ):
                    strokes.compile_kernel()
                    session.compile_kernels()
            except Exception as error:
                explain(error)
            finally:
                self.compiling = False

        self.compiling = None
        threading.Thread(target=compile_all).start()

    async def run(
        self, lane: ThreadPoolExecutor, work: Callable[[], Value], receive: Receive
    ) -> Value:
        """Return `work()`, or raise `CancelledError` if the client leaves. Read the body first."""
        abandoned = threading.Event()

        def attempt() -> Value:
            with cancellable(abandoned), cancellable(self._stopping):
                # A draft is written even if its page has just closed.
                if lane is not self.disk:
                    checkpoint()
                return work()

        async def watch() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            abandoned.set()

        watcher = asyncio.create_task(watch())
        try:
            return await asyncio.wrap_future(lane.submit(attempt))
        finally:
            watcher.cancel()

    def stream(
        self, lane: ThreadPoolExecutor, work: Callable[[session.Progress], dict[str, Any]]
    ) -> ASGIApp:
        """A response with a line of JSON for each step of `work`, and one for its outcome."""

        async def respond(_: Scope, receive: Receive, send: Send) -> None:
            loop = asyncio.get_running_loop()
            events: asyncio.Queue[dict[str, Any]] = asyncio.Queue()

            def tell(stage: str, fraction: float) -> None:
                step = {"stage": stage, "fraction": float(fraction)}
                loop.call_soon_threadsafe(events.put_nowait, step)

            async def produce() -> None:
                if lane is self.solves and self._solving >= _SOLVES:
                    tell("Waiting for other work to finish", 0)
                self._solving += lane is self.solves
                try:
                    outcome = await self.run(lane, lambda: work(tell), receive)
                    events.put_nowait({"done": outcome})
                except Exception as error:
                    events.put_nowait({"failed": explain(error)[0]})
                finally:
                    self._solving -= lane is self.solves

            headers = [(b"content-type", b"application/x-ndjson")]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            producer, more = asyncio.create_task(produce()), True
            while more:
                event = await events.get()
                more, line = "stage" in event, f"{json.dumps(event)}\n".encode()
                await send({"type": "http.response.body", "body": line, "more_body": more})
            await producer

        return respond
