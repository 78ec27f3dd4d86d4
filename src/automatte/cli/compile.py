"""`automatte compile`."""

from typing import Any

import click

from automatte.cli.exits import interruptible
from automatte.cli.progress import say


def _nothing() -> None:
    """A kernel whose cache shows whether any can be kept."""


@click.command("compile")
def compile_ahead() -> None:
    """Compile everything now, so that no later run has to.

    Use it when building a container image. NUMBA_CACHE_DIR says where the code is kept.
    """
    from automatte.numerics.kernel import cache_failures, kernel
    from automatte.session import compile_kernels

    probe: Any = kernel(_nothing)
    if probe.stats.cache_path is None:
        raise click.ClickException(
            "No folder is writable, so compiled code cannot be kept. Name one in NUMBA_CACHE_DIR."
        )
    say("Compiling whatever is not compiled yet. This may take a minute or two.")
    interruptible(compile_kernels)
    if cache_failures:
        raise click.ClickException(f"Compiled code could not be kept: {cache_failures[0]}")
    say("Everything is compiled.")
