"""The default's error beside the peers': `python -m benchmarks.accuracy --data DIR [PART...]`."""

import numpy as np
from scipy import ndimage

import automatte
from automatte.judge.metrics import errors
from automatte.numerics.threads import parallel_map
from benchmarks import cases, composites, large, peers
from benchmarks.tables import print_head, print_row
from tests.oracles import exact_matte


def default(case, **options):
    return automatte.cut(case.image, **case.hints, **options)


def mean_figure(chosen, matte):
    return np.mean([case.figure(matte(case)) for case in chosen])


def hints(data):
    """Mean SAD or IoU for each kind of hint, beside the best peer's."""
    print_head("Set", "Hint", "The best peer", "Ours")
    for set_name, name in cases.PAIRS:
        chosen = cases.load(data, name, set_name)
        theirs = {
            peer: mean_figure(chosen, lambda case, run=run: run(case.image, case.hint))
            for peer, run in peers.BY_HINT[name].items()
        }
        ours, is_sad = (
            mean_figure(chosen, lambda case: default(case).alpha),
            chosen[0].measure == "SAD",
        )
        best = (min if is_sad else max)(theirs, key=theirs.get)
        cell = f"{ours:.2f} ({ours / theirs[best]:.2f}x)" if is_sad else f"IoU {ours:.3f}"
        print_row(f"`{set_name}`", f"`{name}`", f"{best} {theirs[best]:.3g}", cell)


def _stray(folder, mask_name):
    """Alpha that changes over 6 pixels from the mask's edge, as a share of the subject's area."""
    mask = cases.read(folder / mask_name) / 255
    alpha, inside = automatte.cut(next(folder.glob("image.*")), mask=mask).alpha, mask > 0.5
    depth = sum(ndimage.distance_transform_edt(side) for side in (inside, ~inside))
    return np.abs(alpha - mask)[depth > 6].sum() / mask.sum()


def harm(data):
    """What becomes of masks that are good already."""
    print_head("Mask", "Measure", "Figure")
    for name, file in (("network-masks", "mask.png"), ("grabcut", "truth.png")):
        stray = np.mean([_stray(folder, file) for folder in cases.folders(data, name)])
        print_row(f"`{name}`", "Change over 6 pixels from its edge, of its area", f"{stray:.2%}")
    ratios = []
    for case in cases.load(data, "mask", "everyday"):
        small = large.resized(case.truth, (320, 320))
        mask = large.resized(small, case.truth.shape)
        ratios.append(case.figure(automatte.cut(case.image, mask=mask).alpha) / case.figure(mask))
    spared = f"{sum(each <= 1.1 for each in ratios)} of {len(ratios)}, at worst {max(ratios):.2f}x"
    print_row(
        "`everyday`'s truth at 320x320", "Photos whose SAD is at most 1.1x the mask's", spared
    )


def _four_errors(case, colours, alpha, foreground):
    """SAD, gradient error, and the summed error of the composites on black and on white."""
    measured = errors(alpha.astype(np.float32), case.truth)
    on_backdrops = [
        np.abs(
            composites.over(foreground, alpha, shade) - composites.over(colours, case.truth, shade)
        )
        for shade in (0, 1)
    ]
    return [measured.sad, measured.gradient, *(each.sum() for each in on_backdrops)]


def hard(data):
    """Our error as a share of the best peer's by each measure, on every fifth photo."""
    print_head("Scene", "Hint", "SAD", "Gradient", "On black", "On white")
    for kind in composites.KINDS:
        for name in composites.HINTS:
            rivals = list(peers.BY_HINT[name].values())
            # Plain closed form is slow from strokes, and a contender only on translucent subjects.
            rivals += [peers.closed_form] * (name == "strokes" and kind in ("smoke", "glass"))
            table = []
            for case, colours in composites.load(data, kind, name, step=5):
                result = default(case)
                mattes = [run(case.image, case.hint) for run in rivals]
                layers = [(alpha, peers.foreground(case.image, alpha)) for alpha in mattes]
                layers.append((result.alpha, result.foreground))
                table.append([_four_errors(case, colours, *each) for each in layers])
            *theirs, ours = np.mean(table, axis=0)
            print_row(kind, f"`{name}`", *(f"{each:.2f}" for each in ours / np.min(theirs, axis=0)))


def scale(data):
    """SAD per pixel at 6 MP as a multiple of the single photo's: the mean, then the worst photo."""
    print_head("Hint", "Mirrored mosaic", "Enlarged", "Collage of ten photos")
    for name in composites.HINTS:
        chosen = cases.load(data, name)
        alone = np.array([case.figure(default(case).alpha) / case.truth.size for case in chosen])
        pairs = []
        for grow in (large.mosaic, large.enlarged):
            grown = (grow(case, 6) for case in chosen)
            pairs.append(
                ([big.figure(default(big).alpha) / big.truth.size for big in grown], alone)
            )
        joined, tiles = large.collage([case for case in chosen if case.truth.shape[1] == 800][:10])
        error = np.abs(default(joined).alpha - joined.truth)
        in_tiles = error.reshape(2, len(error) // 2, 5, -1).sum(axis=(1, 3)).ravel() / 1000
        pairs.append((in_tiles, np.array([tile.figure(default(tile).alpha) for tile in tiles])))
        cells = (f"{np.mean(big) / one.mean():.2f}, {np.max(big / one):.2f}" for big, one in pairs)
        print_row(f"`{name}`", *cells)


def foreground(data):
    """Colour error, weighted by alpha, on composites of one photo over another by a true matte."""
    photos = cases.load(data, "mask")
    rows = []
    for index, case in enumerate(photos):
        shape = case.truth.shape
        own = peers.foreground(case.image, case.truth)
        for colours in (own, large.resized(photos[index - 1].image, shape)):
            image = composites.over(
                colours, case.truth, large.resized(photos[index - 2].image, shape)
            )
            weight = (case.truth * (case.truth < 1))[..., None]
            found = (
                automatte.estimate_foreground(image, case.truth),
                peers.foreground(image, case.truth),
            )
            rows.append([(weight * np.abs(each - colours)).sum() for each in found])
    print_head("Foreground", "Our error over `estimate_foreground_ml`'s")
    for name, (ours, theirs) in zip(
        ("The photo's own subject", "An unrelated photo"),
        np.reshape(rows, (-1, 2, 2)).sum(axis=0),
        strict=True,
    ):
        print_row(name, f"{ours / theirs:.2f}")


def exactness(data):
    """Grey levels between `ClosedForm(epsilon=1e-7, levels=1)` and a direct solve."""

    def distance(case):
        alpha = default(case, method=automatte.ClosedForm(epsilon=1e-7, levels=1)).alpha
        return 255 * np.abs(alpha - exact_matte(case.image, case.hint, 1e-7)).mean()

    print_head("Hint", "Mean", "Worst photo")
    for name in [name for name in cases.HINTS if name not in ("mask", "strokes-quick")]:
        distances = parallel_map(distance, cases.load(data, name))
        print_row(f"`{name}`", f"{np.mean(distances):.3f}", f"{np.max(distances):.3f}")
    folder = data / "papers" / "dandelion"
    ours = automatte.cut(
        folder / "image.png", strokes=folder / "painted.png", method=automatte.ClosedForm()
    )
    difference = np.abs(255 * ours.alpha - cases.read(folder / "matlab-alpha.png")).mean()
    print_row("Dandelion, against Levin's program", f"{difference:.3f}", "")


if __name__ == "__main__":
    cases.run_parts(__doc__, [hints, harm, hard, scale, foreground, exactness])
