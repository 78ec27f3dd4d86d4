"""Every speed and memory figure: `python -m benchmarks.speed --data DIR [PART...]`.

Run it alone on the machine. Figures are medians over the photos, with their range.
"""

import tempfile

import numpy as np

import automatte
from automatte.session import compile_kernels
from benchmarks import cases, large, paper_speed, peers, processes
from benchmarks import editor as editor_speed
from benchmarks.tables import print_head, print_row, spread, timed

_EXACT = automatte.ClosedForm(epsilon=1e-7, levels=1)


def _cut_out(case, **options):
    return timed(lambda: automatte.cut(case.image, **case.hints, **options).foreground)[0]


def _solve(case):
    return timed(automatte.cut, case.image, **case.hints, method=_EXACT)[0]


def _judge(case):
    return timed(automatte.error_map, case.image, case.truth)[0]


def _peer(case):
    """Seconds for PyMatting's solve, and for its foreground."""
    solving, alpha = timed(peers.closed_form, case.image, case.hint)
    return solving, timed(peers.foreground, case.image, alpha)[0]


def _foregrounds(case):
    image, alpha = case.image.astype(float), case.truth.astype(float)
    estimators = automatte.estimate_foreground, peers.pymatting.estimate_foreground_ml
    return [min(timed(each, image, alpha)[0] for _ in range(3)) for each in estimators]


def library(data):
    """Calls on arrays of about 0.5 MP, with kernels loaded."""
    compile_kernels()
    strokes, trimaps, masks = (
        cases.load(data, name) for name in ("strokes", "trimap-wide", "mask")
    )
    sparse = cases.load(data, "strokes-sparse")[::3]
    _peer(trimaps[0])
    from_strokes, from_trimaps, from_sparse = (
        np.array([_peer(case) for case in chosen]) for chosen in (strokes, trimaps, sparse)
    )
    rows = {
        "`ClosedForm` from strokes": (map(_solve, strokes), from_strokes[:, 0]),
        "`ClosedForm` from the wide trimap": (map(_solve, trimaps), from_trimaps[:, 0]),
        "The default from strokes": (map(_cut_out, strokes), from_strokes.sum(axis=1)),
        "The default from sparse strokes": (map(_cut_out, sparse), from_sparse.sum(axis=1)),
        "The default from the wide trimap": (map(_cut_out, trimaps), from_trimaps.sum(axis=1)),
        "The default from a mask": (map(_cut_out, masks), from_trimaps.sum(axis=1)),
        "Judging one matte": (map(_judge, trimaps), from_trimaps[:, 0]),
        "`estimate_foreground`": np.transpose([_foregrounds(case) for case in trimaps]),
    }
    print_head("Work", "Ours", "PyMatting", "Times faster")
    for name, (times, theirs) in rows.items():
        ours = np.array(list(times))
        print_row(name, spread(ours, " s"), spread(theirs, " s"), spread(theirs / ours))


def threads(data):
    """The default on one thread, over its time on all of them."""
    compile_kernels()
    print_head("Hint", "0.5 MP", "6 MP mosaic")
    for name in ("strokes", "trimap-wide"):
        small = cases.load(data, name)[::3]
        gains = []
        for chosen in (small, [large.mosaic(small[1], 6)]):
            automatte.set_threads(1)
            alone = np.array([_cut_out(case) for case in chosen])
            automatte.set_threads(None)
            gains.append(spread(alone / [_cut_out(case) for case in chosen]))
        print_row(f"`{name}`", *gains)


def papers(data):
    """The SVM paper's stages at 455x341, on every second photo."""
    print_head("Work", "Figure")
    for name, values in paper_speed.measure(cases.load(data, "strokes")[::2]).items():
        print_row(name, spread(values))


def _print_costs(name, ours, theirs):
    (seconds, memory), (peer_seconds, peer_memory) = np.transpose(ours), np.transpose(theirs)
    times = spread(seconds, " s"), spread(peer_seconds / seconds)
    print_row(name, *times, spread(memory, " GB"), spread(memory / peer_memory))


_COST_TITLES = "Work", "Ours", "Times faster", "Peak memory", "Share of PyMatting's"


def command(data):
    """Whole processes from file to file at 0.5 MP."""
    print_head(*_COST_TITLES)
    with tempfile.TemporaryDirectory() as cache:
        trimaps, strokes = (cases.load(data, name) for name in ("trimap-wide", "strokes"))
        for name, chosen in {
            "First run, from a trimap": trimaps[:1],
            "Later runs, from a trimap": trimaps[::2],
            "Later runs, from strokes": strokes[::5],
        }.items():
            costs = []
            for case in chosen:
                with processes.on_disk(case) as folder:
                    if case is strokes[0]:
                        processes.ours(case, folder, cache=cache)
                    costs.append(
                        (processes.ours(case, folder, cache=cache), processes.peer(folder, cache))
                    )
            _print_costs(name, *zip(*costs, strict=True))


def big(data):
    """Whole processes at 24 MP, against PyMatting on the mosaic from its wide trimap.

    The photo has a thin band. With an average one, PyMatting's preconditioner outgrows its limit.
    """
    compile_kernels()
    print_head(*_COST_TITLES)
    photos = {name: cases.load(data, name)[2] for name in ("trimap-wide", "mask", "strokes")}
    with processes.on_disk(large.mosaic(photos["trimap-wide"], 24)) as folder:
        theirs = processes.peer(folder)
    for grow in (large.enlarged, large.mosaic):
        for name, photo in photos.items():
            case = grow(photo, 24)
            with processes.on_disk(case) as folder:
                _print_costs(f"{grow.__name__}, `{name}`", [processes.ours(case, folder)], [theirs])
    print(f"\nPyMatting: {theirs.seconds:.0f} s, {theirs.gigabytes:.1f} GB.")


def growth(data):
    """Whole processes from the wide trimap, by size."""
    compile_kernels()
    print_head("Megapixels", "Enlarged", "Mosaic", "Mosaic, nearly all unknown")
    trimap, strokes = (cases.load(data, name)[5] for name in ("trimap-wide", "strokes"))
    nearly_unknown = cases.Case(
        strokes.name, "trimap-wide", strokes.image, strokes.hint, strokes.truth
    )
    for size in (0.5, 3, 12, 50):
        cells = []
        for grow, photo in (
            (large.enlarged, trimap),
            (large.mosaic, trimap),
            (large.mosaic, nearly_unknown),
        ):
            case = grow(photo, size)
            with processes.on_disk(case) as folder:
                cells.append("{:.1f} s, {:.2f} GB".format(*processes.ours(case, folder)))
        print_row(str(size), *cells)


def editor(data):
    """From a stroke to its preview on a 12 MP photo."""
    editor_speed.report(cases.load(data, "strokes")[:3])


if __name__ == "__main__":
    # The editor goes first, because its server's peak memory starts at that of this process.
    cases.run_parts(__doc__, [editor, library, threads, papers, command, big, growth])
