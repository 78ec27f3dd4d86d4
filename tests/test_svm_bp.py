"""Colour sampling and costs against the formulas of Hosaka et al. 2007, one pixel at a time."""

import numpy as np
import pytest
import scenes

from automatte import SvmBp
from automatte.methods import svm_bp
from automatte.methods._colour_sampling import UNMARKED, Estimate, pack
from automatte.numerics.belief_propagation import Grid, Propagation
from automatte.scene import Scene

SHAPE = (5, 45)


class Problem:
    """Random colours, estimates and affinities, loaded into an `Estimate`."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.colour, self.front, self.back = rng.integers(0, 256, (3, 3, *SHAPE)).astype(float)
        self.levels, self.affinity = rng.integers(0, 11, SHAPE), rng.random(SHAPE)
        self.grid = Grid(np.ones(SHAPE, bool), np.float32(1), np.float32(1))
        planes = [pack(self.colour), self.affinity, np.full(SHAPE, UNMARKED)]
        self.estimate = Estimate(self.grid, self.grid.gather(np.stack(planes, dtype=np.float32)))
        self.estimate.planes[0] = self.levels
        self.estimate.planes[1:] = pack(self.front), pack(self.back)

    def sample_as_the_paper_says(self):
        fronts, backs = self.front.copy(), self.back.copy()
        pixels = np.array(list(np.ndindex(SHAPE)))
        for pixel in pixels:
            alpha, colour = self.levels[*pixel] / 10, self.colour[:, *pixel]
            squares = np.square(pixels - pixel).sum(axis=1)

            def error(front, back, alpha=alpha, colour=colour):
                return np.square(colour - alpha * front - (1 - alpha) * back).sum()

            best = fronts[:, *pixel], backs[:, *pixel]
            for near in pixels[np.argsort(squares, kind="stable")[: (squares <= 400).sum()]]:
                rise = self.levels[*near] - self.levels[*pixel]
                tried = (fronts[:, *near], best[1]) if rise > 0 else (best[0], backs[:, *near])
                if rise and error(*tried) < 0.9999 * error(*best):
                    best = tried
            self.front[:, *pixel], self.back[:, *pixel] = best


def test_sampling_follows_section_3_2_round_after_round():
    problem = Problem(0)
    for _ in range(7):
        problem.estimate.sample_colours()
        problem.sample_as_the_paper_says()
        expected = np.stack([pack(problem.front), pack(problem.back)])
        assert np.array_equal(problem.estimate.planes[1:].view(np.int32), expected.view(np.int32))
        # Late rounds skip what has not changed, so they must notice a lone new level.
        problem.levels[*problem.rng.integers(SHAPE)] = problem.rng.integers(11)
        problem.estimate.take_levels(problem.grid.gather(problem.levels[None])[:, :, 0])


def test_costs_are_equations_3_and_5():
    problem = Problem(1)
    beliefs = Propagation(problem.grid, np.zeros((11, 11), np.float32), problem.levels)
    problem.estimate.price(beliefs, np.ones((problem.grid.count, 2), bool), (0.7, 0.2))
    alphas = np.linspace(0, 1, 11)[:, None, None]
    mixes = alphas[:, None] * problem.front + (1 - alphas[:, None]) * problem.back
    matting = np.square(problem.colour - mixes).sum(axis=1)
    discrimination = alphas * (1 - problem.affinity) + (1 - alphas) * problem.affinity
    found = [problem.grid.scatter(beliefs.costs[:, :, level]) for level in range(11)]
    expected = 0.7 * matting / matting.sum(axis=0) + 0.2 * discrimination
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_an_exact_blend_of_two_colours_is_recovered():
    alpha = np.tile(np.clip((np.arange(96) // 4 - 7) / 10, 0, 1), (32, 1))[..., None]
    image = (alpha * (0.9, 0.2, 0.1) + (1 - alpha) * (0.1, 0.3, 0.9)).astype(np.float32)
    strokes = np.full((32, 96), 128, np.uint8)
    strokes[:, 2], strokes[:, -3] = 0, 255
    found = SvmBp(matting=2, discrimination=0).solve(Scene.of(image, strokes))
    np.testing.assert_allclose(found, alpha[..., 0], atol=1e-6)


@pytest.mark.parametrize("method", [SvmBp(), SvmBp(1, 1)], ids=str)
def test_stopping_early_changes_almost_nothing(method, monkeypatch):
    known = scenes.furry()
    scene = Scene.of(known.image, known.strokes)
    quick = method.solve(scene)
    monkeypatch.setattr(svm_bp, "_SWEEPS", 300)
    monkeypatch.setattr(svm_bp, "_TOLERANCE", 1e-6)
    assert np.abs(method.solve(scene) - quick).mean() < 1e-3


def test_the_paper_grid_spans_its_ranges():
    settings = SvmBp.grid("paper")
    assert (settings[0], settings[-1]) == (SvmBp(0, 0), SvmBp(2, 2))
    assert len({each.matting for each in settings}) == 23
