"""A table's columns and keys, from its CREATE TABLE, and how a column stores a value."""

from __future__ import annotations

import functools
import math
import re
import tomllib
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, Literal, NamedTuple

import numpy as np
from sqlglot import exp

from ...game.database import DATA
from ...inputs.errors import shown, suggestion
from ..world.rows import Value
from .literals import NUMBER, Scalar, scalar
from .parsing import tree_of
from .script import without_strings
from .statements import NotUnderstood, Refused

Kind = Literal["whole", "float", "double", "text", "other"]

_BITS = {"TINYINT": 8, "SMALLINT": 16, "MEDIUMINT": 24, "INT": 32, "BIGINT": 64}
_TEXTS = ("CHAR", "VARCHAR", "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT")
_LARGEST_FLOAT = 3.4e38
_TABLE_OPTIONS = re.compile(r"\)\s*(?:engine|default\s+char|collate\s*=|comment\s*=).*", re.IGNORECASE | re.DOTALL)
_NUMERIC = re.compile(rf"-?{NUMBER}")


class Column(NamedTuple):
    name: str
    kind: Kind = "other"
    lowest: float = -math.inf
    highest: float = math.inf  # Of a text, its length.
    may_be_null: bool = True
    default: Value = None

    def stored(self, value: Scalar) -> Value:
        """A value as this column holds it, in MySQL's strict mode."""
        if value is None:
            if not self.may_be_null:
                raise Refused(f"{self.name} cannot be NULL (error 1048)")
            return None
        if self.kind == "text":
            return self._text(value)
        if isinstance(value, str) and _NUMERIC.fullmatch(value):
            return self.stored(scalar(value))
        if self.kind == "other":
            return value if isinstance(value, int | str) else float(value)
        if isinstance(value, str):
            raise NotUnderstood(f"{self.name} holds numbers, not {shown(value)}")
        if self.kind == "whole" and self.lowest == 0 and -1 < value < 0:
            raise NotUnderstood(f"{self.name} would be just below 0")
        number = _rounded(value) if self.kind == "whole" and math.isfinite(value) else float(value)
        if not self.lowest <= number <= self.highest:
            raise Refused(f"{self.name} would be {number:g}, which is out of range (error 1264)")
        return as_float(number) if self.kind == "float" else number

    def _text(self, value: Scalar) -> str:
        if not isinstance(value, int | str):
            raise NotUnderstood(f"{self.name} holds text; put the value in quotes")
        if len(str(value).rstrip(" ")) > self.highest:
            raise Refused(f"{self.name} holds at most {self.highest:g} characters (error 1406)")
        return str(value)


def _rounded(value: int | Decimal | float) -> int:
    """MySQL rounds an exact half away from zero, and a double's half to the even number."""
    return int(value.to_integral_value(ROUND_HALF_UP)) if isinstance(value, Decimal) else round(value)


@functools.lru_cache(maxsize=4096)
def as_float(number: float) -> float:
    """The shortest decimal that a FLOAT column stores as it stores this number."""
    return float(str(np.float32(number)))


@dataclass(frozen=True, eq=False)
class Definition:
    name: str
    columns: dict[str, Column]
    unique: tuple[tuple[str, ...], ...] = ()
    checks: tuple[Any, ...] = ()
    is_open: bool = False  # It has further columns, which are not known.

    def column(self, name: str) -> Column:
        if name in self.columns or self.is_open:
            return self.columns.get(name) or Column(name)
        raise Refused(f"{self.name} has no column {shown(name)} (error 1054); {self._cure(name)}")

    def _cure(self, name: str) -> str:
        return suggestion(name, self.columns, otherwise="check its name").rstrip(".")

    @functools.cached_property
    def defaults(self) -> dict[str, Value]:
        return {name: column.default for name, column in self.columns.items()}


@functools.lru_cache(maxsize=128)
def defined(create_table: str) -> Definition:
    tree = tree_of(_TABLE_OPTIONS.sub(")", create_table))
    if not isinstance(tree, exp.Create) or not isinstance(tree.this, exp.Schema) or tree.expression:
        raise NotUnderstood("only a CREATE TABLE that lists its columns is replayed")
    if re.search(r"(?i)\btemporary\b", without_strings(create_table)):
        raise NotUnderstood("temporary tables are not replayed")
    try:
        return _definition(tree)
    except (AttributeError, KeyError, TypeError, ValueError):  # sqlglot lets a column lack its type, or a key its name.
        raise NotUnderstood("its columns or keys cannot be read") from None


def _definition(tree: Any) -> Definition:
    columns = [_column(node) for node in tree.find_all(exp.ColumnDef, bfs=False)]
    keys = tree.find_all(exp.PrimaryKey, exp.PrimaryKeyColumnConstraint, exp.UniqueColumnConstraint)
    return Definition(
        name=tree.this.this.name.lower(),
        columns={column.name: column for column in columns},
        unique=tuple(map(_key_columns, keys)),
        checks=tuple(check.this for check in tree.find_all(exp.CheckColumnConstraint)),
    )


def _key_columns(key: Any) -> tuple[str, ...]:
    if owner := key.find_ancestor(exp.ColumnDef):
        return (owner.name.lower(),)
    parts = key.expressions or key.this.expressions
    return tuple(part.find(exp.Identifier).name.lower() for part in parts)


def _column(node: exp.ColumnDef) -> Column:
    column = _typed(node.name.lower(), node.args["kind"])
    not_null = node.find(exp.NotNullColumnConstraint)
    column = column._replace(may_be_null=not not_null or bool(not_null.args.get("allow_null")))
    default = node.find(exp.DefaultColumnConstraint)
    if default and isinstance(default.this, exp.Literal | exp.Neg):
        return column._replace(default=column.stored(scalar(default.this.sql("mysql"))))
    is_computed = default and not isinstance(default.this, exp.Null)
    return column._replace(may_be_null=True) if is_computed else column


def _typed(name: str, data_type: Any) -> Column:
    written = data_type.this.name
    sizes = [size.name for size in data_type.expressions]
    if bits := _BITS.get(written):
        return Column(name, "whole", -(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    if written[0] == "U" and (bits := _BITS.get(written[1:])):
        return Column(name, "whole", 0, 2**bits - 1)
    if written in ("FLOAT", "DOUBLE") and not sizes:
        return Column(name, "float" if written == "FLOAT" else "double", -_LARGEST_FLOAT, _LARGEST_FLOAT)
    if written in _TEXTS:
        return Column(name, "text", highest=int(sizes[0]) if sizes else math.inf)
    return Column(name)


@functools.cache
def stock_tables() -> dict[str, str]:
    """The CREATE TABLE of each table whose columns in AzerothCore are known."""
    statements = {}
    for table, entry in tomllib.loads((DATA / "world_tables.toml").read_text("utf-8")).items():
        columns = [f"`{name}` {kind}" for kind, names in entry["columns"] for name in names.split()]
        statements[table] = f"CREATE TABLE `{table}` ({', '.join(columns)}, {entry['keys']})"
    return statements
