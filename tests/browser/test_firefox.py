"""The main path in a stock Firefox, which Playwright cannot drive, through its Marionette port."""

import json
import socket
from contextlib import contextmanager

import commands
import needs
import numpy as np
import pytest
from editing import SCENE, running

import automatte

OFFLINE = {
    "app.normandy.enabled": False,
    "browser.region.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"


class Firefox:
    """Each message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession", timeouts={"implicit": 240_000})

    def _receive(self):
        digits = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(digits)))

    def send(self, command, **parameters):
        data = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(data), data))
        self._stream.flush()
        *_, error, answer = self._receive()
        assert not error, error
        return answer.get("value", answer)

    def run(self, script):
        return self.send("ExecuteScript", script=script, args=[], sandbox=None)

    def find(self, selector):
        """Waits for it."""
        return self.send("FindElement", using="css selector", value=selector)[ELEMENT]

    def click(self, selector):
        self.send("ElementClick", id=self.find(selector))

    def paint(self, *offsets):
        """Drag through points that are given from the middle of the stage."""
        origin = {ELEMENT: self.find("#stage")}
        first, *rest = (
            {"type": "pointerMove", "origin": origin, "x": x, "y": y} for x, y in offsets
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [first, down, *rest, up]}
        self.send("PerformActions", actions=[mouse])


@contextmanager
def launched(profile, downloads):
    profile.mkdir()
    own = {
        "marionette.port": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
    }
    lines = (
        f"user_pref({json.dumps(key)}, {json.dumps(value)});\n"
        for key, value in (OFFLINE | own).items()
    )
    (profile / "user.js").write_text("".join(lines))
    program, announced = needs.program("firefox-esr", "firefox"), profile / "MarionetteActivePort"
    arguments = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with commands.started(arguments):
        port = commands.wait_until(lambda: announced.exists() and announced.read_text().strip())
        connection = socket.create_connection(("127.0.0.1", int(port)), 300)
        with connection, connection.makefile("rwb") as stream:
            yield Firefox(stream)


def test_open_paint_and_export_in_firefox(tmp_path, image):
    with running(tmp_path) as client, launched(tmp_path / "profile", tmp_path) as firefox:
        firefox.send("Navigate", url=client.address)
        firefox.find("[data-phase=empty]")
        # Marionette cannot answer the system's file dialog, so it types into the input behind it.
        firefox.run("HTMLInputElement.prototype.click = function () { document.body.append(this) }")
        firefox.click("#choose")
        firefox.send("ElementSendKeys", id=firefox.find("[type=file]"), text=str(image))
        firefox.run("document.querySelector('[type=file]').remove()")
        firefox.find("[data-state=waiting]")

        height = firefox.send("GetElementRect", id=firefox.find("#stage"))["height"]
        near, far = round(0.1 * height), round(0.43 * height)
        firefox.paint((-near, 0), (near, 0))
        firefox.click("[value=remove]")
        firefox.paint((-far, far), (-far, -far), (far, -far), (far, far))
        firefox.find("[data-state=done]")
        firefox.click("[name=view][value=black]")
        middle = """const canvas = document.querySelector("#picture");
            const [x, y] = [canvas.width / 2, canvas.height / 2];
            return [0.02, 1].map((share) => [...canvas.getContext("2d")
                .getImageData(x - 0.85 * share * y, y, 1, 1).data].slice(0, 3));"""
        commands.wait_until(lambda: firefox.run(middle)[1] == [0, 0, 0])
        assert firefox.run(middle)[0] == pytest.approx(255 * SCENE.image[48, 63], abs=30)

        for kind in ("strokes", "cutout"):
            firefox.click("#export-toggle")
            firefox.click(f"[name=kind][value={kind}]")
            firefox.click("#export-save")
            file = tmp_path / f"ball-{kind}.png"
            commands.wait_until(lambda file=file: file.exists() and b"IEND" in file.read_bytes())
    result = automatte.cut(image, strokes=tmp_path / "ball-strokes.png")
    result.save(tmp_path / "library.png")
    assert np.array_equal(commands.load(file), commands.load(tmp_path / "library.png"))
    assert np.abs(result.alpha - SCENE.alpha).mean() < 0.04
