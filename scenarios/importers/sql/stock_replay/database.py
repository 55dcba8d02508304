"""Replays INSERT, UPDATE and DELETE on rows in memory. A statement takes effect whole or not at all."""

import logging
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from itertools import accumulate
from typing import Any, NamedTuple

import sqlglot
from sqlglot import exp

from ....inputs.errors import shown, suggestion
from ....inputs.fields import LARGEST
from ....inputs.files import DEEPEST
from ..schema import SCHEMAS, Key, Schema, column_name
from .expressions import Evaluator, NotUnderstood, Row, quoted, round_half_up
from .script import without_strings

Writes = dict[Key, Row | None]  # None deletes the row.

_REPLACE = re.compile(r"replace\b", re.IGNORECASE)
_HINTS = re.compile(
    r"^(?:(insert)(?:\s+(?:low_priority|delayed))?|(update|delete)(?:\s+(?:low_priority|ignore))*)\b", re.I
)
_TABLE_OPTIONS = re.compile(r"\)\s*engine\b.*", re.IGNORECASE | re.DOTALL)
_CLAUSES = ("joins", "limit", "with", "with_", "using", "group", "having", "distinct")
_MOST_COEFFICIENT = 1000
_MOST_JOINS = 4
_NO_JOINS = "joins are not supported; name the rows in WHERE"
_STEPS_PER_WRITE = 10
_OLDER_COLUMN_COUNT = 10  # The pet_levelstats of older cores has no damage columns.

# sqlglot logs a warning for syntax that it passes over, which our report says instead. Only our own are dropped.
_PARSING = threading.local()
logging.getLogger("sqlglot").addFilter(lambda _: not getattr(_PARSING, "active", False))


class Change(NamedTuple):
    """What one statement did to one table."""

    schema: Schema
    rows: dict[Key, tuple[Row | None, Row | None]]  # Before and after.
    columns: frozenset[str]  # Those that it assigns.
    clashes: list[Key]  # Rows that a plain INSERT found there already.


class Database:
    def __init__(self, tables: Mapping[str, Mapping[Key, Row]]) -> None:
        self.tables = {name: dict(rows) for name, rows in tables.items()}
        self.evaluator = Evaluator(column_name)

    def set_variables(self, text: str) -> None:
        """Runs a SET. A variable that cannot be worked out becomes unknown, which matters only if it is then read."""
        variables = self.evaluator.variables
        unknown = {name.lower() for name in re.findall(r"@(\w+)\s*:?=", text)}
        with suppress(NotUnderstood, RecursionError):
            for item in _parsed(text).expressions:
                if isinstance(item.this, exp.EQ) and isinstance(item.this.this, exp.Parameter):
                    name = item.this.this.name.lower()
                    try:
                        variables[name] = self.evaluator.value(item.this.expression, {})
                    except NotUnderstood:
                        variables.pop(name, None)
                    unknown.discard(name)
        self.forget(unknown)

    def forget(self, variables: Iterable[str]) -> None:
        for name in variables:
            self.evaluator.variables.pop(name.lower(), None)

    def execute(self, text: str) -> Change | None:
        """Runs one statement, and gives its change, or None if it writes to a table that is not modelled."""
        try:
            return self._execute(text)
        except RecursionError:
            raise NotUnderstood("it nests too deeply; simplify it, as with IN for a chain of ORs") from None

    def _execute(self, text: str) -> Change | None:
        replaces = bool(_REPLACE.match(text))  # sqlglot does not parse REPLACE, which is written like INSERT.
        if replaces:
            text = "INSERT" + text[len("REPLACE") :]
        elif text[: len("CREATE")].upper() == "CREATE":
            text = _TABLE_OPTIONS.sub(")", text)
        tree = _parsed(_HINTS.sub(r"\1\2", text))
        if not isinstance(tree, exp.Insert | exp.Update | exp.Delete | exp.TruncateTable | exp.Drop | exp.Create):
            raise NotUnderstood("only INSERT, REPLACE, UPDATE, DELETE and TRUNCATE are replayed")
        if isinstance(tree, exp.Drop | exp.Create) and tree.args.get("kind") != "TABLE":
            raise NotUnderstood("procedures, triggers and views are not replayed")
        table = (tree.this or tree).find(exp.Table)
        if table is None or table.args.get("joins") or tree.args.get("using"):
            raise NotUnderstood(_NO_JOINS)
        if (schema := SCHEMAS.get(table.name.lower())) is None:
            return None
        _refuse_clauses(tree)
        rows = self.tables[schema.name]
        columns = schema.columns
        clashes: list[Key] = []
        writes: Writes
        if isinstance(tree, exp.Insert):
            writes, clashes = self._insert(schema, tree)
        elif isinstance(tree, exp.Create):
            defined = tuple(column_name(column.name) for column in tree.find_all(exp.ColumnDef))
            if defined not in (columns, columns[:_OLDER_COLUMN_COUNT]) or tree.expression:
                raise NotUnderstood("its columns are not AzerothCore's, so rows without a column list may be misread")
            writes = {}
        elif isinstance(tree, exp.Update):
            writes = self._update(schema, tree)
            columns = tuple(_assignments(schema, tree.expressions))
        else:
            writes = dict.fromkeys(self._matching(schema, tree))
        self.evaluator.spend(_STEPS_PER_WRITE * len(writes))
        changed = {key: (rows.get(key), row) for key, row in writes.items()}
        for key, row in writes.items():
            rows.pop(key, None)
            if row is not None:
                rows[key] = row
        return Change(schema=schema, rows=changed, columns=frozenset(columns), clashes=[] if replaces else clashes)

    def _matching(self, schema: Schema, tree: Any) -> list[Key]:
        """The keys of the rows that a statement's WHERE selects."""
        rows = self.tables[schema.name]
        where = tree.args.get("where")
        keys = list(rows)
        self.evaluator.spend(len(keys) // 20)
        if where is None:
            return keys
        for column in where.find_all(exp.Column):
            _column(schema, column.name)
        for name, value in self._fixed_columns(where.this):
            if name in schema.key:
                place = schema.key.index(name)
                keys = [key for key in keys if key[place] == value]
        return [key for key in keys if self.evaluator.value(where.this, rows[key])]

    def _fixed_columns(self, condition: Any) -> Iterator[tuple[str, Decimal]]:
        """The columns that a condition fixes, which spares trying it on every row."""
        condition = condition.unnest()
        for part in condition.flatten() if isinstance(condition, exp.And) else [condition]:
            if isinstance(part, exp.EQ) and isinstance(part.this, exp.Column):
                with suppress(NotUnderstood):
                    yield column_name(part.this.name), self.evaluator.value(part.expression, {})

    def _update(self, schema: Schema, tree: exp.Update) -> Writes:
        rows = self.tables[schema.name]
        assignments = _assignments(schema, tree.expressions)
        matched = self._matching(schema, tree)
        writes: Writes = dict.fromkeys(matched)
        for key in matched:
            row = self._assigned(schema, rows[key], assignments)
            moved = _key(schema, row)
            if writes.get(moved, rows.get(moved)) is not None:
                raise NotUnderstood("it would give two rows one key, which MySQL refuses")
            writes[moved] = row
        return writes

    def _assigned(self, schema: Schema, row: Row, assignments: Mapping[str, Any], source: Row | None = None) -> Row:
        """A row after assignments. Without a `source` row to read, each sees those before it, as in MySQL."""
        row = dict(row)
        for column, node in assignments.items():
            try:
                is_default = isinstance(node, exp.Var | exp.Column) and node.name.upper() == "DEFAULT"
                value = Decimal(0) if is_default else self.evaluator.value(node, row if source is None else source)
                row[column] = _stored(schema, column, value)
            except NotUnderstood:
                if column in schema.fields or column in schema.key:
                    raise
                row.pop(column, None)
        return row

    def _insert(self, schema: Schema, tree: exp.Insert) -> tuple[Writes, list[Key]]:
        """The rows that an INSERT writes, and the keys that it found taken."""
        rows = self.tables[schema.name]
        conflict = tree.args.get("conflict")
        named = [_column(schema, name.name) for name in tree.this.expressions]
        writes: Writes = {}
        clashes = []
        for nodes, source in self._sources(tree.expression):
            is_older = len(nodes) == _OLDER_COLUMN_COUNT
            columns = named or (schema.columns[:_OLDER_COLUMN_COUNT] if is_older else schema.columns)
            if len(nodes) != len(columns):
                raise NotUnderstood(f"a row has {len(nodes)} values for {len(columns)} columns")
            blank = dict.fromkeys((c for c in schema.columns if c not in schema.key), Decimal(0))
            unknown = set() if named else {column for column in schema.columns if column not in columns}
            row = self._assigned(schema, blank, dict(zip(columns, nodes, strict=True)), source)
            row = {column: value for column, value in row.items() if column not in unknown}
            key = _key(schema, row)
            present = writes.get(key, rows.get(key))
            if present is not None and conflict:
                self.evaluator.incoming = row
                row = self._assigned(schema, present, _assignments(schema, conflict.expressions))
            elif present is not None and tree.args.get("ignore"):
                row = present
            elif present is not None:
                clashes.append(key)
            writes[key] = row
        return writes, clashes

    def _sources(self, source: Any) -> list[tuple[list[Any], Row | None]]:
        """The expressions of each row to insert, with the row that they read."""
        source = source.unnest() if isinstance(source, exp.Subquery) else source
        if isinstance(source, exp.Values):
            return [(row.expressions, None) for row in source.expressions]
        if not isinstance(source, exp.Select):
            raise NotUnderstood("its rows come from neither VALUES nor a plain SELECT")
        _refuse_clauses(source)
        origin = source.args.get("from_") or source.args.get("from")
        if origin is None and not source.args.get("where"):
            return [(source.expressions, None)]
        schema = SCHEMAS.get(origin.this.name.lower()) if origin and isinstance(origin.this, exp.Table) else None
        if schema is None or not (keys := self._matching(schema, source)):
            raise NotUnderstood("it copies rows that are not known here; write them out with VALUES")
        return [(source.expressions, self.tables[schema.name][key]) for key in keys]


def _parsed(text: str) -> Any:
    _refuse_slow_shapes(without_strings(text))
    _PARSING.active = True
    try:
        trees = sqlglot.parse(text, read="mysql")
    except RecursionError:
        raise
    except Exception as error:  # On garbled text, sqlglot raises more than its own errors.
        near = next((each.get("highlight") for each in getattr(error, "errors", ())), "")
        raise NotUnderstood("it is not valid SQL" + (f" near {shown(near)}" if near else "")) from None
    finally:
        _PARSING.active = False
    if len(trees) != 1 or trees[0] is None:
        raise NotUnderstood("it is not one statement")
    if any(each is None for node in trees[0].walk() for each in node.expressions):
        raise NotUnderstood("a list in it has an empty place")
    return trees[0]


def _refuse_slow_shapes(code: str) -> None:
    """Refuses deep brackets and many joins, on which sqlglot backtracks in time that doubles with each level."""
    depths = accumulate(1 if bracket == "(" else -1 for bracket in re.findall(r"[()]", code))
    if max(depths, default=0) > DEEPEST:
        raise NotUnderstood(f"its brackets nest too deeply; use at most {DEEPEST} levels")
    if re.search(r"[\[{]", code):
        raise NotUnderstood("it is not valid SQL for MySQL, which has no square or curly brackets")
    if len(re.findall(r"(?:\b|_)join\b", code, re.IGNORECASE)) > _MOST_JOINS:
        raise NotUnderstood(_NO_JOINS)


def _refuse_clauses(tree: Any) -> None:
    for clause in _CLAUSES:
        if tree.args.get(clause):
            raise NotUnderstood(f"{clause.strip('s_').upper()} is not supported; name the rows in WHERE")


def _column(schema: Schema, written: str) -> str:
    if (name := column_name(written)) not in schema.columns:
        cure = suggestion(name, schema.columns).rstrip(".")
        raise NotUnderstood(f"{schema.name} has no column {shown(written)}; {cure}")
    return name


def _assignments(schema: Schema, nodes: list[Any]) -> dict[str, Any]:
    assignments = {}
    for node in nodes:
        if not isinstance(node, exp.EQ) or not isinstance(node.this, exp.Column):
            raise NotUnderstood(f"{quoted(node)} should read column = value")
        if (column := _column(schema, node.this.name)) in assignments:
            raise NotUnderstood(f"it sets {column} twice")
        assignments[column] = node.expression
    return assignments


def _stored(schema: Schema, column: str, value: Decimal) -> Decimal:
    """A value as its column holds it."""
    lowest: float
    highest: float
    if column in schema.key:
        value = round_half_up(value)
        lowest, highest = 0, 2**32
    elif schema.whole:
        value = round_half_up(value)
        lowest, highest = 0, LARGEST
    else:
        lowest, highest = -LARGEST, _MOST_COEFFICIENT
    if not lowest <= value <= highest:
        raise NotUnderstood(f"{column} would be {float(value):g}, which is out of range")
    return value


def _key(schema: Schema, row: Row) -> Key:
    if missing := [column for column in schema.key if column not in row]:
        raise NotUnderstood(f"a row has no {missing[0]}")
    return tuple(int(row[column]) for column in schema.key)
