"""Finds the keys of a scenario that its fight never reads, by packing it again without each.

This needs no list of which key goes with which, so it also holds for keys and rules that are added later.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from pydantic import BaseModel

from .errors import ScenarioError
from .fields import word
from .names import snake

_MOST_KEYS_PACKED = 20_000  # Over all tries, as a long scenario takes longer to pack.
_MOST_TRIED_IN_A_TABLE = 10

Path = tuple[str | int, ...]  # Of a key, through tables and lists.
Repack = Callable[[dict[str, Any]], object]  # Gives the plan of a scenario's data, or raises ScenarioError.


def dotted(path: Path) -> str:
    return ".".join(map(str, path))


def written_keys(node: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every key below a table with its value, and each table before the keys in it. A list's tables count too."""
    if isinstance(node, Mapping):
        for key, value in node.items():
            yield (*path, key), value
            yield from written_keys(value, (*path, key))
    elif isinstance(node, list | tuple):
        for position, item in enumerate(node):
            yield from written_keys(item, (*path, position))


def restates_default(path: Path, value: Any, models: Iterable[type[BaseModel]]) -> bool:
    """Whether a value is the default of the key of that name in one of these schemas, and so no choice."""
    name = snake(str(path[-1]))
    return any(name in model.model_fields and model.model_fields[name].default == word(value) for model in models)


def other_values(value: Any) -> list[Any]:
    """Values to try in place of a number, a flag, or a list with a number for each rank. Text has none."""
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [2 * value + 1, value // 2]
    if isinstance(value, list | tuple) and value and all(map(other_values, value)):
        return [list(ranks) for ranks in zip(*map(other_values, value), strict=False)]
    return []


def idle_keys(data: dict[str, Any], paths: Iterable[Path], packed: object, repack: Repack, most: int) -> list[str]:
    """The keys without which a plan is the same.

    Parameters
    ----------
    data : dict
        The scenario.
    paths : iterable of Path
        The keys to try, in the order of `written_keys`. A table that is idle as a whole stands for its keys.
    packed : object
        The scenario's plan.
    repack : callable
    most : int
        How many of the keys to try, as each takes as long as a few thousand timelines.

    Returns
    -------
    list of str
        Dotted keys. One that only restates what would be worked out is left out, as another value of it would act.
    """

    def is_needed(path: Path) -> bool:
        try:
            return repack(_changed(data, path, None)) != packed
        except ScenarioError:  # Another key needs it, as a minimum needs its maximum.
            return True

    def another_value_acts(path: Path, value: Any) -> bool:
        for other in other_values(value):
            with suppress(ScenarioError):
                return repack(_changed(data, path, other)) != packed
        return False

    values = dict(written_keys(data))
    idle: list[Path] = []
    for path in islice(paths, min(most, _MOST_KEYS_PACKED // len(values))):
        if any(path[: len(table)] == table for table in idle) or is_needed(path):
            continue
        held = [(path, values[path]), *written_keys(values[path], path)]
        if not any(another_value_acts(*each) for each in held[:_MOST_TRIED_IN_A_TABLE]):
            idle.append(path)
    return list(map(dotted, idle))


def _changed(node: Any, path: Path, value: Any) -> Any:
    """A copy of some tables and lists with one key set, or with None removed."""
    if not path:
        return value
    copy: Any = dict(node) if isinstance(node, Mapping) else list(node)
    copy[path[0]] = _changed(node[path[0]], path[1:], value)
    if copy[path[0]] is None:
        del copy[path[0]]
    return copy
