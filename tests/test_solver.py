"""The linear solver and its parts, against SciPy's direct solve."""

import numpy as np
import oracles
import pytest
import scenes
from hypothesis import given, settings
from hypothesis import strategies as st

import automatte
from automatte.numerics import conjugate_gradients, solver, tiles
from automatte.numerics.cholesky import GridCholesky, dissection_order
from automatte.numerics.laplacian import Laplacian
from automatte.scene import Scene

GREY_LEVEL = 1 / 255


def solve(image, labels, epsilon, weight=0.0, target=0.0):
    system = solver.System(Laplacian(image, labels == 128, epsilon), weight)
    return system.solve(labels / np.float32(255), target).clip(0, 1)


def test_the_stencil_is_the_matting_laplacian():
    rng = np.random.default_rng(0)
    image, values = rng.random((9, 11, 3), np.float32), rng.random(99)
    laplacian = Laplacian(image, np.ones((9, 11), bool), 1e-5)
    plane = laplacian.blank_plane()
    laplacian.spread_out(values, plane)
    expected = oracles.matting_laplacian(image, 1e-5) @ values
    assert np.allclose(laplacian.multiply(plane, laplacian.diagonal), expected, atol=1e-5)


@pytest.mark.parametrize("hint", ["strokes", "trimap"])
@pytest.mark.parametrize("epsilon", [1e-9, 1e-7, 1e-4])
@pytest.mark.parametrize("grey", [False, True])
def test_closed_form_is_within_half_a_grey_level_of_a_direct_solve(hint, epsilon, grey):
    known = scenes.furry()
    image = known.image[..., :1].repeat(3, axis=2) if grey else known.image
    labels = getattr(known, hint)
    alpha = automatte.ClosedForm(epsilon, levels=1).solve(Scene.of(image, labels))
    assert np.abs(alpha - oracles.exact_matte(image, labels, epsilon)).mean() < GREY_LEVEL / 2


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(3, 30), st.integers(3, 30), st.integers(0, 1000), st.sampled_from([1, 3, 255]))
def test_any_small_system_with_a_data_term_is_solved(height, width, seed, shades):
    rng = np.random.default_rng(seed)
    image = (rng.integers(0, shades, (height, width, 3)) / shades).astype(np.float32)
    labels = rng.choice(np.array([0, 128, 128, 128, 255], np.uint8), (height, width))
    weight, target = 1e-3 * rng.random((height, width)), rng.random((height, width))
    alpha = solve(image, labels, 1e-6, weight[labels == 128], target[labels == 128])
    expected = oracles.exact_matte(image, labels, 1e-6, weight, target)
    assert np.abs(alpha - expected).mean() < GREY_LEVEL / 2


@pytest.mark.parametrize("side", [64, 256])
def test_the_number_of_iterations_does_not_grow_with_the_picture(side, monkeypatch):
    monkeypatch.setattr(conjugate_gradients, "_MOST_ITERATIONS", 20)
    known = scenes.furry(side, side)
    assert solve(known.image, known.strokes, 1e-7)[side // 2 - 8, side // 2] > 0.8


def test_running_out_of_iterations_is_an_error(monkeypatch):
    monkeypatch.setattr(conjugate_gradients, "_MOST_ITERATIONS", 2)
    known = scenes.furry()
    with pytest.raises(ArithmeticError, match="did not converge"):
        solve(known.image, known.strokes, 1e-7)


def test_wider_node_spacing_gives_the_same_matte(monkeypatch):
    monkeypatch.setattr(solver, "_NODES_AT_FINEST_SPACING", 30)
    known = scenes.furry()
    expected = oracles.exact_matte(known.image, known.strokes, 1e-7)
    assert np.abs(solve(known.image, known.strokes, 1e-7) - expected).mean() < GREY_LEVEL / 2


def test_block_cholesky_solves_a_ragged_grid():
    rng = np.random.default_rng(1)
    rows, columns = dissection_order(rng.random((9, 12)) < 0.8)
    count, numbers = len(rows), np.full((11, 14), -1, np.int32)
    numbers[rows + 1, columns + 1] = np.arange(count)
    adjacent = (abs(rows[:, None] - rows) <= 1) & (abs(columns[:, None] - columns) <= 1)
    matrix = rng.normal(size=(4 * count,) * 2) * np.kron(adjacent, np.ones((4, 4)))
    matrix = matrix + matrix.T + 40 * np.eye(4 * count)
    by_node = matrix.reshape(count, 4, count, 4).transpose(0, 2, 1, 3)
    around = np.stack([numbers[rows + dy, columns + dx] for dy, dx in np.ndindex(3, 3)], axis=1)
    values = rng.normal(size=(count, 4))
    expected = np.linalg.solve(matrix, values.ravel())
    blocks = np.ascontiguousarray(by_node[np.arange(count)[:, None], around])
    GridCholesky(numbers, rows, columns, blocks).solve_in_place(values)
    assert np.allclose(values.ravel(), expected)


def test_tiles_leave_no_seam(monkeypatch):
    monkeypatch.setattr(tiles, "_TILE_SIDE", 50)
    monkeypatch.setattr(tiles, "_TOLERANCE", 1e-4)
    known = scenes.furry(150, 200)
    rough = known.mask / np.float32(255)
    start = Scene.of(known.image, known.trimap).pin(rough)
    alpha = tiles.solve_in_tiles(
        known.image,
        known.trimap == 128,
        start,
        1e-7,
        lambda ys, xs: (np.full(len(ys), 1e-2, np.float32), rough[ys, xs]),
    )
    expected = oracles.exact_matte(known.image, known.trimap, 1e-7, 1e-2, rough)
    assert np.abs(alpha - expected).max() < 2 * GREY_LEVEL


def test_a_one_pixel_stroke_survives_six_levels():
    known = scenes.furry(128, 160)
    strokes = np.full((128, 160), 128, np.uint8)
    strokes[65, 70:90], strokes[0, 5:-5], strokes[-1, 5:-5] = 255, 0, 0
    alpha = automatte.ClosedForm(1e-5, levels=6, threshold=0.3).solve(
        Scene.of(known.image, strokes)
    )
    assert np.abs(alpha - known.alpha).mean() < 0.02


def test_quantification_minimises_equation_8():
    from automatte.methods._affinity import affinity

    known = scenes.furry(48, 64)
    scene = Scene.of(known.image, known.strokes)
    degrees = oracles.matting_laplacian(known.image, 1e-5).diagonal().reshape(48, 64)
    expected = oracles.exact_matte(
        known.image, known.strokes, 1e-5, 0.1 * degrees, affinity(scene, 9)
    )
    method = automatte.Quantification(1e-5, levels=1, neighbourhood=9, discrimination=0.1)
    assert np.abs(method.solve(scene) - expected).mean() < GREY_LEVEL / 2


@pytest.mark.parametrize("signs", [(1, -1), (-1, 1), (1, np.nan)])
def test_an_indefinite_system_or_preconditioner_is_not_taken_for_convergence(signs):
    apply, precondition = (lambda values, sign=sign: sign * values for sign in signs)
    with pytest.raises(ArithmeticError, match="not positive definite"):
        conjugate_gradients.conjugate_gradients(apply, precondition, np.ones(5), 1e-3)
