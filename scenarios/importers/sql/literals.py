"""SQL's literal values, and the plain INSERTs that hold nothing else. Those are most of a dump, and need no parser."""

import functools
import re
from decimal import Decimal
from typing import NamedTuple

from .script import STRING

# A value in an expression. MySQL works with a Decimal exactly, and with a float as a double.
Scalar = int | Decimal | float | str | None

NUMBER = r"(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"

_LITERAL = rf"-?{NUMBER}|{STRING}|[Nn][Uu][Ll][Ll]"
_HEAD = re.compile(
    r"(insert|replace)\s++(ignore\s++)?(?:into\s++)?`?(\w+)`?\s*+(?:\(([\w`\s,]++)\))?\s*+values?\s*+(?=\()", re.I
)
_ROW = re.compile(rf"\s*\(((?:\s*(?:{_LITERAL})\s*,)*+\s*(?:{_LITERAL}))\s*\)\s*(?:,(?!\s*\Z)|\Z)", re.DOTALL)
_VALUES = re.compile(_LITERAL, re.DOTALL)
_ESCAPES = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a", "%": "\\%", "_": "\\_"}
_MOST_DIGITS = 60


class PlainInsert(NamedTuple):
    table: str
    on_clash: str  # error, replace or ignore.
    columns: list[str]  # Empty if it names none.
    rows: list[list[str]]  # Each value as it is written.


def plain_insert(text: str) -> PlainInsert | None:
    """An INSERT or a REPLACE of literal values. None for any other statement."""
    if not (head := _HEAD.match(text)):
        return None
    verb, ignore, table, columns = head.groups("")
    rows = []
    position = head.end()
    while position < len(text):
        if not (row := _ROW.match(text, position)):
            return None
        rows.append(_VALUES.findall(row[1]))
        position = row.end()
    on_clash = clash_rule(replaces=verb.lower() == "replace", ignores=bool(ignore))
    names = [name.strip().strip("`").lower() for name in columns.split(",")] if columns else []
    return PlainInsert(table=table.lower(), on_clash=on_clash, columns=names, rows=rows)


def clash_rule(replaces: bool, ignores: bool) -> str:
    """What an INSERT or a REPLACE does with a row whose key is taken."""
    if replaces:
        return "replace"
    return "ignore" if ignores else "error"


@functools.lru_cache(maxsize=4096)
def scalar(written: str) -> Scalar:
    """The value of a literal."""
    if (quote := written[0]) in "'\"":
        return re.sub(rf"(?s)\\(.)|{quote}({quote})", _unescaped, written[1:-1])
    if written.upper() == "NULL":
        return None
    if "e" in written.lower() or len(written) > _MOST_DIGITS:
        return float(written)
    return Decimal(written) if "." in written else int(written)


def _unescaped(escape: re.Match[str]) -> str:
    return escape[2] or _ESCAPES.get(escape[1], escape[1])
