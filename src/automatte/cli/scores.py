"""`automatte rank` and `automatte compare`, which measure mattes made by any tool."""

from dataclasses import asdict
from pathlib import Path

import click

from automatte.cli import options
from automatte.cli.exits import interruptible
from automatte.cli.progress import matting_progress
from automatte.cli.startup import load_library
from automatte.report.records import scores_record, to_json


@click.command()
@click.argument("image", type=options.FILE)
@click.argument("mattes", type=options.FILE, nargs=-1, required=True, metavar="MATTE...")
@options.hints
@options.stroke_colours
@options.criterion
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
    threads: int | None,
    as_json: bool,
) -> None:
    """Order mattes of one photo, best first.

    A matte is a grey image or a cut-out with transparency. Hints, if you have them, help the judge.
    """
    options.check_standard_input(image, *mattes, strokes, trimap, mask)
    load_library(threads)
    from automatte.mattes import rank

    with matting_progress() as progress:
        progress("Judging", 0)
        ranked = interruptible(
            lambda: rank(
                image,
                mattes,
                strokes=strokes,
                trimap=trimap,
                mask=mask,
                criterion=criterion,
                stroke_colours=stroke_colours,
            )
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
@options.as_json
def compare(matte: Path, truth: Path, trimap: Path | None, as_json: bool) -> None:
    """Measure a matte's errors against the true matte."""
    options.check_standard_input(matte, truth, trimap)
    from automatte.mattes import compare

    errors = asdict(interruptible(lambda: compare(matte, truth, trimap)))
    if as_json:
        click.echo(to_json(errors))
        return
    for name, value in errors.items():
        click.echo(f"{name:<13}{value:.6g}")
