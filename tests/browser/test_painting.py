"""The editor's page, in real Chromium against a real server."""

import re
import threading

import commands
import numpy as np
import pictures
import pytest
import scenes
from browsing import ACROSS_THE_SUBJECT, CENTRE, CORNER, expect, saved
from editing import PHOTO, SCENE, endless_cut, running
from PIL import ImageOps
from scipy import ndimage

import automatte
from automatte import session


def test_paint_undo_reload_and_export_what_the_library_gives(visit, client, image, tmp_path):
    tab = visit(client)
    expect(tab.page.get_by_text("Paint a stroke inside the subject")).to_be_visible()
    tab.paint_both()
    tab.paint("k", [CORNER])
    tab.press("Control+z", "Control+z", "Control+Shift+z")
    saved(client, 2)
    tab.reload()
    tab.reaches("done")

    strokes = tab.export("Strokes")
    assert strokes[48, 64].tolist() == [255] * 4
    assert strokes[4, 64].tolist() == [0, 0, 0, 255]
    assert strokes[19, 15, 3] == 0
    result = automatte.cut(image, strokes=strokes)
    result.save(tmp_path / "library.png")
    assert np.array_equal(tab.export("Cut-out"), commands.load(tmp_path / "library.png"))
    assert tab.downloaded == "ball-cutout.png"
    assert np.abs(result.alpha - SCENE.alpha).mean() < 0.04
    tab.click("Undo")
    expect(tab.page.get_by_text("Now paint on the backdrop")).to_be_visible()


def test_output_options_give_the_librarys_files_and_only_where_they_apply(
    visit, client, image, tmp_path
):
    tab = visit(client)
    tab.paint_both()
    result = automatte.cut(image, strokes=tab.export("Strokes"))
    frame = {"size": (90, 70), "crop": "10%"}
    finish = {"background": "white", "quality": 40, "shadow": True, "despill": True}
    result.save(tmp_path / "shop.jpg", **frame, **finish)
    result.save(tmp_path / "cutout.png", **frame, despill=True)
    typed = {"Format": ".jpg", "Quality": "40", "Size": "90x70", "Crop": "10%"}
    composite = tab.export("Composite", **typed, Shadow=True, Despill=True)
    assert np.array_equal(composite, commands.load(tmp_path / "shop.jpg"))
    assert np.array_equal(tab.export("Cut-out"), commands.load(tmp_path / "cutout.png"))
    tab.click("Export")
    for label in ("Quality", "Shadow"):
        expect(tab.page.get_by_label(label)).to_be_hidden()
    tab.page.locator("[name=crop]").fill("60%")
    tab.click("Save", exact=True)
    tab.says("below 50%")


def test_strokes_land_under_the_pointer_on_a_rotated_jpeg_at_150_percent(visit, tmp_path):
    upright = pictures.to_bytes(scenes.furry(400, 300).image)
    upright[140:150, 190:200] = (255, 0, 255)
    phone = pictures.tagged(upright, 6, "JPEG", quality=95, subsampling=0)
    assert ImageOps.exif_transpose(pictures.opened(phone)).size == (300, 400)
    with running(tmp_path) as client:
        tab = visit(client, device_scale_factor=1.5)
        tab.choose("Choose a photo", phone, "IMG_1.JPG")
        expect(tab.page.locator("#photo-size")).to_have_text("300 × 400")  # noqa: RUF001
        tab.press("z", "+")
        expect(tab.page.locator("#zoom-level")).to_have_text("150%")
        tab.page.mouse.move(400, 300)
        tab.page.keyboard.down("Space")
        tab.page.mouse.down()
        tab.page.mouse.move(337, 341)
        tab.page.mouse.up()
        tab.page.keyboard.up("Space")

        def find_marker():
            seen, corner, ratio = tab.screen()
            marker = abs(seen - (255, 0, 255)).max(axis=2) < 100
            if marker.sum() == pytest.approx(15 * 15, rel=0.25):
                return (corner + np.add(ndimage.center_of_mass(marker)[::-1], 0.5) / ratio).tolist()
            return None

        tab.page.mouse.click(*commands.wait_until(find_marker))
        dab = tab.export("Strokes")[..., 3] > 0
    assert dab.shape == (400, 300)
    assert ndimage.center_of_mass(dab) == pytest.approx((144.5, 194.5), abs=1)
    assert dab.sum() == pytest.approx(np.pi * 9**2, rel=0.1)


def test_zooming_in_shows_the_photos_own_pixels(visit, tmp_path):
    stripes = np.zeros((1500, 2000), np.uint8)
    stripes[:, ::2] = 255
    with running(tmp_path) as client:
        tab = visit(client)
        tab.choose("Choose a photo", pictures.encoded(stripes))
        tab.reaches("waiting")
        tab.shows(CENTRE, (128, 128, 128))
        tab.press("z")
        commands.wait_until(lambda: abs(np.diff(tab.screen()[0][100, 100:200, 0])).min() > 200)


def test_a_damaged_upload_is_explained_and_loses_nothing(visit, client):
    tab = visit(client)
    tab.paint_both()
    tab.choose("Open", PHOTO[:3000], "<b>torn.png")
    expect(tab.page.get_by_role("alert")).to_contain_text(re.compile("Cannot read.*<b>torn.png"))
    tab.click("Dismiss")
    assert tab.export("Matte")[48, 64] == 255
    assert tab.downloaded == "ball-matte.png"


def test_strokes_survive_a_failed_solve_and_a_restart(visit, image, tmp_path, monkeypatch):
    def broken(*_, **__):
        raise MemoryError

    with running(tmp_path, image) as client, monkeypatch.context() as patch:
        patch.setattr(session.Session, "cut", broken)
        old = visit(client)
        old.paint_both()
        expect(old.page.get_by_role("alert")).to_contain_text("not enough free memory")
        strokes = old.export("Strokes")
    old.paint("k", [CORNER])
    old.says("The editor has stopped")
    with running(tmp_path) as client:
        new = visit(client)
        new.choose("Choose a photo", PHOTO, "renamed.png")
        new.reaches("done")
        assert np.array_equal(new.export("Strokes"), strokes)


def test_two_tabs_on_one_photo_keep_their_own_strokes(visit, client):
    first, second = visit(client), visit(client)
    first.paint("k", [CENTRE])
    saved(client, 1)
    second.reload()
    second.paint("r", [CORNER])
    second.paint("s", [(0.8, 0.8)])
    saved(client, 2)
    for tab, greys in ((first, [255]), (second, [0, 128])):
        tab.reload()
        strokes = tab.export("Strokes")
        assert np.unique(strokes[strokes[..., 3] > 0][:, 0]).tolist() == greys
    first.click("Start from")
    first.page.locator("#earlier-list button").first.click()
    first.shows((0.8, 0.8), (205, 180, 125))


def test_the_preview_shows_while_tuning_and_a_new_stroke_cancels_that(visit, client, monkeypatch):
    cancelled = threading.Event()

    monkeypatch.setattr(session.Session, "cut", endless_cut(cancelled))
    tab = visit(client)
    tab.paint_both()
    expect(tab.page.locator("#status")).to_have_text("Thinking")
    tab.press("2")
    tab.shows(CENTRE, (255, 255, 255))
    tab.shows(CORNER, (0, 0, 0))
    monkeypatch.undo()
    tab.paint("r", [CORNER])
    tab.reaches("done")
    assert cancelled.is_set()


def test_views_of_a_result_from_a_mask_and_their_composite(visit, client):
    tab = visit(client)
    tab.click("Start from")
    tab.choose("A rough mask", pictures.encoded(SCENE.mask), "mask.png")
    tab.reaches("done")
    for view, colour in (("Black", 0), ("White", 255), ("Checkerboard", 198), ("Unsure", 62)):
        tab.page.get_by_role("radio", name=view).check()
        tab.shows(CORNER, (colour,) * 3)
    tab.press("6")
    tab.page.get_by_label("Backdrop colour").fill("#00ff00")
    tab.shows(CORNER, (0, 255, 0))
    tab.shows(CENTRE, 255 * SCENE.image[48, 64])
    assert tab.export("Composite")[19, 15].tolist() == [0, 255, 0]
    tab.press("7")
    tab.choose("Choose a picture", pictures.encoded(np.full((9, 30, 3), (255, 0, 0), np.uint8)))
    tab.shows(CORNER, (255, 0, 0))
    assert tab.export("Composite")[19, 15].tolist() == [255, 0, 0]


def test_taking_an_alternative_sets_the_method_panel_and_the_result(visit, client, image):
    tab = visit(client)
    expect(tab.page.get_by_label("Algorithm")).to_be_hidden()
    tab.paint_both()
    tab.click("Alternatives")
    expect(tab.page.get_by_text(re.compile("Best by.*MI"))).to_be_visible()
    tab.click("Best by CC")
    expect(tab.page.get_by_role("button", pressed=True)).to_contain_text("Best by CC")
    tab.page.get_by_role("button", name="Method", exact=True).click()
    expect(tab.page.get_by_label("Algorithm")).not_to_have_value("auto")

    tab.page.get_by_label("Algorithm").select_option("closed-form")
    tab.page.locator("[name=levels]").fill("1")
    tab.press("Tab")
    tab.page.get_by_label("Judge").select_option("mi")
    grid = automatte.ClosedForm.grid(levels=1)
    result = automatte.cut(image, strokes=tab.export("Strokes"), method=grid, criterion="mi")
    assert np.array_equal(tab.export("Matte"), pictures.to_bytes(result.alpha))


def test_touch_and_pen_paint_and_two_fingers_only_zoom(visit, client):
    tab = visit(client, has_touch=True, viewport={"width": 380, "height": 700})
    assert tab.page.evaluate("document.body.scrollWidth") == 380

    tab.touch("touchStart", ACROSS_THE_SUBJECT[0])
    tab.touch("touchMove", ACROSS_THE_SUBJECT[1])
    tab.touch("touchEnd")
    tab.page.get_by_role("radio", name="Remove").tap()
    x, y = tab.place(CORNER)
    for kind in ("mousePressed", "mouseReleased"):
        pen = {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"}
        tab.device.send("Input.dispatchMouseEvent", pen)
    zoom = int(tab.page.inner_text("#zoom-level")[:-1])
    tab.touch("touchStart", (0.4, 0.8), (0.6, 0.8))
    tab.touch("touchMove", (0.3, 0.8), (0.7, 0.8))
    tab.touch("touchEnd")
    assert int(tab.page.inner_text("#zoom-level")[:-1]) == pytest.approx(2 * zoom, rel=0.03)
    strokes = tab.export("Strokes")
    assert strokes[[48, 19], [64, 15]].tolist() == [[255] * 4, [0, 0, 0, 255]]
    assert ndimage.label(strokes[..., 3])[1] == 2


def test_every_control_has_a_name_and_the_keyboard_alone_can_paint(visit, client):
    tab = visit(client)
    tab.page.get_by_role("button", name="Method").press("Enter")
    outline = tab.page.locator("body").aria_snapshot()
    controls = re.findall(
        r"- '?(?:button|radio|slider|combobox|checkbox|application)\b(..)", outline
    )
    assert len(controls) > 25
    assert set(controls) == {' "'}
    tab.press("]", "]", "[")
    assert int(tab.page.get_by_label("Brush size").input_value()) > 18
    tab.page.get_by_role("radio", name="Overlay").press("Tab")
    tab.page.keyboard.down("Enter")
    tab.press("Shift+ArrowRight", "Shift+ArrowRight")
    tab.page.keyboard.up("Enter")
    assert (tab.export("Strokes")[48, 64:78] == 255).all()


def test_the_example_a_drop_and_a_paste_each_open(visit, tmp_path):
    with running(tmp_path) as client:
        tab = visit(client)
        expect(tab.page.get_by_role("radio", name="Keep")).to_be_hidden()
        tab.click("Try the example")
        tab.reaches("done")
        for way, kind in (("drop", "TIFF"), ("paste", "BMP")):
            data = pictures.encoded(pictures.to_bytes(SCENE.image[:20, :20]), kind)
            tab.deliver(way, f"{way}.{kind}", data)
            expect(tab.page.get_by_role("heading", level=1)).to_have_text(f"{way}.{kind}")
            tab.reaches("waiting")
