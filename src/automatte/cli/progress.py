"""Progress and notices, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import click

COMPILING_NOTICE = "Compiling on first use. This takes a while, and is kept for later runs."


def say(message: str) -> None:
    """Print a line on standard error, above the progress bar if there is one."""
    click.echo(message, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Give a function of a stage's name and the fraction done. Only a terminal shows the bar."""
    if not sys.stderr.isatty():
        yield lambda stage, fraction: None
        return

    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda stage, fraction: bar.update(task, description=stage, completed=fraction)


def compile_notice() -> Callable[[], None]:
    """Give a function that says, the first time only, that kernels are being compiled."""
    return cache(lambda: say(COMPILING_NOTICE))


@contextmanager
def matting_progress() -> Iterator[Callable[[str, float], None]]:
    """As `progress_bar`, for the library's `progress=`, with notices of one-off waits."""
    from automatte.models.download import DOWNLOADING
    from automatte.numerics.kernel import announce_compiling

    notice, say_once = compile_notice(), cache(say)
    with progress_bar() as show, announce_compiling(notice):

        def tell(stage: str, fraction: float) -> None:
            if stage.startswith(DOWNLOADING):
                say_once(f"{stage}. Ctrl-C cancels.")
            show(stage, fraction)

        yield tell
