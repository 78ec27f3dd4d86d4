"""One photo of a batch: whether it needs cutting, and the work that a worker does on it."""

import hashlib
import json
import os
import time
from dataclasses import dataclass, replace
from pathlib import Path

from automatte import __version__
from automatte.batch.receipt import Receipt, file_digest, places_of, state_file
from automatte.batch.task import Task, summary
from automatte.errors import InputError
from automatte.files import encode_thumbnail, write_atomically
from automatte.numerics.threads import set_threads
from automatte.report.pictures import SMALL_SIDE
from automatte.report.records import Record, to_json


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

    def _record(self, status: str, receipt: Receipt) -> Record:
        details = {**self.task.paths(), **receipt.summary, "release": receipt.release}
        return {"name": self.name, "status": status, "error": None, **details}

    def earlier_record(self) -> Record | None:
        """The record of an earlier run, if its outputs are all there and still right."""
        receipt = Receipt.load(self._receipt_path)
        outputs = self.task.outputs
        if (
            outputs.keys() <= receipt.outputs.keys()
            and all(file_digest(path) == receipt.outputs[kind] for kind, path in outputs.items())
            and receipt.made_from == self._made_from()
        ):
            return self._record("unchanged", receipt)
        return None

    def note_place(self) -> None:
        """Record where an unchanged photo is now, since its folder may have moved."""
        receipt, places = Receipt.load(self._receipt_path), places_of(self.task.image, self.folder)
        if receipt.places != places:
            replace(receipt, places=places).save(self._receipt_path)

    def _replaceable(self, receipt: Receipt, same_photo: bool) -> list[str]:
        """The kinds of output that have a file to replace. Refuse if it is not this photo's."""
        there = {kind: path for kind, path in self.task.outputs.items() if os.path.lexists(path)}
        for path in there.values():
            if self.force or not path.lstat().st_size:
                continue
            if file_digest(path) not in receipt.ever_written:
                raise InputError(
                    f"{path} was not written by this batch, or has been edited since. "
                    "Move it, or give --force to replace it."
                )
            if not same_photo:
                where = f" ({receipt.places[0]})" if receipt.places else ""
                raise InputError(
                    f"{path} was made from another photo of this name{where}. "
                    "Choose another output folder, or give --force to replace it."
                )
        return [*there]

    def cut(self) -> Record:
        started = time.perf_counter()
        earlier, places = Receipt.load(self._receipt_path), places_of(self.task.image, self.folder)
        # Taken first, so that an input that changes during the cut is seen to have changed.
        made_from = self._made_from()
        same_photo = not {*places}.isdisjoint(earlier.places) or (
            made_from["inputs"]["image"] == earlier.made_from.get("inputs", {}).get("image")
        )
        self._replaceable(earlier, same_photo)
        for path in self.task.outputs.values():
            path.parent.mkdir(parents=True, exist_ok=True)
        self.task.check(force=True)
        result, contents = self.task.cut()
        thumbnail, (height, width) = encode_thumbnail(contents["cutout"], SMALL_SIDE)
        details = summary(result, time.perf_counter() - started) | {"cutout_size": [width, height]}
        digests = {kind: hashlib.sha256(data).hexdigest() for kind, data in contents.items()}

        # Again, for a file that has appeared or been edited during the cut.
        replaceable = self._replaceable(earlier, same_photo)
        write_atomically(self.folder / state_file(self.name, ".webp"), thumbnail, follow_link=False)
        ever_written = sorted({*(earlier.ever_written if same_photo else ()), *digests.values()})
        receipt = Receipt(made_from, digests, ever_written, details, places, __version__)
        receipt.save(self._receipt_path)
        self.task.write(contents, replaceable, follow_links=False)
        return self._record("done", receipt)


def cut_item(item: Item, threads: int | None) -> Record:
    """Cut one photo and return its record. Whatever goes wrong, the batch must go on."""
    set_threads(threads)
    try:
        return item.cut()
    except Exception as error:
        return failure(item.name, error)
