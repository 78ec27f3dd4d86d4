"""Sixteen float32 values that a kernel handles as one, for loops that LLVM cannot vectorise.

Inside a kernel, lanes take `+ - * /` and comparisons with each other and with numbers, and masks
take `&`. LLVM maps them to the widest registers that the processor has. Each function's body says
in NumPy what its compiled form does. Nothing checks bounds.

Numba's cache misses edits to this file: after one, delete the package's `__pycache__` folders.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from automatte.arrays import Floats

Function = TypeVar("Function", bound=Callable[..., Any])
Lanes = NDArray[Any]
Mask = NDArray[Any]

WIDTH = 16
_LOWEST_EXPONENT = -60.0
_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(_INT, WIDTH)


class _VectorType(types.Type):
    pass


_LANES, _MASK = _VectorType("lanes"), _VectorType("mask")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        machine_type = _FLOATS if kind == _LANES else ir.VectorType(ir.IntType(1), WIDTH)
        super().__init__(manager, kind, machine_type)


def _define(function: Any, result: Any, patterns: list[Any], emit: Callable[..., Any]) -> None:
    """Compile calls whose argument types match `patterns` as `emit(builder, *arguments)`.

    `emit` receives an array as a pointer to its data.
    """

    def typer(first: Any, second: Any = None, third: Any = None) -> Any:
        given = [kind for kind in (first, second, third) if kind is not None]
        return result if len(given) == len(patterns) and all(map(fits, given, patterns)) else None

    def fits(kind: Any, pattern: Any) -> bool:
        if pattern is types.Array:
            return isinstance(kind, pattern) and (kind.dtype, kind.layout) == (types.float32, "C")
        return isinstance(kind, pattern) if isinstance(pattern, type) else bool(kind == pattern)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def prepare(kind: Any, pattern: Any, value: Any) -> Any:
            if pattern is types.Array:
                return context.make_array(kind)(context, builder, value).data
            if pattern is types.Number:
                return _broadcast(builder, context.cast(builder, value, kind, types.float32))
            return value

        emitted = emit(builder, *map(prepare, signature.args, patterns, values))
        return context.get_dummy_value() if result == types.none else emitted

    # Numba takes the argument names from the typer, so it must have exactly as many.
    exact = [lambda a: typer(a), lambda a, b: typer(a, b), lambda a, b, c: typer(a, b, c)]
    type_callable(function)(lambda _: exact[len(patterns) - 1])
    lower_builtin(function, *patterns)(lower)


def _compiled(
    result: Any, patterns: list[Any], emit: Callable[..., Any]
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        _define(function, result, patterns, emit)
        return function

    return register


def _shuffle(builder: Any, first: Any, second: Any, order: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_INTS, list(order)))


def _broadcast(builder: Any, value: Any) -> Any:
    single = builder.insert_element(ir.Constant(_FLOATS, ir.Undefined), value, _INT(0))
    return _shuffle(builder, single, single, [0] * WIDTH)


def _constant(value: float) -> Any:
    return ir.Constant(_FLOATS, [value] * WIDTH)


def _address(builder: Any, data: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(data, [at]), _FLOATS.as_pointer())


def _arithmetic(instruction: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, instruction)(a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


def _extreme(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _reduction(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, lanes: Any) -> Any:
        for distance in (8, 4, 2, 1):
            partners = _shuffle(builder, lanes, lanes, (lane ^ distance for lane in range(WIDTH)))
            lanes = combine(builder, lanes, partners)
        return builder.extract_element(lanes, _INT(0))

    return emit


def _emit_exp2(builder: Any, exponent: Any) -> Any:
    exponent = _extreme(">")(builder, exponent, _constant(_LOWEST_EXPONENT))
    rint = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_FLOATS, [_FLOATS]), f"llvm.rint.v{WIDTH}f32"
    )
    whole = builder.call(rint, [exponent])
    rest = builder.fsub(exponent, whole)
    terms = [_constant(math.log(2) ** power / math.factorial(power)) for power in range(6)]
    series = terms.pop()
    while terms:
        series = builder.fadd(builder.fmul(series, rest), terms.pop())
    # Adding to a float's exponent field multiplies it by a power of two.
    scale = builder.shl(builder.fptosi(whole, _INTS), ir.Constant(_INTS, [23] * WIDTH))
    return builder.bitcast(builder.add(builder.bitcast(series, _INTS), scale), _FLOATS)


def _emit_bit_field(builder: Any, lanes: Any, lowest: Any, count: Any) -> Any:
    lowest, count = (builder.fptosi(number, _INTS) for number in (lowest, count))
    ones = ir.Constant(_INTS, [1] * WIDTH)
    shifted = builder.lshr(builder.bitcast(lanes, _INTS), lowest)
    return builder.sitofp(
        builder.and_(shifted, builder.sub(builder.shl(ones, count), ones)), _FLOATS
    )


_INSTRUCTIONS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
for _pair in ([_LANES, _LANES], [_LANES, types.Number], [types.Number, _LANES]):
    for _name, _instruction in _INSTRUCTIONS.items():
        _define(getattr(operator, _name), _LANES, _pair, _arithmetic(_instruction))
    for _name, _sign in _SIGNS.items():
        _define(getattr(operator, _name), _MASK, _pair, _comparison(_sign))
_define(operator.and_, _MASK, [_MASK, _MASK], _arithmetic("and_"))


@_compiled(_LANES, [types.Number], lambda _, lanes: lanes)
def full(value: float) -> Lanes:
    """`value` in every lane."""
    return np.full(WIDTH, value, np.float32)


@_compiled(
    _LANES,
    [types.Number],
    lambda builder, first: builder.fadd(first, ir.Constant(_FLOATS, list(range(WIDTH)))),
)
def counting(first: float) -> Lanes:
    """`first`, `first + 1` and so on."""
    return np.arange(first, first + WIDTH, dtype=np.float32)


@_compiled(
    _LANES,
    [types.Array, types.Integer],
    lambda builder, data, at: builder.load(_address(builder, data, at), align=4),
)
def load(array: Floats, at: int) -> Lanes:
    """Read consecutive values, starting at a flat index."""
    return array.reshape(-1)[at : at + WIDTH].copy()


@_compiled(
    types.none,
    [types.Array, types.Integer, _LANES],
    lambda builder, data, at, lanes: builder.store(lanes, _address(builder, data, at), align=4),
)
def store(array: Floats, at: int, lanes: Lanes) -> None:
    """Write consecutive values, starting at a flat index."""
    array.reshape(-1)[at : at + WIDTH] = lanes


@_compiled(_LANES, [_MASK, _LANES, _LANES], lambda builder, *values: builder.select(*values))
def where(mask: Mask, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """`chosen` in the lanes of `mask`, and `otherwise` in the rest."""
    return np.where(mask, chosen, otherwise)


@_compiled(
    types.boolean,
    [_MASK],
    lambda builder, mask: cgutils.is_not_null(builder, builder.bitcast(mask, ir.IntType(WIDTH))),
)
def any_lane(mask: Mask) -> bool:
    """Whether the mask holds any lane."""
    return bool(mask.any())


@_compiled(_LANES, [_LANES, _LANES], _extreme("<"))
def minimum(a: Lanes, b: Lanes) -> Lanes:
    """The lesser value in each lane."""
    return np.minimum(a, b)


@_compiled(_LANES, [_LANES, _LANES], _extreme(">"))
def maximum(a: Lanes, b: Lanes) -> Lanes:
    """The greater value in each lane."""
    return np.maximum(a, b)


@_compiled(types.float32, [_LANES], _reduction(_extreme(">")))
def largest(lanes: Lanes) -> float:
    """The greatest of the values."""
    return float(lanes.max())


@_compiled(types.float32, [_LANES], _reduction(_arithmetic("fadd")))
def total(lanes: Lanes) -> float:
    """The sum of the values."""
    return float(lanes.sum())


@_compiled(_LANES, [_LANES], _emit_exp2)
def exp2(exponent: Lanes) -> Lanes:
    """Two to the power of each value below 127, to five digits, and never less than 2 ** -60."""
    return np.exp2(np.maximum(exponent, _LOWEST_EXPONENT))


@_compiled(
    _LANES, [_LANES, _LANES], lambda builder, a, b: _shuffle(builder, a, b, range(1, WIDTH + 1))
)
def following(lanes: Lanes, after: Lanes) -> Lanes:
    """Each lane's neighbour to the right. The last lane's is the first of `after`."""
    return np.concatenate([lanes[1:], after[:1]])


@_compiled(
    _LANES,
    [_LANES, _LANES],
    lambda builder, a, b: _shuffle(builder, b, a, range(WIDTH - 1, 2 * WIDTH - 1)),
)
def preceding(lanes: Lanes, before: Lanes) -> Lanes:
    """Each lane's neighbour to the left. The first lane's is the last of `before`."""
    return np.concatenate([before[-1:], lanes[:-1]])


@_compiled(_LANES, [_LANES, types.Number, types.Number], _emit_bit_field)
def bit_field(lanes: Lanes, lowest: int, count: int) -> Lanes:
    """The whole number in `count` bits of each lane, for lanes that carry packed integers."""
    return (lanes.view(np.int32) >> lowest & (1 << count) - 1).astype(np.float32)


def whole_lanes(count: int) -> int:
    """Round `count` up to a multiple of the number of lanes."""
    return -(-count // WIDTH) * WIDTH


def aligned_zeros(*shape: int) -> Floats:
    """An array that starts on a cache line, so that loads of whole lanes do not straddle two."""
    size = math.prod(shape)
    spare = np.zeros(size + WIDTH, np.float32)
    start = -spare.ctypes.data // spare.itemsize % WIDTH
    return spare[start : start + size].reshape(shape)
