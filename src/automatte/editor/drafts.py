"""Edits on disk, so that strokes outlive the page and the server. docs/editor.md has the format."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from automatte.editor.edit import Edit, Upload, well_formed
from automatte.editor.refusals import GoneError
from automatte.errors import InputError
from automatte.files import write_atomically

VERSION = 1
MOST_FILES = 1000
MOST_BYTES = 1_000_000_000

_ID = re.compile(r"[0-9a-f-]{1,64}")


class Drafts:
    """A private folder with one draft for each photo and tab, and the hints they start from."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def of_photo(self, photo_id: str) -> list[dict[str, Any]]:
        """Each draft's id and time of saving, newest first."""
        files = self._newest_first(f"{_checked(photo_id)}.*.json")
        return [{"id": path.stem.partition(".")[2], "saved": time} for time, _, path in files]

    def read(self, photo_id: str, draft_id: str) -> Edit:
        path = self._draft_path(photo_id, draft_id)
        data = self._read(path, "Those strokes are no longer stored.")
        with well_formed(f"draft {path}"):
            stored = json.loads(data)
            if stored["version"] <= VERSION:
                return Edit.read(stored["edit"])
        raise InputError(f"A newer automatte saved the draft {path}. Upgrade to open it.")

    def write(self, photo_id: str, draft_id: str, edit: Edit) -> None:
        data = json.dumps({"version": VERSION, "edit": edit.source}).encode()
        for upload in edit.start.values():
            # A hint stays as fresh as the newest draft that needs it.
            if (path := self._hint_path(upload)).exists():
                path.touch()
        self._write(self._draft_path(photo_id, draft_id), data)

    def read_hint(self, upload: Upload) -> bytes:
        missing = f"{upload.name} is no longer stored. Choose it again under Start from."
        return self._read(self._hint_path(upload), missing)

    def write_hint(self, upload: Upload, data: bytes) -> None:
        self._write(self._hint_path(upload), data)

    def _draft_path(self, photo_id: str, draft_id: str) -> Path:
        return self._folder / f"{_checked(photo_id)}.{_checked(draft_id)}.json"

    def _hint_path(self, upload: Upload) -> Path:
        return self._folder / f"{_checked(upload.id)}.hint"

    def _read(self, path: Path, missing: str) -> bytes:
        try:
            return path.read_bytes()
        except FileNotFoundError as error:
            raise GoneError(missing) from error

    def _write(self, path: Path, data: bytes) -> None:
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            write_atomically(path, data)
        except OSError as error:
            raise InputError(
                f"Cannot save a draft in {self._folder}: {error.strerror}. "
                "Export the strokes before you close this page."
            ) from error
        total = 0
        for count, (_, size, old) in enumerate(self._newest_first("[0-9a-f]*"), 1):
            total += size
            if count > MOST_FILES or total > MOST_BYTES:
                old.unlink(missing_ok=True)

    def _newest_first(self, pattern: str) -> list[tuple[float, int, Path]]:
        files = []
        for path in self._folder.glob(pattern):
            # Another editor may be clearing out old files.
            with suppress(FileNotFoundError):
                status = path.stat()
                files.append((status.st_mtime, status.st_size, path))
        return sorted(files, reverse=True)


def _checked(identifier: str) -> str:
    """Only plain ids become parts of file names."""
    if not _ID.fullmatch(identifier):
        raise InputError(f"{identifier!r} is not an id.")
    return identifier
