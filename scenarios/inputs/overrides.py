"""Changing a scenario by dotted keys, as `--set`, sweeps and patches do."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .errors import ScenarioError, shown
from .fields import flattened
from .files import DEEPEST, check_keys, parse_document
from .names import folded
from .notes import Kind, Note

# Tables whose keys are game names, which may hold dots themselves.
_NAMED_TABLES = ("tuning", "cooldowns", "autocast", "ranks")

_MOST_LOST_KEYS_NAMED = 10

# By its id, each table that has been copied already, and its keys by their folded spelling.
_Copies = dict[int, tuple[dict[Any, Any], dict[str, Any]]]


def parse_setting(setting: str) -> tuple[str, Any]:
    """Splits the KEY=VALUE of `--set`."""
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not equals or not key:
        raise ScenarioError("--set", f"{shown(setting)} should be KEY=VALUE, as in pet.family=cat.")
    return key, parse_value(text)


def parse_value(text: str) -> Any:
    """TOML or JSON, or else plain text. Digits that begin with 0 are a talent calculator's."""
    if not (text.isdigit() and text.startswith("0") and len(text) > 1):
        for document in (f"value = {text}", f'{{"value": {text}}}'):
            with suppress(ScenarioError):
                return parse_document(document)["value"]
    if text.startswith("[") and text.endswith("]"):  # The shell has eaten the quotes.
        return [item.strip() for item in text[1:-1].split(",")]
    return text


def with_options(overrides: Mapping[str, Any] | None, **options: Any) -> dict[str, Any]:
    """Options that are also keys of a scenario win over it, and are checked with it."""
    return {**(overrides or {}), **{key: value for key, value in options.items() if value is not None}}


def overridden(data: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy with each dotted key set. It shares the parts that do not change."""
    check_keys(overrides)
    result, copies = dict(data), _Copies()
    for key, value in overrides.items():
        path = _path(key)
        if len(path) > DEEPEST or not all(path):
            raise ScenarioError(shown(key), "should be a dotted key, such as pet.family.")
        result = _with(result, path, value, key, copies)
    return result


def lost_key_notes(data: Mapping[str, Any], overrides: Mapping[str, Any]) -> list[Note]:
    """An override that is a table replaces the scenario's. For each, a note that names the keys which that drops.

    A build of talents is one value, and an empty table is meant to clear, so neither draws a note.
    """
    tables = [key for key, value in overrides.items() if isinstance(value, Mapping) and value and not _is_build(key)]
    if not tables:
        return []
    kept = set(map(_folded_path, flattened(overridden(data, overrides))))
    dropped = [key for key in flattened(data) if _folded_path(key) not in kept]
    notes = []
    for table in tables:
        path = _folded_path(table)
        if lost := [key for key in dropped if _folded_path(key)[: len(path)] == path and _folded_path(key) != path]:
            named = ", ".join(lost[:_MOST_LOST_KEYS_NAMED])
            if len(lost) > _MOST_LOST_KEYS_NAMED:
                named += f" and {len(lost) - _MOST_LOST_KEYS_NAMED:,} more"
            cure = f"To keep them, set dotted keys, such as {table}.{next(iter(flattened(overrides[table])), 'KEY')}."
            notes.append(
                Note(Kind.ADVICE, f"Setting {table} replaces its whole table, and drops {named}. {cure}", table)
            )
    return notes


def _path(key: str) -> list[str]:
    return [part.strip().strip("\"'") for part in str(key).split(".")]


def _folded_path(key: str) -> tuple[str, ...]:
    return tuple(map(folded, _path(key)))


def _is_build(key: str) -> bool:
    path = _folded_path(key)
    return path[-1] == "talents" or (path[0] == "builds" and len(path) > 1)


def _with(node: Any, path: list[str], value: Any, key: str, copies: _Copies) -> Any:
    if not path:
        return value
    head, *rest = path
    if isinstance(node, list | tuple):
        if not head.isdecimal() or int(head) > len(node):
            raise ScenarioError(key, f"{shown(head)} should be a position in the list, from 0 to {len(node)}.")
        items: list[Any] = [*node, {}][: max(len(node), int(head) + 1)]
        items[int(head)] = _with(items[int(head)], rest, value, key, copies)
        return items
    if not isinstance(node, Mapping):
        raise ScenarioError(key, f"reaches into {shown(node)}, which is not a table; set that key whole.")
    if id(node) not in copies:
        node = dict(node)
        copies[id(node)] = node, {folded(str(name)): name for name in reversed(node)}
    table, spellings = copies[id(node)]
    spelling = spellings.setdefault(folded(head), head)
    rest = [".".join(rest)] if rest and folded(head) in _NAMED_TABLES else rest
    inner = table.pop(spelling, None)  # Set again last, so that it also wins over another spelling of the same name.
    if inner is None:
        inner = [] if rest and rest[0].isdecimal() and folded(head) not in (*_NAMED_TABLES, "talents") else {}
    table[spelling] = _with(inner, rest, value, key, copies)
    return table
