"""Setting the process up before the library is loaded."""

import atexit
import gc
import os
import sys
from importlib import import_module

from automatte.numerics.cgroups import cpu_quota
from automatte.numerics.threads import set_threads, thread_count


def limit_native_threads(count: int) -> None:
    """Limit NumPy, PyTorch and libvips wherever they load from now on, here or in a child."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VIPS_CONCURRENCY"):
        os.environ[variable] = str(count)


def load_library(threads: int | None) -> None:
    """Import the library quickly, and hold it to `threads`."""
    if threads is not None:
        limit_native_threads(threads)
        set_threads(threads)
    elif cpu_quota() and "OMP_NUM_THREADS" not in os.environ:
        limit_native_threads(thread_count())
    if "automatte.session" in sys.modules:
        return
    # Searching Numba's long-lived objects for garbage, now and at exit, is a third of a short run.
    gc.disable()
    import_module("automatte.session")
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
