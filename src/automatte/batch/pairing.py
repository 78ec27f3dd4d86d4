"""Finding the photos in a folder, and the hints that go with each."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from automatte.batch.receipt import STATE_FOLDER
from automatte.errors import InputError
from automatte.files import READABLE_SUFFIXES
from automatte.files.formats import JPEG, RAW_SUFFIXES

# What tools add to a photo's name for each kind of hint, likeliest first. Only these are taken,
# since any other word may be part of another photo's name.
_WORDS = {
    "mask": (
        *("mask", "matte", "alpha", "out", "output", "cutout", "nobg", "removebg-preview"),
        *("seg", "segmentation", "label", "labels", "pred", "gt", "truth"),
    ),
    "trimap": ("trimap", "tri"),
    "strokes": ("strokes", "scribble", "scribbles", "painted"),
}
_ANY_WORD = "|".join(word for words in _WORDS.values() for word in words)
_WORDED = (
    re.compile(rf"(?P<folder>.*/|)(?P<stem>[^/]+?)[._ -](?P<word>{_ANY_WORD})"),
    re.compile(rf"(?P<folder>.*/|)(?P<word>{_ANY_WORD})[._ -](?P<stem>[^/]+)"),
)

Groups = dict[str, list[Path]]
"""Files by their path below a folder, without the extension."""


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
    suffixes = READABLE_SUFFIXES | RAW_SUFFIXES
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
            if not name.startswith(".") and Path(name).suffix.lower() in suffixes:
                yield here / name


def _by_stem(root: Path, others: Collection[Path]) -> Groups:
    # Many file systems ignore case and how accents are encoded, so such names count as one.
    groups = defaultdict(list)
    for path in sorted(_images(root, others)):
        stem = unicodedata.normalize("NFC", path.with_suffix("").as_posix()).casefold()
        groups[stem].append(path)
    # A raw file beside its JPEG is no second photo. One alone is kept, to be refused by name.
    return {
        stem: [path for path in paths if path.suffix.lower() not in RAW_SUFFIXES] or paths
        for stem, paths in groups.items()
    }


def _photo_of(stem: str, photos: Collection[str]) -> tuple[str, str] | None:
    """The photo and the word in a name such as a_mask, mask_a, a.jpg_mask or (no word) a.jpg."""
    matches = filter(None, (pattern.fullmatch(stem) for pattern in _WORDED))
    for base, word in (*((m["folder"] + m["stem"], m["word"]) for m in matches), (stem, "")):
        bare, suffix = os.path.splitext(base)  # noqa: PTH122
        if word and base in photos:
            return base, word
        if suffix in READABLE_SUFFIXES and bare in photos:
            return bare, word
    return None


def _split(groups: Groups) -> tuple[Groups, Groups]:
    """Tell the photos from the hints, in a folder that holds both."""
    hints = {stem: paths for stem, paths in groups.items() if _photo_of(stem, groups)}
    hinted = {found[0] for stem in hints if (found := _photo_of(stem, groups))}
    photos = {stem: paths for stem, paths in groups.items() if stem not in hints}
    for stem, paths in photos.items():
        jpegs = [path for path in paths if path.suffix.lower() in JPEG.suffixes]
        pngs = [path for path in paths if path.suffix.lower() == ".png"]
        if stem not in hinted and len(paths) == 2 and jpegs and pngs:
            photos[stem], hints[stem] = jpegs, pngs
    return photos, hints


def _by_photo(hints: Groups, photos: Groups, words: tuple[str, ...]) -> Groups:
    """Each photo's hint with the likeliest of `words`. The empty word is the photo's own name."""
    found: dict[str, dict[int, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for stem, paths in hints.items():
        named = (stem, "") if stem in photos else _photo_of(stem, photos)
        if named and named[1] in words:
            found[named[0]][words.index(named[1])] += paths
    return {photo: choices[min(choices)] for photo, choices in found.items()}


def _collision(root: Path, paths: list[Path]) -> str:
    return f"{' and '.join(str(root / path) for path in paths)} have the same name. Rename one."


def pair(photos: Path, hints: Mapping[str, Path], outputs: Collection[Path]) -> Pairing:
    """Match photos to hints by relative path and name. `hints` gives a folder for each kind."""
    folders = [photos, *hints.values(), *outputs]
    places = {kind: folder.resolve() for kind, folder in hints.items()}
    listed = {folder.resolve(): _by_stem(folder, folders) for folder in {photos, *hints.values()}}
    pairing = Pairing()
    for place, groups in listed.items():
        pairing.inputs += [place / path for paths in groups.values() for path in paths]
    photo_groups = listed[photos.resolve()]
    if photos.resolve() in places.values():
        photo_groups, listed[photos.resolve()] = _split(photo_groups)
    if not photo_groups:
        raise InputError(f"There are no photos in {photos}. Name the folder that holds them.")
    # Beside masks or trimaps, strokes are corrections that only some photos need.
    needed = next((kind for kind in hints if kind != "strokes"), next(iter(hints), None))
    hint_groups = {}
    for kind, place in places.items():
        owns_plain_names = kind == needed or [*places.values()].count(place) == 1
        words = ("",) * owns_plain_names + _WORDS[kind]
        hint_groups[kind] = _by_photo(listed[place], photo_groups, words)
    for place, folder in dict(zip(places.values(), hints.values(), strict=True)).items():
        for stem, paths in listed[place].items():
            if stem not in photo_groups and not _photo_of(stem, photo_groups):
                pairing.unused += [folder / path for path in paths]

    for stem, names in photo_groups.items():
        found = {kind: groups[stem] for kind, groups in hint_groups.items() if stem in groups}
        doubled = next((kind for kind, paths in found.items() if len(paths) > 1), None)
        if len(names) > 1:
            pairing.problems |= dict.fromkeys(names, _collision(photos, names))
        elif doubled:
            pairing.problems[names[0]] = _collision(hints[doubled], found[doubled])
        elif needed and needed not in found:
            wanted = hints[needed] / names[0].with_name(f"{names[0].stem}_{needed}.png")
            pairing.problems[names[0]] = f"Unpaired: it has no {needed} file, such as {wanted}."
        else:
            pairing.hints[names[0]] = {kind: hints[kind] / found[kind][0] for kind in found}
    return pairing
