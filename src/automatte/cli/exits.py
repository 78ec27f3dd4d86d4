"""How a command ends when something goes wrong: one message and an exit status."""

import glob
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

import click

from automatte.errors import InputError

Value = TypeVar("Value")


class BadInput(click.ClickException):
    exit_code = 2


class _AbandonedError(BaseException):
    """Ctrl-C came while another thread was at work."""


def _expanded(argument: str) -> list[str]:
    """What a Unix shell would have made of an argument. Brackets are part of many file names."""
    argument = os.path.expanduser(argument)  # noqa: PTH111
    if "*" not in argument and "?" not in argument:
        return [argument]
    return sorted(glob.glob(argument.replace("[", "[[]"))) or [argument]  # noqa: PTH207


class ReportingGroup(click.Group):
    """Turns the failures that are not bugs into messages."""

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        # Left to itself on Windows, Click takes photo[1].jpg to mean photo1.jpg.
        if args is None and sys.platform == "win32":
            args = [word for argument in sys.argv[1:] for word in _expanded(argument)]
        return super().main(args, *more, **options)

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
