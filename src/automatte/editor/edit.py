"""An edit: everything that the user has decided about one photo."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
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
    strokes: list[Stroke]
    start: dict[str, Upload]
    """The files to start from, by kind of hint."""
    settings: Settings
    source: dict[str, Any]
    """As the page sent it, and as drafts store it."""

    @classmethod
    def read(cls, source: Any) -> Self:
        with well_formed("edit"):
            choice = source["choice"]
            settings = Settings(
                method=str(choice["method"]),
                grid=str(choice["grid"]),
                set=tuple(choice["pinned"].items()),
                criterion=str(choice["criterion"]),
                semantic=bool(choice["semantic"]),
            )
            start = {
                kind: Upload(str(upload["id"]), str(upload["name"]))
                for kind in HINT_KINDS
                if (upload := source["start"].get(kind))
            }
            return cls([_read_stroke(each) for each in source["strokes"]], start, settings, source)

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.source).encode()).hexdigest()


@contextmanager
def well_formed(what: str) -> Iterator[None]:
    """Refuse JSON or a query that lacks what the code inside takes from it."""
    try:
        yield
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise InputError(f"The {what} is malformed: {error!r}.") from error


def _read_stroke(source: Any) -> Stroke:
    points, radius = np.array(source["points"], float).reshape(-1, 2), float(source["radius"])
    if not (np.abs(points).max() < _FARTHEST and 0 < radius < _FARTHEST):
        raise ValueError("a stroke is out of range")
    return Stroke(BRUSHES[source["brush"]], radius, points)
