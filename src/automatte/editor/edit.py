"""An edit: everything that the user has decided about one photo."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from automatte.editor.strokes import BRUSHES, Stroke
from automatte.errors import InputError
from automatte.settings import Settings

HINT_KINDS = ("strokes", "mask", "trimap")
# Far outside any photo, and small enough for exact arithmetic.
_FARTHEST = 1e9


@dataclass(frozen=True)
class Upload:
    """A file that the page has sent."""

    id: str
    name: str

    @classmethod
    def of(cls, data: bytes, name: str) -> Self:
        """Known by its content, so that the same photo finds its drafts under any name."""
        return cls(hashlib.sha256(data).hexdigest(), name)


@dataclass(frozen=True, eq=False)
class Edit:
    steps: list[Stroke | Upload]
    """Painted strokes and files of strokes, in the order in which they were made."""
    start: dict[str, Upload]
    """The mask or the trimap to start from, by its kind."""
    settings: Settings
    source: dict[str, Any]
    """As the page sent it, and as drafts store it."""

    @classmethod
    def read(cls, source: Any) -> Self:
        with well_formed("edit"):
            start = {kind: _read_upload(upload) for kind, upload in source["start"].items()}
            settings = read_choice(source["choice"])
            # The page shows semantic features as off where they would do nothing.
            if start or (settings.method, settings.criterion) != ("auto", "auto"):
                settings = replace(settings, semantic=False)
            return cls([_read_step(each) for each in source["steps"]], start, settings, source)

    def files(self) -> list[Upload]:
        return [*self.start.values(), *(step for step in self.steps if isinstance(step, Upload))]

    def holds(self, other: Self) -> bool:
        """Whether `other` is this edit with some last steps undone, give or take the method."""
        same_steps: bool = self.source["steps"][: len(other.steps)] == other.source["steps"]
        return same_steps and other.start.items() <= self.start.items()

    def summary(self) -> str:
        """What it is made of, in a few words. A blank edit has none."""
        count = sum(isinstance(step, Stroke) for step in self.steps)
        painted = [f"{count} stroke{'s' * (count > 1)}"] if count else []
        return ", ".join(painted + [upload.name for upload in self.files()])

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.source).encode()).hexdigest()


@contextmanager
def well_formed(what: str) -> Iterator[None]:
    """Refuse JSON or a query that lacks what the code inside takes from it."""
    try:
        yield
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise InputError(f"The {what} is malformed: {error!r}.") from error


def read_choice(choice: Any) -> Settings:
    return Settings(
        method=str(choice["method"]),
        grid=str(choice["grid"]),
        set=tuple(choice["pinned"].items()),
        criterion=str(choice["criterion"]),
        semantic=bool(choice["semantic"]),
    )


def _read_upload(source: Any) -> Upload:
    return Upload(str(source["id"]), str(source["name"]))


def _read_step(source: Any) -> Stroke | Upload:
    if "file" in source:
        return _read_upload(source["file"])
    points, radius = np.array(source["points"], float).reshape(-1, 2), float(source["radius"])
    if not (np.abs(points).max() < _FARTHEST and 0 < radius < _FARTHEST):
        raise ValueError("a stroke is out of range")
    return Stroke(BRUSHES[source["brush"]], radius, points, bool(source.get("replaces")))
