"""What a batch remembers of each photo, so that it can resume."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from automatte.errors import InputError
from automatte.files import write_atomically
from automatte.report.records import Record, to_json

VERSION = 1


def file_digest(path: Path) -> str | None:
    """The SHA-256 of a file, or `None` if there is no such file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Receipt:
    """It is saved before the outputs, so a kill never leaves an output that nobody owns."""

    made_from: Record = field(default_factory=dict)
    """The inputs' digests, and the options."""
    outputs: dict[str, str] = field(default_factory=dict)
    """The digest of each kind of output."""
    ever_written: list[str] = field(default_factory=list)
    """The digests of these and all earlier outputs: the files that a batch may replace."""
    summary: Record = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a receipt, or give an empty one if there is none yet."""
        if not path.exists():
            return cls()
        try:
            stored = json.loads(path.read_bytes())
            if (version := stored.pop("version")) == VERSION:
                return cls(**stored)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{path} is damaged. Delete it, and run again with --force.") from None
        raise InputError(f"{path} has format {version!r}, from a later automatte. Upgrade.")

    def save(self, path: Path) -> None:
        write_atomically(path, to_json({"version": VERSION, **asdict(self)}).encode())
