"""The learned judge, and the commands that use it on one matte and on folders."""

import base64
import io
import re
from pathlib import Path

import numpy as np
import pytest
import scenes
from commands import load, run, save, strict_json, write_scene
from PIL import Image
from scipy import ndimage

import automatte
from automatte.judge.learned import Judge
from automatte.report import worst_first
from automatte.scene import Picture

KNOWN = scenes.furry(240, 320)
Y, X = np.mgrid[:240, :320]
FAULTS = {
    "amputated": KNOWN.alpha * (X < 195),
    "blob": np.maximum(KNOWN.alpha, np.hypot(Y - 40, X - 40) < 25),
    "faint": 0.8 * KNOWN.alpha,
    "inverted": 1 - KNOWN.alpha,
    "elsewhere": np.roll(KNOWN.alpha, 70, axis=1),
    "shifted": np.roll(KNOWN.alpha, (2, 2), axis=(0, 1)),
    "hard": KNOWN.alpha.round(),
    "blurred": ndimage.gaussian_filter(KNOWN.alpha, 4),
    "empty": 0 * KNOWN.alpha,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_alone_the_truth_outscores_a_faulty_matte_whose_map_points_at_the_fault(fault):
    matte = FAULTS[fault]
    assert automatte.score(KNOWN.image, KNOWN.alpha).auto > automatte.score(KNOWN.image, matte).auto
    predicted, wrong = automatte.error_map(KNOWN.image, matte), abs(matte - KNOWN.alpha) > 0.15
    assert (
        predicted[wrong].mean() > 1.5 * automatte.error_map(KNOWN.image, KNOWN.alpha)[wrong].mean()
    )


@pytest.mark.parametrize("side", [0, 1])
def test_a_faint_speck_far_from_any_edge_casts_no_doubt_around_it(side):
    matte = np.full_like(KNOWN.alpha, side, np.float32)
    matte[100, 100] = abs(side - 0.1)
    errors = Judge(Picture(np.float32(KNOWN.image))).fine_errors(matte, matte != side, 24)
    assert 0 < errors.sum() == errors[100, 100] <= 0.1001


def test_the_score_is_minus_the_maps_mean_and_ignores_other_mattes():
    errors, alone = (
        call(KNOWN.image, FAULTS["hard"]) for call in (automatte.error_map, automatte.score)
    )
    assert (errors.shape, errors.dtype) == (KNOWN.alpha.shape, np.float32)
    assert alone.auto == pytest.approx(-errors.mean(), rel=1e-4)
    ranked = automatte.rank(KNOWN.image, [FAULTS["hard"], FAULTS["blob"], FAULTS["blob"]])
    assert next(each.scores for each in ranked if each.index == 0) == alone


def test_a_large_photo_gets_a_map_of_its_own_size():
    image, alpha = (each.repeat(5, axis=0).repeat(5, axis=1) for each in (KNOWN.image, KNOWN.alpha))
    assert automatte.error_map(image, alpha).shape == alpha.shape


def test_hints_say_which_of_two_things_is_the_subject():
    image, other = np.hstack([KNOWN.image] * 2), np.hstack([0 * KNOWN.alpha, KNOWN.alpha])
    wanted = np.roll(other, 320, axis=1)
    scores = [each.scores.auto for each in automatte.rank(image, [other, wanted], mask=wanted)]
    assert scores[1] < 5 * scores[0]


@pytest.mark.parametrize("method", [automatte.ClosedForm(), automatte.ClosedForm.grid()])
def test_any_method_has_more_doubt_when_it_is_more_wrong(method):
    good, bad = (
        automatte.cut(KNOWN.image, trimap=np.roll(KNOWN.trimap, shift, axis=1), method=method)
        for shift in (0, 45)
    )
    assert 0 < good.doubt < bad.doubt


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scene(tmp_path)
    for name, matte in {
        "good": KNOWN.alpha,
        "<b>bad": FAULTS["amputated"],
        "sub/soft": FAULTS["blurred"],
    }.items():
        save(Path(f"photos/{name}.jpg"), KNOWN.image)
        save(Path(f"truths/{name}.png"), KNOWN.alpha)
        save(Path(f"labels/{name}_mask.png"), matte)


def lines(outcome):
    return {line["name"]: line for line in map(strict_json, outcome.stdout.splitlines())}


@pytest.mark.usefixtures("folders")
class TestCommands:
    def test_score_speaks_plainly_and_writes_the_map(self):
        expected = automatte.score("photo.jpg", "mask.png").auto
        assert (
            f"{-expected:.2%} of full opacity"
            in run("score photo.jpg mask.png --map map.png").stdout
        )
        assert (
            abs(load("map.png") / 255 - automatte.error_map("photo.jpg", "mask.png")).max() < 0.003
        )
        assert (
            strict_json(run("score photo.jpg mask.png --json").stdout)["scores"]["auto"] == expected
        )
        assert "already exists" in run("score photo.jpg mask.png --map map.png", status=2).stderr
        assert "inputs" in run("score photo.jpg mask.png --map mask.png --force", status=2).stderr

    def test_rank_gives_a_line_for_each_photo_and_a_page_with_the_worst_first(self):
        found = lines(run("rank photos labels truths --json --report page.html"))
        assert set(found) == {"good.jpg", "<b>bad.jpg", "sub/soft.jpg"}
        best, worst = found["<b>bad.jpg"]["mattes"]
        assert Path(best["matte"]) == Path("truths/<b>bad.png")
        assert worst["scores"]["auto"] == automatte.score("photos/<b>bad.jpg", worst["matte"]).auto
        page = Path("page.html").read_text("utf-8")
        assert "bad_mask" in re.findall("<figcaption><b>(.*?)</b>", page)[0]
        assert "<b>bad" not in page
        picture = np.array(
            Image.open(io.BytesIO(base64.b64decode(re.findall('base64,(.*?)"', page)[0]))), int
        )
        redness = picture[..., 0] - picture[..., 1]
        assert redness[100:140, 198:215].mean() > 40 + redness[:30].mean()
        assert "bad_mask" in run("rank photos labels").stdout.splitlines()[0]

    def test_only_the_worst_are_pictured_and_the_rest_listed(self, monkeypatch):
        monkeypatch.setattr(worst_first, "MOST_PICTURES", 1)
        run("compare labels truths --report page.html")
        pictured, rest = Path("page.html").read_text("utf-8").split("The rest")
        assert (pictured.count("<img"), "bad_mask" in pictured, rest.count("_mask.png")) == (
            1,
            True,
            2,
        )

    def test_compare_pairs_folders_whichever_has_the_plain_names(self):
        sad = automatte.compare("labels/sub/soft_mask.png", "truths/sub/soft.png").sad
        for order in ("labels truths", "truths labels"):
            line = lines(run(f"compare {order} --json"))["sub/soft.png"]
            assert line["sad"] == pytest.approx(sad)
            assert line["truth"].startswith(order.split()[1])

    def test_a_missing_or_damaged_matte_fails_alone(self):
        Path("labels/good_mask.png").unlink()
        Path("labels/sub/soft_mask.png").write_bytes(b"not a picture")
        found = lines(run("rank photos labels truths --json", status=1))
        assert [(len(each["mattes"]), bool(each["error"])) for each in found.values()] == [
            (2, False),
            (1, True),
            (1, True),
        ]

    @pytest.mark.parametrize(
        ("line", "cause"),
        [
            ("rank photos truth.png", "only folders"),
            ("rank photo.jpg truth.png --report page.html", "for folders"),
            ("compare labels truths --report truth.png", ".html"),
            ("rank photos labels --criterion cc", "--json"),
        ],
    )
    def test_refusals(self, line, cause):
        assert cause in run(line, status=2).stderr
