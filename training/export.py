"""Writing a trained network as ONNX in 8-bit integers, which run nearly twice as fast."""

import tempfile
import warnings
from itertools import count, islice
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization

from training import rewriting

_ROUNDED_PLANES = "planes_DequantizeLinear_Output"


class _Finished(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, planes):
        return self.network.finish(self.network(planes))


class _Examples(quantization.CalibrationDataReader):
    """Each layer's range is the mean of its ranges in these batches."""

    def __init__(self, planes):
        self._feeds = ({"planes": each} for each in planes)

    def get_next(self):
        return next(self._feeds, None)


def batches(task, photos, size):
    """Endless seeded batches of the network's inputs, each from `size` examples."""
    rng, side = np.random.default_rng(0), task.CROP
    made = (example for _ in count() for example in task.examples(rng, photos))
    shape = -1, task.Network().unet.stem.shape[-1], side, side
    while True:
        planes = [each[: task.PLANES, :side, :side] for each in islice(made, size)]
        yield np.array(planes, np.float32).reshape(shape)


def export(task, network, photos, path, calibrations=12):
    with tempfile.TemporaryDirectory() as folder:
        floats = Path(folder) / "floats.onnx"
        _write_floats(network, floats)
        quantization.quant_pre_process(floats, floats, skip_symbolic_shape=True)
        layers = [
            node.name
            for node in onnx.load(floats).graph.node
            if "unet" in node.name and "head" not in node.name
        ]
        quantization.quantize_static(
            floats,
            path,
            _Examples(islice(batches(task, photos, task.BATCH), calibrations)),
            nodes_to_quantize=layers,
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            # With all 8 bits of weight, sums overflow on processors that lack VNNI.
            reduce_range=True,
            extra_options={"CalibMovingAverage": True},
        )
    # The head's outputs weigh the input planes, which must reach that sum unrounded.
    model = onnx.load(path)
    for node in model.graph.node:
        if node.name not in layers and node.input and node.input[0] == _ROUNDED_PLANES:
            node.input[0] = "planes"
    rewriting.speed_up(model.graph)
    onnx.save(model, path)


def _write_floats(network, path):
    # The older exporter folds our weights' reshaping away, and writes no paths into the file.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            _Finished(network).eval(),
            (torch.zeros(1, network.unet.stem.shape[-1], 64, 64),),
            path,
            input_names=["planes"],
            output_names=["outputs"],
            dynamic_axes={"planes": {0: "count", 2: "height", 3: "width"}},
            opset_version=17,
            dynamo=False,
        )
