"""Time and peak memory of whole processes, ours and PyMatting's, from file to file."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

# A child's peak memory starts at its parent's, so a small process stands between the two.
_WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def run(arguments, cache=None):
    """Run Python with `arguments`. An empty `cache` folder makes it a first run."""
    environment = os.environ | ({"NUMBA_CACHE_DIR": str(cache)} if cache else {})
    command = [sys.executable, "-c", _WATCHER, sys.executable, *map(str, arguments)]
    started = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(seconds, int(done.stdout) * (1 if sys.platform == "darwin" else 1024) / 1e9)


@contextmanager
def on_disk(case):
    """Yield a scratch folder that holds the case as `image.png` and `hint.png`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pixels = np.rint(case.image * 255).astype(np.uint8)
        Image.fromarray(pixels).save(folder / "image.png", compress_level=1)
        Image.fromarray(case.hint).save(folder / "hint.png", compress_level=1)
        yield folder


def ours(case, folder, *options, cache=None):
    (hint,) = case.hints
    files = [folder / "image.png", f"--{hint}", folder / "hint.png", "-o", folder / "ours.png"]
    return run(["-m", "automatte", "cut", *files, "--force", *options], cache)


def peer(folder, cache=None):
    files = [folder / name for name in ("image.png", "hint.png", "peer.png")]
    return run([Path(__file__).with_name("peer_command.py"), *files], cache)
