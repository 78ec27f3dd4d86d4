"""Replacing the operators that ONNX Runtime does a value at a time by ones that copy runs."""

import numpy as np
from onnx import helper, numpy_helper


def speed_up(graph):
    """Rewrite a quantised graph in place. Its outputs do not change."""
    maker_of = {name: node for node in graph.node for name in node.output}
    reader_of = {name: node for node in graph.node for name in node.input}
    nodes, dropped = [], set()
    for node in graph.node:
        if node.op_type == "Resize":
            # It works on the bytes, so their conversions on either side go too.
            before, after = maker_of[node.input[0]], reader_of[node.output[0]]
            nodes += _doubling(_Chain(graph, node.name), before.input[0], after.output[0])
            dropped |= {before.name, after.name}
        elif node.op_type == "DepthToSpace":
            nodes += _pixel_shuffle(_Chain(graph, node.name), node.input[0], node.output[0])
        else:
            nodes.append(node)
    kept = [node.__deepcopy__() for node in nodes if node.name not in dropped]
    graph.ClearField("node")
    graph.node.extend(kept)


class _Chain:
    """Makes nodes. A list among a node's inputs becomes a constant."""

    def __init__(self, graph, prefix):
        self.nodes, self._graph, self._prefix = [], graph, prefix

    def __call__(self, operator, *inputs, output=None, **attributes):
        name = f"{self._prefix}/{operator}{len(self.nodes)}"
        names = [
            each if isinstance(each, str) else f"{name}/{at}" for at, each in enumerate(inputs)
        ]
        for given, each in zip(inputs, names, strict=True):
            if given != each:
                self._graph.initializer.append(numpy_helper.from_array(np.int64(given), each))
        self.nodes.append(helper.make_node(operator, names, [output or name], name, **attributes))
        return output or name


def _doubling(add, source, target):
    """Channels go last, as they do in the convolutions around it, so the transposes cancel."""
    pixels = add("Transpose", source, perm=[0, 2, 3, 1])
    repeated = add("Tile", add("Unsqueeze", pixels, [2, 4]), [1, 1, 2, 1, 2, 1])
    doubled = add("Reshape", repeated, add("Mul", add("Shape", pixels), [1, 2, 2, 1]))
    add("Transpose", doubled, perm=[0, 3, 1, 2], output=target)
    return add.nodes


def _pixel_shuffle(add, source, target):
    """Interleave the columns, and then the rows."""
    shape = add("Div", add("Mul", add("Shape", source), [1, 1, 2, 2]), [1, 4, 1, 1])
    half_size = add("Shape", source, start=2)
    pairs = add("Reshape", source, add("Concat", [-1, 2], half_size, axis=0))
    rows = add("Transpose", pairs, perm=[0, 2, 3, 1])
    rows = add("Reshape", rows, add("Concat", [-1, 2], add("Mul", half_size, [1, 2]), axis=0))
    add("Reshape", add("Transpose", rows, perm=[0, 2, 1, 3]), shape, output=target)
    return add.nodes
