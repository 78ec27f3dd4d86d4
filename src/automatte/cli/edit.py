"""`automatte edit`."""

from pathlib import Path

import click

from automatte.cli import options
from automatte.cli.startup import load_library


@click.command()
@click.argument("image", type=options.FILE, required=False)
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="The port to listen on, on loopback."
)
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@options.threads
def edit(image: Path | None, port: int | None, no_browser: bool, threads: int | None) -> None:
    """Paint strokes in the browser and watch the cut-out appear."""
    load_library(threads)
    from automatte import editor

    editor.serve(image, port, not no_browser)
