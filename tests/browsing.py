"""Working the editor's page in Chromium, as a user does."""

import re
from functools import cached_property

import commands
import needs
import numpy as np
import pictures

CHROMIUM = needs.chromium()
from playwright.sync_api import expect  # noqa: E402

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
# Long enough for a first solve that has to compile.
PATIENCE_MS = 240_000
DELIVER = """([type, name, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(type === "drop"
        ? new DragEvent(type, {dataTransfer: data, bubbles: true})
        : new ClipboardEvent(type, {clipboardData: data, bubbles: true}));
}"""
PLACE = """async ([across, down]) => {
    const { stage, viewport } = await import("./viewport.js");
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    const [{ x, y, scale }, { left, top }] = [viewport.value, stage.getBoundingClientRect()];
    return [left + x + scale * across, top + y + scale * down];
}"""
# Places are fractions of the photo's width and height.
CENTRE, CORNER = (0.5, 0.5), (0.12, 0.2)
ACROSS_THE_SUBJECT = [(0.42, 0.5), (0.58, 0.5)]
# It starts where no message can cover the photo.
ROUND_THE_EDGE = [(0.05, 0.5), (0.05, 0.9), (0.05, 0.05), (0.95, 0.05), (0.95, 0.9)]


def brush_at(layer, place):
    grey, *_, alpha = layer[int(place[1] * len(layer)), int(place[0] * layer.shape[1])]
    return {255: "keep", 0: "remove", 128: "soft"}[grey] if alpha else None


class Tab:
    """One page, worked as a user works it."""

    def __init__(self, page):
        self.page = page

    @cached_property
    def device(self):
        """For the input that Playwright has no call for."""
        return self.page.context.new_cdp_session(self.page)

    def touch(self, kind, *places):
        points = [dict(zip("xy", self.place(at), strict=True), id=n) for n, at in enumerate(places)]
        self.device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click(self, name, exact=False):
        self.page.get_by_role("button", name=name, exact=exact).click()

    def says(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def choose(self, button, data, name="photo.png"):
        with self.page.expect_file_chooser() as chooser:
            self.click(button)
        chooser.value.set_files({"name": name, "mimeType": "", "buffer": data})

    def reaches(self, state):
        expect(self.page.locator("body")).to_have_attribute("data-state", state)

    def screen(self):
        """The stage as the user sees it, its top left corner, and the pixel ratio."""
        box, ratio = (
            self.page.locator("#stage").bounding_box(),
            self.page.evaluate("devicePixelRatio"),
        )
        shot = pictures.opened(self.page.screenshot(clip=box)).convert("RGB")
        return np.asarray(shot).astype(int), np.array([box["x"], box["y"]]), ratio

    def place(self, fractions):
        """Where a part of the photo is on the page, once that has been drawn."""
        size = np.array(self.page.inner_text("#photo-size").split()[::2], int)
        return self.page.evaluate(PLACE, (size * fractions).tolist())

    def shows(self, fractions, colour):
        def matches():
            seen, corner, ratio = self.screen()
            x, y = ((self.place(fractions) - corner) * ratio).astype(int)
            return abs(seen[y, x] - colour).max() < 30

        commands.wait_until(matches)

    def paint(self, key, places):
        self.press(key)
        # Until the brush is over the stage, a message that takes room there moves the photo.
        self.page.mouse.move(*self.place(CENTRE))
        self.page.mouse.move(*self.place(places[0]))
        self.page.mouse.down()
        for place in places[1:]:
            self.page.mouse.move(*self.place(place), steps=2)
        self.page.mouse.up()

    def paint_both(self):
        self.paint("k", ACROSS_THE_SUBJECT)
        self.paint("x", ROUND_THE_EDGE)

    def export(self, kind, **options):
        self.click("Export")
        self.page.get_by_role("radio", name=re.compile(f"^{kind} .")).check()
        for label, value in options.items():
            field = self.page.locator("#export").get_by_label(re.compile(f"^{label}"))
            if label == "Format":
                field.select_option(value)
            else:
                field.check() if value is True else field.fill(value)
        with self.page.expect_download() as download:
            self.click("Save", exact=True)
        self.downloaded = download.value.suggested_filename
        return commands.load(download.value.path())

    def marks(self, *places):
        """The brush at each place, by the exported strokes."""
        return [brush_at(layer, place) for layer in [self.export("Strokes")] for place in places]

    def start_from(self, item, pixels=None):
        self.click("Start from")
        if pixels is None:
            return self.click(item)
        self.choose(item, pictures.encoded(pixels), "hint.png")
        expect(self.page.locator("#opening")).to_be_hidden()
        return None

    def deliver(self, way, name, data):
        """Drop or paste a file."""
        self.page.evaluate(DELIVER, [way, name, list(data)])

    def use_method(self, name):
        self.click("Method", exact=True)
        self.page.get_by_label("Algorithm").select_option(name)

    def reload(self):
        self.page.reload()
        expect(self.page.locator("#photo-size")).not_to_be_empty()


def saved(client, count):
    """Wait until the newest draft has this many steps."""
    drafts = f"photos/{client.ask('setup')['photo']['id']}/drafts"
    commands.wait_until(
        lambda: any(
            len(client.ask(f"{drafts}/{draft['id']}")["steps"]) == count
            for draft in client.ask(drafts)[:1]
        )
    )
