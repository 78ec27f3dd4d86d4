"""All that the server holds in memory: files, open photos, results and downloads."""

import os
import secrets
import threading
from dataclasses import dataclass, field
from pathlib import Path

from automatte.editor.drafts import Drafts
from automatte.editor.edit import Edit, Upload
from automatte.editor.open_photo import OpenPhoto
from automatte.editor.recent import Recent
from automatte.editor.refusals import GoneError
from automatte.errors import InputError
from automatte.files import decode_photo
from automatte.numerics.threads import checkpoint
from automatte.result import Result
from automatte.session import Progress

FILE_BYTES = 500_000_000
PHOTO_PIXELS = 30_000_000
RESULT_PIXELS = 30_000_000


@dataclass(eq=False)
class _Tab:
    """A page's latest result. The lock lets an export wait for a solve, not repeat it."""

    latest: tuple[str, Result] | None = None
    solving: threading.Lock = field(default_factory=threading.Lock)


class Store:
    def __init__(self, drafts: Drafts, image: Path | None = None) -> None:
        self.drafts = drafts
        self._files: Recent[tuple[Upload, bytes]] = Recent(FILE_BYTES, most=64)
        self._open: Recent[OpenPhoto] = Recent(PHOTO_PIXELS, most=8)
        self._tabs: Recent[_Tab] = Recent(RESULT_PIXELS, most=8)
        self._downloads: Recent[bytes] = Recent(0)
        self._decoding = threading.Lock()
        # The photo named on the command line is never let go: every new tab opens it.
        self._first_file = None if image is None else _read(image)
        self.first = None if self._first_file is None else self.describe(self._first_file[0].id)

    def add_photo(self, data: bytes, name: str) -> dict[str, str | int]:
        upload = Upload.of(data, name)
        self._decoded(upload, data)
        self._files.put(upload.id, (upload, data), len(data))
        return self.describe(upload.id) | {"name": name}

    def describe(self, photo_id: str) -> dict[str, str | int]:
        upload, data = self._file(photo_id)
        height, width = self._decoded(upload, data).photo.shape
        return {"id": upload.id, "name": upload.name, "width": width, "height": height}

    def open_photo(self, photo_id: str) -> OpenPhoto:
        return self._decoded(*self._file(photo_id))

    def solve(
        self, tab_id: str, photo_id: str, edit: Edit, progress: Progress
    ) -> tuple[str, Result]:
        """The result of an edit, and its id. It is computed unless it is the tab's latest."""
        opened, result_id = self.open_photo(photo_id), photo_id + edit.digest()
        tab = self._tabs.put(tab_id, self._tabs.get(tab_id) or _Tab(), opened.pixels)
        with tab.solving:
            checkpoint()
            if tab.latest is None or tab.latest[0] != result_id:
                tab.latest = None  # Freed before the next is made.
                tab.latest = result_id, opened.cut(edit, progress)
            self._tabs.put(tab_id, tab, opened.pixels)
            return tab.latest

    def result(self, tab_id: str, result_id: str) -> Result:
        tab = self._tabs.get(tab_id)
        if tab is None or (latest := tab.latest) is None or latest[0] != result_id:
            raise GoneError("That result is no longer held.")
        return latest[1]

    def add_download(self, data: bytes) -> str:
        download_id = secrets.token_hex(8)
        self._downloads.put(download_id, data, len(data))
        return download_id

    def download(self, download_id: str) -> bytes:
        data = self._downloads.get(download_id)
        if data is None:
            raise GoneError("That file is no longer held. Export it again.")
        return data

    def _file(self, photo_id: str) -> tuple[Upload, bytes]:
        if self._first_file and self._first_file[0].id == photo_id:
            return self._first_file
        file = self._files.get(photo_id)
        if file is None:
            raise GoneError(
                "That photo was closed to make room for newer ones. "
                "Open it again: its strokes are saved."
            )
        return file

    def _decoded(self, upload: Upload, data: bytes) -> OpenPhoto:
        if opened := self._open.get(upload.id):
            return opened
        with self._decoding:
            opened = self._open.get(upload.id)
            opened = opened or OpenPhoto(decode_photo(data, upload.name), self.drafts)
            return self._open.put(upload.id, opened, opened.pixels)


def _read(image: Path) -> tuple[Upload, bytes]:
    try:
        data = image.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the image {image}: {error.strerror}.") from error
    # A name that is not valid Unicode could not be sent to the page.
    return Upload.of(data, os.fsencode(image.name).decode(errors="replace")), data
