"""Taking an output folder for one run, and bringing what it remembers up to date."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from automatte.batch.plan import RESULTS, Plan
from automatte.batch.receipt import STATE_FOLDER, Receipt, places_of, state_file
from automatte.errors import InputError
from automatte.files.output import remove_leftovers


@contextmanager
def claim(folder: Path, plan: Plan) -> Iterator[None]:
    """Keep other batches out. The system drops the lock if this one is killed."""
    state = folder / STATE_FOLDER
    state.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(state / "lock", blocking=False).acquire()
    except Timeout:
        raise InputError(
            f"Another batch is writing to {folder}. Wait for it, or choose another folder."
        ) from None
    with held:
        for each in {folder, state, *plan.folders}:
            remove_leftovers(each)
        _place_old_receipts(folder)
        for item in plan.unchanged:
            item.note_place()
        yield


def _place_old_receipts(folder: Path) -> None:
    """A receipt of version 1 does not say where its photo was, but that run's results do."""
    results = folder / RESULTS
    for line in results.read_bytes().splitlines() if results.is_file() else ():
        # A failed photo's line has no image, and a kill may have cut the last one short.
        with suppress(ValueError, KeyError, TypeError):
            record = json.loads(line)
            if "release" in record:
                return
            path, photo = folder / state_file(record["name"], ".json"), Path(record["image"])
            receipt = Receipt.load(path)
            if receipt.outputs and not receipt.places:
                # The way between them is that of the time, as both may have moved since.
                then = Path(record["cutout"]).parents[len(Path(record["name"]).parts) - 1]
                replace(receipt, places=places_of(photo, then)).save(path)
