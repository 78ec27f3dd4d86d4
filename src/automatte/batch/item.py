"""One photo of a batch: whether it needs cutting, and the work that a worker does on it."""

import hashlib
import json
import os
import time
from dataclasses import dataclass
from pathlib import Path

from automatte.batch.receipt import Receipt, file_digest
from automatte.batch.task import Task, summary
from automatte.errors import InputError
from automatte.files import write_atomically
from automatte.numerics.threads import set_threads
from automatte.report.pictures import thumbnail
from automatte.report.records import Record, to_json

STATE_FOLDER = ".automatte"


def state_file(name: str, suffix: str) -> Path:
    """Where a photo's receipt or thumbnail is kept, below the output folder."""
    return Path(STATE_FOLDER, hashlib.sha256(os.fsencode(name)).hexdigest()[:32] + suffix)


def failure(name: str, error: BaseException | str) -> Record:
    """The record of a photo that was not cut."""
    plain = isinstance(error, str | InputError | OSError)
    message = str(error) if plain else f"{type(error).__name__}: {error}"
    return {"name": name, "status": "failed", "error": message}


@dataclass(frozen=True)
class Item:
    name: str
    """The photo's path below the folder of photos."""
    task: Task
    folder: Path
    """The batch's output folder."""
    force: bool

    @property
    def _receipt_path(self) -> Path:
        return self.folder / state_file(self.name, ".json")

    def _made_from(self) -> Record:
        """All that decides the outputs. Files count by content, so the folders may move."""
        inputs = {kind: file_digest(path) for kind, path in self.task.inputs().items()}
        options = {key: v for key, v in self.task.settings.chosen().items() if key not in inputs}
        made_from: Record = json.loads(to_json({"inputs": inputs, "options": options}))
        return made_from

    def _record(self, status: str, details: Record) -> Record:
        return {"name": self.name, "status": status, "error": None, **self.task.paths(), **details}

    def earlier_record(self) -> Record | None:
        """The record of an earlier run, if its outputs are all there and still right."""
        receipt = Receipt.load(self._receipt_path)
        outputs = self.task.outputs
        if (
            outputs.keys() <= receipt.outputs.keys()
            and all(file_digest(path) == receipt.outputs[kind] for kind, path in outputs.items())
            and receipt.made_from == self._made_from()
        ):
            return self._record("unchanged", receipt.summary)
        return None

    def _check_ownership(self, receipt: Receipt) -> None:
        for path in self.task.outputs.values():
            at_risk = not self.force and path.is_file() and path.stat().st_size > 0
            if at_risk and file_digest(path) not in receipt.ever_written:
                raise InputError(
                    f"{path} was not written by this batch, or has been edited since. "
                    "Move it, or give --force to replace it."
                )

    def cut(self) -> Record:
        started = time.perf_counter()
        earlier = Receipt.load(self._receipt_path)
        # Taken first, so that an input that changes during the cut is seen to have changed.
        made_from = self._made_from()
        self._check_ownership(earlier)
        for path in self.task.outputs.values():
            path.parent.mkdir(parents=True, exist_ok=True)
        self.task.check(force=True)
        result, contents = self.task.cut()

        digests = {kind: hashlib.sha256(data).hexdigest() for kind, data in contents.items()}
        details = summary(result, time.perf_counter() - started)
        write_atomically(self.folder / state_file(self.name, ".webp"), thumbnail(result))
        ever_written = sorted({*earlier.ever_written, *digests.values()})
        Receipt(made_from, digests, ever_written, details).save(self._receipt_path)
        self.task.write(contents)
        return self._record("done", details)


def cut_item(item: Item, threads: int | None) -> Record:
    """Cut one photo and return its record. Whatever goes wrong, the batch must go on."""
    set_threads(threads)
    try:
        return item.cut()
    except Exception as error:
        return failure(item.name, error)
