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
from automatte.job import Workbench
from automatte.numerics.threads import parallel_map
from benchmarks import cases, composites
from benchmarks.tables import print_head, print_row

# A constant's path in the package, and the factor by which it is tried lower and higher.
EDGE = {
    "features.mixtures.BRIGHT_TOLERANCE": 1.5,
    "recipe.mixture.SOLID_ODDS": 2.5,
    "recipe.mixture.CLEAR_ODDS": 2.5,
    "recipe.mixture.LEAST_VARIANCE": 4,
    "recipe.mixture.HALF_TRUSTED_LIKELIHOOD": 4,
    "recipe.mixture.SOLID_SOURCE": 1.13,
    "recipe.mixture.CLEAR_SOURCE": 2,
    "recipe.mixture.RADIUS": 2,
    "recipe.edge.RESAMPLED_SHARE": 1.4,
    "recipe.edge.SMOOTH_SHARE": 1.8,
    "recipe.edge.FLOOR": 1.5,
    "recipe.edge.CEILING": 1.5,
}
VEIL = {
    "recipe.veil.TOLERANCE": 1.5,
    "recipe.veil.RADIUS": 1.5,
    "recipe.veil.LEAST_FOG": 1.3,
    "recipe.veil.FOG_PER_SPREAD": 1.3,
}
BAND = {
    "recipe.band.MASK_CONFUSION": 2,
    "recipe.band.ROUGH_LOG_ODDS": 1.6,
    "recipe.band.ROUGH_PULL": 3,
    "recipe.band.PURE_ODDS": 2.5,
    "recipe.band.GAP_INSIDE": 1.6,
    "recipe.band.GAP_OUTSIDE": 1.6,
}
EXTENT = {
    "recipe.walk.BORDER_STRENGTH": 1.2,
    "recipe.walk.LOOKALIKE_STRENGTH": 2,
    "recipe.walk.LIGHTNESS": 1.5,
    "recipe.walk.PLACE": 1.5,
    "recipe.extent.EVEN_CHANCE": 1.1,
    "recipe.extent.SURE_ISLAND": 1.5,
    "recipe.extent.SURE_HOLE": 2,
    "recipe.band.EXTENT_CONFUSION": 2,
    "recipe.band.FALSE_ALARM_DEPTH": 1.25,
    "recipe.band.FALSE_ALARMS": 2,
}
SEMANTIC = {
    "recipe.extent.SEMANTIC_PULL": 2,
    "recipe.extent.SEMANTIC_GAIN": 2,
    "recipe.extent.SEMANTIC_RIDGE": 3,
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
    benches = {case.name: Workbench(read_photo(case.image)) for case in chosen}

    def figure(case):
        bench = benches[case.name]
        return case.figure(bench.cut(read_hints(bench.photo, **case.hints), **options).alpha)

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


def semantic(data):
    """The extent stage with pretrained features."""
    fit(SEMANTIC, by_hint(data, *_STROKES), semantic=True)


if __name__ == "__main__":
    cases.run_parts(__doc__, [edge, veil, band, extent, semantic])
