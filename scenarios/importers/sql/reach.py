"""Which tables a statement writes to, and which of their rows it can reach, without running it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from math import prod
from typing import Any, Literal, NamedTuple

from sqlglot import exp

from ..world.rows import Key, Row
from .expressions import Evaluator
from .literals import PlainInsert, Scalar, scalar
from .statements import NotUnderstood

# The whole numbers that some columns are limited to. A column that is absent may hold anything.
Limits = Mapping[str, frozenset[int]]

_LONGEST_RANGE = 100_000


class Write(NamedTuple):
    """What a statement may do to one table."""

    table: str
    verb: Literal["insert", "update", "delete", "other"] = "other"
    reach: Sequence[Limits] = ({},)  # Each row that it writes is within one of these.
    assigned: frozenset[str] = frozenset()  # The columns that an UPDATE sets.


def plain_write(insert: PlainInsert, columns: Sequence[str], wanted: Sequence[str]) -> Write:
    """The write of a plain INSERT, with limits on the `wanted` columns. `columns` are the table's first few."""
    places = {name: place for place, name in enumerate(insert.columns or columns) if name in wanted}
    reach = [
        _limited({name: scalar(row[place]) for name, place in places.items() if place < len(row)})
        for row in insert.rows
    ]
    return Write(insert.table, "insert", reach)


def writes_of(tree: Any, evaluator: Evaluator, columns: Mapping[str, Sequence[str]]) -> list[Write]:
    """What a statement writes. `columns` has the first few of each table, for an INSERT that names none."""
    if isinstance(tree, exp.Insert) and (table := tree.this.find(exp.Table)):
        name = table.name.lower()
        named = [column.name.lower() for column in tree.this.expressions] or columns.get(name, ())
        return [Write(name, "insert", _inserted(tree.expression, named, evaluator))]
    if isinstance(tree, exp.Update | exp.Delete) and isinstance(tree.this, exp.Table):
        return list(_updated(tree, evaluator) if isinstance(tree, exp.Update) else _deleted(tree, evaluator))
    raise NotUnderstood("only INSERT, REPLACE, UPDATE, DELETE and TRUNCATE are replayed")


def _inserted(source: Any, columns: Sequence[str], evaluator: Evaluator) -> list[Limits]:
    source = source.unnest() if isinstance(source, exp.Subquery) else source
    if isinstance(source, exp.Values):
        rows = [row.expressions for row in source.expressions]
    elif isinstance(source, exp.Select) and not source.is_star:
        rows = [source.expressions]
    else:
        return [{}]
    named = (zip(columns, row, strict=False) for row in rows)
    return [_limited({name: _constant(node, evaluator) for name, node in row}) for row in named]


def _tables(tree: Any) -> dict[str, str]:
    """The tables that an UPDATE or a DELETE joins, by the name that it calls each."""
    using = tree.args.get("using") or []
    roots = [tree.this, *(using if isinstance(using, list) else [using])]
    tables = (table for root in roots for table in root.find_all(exp.Table) if not table.find_ancestor(exp.Select))
    return {table.alias_or_name.lower(): table.name.lower() for table in tables}


def _updated(tree: Any, evaluator: Evaluator) -> Iterator[Write]:
    tables = _tables(tree)
    for alias, table in tables.items():
        settings = {}
        for node in tree.expressions:
            if not isinstance(node, exp.EQ) or not isinstance(node.this, exp.Column):
                raise NotUnderstood(f"{evaluator.quoted(node)} should read column = value")
            if node.this.table.lower() in ("", alias) or len(tables) == 1:
                settings[node.this.name.lower()] = node.expression
        if settings:
            before = where_limits(tree, evaluator, ("", alias) if len(tables) == 1 else (alias,))
            moved = _limited({name: _constant(node, evaluator) for name, node in settings.items()})
            after = {name: values for name, values in before.items() if name not in settings} | dict(moved)
            yield Write(table, "update", [before, after], frozenset(settings))


def _deleted(tree: Any, evaluator: Evaluator) -> Iterator[Write]:
    tables = _tables(tree)
    targets = [target.name.lower() for target in tree.args.get("tables") or ()] or tables
    for alias in targets:
        limits = where_limits(tree, evaluator, ("", alias) if len(tables) == 1 else (alias,))
        yield Write(tables.get(alias, alias), "delete", [limits])


def where_limits(tree: Any, evaluator: Evaluator, qualifiers: Sequence[str]) -> Limits:
    where = tree.args.get("where")
    return _limits(where.this, evaluator, qualifiers) if where else {}


def _limits(condition: Any, evaluator: Evaluator, qualifiers: Sequence[str]) -> Limits:
    condition = condition.unnest()
    if isinstance(condition, exp.And | exp.Or):
        parts = [_limits(part, evaluator, qualifiers) for part in condition.flatten()]
        sets = {name: [part[name] for part in parts if name in part] for name in {n for part in parts for n in part}}
        if isinstance(condition, exp.And):
            return {name: frozenset.intersection(*each) for name, each in sets.items()}
        return {name: frozenset().union(*each) for name, each in sets.items() if len(each) == len(parts)}
    column = condition.this.unnest() if isinstance(condition, exp.EQ | exp.In | exp.Between) else None
    if not isinstance(column, exp.Column) or column.table.lower() not in qualifiers:
        return {}
    nodes = condition.expressions or [condition.args.get(part) for part in ("expression", "low", "high")]
    constants = [_whole(_constant(node, evaluator)) for node in nodes if node is not None]
    values = [value for value in constants if value is not None]
    if not values or len(values) < len(constants):
        return {}
    if not isinstance(condition, exp.Between):
        return {column.name.lower(): frozenset(values)}
    low, high = values
    return {column.name.lower(): frozenset(range(low, high + 1))} if high - low < _LONGEST_RANGE else {}


def _constant(node: Any, evaluator: Evaluator) -> Scalar:
    with suppress(NotUnderstood):
        return evaluator.value(node)
    return None


def _whole(value: Scalar) -> int | None:
    if isinstance(value, str) and value.isascii() and value.removeprefix("-").isdecimal() and len(value) < 20:
        return int(value)
    return value if isinstance(value, int) else None


def _limited(values: Mapping[str, Scalar]) -> Limits:
    return {name: frozenset([whole]) for name, value in values.items() if (whole := _whole(value)) is not None}


def keys_within(rows: Mapping[Key, Row], key: Sequence[str], limits: Limits) -> list[Key]:
    """The keys of the rows that lie within the limits on their key's columns."""
    if all(name in limits for name in key) and prod(len(limits[name]) for name in key) <= len(rows):
        return [each for each in product(*(sorted(limits[name]) for name in key)) if each in rows]
    keys = list(rows)
    for place, name in enumerate(key):
        if name in limits:
            keys = [each for each in keys if each[place] in limits[name] or isinstance(each[place], str)]
    return keys
