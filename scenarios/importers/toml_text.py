"""Writes a scenario as TOML for a person to edit. The standard library only reads it."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

_WIDTH = 116


def as_toml(document: Mapping[str, Any]) -> str:
    """Empty tables are left out."""
    return "\n".join(_table(document, "")).lstrip("\n") + "\n"


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, Mapping) for item in value)


def _table(table: Mapping[str, Any], path: str) -> Iterator[str]:
    nested = {key: value for key, value in table.items() if isinstance(value, Mapping) or _is_tables(value)}
    for key, value in table.items():
        if key not in nested and value is not None and value != []:
            yield _entry(key, value)
    for key, value in nested.items():
        inner = f"{path}.{_key(key)}".removeprefix(".")
        for item in filter(None, [value] if isinstance(value, Mapping) else value):
            yield f"\n[{inner}]" if item is value else f"\n[[{inner}]]"
            yield from _table(item, inner)


def _entry(key: str, value: Any) -> str:
    text = _value(value)
    if len(text) > _WIDTH and isinstance(value, list) and not any(" " in _value(item) for item in value):
        text = (
            "[\n"
            + textwrap.indent(
                textwrap.fill(text[1:-1] + ",", _WIDTH, break_long_words=False, break_on_hyphens=False), "    "
            )
            + "\n]"
        )
    return f"{_key(key)} = {text}"


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
