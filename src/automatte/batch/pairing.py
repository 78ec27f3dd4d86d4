"""Finding the photos in a folder, and the hints that go with each."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from automatte.batch.item import STATE_FOLDER
from automatte.errors import InputError
from automatte.files import READABLE_SUFFIXES


@dataclass
class Pairing:
    """Photos are named by their path below the folder of photos."""

    hints: dict[Path, dict[str, Path]] = field(default_factory=dict)
    """For each photo that can be cut, its hint files by kind."""
    problems: dict[Path, str] = field(default_factory=dict)
    """For each other photo, why not."""
    unused: list[Path] = field(default_factory=list)
    """Hints that have no photo."""
    inputs: list[Path] = field(default_factory=list)
    """Every image found, paired or not."""


def _refuse(error: OSError) -> None:
    raise InputError(f"The folder {error.filename} cannot be listed: {error.strerror}.")


def _images(root: Path, others: Collection[Path]) -> Iterator[Path]:
    """The images below `root`, leaving out hidden names, `others`, and any batch's outputs."""
    skipped = {folder.resolve() for folder in others}
    for parent, folders, names in os.walk(root, onerror=_refuse, followlinks=True):
        here = Path(parent).relative_to(root)
        above = {(root / ancestor).resolve() for ancestor in (here, *here.parents)}
        folders[:] = [
            name
            for name in folders
            if not name.startswith(".")
            and Path(parent, name).resolve() not in skipped | above
            and not Path(parent, name, STATE_FOLDER).is_dir()
        ]
        for name in names:
            if not name.startswith(".") and Path(name).suffix.lower() in READABLE_SUFFIXES:
                yield here / name


def _by_stem(root: Path, others: Collection[Path]) -> dict[str, list[Path]]:
    # Many file systems ignore case and how accents are encoded, so such names count as one.
    groups = defaultdict(list)
    for path in sorted(_images(root, others)):
        groups[unicodedata.normalize("NFC", path.with_suffix("").as_posix()).casefold()].append(
            path
        )
    return dict(groups)


def _collision(root: Path, paths: list[Path]) -> str:
    return f"{' and '.join(str(root / path) for path in paths)} have the same name. Rename one."


def pair(photos: Path, hints: Mapping[str, Path], outputs: Collection[Path]) -> Pairing:
    """Match photos to hints by relative path and stem. `hints` gives a folder for each kind."""
    folders = [photos, *hints.values(), *outputs]
    photo_groups = _by_stem(photos, folders)
    if not photo_groups:
        raise InputError(f"There are no photos in {photos}. Name the folder that holds them.")
    hint_groups = {kind: _by_stem(folder, folders) for kind, folder in hints.items()}
    # Beside masks or trimaps, strokes are corrections that only some photos need.
    needed = next((kind for kind in hints if kind != "strokes"), "strokes")

    pairing = Pairing()
    for kind, groups in hint_groups.items():
        for stem, paths in groups.items():
            pairing.inputs += [hints[kind] / path for path in paths]
            if stem not in photo_groups:
                pairing.unused += [hints[kind] / path for path in paths]
    for stem, names in photo_groups.items():
        pairing.inputs += [photos / name for name in names]
        found = {kind: groups[stem] for kind, groups in hint_groups.items() if stem in groups}
        doubled = next((kind for kind, paths in found.items() if len(paths) > 1), None)
        if len(names) > 1:
            pairing.problems |= dict.fromkeys(names, _collision(photos, names))
        elif doubled:
            pairing.problems[names[0]] = _collision(hints[doubled], found[doubled])
        elif needed not in found:
            wanted = hints[needed] / names[0].with_suffix(".png")
            pairing.problems[names[0]] = f"Unpaired: it has no {needed} file, such as {wanted}."
        else:
            pairing.hints[names[0]] = {kind: hints[kind] / found[kind][0] for kind in found}
    return pairing
