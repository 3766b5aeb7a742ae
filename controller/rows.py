"""A whole row of lanes as one value, which stays in the processor's registers.

A loop over lanes would store and load the running total of a sum once for each link. Each lane's
arithmetic is the same as in such a loop, bit for bit.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

Row: TypeAlias = Any  # has + and *, with another row or, on its left, with a float32
FLOAT_BYTES = 4


class RowType(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Row({lanes})")

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.FloatType(), self.lanes)


@register_model(RowType)
class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, row_type: RowType) -> None:
        super().__init__(manager, row_type, row_type.vector)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, row: RowType) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    first = cgutils.gep(builder, array.data, builder.mul(index, index.type(row.lanes)))
    return builder.bitcast(first, row.vector.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def get_row(_: Any, rows: Any, index: Any, unit: Any) -> Any:
    """`rows[index]`, for contiguous `rows` that are as wide as the lanes of `unit`."""
    row = RowType(unit.typeof("state").shape[-1])

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            _address(context, builder, signature, arguments, row), align=FLOAT_BYTES
        )

    return row(rows, index, unit), build


@intrinsic  # type: ignore[untyped-decorator]
def set_row(_: Any, rows: Any, index: Any, row: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, row)
        builder.store(arguments[2], address, align=FLOAT_BYTES)

    return types.void(rows, index, row), build


def _in_every_lane(builder: Any, value: Any, row: RowType) -> Any:
    index = ir.IntType(32)
    first = builder.insert_element(row.vector(ir.Undefined), value, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, row.lanes)(None))


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @intrinsic  # type: ignore[untyped-decorator]
    def apply(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            first = arguments[0] if left == right else _in_every_lane(builder, arguments[0], right)
            return getattr(builder, instruction)(first, arguments[1])

        return right(left, right), build

    @overload(operation, inline="always", strict=False)  # type: ignore[untyped-decorator]
    def choose(left: Any, right: Any) -> Any:
        if isinstance(right, RowType) and left in (right, types.float32):
            return lambda left, right: apply(left, right)
        return None


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
