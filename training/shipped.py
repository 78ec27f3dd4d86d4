"""Reading the shipped 8-bit weights back into a network, to train it further."""

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array

from training.unet import Conv


def load_into(network, path, planes):
    """The export folds batch normalisation away, so that is measured again on `planes`."""
    graph = onnx.load(path).graph
    values = {each.name: to_array(each) for each in graph.initializer}
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in values:
            levels, scale = (values[name] for name in node.input[:2])
            values[node.output[0]] = (levels.T * scale).T
    stored = iter([node.input[1:] for node in graph.node if node.op_type == "Conv"])

    def fill(layer, arguments):
        """Layers are stored in the order in which they run."""
        weight, bias = (
            torch.from_numpy(np.array(values[name], np.float32)) for name in next(stored)
        )
        layer.weight.copy_(weight.permute(0, 2, 3, 1).flatten(1))
        if layer.bias is not None:
            layer.bias.copy_(bias)
            return
        # The optimiser's steps suit weights of the size that they start with.
        shrinking = 2**0.5 / layer.weight.norm(dim=1).clamp(1e-6)
        layer.weight *= shrinking[:, None]
        norm = layer.norm
        variance, mean = torch.var_mean(layer.convolve(*arguments), (0, 2, 3))
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)
        norm.weight.copy_((variance + norm.eps).sqrt() / shrinking)
        norm.bias.copy_(bias + mean / shrinking)

    layers = [each for each in network.modules() if isinstance(each, Conv)]
    hooks = [layer.register_forward_pre_hook(fill) for layer in layers]
    with torch.no_grad():
        network.eval()(torch.from_numpy(planes))
    for hook in hooks:
        hook.remove()
    return network.train()
