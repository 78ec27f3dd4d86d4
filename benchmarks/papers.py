"""Test the two papers' claims against ground truth: `python -m benchmarks.papers --data DIR`."""

import csv
import time
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy import stats

import automatte
from automatte.judge.scores import CRITERIA
from automatte.methods import METHODS, method_named
from automatte.methods._affinity import affinity
from automatte.numerics.regions import shrink_labels
from automatte.numerics.resample import shrink
from automatte.numerics.threads import parallel_map
from automatte.scene import Scene
from automatte.stages.search import search
from benchmarks import cases


def shrunk(case, factor):
    return replace(
        case,
        image=shrink(case.image, factor).clip(0, 1),
        hint=shrink_labels(case.hint, factor),
        truth=shrink(case.truth, factor),
    )


def try_grid(case, settings, factor):
    """Return a row for each setting, with its scores and its SAD scaled to full size."""
    case = shrunk(case, factor)
    scene = Scene.of(case.image, case.hint)
    distinct = list(dict.fromkeys(setting.canonical() for setting in settings))
    started = time.process_time()
    # A search keeps only a few of its mattes, so each setting has a search of its own.
    mattes = parallel_map(lambda setting: search(scene, [setting])[0].alpha, distinct)
    seconds = (time.process_time() - started) / len(settings)
    outcomes = {
        distinct[each.index]: {"sad": case.figure(each.matte) * factor**2, **asdict(each.scores)}
        for each in automatte.rank(case.image, mattes, **case.hints)
    }
    return [
        {"photo": case.name, "setting": setting, "seconds": seconds} | outcomes[setting.canonical()]
        for setting in settings
    ]


def column(rows_by_photo, name):
    return np.array([[row[name] for row in rows] for rows in rows_by_photo])


def picked_errors(rows_by_photo, criterion):
    picks = column(rows_by_photo, criterion).argmax(axis=1)
    return column(rows_by_photo, "sad")[np.arange(len(picks)), picks]


def summarise(rows_by_photo):
    """Mean SADs of each way to choose, and mean rank correlations of score with low error."""
    errors = column(rows_by_photo, "sad")
    picks = {criterion: picked_errors(rows_by_photo, criterion) for criterion in CRITERIA}
    summary = {f"{name} pick": f"{picked.mean():.1f}" for name, picked in picks.items()}
    summary |= {
        "better of cc, mi": f"{np.minimum(picks['cc'], picks['mi']).mean():.1f}",
        "random pick": f"{errors.mean():.1f}",
        "best fixed": f"{errors.mean(axis=0).min():.1f}",
        "best candidate": f"{errors.min(axis=1).mean():.1f}",
    }
    for name in CRITERIA:
        pairs = zip(column(rows_by_photo, name), errors, strict=True)
        correlations = [stats.spearmanr(scores, -sads).statistic for scores, sads in pairs]
        summary[f"{name} rank"] = f"{np.nanmean(correlations):+.2f}"
    return summary | {
        "CPU s a photo": f"{column(rows_by_photo, 'seconds').sum(axis=1).mean():.2f}",
        "best fixed setting": rows_by_photo[0][errors.mean(axis=0).argmin()]["setting"],
    }


def halves(values):
    """The indices of the lower half of the values, and of the upper half."""
    return np.array_split(np.argsort(values), 2)


def by_softness(photos, rows_by_photo):
    """The evaluation paper says that CC suits translucent subjects and MI solid ones."""
    softness = [np.minimum(case.truth, 1 - case.truth).sum() / case.truth.sum() for case in photos]
    return {
        f"{label}, {criterion} pick": f"{picked_errors(rows_by_photo, criterion)[half].mean():.1f}"
        for label, half in zip(("solid", "soft"), halves(softness), strict=True)
        for criterion in ("cc", "mi")
    }


def shared_colours(case):
    """How much the colour histograms of the true subject and backdrop overlap, from 0 to 1."""
    subject, backdrop = (
        np.histogramdd(case.image[case.truth == side], 16, [(0, 1)] * 3)[0] for side in (1, 0)
    )
    return np.minimum(subject / subject.sum(), backdrop / backdrop.sum()).sum()


def wrong_sides(case):
    """The percentage of pure, unmarked pixels that each classifier or matte gets wrong."""
    scene = Scene.of(case.image, case.hint)
    # Five equal pixels are root 5 times as far apart as one, so the kernel narrows as well.
    stretched = Scene.of(case.image * 5**0.5, case.hint)
    opinions = {
        "SVM, 1 pixel": scene.shared(affinity, 1),
        "SVM, 1 pixel, narrow kernel": affinity(stretched, 1),
        "SVM, 5 pixels": scene.shared(affinity, 5),
        "SvmBp, 1 pixel": automatte.SvmBp(neighbourhood=1).solve(scene),
        "SvmBp, 5 pixels": automatte.SvmBp(neighbourhood=5).solve(scene),
    }
    pure = (case.truth % 1 == 0) & (case.hint == 128)
    return {
        name: 100 * ((opinion >= 0.5) != case.truth)[pure].mean()
        for name, opinion in opinions.items()
    }


def by_shared_colours(photos):
    """The SVM paper says that its neighbourhood helps where subject and backdrop share colours."""
    overlaps = np.array([shared_colours(case) for case in photos])
    wrong = [wrong_sides(case) for case in photos]
    for half in halves(overlaps):
        figures = {name: np.array([wrong[index][name] for index in half]) for name in wrong[0]}
        wins = (figures["SVM, 5 pixels"] < figures["SVM, 1 pixel"]).sum()
        yield {
            "hint": photos[0].hint_name,
            "overlap": f"{overlaps[half].mean():.2f}",
            **{name: f"{values.mean():.1f}" for name, values in figures.items()},
            "5 beats 1": f"{wins} of {len(half)}",
        }


def print_table(title, rows):
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    print(f"\n{title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n")


def save(path, results):
    rows = [
        {"method": name, "grid": grid} | row
        for (name, grid), rows_by_photo in results.items()
        for photo_rows in rows_by_photo
        for row in photo_rows
    ]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def main():
    parser = cases.argument_parser(__doc__)
    parser.add_argument("--shrink", type=int, default=3, help="divide each side by this (3)")
    parser.add_argument("--photos", type=int, help="use only the first few, from 2")
    parser.add_argument("--save", type=Path, help="write every candidate's figures to this CSV")
    options = parser.parse_args()

    photos = cases.load(options.data, "strokes")[: options.photos]
    results = {
        (name, grid): [
            try_grid(case, method_named(name).grid(grid), options.shrink) for case in photos
        ]
        for grid, name in product(("paper", "default"), METHODS)
    }
    if options.save:
        save(options.save, results)
    print_table(
        "The evaluation paper: mean SAD from strokes, and rank correlation of score with low error",
        [{"method": key[0], "grid": key[1]} | summarise(rows) for key, rows in results.items()],
    )
    print_table(
        "The evaluation paper: mean SAD on the more solid subjects, and on the softer half",
        [{"method": name} | by_softness(photos, results[name, "paper"]) for name in METHODS],
    )
    print_table(
        "The SVM paper: percentage of pure pixels on the wrong side, at full size",
        [
            row
            for hint in ("strokes", "strokes-sparse", "strokes-detailed")
            for row in by_shared_colours(cases.load(options.data, hint)[: options.photos])
        ],
    )


if __name__ == "__main__":
    main()
