"""Measuring folders of mattes, paired as in a batch: by the judge, or against true mattes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from automatte.batch.pairing import Pairing, pair
from automatte.errors import InputError
from automatte.files import read_matte, read_photo
from automatte.hints import read_hints
from automatte.mattes import Assessor, compare
from automatte.report.pictures import SMALL_SIDE, errors_overlay
from automatte.report.records import Record, error_in_words, scores_record
from automatte.report.worst_first import Row, WorstFirst
from automatte.stages.trials import merit

Step = Callable[[], Record]
"""Measures one photo's mattes. A file that cannot be used gives a record with an error."""


def ranking(
    photos: Path,
    folders: Sequence[Path],
    hints: Mapping[str, Path],
    criterion: str,
    stroke_colours: str | None,
    sheet: WorstFirst,
) -> list[Step]:
    others = [*folders, *hints.values()]
    pairings = [pair(photos, {"mask": folder}, others) for folder in folders]
    hinted = pair(photos, hints, others) if hints else None

    def measure(name: Path) -> Record:
        photo, given = read_photo(photos / name), _files(hinted, name) if hinted else {}
        hints = read_hints(photo, stroke_colours=stroke_colours, **given) if given else None  # type: ignore[arg-type]
        assessor, scored, problems = Assessor(photo, hints), [], []
        for pairing in pairings:
            try:
                path = _files(pairing, name)["mask"]
                alpha = read_matte(path, photo.shape)
            except (InputError, OSError) as problem:
                problems.append(str(problem))
                continue
            scores, errors = assessor.assess(alpha)
            scored.append((path, scores))
            row = Row(-(auto := scores.auto or 0), str(path), error_in_words(auto))
            sheet.add(row, partial(errors_overlay, photo.rgb, alpha, errors, SMALL_SIDE))
        scored.sort(key=lambda each: merit(each[1], criterion), reverse=True)
        mattes = [{"matte": str(path), "scores": scores_record(each)} for path, each in scored]
        return {"mattes": mattes, "error": " ".join(problems) or None}

    def blank(name: Path) -> Record:
        return {"image": str(photos / name), "mattes": []}

    return [*_steps(pairings[0], blank, measure, sheet)]


def comparing(mattes: Path, truths: Path, trimaps: Path | None, sheet: WorstFirst) -> list[Step]:
    # Either folder may have the plain names, and the other such names as a_mask or a_gt.
    others = [mattes, truths, *filter(None, [trimaps])]
    ways = ("truth", truths, "matte", mattes), ("matte", mattes, "truth", truths)
    pairings = [pair(root, {"mask": other}, others) for _, root, _, other in ways]
    best = int(len(pairings[1].hints) > len(pairings[0].hints))
    (own, root, partner, _), pairing = ways[best], pairings[best]
    regions = trimaps and pair(root, {"trimap": trimaps}, others)

    def measure(name: Path) -> Record:
        paths = {own: root / name, partner: _files(pairing, name)["mask"]}
        truth = read_matte(paths["truth"], argument="truth")
        alpha = read_matte(paths["matte"], (truth.shape[0], truth.shape[1]))
        errors = compare(alpha, truth, _files(regions, name)["trimap"] if regions else None)
        row = Row(errors.sad, str(paths["matte"]), f"SAD {errors.sad:.3f}")
        sheet.add(row, lambda: errors_overlay(truth, truth, abs(alpha - truth), SMALL_SIDE))
        return {kind: str(path) for kind, path in paths.items()} | asdict(errors)

    return [*_steps(pairing, lambda name: {own: str(root / name)}, measure, sheet)]


def _files(pairing: Pairing, name: Path) -> dict[str, Path]:
    if name not in pairing.hints:
        raise InputError(pairing.problems.get(name, f"{name} is not paired."))
    return pairing.hints[name]


def _steps(
    pairing: Pairing,
    blank: Callable[[Path], Record],
    measure: Callable[[Path], Record],
    sheet: WorstFirst,
) -> Iterator[Step]:
    def step(name: Path) -> Record:
        record = {"name": name.as_posix(), **blank(name), "error": None}
        try:
            record |= measure(name)
        except (InputError, OSError) as problem:
            record["error"] = str(problem)
        if record["error"]:
            sheet.failures.append((name.as_posix(), str(record["error"])))
        return record

    return (partial(step, name) for name in sorted([*pairing.hints, *pairing.problems]))
