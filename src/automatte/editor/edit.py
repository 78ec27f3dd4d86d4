"""An edit: everything that the user has decided about one photo."""

import hashlib
import json
from collections import Counter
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


@dataclass(frozen=True)
class Prompt:
    """A click or a box, named as `automatte.cut` takes it."""

    kind: str
    place: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Edit:
    steps: list[Stroke | Upload | Prompt]
    """Painted strokes, files of strokes, clicks and a box, in the order in which they were made."""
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
            return cls([_read_step(each) for each in source["steps"]], start, settings, source)

    def files(self) -> list[Upload]:
        return [*self.start.values(), *(step for step in self.steps if isinstance(step, Upload))]

    def prompts(self) -> dict[str, Any]:
        """The arguments `box`, `keep` and `remove`."""

        def places(kind: str) -> list[tuple[float, ...]]:
            return [s.place for s in self.steps if isinstance(s, Prompt) and s.kind == kind]

        return {
            "box": [None, *places("box")][-1],
            "keep": places("keep"),
            "remove": places("remove"),
        }

    @property
    def uses_models(self) -> bool:
        return self.settings.semantic or any(isinstance(step, Prompt) for step in self.steps)

    def holds(self, other: Self) -> bool:
        """Whether `other` is this edit with some last steps undone, give or take the method."""
        same_steps: bool = self.source["steps"][: len(other.steps)] == other.source["steps"]
        return same_steps and other.start.items() <= self.start.items()

    def summary(self) -> str:
        """What it is made of, in a few words. A blank edit has none."""
        counts = Counter(
            "stroke" if isinstance(step, Stroke) else "box" if step.kind == "box" else "click"
            for step in self.steps
            if not isinstance(step, Upload)
        )
        made = [f"{count} {noun}{'s' * (count > 1)}" for noun, count in counts.items()]
        return ", ".join(made + [upload.name for upload in self.files()])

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


def _read_step(source: Any) -> Stroke | Upload | Prompt:
    if "box" in source:
        left, top, right, bottom = map(float, source["box"])
        return Prompt("box", (left, top, right, bottom))
    if "click" in source:
        x, y = map(float, source["point"])
        return Prompt({"keep": "keep", "remove": "remove"}[source["click"]], (x, y))
    if "file" in source:
        return _read_upload(source["file"])
    points, radius = np.array(source["points"], float).reshape(-1, 2), float(source["radius"])
    if not (np.abs(points).max() < _FARTHEST and 0 < radius < _FARTHEST):
        raise ValueError("a stroke is out of range")
    return Stroke(BRUSHES[source["brush"]], radius, points, bool(source.get("replaces")))
