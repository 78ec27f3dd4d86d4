"""The one checklist that every matting method passes."""

import dataclasses
import threading
import tracemalloc

import numpy as np
import pytest
import scenes

import automatte
from automatte.errors import CancelledError
from automatte.methods import METHODS, method_named
from automatte.numerics.threads import cancellable
from automatte.scene import Scene
from automatte.stages.search import search

PAPER_GRID_LENGTHS = {"iterative-bp": 20, "closed-form": 36, "svm-bp": 529, "quantification": 396}


@pytest.fixture(params=METHODS)
def kind(request):
    return method_named(request.param)


@pytest.fixture(scope="module")
def known():
    return scenes.furry(48, 64)


def solve_checked(method, image, labels):
    """Solve, and check what must hold for any picture."""
    image = np.ascontiguousarray(image, np.float32)
    given = Scene.of(image.copy(), labels.copy())
    alpha = method.solve(given)
    assert (alpha.shape, alpha.dtype, alpha.flags.c_contiguous) == (labels.shape, np.float32, True)
    assert alpha.min() >= 0 and alpha.max() <= 1
    assert (alpha[labels == 255] == 1).all() and (alpha[labels == 0] == 0).all()
    assert np.array_equal(given.image, image) and np.array_equal(given.labels, labels)
    return alpha


def corner_marks(shape):
    labels = np.full(shape, 128, np.uint8)
    labels[0, 0], labels[-1, -1] = 255, 0
    return labels


@pytest.mark.parametrize("hint", ["strokes", "trimap"])
def test_every_default_setting_finds_the_subject(kind, known, hint):
    for method in dict.fromkeys([kind(), *kind.grid()]):
        alpha = solve_checked(method, known.image, getattr(known, hint))
        assert np.abs(alpha - known.alpha).mean() < 0.05, method


def test_the_edge_is_soft(kind, known):
    alpha = solve_checked(kind(), known.image, known.trimap)
    mixed = (known.alpha > 0.2) & (known.alpha < 0.8)
    hard_error = np.abs(known.alpha.round() - known.alpha)[mixed].mean()
    assert np.abs(alpha - known.alpha)[mixed].mean() < 0.6 * hard_error


def test_the_ends_of_each_range_work(kind, known):
    for field in dataclasses.fields(kind):
        for end in ("low", "high"):
            solve_checked(kind(**{field.name: field.metadata[end]}), known.image, known.strokes)


@pytest.mark.parametrize(
    "shape", [(1, 2), (2, 1), (2, 2), (3, 3), (1, 40), (40, 1), (5, 17), (33, 16)], ids=str
)
def test_tiny_pictures(kind, shape):
    image = np.random.default_rng(1).random((*shape, 3))
    for method in (kind(), kind.grid("paper")[0], kind.grid("paper")[-1]):
        solve_checked(method, image, corner_marks(shape))


def test_a_grey_picture(kind, known):
    grey = 0.2 + 0.6 * known.alpha + 0.1 * (known.foreground[..., 0] - 0.8)
    alpha = solve_checked(kind(), np.dstack([grey] * 3), known.strokes)
    assert np.abs(alpha - known.alpha).mean() < 0.05


@pytest.mark.parametrize("value", [0, 0.3, 1])
def test_a_flat_picture(kind, known, value):
    solve_checked(kind(), np.full_like(known.image, value), known.strokes)


def test_nothing_left_unknown(kind, known):
    assert np.array_equal(solve_checked(kind(), known.image, known.mask), known.mask / 255)


@pytest.mark.parametrize("seed", range(4))
def test_marks_scattered_over_noise(kind, seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(4, 50, 2))
    labels = corner_marks(shape)
    labels[1:-1] = rng.choice([0, 128, 255], labels[1:-1].shape, p=rng.dirichlet([1, 3, 1]))
    solve_checked(kind(), rng.random((*shape, 3)), labels)


def test_any_number_of_threads_gives_the_same_matte(kind, request):
    request.addfinalizer(lambda: automatte.set_threads(None))
    # Large enough that every kernel splits its work.
    large = scenes.furry(260, 300)
    mattes = []
    for threads in (1, 3):
        automatte.set_threads(threads)
        mattes.append(kind().solve(Scene.of(large.image, large.strokes)))
    assert np.array_equal(*mattes)


def test_shared_work_does_not_change_a_matte(kind, known):
    settings, scene = kind.grid(), Scene.of(known.image, known.strokes)
    together = [method.solve(scene) for method in settings]
    for method, alpha in zip(settings, together, strict=True):
        assert np.array_equal(alpha, method.solve(Scene.of(known.image, known.strokes)))


def test_a_canonical_setting_gives_the_same_matte(kind, known):
    scene = Scene.of(known.image, known.strokes)
    settings = kind.grid("paper")
    if "neighbourhood" in vars(kind()):
        settings += kind.grid(discrimination=0, neighbourhood=9)
    for method in [kind(), *(each for each in settings if each.canonical() != each)]:
        assert method.canonical().canonical() == method.canonical()
        np.testing.assert_allclose(method.canonical().solve(scene), method.solve(scene), atol=0.01)


def test_grids(kind):
    assert len(set(kind.grid("paper"))) == PAPER_GRID_LENGTHS[kind.name]
    assert 1 < len(kind.grid()) <= 12


def test_bad_parameters_are_named(kind):
    for field in dataclasses.fields(kind):
        for value in (-1, 1e9, float("nan"), "1"):
            with pytest.raises(automatte.InputError, match=field.name):
                kind(**{field.name: value})
    if "neighbourhood" in vars(kind()):
        with pytest.raises(automatte.InputError, match="1, 5 or 9"):
            kind(neighbourhood=4)


def test_work_can_be_called_off(kind, known):
    stop = threading.Event()
    stop.set()
    with pytest.raises(CancelledError), cancellable(stop):
        kind().solve(Scene.of(known.image, known.strokes))


def test_memory_does_not_grow_with_the_length_of_a_grid(request):
    request.addfinalizer(lambda: automatte.set_threads(None))
    request.addfinalizer(tracemalloc.stop)
    automatte.set_threads(2)
    large = scenes.furry(160, 200)
    scene, settings = Scene.of(large.image, large.strokes), automatte.SvmBp.grid("paper")
    search(scene, settings[-1:])
    tracemalloc.start()
    peaks = []
    for length in (10, 80):
        tracemalloc.reset_peak()
        search(scene, settings[-length:])
        peaks.append(tracemalloc.get_traced_memory()[1])
    assert peaks[1] < 1.5 * peaks[0]
