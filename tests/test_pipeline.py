"""The seams between the stages, the result as data, and hints that are more than thin strokes."""

import gc
import json
import pickle
import weakref
from dataclasses import dataclass

import numpy as np
import pytest
import scenes
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import automatte
from automatte import ClosedForm, InputError
from automatte.files import read_photo
from automatte.hints import read_hints
from automatte.methods.base import Method
from automatte.session import Session
from automatte.settings import Settings
from automatte.stages.estimate import Estimate

KNOWN = scenes.furry()


def cut(**options):
    return automatte.cut(KNOWN.image, strokes=KNOWN.strokes, **options)


@pytest.mark.parametrize("matte", [np.zeros((3, 3), np.float32), KNOWN.alpha * np.nan, None])
def test_a_method_that_returns_no_proper_matte_fails_as_a_trial(matte):
    @dataclass(frozen=True)
    class Wrong(Method):
        def solve(self, scene):
            return matte

    assert "finite values of shape (96, 128)" in cut(method=[Wrong(), ClosedForm()]).trials[1].error
    with pytest.raises(InputError, match="finite values of shape"):
        cut(method=Wrong())


def test_a_stage_that_gives_the_wrong_shape_is_stopped(monkeypatch):
    monkeypatch.setattr(
        "automatte.stages.segment.band_around",
        lambda scene, *_: Estimate(KNOWN.alpha[:9], scene.labels),
    )
    with pytest.raises(ValueError, match=r"A stage gave alpha .* shape \(9, 128\)"):
        cut()


@pytest.mark.parametrize("criterion", ["cc", "mi"])
def test_a_search_by_cc_or_mi_does_not_run_the_default(criterion, monkeypatch):
    for name in ("band.from_mask", "matte.default_trials", "segment._find"):
        monkeypatch.setattr(f"automatte.stages.{name}", lambda *_: pytest.fail("The default ran."))
    result = cut(method=ClosedForm.grid(), criterion=criterion)
    assert {trial.stage for trial in result.trials} == {"search"}
    assert result.winner(criterion) is result.trials[0]
    assert all(trial.scores.auto < 0 for trial in result.trials)


@pytest.mark.parametrize(
    ("method", "mode"),
    [
        (None, "default"),
        (ClosedForm(), "single"),
        ([ClosedForm()], "single"),
        ([ClosedForm(), lambda image, _: image[..., 0]], "search"),
    ],
)
def test_a_result_pickles_says_how_it_was_made_and_frees_the_rest(method, mode):
    session = Session(read_photo(KNOWN.image))
    hints, picture = read_hints(session.photo, strokes=KNOWN.strokes), weakref.ref(session.picture)
    result = session.cut(hints, Settings(), method=method)
    del session
    gc.collect()
    assert picture() is None
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.mode, copy.settings.method) == (mode, "custom" if method else "auto")
    for name in ("alpha", "foreground", "uncertainty"):
        assert np.array_equal(getattr(copy, name), getattr(result, name))
    assert [(t.name, t.scores) for t in copy.trials] == [(t.name, t.scores) for t in result.trials]


def test_settings_survive_json():
    chosen = Settings("svm-bp", set=(("matting", 0.5),), criterion="mi", crop=0, background="red")
    assert Settings(**json.loads(json.dumps(chosen.chosen()))) == chosen


@pytest.mark.parametrize("opacity", [0.5, np.linspace(0.2, 1, 128)])
def test_a_photos_own_opacity_does_not_change_the_subjects_colours(opacity):
    opacity = np.broadcast_to(opacity, KNOWN.alpha.shape)
    solid, faded = cut(), automatte.cut(np.dstack([KNOWN.image, opacity]), strokes=KNOWN.strokes)
    assert np.allclose(faded.alpha, solid.alpha * opacity, atol=1e-6)
    assert np.abs(faded.foreground - solid.foreground)[solid.alpha > 0].max() < 1e-3
    assert np.abs(faded.foreground - KNOWN.foreground)[abs(KNOWN.alpha - 0.5) < 0.3].mean() < 0.05


def figure(seed):
    """A shaded body with two long arms, on a mottled backdrop, and thin strokes."""
    rng, (y, x) = np.random.default_rng(seed), np.mgrid[:150, :200]
    body = np.hypot(y - 75, x - 100) < 32
    alpha = ndimage.gaussian_filter(1.0 * (body | (abs(y - 70) < 7) & (abs(x - 100) < 80)), 0.7)
    subject = scenes.mottled(rng, alpha.shape, (0.8, 0.5, 0.2), 0.04)
    subject += abs(x[..., None] - 100) / 80 * np.array([-0.2, 0, 0.2])
    backdrop = scenes.mottled(rng, alpha.shape, (0.3, 0.45, 0.6), 0.04)
    image = (alpha[..., None] * subject + (1 - alpha[..., None]) * backdrop).clip(0, 1)
    keep, remove = (abs(x - 100) < 2) & (abs(y - 75) < 20), np.isin(y, (5, 6, 143, 144))
    return image, alpha, np.select([keep, remove], [255, 0], 128).astype(np.uint8)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 9), st.sampled_from([0, 255]), st.integers(3, 25), st.integers(60, 200))
def test_a_correct_stroke_of_any_size_never_makes_the_matte_notably_worse(seed, mark, gap, columns):
    image, truth, strokes = figure(seed)
    depth = ndimage.distance_transform_edt(abs(truth - mark / 255) < 1e-3)
    more = np.where((depth > gap) & (np.arange(200) < columns), np.uint8(mark), strokes)
    before, after = (
        np.abs(automatte.cut(image, strokes=each).alpha - truth).sum() for each in (strokes, more)
    )
    assert after < 1.2 * before + 0.005 * truth.sum()


@pytest.mark.parametrize("gap", [1000, 8], ids=["thin", "coloured-in"])
def test_strokes_given_as_a_trimap_are_still_strokes(gap):
    image, truth, strokes = figure(0)
    strokes[ndimage.distance_transform_edt(truth < 1e-3) > gap] = 0
    mattes = [automatte.cut(image, **{kind: strokes}).alpha for kind in ("strokes", "trimap")]
    assert np.array_equal(*mattes)
