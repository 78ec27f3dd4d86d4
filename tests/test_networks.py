"""What surrounds our networks: filling in, tiles, and the weights that ship."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from automatte.models.edge_tiles import is_soft, update_near
from automatte.models.networks import WEIGHTS
from automatte.numerics.projections import project, residuals
from automatte.numerics.push_pull import fill_from
from automatte.numerics.resample import resize


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 99))
def test_filling_in_stays_within_the_known_values(height, width, seed):
    rng = np.random.default_rng(seed)
    planes = rng.random((2, height, width), np.float32)
    planes[1] = 0.25
    known = rng.random((height, width)) < 0.1
    known[rng.integers(height), rng.integers(width)] = True
    varied, constant = fill_from(planes, known)
    assert np.allclose(constant, 0.25, atol=1e-5)
    assert (
        planes[0][known].min() - 1e-5
        <= varied.min()
        <= varied.max()
        <= planes[0][known].max() + 1e-5
    )


def test_filling_in_takes_the_nearer_colour():
    planes, known = np.zeros((1, 40, 128), np.float32), np.zeros((40, 128), bool)
    planes[..., 64:], known[:, :16], known[:, -16:] = 1, True, True
    row = fill_from(planes, known)[0, 10]
    assert row[10] < 0.25 < 0.75 < row[-11]
    assert (np.diff(row) > -1e-6).all()


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(1, 900), st.integers(1, 900), st.sampled_from([0, 8, 48]), st.integers(0, 99))
def test_tiles_give_the_whole_answer_near_the_seeds_and_nothing_far_off(height, width, reach, seed):
    rng, (y, x) = np.random.default_rng(seed), np.mgrid[:height, :width]
    seeds = abs(np.hypot(y - height / 2, x - width / 3) - rng.uniform(0, 400)) < 2
    seeds[rng.integers(height), rng.integers(width)] = True
    answer, output = 1 + rng.random((height, width), np.float32), np.zeros(seeds.shape, np.float32)
    update_near([output], seeds, reach, lambda window, _: answer[window][None])
    distance = ndimage.distance_transform_edt(~seeds)
    assert np.allclose(
        output[distance <= max(reach - 20, 0)], answer[distance <= max(reach - 20, 0)], atol=1e-5
    )
    assert not output[distance > reach + 28].any()


def test_a_mixture_is_projected_onto_its_own_alpha():
    rng = np.random.default_rng(0)
    layers, alpha = rng.random((2, 3, 4, 5), np.float32), rng.random((7, 9), np.float32)
    layers[0] += 1
    front, back = layers.repeat(2, axis=2).repeat(2, axis=3)[..., :7, :9]
    planes = np.empty((4, 7, 9), np.float32)
    project(alpha * front + (1 - alpha) * back, *layers, planes)
    assert np.allclose(planes[0], 2 * alpha - 1, atol=2e-3)


def test_the_residual_is_the_change_that_mends_the_matte():
    truth = np.random.default_rng(0).uniform(0.2, 0.8, (9, 7)).astype(np.float32)
    layers = np.tile(np.float32([0.9, 0.6, 0.1, 0.1, 0.2, 0.8]), (5, 4, 1))
    image = truth[..., None] * layers[0, 0, :3] + (1 - truth[..., None]) * layers[0, 0, 3:]
    planes = np.empty((3, 9, 7), np.float32)
    residuals(image, np.full_like(truth, 0.5), layers, planes)
    assert np.allclose(planes[0] / 4, truth - 0.5, atol=1e-3)


@pytest.mark.parametrize("side", [600, 450, 250, 70])
def test_a_hard_mask_is_still_hard_when_shrunk_and_a_soft_one_soft(side):
    hard = np.float32(np.hypot(*np.mgrid[-300:300, -300:300]) < 200)
    assert not is_soft(resize(hard, (side, side)))
    assert is_soft(resize(ndimage.gaussian_filter(hard, 6), (side, side)))


def test_the_weights_fit_in_five_megabytes():
    assert 1e6 < sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 5e6


@pytest.mark.parametrize("hint", ["strokes=example.STROKES", "mask=numpy.tri(512)"])
def test_the_default_needs_no_torch_prints_nothing_and_reports_nowhere(hint, tmp_path):
    program = f"""
import os, sys, numpy, automatte
from automatte import example
assert automatte.cut(example.PHOTO, {hint}).doubt > 0
assert "torch" not in sys.modules and os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("ORT_")}
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, env=environment, cwd=tmp_path
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
