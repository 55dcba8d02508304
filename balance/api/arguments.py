"""What the public functions do with their arguments: refuse one of the wrong type, and read `out`."""

import functools
import inspect
import numbers
import os
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ..runtime.job import Context
from ..scenarios.inputs.errors import ScenarioError, shown
from ..scenarios.inputs.fields import from_text

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_WORDS = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "text",
    os.PathLike: "a path",
    Mapping: "a mapping by name",
}


def saving_in(out: str | os.PathLike[str] | None, overwrite: bool) -> Context:
    """The context of a function that takes `out` and `overwrite`."""
    return Context(out=None if out is None else Path(out), overwrite=overwrite)


def checked(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Makes a function raise ScenarioError for an argument that does not fit its annotation.

    As in a scenario file, None stands for the default, "5" for a number, and one item for a list of one.
    """
    signature = inspect.signature(function)

    @functools.wraps(function)
    def call(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError:
            return function(*args, **kwargs)  # Python's own message names the function.
        for name, value in bound.arguments.items():
            default = signature.parameters[name].default
            is_left_out = value is None and default is not inspect.Parameter.empty
            bound.arguments[name] = default if is_left_out else _fitted(name, value, _annotation(function, name))
        return function(*bound.args, **bound.kwargs)

    return call


@functools.cache
def _annotation(function: Callable[..., Any], name: str) -> Any:
    """The type of one parameter. Any, if its name is imported for type checkers alone."""
    alone = types.SimpleNamespace(__annotations__={name: function.__annotations__[name]})
    try:
        return typing.get_type_hints(alone, function.__globals__)[name]
    except NameError:
        return Any


def _fitted(name: str, value: Any, annotation: Any) -> Any:
    for reading in _readings(value):
        if _fits(reading, annotation):
            return reading
    raise ScenarioError(name, f"should be {_described(annotation)}, not {shown(value)}.")


def _readings(value: Any) -> Iterator[Any]:
    """A value as it is, and then what else it may stand for."""
    yield value
    yield from_text(value)
    items = list(value) if np.iterable(value) and not isinstance(value, str | bytes) else [value]
    yield items
    yield list(map(from_text, items))


def _choices(annotation: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


def _fits(value: Any, annotation: Any) -> bool:
    return any(_is_a(value, choice) for choice in _choices(annotation))


def _is_a(value: Any, choice: Any) -> bool:
    kind = typing.get_origin(choice) or choice
    if kind is bool:
        return isinstance(value, np.bool_ | numbers.Integral)  # Not text: overwrite="no" would count as true.
    if kind in (int, float):
        return isinstance(value, numbers.Real)  # The job checks its range, and that it is whole.
    if kind in (Iterable, Sequence):
        return isinstance(value, list | tuple) and all(_fits(item, typing.get_args(choice)[0]) for item in value)
    if kind is Mapping:
        return isinstance(value, Mapping) and all(isinstance(key, str) for key in value)
    return kind is Any or isinstance(value, kind)


def _described(annotation: Any) -> str:
    words = []
    for choice in _choices(annotation):
        kind = typing.get_origin(choice) or choice
        if kind in (Iterable, Sequence):
            words.append(f"a list of which each item is {_described(typing.get_args(choice)[0])}")
        elif kind is not types.NoneType:
            words.append(_WORDS.get(kind, "a result"))
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} or {last}" if others else last
