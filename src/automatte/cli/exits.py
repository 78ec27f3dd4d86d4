"""How a command ends when something goes wrong: one message and an exit status."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import click

from automatte.errors import InputError

Value = TypeVar("Value")


class BadInput(click.ClickException):
    exit_code = 2


class _AbandonedError(BaseException):
    """Ctrl-C came while another thread was at work."""


class ReportingGroup(click.Group):
    """Turns the failures that are not bugs into messages."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise BadInput(str(error)) from None
        except BrokenPipeError:
            raise  # Click ends quietly.
        except OSError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("There is not enough memory for this photo.") from None
        except _AbandonedError:
            click.echo("\nAborted!", err=True)
            os._exit(1)  # An ordinary exit would wait for the abandoned threads.


def interruptible(work: Callable[[], Value]) -> Value:
    """Return `work()`, which must write no output, or end the process at once on Ctrl-C.

    Python does not notice a signal inside a kernel or the compiler, so this thread only waits.
    """
    outcome: Future[Value] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run)
    try:
        thread.start()
        while thread.is_alive():
            thread.join(0.2)  # On Windows a wait without a timeout ignores Ctrl-C.
    except KeyboardInterrupt:
        raise _AbandonedError from None
    return outcome.result()
