"""Filters, distances, labels, threads and foreground colours."""

import os
import subprocess
import sys
import threading

import numba
import numpy as np
import pytest
import scenes
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import automatte
from automatte.errors import CancelledError
from automatte.numerics import kernel, regions, resample
from automatte.numerics.guided import apply_colour_lines, fit_colour_lines
from automatte.numerics.mixtures import find_sources, weigh_mixtures
from automatte.numerics.random_walk import absorption
from automatte.numerics.threads import cancellable, checkpoint, parallel_map

quick = settings(max_examples=25, deadline=None, derandomize=True)
shapes = st.tuples(st.integers(1, 40), st.integers(1, 40))


@quick
@given(shapes, st.integers(1, 5))
def test_dilating_agrees_with_scipy(shape, radius):
    flags = expected = np.random.default_rng(0).random(shape) < 0.02
    for step in range(radius):
        expected = ndimage.binary_dilation(
            expected, ndimage.generate_binary_structure(2, 2 - step % 2)
        )
    assert np.array_equal(regions.dilate(flags, radius), expected)


@quick
@given(shapes)
def test_the_local_maximum_agrees_with_scipy(shape):
    plane = np.random.default_rng(0).random(shape, np.float32)
    assert np.array_equal(regions.local_maximum(plane, 2), ndimage.maximum_filter(plane, 5))


@quick
@given(shapes)
def test_convolving_agrees_with_scipy(shape):
    picture = np.random.default_rng(0).random((*shape, 3), np.float32)
    weights = np.array([1, 4, 6, 4, 1]) / 16
    expected = ndimage.convolve(picture, np.outer(weights, weights)[..., None], mode="nearest")
    assert np.allclose(resample.convolve(picture, weights), expected, atol=1e-6)


@quick
@given(shapes, shapes)
def test_shrinking_keeps_the_mean(shape, extra):
    picture = np.random.default_rng(0).random(np.add(shape, extra), np.float32)
    assert resample.resize(picture, shape).mean() == pytest.approx(picture.mean(), abs=1e-5)


@quick
@given(shapes, st.integers(0, 99))
def test_distances_agree_with_scipy(shape, seed):
    flags = np.random.default_rng(seed).random(shape) < 0.02
    flags.flat[seed % flags.size] = True
    exact = ndimage.distance_transform_edt(~flags)
    assert np.allclose(regions.distance_to(flags), exact, atol=0.5)
    places = np.unravel_index(regions.nearest(flags), shape)
    assert flags[places].all()
    assert np.allclose(np.hypot(*(places - np.indices(shape))), exact, atol=0.5)


def test_resized_labels_keep_hairlines_and_do_not_eat_the_band():
    labels = np.full((200, 200), 128, np.uint8)
    labels[:, :63], labels[101, 100:] = 0, 255
    small = regions.resize_labels(labels, (20, 20))
    assert (small[10, 10:] == 255).all()
    assert (small[:, :6] == 0).all()
    assert (small[:, 6] == 128).all()


def test_colour_lines_reproduce_a_matte_that_is_linear_in_colour():
    image = np.random.default_rng(0).random((10, 12, 3), np.float32)
    alpha = image @ np.float32([0.5, -0.2, 0.3]) + 0.2
    assert np.allclose(
        apply_colour_lines(image, fit_colour_lines(image, alpha, 1e-9)), alpha, atol=1e-4
    )


@quick
@given(st.tuples(st.integers(1, 12), st.integers(1, 12)), st.integers(0, 99))
def test_colour_lines_are_each_windows_ridge_regression(shape, seed):
    rng = np.random.default_rng(seed)
    image, alpha = rng.random((*shape, 3), np.float32), np.float32(rng.random(shape) < 0.9)
    lines = fit_colour_lines(image, alpha, 0.01)
    for place in np.ndindex(shape):
        corner = np.minimum(np.subtract(place, 1), np.subtract(shape, 3)).clip(0)
        window = tuple(slice(first, first + 3) for first in corner)
        terms = np.insert(image[window].reshape(-1, 3), 3, 1, axis=1).astype(float)
        normal = terms.T @ terms + np.diag([0.01, 0.01, 0.01, 0])
        expected = np.linalg.solve(normal, terms.T @ alpha[window].ravel())
        assert np.allclose(lines[place], expected, atol=1e-4)


@quick
@given(shapes, st.integers(1, 5), st.sampled_from([(), (3,)]))
def test_shrinking_averages_blocks_and_repeats_the_border(shape, factor, channels):
    picture = np.random.default_rng(0).random((*shape, *channels), np.float32)
    padding = [(0, -side % factor) for side in shape] + [(0, 0)] * len(channels)
    padded = np.pad(picture, padding, "edge")
    blocks = padded.reshape(len(padded) // factor, factor, -1, factor, *channels)
    assert np.allclose(resample.shrink(picture, factor), blocks.mean(axis=(1, 3)), atol=1e-6)


@pytest.mark.parametrize("count", [5, 16, 48])
def test_sampled_pairs_of_two_colours_agree_on_the_true_alpha(count):
    alpha = np.tile(np.linspace(-1, 2, 60, dtype=np.float32).clip(0, 1), (20, 1))
    image = alpha[..., None] * np.float32([0.7, 0.2, -0.5]) + np.float32([0.1, 0.3, 0.8])
    ys, xs = regions.pixels_of(abs(alpha - 0.5) < 0.45)
    found = weigh_mixtures(image, find_sources(alpha == 1, alpha == 0), ys, xs, count, 5)
    assert np.allclose(found.mean, alpha[ys, xs], atol=1e-3)
    assert np.allclose(found.mixed, 1, atol=0.03)
    assert max(found.solid.max(), found.clear.max()) < 0.01


def test_a_walk_on_a_chain_is_the_gamblers_ruin():
    nodes, ends = np.arange(5), np.array([0, 0, 0, 0, 1e9])
    chances = absorption(nodes[:-1], nodes[1:], np.ones(4), ends, ends[::-1])
    assert np.allclose(chances, nodes / 4, atol=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_a_walk_on_any_graph_agrees_with_a_dense_solve(seed):
    random = np.random.default_rng(seed)
    count = random.integers(2, 300)
    # Some links repeat or loop, and some nodes have none.
    first, second = random.integers(count, size=(2, count * random.integers(1, 6)))
    weights = 10 ** random.uniform(-3, 1, len(first))
    wins, losses = 1e-4 + 100.0 * (random.random((2, count)) < 0.05)
    links = np.zeros((count, count))
    np.add.at(links, (first, second), weights)
    links += links.T
    exact = np.linalg.solve(np.diag(links.sum(axis=1) + wins + losses) - links, wins)
    assert np.allclose(absorption(first, second, weights, wins, losses), exact, atol=2e-3)


def test_foreground_colours_lose_the_backdrop():
    known = scenes.furry()
    colours = automatte.estimate_foreground(known.image, known.alpha)
    errors = [
        (known.alpha[..., None] * np.abs(each - known.foreground)).sum()
        for each in (colours, known.image)
    ]
    assert errors[0] < 0.2 * errors[1]
    assert np.array_equal(colours[known.alpha == 1], known.image[known.alpha == 1])


@quick
@given(shapes, st.sampled_from([0.0, 0.5, 1.0]))
def test_foreground_colours_are_defined_for_any_size_and_a_constant_matte(shape, alpha):
    image = np.random.default_rng(0).random((*shape, 3))
    colours = automatte.estimate_foreground(image, np.full(shape, alpha))
    assert (colours.shape, colours.dtype) == (image.shape, np.float32)
    assert ((colours >= 0) & (colours <= 1)).all()


def test_parallel_maps_nest_and_keep_their_order():
    table = parallel_map(lambda row: parallel_map(lambda each: row * each, range(5)), range(7))
    assert table == np.outer(range(7), range(5)).tolist()


def test_a_failure_stops_the_other_items():
    done = []

    def work(item):
        done.append(1 / item)

    with pytest.raises(ZeroDivisionError):
        parallel_map(work, range(1_000_000))
    assert len(done) < 900_000


def test_cancelling_reaches_the_pool():
    stop = threading.Event()

    def work(_):
        stop.set()
        checkpoint()

    with pytest.raises(CancelledError), cancellable(stop):
        parallel_map(work, range(4))


def test_kernels_work_and_say_so_with_no_writable_cache(tmp_path):
    script = """
import numpy as np
from numba.core.caching import CacheImpl
CacheImpl._locator_classes = []  # What Numba is left with when it can write nowhere.
from automatte.numerics.kernel import announce_compiling
from automatte.numerics.regions import distance_to
with announce_compiling(lambda: print("compiling")):
    print(distance_to(np.eye(1, 4, dtype=bool)).max())
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.split()[0] == "compiling"
    assert printed.split()[-1] == "3.0"
    assert not list(tmp_path.iterdir())


def test_a_damaged_or_full_cache_costs_only_a_compile(tmp_path, monkeypatch):
    def add_one(value):
        return value + 1

    def compiles():
        fresh = kernel.kernel(add_one)
        assert fresh(1) == 2
        return not fresh.stats.cache_hits

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernel, "cache_failures", [])
    assert compiles() and not compiles()
    for pattern in ("*.nbi", "*.nbc"):
        [path] = tmp_path.rglob(pattern)
        path.write_bytes(b"")
        assert compiles() and not compiles()
    path.write_bytes(b"")
    monkeypatch.setattr(numba.core.caching.IndexDataCacheFile, "_save_data", full_disk)
    assert compiles()
    assert "No space" in str(kernel.cache_failures[0])
    assert not list(tmp_path.rglob("*.nbi"))
