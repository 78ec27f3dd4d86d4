"""The default recipe, on generated scenes with known mattes."""

import gc
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import oracles
import pytest
import scenes
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import automatte
from automatte.hints import Hints
from automatte.stages import upsample

KNOWN = scenes.furry(150, 200)
HINTS = ["strokes", "trimap", "mask"]


def cut(hint, known=KNOWN, **options):
    return automatte.cut(known.image, **{hint: getattr(known, hint)}, **options)


def paste(region, colour=(0.8, 0.5, 0.2)):
    """The furry scene with more of the subject over `region`."""
    image = KNOWN.image.copy()
    image[region] = scenes.mottled(np.random.default_rng(5), image.shape[:2], colour, 0.02)[region]
    return image


@pytest.mark.parametrize("hint", HINTS)
def test_the_matte_is_accurate_and_exact_where_solid_or_clear(hint):
    alpha = cut(hint).alpha
    assert alpha.dtype == np.float32
    plain = oracles.exact_matte(KNOWN.image, KNOWN.trimap, 1e-7)
    assert np.abs(alpha - KNOWN.alpha).sum() < 0.85 * np.abs(plain - KNOWN.alpha).sum()
    for value in (0, 1):
        pure = ndimage.binary_erosion(KNOWN.alpha == value, iterations=4)
        assert (alpha[pure] == value).mean() > 0.97
        assert np.abs(alpha[pure] - value).mean() < 0.002


def test_it_beats_closed_form_from_strokes():
    ours, plain = (cut("strokes", method=each).alpha for each in (None, automatte.ClosedForm()))
    assert np.abs(ours - KNOWN.alpha).sum() < 0.5 * np.abs(plain - KNOWN.alpha).sum()


def test_the_history_is_best_first_and_each_method_in_it_runs_alone():
    trials = cut("strokes").trials
    assert {trial.stage for trial in trials} == {"extent", "edge"}
    assert [each.scores.auto for each in trials] == sorted(
        (t.scores.auto for t in trials), reverse=True
    )
    for trial in trials:
        assert np.abs(cut("trimap", method=trial.method).alpha - KNOWN.alpha).mean() < 0.05


@pytest.mark.parametrize(
    "spoil",
    [
        lambda mask: np.roll(mask, (3, -2), (0, 1)),
        lambda mask: ndimage.grey_dilation(mask, 7),
        lambda mask: ndimage.grey_erosion(mask, 5),
        lambda mask: ndimage.gaussian_filter(mask, 4),
    ],
    ids=["shifted", "fat", "thin", "soft"],
)
def test_a_rough_mask_is_put_right(spoil):
    mask = spoil(KNOWN.mask)
    error = np.abs(automatte.cut(KNOWN.image, mask=mask).alpha - KNOWN.alpha).sum()
    assert error < 0.4 * np.abs(mask / 255 - KNOWN.alpha).sum()


@pytest.mark.parametrize("colour", [(0.8, 0.5, 0.2), (0.1, 0.9, 0.1)])
@pytest.mark.parametrize("region", [np.s_[8:12, 8:12], np.s_[140, 5:60]], ids=["island", "line"])
def test_small_islands_and_thin_lines_of_a_mask_survive(region, colour):
    mask = KNOWN.mask.copy()
    mask[region] = 255
    assert automatte.cut(paste(region, colour), mask=mask).alpha[region].mean() > 0.9


def test_a_thin_part_that_the_mask_lost_comes_back():
    whisker = np.s_[74:76, 140:172]
    assert automatte.cut(paste(whisker), mask=KNOWN.mask).alpha[whisker].mean() > 0.8


@pytest.mark.parametrize("keep", [True, False])
def test_one_stroke_corrects_a_whole_part_of_a_mask(keep):
    part, mask = np.s_[5:35, 5:35], KNOWN.mask.copy()
    mask[part] = 0 if keep else 255
    strokes = np.full_like(mask, 128)
    strokes[18:21, 12:28] = 255 * keep
    alpha = automatte.cut(paste(part, (0.1, 0.9, 0.1)), mask=mask, strokes=strokes).alpha
    expected = KNOWN.alpha.copy()
    expected[part] = keep
    assert np.abs(alpha - expected)[part].mean() < 0.03
    assert np.abs(alpha - expected).mean() < 0.006


def test_a_remove_stroke_across_an_island_takes_all_of_it():
    mask, island = KNOWN.mask.copy(), np.s_[4:40, 4:44]
    mask[island] = 255
    image = KNOWN.image.copy()
    image[island] = np.random.default_rng(0).random((6, 5, 3)).repeat(6, 0).repeat(8, 1)
    strokes = np.full_like(mask, 128)
    strokes[20:23, :50] = 0
    alpha = automatte.cut(image, mask=mask, strokes=strokes).alpha
    assert alpha[island].mean() < 0.01
    assert alpha[KNOWN.alpha == 1].mean() > 0.99


def test_grain_does_not_fog_an_exact_mask():
    y, x = np.mgrid[:200, :200]
    truth = (60.5 - np.hypot(y - 100, x - 100)).clip(0, 1)
    grain = np.random.default_rng(0).normal(0, 10 / 255, (200, 200, 3))
    image = ((0.3 - 0.18 * truth)[..., None] + grain).clip(0, 1)
    error = abs(automatte.cut(image, mask=truth > 0.5).alpha - truth)
    assert error[abs(np.hypot(y - 100, x - 100) - 60) > 4].sum() < 0.0005 * truth.sum()


def test_a_networks_mask_is_unchanged_deep_inside_but_a_keep_stroke_is_solid():
    mask = np.rint(254 * ndimage.gaussian_filter(KNOWN.alpha, 1)).astype(np.uint8)
    strokes = np.full_like(mask, 128)
    strokes[75, 95:105] = 255
    alpha = automatte.cut(KNOWN.image, mask=mask, strokes=strokes).alpha
    assert np.allclose(alpha[65:74, 90:110], 254 / 255)
    assert alpha[75, 95:105].min() == 1


def test_a_shrunk_matte_gains_detail_and_keeps_its_density():
    thin = KNOWN.alpha**1.3
    mask = ndimage.gaussian_filter(thin, 1.2)
    alpha = automatte.cut(KNOWN.image, mask=mask).alpha
    assert abs(alpha - thin).sum() < 0.8 * abs(mask - thin).sum()
    assert abs(alpha.sum() - thin.sum()) < 0.5 * (KNOWN.alpha.sum() - thin.sum())


def test_a_cut_out_given_as_its_own_mask_comes_back_as_it_was():
    cutout = np.rint(np.dstack([KNOWN.foreground, KNOWN.alpha]) * 255).astype(np.uint8)
    assert np.allclose(automatte.cut(cutout, mask=cutout).alpha, cutout[..., 3] / 255, atol=1e-6)


def test_whiskers_are_followed_beyond_the_networks_reach():
    known, (y, x) = scenes.furry(150, 340), np.mgrid[:150, :340]
    away = [abs(y - 75 - k * (x - 205) / 5 - (x - 210) ** 2 / 400) for k in range(-2, 2)]
    whiskers = (1.2 - np.min(away, axis=0)).clip(0, 1) * (abs(x - 260) < 50)
    image = known.image + whiskers[..., None] * (np.array([0.8, 0.5, 0.2]) - known.image)
    alpha = automatte.cut(image, mask=known.mask).alpha
    assert alpha[(whiskers > 0.8) & (x > 275)].mean() > 0.6


def test_pale_glass_stays_pale_and_its_highlights_stay():
    known, highlight = misted(0.25), np.s_[40:50, 80:120]
    known.image[highlight] = 1
    result = cut("trimap", known)
    assert result.alpha[42:48, 84:116].mean() > 0.85
    assert result.foreground[known.alpha == 0.25].mean() > 0.75


def test_a_broad_wisp_stays_translucent():
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:150, :200]
    streaks = 0.1 * np.sin(40 * np.arctan2(y - 75, x - 100))
    fade = 1.3 - np.hypot(y - 75, x - 100) / 50
    truth = (fade + streaks * (abs(fade - 0.5) < 0.4)).clip(0, 1)
    backdrop = scenes.mottled(rng, truth.shape, (0.1, 0.4, 0.1), 0.01)
    image = 0.9 * truth[..., None] + (1 - truth[..., None]) * backdrop
    strokes = np.where(fade > 1.15, 255, np.where(abs(fade + 0.15) < 0.03, 0, 128)).astype(np.uint8)
    alpha = automatte.cut(image, strokes=strokes).alpha
    assert np.abs(alpha - truth)[abs(truth - 0.5) < 0.3].mean() < 0.1


def misted(density, size=1):
    """A white disc with an opaque heart, over a backdrop of many colours."""
    y, x = np.mgrid[: 150 * size, : 200 * size] / size
    radius = np.hypot(y - 75, x - 100)
    truth = np.select([radius < 18, radius < 58], [1, density], 0)
    backdrop = scenes.mottled(np.random.default_rng(0), (150, 200), (0.25, 0.4, 0.2), 0.07)
    backdrop = ndimage.zoom(backdrop, (size, size, 1), order=1)
    trimap = np.select([radius < 12, radius > 64], [255, 0], 128).astype(np.uint8)
    strokes = np.where(radius > 68, 128, trimap).astype(np.uint8)
    image = 0.9 * truth[..., None] + (1 - truth[..., None]) * backdrop
    return scenes.Known(image, truth, np.full_like(image, 0.9), strokes, trimap, trimap)


@pytest.mark.parametrize("density", [0.3, 0.6, 1])
@pytest.mark.parametrize("hint", ["strokes", "trimap"])
def test_glass_keeps_its_density_and_a_solid_of_its_colour_stays_solid(hint, density):
    known = misted(density)
    alpha = cut(hint, known).alpha[ndimage.binary_erosion(known.alpha == density, iterations=3)]
    assert np.abs(alpha - density).mean() < (0.002 if density == 1 else 0.06)


def test_glass_keeps_its_density_on_a_large_photo(monkeypatch):
    monkeypatch.setattr(upsample, "WORKING_PIXELS", 30_000)
    monkeypatch.setattr(upsample, "_AREA_PER_OUTLINE", 20)
    known = misted(0.3, size=3)
    result = cut("trimap", known)
    assert result.trials[0].alpha.size < known.alpha.size / 2
    assert np.abs(result.alpha - known.alpha)[known.alpha == 0.3].mean() < 0.06


def test_the_soft_brush_opens_a_masks_interior():
    glass = np.s_[62:88, 87:113]
    image = KNOWN.image.copy()
    image[glass] = 0.5 * image[glass] + 0.5 * np.float32([0.2, 0.4, 0.7])
    layer = np.zeros((150, 200, 4), np.uint8)
    layer[58:92, 83:117] = 128, 128, 128, 255
    assert automatte.cut(image, mask=KNOWN.mask).alpha[75, 100] == 1
    assert (
        abs(automatte.cut(image, mask=KNOWN.mask, strokes=layer).alpha[glass].mean() - 0.5) < 0.15
    )


def test_uncertainty_lies_where_the_error_does():
    camouflaged = paste(np.s_[50:100, 135:175])
    plain, hard = (automatte.cut(each, trimap=KNOWN.trimap) for each in (KNOWN.image, camouflaged))
    error = np.abs(hard.alpha - KNOWN.alpha)
    assert hard.uncertainty[error > 0.3].mean() > 5 * hard.uncertainty.mean()
    assert not hard.uncertainty[KNOWN.trimap != 128].any()
    assert hard.doubt > plain.doubt


@pytest.mark.parametrize("hint", HINTS)
def test_a_large_photo_is_solved_at_full_size_and_not_enlarged(hint, monkeypatch):
    monkeypatch.setattr(upsample, "WORKING_PIXELS", 30_000)
    monkeypatch.setattr(upsample, "_AREA_PER_OUTLINE", 20)
    known = scenes.furry(450, 600)
    strands = (abs(known.alpha - 0.5) < 0.45) & (np.arange(600) % 2 == 0)
    truth = known.alpha * np.where(strands, 0.4, 1)
    backdrop = scenes.mottled(np.random.default_rng(1), truth.shape, (0.2, 0.4, 0.7), 0.02)
    image = truth[..., None] * known.foreground + (1 - truth[..., None]) * backdrop
    result = automatte.cut(image, **{hint: getattr(known, hint)})
    assert all(each.alpha.size < truth.size / 2 for each in result.trials if each.stage == "edge")
    blurred = ndimage.uniform_filter(truth, 3)
    assert (
        np.abs(result.alpha - truth)[strands].mean() < 0.6 * np.abs(blurred - truth)[strands].mean()
    )


def test_a_masks_finest_parts_survive_on_a_large_photo(monkeypatch):
    monkeypatch.setattr(upsample, "WORKING_PIXELS", 15_000)
    monkeypatch.setattr(upsample, "_AREA_PER_OUTLINE", 20)
    known = scenes.furry(450, 600)
    image, mask = known.image.copy(), known.mask.copy()
    for part in np.s_[20, 20:200], np.s_[420:422, 50:52]:
        image[part], mask[part] = (0.8, 0.5, 0.2), 255
    alpha = automatte.cut(image, mask=mask).alpha
    assert alpha[20, 20:200].min() == alpha[420:422, 50:52].min() == 1
    assert alpha[[18, 22], 20:200].mean() < 0.1


def test_a_mask_that_is_nowhere_sure_still_finds_the_subject():
    alpha = automatte.cut(KNOWN.image, mask=0.15 + 0.7 * KNOWN.mask / 255).alpha
    assert np.abs(alpha - KNOWN.alpha).mean() < 0.02


def test_one_large_subject_is_shrunk_but_a_sheet_of_small_ones_is_not():
    one = KNOWN.trimap.repeat(16, axis=0).repeat(16, axis=1)
    assert np.prod(upsample.working_shape(Hints(one))) < one.size / 4
    assert upsample.working_shape(Hints(np.tile(KNOWN.trimap, (16, 16)))) == one.shape


@pytest.mark.parametrize("hint", HINTS)
def test_any_number_of_threads_and_callers_gives_the_same_matte(hint, request):
    request.addfinalizer(lambda: automatte.set_threads(None))
    known = scenes.furry(300, 400)
    automatte.set_threads(1)
    expected = cut(hint, known).alpha
    automatte.set_threads(3)
    with ThreadPoolExecutor(3) as callers:
        for result in callers.map(lambda _: cut(hint, known), range(3)):
            assert np.array_equal(result.alpha, expected)


def test_memory_stays_flat_over_many_calls_without_the_garbage_collector(request):
    request.addfinalizer(gc.enable)
    request.addfinalizer(tracemalloc.stop)
    small = scenes.furry(48, 64)
    assert cut("strokes", small).foreground.any()
    gc.disable()
    tracemalloc.start()
    for _ in range(40):
        assert cut("strokes", small).foreground.any()
    assert tracemalloc.get_traced_memory()[0] < 10 * small.image.nbytes


def test_progress_rises_to_one_and_nothing_is_printed(capfd):
    cut("strokes")
    calls = []
    cut("strokes", progress=lambda stage, fraction: calls.append(fraction))
    assert calls == sorted(calls)
    assert calls[-1] == 1
    assert capfd.readouterr() == ("", "")


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.tuples(st.integers(1, 24), st.integers(1, 24)),
    st.sampled_from(HINTS),
    st.sampled_from([1, 2, 255]),
    st.sampled_from([0, 0.5, 0.99]),
    st.integers(0, 99),
)
def test_any_small_input_gives_a_valid_matte_or_a_refusal(shape, hint, shades, unmarked, seed):
    rng = np.random.default_rng(seed)
    image = rng.integers(0, shades, (*shape, 3)) / shades
    marks = rng.choice(np.array([0, 255], np.uint8), shape)
    if hint != "mask":
        marks[rng.random(shape) < unmarked] = 128
    marks.flat[0], marks.flat[-1] = 0, 255
    before = image.copy(), marks.copy()
    if marks.size == 1 or (hint == "strokes" and 128 not in marks):
        with pytest.raises(automatte.InputError):
            automatte.cut(image, **{hint: marks})
        return
    result = automatte.cut(image, **{hint: marks})
    for plane in (result.alpha, result.uncertainty, result.foreground):
        assert (plane.shape[:2], plane.dtype) == (shape, np.float32)
        assert ((plane >= 0) & (plane <= 1)).all()
    if hint != "mask":
        assert np.array_equal(result.alpha[marks != 128], marks[marks != 128] / 255)
    assert all(map(np.array_equal, before, (image, marks)))
