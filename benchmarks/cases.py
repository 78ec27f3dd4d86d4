"""The benchmark photos, read from the folder that `--data` names."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

# Hint name: the first data set that has it, and the argument of `automatte.cut` that takes it.
HINTS = {
    "strokes": ("alphamatting", "strokes"),
    "strokes-sparse": ("grabcut", "strokes"),
    "strokes-detailed": ("grabcut", "strokes"),
    "trimap-narrow": ("alphamatting", "trimap"),
    "trimap-wide": ("alphamatting", "trimap"),
    "mask": ("alphamatting", "mask"),
    "strokes-quick": ("everyday", "strokes"),
}
MATTED = ("everyday", "alphamatting")
PAIRS = [
    *(("everyday", name) for name in ("mask", "trimap-wide", "strokes", "strokes-quick")),
    *(("alphamatting", name) for name in ("mask", "trimap-narrow", "trimap-wide", "strokes")),
    *(("grabcut", name) for name in ("strokes-sparse", "strokes-detailed")),
]


@dataclass(frozen=True, eq=False)
class Case:
    """A photo (float32 RGB), one hint for it (uint8), and the true matte (float32)."""

    name: str
    hint_name: str
    image: np.ndarray
    hint: np.ndarray
    truth: np.ndarray

    @property
    def photo(self):
        """The name of the photo that the case was made from."""
        return self.name.partition("-")[0]

    @property
    def hints(self):
        """The hint as a keyword argument of `automatte.cut`."""
        return {HINTS[self.hint_name][1]: self.hint}

    @property
    def measure(self):
        return "IoU" if HINTS[self.hint_name][0] == "grabcut" else "SAD"

    def figure(self, alpha):
        """The matte's SAD over the whole picture, or its IoU where the truth is binary."""
        if self.measure == "SAD":
            return float(np.abs(alpha - self.truth).sum(dtype=float)) / 1000
        decided = (self.truth == 0) | (self.truth == 1)
        found, true = alpha[decided] > 0.5, self.truth[decided] == 1
        return float((found & true).sum() / (found | true).sum())


def read(path, mode="L"):
    with Image.open(path) as file:
        return np.array(file.convert(mode))


def folders(data, set_name):
    """The set's photos. Of `everyday`, only every third is kept out of training."""
    return sorted((Path(data) / set_name).iterdir())[:: 3 if set_name == "everyday" else 1]


def load(data, hint_name, set_name=None):
    """Every case of a set with this hint."""
    return [
        Case(
            folder.name,
            hint_name,
            read(next(folder.glob("image.*")), "RGB") / np.float32(255),
            read(folder / f"{hint_name}.png"),
            read(folder / "truth.png") / np.float32(255),
        )
        for folder in folders(data, set_name or HINTS[hint_name][0])
    ]


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the benchmark data folder")
    return parser


def run_parts(description, parts):
    """Call the functions that the command line names, or all of them, on the data folder."""
    named = {part.__name__: part for part in parts}
    parser = argument_parser(description)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(named)}")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(named):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in options.parts or named:
        print(f"\n## {name}\n\n{named[name].__doc__}")
        named[name](options.data)
