"""What a batch leaves for people and programs to read: JSON lines and a contact sheet."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from automatte.batch.plan import RESULTS, SHEET, Plan
from automatte.batch.receipt import is_older, relative_path, state_file
from automatte.files import write_atomically
from automatte.report.pages import render_page
from automatte.report.records import Record, to_json


def _link(target: str, folder: Path) -> str:
    path = relative_path(Path(target), folder)
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))


def _write_sheet(records: list[Record], total: int, folder: Path) -> None:
    records = sorted(records, key=lambda record: record["name"])
    cards = [
        {
            **record,
            "link": _link(record.get("report") or record["cutout"], folder),
            "thumbnail": state_file(record["name"], ".webp").as_posix(),
        }
        for record in records
        if record["status"] != "failed"
    ]
    page = render_page(
        "contact-sheet.html",
        cards=sorted(cards, key=lambda card: -card["doubt"]),
        failures=[record for record in records if record["status"] == "failed"],
        older=sum(is_older(card["release"]) for card in cards),
        waiting=total - len(records),
    )
    write_atomically(folder / SHEET, page, follow_link=False)


@contextmanager
def journal(folder: Path, plan: Plan) -> Iterator[Callable[[Record], None]]:
    """Give a function that adds a photo's line at once. The sheet follows, even after Ctrl-C."""
    total = len(plan.settled) + len(plan.todo)
    # After a kill, an earlier run's sheet must not pass for this one's.
    _write_sheet(plan.settled, total, folder)
    write_atomically(folder / RESULTS, b"", follow_link=False)
    records = []
    with (folder / RESULTS).open("a", buffering=1, encoding="ascii") as lines:

        def add(record: Record) -> None:
            records.append(record)
            lines.write(to_json(record) + "\n")

        try:
            yield add
        finally:
            _write_sheet(records, total, folder)
