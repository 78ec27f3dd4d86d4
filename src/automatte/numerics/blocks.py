"""Steps on 4-vectors and 4x4 blocks as vector instructions, which the loop vectoriser cannot find.

They work inside kernels, on contiguous float64 arrays of any shape, counted in whole vectors or
blocks. Numba's cache does not notice edits here: clear `__pycache__` after one.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(ir.DoubleType(), 4)
_BLOCK = ir.VectorType(ir.DoubleType(), 16)
_FUSED = ["contract"]


def _address(context: Any, builder: Any, signature: Any, values: Any, at: int, unit: Any) -> Any:
    """Point into the array argument `at`, by the argument after it."""
    data = context.make_array(signature.args[at])(context, builder, values[at]).data
    return builder.gep(builder.bitcast(data, unit.as_pointer()), [values[at + 1]])


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(_INDEX, len(lanes)), lanes)
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic  # type: ignore[untyped-decorator]
def subtract_product(_: Any, out: Any, i: Any, left: Any, j: Any, right: Any, k: Any) -> Any:
    """`out[i] -= left[j] @ right[k]`, on blocks."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        blocks = [_address(context, builder, signature, values, at, _BLOCK) for at in (0, 2, 4)]
        total, a, b = (builder.load(block, align=8) for block in blocks)
        for inner in range(4):
            column = _pick(builder, a, [lane // 4 * 4 + inner for lane in range(16)])
            row = _pick(builder, b, [inner * 4 + lane % 4 for lane in range(16)])
            total = builder.fsub(total, builder.fmul(column, row, flags=_FUSED), flags=_FUSED)
        builder.store(total, blocks[0], align=8)

    return types.void(out, types.intp, left, types.intp, right, types.intp), generate


@intrinsic  # type: ignore[untyped-decorator]
def add_colour(_: Any, out: Any, i: Any, scale: Any, r: Any, g: Any, b: Any) -> Any:
    """`out[i] += scale * (1, r, g, b)`, on vectors."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target = _address(context, builder, signature, values, 0, _VECTOR)
        colour = ones = ir.Constant(_VECTOR, [1.0] * 4)
        for lane in (1, 2, 3):
            colour = builder.insert_element(colour, values[2 + lane], _INDEX(lane))
        scales = _pick(builder, builder.insert_element(ones, values[2], _INDEX(0)), [0] * 4)
        scaled = builder.fmul(scales, colour, flags=_FUSED)
        total = builder.fadd(builder.load(target, align=8), scaled, flags=_FUSED)
        builder.store(total, target, align=8)

    return types.void(out, types.intp, *[types.float64] * 4), generate
