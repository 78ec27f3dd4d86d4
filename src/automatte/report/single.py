"""The report on one cut: a page that needs no other file."""

import re
import shlex
import sys
from collections.abc import Sequence

import numpy as np

from automatte.arrays import Floats
from automatte.report.pages import render_page
from automatte.report.pictures import LARGE_SIDE, SMALL_SIDE, cutout_pixels, embedded, hints_overlay
from automatte.report.plots import CRITERIA, plot_rows, score_of
from automatte.report.records import trial_record
from automatte.result import Result
from automatte.stages.trials import Trial

_MOST_REJECTED = 8
_CRITERION_NAMES = {"auto": "the judge", "cc": "correlation (CC)", "mi": "mutual information (MI)"}


def _shown(score: float | None) -> str:
    return "none" if score is None else f"{score:.4f}"


def _label(trial: Trial) -> str:
    record = trial_record(trial)
    values = (f"{name}={value:.4g}" for name, value in record["parameters"].items())
    return ", ".join([record["method"], *values])


def _card(trial: Trial, alpha: Floats, side: int) -> dict[str, str]:
    values = {title: score_of(trial, key) for key, title in CRITERIA.items()}
    scores = (f"{title}\xa0{_shown(value)}" for title, value in values.items() if value is not None)
    return {"picture": embedded(alpha, side), "name": _label(trial), "scores": " · ".join(scores)}


def _rejected(trials: Sequence[Trial], shown: Sequence[Trial]) -> list[tuple[int, dict[str, str]]]:
    """An even spread of the mattes that were kept and are not shown already."""
    seen, kept = {id(trial.alpha) for trial in shown}, []
    for place, trial in enumerate(trials, 1):
        # Equivalent settings share one matte.
        if trial.alpha is not None and id(trial.alpha) not in seen:
            seen.add(id(trial.alpha))
            kept.append((place, trial, trial.alpha))
    picks = np.linspace(0, len(kept) - 1, min(len(kept), _MOST_REJECTED)).round().astype(int)
    return [(kept[pick][0], _card(*kept[pick][1:], SMALL_SIDE)) for pick in picks]


def _score_cells(trials: Sequence[Trial], criterion: str) -> list[tuple[str, int]]:
    """Each trial's score, and how far up its stage's range that is, in percent."""
    scores = [score_of(trial, criterion) for trial in trials]
    stages: dict[str, list[float]] = {}
    for trial, score in zip(trials, scores, strict=True):
        if score is not None:
            stages.setdefault(trial.stage, []).append(score)

    def percent(score: float, stage: str) -> int:
        low, high = min(stages[stage]), max(stages[stage])
        return round(100 * (score - low) / (high - low)) if high > low else 100

    return [
        (_shown(score), 0 if score is None else percent(score, trial.stage))
        for trial, score in zip(trials, scores, strict=True)
    ]


def _command_line(words: Sequence[str]) -> str:
    """The words as this system's shell takes them. cmd.exe knows only double quotes."""
    if sys.platform != "win32":
        return shlex.join(words)
    # Backslashes before a closing quote would escape it.
    return " ".join(
        word
        if re.fullmatch(r"[\w./:\\=%-]+", word)
        else '"' + re.sub(r"(\\+)$", r"\1\1", word) + '"'
        for word in words
    )


def render_report(result: Result, name: str, command: Sequence[str]) -> bytes:
    """The page for the photo called `name`, which `command` would cut again."""
    trials, fused = result.trials, result.mode == "default"
    winners = {CRITERIA[key]: result.winner(key) for key in ("cc", "mi")}
    chosen = _card(trials[0], result.alpha, LARGE_SIDE)
    if fused:
        chosen |= {"name": "Fused from the candidates, region by region", "scores": ""}
    overlay, keys = hints_overlay(result)
    asked = [key for key in CRITERIA if key != "auto" or score_of(trials[0], key) is not None]
    columns = [_score_cells(trials, key) for key in asked]
    return render_page(
        "report.html",
        name=name,
        height=result.alpha.shape[0],
        width=result.alpha.shape[1],
        mode=result.mode,
        criterion=_CRITERION_NAMES[result.settings.criterion],
        photo=embedded(result.photo.rgb, LARGE_SIDE, result.photo),
        hints=embedded(overlay, LARGE_SIDE),
        keys=keys,
        uncertainty=embedded(result.uncertainty, LARGE_SIDE),
        doubt=result.doubt,
        chosen=chosen,
        winners=[
            (title, _card(trial, trial.alpha, LARGE_SIDE))
            for title, trial in winners.items()
            if trial.alpha is not None and result.mode != "single"
        ],
        cutout=embedded(cutout_pixels(result, LARGE_SIDE), LARGE_SIDE, result.photo),
        command=_command_line(command),
        plots=list(plot_rows(trials)),
        rejected=_rejected(trials, [*winners.values(), *([] if fused else trials[:1])]),
        criteria=[CRITERIA[key] for key in asked],
        rows=list(zip(trials, map(_label, trials), zip(*columns, strict=True), strict=True)),
    )
