"""Choose the constants between the networks: `python -m training.fit --data DATA`.

Each is stepped down and up on the real training photos, and the best step kept. Generated scenes
would not do: the edge network is better on them than on photos, so they trust it too much.
"""

import argparse
from importlib import import_module
from pathlib import Path

import numpy as np
from PIL import Image

import automatte
from training import photos

# Each constant, with the factor of one step.
CONSTANTS = {
    "stages.band.UNSURE": 2.5,
    "stages.band.GROWTH": 2,
    "stages.band.PULL": 4,
    "stages.good_masks.COARSE_SHARE": 1.2,
}
_LEAST_GAIN = 0.01


def labelled(data):
    """Cases: a photo, a hint for `automatte.cut`, and the truth."""
    for folder in photos.training_folders(data / "everyday"):
        image, truth = next(folder.glob("image.*")), np.array(Image.open(folder / "truth.png"))
        shrunk = np.array(Image.fromarray(truth).resize((320, 320)).resize(truth.shape[::-1]))
        masks = folder / "mask.png", shrunk
        for hint in ({"trimap": folder / "trimap-wide.png"}, *({"mask": each} for each in masks)):
            yield image, hint, truth / np.float32(255)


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    cases = list(labelled(parser.parse_args().data))

    def error():
        mattes = ((automatte.cut(image, **hint).alpha, truth) for image, hint, truth in cases)
        return np.mean([abs(found - truth).mean() for found, truth in mattes])

    descend(CONSTANTS, error)


if __name__ == "__main__":
    main()
