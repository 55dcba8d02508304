"""Replays INSERT, UPDATE and DELETE on rows in memory. It gives exactly MySQL's rows, or raises NotUnderstood.

A statement takes effect whole or not at all.
"""

import functools
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sqlglot import exp

from ..world.changes import RowId
from ..world.rows import Key, Row, Value
from .definitions import Column, Definition, defined
from .expressions import Evaluator, Reader, Unsigned, no_row
from .literals import PlainInsert, Scalar, clash_rule, scalar
from .parsing import Parsed, parsed
from .reach import keys_within, where_limits
from .statements import NeedsDump, NotUnderstood, Refused
from .store import DROPPED, Store, Writes, row_key
from .tables import KEPT

_CLAUSES = ("joins", "limit", "order", "with", "with_", "using", "group", "having", "distinct", "tables", "returning")
_WHOLE_TABLE = re.compile(
    r"(?P<verb>truncate|drop\s+table|create\s+table)(?:\s+table)?\s+(?P<if>if\s+(?:not\s+)?exists\s+)?"
    r"`?(?P<table>\w+)`?\s*(?P<rest>\(|\Z)",
    re.IGNORECASE,
)


class Outcome(NamedTuple):
    table: str
    rows: frozenset[RowId]  # Those that changed.


class Replay:
    """Runs the statements of one file."""

    def __init__(self, store: Store, is_patch: bool) -> None:
        self.store = store
        self.is_patch = is_patch
        self.evaluator = Evaluator()

    def set_variables(self, text: str) -> None:
        """Runs a SET. A variable that cannot be worked out becomes unknown, which matters only if it is then read.

        MySQL works out every value before it assigns any.
        """
        values = {}
        with suppress(NotUnderstood, RecursionError):
            statement = parsed(text)
            self.evaluator.literals = statement.literals
            for item in statement.tree.expressions:
                if isinstance(item.this, exp.EQ) and isinstance(item.this.this, exp.Parameter):
                    with suppress(NotUnderstood):
                        values[item.this.this.name.lower()] = self.evaluator.value(item.this.expression)
        self.forget(re.findall(r"@(\w+)\s*:?=", text))
        self.evaluator.variables |= values

    def forget(self, variables: Iterable[str]) -> None:
        for name in variables:
            self.evaluator.variables.pop(name.lower(), None)

    def define(self, text: str, origin: str) -> Outcome:
        """Runs a CREATE TABLE, a DROP TABLE or a TRUNCATE."""
        if not (match := _WHOLE_TABLE.match(text)) or (name := match["table"].lower()) not in KEPT:
            raise NotUnderstood("only INSERT, REPLACE, UPDATE, DELETE and TRUNCATE are replayed")
        verb = match["verb"].split()[0].lower()
        exists = name in self.store.whole and self.store.create_table(name) != DROPPED
        if verb == "drop":
            self.store.definitions[name] = DROPPED
        elif verb == "create" and exists and match["if"]:
            return Outcome(name, frozenset())
        elif verb == "create":
            if exists and self.is_patch:
                raise Refused(f"{name} exists already (error 1050)")
            defined(text)
            self.store.definitions[name] = text
            if match["if"] and name not in self.store.whole:  # Its rows may follow, or the server may have them.
                self.store.unsure.add(name)
                return Outcome(name, frozenset())
        return Outcome(name, self.store.empty(name, origin))

    def insert(self, insert: PlainInsert, origin: str) -> Outcome:
        """Runs an INSERT of literals."""
        definition = self.store.definition(insert.table)
        names = _listed_columns(definition, insert.columns)
        readers = [_literal_reader(definition.column(name)) for name in names]
        blank = _blank_row(definition, names)
        rows = []
        for values in insert.rows:
            _check_count(values, names)
            rows.append(blank | {name: read(value) for name, read, value in zip(names, readers, values, strict=True)})
        return self._written(definition, self._inserted(definition, rows, insert.on_clash), origin)

    def execute(self, statement: Parsed, origin: str) -> Outcome:
        """Runs any other INSERT, an UPDATE or a DELETE."""
        tree = statement.tree
        self.evaluator.literals = statement.literals
        table = tree.this.find(exp.Table)
        if table.args.get("joins") or table.name.lower() not in KEPT:
            raise NotUnderstood("joins are not replayed")
        _refuse_clauses(tree)
        definition = self.store.definition(table.name.lower())
        self._check_columns(tree, definition)
        if isinstance(tree, exp.Insert):
            writes = self._insert(definition, statement)
        elif isinstance(tree, exp.Update):
            writes = self._update(definition, tree)
        elif tree.args.get("where"):
            writes = dict.fromkeys(self._matching(definition, tree))
        else:
            return Outcome(definition.name, self.store.empty(definition.name, origin))
        return self._written(definition, writes, origin)

    def _check_columns(self, tree: Any, definition: Definition) -> None:
        if tree.find(exp.Select):
            return
        table = tree.this.find(exp.Table)
        for column in tree.find_all(exp.Column):
            if column.table.lower() not in ("", table.alias_or_name.lower()):
                raise NotUnderstood(f"the name {column.table} is not replayed")
            if not _is_default(column):
                definition.column(column.name.lower())

    def _written(self, definition: Definition, writes: Writes, origin: str) -> Outcome:
        rows = [row for row in writes.values() if row is not None]
        for check in definition.checks:
            if not all(self.evaluator.value(check, self._reader(definition, row)) for row in rows):
                raise Refused(f"a row fails the check {self.evaluator.quoted(check)} (error 3819)")
        if rows:
            self._check_other_keys(definition, writes)
        return Outcome(definition.name, self.store.write(definition.name, writes, origin))

    def _check_other_keys(self, definition: Definition, writes: Writes) -> None:
        """Declines a clash that a row's key does not show: in another unique key, or in a text of another case."""
        for unique in definition.unique:
            has_text = any(definition.column(name).kind == "text" for name in unique)
            if has_text or not _is_row_key(definition.name, unique):
                rows = [row for row in {**self.store.table(definition.name), **writes}.values() if row is not None]
                self.evaluator.spend(len(rows) // 20)
                if len({tuple(_folded(row.get(name)) for name in unique) for row in rows}) < len(rows):
                    raise NotUnderstood(f"it would give two rows the same {' and '.join(unique)}")

    def _reader(self, definition: Definition, row: Row) -> Reader:
        return lambda column: self._read(definition, row, column.name.lower())

    def _read(self, definition: Definition, row: Row, name: str) -> Scalar:
        column = definition.column(name)
        if name not in row and (column.kind == "text" or definition.is_open):
            raise NeedsDump(f"it reads {definition.name}.{name}")
        value = row.get(name, 0)
        if column.kind == "other":
            raise NotUnderstood(f"the type of {name} is not replayed")
        if value is None or isinstance(value, str):
            return value
        if column.kind == "whole":
            return Unsigned(value) if column.lowest == 0 else int(value)
        return struct.unpack("f", struct.pack("f", value))[0] if column.kind == "float" else float(value)

    def _matching(self, definition: Definition, tree: Any) -> list[Key]:
        """The keys of the rows that a statement's WHERE selects."""
        rows = self.store.table(definition.name)
        where = tree.args.get("where")
        if where is None:
            return list(rows)
        if where.find(exp.Select):
            raise NotUnderstood("subqueries are not replayed")
        qualifiers = [column.table.lower() for column in where.find_all(exp.Column)]
        keys = keys_within(rows, KEPT[definition.name], where_limits(tree, self.evaluator, qualifiers))
        return [key for key in keys if self.evaluator.number(where.this, self._reader(definition, rows[key]))]

    def _update(self, definition: Definition, tree: exp.Update) -> Writes:
        rows = self.store.table(definition.name)
        assignments = self._assignments(tree.expressions)
        if definition.name not in self.store.whole and not assignments.keys().isdisjoint(KEPT[definition.name]):
            raise NeedsDump(f"it moves rows of {definition.name} to other keys")
        writes: Writes = {}
        for key in self._matching(definition, tree):
            row = self._assigned(definition, rows[key], assignments)
            if (moved := row_key(definition.name, row)) != key:
                if moved in rows or moved in writes:
                    raise NotUnderstood("it moves a row to a key that is taken, so the order of the rows decides")
                writes[key] = None
            writes[moved] = row
        return writes

    def _assignments(self, nodes: list[Any]) -> dict[str, Any]:
        assignments = {}
        for node in nodes:
            if not isinstance(node, exp.EQ) or not isinstance(node.this, exp.Column):
                raise NotUnderstood(f"{self.evaluator.quoted(node)} should read column = value")
            if (column := node.this.name.lower()) in assignments:
                raise NotUnderstood(f"it sets {column} twice")
            assignments[column] = node.expression
        return assignments

    def _assigned(self, definition: Definition, row: Row, assignments: Mapping[str, Any]) -> Row:
        """A row after assignments, each of which sees those before it."""
        row = dict(row)
        for name, node in assignments.items():
            row[name] = self._stored(definition.column(name), node, self._reader(definition, row))
        return row

    def _stored(self, column: Column, node: Any, read: Reader) -> Value:
        return column.stored(column.default if _is_default(node) else self.evaluator.value(node, read))

    def _insert(self, definition: Definition, statement: Parsed) -> Writes:
        tree = statement.tree
        names = _listed_columns(definition, [name.name.lower() for name in tree.this.expressions])
        blank = _blank_row(definition, names)
        rows = []
        for nodes, read in self._sources(tree.expression):
            _check_count(nodes, names)
            values = zip(names, nodes, strict=True)
            rows.append(blank | {name: self._stored(definition.column(name), node, read) for name, node in values})
        if conflict := tree.args.get("conflict"):
            return self._inserted(definition, rows, "update", self._assignments(conflict.expressions))
        on_clash = clash_rule(replaces=statement.replaces, ignores=bool(tree.args.get("ignore")))
        return self._inserted(definition, rows, on_clash)

    def _inserted(
        self, definition: Definition, rows: Sequence[Row], on_clash: str, assignments: Mapping[str, Any] = {}
    ) -> Writes:
        name = definition.name
        table = self.store.table(name)
        # Stock rows only stand in for those of a server whose own files are being read.
        overwrites = name in self.store.unsure or (name not in self.store.whole and not self.is_patch)
        writes: Writes = {}
        for row in rows:
            key = row_key(name, row)
            if (present := writes.get(key) or table.get(key)) is None or (on_clash == "error" and overwrites):
                writes[key] = row
            elif not any(_is_row_key(name, unique) for unique in definition.unique):
                raise NotUnderstood(f"{name} would have two rows for {_shown_key(key)}")
            elif on_clash == "error":
                raise Refused(f"{name} has a row for {_shown_key(key)} already (error 1062); DELETE it first")
            elif on_clash == "replace":
                writes[key] = row
            elif on_clash == "update":
                known = (each for each in row if definition.column(each).kind != "other")
                self.evaluator.incoming = {each: self._read(definition, row, each) for each in known}
                writes[key] = updated = self._assigned(definition, present, assignments)
                if row_key(name, updated) != key:
                    raise NotUnderstood("it moves a row to another key")
        return writes

    def _sources(self, source: Any) -> Iterator[tuple[list[Any], Reader]]:
        """The expressions of each row to insert, with the row that they read."""
        source = source.unnest() if isinstance(source, exp.Subquery) else source
        if isinstance(source, exp.Values) and not source.args.get("alias"):
            yield from ((row.expressions, no_row) for row in source.expressions)
            return
        if not isinstance(source, exp.Select) or source.is_star:
            raise NotUnderstood("its rows come from neither plain VALUES nor a plain SELECT")
        _refuse_clauses(source)
        if (insert := source.find_ancestor(exp.Insert)) and insert.args.get("conflict"):
            raise NotUnderstood("SELECT with ON DUPLICATE KEY is not replayed")
        origin = source.args.get("from_") or source.args.get("from")
        if origin is None and not source.args.get("where"):
            yield source.expressions, no_row
            return
        name = origin.this.name.lower() if origin and isinstance(origin.this, exp.Table) else ""
        if name not in KEPT or name in self.store.unsure:
            raise NotUnderstood("it copies rows that are not known here")
        definition = self.store.definition(name)
        keys = self._matching(definition, source)
        limits = where_limits(source, self.evaluator, [""])
        is_one_row = all(len(limits.get(column, ())) == 1 for column in KEPT[name])
        if name not in self.store.whole and not (keys and is_one_row):
            raise NeedsDump(f"it copies rows of {name}")
        yield from ((source.expressions, self._reader(definition, self.store.table(name)[key])) for key in keys)


@functools.lru_cache(maxsize=512)
def _literal_reader(column: Column) -> Callable[[str], Value]:
    """Gives a literal as a column stores it. A dump repeats few values, so they are remembered."""
    return functools.lru_cache(maxsize=256)(lambda written: column.stored(scalar(written)))


def _is_default(node: Any) -> bool:
    return isinstance(node, exp.Var | exp.Column) and node.name.upper() == "DEFAULT"


def _is_row_key(table: str, unique: Sequence[str]) -> bool:
    return set(unique) == set(KEPT[table]) or (len(KEPT[table]) == 1 and tuple(unique) == ("entry",))


def _folded(value: Value) -> Value:
    return value.lower().rstrip(" ") if isinstance(value, str) else value


def _shown_key(key: Key) -> str:
    return ", ".join(map(str, key))


def _listed_columns(definition: Definition, named: Sequence[str]) -> Sequence[str]:
    if definition.is_open and not named:
        raise NeedsDump(f"it lists no columns of {definition.name}")
    if len(set(named)) < len(named):
        raise Refused("it lists a column twice (error 1110)")
    return named or list(definition.columns)


def _blank_row(definition: Definition, named: Sequence[str]) -> dict[str, Value]:
    """The defaults of the columns that an INSERT leaves out."""
    for name in named:
        definition.column(name)
    for name in definition.columns.keys() - set(named):
        if definition.columns[name].default is None and not definition.columns[name].may_be_null:
            raise Refused(f"it leaves out {name}, which has no default (error 1364)")
    return definition.defaults


def _check_count(values: Sequence[Any], names: Sequence[str]) -> None:
    if len(values) != len(names):
        raise Refused(f"a row has {len(values)} values for {len(names)} columns (error 1136)")


def _refuse_clauses(tree: Any) -> None:
    for clause in _CLAUSES:
        if tree.args.get(clause):
            raise NotUnderstood(f"{clause.strip('s_').upper()} is not replayed")
