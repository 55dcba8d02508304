"""Turns annotated classes into record layouts, so that one declaration serves NumPy, Numba and mypy.

A field is an `int` or `float` (32 bits), a `Double`, a `bool`, a kind of lanes, another record, or a table
declared as `Annotated[list[Row], capacity]`. A kernel holds a record as one pointer.
"""

import functools
import operator
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from numba import from_dtype, types
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from .lanes import WIDTH, Floats, Ints, Lanes, Totals

Double = Annotated[float, "64 bits"]

_SCALARS: dict[Any, type] = {int: np.int32, float: np.float32, Double: np.float64, bool: np.bool_}
_LANES: dict[Any, type] = {Ints: np.int32, Floats: np.float32, Totals: np.float64}
_ALIGNMENT = 8 * WIDTH  # LLVM takes a vector to lie on a multiple of its own size.


def _fields(record: type) -> dict[str, Any]:
    return get_type_hints(record, include_extras=True)


def _table(annotation: Any) -> tuple[Any, int]:
    rows, capacity = get_args(annotation)
    return get_args(rows)[0], capacity


def _alignment(annotation: Any) -> int:
    if annotation in _SCALARS or annotation in _LANES:
        return dtype_of(annotation).itemsize
    if get_origin(annotation) is Annotated:
        return _alignment(_table(annotation)[0])
    return max(map(_alignment, _fields(annotation).values()))


@functools.cache
def dtype_of(annotation: Any) -> np.dtype[Any]:
    """The NumPy layout of a record or field. Lanes appear as a last axis of length WIDTH."""
    if annotation in _SCALARS:
        return np.dtype(_SCALARS[annotation])
    if annotation in _LANES:
        return np.dtype((_LANES[annotation], (WIDTH,)))
    if get_origin(annotation) is Annotated:
        row, capacity = _table(annotation)
        return np.dtype((dtype_of(row), (capacity,)))
    fields, offsets, size = _fields(annotation), [], 0
    for field in fields.values():
        offsets.append(size + -size % _alignment(field))
        size = offsets[-1] + dtype_of(field).itemsize
    formats = [dtype_of(field) for field in fields.values()]
    size += -size % _alignment(annotation)
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size})


class _Record(types.Record):
    """Named after its class: Numba would spell out every field in each symbol and message."""

    def __init__(self, name: str, fields: list[Any], size: int) -> None:
        super().__init__(fields, size, aligned=True)
        self.name = name

    def __repr__(self) -> str:
        return str(self.name)

    @property
    def dtype(self) -> np.dtype[Any]:
        """Opaque, as NumPy has no lanes."""
        return np.dtype((np.void, self.size))


class _Table(types.Type):
    """Rows that are indexed directly. An array would first test every index for a sign, to count from the end."""

    members = ()  # As RecordModel asks.

    def __init__(self, row: Any, capacity: int, size: int) -> None:
        self.row, self.capacity, self.size = row, capacity, size
        super().__init__(f"{row}[{capacity}]")


register_model(_Record)(models.RecordModel)
register_model(_Table)(models.RecordModel)


@infer_global(operator.getitem)
class _GetRow(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        return (
            args[0].row(args[0], types.intp)
            if isinstance(args[0], _Table) and isinstance(args[1], types.Integer)
            else None
        )


@infer_global(operator.setitem)
class _SetRow(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        return types.none(args[0], types.intp, args[0].row) if isinstance(args[0], _Table) else None


def _row_pointer(context: Any, builder: Any, table: _Table, start: Any, index: Any) -> Any:
    if context.enable_boundscheck:
        with builder.if_then(builder.icmp_unsigned(">=", index, index.type(table.capacity))):
            context.call_conv.return_user_exc(builder, IndexError, (f"index is outside {table}",))
    return builder.gep(builder.bitcast(start, context.get_data_type(table.row).as_pointer()), [index])


@lower_builtin(operator.getitem, _Table, types.intp)
def _get_row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table = signature.args[0]
    return context.unpack_value(builder, table.row, _row_pointer(context, builder, table, *args))


@lower_builtin(operator.setitem, _Table, types.intp, types.Any)
def _set_row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    table = signature.args[0]
    context.pack_value(builder, table.row, args[2], _row_pointer(context, builder, table, *args[:2]))
    return context.get_dummy_value()


@functools.cache
def _numba_type(annotation: Any) -> Any:
    if annotation in _SCALARS:
        return from_dtype(dtype_of(annotation))
    if annotation in _LANES:
        return Lanes(annotation)
    if get_origin(annotation) is Annotated:
        row, capacity = _table(annotation)
        return _Table(_numba_type(row), capacity, dtype_of(annotation).itemsize)
    dtype: Any = dtype_of(annotation)
    fields = [
        (name, {"type": _numba_type(field), "offset": dtype.fields[name][1]})
        for name, field in _fields(annotation).items()
    ]
    return _Record(f"{annotation.__module__}.{annotation.__name__}", fields, dtype.itemsize)


def allocate(record: type) -> NDArray[Any]:
    """One zeroed record, aligned for lanes. A kernel takes it as `.view(np.uint8)`."""
    size = dtype_of(record).itemsize
    memory = np.zeros(size + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + size].view(dtype_of(record))


def viewer(record: type) -> Callable[[NDArray[np.uint8]], Any]:
    """A kernel function that sees the bytes from `allocate` as `record`."""

    def view(_: Any, memory: Any) -> Any:
        result = _numba_type(record)

        def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
            data = context.make_array(memory)(context, builder, args[0]).data
            return builder.bitcast(data, context.get_value_type(result))

        return result(memory), generate

    return intrinsic(view)
