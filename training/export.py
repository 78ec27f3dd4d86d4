"""Writing a trained network as ONNX in 8-bit integers, which run nearly twice as fast."""

import tempfile
import warnings
from itertools import count, islice
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization

_ROUNDED_PLANES = "planes_DequantizeLinear_Output"


class _Finished(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, planes):
        return self.network.finish(self.network(planes))


class _Examples(quantization.CalibrationDataReader):
    """Batches of inputs. Each layer's range is the mean of its ranges in them."""

    def __init__(self, task, photos, batches):
        self._task, self._batches = task, batches
        rng = np.random.default_rng(0)
        self._made = (example for _ in count() for example in task.examples(rng, photos))

    def get_next(self):
        if not self._batches:
            return None
        self._batches -= 1
        task, side = self._task, self._task.CROP
        planes = [each[: task.PLANES, :side, :side] for each in islice(self._made, task.BATCH)]
        shape = -1, task.Network().unet.stem.shape[-1], side, side
        return {"planes": np.array(planes, np.float32).reshape(shape)}


def export(task, network, photos, path, batches=12):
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
            _Examples(task, photos, batches),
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
