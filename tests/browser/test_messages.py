"""What the page says and shows is so."""

import re
import threading

import commands
import numpy as np
import pictures
import pytest
from browsing import CENTRE, CORNER, expect
from editing import SCENE, running

import automatte
from automatte.numerics.threads import checkpoint

OTHER = pictures.encoded(pictures.to_bytes(SCENE.image[:40, :40]))


@pytest.fixture
def finish(monkeypatch):
    """Until this event is set, a closed-form search solves only its settings of one level."""
    event, solve = threading.Event(), automatte.ClosedForm.solve

    def slowly(method, scene):
        commands.wait_until(lambda: checkpoint() or method.levels == 1 or event.is_set())
        return solve(method, scene)

    monkeypatch.setattr(automatte.ClosedForm, "solve", slowly)
    yield event
    event.set()


def test_each_alternative_is_told_apart_and_gives_what_it_shows(visit, client, image):
    tab = visit(client)
    tab.paint_both()
    tab.click("Method", exact=True)
    tab.page.get_by_label("Judge").select_option("cc")
    tab.click("Alternatives")
    tab.says("The default")
    names = tab.page.locator(".alternative").all_inner_texts()
    assert len(set(names)) == len(names) > 3
    expect(tab.page.get_by_role("button", pressed=True)).to_have_count(0)
    tab.click("The default")
    default = automatte.cut(image, strokes=tab.export("Strokes"))
    assert np.array_equal(tab.export("Matte"), pictures.to_bytes(default.alpha))

    tab.page.locator(".alternative", has_text="Closed form").first.click()
    grid = tab.page.get_by_label("Settings to search")
    expect(grid.locator(":checked")).to_have_text("None: all are pinned (1)")
    grid.select_option(label="The paper’s grid (36)")  # noqa: RUF001
    tab.says("Closed form, the best of 36")
    tab.choose("Open", OTHER)
    expect(tab.page.locator(".alternative")).to_have_count(0)


def test_a_bad_value_is_explained_and_the_panel_keeps_to_what_is_in_use(visit, client):
    tab = visit(client)
    tab.use_method("quantification")
    for name, typed, kept in (
        ("levels", "2", "2"),
        ("levels", "99", "2"),
        ("neighbourhood", "4", ""),
    ):
        field = tab.page.locator(f"[name={name}]")
        field.fill(typed)
        tab.press("Tab")
        if typed == kept:
            expect(tab.page.get_by_label("Settings to search").locator(":checked")).to_have_text(
                "A short list (3)"
            )
        else:
            expect(tab.page.get_by_role("alert")).to_contain_text(
                re.compile(f"Not changed.*{name}")
            )
        expect(field).to_have_value(kept)


def test_soft_edge_is_off_with_its_reason_where_it_would_do_nothing(visit, client):
    tab = visit(client)
    tab.paint_both()
    tab.paint("s", [CORNER])
    tab.use_method("closed-form")
    soft = tab.page.get_by_role("radio", name="Soft edge")
    expect(soft).to_be_disabled()
    expect(tab.page.get_by_role("alert")).to_contain_text("Soft edge is off")
    expect(tab.page.get_by_role("radio", name="Keep")).to_be_checked()
    tab.says("Soft edge strokes are not used")
    tab.start_from("A trimap", SCENE.trimap)
    expect(soft).to_be_enabled()


def test_a_search_counts_stops_and_offers_its_winner(visit, client, finish):
    tab = visit(client)
    tab.paint_both()
    tab.reaches("done")
    tab.press("8")
    tab.says("Likely wrong")
    tab.use_method("closed-form")
    tab.says("Searching: 1 of 5 tried")
    tab.says("not known until the result is finished")
    tab.click("Stop", exact=True)
    tab.reaches("stopped")
    finish.set()
    tab.click("Search again")
    tab.says(re.compile(r"the best of 5 · epsilon .*, levels \d"))
    levels = re.search(r"levels (\d)", tab.page.inner_text("#status"))[1]
    searched = tab.export("Matte")
    tab.click("Pin these")
    expect(tab.page.locator("[name=levels]")).to_have_value(levels)
    assert np.array_equal(tab.export("Matte"), searched)


def test_an_export_shows_the_search_that_it_waits_on_and_starves_no_tab(visit, client, finish):
    tab, other = visit(client), visit(client)
    tab.paint_both()
    tab.use_method("closed-form")
    tab.click("Export")
    tab.click("Save", exact=True)
    expect(tab.page.locator("#export-status")).to_have_text("Searching: 1 of 5 tried")
    other.paint_both()
    assert other.export("Matte")[48, 64] == 255
    with tab.page.expect_download() as download:
        finish.set()
    assert commands.load(download.value.path())[48, 64, 3] == 255


def test_a_folder_and_a_lost_picture_are_not_taken_for_a_stopped_editor(visit, client, tmp_path):
    def lose_one(page):
        page.route("**/picture?*", lambda route: route.abort(), times=2)

    tab = visit(client, prepare=lose_one)
    tab.shows(CENTRE, 255 * SCENE.image[48, 64])
    data = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        tab.device.send("Input.dispatchDragEvent", {"type": kind, "x": 400, "y": 300, "data": data})
    expect(tab.page.get_by_role("alert")).to_contain_text("is a folder")
    expect(tab.page.locator("#unsaved")).to_be_hidden()


def test_a_lost_connection_that_returns_is_caught_up_with(visit, client):
    tab = visit(client)
    tab.page.route("**/api/**", lambda route: route.abort())
    tab.paint_both()
    tab.says("not saved")
    tab.page.unroute("**/api/**")
    tab.reaches("done")
    expect(tab.page.get_by_role("alert")).to_have_count(0)


def test_a_composite_on_a_picture_with_transparency_is_as_on_screen(visit, client):
    tab = visit(client)
    tab.paint_both()
    tab.press("7")
    tab.choose("Choose a picture", pictures.encoded(np.full((9, 9, 4), (255, 0, 0, 90), np.uint8)))
    tab.shows(CORNER, (255, 165, 165))
    assert tab.export("Composite")[19, 15].tolist() == [255, 165, 165]


def test_a_photo_dropped_on_the_export_dialog_swaps_nothing(visit, client):
    tab = visit(client)
    tab.click("Export")
    tab.deliver("drop", "other.png", OTHER)
    tab.says("Close this first to open other.png")
    expect(tab.page.locator("#photo-name")).to_have_text("ball.png")


def test_an_error_names_no_option_and_goes_with_its_cause(visit, client):
    tab = visit(client)
    red = np.zeros((96, 128, 4), np.uint8)
    red[40:50] = 255, 0, 0, 255
    tab.start_from("Saved strokes", red)
    alert = tab.page.get_by_role("alert")
    expect(alert).to_contain_text("Add strokes in the other colour")
    assert "--" not in alert.inner_text()
    tab.press("7")
    tab.choose("Choose a picture", b"words", "bad.png")
    expect(alert).to_contain_text("bad.png")
    tab.choose("Choose a picture", OTHER)
    expect(alert).to_have_count(0)


def test_the_example_shows_whatever_was_made_of_it_before(visit, tmp_path):
    with running(tmp_path) as client:
        first = visit(client)
        first.click("Try the example")
        first.start_from("Clear all")
        first.paint("r", [CENTRE])
        commands.wait_until(
            lambda: any("remove" in each.read_text() for each in tmp_path.rglob("*.json"))
        )
        second = visit(client)
        second.click("Try the example")
        second.reaches("done")
        second.click("Start from")
        second.says("1 stroke")
