"""Try candidates side by side, score their mattes, and keep the history. Knows no algorithm."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from automatte.arrays import UNKNOWN, Doubles, Floats
from automatte.errors import CancelledError, InputError
from automatte.judge.criteria import paper_scores
from automatte.judge.scores import Scores
from automatte.methods.base import Method
from automatte.numerics.threads import checkpoint, parallel_map
from automatte.scene import Scene

MattingFunction = Callable[[Doubles, Doubles], np.typing.ArrayLike]
Candidate = Method | MattingFunction
Judge = Callable[[Floats, Scores], float]

CRITERIA = ("auto", "cc", "mi")
_MATTES_KEPT_AS_EXAMPLES = 6


@dataclass(frozen=True, eq=False)
class Trial:
    """One candidate's outcome."""

    method: Candidate
    scores: Scores | None
    """`None` if the candidate failed."""
    seconds: float
    error: str | None = None
    stage: str = "search"
    alpha: Floats | None = field(default=None, repr=False)
    """The matte, at the size it was tried at. Only the winners and a few others keep theirs."""

    @property
    def name(self) -> str:
        return getattr(self.method, "__name__", None) or repr(self.method)


def check_criterion(criterion: str) -> None:
    if criterion not in CRITERIA:
        raise InputError(f"There is no criterion {criterion!r}. Choose from {', '.join(CRITERIA)}.")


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


def solve(candidate: Candidate, scene: Scene) -> Floats:
    """Run a method, or a user's function on float64 copies such as PyMatting takes."""
    if isinstance(candidate, Method):
        return candidate.solve(scene)
    trimap = np.where(scene.labels == UNKNOWN, 0.5, scene.labels / 255)
    alpha = np.asarray(candidate(scene.image.astype(float), trimap))
    if alpha.shape != trimap.shape or not np.isfinite(alpha).all():
        raise InputError(
            f"A candidate function must return finite values of shape {trimap.shape}. "
            f"It returned {np.count_nonzero(np.isfinite(alpha))} finite of shape {alpha.shape}."
        )
    if alpha.dtype in (np.uint8, np.uint16):
        alpha = alpha / np.iinfo(alpha.dtype).max
    return scene.pin(np.ascontiguousarray(alpha, np.float32))


def search(
    scene: Scene,
    candidates: Sequence[Candidate],
    judge: Judge | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> list[Trial]:
    """Return a trial for each candidate, in their order. Raises only if all of them fail."""
    first_equal: dict[object, int] = {}
    twins = [
        first_equal.setdefault(each.canonical() if isinstance(each, Method) else id(each), index)
        for index, each in enumerate(candidates)
    ]
    distinct = list(first_equal.values())
    history = _History(distinct, progress)

    def attempt(index: int) -> None:
        candidate, started = candidates[index], time.perf_counter()
        try:
            alpha = solve(candidate, scene)
        except CancelledError:
            raise
        except Exception as failure:
            history.add_failure(index, candidate, time.perf_counter() - started, failure)
            return
        seconds, scores = time.perf_counter() - started, paper_scores(scene.picture, alpha)
        if judge:
            scores = replace(scores, auto=judge(alpha, scores))
        history.add(index, Trial(candidate, scores, seconds), alpha)

    parallel_map(attempt, [index for index in distinct if isinstance(candidates[index], Method)])
    # A user's function need not be safe to call from several threads.
    for index in distinct:
        if not isinstance(candidates[index], Method):
            checkpoint()
            attempt(index)

    trials = history.trials()
    return [
        replace(trials[twin], method=candidate, seconds=trials[twin].seconds * (twin == index))
        for index, (candidate, twin) in enumerate(zip(candidates, twins, strict=True))
    ]


class _History:
    """Every trial, and a bounded number of mattes that does not depend on the order of arrival."""

    def __init__(self, indices: list[int], progress: Callable[[float], None]) -> None:
        self._total, self._progress = len(indices), progress
        self._examples = set(indices[:: math.ceil(len(indices) / _MATTES_KEPT_AS_EXAMPLES)])
        self._trials: dict[int, Trial] = {}
        self._mattes: dict[int, Floats] = {}
        self._first_failure: tuple[int, Exception] | None = None
        self._lock = threading.Lock()

    def add(self, index: int, trial: Trial, alpha: Floats) -> None:
        with self._lock:
            self._trials[index], self._mattes[index] = trial, alpha
            held = sorted(self._mattes)
            winners = {self._best(held, criterion) for criterion in CRITERIA}
            for loser in {*held} - winners - self._examples:
                del self._mattes[loser]
            self._progress(len(self._trials) / self._total)

    def add_failure(self, index: int, method: Candidate, seconds: float, cause: Exception) -> None:
        with self._lock:
            self._trials[index] = Trial(method, None, seconds, f"{type(cause).__name__}: {cause}")
            if self._first_failure is None or index < self._first_failure[0]:
                self._first_failure = index, cause
            self._progress(len(self._trials) / self._total)

    def _best(self, indices: list[int], criterion: str) -> int:
        return max(indices, key=lambda index: merit(self._trials[index].scores, criterion))

    def trials(self) -> dict[int, Trial]:
        if self._first_failure and not self._mattes:
            raise self._first_failure[1]
        return {
            index: replace(trial, alpha=self._mattes.get(index))
            for index, trial in self._trials.items()
        }
