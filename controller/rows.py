"""A whole row of lanes as one value, which stays in the processor's registers.

A loop over lanes would store and load each step of a long sum. A row has + - * / > <=, `min`
and `max`, with another row or a float32. Each lane's arithmetic is the same as in such a
loop, bit for bit.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Row: TypeAlias = Any
FLOAT_BYTES = 4


class RowType(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int, *, of_truths: bool = False) -> None:
        self.lanes = lanes
        self.vector = ir.VectorType(ir.IntType(1) if of_truths else ir.FloatType(), lanes)
        super().__init__(f"Row({self.vector})")


@register_model(RowType)
class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, row_type: RowType) -> None:
        super().__init__(manager, row_type, row_type.vector)


def _row_of(unit: Any) -> RowType:
    """A record's last field tells the compiler how many lanes there are."""
    return RowType(unit.typeof(unit.members[-1][0]).shape[-1])


def _address(context: Any, builder: Any, signature: Any, arguments: Any, row: RowType) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    first = cgutils.gep(builder, array.data, builder.mul(index, index.type(row.lanes)))
    return builder.bitcast(first, row.vector.as_pointer())


def _widened(builder: Any, value: Any, row: RowType) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    index = ir.IntType(32)
    first = builder.insert_element(RowType(row.lanes).vector(ir.Undefined), value, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, row.lanes)(None))


@intrinsic  # type: ignore[untyped-decorator]
def get_row(_: Any, rows: Any, index: Any, unit: Any) -> Any:
    """`rows[index]`, for contiguous `rows` that are as wide as the lanes of the record `unit`."""
    row = _row_of(unit)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, row)
        return builder.load(address, align=FLOAT_BYTES)

    return row(rows, index, unit), build


@intrinsic  # type: ignore[untyped-decorator]
def set_row(_: Any, rows: Any, index: Any, row: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, row)
        builder.store(arguments[2], address, align=FLOAT_BYTES)

    return types.void(rows, index, row), build


@intrinsic  # type: ignore[untyped-decorator]
def in_every_lane(_: Any, value: Any, unit: Any) -> Any:
    row = _row_of(unit)
    return row(types.float32, unit), lambda _, builder, __, given: _widened(builder, given[0], row)


@intrinsic  # type: ignore[untyped-decorator]
def where(_: Any, truths: Any, one: Any, other: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.select(*(_widened(builder, value, truths) for value in arguments))

    return RowType(truths.lanes)(truths, one, other), build


@intrinsic  # type: ignore[untyped-decorator]
def in_any_lane(_: Any, truths: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], ir.IntType(truths.lanes))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(truths), build


def _define(operation: Any, build: Callable[..., Any], *, of_truths: bool = False) -> None:
    def result(left: Any, right: Any) -> RowType | None:
        rows = [side for side in (left, right) if isinstance(side, RowType)]
        if rows and {left, right} <= {rows[0], types.float32}:
            return RowType(rows[0].lanes, of_truths=of_truths)
        return None

    def lower(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return build(builder, *(_widened(builder, a, signature.return_type) for a in arguments))

    type_callable(operation)(lambda _: result)
    for sides in ((RowType, RowType), (RowType, types.float32), (types.float32, RowType)):
        lower_builtin(operation, *sides)(lower)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), of_truths=True)
_define(operator.le, lambda builder, a, b: builder.fcmp_ordered("<=", a, b), of_truths=True)
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
