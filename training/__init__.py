"""Generates scenes with known alpha, and trains and exports automatte's networks."""

import os

# PyMatting starts Numba's threads on import, and the default kind does not survive a fork.
os.environ.setdefault("NUMBA_THREADING_LAYER", "workqueue")
