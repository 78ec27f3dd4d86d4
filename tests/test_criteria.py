"""CC and MI against reference formulas, and on mattes whose order is known."""

import dataclasses

import numpy as np
import pytest
import scenes
from scipy import ndimage, stats

from automatte.judge import criteria
from automatte.judge.criteria import paper_scores
from automatte.scene import Picture


def scores_of(image, alpha):
    picture = Picture(np.ascontiguousarray(image, np.float32))
    return paper_scores(picture, np.ascontiguousarray(alpha, np.float32))


def reference_gradient(channels):
    """The largest singular value of each pixel's Jacobian, and its direction."""
    jacobians = [
        [ndimage.sobel(channel.astype(float), axis, mode="nearest") / 8 for axis in (1, 0)]
        for channel in channels
    ]
    _, values, vectors = np.linalg.svd(np.transpose(jacobians, (2, 3, 0, 1)))
    return values[..., 0], np.arctan2(vectors[..., 0, 1], vectors[..., 0, 0]) % np.pi


def reference_information(x, y, x_edges, y_edges):
    inside = x.clip(*x_edges[[0, -1]]), y.clip(*y_edges[[0, -1]])
    joint = np.histogram2d(*inside, [x_edges, y_edges])[0]
    rows, columns = joint.sum(axis=1), joint.sum(axis=0)
    freedom = np.count_nonzero(joint) - np.count_nonzero(rows) - np.count_nonzero(columns) + 1
    return stats.entropy(joint.ravel(), np.outer(rows, columns).ravel()) - freedom / (2 * len(x))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("band_pixels", [500, 10**6])
def test_scores_equal_the_reference_formulas(seed, band_pixels, monkeypatch):
    monkeypatch.setattr(criteria, "_BAND_PIXELS", band_pixels)
    known = scenes.furry(seed=seed)
    # Noise keeps directions off 0 and pi, where the reference could round either way.
    noise = np.random.default_rng(seed).uniform(0, 0.06, known.alpha.shape)
    alpha = (0.9 * known.alpha + noise).astype(np.float32)
    matte = np.array(reference_gradient([alpha]))
    photo = np.array(reference_gradient(known.image.transpose(2, 0, 1)))
    steep = matte[0] > 0.02
    (size, angle), (photo_size, photo_angle) = matte[:, steep], photo[:, steep]
    photo_angle = angle + (photo_angle - angle + np.pi / 2) % np.pi - np.pi / 2
    cc = [stats.pearsonr(size, photo_size)[0], stats.pearsonr(angle, photo_angle)[0]]
    size_edges = np.geomspace(0.02, 0.56, 17), np.geomspace(0.002, 1, 17)
    angle_edges = np.linspace(0, np.pi, 17), np.linspace(-np.pi / 2, 1.5 * np.pi, 17)
    mi = [
        reference_information(size, photo_size, *size_edges),
        reference_information(angle, photo_angle, *angle_edges),
    ]
    found = dataclasses.astuple(scores_of(known.image, alpha))
    np.testing.assert_allclose(found[:6], [sum(cc), sum(mi), *cc, *mi], atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_the_truth_beats_a_shifted_fogged_or_blurred_matte(seed):
    known = scenes.furry(seed=seed)
    fog = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=known.alpha.shape), 2)
    true = scores_of(known.image, known.alpha)
    for wrong in (
        np.roll(known.alpha, 3, axis=1),
        (known.alpha + 2 * fog).clip(0, 1),
        ndimage.gaussian_filter(known.alpha, 3),
    ):
        scores = scores_of(known.image, wrong)
        assert scores.cc < true.cc and scores.mi < true.mi


def test_a_matte_that_is_the_picture_correlates_perfectly():
    alpha = scenes.furry().alpha
    assert scores_of(np.dstack([alpha] * 3), alpha).cc == pytest.approx(2)


@pytest.mark.parametrize("alpha", [np.zeros((9, 9)), np.full((9, 9), 0.5), np.eye(1, 2), [[1]]])
def test_a_matte_with_no_edge_ranks_last(alpha):
    scores = scores_of(np.ones((*np.shape(alpha), 3)), alpha)
    assert dataclasses.astuple(scores) == (*[-np.inf] * 6, None)


@pytest.mark.parametrize("turns", range(4))
def test_a_straight_edge_on_a_flat_picture_scores_nothing(turns):
    alpha = np.rot90(np.tile(0.7 * (np.arange(20) < 10), (20, 1)), turns)
    scores = scores_of(np.full((20, 20, 3), 0.3), alpha)
    assert (scores.cc, scores.mi) == (0, 0)
