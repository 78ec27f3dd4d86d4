"""Writing a trained network as ONNX, with its weights in half precision."""

import io
import warnings

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper


class _Finished(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, planes):
        return self.network.finish(self.network(planes))


def export(network, path):
    file, sides = io.BytesIO(), {2: "height", 3: "width"}
    # The older exporter folds our weights' reshaping away, and writes no paths into the file.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            _Finished(network).eval(),
            (torch.zeros(1, network.unet.stem.shape[-1], 64, 64),),
            file,
            input_names=["planes"],
            output_names=["outputs"],
            dynamic_axes={"planes": sides},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    for stored in model.graph.initializer:
        # ONNX Runtime casts them back once, on loading.
        name, halved = stored.name, numpy_helper.to_array(stored).astype(np.float16)
        stored.CopyFrom(numpy_helper.from_array(halved, f"{name}.half"))
        cast = helper.make_node("Cast", [stored.name], [name], to=onnx.TensorProto.FLOAT)
        model.graph.node.insert(0, cast)
    onnx.checker.check_model(model)
    onnx.save(model, path)
