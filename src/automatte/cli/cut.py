"""`automatte cut`."""

import sys
import time
from pathlib import Path
from typing import Any

import click

from automatte.cli import options
from automatte.cli.exits import interruptible
from automatte.cli.options import STREAM
from automatte.cli.progress import matting_progress, say
from automatte.cli.startup import load_library
from automatte.errors import InputError
from automatte.models.semantic import require_extra
from automatte.report.records import to_json, trial_record
from automatte.settings import Settings


def _check_standard_output(outputs: dict[str, Path], as_json: bool) -> None:
    streamed = list(outputs.values()).count(STREAM)
    if streamed + as_json > 1:
        raise InputError(
            "Standard output can carry only one of -o, --alpha, --report and --json. "
            "Name a file for the others."
        )
    if streamed and sys.stdout.isatty():
        raise InputError("Standard output is a terminal. Redirect it, or name a file with -o.")


@click.command()
@click.argument("image", type=options.FILE)
@options.hints
@options.prompts
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    metavar="FILE",
    help="Write the cut-out here.  [default: NAME-cutout.png, beside the photo]",
)
@click.option("--alpha", type=options.FILE, metavar="FILE", help="Write the matte here.")
@click.option("--report", type=options.FILE, metavar="FILE.html", help="Write a page to look at.")
@options.force
@options.settings
@options.threads
@options.as_json
def cut(
    image: Path,
    strokes: Path | None,
    trimap: Path | None,
    mask: Path | None,
    box: tuple[float, ...] | None,
    keep: tuple[tuple[float, float], ...],
    remove: tuple[tuple[float, float], ...],
    output: Path | None,
    alpha: Path | None,
    report: Path | None,
    force: bool,
    threads: int | None,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Cut the subject out of a photo.

    Give strokes, a trimap or a mask. Strokes may also correct either of the others.
    With the semantic extra, give no hint at all, or a box or clicks.
    A file named - is standard input or output.
    """
    started = time.perf_counter()
    settings = Settings(**chosen)
    hints = options.given(strokes=strokes, trimap=trimap, mask=mask)
    if not hints:
        require_extra()
    wants_cutout = settings.background is not None or settings.despill or settings.quality
    if output is None and (alpha is None or wants_cutout):
        output = STREAM if image == STREAM else image.parent / f"{image.stem}-cutout.png"
    outputs = options.given(cutout=output, alpha=alpha, report=report)
    options.check_standard_input(image, *hints.values())
    _check_standard_output(outputs, as_json)

    load_library(threads)
    from automatte.batch.task import Task, failed_trials, summary
    from automatte.files import remove_leftovers_beside
    from automatte.hints import Prompts

    task = Task(image, hints, outputs, settings.checked(), Prompts(box, keep, remove))
    task.check(force)
    with matting_progress() as progress:
        result, contents = interruptible(lambda: task.cut(progress))
    for path in outputs.values():
        remove_leftovers_beside(path)
    task.write(contents, replaceable=outputs if force else ())

    if warning := failed_trials(result):
        say(f"Warning: {warning}")
    if as_json:
        details = summary(result, time.perf_counter() - started)
        trials = [trial_record(trial) for trial in result.trials]
        winners = {key: trial_record(result.winner(key)) for key in ("auto", "cc", "mi")}
        click.echo(to_json({**task.paths(), **details, "winners": winners, "trials": trials}))
    elif written := [click.format_filename(path) for path in outputs.values() if path != STREAM]:
        say(f"Wrote {', '.join(written)}")
