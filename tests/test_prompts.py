"""Boxes and clicks as given, and what happens without the `semantic` extra."""

import numpy as np
import pytest
from commands import run, write_scene

import automatte
from automatte import example
from automatte.batch.budget import memory_needed
from automatte.batch.plan import make_plan
from automatte.hints import Prompts, read_prompts
from automatte.models import semantic
from automatte.settings import Settings

SHAPE = 100, 200


def test_tuples_lists_and_arrays_are_the_same():
    wanted = Prompts((0, 0, 200, 100), ((199, 99), (0, 0.5)), ())
    for kind in (tuple, list, np.array):
        given = {"box": [0, 0, 200, 100], "keep": [[199, 99], [0, 0.5]], "remove": []}
        assert read_prompts(SHAPE, **{key: kind(each) for key, each in given.items()}) == wanted
    assert wanted.arguments() == ["--box", "0,0,200,100", "--keep", "199,99", "--keep", "0,0.5"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"keep": [(200, 5)]}, "keep click 200,5 is outside"),
        ({"remove": [(5, -1)]}, "remove click 5,-1 is outside"),
        ({"keep": (5, 5)}, "list of points"),
        ({"keep": [(5, 5), (5,)]}, "list of points"),
        ({"keep": [(5, np.nan)]}, "list of points"),
        ({"keep": [(5, 5)], "remove": [(5, 5)]}, "both to keep and to remove"),
        ({"box": (0, 0, 100, 200)}, "outside"),
        ({"box": (50, 50, 20, 20)}, "not its width and height"),
        ({"box": "0,0,9,9"}, "four numbers"),
    ],
)
def test_bad_prompts_are_refused(given, message):
    with pytest.raises(automatte.InputError, match=message):
        read_prompts(SHAPE, **given)


@pytest.fixture
def without_extra(tmp_path, monkeypatch):
    write_scene(tmp_path / "photos")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(semantic, "available", lambda: False)


@pytest.mark.parametrize(
    "given",
    [{}, {"box": (0, 0, 9, 9)}, {"keep": [(5, 5)]}, {"strokes": example.STROKES, "semantic": True}],
)
def test_without_the_extra_a_call_says_what_to_install(without_extra, given):
    with pytest.raises(automatte.InputError, match=r"pip install 'automatte\[semantic\]'"):
        automatte.cut(example.PHOTO, **given)


def test_without_the_extra_a_command_says_what_to_install(without_extra):
    cut = "cut photos/photo.jpg"
    for line in (cut, f"{cut} --mask photos/mask.png --remove 5,5", "batch photos -o out"):
        assert "pip install 'automatte[semantic]'" in run(line, status=2).stderr
    assert "between commas" in run(f"{cut} --box 1x2", status=2).stderr


def test_a_batch_without_hints_counts_the_models_in_its_budget(tmp_path):
    write_scene(tmp_path / "photos")
    plan = make_plan(
        tmp_path / "photos", {}, {"cutout": tmp_path / "out"}, ".png", Settings(), False
    )
    assert len(plan.todo) == 5
    assert all(need > memory_needed(96 * 128, False) + 500e6 for _, need in plan.todo)
