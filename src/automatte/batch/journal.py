"""What a batch leaves for people and programs to read: JSON lines and a contact sheet."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from automatte.batch.item import STATE_FOLDER, state_file
from automatte.batch.plan import RESULTS, SHEET
from automatte.files import write_atomically
from automatte.report.pages import render_page
from automatte.report.records import Record, to_json


def _link(target: str, folder: Path) -> str:
    return quote(os.fsencode(Path(os.path.relpath(target, folder)).as_posix()))


def _contact_sheet(records: list[Record], folder: Path) -> bytes:
    cards = [
        {
            **record,
            "link": _link(record.get("report") or record["cutout"], folder),
            "thumbnail": state_file(record["name"], ".webp").as_posix(),
        }
        for record in records
        if record["status"] != "failed"
    ]
    return render_page(
        "contact-sheet.html",
        cards=sorted(cards, key=lambda card: -card["doubt"]),
        failures=[record for record in records if record["status"] == "failed"],
    )


@contextmanager
def journal(folder: Path) -> Iterator[Callable[[Record], None]]:
    """Give a function that adds a photo's line at once. The sheet follows, even after Ctrl-C."""
    (folder / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
    write_atomically(folder / RESULTS, b"")
    records = []
    with (folder / RESULTS).open("a", buffering=1, encoding="ascii") as lines:

        def add(record: Record) -> None:
            records.append(record)
            lines.write(to_json(record) + "\n")

        try:
            yield add
        finally:
            records.sort(key=lambda record: record["name"])
            write_atomically(folder / SHEET, _contact_sheet(records, folder))
