"""Running our own networks, whose weights ship in the package, with ONNX Runtime."""

import os
import threading
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from automatte.arrays import Floats

WEIGHTS = Path(__file__).with_name("weights")
SIDE_MULTIPLE = 16
"""The networks that run on tiles halve them four times. The others do so once more."""

_GPU_PROVIDERS = ("CUDAExecutionProvider", "ROCMExecutionProvider")
_loading = threading.Lock()


def run_network(name: str, planes: Floats, multiple: int = SIDE_MULTIPLE) -> Floats:
    """Run a network on (C, H, W) planes of any size, on the calling thread."""
    with _loading:
        session = _session(name)
    _, height, width = planes.shape
    if height % multiple or width % multiple:
        padding = (0, 0), (0, -height % multiple), (0, -width % multiple)
        planes = np.pad(planes, padding, "symmetric")
    outputs: Floats = session.run(None, {"planes": planes[None]})[0]
    return outputs[0, :, :height, :width]


@cache
def _session(name: str) -> Any:
    # Only this variable, set before the import, stops every report to ONNX Runtime's makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Tiles run side by side from our own pool, so results do not depend on the thread count.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # Tiles differ in size, so memory that is kept for one seldom fits the next.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    gpus = [each for each in onnxruntime.get_available_providers() if each in _GPU_PROVIDERS]
    path = str(WEIGHTS / f"{name}.onnx")
    return onnxruntime.InferenceSession(path, options, [*gpus, "CPUExecutionProvider"])
