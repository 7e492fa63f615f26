"""A Numba type for sixteen numbers that one machine instruction works on together.

Left to itself, the compiler vectorises only long, simple loops, and a pooled row is short. With
this type a kernel says where the vectors are. `+ * / > == |` work lane by lane, and a scalar
on the right stands for sixteen copies. LLVM picks the instructions, so any processor will do.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from lesson_lib.jit import inlined

LANES = 16  # AVX2 takes two instructions for each, and is no faster with 8
INT32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, LANES))


@intrinsic(prefer_literal=True)
def load_every(_: Any, array: Any, at: Any, step: Any, group: Any) -> Any:
    """From array[at] on, every `step`th pixel, each `group` numbers long. Both are constants."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cells = _cells(step, group)
        skip = cells[-1] + 1 - LANES  # at a step of 1 or 2, two plain loads cover the cells
        low = builder.load(_pointer(context, builder, array, values, 0, LANES), align=1)
        high = builder.load(_pointer(context, builder, array, values, skip, LANES), align=1)
        picks = _numbers([cell if cell < LANES else cell + LANES - skip for cell in cells])
        _keep_loop_rolled(builder)
        return builder.shuffle_vector(low, high, picks)

    return Vector(array.dtype)(array, types.intp, step, group), emit


@intrinsic(prefer_literal=True)
def store_every(_: Any, array: Any, at: Any, step: Any, group: Any, vector: Any) -> Any:
    """The reverse of `load_every`, with zeros in the pixels between."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        own = _cells(step, group)
        lanes = values[4]
        count = LANES * step.literal_value
        order = _numbers([own.index(cell) if cell in own else LANES for cell in range(count)])
        cells = builder.shuffle_vector(lanes, ir.Constant(lanes.type, None), order)
        builder.store(cells, _pointer(context, builder, array, values, 0, count), align=1)

    return types.void(array, types.intp, step, group, Vector(array.dtype)), emit


@inlined
def load(array: Any, at: int) -> Any:
    return load_every(array, at, 1, 1)


@inlined
def store(array: Any, at: int, vector: Any) -> None:
    store_every(array, at, 1, 1, vector)


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _keep_loop_rolled(builder)
        return builder.extract_element(*values)

    return vector.dtype(vector, types.intp), emit


@inlined
def load_clipped(array: Any, at: int, narrow: int) -> Any:
    """Load from a row. If that is narrower than a vector, the array may end first."""
    if not narrow or at + LANES <= len(array):
        return load(array, at)
    vector = repeated(array.dtype.type(0))
    for cell in range(at, len(array)):
        vector = where(counting_from(0) == cell - at, repeated(array[np.uintp(cell)]), vector)
    return vector


@inlined
def store_clipped(array: Any, at: int, vector: Any) -> None:
    """Store the lanes that fit in the array."""
    if at + LANES <= len(array):
        store(array, at, vector)
    else:
        for cell in range(at, len(array)):
            array[np.uintp(cell)] = lane(vector, cell - at)


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Ask for array[at] to be fetched into the cache. It is only a hint, so any `at` is safe."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        pointer = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        _call(builder, "prefetch", ir.VoidType(), pointer, INT32(0), INT32(3), INT32(1))

    return types.void(array, types.intp), emit


@intrinsic
def repeated(_: Any, number: Any) -> Any:
    """Sixteen copies of a number."""
    return Vector(number)(number), lambda _, builder, __, values: _repeat(builder, values[0])


@intrinsic
def counting_from(_: Any, start: Any) -> Any:
    """start, start + 1, ... start + 15, as int32."""
    signature = Vector(types.int32)(types.int32)
    steps = _numbers(range(LANES))
    return signature, lambda _, builder, __, values: builder.add(_repeat(builder, *values), steps)


@intrinsic
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """Choose lane by lane, with no branch for the processor to guess wrong."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _keep_loop_rolled(builder)
        return builder.select(*values[:2], _like(context, builder, values[2], other, chosen))

    return chosen(mask, chosen, other), emit


@intrinsic
def in_type_of(_: Any, array: Any, vector: Any) -> Any:
    """A vector as the floats of `array`, unless it has that type already."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convert = builder.fpext if array.dtype.bitwidth > vector.dtype.bitwidth else builder.fptrunc
        if vector.dtype in types.integer_domain:
            convert = builder.sitofp if vector.dtype.signed else builder.uitofp
        wanted = context.get_value_type(signature.return_type)
        return values[1] if array.dtype == vector.dtype else convert(values[1], wanted)

    return Vector(array.dtype)(array, vector), emit


@intrinsic
def root(_: Any, vector: Any) -> Any:
    return vector(vector), lambda _, b, __, values: _call(b, "sqrt", values[0].type, *values)


@intrinsic
def sum_lanes(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total = values[0]
        for distance in (8, 4, 2, 1):
            partners = _numbers([lane ^ distance for lane in range(LANES)])
            total = builder.fadd(total, builder.shuffle_vector(total, total, partners))
        return builder.extract_element(total, INT32(0))

    return vector.dtype(vector), emit


@intrinsic
def has_nan(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if vector.dtype in types.integer_domain:
            return cgutils.false_bit
        lanes = builder.fcmp_unordered("uno", values[0], values[0])
        return cgutils.is_true(builder, builder.bitcast(lanes, ir.IntType(LANES)))

    return types.boolean(vector), emit


def _cells(step: Any, group: Any) -> list[int]:
    gap, size = step.literal_value, group.literal_value
    return [lane // size * size * gap + lane % size for lane in range(LANES)]


def _pointer(context: Any, builder: Any, kind: Any, values: Any, offset: int, count: int) -> Any:
    """Point at `count` cells from array[at + offset]. NUMBA_BOUNDSCHECK=1 checks both ends."""
    array = context.make_array(kind)(context, builder, values[0])
    at = values[1]
    first, last = (builder.add(at, at.type(offset + cell)) for cell in (0, count - 1))
    for end in (first, last) if context.enable_boundscheck else ():
        cgutils.do_boundscheck(context, builder, end, array.nitems)
    cells = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(builder.gep(array.data, [first]), cells.as_pointer())


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call one of LLVM's own functions. LLVM corrects the suffix, which only has to be unique."""
    signature = ir.FunctionType(result, [value.type for value in values])
    suffix = "".join(filter(str.isalnum, str(signature)))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, values)


def _keep_loop_rolled(builder: Any) -> None:
    """An empty instruction stops LLVM unrolling a loop of unknown length. Ours are short."""
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)


def _numbers(values: Any) -> Any:
    return ir.Constant(ir.VectorType(INT32, len(values)), list(values))


def _repeat(builder: Any, number: Any) -> Any:
    empty = ir.Constant(ir.VectorType(number.type, LANES), None)
    first = builder.insert_element(empty, number, INT32(0))
    return builder.shuffle_vector(first, empty, _numbers([0] * LANES))


def _like(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    return _repeat(builder, context.cast(builder, value, given, wanted.dtype))


def _define(function: Any, on_floats: str, on_ints: str, *comparison: str) -> None:
    """Give an operator of Python's to vectors, as one of two of LLVM's instructions."""

    def typer(left: Any, right: Any) -> Vector | None:
        if not isinstance(left, Vector):
            return None
        return Vector(types.boolean) if comparison else left

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = signature.args
        name = on_floats if left.dtype in types.real_domain else on_ints
        unsigned = left.dtype in types.unsigned_domain
        instruction = getattr(builder, name.replace("signed", "unsigned") if unsigned else name)
        return instruction(*comparison, values[0], _like(context, builder, values[1], right, left))

    type_callable(function)(lambda context: typer)
    lower_builtin(function, Vector, types.Any)(emit)


_define(operator.add, "fadd", "add")
_define(operator.iadd, "fadd", "add")
_define(operator.mul, "fmul", "mul")
_define(operator.truediv, "fdiv", "sdiv")
_define(operator.or_, "or_", "or_")
_define(operator.gt, "fcmp_ordered", "icmp_signed", ">")
_define(operator.eq, "fcmp_ordered", "icmp_signed", "==")
