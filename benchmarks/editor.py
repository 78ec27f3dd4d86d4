"""Time from a stroke to its preview on a 12 MP photo, through the editor's real server.

The yardstick is one PyMatting solve from the same strokes on the photo's own 0.5 MP. A preview is
timed from sending the strokes to the picture's last byte, so the browser's drawing is left out.
"""

import io
import json
import math
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import asdict
from statistics import median
from urllib.request import ProxyHandler, build_opener

import numpy as np
from PIL import Image

from automatte.settings import Settings
from benchmarks import peers
from benchmarks.tables import timed

PIXELS = 12_000_000
STROKES = 8
TARGET = 50
AUTOMATIC = asdict(Settings()) | {"pinned": {}}


@contextmanager
def editor():
    """Run `automatte edit` with a scratch home, and yield a function that opens a request."""
    command = [sys.executable, "-m", "automatte", "edit", "--no-browser"]
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"HOME": home, "XDG_CONFIG_HOME": home}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as child:
            address, opener = child.stdout.readline().strip(), build_opener(ProxyHandler({}))

            def request(path, body=None):
                data = json.dumps(body).encode() if isinstance(body, dict) else body
                return opener.open(f"{address}api/{path}", data)

            try:
                while json.load(request("compiling"))["compiling"] is not False:
                    time.sleep(0.5)
                yield request
            finally:
                child.send_signal(signal.SIGINT)


def enlarged(pixels, scale, resampling, kind):
    image = Image.fromarray(pixels)
    stream = io.BytesIO()
    image.resize([round(side * scale) for side in image.size], resampling).save(stream, kind)
    return stream.getvalue()


def new_strokes(case, scale):
    """Small loops of 100 points on the case's own strokes, keep and remove in turn."""
    rng, turn = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 100)
    loop = 2 * np.stack([np.cos(turn), np.sin(turn)], axis=1)
    for brush, label in [("keep", 255), ("remove", 0)] * STROKES:
        centre = rng.choice(np.argwhere(case.hint == label))[::-1]
        points = (scale * (centre + loop)).round(2).ravel().tolist()
        yield {"brush": brush, "radius": 2 * scale, "points": points}


def seconds(action, *arguments):
    return timed(action, *arguments)[0]


def time_editor(request, case):
    """Seconds for the first preview, later ones, ones that interrupt a solve, and a whole solve."""
    scale = math.sqrt(PIXELS / case.hint.size)
    rgb = np.rint(255 * case.image).astype(np.uint8)
    opened = request("photos", enlarged(rgb, scale, Image.Resampling.LANCZOS, "JPEG"))
    photo = f"photos/{json.load(opened)['id']}"
    saved = enlarged(case.hint, scale, Image.Resampling.NEAREST, "PNG")
    file = json.load(request(f"{photo}/hints/strokes", saved))
    painted, strokes = [{"file": file}], new_strokes(case, scale)
    body = {"tab": "benchmark", "edit": {"steps": painted, "start": {}, "choice": AUTOMATIC}}

    def paint():
        painted.append(next(strokes))
        return seconds(lambda: request(f"{photo}/preview", body).read())

    def interrupt(delay):
        with request(f"{photo}/cut", body):
            time.sleep(delay)
        return paint()

    def solve():
        outcome = json.loads(request(f"{photo}/cut", body).readlines()[-1])
        assert "done" in outcome, outcome

    first, later = paint(), [paint() for _ in range(STROKES - 1)]
    whole = seconds(solve)
    paint()
    interrupting = [interrupt(whole * share) for share in np.linspace(0.1, 0.9, STROKES - 3)]
    return first, later, interrupting, whole


def time_peer(case, step=1):
    return seconds(peers.closed_form, case.image[::step, ::step], case.hint[::step, ::step])


def report(chosen):
    with editor() as request:
        timings = [time_editor(request, case) for case in chosen]
    unit = 1 if sys.platform == "darwin" else 1024
    peak = unit * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    time_peer(chosen[0], step=4)  # Compiles.
    theirs = [time_peer(case) for case in chosen]

    print("| Step | Median (s) | Range (s) | PyMatting's time over this, median |")
    print("|---|---|---|---|")
    names = ["First preview", "Later previews", "Previews that interrupt a solve", "Tuned result"]
    for name, by_photo in zip(names, zip(*timings, strict=True), strict=True):
        pairs = [
            (one, peer)
            for each, peer in zip(by_photo, theirs, strict=True)
            for one in np.ravel(each)
        ]
        times, ratio = [one for one, _ in pairs], median(peer / one for one, peer in pairs)
        print(
            f"| {name} | {median(times):.3f} | {min(times):.3f} to {max(times):.3f} | {ratio:.0f} |"
        )
    print(f"\nPyMatting at 0.5 MP: {median(theirs):.1f} s. The target for previews is {TARGET}.")
    print(f"The server's peak memory: {peak / 1e9:.2f} GB.")
