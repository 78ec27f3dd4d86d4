"""Edits on disk, so that strokes outlive the page and the server. docs/editor.md has the format."""

import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from automatte.editor.edit import Edit, Upload, well_formed
from automatte.editor.refusals import GoneError
from automatte.errors import InputError
from automatte.files import write_atomically

VERSION = 2
MOST_FILES = 10_000
MOST_BYTES = 1_000_000_000

_ID = re.compile(r"[0-9a-f-]{1,64}")


class Drafts:
    """A private folder with one draft for each photo and tab, and the hints they start from.

    No save loses a stroke: a draft that holds one which would go is first set aside, under a name
    that nothing writes to again.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def of_photo(self, photo_id: str) -> list[dict[str, Any]]:
        """Each draft's id, time of saving and summary, newest first and without repeats."""
        found: dict[object, dict[str, Any]] = {}
        for time, path, _ in self._newest_first(f"{_checked(photo_id)}.*.json"):
            try:
                edit = self._read_edit(path)
                key = json.dumps([edit.source["steps"], edit.source["start"]])
                summary = edit.summary()
            except InputError:
                key, summary = path.name, "Cannot be read"
            draft = {"id": path.stem.partition(".")[2], "saved": time, "summary": summary}
            found.setdefault(key, draft)
        return list(found.values())

    def read(self, photo_id: str, draft_id: str) -> Edit:
        return self._read_edit(self._draft_path(photo_id, draft_id))

    def write(self, photo_id: str, draft_id: str, edit: Edit) -> None:
        path = self._draft_path(photo_id, draft_id)
        with self._saving():
            for upload in edit.files():
                # A hint stays as fresh as the newest draft that needs it.
                if (hint := self._hint_path(upload)).exists():
                    hint.touch()
            if path.exists() and not self._can_replace(path, edit):
                path.rename(path.with_stem(f"{path.stem}-{secrets.token_hex(4)}"))
            self._write(path, json.dumps({"version": VERSION, "edit": edit.source}).encode())

    def read_hint(self, upload: Upload) -> bytes:
        missing = f"{upload.name} is no longer stored. Choose it again under Start from."
        return self._read(self._hint_path(upload), missing)

    def write_hint(self, upload: Upload, data: bytes) -> None:
        with self._saving():
            self._write(self._hint_path(upload), data)

    def _can_replace(self, path: Path, edit: Edit) -> bool:
        """Whether all that the draft holds is in `edit`, or in one that its tab has set aside."""
        with suppress(InputError):
            old = self._read_edit(path)
            return edit.holds(old) or any(
                self._read_edit(aside).holds(old)
                for _, aside, _ in self._newest_first(f"{path.stem}-*.json")
            )
        return False

    def _read_edit(self, path: Path) -> Edit:
        data = self._read(path, "Those strokes are no longer stored.")
        with well_formed(f"draft {path}"):
            stored = json.loads(data)
            if stored["version"] == 1:
                return Edit.read(_from_version_1(stored["edit"]))
            if stored["version"] == VERSION:
                return Edit.read(stored["edit"])
        raise InputError(f"A newer automatte saved the draft {path}. Upgrade to open it.")

    def _draft_path(self, photo_id: str, draft_id: str) -> Path:
        return self._folder / f"{_checked(photo_id)}.{_checked(draft_id)}.json"

    def _hint_path(self, upload: Upload) -> Path:
        return self._folder / f"{_checked(upload.id)}.hint"

    def _read(self, path: Path, missing: str) -> bytes:
        try:
            return path.read_bytes()
        except FileNotFoundError as error:
            raise GoneError(missing) from error

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise InputError(f"Cannot save a draft in {self._folder}: {error.strerror}.") from error

    def _write(self, path: Path, data: bytes) -> None:
        is_new = not path.exists()
        write_atomically(path, data)
        if not is_new:
            return
        total = 0
        for count, (_, old, size) in enumerate(self._newest_first("[0-9a-f]*"), 1):
            total += size
            if count > MOST_FILES or total > MOST_BYTES:
                old.unlink(missing_ok=True)

    def _newest_first(self, pattern: str) -> list[tuple[float, Path, int]]:
        """Times, paths and sizes. In a tie, a tab's draft sorts ahead of those it set aside."""
        files = []
        for path in self._folder.glob(pattern):
            # Another editor may be clearing out old files.
            with suppress(FileNotFoundError):
                status = path.stat()
                files.append((status.st_mtime, path, status.st_size))
        return sorted(files, reverse=True)


def _from_version_1(edit: Any) -> dict[str, Any]:
    """There, a file of strokes lay under all the others, and a soft stroke covered them."""
    start = {kind: upload for kind, upload in edit["start"].items() if upload}
    files = [{"file": start.pop("strokes")}] if "strokes" in start else []
    strokes = [
        each | {"replaces": True} if each["brush"] == "soft" else each for each in edit["strokes"]
    ]
    return {"steps": files + strokes, "start": start, "choice": edit["choice"]}


def _checked(identifier: str) -> str:
    """Only plain ids become parts of file names."""
    if not _ID.fullmatch(identifier):
        raise InputError(f"{identifier!r} is not an id.")
    return identifier
