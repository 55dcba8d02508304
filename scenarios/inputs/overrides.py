"""Changing a scenario by dotted keys, as `--set`, sweeps and patches do."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .errors import ScenarioError, shown
from .files import DEEPEST, check_keys, parse_document
from .names import folded

# Tables whose keys are game names, which may hold dots themselves.
_NAMED_TABLES = ("tuning", "cooldowns", "autocast", "ranks")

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
        path = [part.strip().strip("\"'") for part in str(key).split(".")]
        if len(path) > DEEPEST or not all(path):
            raise ScenarioError(shown(key), "should be a dotted key, such as pet.family.")
        result = _with(result, path, value, key, copies)
    return result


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
