"""Finding the subject, with the real models. Each photo is encoded once for all of its tests."""

import json
import shutil

import needs
import numpy as np
import pytest
from commands import load, run, save
from PIL import Image

import automatte
from automatte import example
from automatte.files import read_photo
from automatte.hints import read_hints
from automatte.models.download import download, folder_of
from automatte.models.semantic import DINO, SAM, Models
from automatte.scene import Picture
from automatte.session import Session
from automatte.settings import Settings

needs.module("torch", "transformers")

# (row, column) in the example: her hair, cheek and sleeve, then the flag, wall and shuttle.
ON_SUBJECT = [(45, 225), (125, 200), (380, 50)]
OFF_SUBJECT = [(100, 40), (100, 330), (130, 410)]

ROWS, COLUMNS = np.indices((240, 360))
BALL = np.hypot(ROWS - 130, COLUMNS - 95) < 60
BLOCK = (abs(ROWS - 125) < 60) & (abs(COLUMNS - 265) < 45)
ON_BALL, ON_BLOCK = (95, 130), (265, 125)


def still_life():
    """A red ball and a blue block, on grey."""
    image = np.dstack(3 * [0.85 - ROWS / 1500])
    image[BALL] = np.outer(1 - np.hypot(ROWS - 105, COLUMNS - 75)[BALL] / 140, (0.95, 0.2, 0.1))
    image[BLOCK] = np.outer(1.3 - ROWS[BLOCK] / 220, (0.1, 0.3, 0.9))
    return (image + np.random.default_rng(0).normal(0, 0.005, image.shape)).clip(0, 1)


def iou(alpha, truth):
    return ((alpha > 0.5) & truth).sum() / ((alpha > 0.5) | truth).sum()


def cut(session, settings=None, **given):
    settings = settings or Settings(semantic=True)
    return session.cut(read_hints(session.photo, **given, semantic=True), settings)


def stroke(point, value):
    strokes = np.full(BALL.shape, 128, np.uint8)
    strokes[point[1] - 15 : point[1] + 15, point[0] - 2 : point[0] + 2] = value
    return strokes


@pytest.fixture(scope="module", autouse=True)
def models_on_disk():
    download(Models(), lambda *_: None)


@pytest.fixture(scope="module")
def portrait():
    return Session(read_photo(example.PHOTO))


@pytest.fixture(scope="module")
def things():
    return Session(read_photo(still_life()))


def few_strokes():
    strokes = np.full((512, 512), 128, np.uint8)
    strokes[90:420, 218:223] = 255
    strokes[10:200, 70:75] = strokes[10:230, 385:390] = 0
    return strokes


@pytest.mark.parametrize(
    "given",
    [{}, {"keep": [(200, 125)]}, {"box": (10, 5, 380, 512)}, {"strokes": few_strokes()}],
    ids=["nothing", "a click on her cheek", "a box", "strokes"],
)
def test_any_hint_finds_the_whole_person_and_prints_nothing(portrait, given, capfd):
    alpha = cut(portrait, **given).alpha
    assert all(alpha[point] > 0.99 for point in ON_SUBJECT)
    assert all(alpha[point] < 0.01 for point in OFF_SUBJECT)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("given", "truth"),
    [
        ({}, BALL | BLOCK),
        ({"remove": [ON_BALL]}, BLOCK),
        ({"keep": [ON_BALL]}, BALL),
        ({"keep": [ON_BLOCK]}, BLOCK),
        ({"keep": [ON_BALL, ON_BLOCK]}, BALL | BLOCK),
        ({"box": (20, 55, 170, 205)}, BALL),
        ({"box": (20, 55, 170, 205), "keep": [ON_BLOCK]}, BALL | BLOCK),
        ({"box": (20, 50, 330, 205), "remove": [ON_BLOCK]}, BALL),
        ({"keep": [ON_BALL], "strokes": stroke(ON_BLOCK, 255)}, BALL | BLOCK),
        ({"strokes": stroke(ON_BLOCK, 0)}, BALL),
        ({"mask": BALL, "keep": [ON_BLOCK]}, BALL | BLOCK),
        ({"mask": BALL, "strokes": stroke(ON_BLOCK, 255)}, BALL | BLOCK),
        ({"mask": BALL | BLOCK, "strokes": stroke(ON_BALL, 0)}, BLOCK),
        ({"mask": BALL | BLOCK, "box": (200, 40, 330, 210)}, BLOCK),
    ],
    ids=lambda given: "-".join(given) if isinstance(given, dict) else "",
)
def test_hints_combine(things, given, truth):
    assert iou(cut(things, **given).alpha, truth) > 0.96


def test_a_further_click_removes_only_a_part(portrait):
    whole, rest = (
        cut(portrait, keep=[(200, 300)], remove=each).alpha for each in ([], [(225, 130)])
    )
    assert (whole[130, 225], rest[130, 225]) == (1, 0)
    assert rest[110, 200] == 0
    assert np.abs(whole - rest)[280:].mean() < 0.01


def test_semantic_moves_a_mask_onto_the_object(things):
    from automatte.stages.subject import find_subject

    mask = np.roll(BALL, 3, 1)
    snapped = find_subject(things.picture, read_hints(things.photo, mask=mask), Models())
    assert iou(snapped, BALL) > 0.975 > iou(mask, BALL)


def test_a_further_click_costs_one_pass_of_the_decoder_and_none_of_an_encoder(things, monkeypatch):
    from automatte.models import dino, sam

    cut(things, keep=[(90, 120)])
    passes, decode = [], sam._decode
    monkeypatch.setattr(sam, "_decode", lambda *given: passes.append(1) or decode(*given))
    for module in (sam, dino):
        monkeypatch.setattr(module, "pixels_for", None)
    hints = read_hints(things.photo, keep=[(90, 120), (270, 120)]).resized((120, 180))
    assert things.preview(hints, Settings()).mean() == pytest.approx((BALL | BLOCK).mean(), 0.05)
    assert len(passes) == 1


def test_a_photo_of_nothing_says_so():
    sky = np.dstack([0.3 + ROWS / 600, 0.5 + ROWS / 800, np.full(ROWS.shape, 0.9)])
    with pytest.raises(automatte.InputError, match="no clear subject"):
        automatte.cut(sky)


def test_the_encoder_in_strips_matches_transformers(things):
    import torch
    from transformers import Sam2Model

    from automatte.models import pretrained, sam

    plain = Sam2Model.from_pretrained(folder_of(SAM))
    pixels = pretrained.pixels_for(plain, things.picture.image, (1024, 1024))
    with torch.inference_mode(), pretrained.one_thread():
        points = torch.tensor([[[[0.3 * 1024 - 0.5, 0.5 * 1024 - 0.5]]]])
        theirs = plain(pixels, input_points=points).pred_masks[0, 0].numpy()
    ours = things.picture.shared(sam.encode, SAM).masks(((0.3, 0.5, sam.KEEP),)).logits
    assert ours.shape == (4, 256, 256)
    assert np.corrcoef(ours[1:].ravel(), theirs.ravel())[0, 1] > 0.995


def test_the_command_takes_folders_upright_clicks_and_any_number_of_threads(
    things, tmp_path, monkeypatch, request
):
    import torch

    monkeypatch.chdir(tmp_path)
    request.addfinalizer(lambda: automatte.set_threads(None))
    for name, model in (("dino", DINO), ("sam", SAM)):
        shutil.copytree(folder_of(model), name)
    upright, tags = Image.fromarray(np.uint8(255 * still_life())), Image.Exif()
    tags[0x0112] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save("turned.tif", exif=tags)
    own_threads = torch.get_num_threads()
    automatte.set_threads(1)
    automatte.cut(upright, keep=[ON_BLOCK]).save_alpha("alone.png")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", None)
    run("cut turned.tif --keep 265,125 --model dino --sam-model sam --threads 3 --alpha a.png")
    assert iou(load("a.png") > 127, BLOCK) > 0.96
    assert np.array_equal(load("a.png"), load("alone.png"))
    assert torch.get_num_threads() == own_threads


def test_another_dino_model_follows_hints_but_cannot_do_without(things, tmp_path):
    from transformers import Dinov2Config, Dinov2Model

    config = Dinov2Config(hidden_size=48, num_hidden_layers=1, num_attention_heads=2)
    Dinov2Model(config).save_pretrained(tmp_path)
    settings = Settings(model=str(tmp_path))
    assert iou(cut(things, settings, box=(30, 65, 160, 195)).alpha, BALL) > 0.9
    with pytest.raises(automatte.InputError, match=f"Only {DINO}"):
        cut(things, settings)


def test_a_folder_without_the_right_weights_is_refused(things, tmp_path):
    from automatte.models import dino

    with pytest.raises(automatte.InputError, match=r"has no config\.json"):
        cut(things, Settings(model=str(tmp_path)))
    shutil.copy(folder_of(DINO) / "config.json", tmp_path)
    with pytest.raises(automatte.InputError, match="Cannot load the model"):
        dino.describe(Picture(things.picture.image), str(tmp_path))
    shutil.copy(folder_of(SAM) / "model.safetensors", tmp_path)
    with pytest.raises(automatte.InputError, match="not those of its config"):
        cut(things, Settings(model=str(tmp_path)))


def test_a_batch_needs_no_hints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "photos/things.png", still_life())
    assert json.loads(run("batch photos -o out --json").stdout)["status"] == "done"
    assert iou(load("out/things.png")[..., 3] > 127, BALL | BLOCK) > 0.96
