"""Compiled lanes do what their NumPy bodies say."""

import numba
import numpy as np

from automatte.numerics import lanes


def exercise(source, out):
    a, b = lanes.load(source, 3), lanes.load(source, 21)
    lanes.store(out, 0, (a + b) * 2 - 1 / b + (a - 0.5) / lanes.counting(1))
    lanes.store(out, 16, lanes.where((a < b) & (a >= -1), lanes.minimum(a, 0 - b), lanes.full(7)))
    lanes.store(out, 32, lanes.maximum(lanes.following(a, b), lanes.preceding(a, b)))
    lanes.store(out, 48, lanes.exp2(40 * a))
    lanes.store(out, 64, lanes.bit_field(a, 10, 10))
    out[80], out[81] = lanes.largest(a), lanes.total(b)
    out[82], out[83] = lanes.any_lane(a == source[18]), lanes.any_lane(a != a)


def test_compiled_lanes_match_numpy():
    compiled = numba.njit(exercise)
    for seed in range(20):
        source = np.random.default_rng(seed).uniform(-2, 2, 40).astype(np.float32)
        found, expected = np.zeros((2, 84), np.float32)
        compiled(source, found)
        exercise(source, expected)
        np.testing.assert_allclose(found, expected, rtol=2e-5)


def test_aligned_zeros_start_on_a_cache_line():
    for size in range(1, 40):
        array = lanes.aligned_zeros(size, 3)
        assert (array.ctypes.data % 64, array.shape, array.any()) == (0, (size, 3), False)
