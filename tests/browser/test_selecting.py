"""Finding the subject in the editor, with the real models and a stand-in for their hub."""

import re

import needs
import numpy as np
import pictures
import pytest
from browsing import CENTRE, CORNER, expect, saved
from editing import PHOTO, Refused, edit, running
from hub import point_at, serving

from automatte.files import read_photo
from automatte.hints import read_hints
from automatte.models import download, semantic
from automatte.session import Session
from automatte.settings import Settings

AVAILABLE = semantic.available
ON_BALL, ON_BLOCK = (0.26, 0.54), (0.74, 0.52)


@pytest.fixture
def with_the_extra(without_the_extra, monkeypatch):
    needs.module("torch", "transformers")
    monkeypatch.setattr(semantic, "available", AVAILABLE)
    download.download(semantic.Models(), lambda *_: None)


@pytest.fixture
def hub(with_the_extra, tmp_path, monkeypatch):
    """It has the real models, and the cache has none."""
    models = {
        name: {
            file: (download.folder_of(name) / file).read_bytes()
            for file in ("config.json", "model.safetensors")
        }
        for name in semantic.Models()
    }
    with serving(models) as server:
        point_at(server, tmp_path / "cache", monkeypatch)
        yield server


def still_life():
    """A red ball and a blue block, on grey."""
    rows, columns = np.indices((120, 180))
    image = np.dstack(3 * [0.85 - rows / 750])
    ball = np.hypot(rows - 65, columns - 47) < 30
    block = (abs(rows - 62) < 30) & (abs(columns - 132) < 22)
    image[ball] = np.outer(1 - np.hypot(rows - 52, columns - 37)[ball] / 70, (0.95, 0.2, 0.1))
    image[block] = np.outer(1.3 - rows[block] / 110, (0.1, 0.3, 0.9))
    return pictures.encoded(pictures.to_bytes(image.clip(0, 1)))


def test_without_the_extra_one_line_says_how_to_get_it(visit, client):
    drafts = f"photos/{client.ask('setup')['photo']['id']}/drafts"
    client.ask(f"{drafts}/a", {"edit": edit({"click": "keep", "point": [64, 48]}, semantic=True)})
    tab = visit(client)
    tab.says("pip install 'automatte[semantic]'")
    tab.click("Not now")
    tab.reload()
    expect(tab.page.locator("#models")).to_be_hidden()
    tab.press("w")
    tab.says("pip install")
    expect(tab.page.get_by_role("radio", name="Keep")).to_be_checked()
    tab.paint_both()
    tab.says("Strokes alone, for want of the pretrained models")
    saved(client, 3)


def test_a_download_waits_for_consent_blocks_nothing_and_can_be_cancelled(visit, client, hub):
    tab = visit(client)
    tab.says("244 MB")
    with pytest.raises(Refused, match="not downloaded"):
        client.ask(f"{client.add_photo()}/preview", {"edit": edit(semantic=True)})
    assert not hub.requests
    hub.flowing.clear()
    tab.click("Download", exact=True)
    tab.says(re.compile(r"Downloading facebook/.* \(\d+ MB"))
    tab.paint_both()
    assert tab.export("Matte")[48, 64] == 255
    tab.click("Cancel download")
    hub.models.clear()
    hub.flowing.set()
    tab.click("Download", exact=True)
    tab.says("Cannot load the model")
    assert "--" not in tab.page.inner_text("#models")
    assert download.missing(semantic.Models()) == [*semantic.Models()]


def test_a_photo_opens_cut_out_and_clicks_and_boxes_undo_and_are_saved(visit, hub, tmp_path):
    (tmp_path / "things.png").write_bytes(still_life())
    library = Session(read_photo(tmp_path / "things.png"))

    def kept(**hints):
        """Whether the ball and the block are in the matte, which must be the library's."""
        matte = tab.export("Matte")
        hints = read_hints(library.photo, **hints, semantic=True)
        result = library.cut(hints, Settings(semantic=True))
        assert np.array_equal(matte, pictures.to_bytes(result.alpha))
        return [matte[50, 47] > 127, matte[45, 132] > 127]

    with running(tmp_path, tmp_path / "things.png") as client:
        tab = visit(client)
        tab.click("Download", exact=True)
        tab.reaches("done")
        assert any(kept())
        tab.paint("w", [ON_BALL])
        tab.paint("w", [ON_BLOCK])
        assert kept(keep=[(46, 64), (133, 62)]) == [True, True]
        tab.press("Control+z", "Control+z")
        tab.paint("w", [(0.05, 0.15), (1.02, 0.85)])
        tab.page.keyboard.down("Alt")
        tab.page.mouse.click(*tab.place(ON_BALL))
        tab.page.keyboard.up("Alt")
        saved(client, 2)

        tab, box = visit(client), (9, 18, 180, 102)
        assert kept(box=box, remove=[(46, 64)]) == [False, True]
        assert tab.page.text_content("#export-prompts").endswith(
            "--box 9,18,180,102 --remove 46,64"
        )
        tab.paint("e", [ON_BALL])
        tab.paint("s", [CORNER, CENTRE])
        assert kept(box=box, strokes=tab.export("Strokes")) == [True, True]
        tab.start_from("Clear all")
        tab.paint("r", [(0.74, 0.45), (0.74, 0.65)])
        assert kept(strokes=tab.export("Strokes")) == [True, False]
        tab.click("Start from")
        tab.says("1 box, 1 click")
        expect(tab.page.locator("#earlier img").first).to_have_js_property("naturalWidth", 180)
        tab.choose("Open", PHOTO)
        tab.says("photo.png")
        tab.says(re.compile("Full-resolution result|no clear subject"))
