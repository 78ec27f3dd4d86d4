"""Fit the recipe's constants: `python -m benchmarks.fit --data DIR [PART...]`.

Each constant is tried lower and higher, and moves if that helps by more than chance would. To see
what that choice is worth on new photos, it is made again without each photo, and scored on it.
Copy the printed values into the source, and repeat until none moves.
"""

from contextlib import ExitStack
from importlib import import_module
from unittest.mock import patch

import numpy as np

from automatte.files import read_photo
from automatte.hints import read_hints
from automatte.numerics.threads import parallel_map
from automatte.session import Session
from automatte.settings import Settings
from benchmarks import cases, composites
from benchmarks.tables import print_head, print_row

# A constant's path in the package, and the factor by which it is tried lower and higher.
EDGE = {
    "numerics.mixtures.BRIGHT_TOLERANCE": 1.5,
    "methods.colour_mixture.SOLID_ODDS": 2.5,
    "methods.colour_mixture.CLEAR_ODDS": 2.5,
    "methods.colour_mixture.LEAST_VARIANCE": 4,
    "methods.colour_mixture.HALF_TRUSTED_LIKELIHOOD": 4,
    "methods.colour_mixture.SOLID_SOURCE": 1.13,
    "methods.colour_mixture.CLEAR_SOURCE": 2,
    "methods.colour_mixture.RADIUS": 2,
    "stages.fusion.RESAMPLED_SHARE": 1.4,
    "stages.fusion.SMOOTH_SHARE": 1.8,
    "stages.fusion.FLOOR": 1.5,
    "stages.fusion.CEILING": 1.5,
}
VEIL = {
    "stages.translucency.TOLERANCE": 1.5,
    "stages.translucency.RADIUS": 1.5,
    "stages.translucency.LEAST_SOFTNESS": 1.3,
    "stages.translucency.SOFTNESS_PER_SPREAD": 1.3,
}
BAND = {
    "stages.band.MASK_CONFUSION": 2,
    "stages.band.ROUGH_LOG_ODDS": 1.6,
    "stages.band.ROUGH_PULL": 3,
    "stages.band.PURE_ODDS": 2.5,
    "stages.band.GAP_INSIDE": 1.6,
    "stages.band.GAP_OUTSIDE": 1.6,
}
EXTENT = {
    "methods.random_walk.BORDER_STRENGTH": 1.2,
    "methods.random_walk.LOOKALIKE_STRENGTH": 2,
    "methods.random_walk.LIGHTNESS": 1.5,
    "methods.random_walk.PLACE": 1.5,
    "stages.walks.EVEN_CHANCE": 1.1,
    "stages.walks.SURE_ISLAND": 1.5,
    "stages.walks.SURE_HOLE": 2,
    "stages.band.STROKES_CONFUSION": 2,
    "stages.band.FALSE_ALARM_DEPTH": 1.25,
    "stages.band.FALSE_ALARMS": 2,
}
_STROKES = ("strokes", "strokes-sparse", "strokes-detailed")
_LEAST_GAIN = 0.02


def current(path):
    module, _, name = f"automatte.{path}".rpartition(".")
    return getattr(import_module(module), name)


def by_hint(data, *hint_names):
    return {name: cases.load(data, name) for name in hint_names}


def fit(steps, groups, **options):
    chosen = [case for group in groups.values() for case in group]
    photos = np.array([case.photo for case in chosen])
    kinds = np.array([name for name, group in groups.items() for _ in group])
    sessions = {case.name: Session(read_photo(case.image)) for case in chosen}

    def figure(case):
        session = sessions[case.name]
        return case.figure(
            session.cut(read_hints(session.photo, **case.hints), Settings(**options)).alpha
        )

    def figures(changes, among=chosen):
        with ExitStack() as stack:
            for path, value in changes.items():
                stack.enter_context(patch(f"automatte.{path}", value))
            return np.array(parallel_map(figure, among))

    def loss(values, used):
        errors = np.where([case.measure == "SAD" for case in chosen], values, 1 - values)
        return np.mean([np.log(errors[used & (kinds == name)].mean()) for name in groups])

    base = figures({})
    tried = {
        path: {
            value: figures({path: value}) for value in (current(path) / step, current(path) * step)
        }
        for path, step in steps.items()
    }

    def choose(used):
        changes = {}
        for path, outcomes in tried.items():
            least, value = min((loss(values, used), value) for value, values in outcomes.items())
            if least < loss(base, used) - _LEAST_GAIN:
                changes[path] = value
        return changes

    held_out = base.copy()
    for photo in np.unique(photos):
        if changes := choose(photos != photo):
            held_out[photos == photo] = figures(changes, [c for c in chosen if c.photo == photo])
    print("\nMove:", choose(np.ones(len(photos), bool)) or "nothing")
    print_head("Cases", "As set", "Chosen without the photo", "Worst single step")
    everything = np.array([values for outcomes in tried.values() for values in outcomes.values()])
    for name, group in groups.items():
        means = everything[:, kinds == name].mean(axis=1)
        worst = means.max() if group[0].measure == "SAD" else means.min()
        cells = base[kinds == name].mean(), held_out[kinds == name].mean(), worst
        print_row(f"`{name}`", *(f"{each:.3f}" for each in cells))


def edge(data):
    """The edge stage, from trimaps."""
    fit(EDGE, by_hint(data, "trimap-narrow", "trimap-wide"))


def veil(data):
    """The veil, on smoke and glass and on the photos that it must leave alone."""
    groups = by_hint(data, "trimap-wide")
    for kind in ("smoke", "glass"):
        groups[kind] = [case for case, _ in composites.load(data, kind, "trimap-wide")]
    fit(VEIL, groups)


def band(data):
    """The band stage, from masks."""
    fit(BAND, by_hint(data, "mask"))


def extent(data):
    """The extent stage, from strokes."""
    fit(EXTENT, by_hint(data, *_STROKES))


if __name__ == "__main__":
    cases.run_parts(__doc__, [edge, veil, band, extent])
