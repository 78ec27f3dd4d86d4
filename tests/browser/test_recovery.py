"""A stroke that was ever on screen can be had again, and nothing paints by accident."""

import shutil
from pathlib import Path

import commands
import numpy as np
import pictures
import pytest
from browsing import ACROSS_THE_SUBJECT, CENTRE, CORNER, brush_at, expect, saved
from editing import PHOTO, SCENE, running

from automatte import InputError
from automatte.editor.drafts import Drafts

OTHER = pictures.encoded(pictures.to_bytes(SCENE.image[:40, :40]))
LOW = (0.8, 0.8)


def earlier(tab):
    tab.click("Start from")
    return tab.page.locator("#earlier-list button")


def test_clearing_one_tab_takes_nothing_from_another_or_from_the_drafts(visit, client):
    first = visit(client)
    for place in (CENTRE, CORNER, LOW):
        first.paint("k", [place])
    saved(client, 3)
    second = visit(client, beside=first)
    first.start_from("Clear all")
    saved(client, 0)
    second.reload()
    assert second.marks(CENTRE, CORNER, LOW) == ["keep"] * 3
    first.reload()
    assert first.marks(CENTRE) == [None]
    earlier(first).get_by_text("3 strokes").click()
    saved(client, 3)


def test_every_earlier_draft_has_a_thumbnail_and_taking_one_keeps_the_newer(visit, client):
    tab = visit(client)
    for number in range(8):
        tab.press("Control+z")
        tab.paint("r", [(0.1 + number / 10, 0.1)])
    tab.paint("k", ACROSS_THE_SUBJECT)
    saved(client, 2)
    entries = earlier(tab)
    expect(entries).to_have_count(7)
    entries.last.scroll_into_view_if_needed()
    expect(entries.last.locator("img")).to_have_js_property("naturalWidth", 128)
    address = entries.last.locator("img").get_attribute("src").removeprefix("api/")
    red, green, _ = np.asarray(pictures.opened(client.ask(address)))[9, 12].astype(int)
    assert red > green + 50
    entries.last.click()
    saved(client, 1)
    assert tab.marks((0.1, 0.1), CENTRE) == ["remove", None]
    earlier(tab).get_by_text("2 strokes").click()
    saved(client, 2)
    assert tab.marks((0.8, 0.1), CENTRE) == ["remove", "keep"]


def test_strokes_painted_with_the_editor_stopped_are_rescued_and_come_back(visit, image, tmp_path):
    with running(tmp_path, image) as client:
        old = visit(client)
        old.start_from("Saved strokes", SCENE.strokes)
        old.reaches("done")
    old.paint("r", [CORNER])
    old.says("your latest strokes are not saved")
    old.paint("s", [LOW])
    expected = ["keep", "remove", "soft"]
    assert old.marks(CENTRE, CORNER, LOW) == expected
    with old.page.expect_download() as download:
        old.click("Download strokes")
    rescued = commands.load(download.value.path())
    assert [brush_at(rescued, place) for place in (CENTRE, CORNER, LOW)] == expected

    with running(tmp_path, image, client.parts.port) as restarted:
        new = visit(restarted, beside=old)
        served = new.export("Strokes")
        assert [brush_at(served, place) for place in (CENTRE, CORNER, LOW)] == expected
        assert np.mean(served != rescued) < 0.002
        saved(restarted, 3)
        old.says("Your strokes are saved")
        old.page.reload()
        old.says("is from an earlier run")
        assert "{" not in old.page.inner_text("body")


def test_unsaved_strokes_outlast_opening_another_photo(visit, client, monkeypatch):
    def full(*_):
        raise InputError("The disk is full.")

    monkeypatch.setattr(Drafts, "write", full)
    tab = visit(client)
    tab.paint("k", [CENTRE])
    tab.press("Control+z")
    tab.paint("r", [CORNER])
    tab.says("not saved. The disk is full.")
    tab.choose("Open", OTHER, "other.png")
    tab.says("other.png")
    expect(tab.page.get_by_role("radio", name="Keep")).to_be_checked()
    monkeypatch.undo()
    expect(tab.page.locator("#unsaved")).to_be_hidden()
    assert len(client.ask(f"{client.add_photo()}/drafts")) == 2
    tab.choose("Open", PHOTO, "again.png")
    tab.says("again.png")
    assert tab.marks(CENTRE, CORNER) == [None, "remove"]


def test_a_message_moves_the_photo_only_once_the_brush_has_left_it(visit, client):
    tab = visit(client)
    tab.page.route("**/drafts/*", lambda route: route.abort())
    before = tab.place(CORNER)
    tab.paint("k", [CENTRE])
    tab.says("not saved")
    assert tab.place(CORNER) == before
    tab.page.mouse.click(*before)
    tab.page.mouse.move(1, 1)
    box = tab.page.locator("#stage").bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    assert tab.place(CENTRE) == pytest.approx(middle, abs=1)
    assert tab.marks(CORNER) == ["keep"]


def test_soft_edge_and_old_erasing_take_no_stroke_away(visit, client):
    tab = visit(client)
    tab.paint("e", [CENTRE])
    tab.start_from("Saved strokes", SCENE.strokes)
    tab.paint("r", [CORNER])
    tab.paint("s", [CORNER, CENTRE])
    assert tab.marks(CENTRE, CORNER, (0.31, 0.35)) == ["keep", "remove", "soft"]
    tab.press("2", "e")
    tab.reaches("done")
    tab.shows(CORNER, (184, 60, 80))


def test_undo_during_a_stroke_and_a_click_beside_the_photo_lose_nothing(visit, client):
    tab = visit(client)
    tab.paint("k", [CENTRE])
    tab.page.mouse.move(*tab.place(CORNER))
    tab.page.mouse.down()
    tab.press("Control+z")
    tab.page.mouse.move(*tab.place(LOW))
    tab.page.mouse.up()
    assert tab.marks(CENTRE, CORNER, LOW) == ["keep", None, None]
    tab.paint("k", [(-0.04, 0.5)])
    tab.click("Redo")
    tab.paint("r", [(-0.04, 0.8), (1.04, 0.8)])
    assert tab.marks(CENTRE, CORNER, LOW) == ["keep", "keep", "remove"]


def test_closing_a_menu_and_a_palm_under_a_hovering_pen_paint_nothing(visit, client):
    tab = visit(client, has_touch=True)
    tab.click("Start from")
    tab.page.mouse.click(*tab.place(CORNER))
    expect(tab.page.locator("#start-menu")).to_be_hidden()
    x, y = tab.place(CENTRE)
    tab.device.send(
        "Input.dispatchMouseEvent", {"type": "mouseMoved", "x": x, "y": y, "pointerType": "pen"}
    )
    tab.page.touchscreen.tap(*tab.place(LOW))
    expect(tab.page.get_by_role("button", name="Undo")).to_be_disabled()
    tab.page.mouse.move(x + 1, y)
    tab.page.touchscreen.tap(x, y)
    assert tab.marks(CORNER, LOW, CENTRE) == [None, None, "keep"]


def test_closing_the_browsers_own_pickers_paints_nothing(visit, client):
    tab = visit(client)
    tab.press("6")
    tab.click("Method", exact=True)
    for label in ("Backdrop colour", "Algorithm"):
        tab.page.get_by_label(label).click()
        expect(tab.page.locator(":open")).to_have_count(1)
        tab.page.evaluate("new Promise(requestAnimationFrame)")
        tab.page.mouse.click(*tab.place(LOW))
        expect(tab.page.locator(":open")).to_have_count(0)
    tab.page.evaluate("new Promise(requestAnimationFrame)")
    tab.page.mouse.click(*tab.place(CENTRE))
    assert tab.marks(LOW, CENTRE) == [None, "keep"]


def test_a_second_finger_does_not_take_a_long_stroke_with_it(visit, client):
    tab = visit(client, has_touch=True)
    tab.touch("touchStart", CORNER)
    tab.touch("touchMove", CENTRE)
    tab.touch("touchStart", CENTRE, LOW)
    tab.touch("touchEnd")
    assert tab.marks(CORNER, CENTRE, LOW) == ["keep", "keep", None]


@pytest.mark.parametrize("undone", [0, 3])
def test_a_released_draft_opens_and_can_be_undone(visit, tmp_path, undone):
    released = Path(__file__).parents[1] / "released" / "editor"
    shutil.copytree(released / "drafts", tmp_path / "drafts")
    with running(tmp_path, released / "photo.png") as client:
        tab = visit(client)
        tab.reaches("done")
        tab.press(*["Control+z"] * undone)
        assert tab.marks(CENTRE, (0.2, 0.05)) == (["keep", "remove"] if undone else [None, "soft"])
