"""Searching, the default judge and ranking."""

import numpy as np
import pytest
import scenes
from PIL import Image
from scipy import ndimage

import automatte
from automatte import ClosedForm, InputError, Quantification, SvmBp
from automatte.stages import upsample

KNOWN = scenes.furry()


def cut(**options):
    return automatte.cut(KNOWN.image, strokes=KNOWN.strokes, **options)


def spoiled():
    truth = KNOWN.alpha
    texture = np.abs(KNOWN.image[..., 0] - ndimage.gaussian_filter(KNOWN.image[..., 0], 3))
    return {
        "shifted": np.roll(truth, 4, axis=1),
        "fogged": 0.1 + 0.8 * truth,
        "missing a part": truth * (np.arange(128) < 80),
        "leaking texture": (truth * (1 - 6 * texture)).clip(0, 1),
        "inverted": 1 - truth,
        "empty": 0 * truth,
    }


@pytest.mark.parametrize("criterion", ["auto", "cc", "mi"])
def test_the_result_is_the_best_trial(criterion):
    result = cut(method=[*ClosedForm.grid(), *SvmBp.grid()], criterion=criterion)
    scores = [getattr(trial.scores, criterion) for trial in result.trials]
    assert scores == sorted(scores, reverse=True)
    assert result.winner(criterion) is result.trials[0]
    assert np.array_equal(result.alpha, cut(method=result.trials[0].method).alpha)
    assert all(result.winner(other).alpha is not None for other in ("auto", "cc", "mi"))


def test_a_paper_criterion_alone_searches_all_four_methods():
    kinds = {type(trial.method).__name__ for trial in cut(criterion="cc").trials}
    assert kinds == {"ClosedForm", "SvmBp", "IterativeBp", "Quantification"}


def test_equivalent_candidates_are_solved_once(monkeypatch):
    solved, solve = [], ClosedForm.solve
    monkeypatch.setattr(ClosedForm, "solve", lambda *both: solved.append(both[0]) or solve(*both))
    same = [ClosedForm(1e-5, 1, threshold) for threshold in (0.05, 0.3)]
    result = cut(method=[*same, Quantification(1e-5, 1, discrimination=0)])
    assert [each for each in solved if each.epsilon == 1e-5] == same[:1]
    assert len({trial.scores for trial in result.trials}) == 1
    assert len(result.trials) == 3


def test_a_function_is_a_candidate_and_cannot_spoil_the_others():
    def oracle(image, trimap):
        assert image.dtype == trimap.dtype == float
        assert set(np.unique(trimap)) == {0, 0.5, 1}
        image[:] = trimap[:] = 0
        return KNOWN.alpha

    result = cut(method=[oracle, lambda image, _: image[..., 2]])
    assert result.trials[0].name == "oracle"
    assert np.array_equal(result.alpha, KNOWN.alpha)
    assert np.array_equal(result.photo.rgb, KNOWN.image)


def test_a_failed_candidate_is_recorded_and_the_search_goes_on():
    def broken(image, trimap):
        raise RuntimeError("no luck")

    result = cut(method=[broken, lambda _, trimap: trimap * np.nan, ClosedForm()])
    assert result.trials[0].method == ClosedForm()
    assert result.trials[1].error == "RuntimeError: no luck"
    assert "finite" in result.trials[2].error
    assert result.trials[1].scores is None
    with pytest.raises(RuntimeError, match="no luck"):
        cut(method=[broken])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": []}, "empty"),
        ({"method": "closed-form"}, "text"),
        ({"method": ClosedForm}, "such as ClosedForm"),
        ({"method": [3]}, "holds 3"),
        ({"criterion": "best"}, "criterion 'best'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        cut(**options)


def test_a_method_takes_a_mask():
    result = automatte.cut(KNOWN.image, mask=KNOWN.mask, method=ClosedForm())
    assert (
        np.abs(result.alpha - KNOWN.alpha).sum()
        < 0.5 * np.abs(KNOWN.mask / 255 - KNOWN.alpha).sum()
    )


def test_a_large_photo_is_searched_small_and_finished_at_full_size(monkeypatch):
    monkeypatch.setattr(upsample, "MOST_PIXELS_SEARCHED", 10_000)
    known = scenes.furry(240, 320)
    result = automatte.cut(known.image, trimap=known.trimap, method=ClosedForm.grid())
    assert result.trials[0].alpha.size < 11_000
    assert result.uncertainty.shape == result.alpha.shape == (240, 320)
    whole = automatte.cut(known.image, trimap=known.trimap, method=result.trials[0].method)
    assert np.abs(result.alpha - known.alpha).sum() < 1.25 * np.abs(whole.alpha - known.alpha).sum()


@pytest.mark.parametrize("fault", spoiled())
@pytest.mark.parametrize("hint", ["strokes", "trimap", "mask"])
def test_the_judge_sees_each_fault(fault, hint):
    mattes = [spoiled()[fault], KNOWN.alpha]
    ranked = automatte.rank(KNOWN.image, mattes, **{hint: getattr(KNOWN, hint)})
    assert [each.index for each in ranked] == [1, 0]


@pytest.mark.parametrize("faults", [["shifted"], ["fogged"], list(spoiled())])
def test_ranking_needs_no_hints(faults):
    mattes = [*(spoiled()[fault] for fault in faults), KNOWN.alpha]
    assert automatte.rank(KNOWN.image, mattes)[0].matte is KNOWN.alpha


def test_ranking_reads_grey_files_and_cut_outs_alike(tmp_path):
    levels = np.rint(255 * KNOWN.alpha).astype(np.uint8)
    Image.fromarray(levels).save(tmp_path / "grey.png")
    Image.fromarray(np.dstack([levels // 2] * 3 + [levels])).save(tmp_path / "cutout.png")
    first, second = automatte.rank(KNOWN.image, sorted(tmp_path.iterdir()), criterion="cc")
    assert first.scores == second.scores
    assert first.scores.cc == automatte.score(KNOWN.image, levels).cc


@pytest.mark.parametrize("mattes", [[], "matte.png", [np.zeros((3, 3))]])
def test_ranking_refuses_what_is_not_a_list_of_mattes(mattes):
    with pytest.raises(InputError):
        automatte.rank(KNOWN.image, mattes)
