"""Score against parameters, laid out for the template to draw."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from automatte.report.records import scores_record, trial_record
from automatte.stages.trials import Trial

CRITERIA = {"auto": "Judge", "cc": "CC", "mi": "MI"}

_MOST_TICKS = 7
# From pale to deep blue, so that order survives grey print and colour blindness.
_RAMP = np.array([(240, 246, 232), (150, 210, 190), (60, 150, 190), (20, 50, 120)])

Setting = tuple[float, ...]


@dataclass(frozen=True)
class Mark:
    """One score. Positions are fractions of the plot, from its left and from its bottom."""

    x: float
    y: float
    colour: str
    label: str
    best: bool


@dataclass(frozen=True)
class Axis:
    name: str
    ticks: list[tuple[float, str]]
    step: float
    """The distance from one value to the next."""


@dataclass(frozen=True)
class Plot:
    """A heat map over two parameters, or a line over one."""

    title: str
    across: Axis
    up: Axis
    marks: list[Mark]
    heat_map: bool
    low: float
    high: float


def score_of(trial: Trial, criterion: str) -> float | None:
    """A trial's score, or `None` if it failed or the score is undefined."""
    return None if trial.scores is None else scores_record(trial.scores)[criterion]


def _parameters(trial: Trial) -> dict[str, float]:
    return dict(trial_record(trial)["parameters"])


def _colour(height: float) -> str:
    stops = np.linspace(0, 1, len(_RAMP))
    return "#" + "".join(f"{round(np.interp(height, stops, channel)):02x}" for channel in _RAMP.T)


def _axis(name: str, values: set[float]) -> tuple[Axis, Callable[[float], float]]:
    """Space the values evenly, which suits both linear and logarithmic grids."""
    places = {value: (rank + 0.5) / len(values) for rank, value in enumerate(sorted(values))}
    ticks = [(place, f"{value:.3g}") for value, place in places.items()]
    axis = Axis(name, ticks[:: math.ceil(len(ticks) / _MOST_TICKS)], 1 / len(values))
    return axis, places.__getitem__


def _plot(trials: Sequence[Trial], names: list[str], criterion: str) -> Plot | None:
    settings = [tuple(_parameters(trial)[name] for name in names) for trial in trials]
    scores: dict[Setting, float] = {}
    for setting, trial in zip(settings, trials, strict=True):
        if (score := score_of(trial, criterion)) is not None:
            scores[setting] = max(score, scores.get(setting, score))
    if not scores:
        return None
    best = max(scores, key=scores.__getitem__)
    low, high = min(scores.values()), scores[best]

    def height(score: float) -> float:
        return (score - low) / (high - low) if high > low else 0.5

    heat_map = len(names) == 2
    across, place_across = _axis(names[0], {setting[0] for setting in settings})
    up, place_up = _axis(names[-1], {setting[-1] for setting in settings})
    if not heat_map:
        ticks = [(0.1 + 0.8 * height(score), f"{score:.4g}") for score in {low, high}]
        up = Axis(CRITERIA[criterion], sorted(ticks), 0)
    marks = [
        Mark(
            place_across(setting[0]),
            place_up(setting[1]) if heat_map else 0.1 + 0.8 * height(score),
            _colour(height(score)),
            ", ".join(f"{n}={v:g}" for n, v in zip(names, setting, strict=True)) + f": {score:.4g}",
            setting == best,
        )
        for setting, score in sorted(scores.items())
    ]
    return Plot(CRITERIA[criterion], across, up, marks, heat_map, low, high)


def plot_rows(trials: Sequence[Trial]) -> Iterator[tuple[str, list[Plot]]]:
    """For each method, and each two parameters that vary, a title and a plot for each criterion."""
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        stage = "" if trial.stage == "search" else f", {trial.stage} stage"
        groups.setdefault(trial_record(trial)["method"] + stage, []).append(trial)
    for title, group in groups.items():
        settings = [_parameters(trial) for trial in group]
        counts = {name: len({setting[name] for setting in settings}) for name in settings[0]}
        varied = sorted((name for name in counts if counts[name] > 1), key=lambda n: -counts[n])
        for start in range(0, len(varied), 2):
            names = varied[start : start + 2]
            heading = f"{title}, by {' and '.join(names)}"
            if rest := ", ".join(name for name in varied if name not in names):
                heading += f" (each at its best {rest})"
            if plots := [plot for key in CRITERIA if (plot := _plot(group, names, key))]:
                yield heading, plots
