"""Wang and Cohen's samples, likelihoods and updates against their formulas."""

import numpy as np
import scenes

from automatte import IterativeBp
from automatte.methods._global_samples import draw_samples
from automatte.methods._weighted_samples import MARGIN, Samples
from automatte.scene import Scene


def plain_samples(state, pixel, reserves, side):
    """Twelve colours and their weights: up to seven local ones, and then global ones."""
    y, x = np.indices(state.shape[1:])
    squares = (y - pixel[0]) ** 2 + (x - pixel[1]) ** 2
    rise = (state[0] - state[0][pixel]) * (-1) ** side
    weights = (state[1] * np.exp(-squares / 100) * (squares <= 400) * (rise > 0)).ravel()
    local = np.argsort(-weights)[: min(7, (weights > np.exp(-4)).sum())]
    colours = state[2 + 3 * side : 5 + 3 * side].reshape(3, -1)[:, local]
    return (
        np.hstack([colours, reserves[side, 0, :, len(local) :]]).T,
        np.concatenate([weights[local], np.full(12 - len(local), 0.3)]),
    )


def test_costs_and_estimates_follow_the_formulas():
    rng = np.random.default_rng(0)
    shape = (30, 40)
    # Confident pixels are dense on the left and sparse on the right.
    confidence = rng.random(shape) * (rng.random(shape) < np.geomspace(1, 0.001, shape[1]))
    planes = [rng.integers(0, 25, shape), confidence, *rng.uniform(60, 160, (6, *shape))]
    state = np.pad(np.array(planes, np.float32), [(0, 0), (MARGIN,) * 2, (MARGIN,) * 2])
    reserves = rng.uniform(60, 160, (2, 1, 3, 12)).astype(np.float32)
    pixels = rng.integers(shape, size=(60, 2)) + MARGIN
    colours = rng.uniform(60, 160, (60, 3)).astype(np.float32)
    levels = rng.integers(0, 25, 60).astype(np.float32)

    samples = Samples(state, pixels @ (state.shape[2], 1), colours, reserves)
    found = zip(pixels, colours, levels, samples.costs(), samples.estimates(levels), strict=True)
    alphas = np.linspace(0, 1, 25)[:, None, None, None]
    for pixel, colour, level, costs, estimate in found:
        fronts, front_weights = plain_samples(state, tuple(pixel), reserves, 0)
        backs, back_weights = plain_samples(state, tuple(pixel), reserves, 1)
        weights = np.outer(front_weights, back_weights)
        errors = np.square(colour - alphas * fronts[:, None] - (1 - alphas) * backs).sum(axis=3)
        likelihoods = (weights * np.exp(-errors / (2 * 8**2))).sum(axis=(1, 2))
        lead = (front_weights != 0.3).sum() - (back_weights != 0.3).sum()
        likelihoods *= np.exp(3 * alphas.ravel() * lead / 7)
        np.testing.assert_allclose(costs, 1 - likelihoods / likelihoods.sum(), atol=1e-4)
        front, back = divmod(errors[int(level)].argmin(), 12)
        expected = [level, np.sqrt(weights[front, back]), *fronts[front], *backs[back]]
        certain = [level, 1, *colour, *colour]
        np.testing.assert_allclose(estimate, certain if level in (0, 24) else expected, rtol=1e-5)


def test_every_set_of_global_samples_covers_a_rare_colour():
    rng = np.random.default_rng(0)
    centres = np.repeat([(200, 30, 30), (30, 200, 30), (30, 30, 200)], [900, 80, 20], axis=0)
    colours = (centres + rng.normal(scale=3, size=centres.shape)).astype(np.float32)
    drawn = draw_samples(colours, 20, 12)
    assert drawn.shape == (20, 3, 12)
    assert (drawn[:, :, -5:].max(axis=2) > 150).all()


def test_the_region_grows_across_the_whole_picture():
    inside = np.tile(np.arange(260) < 200, (6, 1))
    image = np.where(inside[..., None], (0.9, 0.6, 0.1), (0.1, 0.2, 0.6)).astype(np.float32)
    strokes = np.full(inside.shape, 128, np.uint8)
    strokes[:, 0], strokes[:, -1] = 255, 0
    assert np.abs(IterativeBp().solve(Scene.of(image, strokes)) - inside).mean() < 0.01


def test_smoothness_calms_a_noisy_matte():
    known = scenes.furry(48, 64)
    noise = np.random.default_rng(0).normal(scale=0.08, size=known.image.shape)
    scene = Scene.of((known.image + noise).clip(0, 1).astype(np.float32), known.strokes)
    rough, calm = (np.abs(np.diff(IterativeBp(weight).solve(scene))).sum() for weight in (0, 1))
    assert calm < 0.7 * rough
