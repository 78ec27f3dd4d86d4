"""Fit the test for a translucent subject: `python -m benchmarks.translucency --data DIR`.

Copy the printed weights into `stages/translucency.py`. The table is from fits that left out
everything made from the photo being tested.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from sklearn.linear_model import LogisticRegression

from automatte.files import read_photo
from automatte.hints import read_hints
from automatte.numerics.threads import parallel_map
from automatte.scene import Picture
from automatte.stages.segment import overview_of
from automatte.stages.translucency import probe
from automatte.stages.walks import from_strokes
from benchmarks import cases, composites
from benchmarks.tables import print_head, print_row

# Solid subjects are the usual ones, and taking one for smoke costs more than the reverse.
_WEIGHT_OF_A_SOLID = 4


def _dotted(case):
    """The case with only a dab left of its keep strokes."""
    ys, xs = np.nonzero(case.hint == 255)
    y, x = np.indices(case.hint.shape)
    far = np.hypot(y - ys[len(ys) // 2], x - xs[len(xs) // 2]) > 20
    return replace(case, hint=np.where(far & (case.hint == 255), 128, case.hint).astype(np.uint8))


def _generated(data, kind, **look):
    """One case over each photo, every second of which is out of focus."""
    for seed, backdrop in enumerate(cases.load(data, "strokes-sparse")):
        image = ndimage.gaussian_filter(backdrop.image, (4 * (seed % 2),) * 2 + (0,))
        yield composites.generated(
            kind, "strokes", 100 + seed, replace(backdrop, image=image), **look
        )[0]


def examples(data):
    """For each group's name: whether its subjects are translucent, and its cases."""
    photos = [case for name in cases.HINTS if "strokes" in name for case in cases.load(data, name)]
    altered = [
        case
        for kind in ("jpeg-60", "noise", "grey", "on-white")
        for case, _ in composites.load(data, kind, "strokes")
    ]
    looks = {"shades": (0.75, 0.92)}, {"shades": (0.05, 0.95)}
    return {
        "Photos": (False, photos),
        "Photos with one short keep stroke": (False, [_dotted(case) for case in photos[:31]]),
        "Altered photos": (False, altered),
        "Solids of one colour": (
            False,
            [case for look in looks for case in _generated(data, "solid", shading=0.06, **look)],
        ),
        "Smoke": (True, [case for look in looks for case in _generated(data, "smoke", **look)]),
        "Glass": (True, [case for look in looks for case in _generated(data, "glass", **look)]),
    }


def cues(image, strokes):
    photo = read_photo(image)
    overview = overview_of(Picture(photo.rgb), read_hints(photo, strokes=strokes))
    return probe(overview).cues(from_strokes(overview, None)[0])


def fit(table, translucent):
    centre, unit = table[:, :-1].mean(axis=0), table[:, :-1].std(axis=0)
    model = LogisticRegression(C=3, class_weight={False: _WEIGHT_OF_A_SOLID, True: 1})
    slopes = model.fit((table[:, :-1] - centre) / unit, translucent).coef_[0] / unit
    return np.append(slopes, model.intercept_[0] - slopes @ centre)


def main():
    data = cases.argument_parser(__doc__).parse_args().data
    rows = [
        (name, truth, case) for name, (truth, group) in examples(data).items() for case in group
    ]
    groups, truths, chosen = (np.array(column) for column in zip(*rows, strict=True))
    table = np.array(parallel_map(lambda case: cues(case.image, case.hint), chosen))
    photos = np.array([case.photo for case in chosen])
    odds = np.empty(len(table))
    for photo in set(photos):
        left_out = photos == photo
        odds[left_out] = table[left_out] @ fit(table[~left_out], truths[~left_out])
    weights = fit(table, truths)
    print(f"WEIGHTS = {tuple(weights.round(2).tolist())}\n")
    print_head("Subjects", "Taken for translucent")
    for name in dict.fromkeys(groups):
        print_row(name, f"{(odds[groups == name] > 0).sum()} of {(groups == name).sum()}")
    for folder in sorted((data / "papers").iterdir()):
        log_odds = cues(folder / "image.png", folder / "painted.png") @ weights
        print_row(f"The papers' {folder.name}", f"log odds {log_odds:.1f}")


if __name__ == "__main__":
    main()
