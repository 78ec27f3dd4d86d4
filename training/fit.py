"""Choose the constants between the networks: `python -m training.fit --data DATA --work DIR`.

Each is stepped down and up on generated scenes that no network has seen, and the best step kept.
"""

import argparse
from importlib import import_module
from pathlib import Path

import numpy as np

import automatte
from automatte.numerics.regions import has_both_classes
from training import hints, photos, scenes

# Each constant, with the factor of one step.
CONSTANTS = {
    "stages.band.UNSURE": 2.5,
    "stages.band.GROWTH": 2,
    "stages.band.PULL": 4,
    "stages.judge.BLUR": 2,
    "stages.judge.FLOOR": 3,
    "stages.judge.POWER": 2,
}
_SEED = 1_000_000
_SIZE = 192
_LEAST_GAIN = 0.002


def generated(sources, count):
    """Scenes, each with a hint for `automatte.cut`. Photos as shot were trained on, so none."""
    rng, found = np.random.default_rng(_SEED), []
    while len(found) < count:
        scene = scenes.close_up(rng, sources, _SIZE)
        trimap = hints.trimap(rng, scene.alpha)
        if scene.kind in ("as shot", "labelled") or not has_both_classes(trimap):
            continue
        if scene.kind in scenes.TRANSLUCENT or rng.random() < 0.3:
            found.append((scene, {"trimap": trimap}))
        else:
            found.append((scene, {"mask": hints.mask(rng, scene.alpha)}))
    return found


def descend(constants, error):
    least = error()
    print(f"At the start: {least:.5f}")
    for path, factor in constants.items():
        place, _, name = path.rpartition(".")
        module = import_module(f"automatte.{place}")
        best = getattr(module, name)
        for step in (factor, 1 / factor):
            start = best
            while True:
                setattr(module, name, type(best)(best * step))
                if (tried := error()) > least * (1 - _LEAST_GAIN):
                    break
                least, best = tried, getattr(module, name)
            if best != start:
                break
        setattr(module, name, best)
        print(f"{path} = {best:.3g}: {least:.5f}", flush=True)


def fit(cases):
    def error():
        # Roots keep a few hopeless scenes from deciding.
        mattes = ((automatte.cut(each.image, **hint).alpha, each.alpha) for each, hint in cases)
        return np.mean([abs(found - true).mean() ** 0.5 for found, true in mattes]) ** 2

    descend(CONSTANTS, error)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--scenes", type=int, default=100)
    options = parser.parse_args()
    cases = generated(photos.load(options.data, options.work), options.scenes)
    fit(cases)


if __name__ == "__main__":
    main()
