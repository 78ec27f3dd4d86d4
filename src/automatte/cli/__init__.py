"""The `automatte` command.

Each subcommand imports the library only when it runs, so that `--help` is quick.
"""

import click

from automatte import __version__
from automatte.cli.batch import batch
from automatte.cli.compile import compile_ahead
from automatte.cli.cut import cut
from automatte.cli.edit import edit
from automatte.cli.exits import ReportingGroup
from automatte.cli.scores import compare, rank, score


@click.group(
    cls=ReportingGroup,
    commands=[cut, edit, batch, score, rank, compare, compile_ahead],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="automatte")
def main() -> None:
    """Cut a subject out of a photo, hair and all."""
