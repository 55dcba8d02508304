"""Bundles: numbers that stand for many cells of a sweep at once, so that the cells are resolved in one pass.

The rule for all code that resolves a pet scenario (`scenarios.pets`, `scenarios.timeline`, and the parts of
`scenarios.game` that they call), which mypy cannot check:

* **A `float` from the scenario or from a row may be a `Bundle`**, with one value for each cell. So may whatever is
  worked out from one, whole milliseconds included. Arithmetic and rounding work on it as on a number. Never test one
  with `isinstance(x, float)`, and never hand one to NumPy or pydantic.
* **Anything that needs one answer from it may raise `Diverged`**: an `if`, a comparison, `min`, `max`, `range`, a
  function of `math`, or its text in a message. `pets.batch_packing` then starts again with the cells that agree. So
  never catch `Exception` there, and keep no state from one resolving to the next.

Asking for one answer is never wrong. It is only slow where the cells differ, so do not format or branch on a number
that users sweep unless you must. `test_close_values_share_a_pass` guards the usual ones.
"""

import itertools
import math
import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from pydantic import BaseModel


class Diverged(Exception):
    """The cells of a bundle gave different answers to a question that can have only one."""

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
    """A method of Bundle that does `operation` for each cell, and makes one result of them with `gather`."""

    def method(self: "Bundle", *others: Any) -> Any:
        operands: list[Iterable[Any]] = [self.values]
        for other in others:
            operands.append(other.values if isinstance(other, Bundle) else itertools.repeat(other))
        if reflected:
            operands.reverse()
        return gather(list(map(operation, *operands)))

    return method


def _for_each_cell(operation: Callable[..., Any], reflected: bool = False) -> Any:
    return _method(operation, _bundled, reflected)


def _one_answer(operation: Callable[..., Any]) -> Any:
    return _method(operation, _agreed)


class Bundle:
    """A number with one value for each cell. It is no subclass of float, so nothing can read one cell's unnoticed."""

    __slots__ = ("values",)

    def __init__(self, values: list[float]) -> None:
        self.values = values

    def __hash__(self) -> int:
        return hash(tuple(self.values))

    __add__ = _for_each_cell(operator.add)
    __radd__ = _for_each_cell(operator.add, reflected=True)
    __sub__ = _for_each_cell(operator.sub)
    __rsub__ = _for_each_cell(operator.sub, reflected=True)
    __mul__ = _for_each_cell(operator.mul)
    __rmul__ = _for_each_cell(operator.mul, reflected=True)
    __truediv__ = _for_each_cell(operator.truediv)
    __rtruediv__ = _for_each_cell(operator.truediv, reflected=True)
    __floordiv__ = _for_each_cell(operator.floordiv)
    __rfloordiv__ = _for_each_cell(operator.floordiv, reflected=True)
    __mod__ = _for_each_cell(operator.mod)
    __rmod__ = _for_each_cell(operator.mod, reflected=True)
    __pow__ = _for_each_cell(operator.pow)
    __rpow__ = _for_each_cell(operator.pow, reflected=True)
    __neg__ = _for_each_cell(operator.neg)
    __pos__ = _for_each_cell(operator.pos)
    __abs__ = _for_each_cell(abs)
    __floor__ = _for_each_cell(math.floor)
    __ceil__ = _for_each_cell(math.ceil)
    __trunc__ = _for_each_cell(math.trunc)
    __round__ = _for_each_cell(round)

    __lt__ = _one_answer(operator.lt)
    __le__ = _one_answer(operator.le)
    __gt__ = _one_answer(operator.gt)
    __ge__ = _one_answer(operator.ge)
    __eq__ = _one_answer(operator.eq)
    __index__ = _one_answer(operator.index)
    __bool__ = _one_answer(bool)
    __float__ = _one_answer(float)
    __int__ = _one_answer(int)
    __format__ = _one_answer(format)
    __repr__ = _one_answer(repr)


def merged(items: Sequence[Any]) -> Any:
    """One value for all the cells, with a Bundle for each float that differs. Anything else that differs diverges."""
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
    """Each cell's copy of a value, or None if it holds no Bundle."""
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
    make = getattr(value, "_make", type(value))  # A named tuple has its own.
    return [make(row) for row in rows]
