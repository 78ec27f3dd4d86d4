"""The classifier against scikit-learn's, and figure 2 of Hosaka et al. 2007."""

import numpy as np
import pytest
import scenes
from sklearn.svm import SVC

from automatte.methods import _affinity as svm
from automatte.methods._neighbourhood import neighbourhood_vectors
from automatte.numerics.support_vectors import train
from automatte.scene import Scene

CROSS = [(1, 1), (0, 1), (1, 0), (1, 2), (2, 1)]
PATCH = [*CROSS, (0, 0), (0, 2), (2, 0), (2, 2)]


def plain_vectors(image, size):
    padded = np.pad(image, [(1, 1), (1, 1), (0, 0)], "edge")
    height, width, _ = image.shape
    return np.dstack([padded[y : y + height, x : x + width] for y, x in PATCH[:size]])


@pytest.mark.parametrize("size", [1, 5, 9])
def test_vectors_hold_the_neighbours(size):
    image = np.random.default_rng(0).random((4, 5, 3), np.float32)
    found = neighbourhood_vectors(image, np.arange(20), size)
    assert np.array_equal(found, plain_vectors(image, size).reshape(20, -1))


@pytest.mark.parametrize("seed", range(6))
def test_training_agrees_with_libsvm_on_overlapping_classes(seed):
    rng = np.random.default_rng(seed)
    count, axes = [(2, 1), (9, 3), (300, 2), (1500, 3), (2000, 6), (1200, 15)][seed]
    positive = np.arange(count) % 3 == 0
    vectors = (rng.normal(size=(count, axes)) + positive[:, None]).astype(np.float32)
    penalties = rng.uniform(0.3, 3, count).astype(np.float32)
    machine, fitted = train(vectors, positive, penalties)
    reference = SVC(gamma=np.log(2), tol=1e-6).fit(vectors, positive, penalties)
    probes = rng.normal(scale=3, size=(333, axes)).astype(np.float32)
    expected = reference.decision_function(probes)
    np.testing.assert_allclose(machine.outputs(probes), expected, atol=0.01)
    np.testing.assert_allclose(fitted, reference.decision_function(vectors), atol=0.01)


@pytest.mark.parametrize("size", [1, 5, 9])
def test_affinity_is_equation_6(size):
    known = scenes.furry()
    vectors = 255 * plain_vectors(known.image, size)
    marked, kept = known.strokes != 128, known.strokes == 255
    reference = SVC(gamma=1 / 2000, class_weight="balanced").fit(vectors[marked], kept[marked])
    output = reference.decision_function(vectors.reshape(-1, 3 * size)).reshape(marked.shape)
    means = np.where(output >= 0, output[kept].mean(), output[marked & ~kept].mean())
    expected = np.where(marked, kept, 1 / (1 + np.exp(-4 * output / np.abs(means))))
    found = svm.affinity(Scene.of(known.image, known.strokes), size)
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_neighbours_tell_a_yellow_ball_from_yellow_stripes():
    y, x = np.mgrid[:60, :80]
    radius = np.hypot(y - 30, x - 40)
    yellow = (radius < 18) | (x % 2 == 0)
    image = np.where(yellow[..., None], (1, 1, 0), (0, 0.3, 0.8)).astype(np.float32)
    strokes = np.select([radius < 5, (y > 2) & (y < 6)], [255, 0], 128).astype(np.uint8)
    scene, clear = Scene.of(image, strokes), abs(radius - 18) > 2

    def accuracy(size):
        return ((svm.affinity(scene, size) > 0.5) == (radius < 18))[clear].mean()

    assert accuracy(5) > 0.97
    assert accuracy(1) < 0.7


def test_a_large_trimap_is_learned_from_a_sample(monkeypatch):
    known, sizes = scenes.furry(), []
    monkeypatch.setattr(svm, "MOST_EXAMPLES", 300)
    monkeypatch.setattr(svm, "train", lambda *given: sizes.append(len(given[0])) or train(*given))
    found = svm.affinity(Scene.of(known.image, known.trimap), 5)
    pure = known.alpha % 1 == 0
    assert sizes == [600]
    assert ((found > 0.5) == known.alpha)[pure].mean() > 0.99


@pytest.mark.parametrize(("label", "expected"), [(0, 0), (255, 1)])
def test_a_lone_class_takes_everything(label, expected):
    scene = Scene.of(np.zeros((1, 2, 3), np.float32), np.array([[label, 128]], np.uint8))
    assert (svm.affinity(scene, 5) == expected).all()


def test_running_out_of_rounds_is_an_error(monkeypatch):
    monkeypatch.setattr("automatte.numerics.support_vectors._MOST_ROUNDS", 2)
    vectors = np.random.default_rng(0).normal(size=(4000, 3)).astype(np.float32)
    with pytest.raises(ArithmeticError, match="did not converge in 2 rounds"):
        train(vectors, np.arange(4000) % 2 == 0, np.ones(4000, np.float32))
