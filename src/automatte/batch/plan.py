"""Everything that is settled before the first photo of a batch is cut."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from automatte.batch.budget import memory_needed
from automatte.batch.item import Item, failure
from automatte.batch.pairing import pair
from automatte.batch.receipt import STATE_FOLDER, is_older
from automatte.batch.task import Task
from automatte.errors import InputError
from automatte.files import image_size
from automatte.report.records import Record
from automatte.settings import Settings

RESULTS = "results.jsonl"
SHEET = "contact-sheet.html"


@dataclass
class Plan:
    todo: list[tuple[Item, float]] = field(default_factory=list)
    """Each photo to cut, with the memory that it needs."""
    settled: list[Record] = field(default_factory=list)
    """The records of photos that are up to date, or cannot be cut."""
    unused: list[Path] = field(default_factory=list)
    """Hints that have no photo."""
    unchanged: list[Item] = field(default_factory=list)
    folders: set[Path] = field(default_factory=set)
    """Every folder that gets an output."""


def _check_folders(inputs: list[Path], outputs: list[Path]) -> None:
    for folder in inputs:
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}. For one photo, use `automatte cut`.")
    for folder in outputs:
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file. Give a folder for the outputs.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(
                f"The folder {nearest} is not writable. Choose another for the outputs."
            )
    named = [*{each.resolve() for each in inputs}, *(each.resolve() for each in outputs)]
    folder, uses = Counter(named).most_common(1)[0]
    if uses > 1:
        raise InputError(f"{folder} is named twice. Outputs each need a folder of their own.")


def make_plan(
    photos: Path,
    hints: Mapping[str, Path],
    outputs: Mapping[str, Path],
    suffix: str,
    settings: Settings,
    force: bool,
    redo_older: bool = False,
) -> Plan:
    """Decide what to do with each photo. `hints` and `outputs` give a folder for each kind."""
    _check_folders([photos, *hints.values()], [*outputs.values()])
    settings.output().format_for(suffix)
    folder = outputs["cutout"]
    if not force and not (folder / STATE_FOLDER).is_dir():
        for path in (folder / RESULTS, folder / SHEET):
            if os.path.lexists(path):
                raise InputError(f"{path} exists. Move it, or give --force to replace it.")
    if (folder / STATE_FOLDER).is_symlink():
        raise InputError(f"{folder / STATE_FOLDER} is a link, and must be the batch's own folder.")
    pairing = pair(photos, hints, outputs.values())

    suffixes = {"cutout": suffix, "alpha": ".png", "report": ".html"}
    tasks = {
        name: Task(
            photos / name,
            hint_files,
            {kind: root / name.with_suffix(suffixes[kind]) for kind, root in outputs.items()},
            settings,
        )
        for name, hint_files in pairing.hints.items()
    }
    written = [path for task in tasks.values() for path in task.outputs.values()]
    uses = Counter(path.resolve() for path in (*pairing.inputs, *written, folder / SHEET))

    with_models = settings.names_models or not hints
    plan = Plan(unused=pairing.unused, folders={path.parent for path in written})
    plan.settled = [failure(name.as_posix(), why) for name, why in pairing.problems.items()]
    for name, task in tasks.items():
        item = Item(name.as_posix(), task, folder, force)
        try:
            for path in task.outputs.values():
                if uses[path.resolve()] > 1:
                    raise InputError(f"{path} is also an input or another output. Move the folder.")
            record = item.earlier_record()
            if record and not (redo_older and is_older(record["release"])):
                plan.settled.append(record)
                plan.unchanged.append(item)
            else:
                height, width = image_size(task.image)
                plan.todo.append((item, memory_needed(height * width, with_models)))
        except (InputError, OSError) as error:
            plan.settled.append(failure(item.name, error))
    return plan
