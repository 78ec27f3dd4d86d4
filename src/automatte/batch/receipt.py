"""What a batch remembers of each photo, so that it can resume."""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from automatte import __version__
from automatte.errors import InputError
from automatte.files import write_atomically
from automatte.report.records import Record, to_json

VERSION = 2
STATE_FOLDER = ".automatte"


def state_file(name: str, suffix: str) -> Path:
    """Where a photo's receipt or thumbnail is kept, below the output folder."""
    return Path(STATE_FOLDER, hashlib.sha256(os.fsencode(name)).hexdigest()[:32] + suffix)


def relative_path(path: Path, folder: Path) -> Path:
    """The way from `folder` to `path`, or on another Windows drive the whole path."""
    try:
        return Path(os.path.relpath(path, folder))
    except ValueError:
        return path.absolute()


def places_of(photo: Path, folder: Path) -> list[str]:
    """Where a photo is: its whole path, and the way there from the output folder."""
    real = photo.parent.resolve() / photo.name
    return [str(real), relative_path(real, folder.resolve()).as_posix()]


def is_older(release: str) -> bool:
    """Whether a release came before this one."""
    theirs, ours = ([*map(int, re.findall(r"\d+", each))] for each in (release, __version__))
    return theirs < ours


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
    places: list[str] = field(default_factory=list)
    """Where the photo was, which tells a retouched photo from another of the same name."""
    release: str = "0.1.0"
    """The release that cut it. Only one wrote version 1, which lacks this and `places`."""

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a receipt, or give an empty one if there is none yet."""
        if not path.exists():
            return cls()
        try:
            stored = json.loads(path.read_bytes())
            if (version := stored.pop("version")) in (1, VERSION):
                return cls(**stored)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{path} is damaged. Delete it, and run again with --force.") from None
        raise InputError(f"{path} has format {version!r}, from a later automatte. Upgrade.")

    def save(self, path: Path) -> None:
        data = to_json({"version": VERSION, **asdict(self)}).encode()
        write_atomically(path, data, follow_link=False)
