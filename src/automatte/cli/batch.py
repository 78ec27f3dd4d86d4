"""`automatte batch`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from automatte.cli import options
from automatte.cli.progress import compile_notice, matting_progress, progress_bar, say
from automatte.cli.startup import limit_native_threads
from automatte.errors import InputError
from automatte.report.records import Record, to_json
from automatte.settings import Settings

if TYPE_CHECKING:
    from automatte.batch.plan import Plan


def _folder(
    *names: str, help: str, required: bool = False
) -> Callable[[options.Command], options.Command]:
    return click.option(*names, type=options.FILE, metavar="DIR", help=help, required=required)


def _start(
    stack: ExitStack,
    plan: "Plan",
    scheduler: str | None,
    jobs: int | None,
    memory: float | None,
    threads: int | None,
) -> Iterator[Record]:
    """Give the records of the photos to cut. The workers stop when `stack` closes."""
    from automatte.batch import budget, cluster, local
    from automatte.numerics.threads import thread_count

    if scheduler is None:
        cores = thread_count()
        allowed = budget.default_memory() if memory is None else memory * 1e9
        limits = budget.Budget(jobs or cores, allowed, cores, threads)
        if plan.todo:
            limit_native_threads(
                limits.threads_for(max(need for _, need in plan.todo), len(plan.todo))
            )
        records = local.cut_locally(plan.todo, limits, compile_notice())
    else:
        client = stack.enter_context(cluster.connect(scheduler))
        if not client.nthreads():
            say("The scheduler has no workers yet. Waiting for some.")
        records = cluster.cut_on_cluster(
            client, [item for item, _ in plan.todo], jobs, threads or 1
        )
    return stack.enter_context(closing(records))


def _follow(plan: "Plan", records: Iterator[Record], folder: Path, as_json: bool) -> Counter[str]:
    """Record and show each photo's outcome, and count them."""
    from automatte.batch.claim import claim
    from automatte.batch.journal import journal
    from automatte.batch.receipt import is_older

    counts: Counter[str] = Counter()
    with claim(folder, plan), journal(folder, plan) as add, progress_bar() as show:

        def note(record: Record) -> None:
            add(record)
            counts[record["status"]] += 1
            counts["older"] += record["status"] == "unchanged" and is_older(record["release"])
            if as_json:
                click.echo(to_json(record), file=sys.stdout)
            if record["error"]:
                say(f"Failed: {record['name']}: {record['error']}")
            elif record["warning"]:
                say(f"Warning: {record['name']}: {record['warning']}")

        for path in plan.unused:
            say(f"Warning: {path} is unpaired: no photo has its name.")
        for record in plan.settled:
            note(record)
        total = len(plan.todo)
        say(f"{total} to cut, {counts['unchanged']} up to date, {counts['failed']} left out.")
        show(f"0 of {total}", 0)
        for finished, record in enumerate(records, 1):
            note(record)
            show(f"{finished} of {total}", finished / total)
            if not sys.stderr.isatty() and not record["error"]:
                say(f"[{finished}/{total}] {record['name']}")
    return counts


@click.command()
@click.argument("photos", type=options.FILE, metavar="IMAGES_DIR")
@_folder("--strokes", help="Strokes, named as the photos are.")
@_folder("--trimaps", help="Trimaps, named as the photos are.")
@_folder("--masks", help="Rough masks, named as the photos are.")
@_folder("-o", "--output", help="Write the cut-outs and the results here.", required=True)
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["png", "jpg", "webp", "avif", "tif"]),
    default="png",
    show_default=True,
    help="The cut-outs' format.",
)
@_folder("--alpha", help="Also write the mattes, here.")
@_folder("--report", help="Also write a page for each photo, here.")
@options.force
@click.option("--redo-older", is_flag=True, help="Cut again what an older release cut.")
@options.settings
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most photos to cut at once.  [default: one for each core]",
)
@click.option(
    "--memory",
    type=click.FloatRange(min=0, min_open=True),
    metavar="GB",
    help="The memory that they may use in all.  [default: most of what is free]",
)
@options.threads
@click.option("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster (the dask extra).")
@options.as_json
def batch(
    photos: Path,
    strokes: Path | None,
    trimaps: Path | None,
    masks: Path | None,
    output: Path,
    file_format: str,
    alpha: Path | None,
    report: Path | None,
    force: bool,
    redo_older: bool,
    jobs: int | None,
    memory: float | None,
    threads: int | None,
    scheduler: str | None,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Cut every photo in a folder.

    Photos and hints are paired by relative path and name, such as a.jpg with a.png or a_mask.png.
    Run it again to resume, or to redo the photos whose files or options have changed.
    With the semantic extra, no hints are needed.
    """
    settings = Settings(**chosen)
    hints = options.given(strokes=strokes, trimap=trimaps, mask=masks)
    outputs = options.given(cutout=output, alpha=alpha, report=report)
    if trimaps and masks:
        raise InputError("Give --trimaps or --masks, not both. --strokes may join either.")
    models = settings.models() if settings.names_models or not hints else None
    if scheduler is not None and memory is not None:
        raise InputError("--memory is for this machine. Limit a cluster's with --jobs instead.")

    from automatte.batch.plan import SHEET, make_plan

    # Workers on a cluster have another working folder.
    plan = make_plan(
        photos.absolute(),
        {kind: folder.absolute() for kind, folder in hints.items()},
        {kind: folder.absolute() for kind, folder in outputs.items()},
        f".{file_format}",
        settings.checked(),
        force,
        redo_older,
    )
    # Once and in sight, rather than by every worker. A cluster's workers fetch their own.
    if models and plan.todo and scheduler is None:
        from automatte.models.download import download

        with matting_progress() as progress:
            download(models, progress)
    with ExitStack() as stack:
        records = _start(stack, plan, scheduler, jobs, memory, threads)
        counts = _follow(plan, records, output, as_json)
    if counts["older"]:
        say(
            f"{counts['older']} of the unchanged cut-outs came from an older release, whose mattes "
            "differ. Give --redo-older to cut them again."
        )
    say(
        f"{counts['done']} cut, {counts['unchanged']} up to date, {counts['failed']} failed. "
        f"See {output / SHEET}"
    )
    if counts["failed"]:
        sys.exit(1)
