"""What the editor keeps, on disk and in memory, and the bounds on both."""

import json
import os

import editing
import pytest

from automatte import InputError
from automatte.editor import drafts
from automatte.editor.drafts import Drafts
from automatte.editor.edit import Edit, Upload
from automatte.editor.recent import Recent

# Users have files like this one. It must open in every later release.
VERSION_1 = """{"version": 1, "edit": {
  "strokes": [{"brush": "soft", "radius": 4.5, "points": [1, 2, 3.25, 4]}],
  "start": {"mask": {"id": "ab12", "name": "mask.png"}},
  "choice": {"method": "closed-form", "grid": "default", "criterion": "cc",
             "pinned": {"levels": 2}, "semantic": false}}}"""


def test_a_version_1_draft_opens(tmp_path):
    (tmp_path / "aa.bb.json").write_text(VERSION_1)
    edit = Drafts(tmp_path).read("aa", "bb")
    assert edit.strokes[0].points.tolist() == [[1, 2], [3.25, 4]]
    assert edit.start == {"mask": Upload("ab12", "mask.png")}
    assert {method.levels for method in edit.settings.candidates()} == {2}


@pytest.mark.parametrize(
    ("text", "words"), [(json.dumps({"version": 2}), "newer automatte"), ("{", "malformed")]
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
    assert [draft["id"] for draft in store.of_photo("aa")] == ["4", "3"]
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
