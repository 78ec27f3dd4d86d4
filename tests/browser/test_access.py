"""Small screens, other keyboards, trackpads and high contrast."""

import numpy as np
import pictures
import pytest
from browsing import CENTRE, expect


@pytest.mark.parametrize("size", [(1000, 480), (800, 1100), (768, 700), (360, 640), (667, 375)])
def test_the_photo_and_its_controls_stay_in_sight(visit, client, size):
    tab = visit(client, viewport={"width": size[0], "height": size[1]}, has_touch=True)
    for name in ("Undo", "Redo"):
        expect(tab.page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    for radio in tab.page.get_by_role("radio").all():
        expect(radio).to_be_in_viewport(ratio=0.99)
    tab.click("Alternatives")
    tab.use_method("quantification")
    for radio in tab.page.locator("#views input").all():
        expect(radio).to_be_in_viewport(ratio=0.99)
    stage = tab.page.locator("#stage").bounding_box()
    assert min(stage["width"], stage["height"]) > 170


def test_shortcuts_work_on_a_cyrillic_keyboard(visit, client):
    tab = visit(client)
    tab.paint("k", [CENTRE])
    for key, code, modifiers in (("к", "KeyR", 0), ("ъ", "BracketRight", 0), ("я", "KeyZ", 2)):
        event = {"type": "keyDown", "key": key, "code": code, "modifiers": modifiers}
        tab.device.send("Input.dispatchKeyEvent", event)
    expect(tab.page.get_by_role("radio", name="Remove")).to_be_checked()
    expect(tab.page.get_by_label("Brush size")).to_have_value("21")
    expect(tab.page.get_by_role("button", name="Redo")).to_be_enabled()


def test_a_sideways_scroll_pans(visit, client):
    tab = visit(client)
    zoom, (x, y) = tab.page.inner_text("#zoom-level"), tab.place(CENTRE)
    tab.page.mouse.move(x, y)
    tab.page.mouse.wheel(150, 4)
    tab.shows((1.02, 0.5), (22, 23, 24))
    tab.page.mouse.click(x - 150, y - 4)
    assert tab.marks(CENTRE) == ["keep"]
    assert tab.page.inner_text("#zoom-level") == zoom


def test_high_contrast_shows_the_slider_and_what_is_selected(visit, client):
    tab = visit(client, forced_colors="active")

    def look(selector):
        return np.asarray(pictures.opened(tab.page.locator(selector).screenshot()).convert("L"))

    # The track runs nearly the whole length of the slider.
    slider = look("#size").astype(int)
    assert np.mean(np.ptp(slider, axis=0) > 60) > 0.8
    for selector, key in (("#tools .remove", "r"), ("#views label:has([value=matte])", "2")):
        before = look(selector).astype(int)
        tab.press(key)
        assert np.mean(abs(look(selector) - before) > 60) > 0.05
