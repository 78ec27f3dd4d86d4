"""What the editor keeps, on disk and in memory, and the bounds on both."""

import json
import os
import random
import shutil
from pathlib import Path

import commands
import editing
import numpy as np
import pictures
import pytest

from automatte import InputError
from automatte.editor import drafts
from automatte.editor.drafts import Drafts
from automatte.editor.edit import Edit, Upload
from automatte.editor.recent import Recent

# Written by release 0.1.0, with the strokes that it exported. They must open in every later one.
RELEASED = Path(__file__).with_name("released") / "editor"


def test_a_version_1_draft_gives_the_strokes_that_its_release_exported(tmp_path):
    shutil.copytree(RELEASED / "drafts", tmp_path / "drafts")
    before = commands.snapshot(tmp_path)
    with editing.running(tmp_path) as client:
        photo = client.add_photo((RELEASED / "photo.png").read_bytes())
        (draft,) = client.ask(f"{photo}/drafts")
        assert draft["summary"] == "3 strokes, trimap.png, first.png"
        edit = client.ask(f"{photo}/drafts/{draft['id']}")
        assert {method.levels for method in Edit.read(edit).settings.candidates()} == {1}
        assert np.asarray(pictures.opened(client.export(photo, edit, "matte")))[48, 55] == 255
        layer = client.ask(f"{photo}/hints/strokes", (RELEASED / "strokes.png").read_bytes())
        exported = commands.load(RELEASED / "strokes.png")
        for each in (edit, editing.edit({"file": layer})):
            assert np.array_equal(pictures.opened(client.export(photo, each, "strokes")), exported)
    assert before.items() <= commands.snapshot(tmp_path).items()


@pytest.mark.parametrize("seed", range(3))
def test_no_run_of_saves_loses_a_stroke(tmp_path, seed):
    rng, store, steps, seen = random.Random(seed), Drafts(tmp_path), [], []
    for number in range(40):
        if rng.random() < 0.6:
            steps = [*steps, editing.stroke("keep", 1, number, 0)]
        else:
            steps = steps[: rng.randint(0, len(steps))]
        seen.append(steps)
        store.write("aa", "bb", Edit.read(editing.edit(*steps)))
    kept = [store.read("aa", draft["id"]).source["steps"] for draft in store.of_photo("aa")]
    assert kept[0] == steps
    assert all(any(each[: len(once)] == once for each in kept) for once in seen)


def test_undoing_many_strokes_sets_aside_one_draft(tmp_path):
    steps = [editing.stroke("keep", 1, number, 0) for number in range(5)]
    for count in (1, 2, 3, 4, 5, 4, 3, 2, 1):
        Drafts(tmp_path).write("aa", "bb", Edit.read(editing.edit(*steps[:count])))
    assert [each["summary"] for each in Drafts(tmp_path).of_photo("aa")] == [
        "1 stroke",
        "5 strokes",
    ]
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [(json.dumps({"version": drafts.VERSION + 1}), "newer automatte"), ("{", "malformed")],
)
def test_an_unreadable_draft_is_named_and_left_alone(tmp_path, text, words):
    (tmp_path / "aa.bb.json").write_text(text)
    with pytest.raises(InputError, match=words):
        Drafts(tmp_path).read("aa", "bb")
    assert (tmp_path / "aa.bb.json").read_text() == text


def test_the_oldest_drafts_go_first_but_a_hint_in_use_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "MOST_FILES", 3)
    folder, mask = tmp_path / "drafts", Upload.of(b"mask", "mask.png")
    store = Drafts(folder)
    store.write_hint(mask, b"mask")
    for number in range(5):
        for path in folder.iterdir():
            os.utime(path, (0, path.stat().st_mtime - 10))
        store.write("aa", str(number), Edit.read(editing.edit(start={"mask": vars(mask)})))
    assert sorted(path.name for path in folder.glob("*.json")) == ["aa.3.json", "aa.4.json"]
    assert store.read_hint(mask) == b"mask"
    if os.name == "posix":
        assert folder.stat().st_mode & 0o077 == 0


def test_drafts_are_bounded_in_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "MOST_BYTES", 250)
    for byte in range(5):
        data = bytes([byte]) * 100
        Drafts(tmp_path).write_hint(Upload.of(data, "mask.png"), data)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_folder_that_cannot_be_written_is_reported(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot save a draft"):
        Drafts(tmp_path / "file" / "drafts").write("aa", "bb", Edit.read(editing.edit()))


def test_memory_holds_the_most_recently_used_and_never_fewer_than_two():
    recent = Recent(10)
    for key in "abc":
        recent.put(key, key, 3)
    recent.get("a")
    recent.put("d", "d", 3)
    assert [recent.get(key) for key in "abcd"] == ["a", None, "c", "d"]
    recent.put("e", "e", 99)
    assert [recent.get(key) for key in "acde"] == [None, None, "d", "e"]
