"""Results as JSON."""

import json
import math
from dataclasses import asdict, is_dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from automatte.judge.scores import Scores
    from automatte.stages.trials import Trial

Record = dict[str, Any]


def to_json(value: object) -> str:
    """One line of strict JSON, which has no NaN or Infinity."""
    return json.dumps(value, allow_nan=False)


def scores_record(scores: "Scores") -> dict[str, float | None]:
    """The scores by name, with `None` for those that are undefined."""
    return {
        name: float(value) if value is not None and math.isfinite(value) else None
        for name, value in asdict(scores).items()
    }


def error_in_words(auto: float) -> str:
    """The judge's score, for people."""
    return f"{-auto:.2%} of full opacity a pixel"


def trial_record(trial: "Trial") -> Record:
    """Describe a trial. A candidate that is a plain function has no parameters."""
    method: Any = trial.method
    return {
        "name": trial.name,
        "method": getattr(method, "name", trial.name),
        "parameters": asdict(method) if is_dataclass(type(method)) else {},
        "stage": trial.stage,
        "scores": None if trial.scores is None else scores_record(trial.scores),
        "seconds": round(trial.seconds, 4),
        "error": trial.error,
    }
