"""Candidates, and the record of trying one."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from automatte.arrays import Doubles, Floats
from automatte.errors import InputError
from automatte.judge.scores import Scores
from automatte.methods.base import Method

MattingFunction = Callable[[Doubles, Doubles], np.typing.ArrayLike]
Candidate = Method | MattingFunction


@dataclass(frozen=True, eq=False)
class Trial:
    """One candidate's outcome."""

    method: Candidate | str
    """Pickling keeps only the name of a function, which may be a lambda or hold a whole model."""
    scores: Scores | None
    """`None` if the candidate failed, or is still to be judged."""
    seconds: float
    error: str | None = None
    stage: str = "search"
    """Or, in the default, "extent" for the segment stage and "edge" for the matte stage."""
    alpha: Floats | None = field(default=None, repr=False)
    """The matte, at the size it was tried at. Only the winners and a few others keep theirs."""

    @property
    def name(self) -> str:
        if isinstance(self.method, str):
            return self.method
        return getattr(self.method, "__name__", None) or repr(self.method)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) if isinstance(self.method, Method) else vars(self) | {"method": self.name}


def timed(method: Method, stage: str, solve: Callable[..., Floats], *arguments: object) -> Trial:
    """The trial of `solve(*arguments)`, still to be judged."""
    started = time.perf_counter()
    alpha = solve(*arguments)
    return Trial(method, None, time.perf_counter() - started, stage=stage, alpha=alpha)


def mattes_of(trials: Iterable[Trial]) -> list[Floats]:
    """The mattes that were kept, in order."""
    return [trial.alpha for trial in trials if trial.alpha is not None]


def merit(scores: Scores | None, criterion: str) -> tuple[bool, float]:
    """A key that sorts failures below every matte, and mattes by the criterion."""
    value = getattr(scores, criterion, None)
    return scores is not None, -math.inf if value is None else value


def best_first(trials: Iterable[Trial], criterion: str) -> list[Trial]:
    """Sort by the criterion. Ties keep their order, but for a trial that kept its matte."""
    return sorted(
        trials,
        key=lambda each: (merit(each.scores, criterion), each.alpha is not None),
        reverse=True,
    )


def list_candidates(method: Candidate | Iterable[Candidate]) -> list[Candidate]:
    """Check what the caller gave as `method`."""
    candidates = [*method] if isinstance(method, Iterable) else [method]
    wanted = "Give a method such as ClosedForm(), a function (image, trimap), or a list of them."
    if isinstance(method, str):
        raise InputError(f"method is the text {method!r}. {wanted}")
    if not candidates:
        raise InputError(f"method is an empty list. {wanted}")
    for candidate in candidates:
        if isinstance(candidate, type) or not (
            isinstance(candidate, Method) or callable(candidate)
        ):
            raise InputError(f"method holds {candidate!r}. {wanted}")
    return candidates
