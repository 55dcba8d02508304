"""Resolving many cells of a sweep in one pass, as lanes simulate many timelines in one.

A number that differs between the cells becomes a Bundle, whose arithmetic is done for each. Wherever code needs one
answer from it, as in an `if` or a message, the cells must agree. If they do not, Diverged says how to group them.
"""

import math
import operator
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from pydantic import BaseModel


class Diverged(Exception):
    def __init__(self, answers: Sequence[Hashable]) -> None:
        self.answers = answers

    def groups(self) -> list[list[int]]:
        """The positions of the cells that gave each answer."""
        groups: dict[Hashable, list[int]] = {}
        for position, answer in enumerate(self.answers):
            groups.setdefault(answer, []).append(position)
        return list(groups.values())


def _agreed(answers: list[Any]) -> Any:
    if answers.count(answers[0]) < len(answers):
        raise Diverged(answers)
    return answers[0]


def _bundled(values: list[Any]) -> Any:
    return values[0] if values.count(values[0]) == len(values) else Bundle(values)


def _method(operation: Callable[..., Any], gather: Callable[[list[Any]], Any], reflected: bool = False) -> Any:
    def method(self: "Bundle", *others: Any) -> Any:
        operands = [self.values, *(x.values if isinstance(x, Bundle) else [x] * len(self.values) for x in others)]
        return gather(list(map(operation, *(reversed(operands) if reflected else operands))))

    return method


def _arithmetic(operation: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return _method(operation, _bundled), _method(operation, _bundled, reflected=True)


class Bundle:
    """It is no subclass of float, so nothing can read one cell's value from it unnoticed."""

    __slots__ = ("values",)

    def __init__(self, values: list[float]) -> None:
        self.values = values

    def __hash__(self) -> int:
        return hash(tuple(self.values))

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv)
    __neg__, __abs__, __floor__, __round__ = (_method(f, _bundled) for f in (operator.neg, abs, math.floor, round))
    __lt__, __le__, __gt__, __ge__ = (_method(f, _agreed) for f in (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __bool__, __float__, __int__ = (_method(f, _agreed) for f in (operator.eq, bool, float, int))
    __format__, __repr__ = _method(format, _agreed), _method(repr, _agreed)


def merged(items: Sequence[Any]) -> Any:
    """One value for all the cells, with a Bundle for each real number that differs. Whole numbers may be indexes."""
    first = items[0]
    if all(item is first for item in items):
        return first
    _agreed([type(item) for item in items])
    if isinstance(first, BaseModel):
        given = _agreed([frozenset(item.model_fields_set) for item in items])
        fields = {name: merged([getattr(item, name) for item in items]) for name in given}
        return first.model_construct(**fields)
    if isinstance(first, dict):
        return {key: merged([item[key] for item in items]) for key in _agreed([tuple(item) for item in items])}
    if isinstance(first, tuple):
        _agreed([len(item) for item in items])
        return tuple(merged(column) for column in zip(*items, strict=True))
    return _bundled(list(items)) if isinstance(first, float) else _agreed(list(items))


def unbundled(value: Any, cells: int) -> list[Any]:
    """Each cell's own copy of some tuples, lists and dicts. They share all that holds no Bundle."""
    return _copies(value, cells) or [value] * cells


def _copies(value: Any, cells: int) -> list[Any] | None:
    if isinstance(value, Bundle):
        return value.values
    if not isinstance(value, tuple | list | dict):
        return None
    parts = list(value.values() if isinstance(value, dict) else value)
    copies = [_copies(part, cells) for part in parts]
    if not any(copies):
        return None
    rows = zip(*(own or [part] * cells for part, own in zip(parts, copies, strict=True)), strict=True)
    if isinstance(value, dict):
        return [dict(zip(value, row, strict=True)) for row in rows]
    return list(map(getattr(value, "_make", type(value)), rows))
