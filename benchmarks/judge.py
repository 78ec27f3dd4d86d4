"""Fit and test the default judge: `python -m benchmarks.judge --data DIR`.

Prints the weights for `automatte/judge/auto.py`, and how much of the gap between the best fixed
setting and the best possible pick the judge closes on a photo that was left out of the fit.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, optimize, special, stats

import automatte
from automatte.files import read_photo
from automatte.hints import read_hints
from automatte.judge import auto
from automatte.judge.criteria import paper_scores
from automatte.numerics.threads import parallel_map
from automatte.pipeline import default_judge
from automatte.scene import Picture, Scene
from automatte.stages.estimate import Job
from benchmarks import cases

HINTS = ("strokes", "strokes-sparse", "strokes-detailed", "trimap-wide")
POOL = [
    *automatte.ClosedForm.grid("paper")[2::3],
    *automatte.ClosedForm.grid(),
    *automatte.Quantification.grid(),
    *automatte.Quantification.grid("paper")[150::62],
    *automatte.SvmBp.grid(),
    *automatte.SvmBp.grid("paper")[30::130],
    automatte.IterativeBp(),
]
_RIDGE = 0.3
_SHARPNESS = 20
_SPOILED_SHARE = 0.03
_NEGLIGIBLE = 2e-3


@dataclass(frozen=True)
class Table:
    """One case's mattes: those of `POOL`, then spoiled copies of the truth."""

    photo: str
    hint_name: str
    cues: np.ndarray
    errors: np.ndarray


def spoiled(case):
    """Faults that other tools make and the pool does not, so that the fit sees them too."""
    truth, grey = case.truth, case.image.mean(axis=2)
    texture = grey - ndimage.gaussian_filter(grey, 4)
    return [
        truth,
        truth.round(),
        ndimage.shift(truth, (2, 2), order=0, mode="nearest"),
        ndimage.gaussian_filter(truth, 2),
        0.03 + 0.94 * truth,
        (truth - 2 * abs(texture) * truth).clip(0, 1),
    ]


def tabulate(case):
    photo = read_photo(case.image)
    picture = Picture(photo.rgb)
    judge = default_judge(Job(picture, read_hints(photo, **case.hints), case.truth.shape))
    scene = Scene(picture, case.hint)
    mattes = [*parallel_map(lambda method: method.solve(scene), POOL), *spoiled(case)]
    cues = [judge.cues(alpha, paper_scores(picture, alpha)) for alpha in mattes]
    errors = [np.abs(alpha - case.truth).mean() for alpha in mattes]
    return Table(case.name, case.hint_name, np.array(cues), np.array(errors, float))


def fit(tables):
    """Minimise the expected relative error of a soft pick. The first cue's weight stays 1."""
    cues = np.array([table.cues for table in tables])
    logs = np.log([table.errors + _NEGLIGIBLE for table in tables])

    def loss(free):
        costs = cues @ [1, *free]
        regret = sum(
            share * (special.softmax(-_SHARPNESS * costs[:, part], axis=1) * logs[:, part]).sum()
            for part, share in ((np.s_[: len(POOL)], 1), (np.s_[len(POOL) :], _SPOILED_SHARE))
        )
        return regret / len(tables) + _RIDGE * free @ free

    return np.array([1, *optimize.minimize(loss, np.zeros(len(auto.CUES) - 1)).x])


def report(hint_name, tables, held_out_weights):
    size, others = len(POOL), {"CC": auto.CUES.index("cc"), "MI": auto.CUES.index("mi")}
    errors = np.array([table.errors[:size] for table in tables]) * 100
    guesses = [table.cues[:size] @ held_out_weights[table.photo] for table in tables]
    fixed, best = errors.mean(axis=0).min(), errors.min(axis=1).mean()

    def picked(costs):
        return np.mean([row[cost.argmin()] for row, cost in zip(errors, costs, strict=True)])

    papers = [picked([-table.cues[:size, cue] for table in tables]) for cue in others.values()]
    ranks = np.mean(
        [stats.spearmanr(*pair).statistic for pair in zip(errors, guesses, strict=True)]
    )
    figures = " | ".join(f"{each:.2f}" for each in (*papers, fixed, picked(guesses), best))
    closed = (fixed - picked(guesses)) / (fixed - best)
    print(f"| `{hint_name}` | {figures} | {closed:.0%} | {ranks:.2f} |")


def main():
    data = cases.argument_parser(__doc__).parse_args().data
    tables = [tabulate(case) for name in HINTS for case in cases.load(data, name)]
    weights = fit(tables)
    offset = np.median([np.log(table.errors + 1e-9) - table.cues @ weights for table in tables])
    print(f"WEIGHTS = {tuple(weights.round(3).tolist())}\nOFFSET = {offset:.3f}\n")
    held_out = {
        photo: fit([table for table in tables if table.photo != photo])
        for photo in {table.photo for table in tables}
    }
    print(f"Mean absolute error, in percent, of the pick from {len(POOL)} candidates:\n")
    print("| Hint | CC | MI | Best fixed | Judge | Best possible | Gap closed | Rank correlation |")
    print("|---" * 8 + "|")
    for name in HINTS:
        report(name, [table for table in tables if table.hint_name == name], held_out)


if __name__ == "__main__":
    main()
