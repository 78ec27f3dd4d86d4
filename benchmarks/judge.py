"""How well the judge scores mattes: `python -m benchmarks.judge --data DIR [PART...]`."""

import numpy as np
from scipy import ndimage, stats

import automatte
from benchmarks import cases
from benchmarks.tables import print_head, print_row


def _default(case):
    return automatte.cut(case.image, **case.hints)


def pool(data):
    """Ten mattes of each `alphamatting` photo, scored with no hints."""
    found = {name: [] for name in ("auto", "cc", "mi")}
    for masked, wide in zip(
        *(cases.load(data, name) for name in ("mask", "trimap-wide")), strict=True
    ):
        truth, others = masked.truth, sorted((data / "alphamatting" / masked.name).glob("others/*"))
        mattes = [
            truth,
            *(_default(case).alpha for case in (masked, wide)),
            *(cases.read(path) / np.float32(255) for path in others),
            masked.hint / np.float32(255),
            ndimage.gaussian_filter(truth, 2),
            ndimage.shift(truth, (2, 2), order=0, mode="nearest"),
        ]
        sads = np.array([masked.figure(each) for each in mattes])
        scored = [automatte.score(masked.image, each) for each in mattes]
        for name, rows in found.items():
            scores = np.array([getattr(each, name) for each in scored])
            correlation = stats.spearmanr(scores, -sads).statistic
            picked = sads[1 + scores[1:].argmax()]
            rows.append((correlation, scores[0] > scores[1:3].max(), picked, sads[1:].min()))
    print_head(
        "Score", "Rank correlation", "The truth above both of ours", "The pick over the best"
    )
    for name, rows in found.items():
        correlation, above, picked, best = np.mean(rows, axis=0)
        print_row(f"`{name}`", f"{correlation:.2f}", f"{above:.0%}", f"{picked / best:.2f}x")


def _grossly_wrong(truth, other):
    ys, xs = np.indices(truth.shape)
    clearance = ndimage.distance_transform_edt(np.pad(truth < 0.5, 1))[1:-1, 1:-1]
    y, x = np.unravel_index(clearance.argmax(), truth.shape)
    return {
        "Amputated": truth * (xs < np.quantile(xs[truth > 0.5], 0.8)),
        "With a blob": np.maximum(truth, np.hypot(ys - y, xs - x) < 0.07 * truth.size**0.5),
        "At 80%": 0.8 * truth,
        "Another photo's": ndimage.zoom(other, np.divide(truth.shape, other.shape), order=1),
    }


def gross(data):
    """How often the truth, scored alone, beats a grossly wrong copy."""
    print_head("Set", "Amputated", "With a blob", "At 80%", "Another photo's")
    for name in cases.MATTED:
        chosen, wins = cases.load(data, "mask", name), []
        for case, other in zip(chosen, [chosen[-1], *chosen], strict=False):
            wrong = _grossly_wrong(case.truth, other.truth).values()
            right, *rest = (automatte.score(case.image, each).auto for each in (case.truth, *wrong))
            wins.append(right > np.array(rest))
        print_row(f"`{name}`", *(f"{share:.0%}" for share in np.mean(wins, axis=0)))


def doubt(data):
    """How well the default's `uncertainty` and `doubt` follow its true error."""
    print_head(
        "Set", "Hint", "Error in the least certain 5% of pixels", "Rank correlation of `doubt`"
    )
    for name, hint_name in cases.PAIRS:
        rows = []
        for case in cases.load(data, hint_name, name):
            result = _default(case)
            error = np.abs(result.alpha - case.truth)
            flagged = result.uncertainty > np.quantile(result.uncertainty, 0.95)
            rows.append((error[flagged].sum() / error.sum(), result.doubt, error.mean()))
        shares, doubts, means = np.transpose(rows)
        correlation = stats.spearmanr(doubts, means).statistic
        print_row(f"`{name}`", f"`{hint_name}`", f"{shares.mean():.0%}", f"{correlation:.2f}")


def fusion(data):
    """Mean SAD of each of the default's candidates alone, and fused."""
    print_head("Set", "Hint", "The network", "The solve", "Fused")
    for name in cases.MATTED:
        for hint_name in ("mask", "trimap-wide"):
            rows = []
            for case in cases.load(data, hint_name, name):
                result = _default(case)
                alone = {trial.method.name: trial.alpha for trial in result.trials}
                mattes = alone["edge-network"], alone["colour-mixture"], result.alpha
                rows.append([case.figure(each) for each in mattes])
            print_row(f"`{name}`", f"`{hint_name}`", *(f"{each:.2f}" for each in np.mean(rows, 0)))


if __name__ == "__main__":
    cases.run_parts(__doc__, [pool, gross, doubt, fusion])
