"""Running the command, and the files to run it on."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import scenes
from click.testing import CliRunner
from PIL import Image

from automatte.cli import main

COMMAND = [sys.executable, "-m", "automatte"]


def run(line, *more, status=0, stdin=None):
    """Run a command line in this process, and check its exit status."""
    outcome = CliRunner().invoke(main, [*line.split(), *more], input=stdin, catch_exceptions=False)
    assert outcome.exit_code == status, outcome.output
    return outcome


@contextmanager
def started(arguments, **options):
    """A process that does not outlive the block."""
    with subprocess.Popen(arguments, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    """Return the first true value of `condition()`. The limit only keeps a hang from lasting."""
    deadline = time.monotonic() + 300
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    grey_levels = pixels if pixels.dtype == np.uint8 else np.round(pixels * 255).astype(np.uint8)
    Image.fromarray(grey_levels).save(path, quality=95, subsampling=0)


def load(path):
    with Image.open(path) as image:
        return np.asarray(image)


def write_scene(folder, height=96, width=128):
    """Write photo.jpg, its three hints and truth.png."""
    scene = scenes.furry(height, width)
    save(folder / "photo.jpg", scene.image)
    save(folder / "truth.png", scene.alpha)
    for hint in ("strokes", "trimap", "mask"):
        save(folder / f"{hint}.png", getattr(scene, hint))


def snapshot(folder):
    """The content of every file below a folder."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
