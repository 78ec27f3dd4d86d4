"""`semantic=True`, with the real model."""

import needs
import numpy as np
import pytest

import automatte
from automatte import example
from automatte.files import read_photo
from automatte.hints import read_hints
from automatte.models import semantic
from automatte.session import Session
from automatte.settings import Settings

# (row, column) in the example: her hair, cheek and sleeve, then the flag, wall and shuttle.
ON_SUBJECT = [(45, 225), (125, 200), (380, 50)]
OFF_SUBJECT = [(100, 40), (100, 330), (130, 410)]


@pytest.fixture
def few_strokes():
    needs.module("torch", "transformers")
    strokes = np.full((512, 512), 128, np.uint8)
    strokes[90:420, 218:223] = 255
    strokes[10:200, 70:75] = strokes[10:230, 385:390] = 0
    return strokes


def test_features_find_the_whole_subject_and_print_nothing(few_strokes, capfd):
    plain, guided = (
        automatte.cut(example.PHOTO, strokes=few_strokes, semantic=on).alpha for on in (False, True)
    )
    assert all(guided[point] == 1 for point in ON_SUBJECT)
    assert all(guided[point] == 0 for point in OFF_SUBJECT)
    # By colour alone, the black table belongs with her black collar.
    assert (plain[310, 450], guided[310, 450]) == (1, 0)
    assert capfd.readouterr() == ("", "")


def test_features_come_from_a_folder_and_once_for_each_photo(few_strokes, tmp_path, monkeypatch):
    from transformers import AutoModel

    AutoModel.from_pretrained(semantic.DEFAULT_MODEL).save_pretrained(tmp_path)
    monkeypatch.setattr(semantic, "PATCHES", 200)
    loaded, load = [], semantic._load
    monkeypatch.setattr(semantic, "_load", lambda name: loaded.append(name) or load(name))
    session = Session(read_photo(example.PHOTO))
    for strokes in (few_strokes, example.STROKES):
        hints = read_hints(session.photo, strokes=strokes)
        result = session.cut(hints, Settings(model=str(tmp_path)))
        assert result.alpha[300, 200] == 1
    assert loaded == [str(tmp_path)]


def test_a_folder_without_a_model_is_refused(few_strokes, tmp_path):
    with pytest.raises(automatte.InputError, match="Cannot load the model"):
        automatte.cut(example.PHOTO, strokes=few_strokes, semantic=tmp_path)


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(semantic, "available", lambda: False)
    with pytest.raises(automatte.InputError, match=r"pip install.*\[semantic\]"):
        automatte.cut(example.PHOTO, strokes=example.STROKES, semantic=True)
