"""`automatte score`, `rank` and `compare`, which measure mattes made by any tool."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from automatte.cli import options
from automatte.cli.exits import interruptible
from automatte.cli.progress import matting_progress, say
from automatte.cli.startup import load_library
from automatte.errors import InputError
from automatte.report.records import error_in_words, scores_record, to_json

if TYPE_CHECKING:
    from automatte.batch.survey import Step
    from automatte.report.worst_first import WorstFirst

_report = click.option(
    "--report", type=options.FILE, metavar="FILE", help="For folders: write a page, worst first."
)


@click.command()
@click.argument("image", type=options.FILE)
@click.argument("matte", type=options.FILE)
@click.option(
    "--map", "map_", type=options.FILE, metavar="FILE", help="Write each pixel's predicted error."
)
@options.force
@options.threads
@options.as_json
def score(
    image: Path, matte: Path, map_: Path | None, force: bool, threads: int | None, as_json: bool
) -> None:
    """Predict a matte's error, with no ground truth."""
    options.check_standard_input(image, matte)
    load_library(threads)
    from automatte import files
    from automatte.mattes import Assessor
    from automatte.numerics.resample import resize

    if map_ == options.STREAM:
        raise InputError("The score goes to standard output, so --map needs a file.")
    if map_:
        files.OutputOptions().format_for(map_.suffix, matte=True)
        files.check_destination(map_, inputs=[image, matte], force=force)
    with matting_progress() as progress:
        progress("Judging", 0)
        photo = files.read_photo(image)
        scores, errors = interruptible(lambda: Assessor(photo).assess(matte))
    if map_:
        data = files.encode_matte(
            photo, resize(errors, photo.shape), map_.suffix, files.OutputOptions()
        )
        files.write_atomically(map_, data, replace=force)
    if as_json:
        paths = options.given(image=image, matte=matte, map=map_)
        click.echo(
            to_json(
                {kind: str(path) for kind, path in paths.items()}
                | {"scores": scores_record(scores)}
            )
        )
        return
    auto = scores.auto or 0
    pixels = -auto * photo.shape[0] * photo.shape[1]
    click.echo(f"Predicted mean error: {error_in_words(auto)}. Lower is better.")
    click.echo(f"That is as much as {pixels:,.0f} wholly wrong pixels.")


@click.command()
@click.argument("image", type=options.FILE)
@click.argument("mattes", type=options.FILE, nargs=-1, required=True, metavar="MATTE...")
@options.hints
@options.stroke_colours
@options.criterion
@_report
@options.force
@options.threads
@options.as_json
def rank(
    image: Path,
    mattes: tuple[Path, ...],
    strokes: Path | None,
    trimap: Path | None,
    mask: Path | None,
    stroke_colours: str | None,
    criterion: str,
    report: Path | None,
    force: bool,
    threads: int | None,
    as_json: bool,
) -> None:
    """Order mattes of one photo, or find the worst mattes of a folder of photos.

    A matte is a grey image or a cut-out with transparency. Hints, if you have them, help the judge.
    If IMAGE is a folder, so is every other input, and files are paired as in a batch.
    """
    hints = options.given(strokes=strokes, trimap=trimap, mask=mask)
    options.check_standard_input(image, *mattes, *hints.values())
    load_library(threads)
    if _are_folders([image, *mattes, *hints.values()], report, force):
        from automatte.batch.survey import ranking
        from automatte.report.worst_first import WorstFirst

        if criterion != "auto" and not as_json:
            raise InputError(
                "CC and MI order only one photo's mattes. Add --json to see that order."
            )
        sheet = WorstFirst(
            "Predicted errors",
            "The worst come first. Red is where the judge expects error.",
            report is not None,
        )
        steps = ranking(image, mattes, hints, criterion, stroke_colours, sheet)
        _survey(steps, sheet, report, force, as_json)
        return
    from automatte.mattes import rank

    with matting_progress() as progress:
        progress("Judging", 0)
        ranked = interruptible(
            lambda: rank(image, mattes, criterion=criterion, stroke_colours=stroke_colours, **hints)
        )
    rows = [(mattes[entry.index], scores_record(entry.scores)) for entry in ranked]
    if as_json:
        click.echo(to_json([{"matte": str(matte), "scores": scores} for matte, scores in rows]))
        return
    click.echo(f"{'rank':>4} {'auto':>9} {'cc':>9} {'mi':>9}  matte")
    for place, (matte, scores) in enumerate(rows, 1):
        values = (scores[key] for key in ("auto", "cc", "mi"))
        cells = " ".join(f"{'-':>9}" if value is None else f"{value:9.4f}" for value in values)
        click.echo(f"{place:4} {cells}  {click.format_filename(matte)}")


@click.command()
@click.argument("matte", type=options.FILE)
@click.argument("truth", type=options.FILE)
@click.option(
    "--trimap", type=options.FILE, metavar="FILE", help="Measure only in its unknown region."
)
@_report
@options.force
@options.as_json
def compare(
    matte: Path, truth: Path, trimap: Path | None, report: Path | None, force: bool, as_json: bool
) -> None:
    """Measure a matte's errors against the true matte, or those of a folder of mattes."""
    options.check_standard_input(matte, truth, trimap)
    if _are_folders([matte, truth, *filter(None, [trimap])], report, force):
        from automatte.batch.survey import comparing
        from automatte.report.worst_first import WorstFirst

        sheet = WorstFirst(
            "Errors",
            "The worst come first. Red is the error, over the true matte.",
            report is not None,
        )
        _survey(comparing(matte, truth, trimap, sheet), sheet, report, force, as_json)
        return
    from automatte.mattes import compare

    errors = asdict(interruptible(lambda: compare(matte, truth, trimap)))
    if as_json:
        click.echo(to_json(errors))
        return
    for name, value in errors.items():
        click.echo(f"{name:<13}{value:.6g}")


def _are_folders(inputs: list[Path], report: Path | None, force: bool) -> bool:
    """Whether the inputs are folders. Refuses a mixture, and a report that cannot be written."""
    from automatte.files import check_destination

    if not inputs[0].is_dir():
        if report:
            raise InputError(f"--report is for folders, and {inputs[0]} is not one.")
        return False
    if lone := next((path for path in inputs if not path.is_dir()), None):
        raise InputError(
            f"{inputs[0]} is a folder, but {lone} is not. Give only folders, or only files."
        )
    if report:
        if report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"--report {report} is to be a web page. End it with .html.")
        check_destination(report, force=force)
    return True


def _survey(
    steps: "list[Step]", sheet: "WorstFirst", report: Path | None, force: bool, as_json: bool
) -> None:
    """Print a JSON line for each photo as it is done, or else a list at the end."""
    from automatte.files import write_atomically

    with matting_progress() as progress:
        for done, step in enumerate(steps):
            progress(f"{done} of {len(steps)}", done / len(steps))
            record = interruptible(step)
            if as_json:
                click.echo(to_json(record), file=sys.stdout)
            if record["error"]:
                say(f"Failed: {record['name']}: {record['error']}")
    if not as_json:
        for row in sheet.rows():
            click.echo(f"{row.figure}  {click.format_filename(row.name)}")
    if report:
        write_atomically(report, sheet.page(), replace=force)
    if sheet.failures:
        sys.exit(1)
