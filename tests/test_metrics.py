"""The four errors against their definitions."""

import dataclasses

import numpy as np
import pytest
import scenes
from scipy import ndimage

import automatte


@pytest.fixture(scope="module")
def known():
    return scenes.furry()


def reference_steepness(matte):
    y, x = np.mgrid[-4:5, -4:5]
    taps = -x * np.exp(-(x**2 + y**2) / (2 * 1.4**2))
    taps /= np.sqrt(np.square(taps).sum())
    matte = (matte.astype(float) - matte.min()) / np.ptp(matte)
    return np.hypot(*(ndimage.convolve(matte, each, mode="nearest") for each in (taps, taps.T)))


@pytest.mark.parametrize("with_trimap", [False, True])
def test_sad_mse_and_gradient(known, with_trimap):
    alpha = 0.1 + 0.8 * np.roll(known.alpha, 2, axis=0)
    region = known.trimap == 128 if with_trimap else slice(None)
    errors = automatte.compare(alpha, known.alpha, known.trimap if with_trimap else None)
    steepness = reference_steepness(alpha) - reference_steepness(known.alpha)
    assert errors.sad == pytest.approx(np.abs(alpha - known.alpha)[region].sum() / 1000, 1e-5)
    assert errors.mse == pytest.approx(np.square(alpha - known.alpha)[region].mean(), 1e-5)
    assert errors.gradient == pytest.approx(np.square(steepness)[region].sum() / 1000, 1e-4)


def test_connectivity_worked_by_hand():
    truth = np.array([[1, 1, 1, 0.55, 0.85, 0, 0.0]])
    alpha = np.array([[1, 1, 1, 0.35, 0.95, 0.1, 0.6]])
    # The fourth and fifth pixels leave the largest piece after 0.3, and the last two at once.
    expected = abs(0.25 - 0) + abs(0.55 - 0.65) + 0 + 0.6
    assert automatte.compare(alpha, truth).connectivity == pytest.approx(expected / 1000, 1e-5)


def test_the_truth_has_no_error(known):
    assert dataclasses.astuple(automatte.compare(known.alpha, known.alpha)) == (0, 0, 0, 0)


def test_flat_mattes_with_nothing_in_common():
    errors = automatte.compare(np.zeros((10, 10)), np.ones((10, 10)))
    assert dataclasses.astuple(errors) == pytest.approx((0.1, 1, 0, 0.1))


def test_a_float_trimap_means_the_same(known):
    expected = automatte.compare(known.mask, known.alpha, known.trimap)
    assert automatte.compare(known.mask, known.alpha, known.trimap / 255) == expected


def test_bad_input_is_named(known):
    with pytest.raises(automatte.InputError, match=r"alpha.*same size"):
        automatte.compare(known.alpha[1:], known.alpha)
    with pytest.raises(automatte.InputError, match=r"trimap.*same size"):
        automatte.compare(known.alpha, known.alpha, known.trimap[1:])
    with pytest.raises(automatte.InputError, match="no unknown region"):
        automatte.compare(known.alpha, known.alpha, known.mask)
