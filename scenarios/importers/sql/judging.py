"""Runs one file on a real database. Statements on tables that it cannot be given go to the replay."""

import re
from collections.abc import Iterable

from ..world.rows import Key
from ..world.watched import Watched
from .reach import Write, keys_within
from .relevance import ANY_TABLE
from .replay import Outcome
from .sandbox import BadSyntax, OutOfTime, Sandbox
from .script import Piece
from .session import Reading, Session, assigned_variables, describe
from .statements import NeedsDump, NotUnderstood, Refused, Statement
from .store import Store, Writes
from .tables import BOOKKEEPING, KEPT, tables_named

_MOST_OTHERS = 2_000  # Statements on other tables that are sent too, for their syntax and as a script's helper tables.
_LONGEST_OTHER = 100_000  # Characters.
_READS_ITS_TARGET = "1093"  # MySQL's error for a subquery on the table that is written, whatever its rows.
# With one of these, rows that are missing can change the outcome for the rows that are there.
_NEEDS_EVERY_ROW = re.compile(
    r"\b(?:not\s+(?:in|exists)|left|right|limit|all|except|over|(?:avg|count|max|min|sum|group_concat)\s*\()", re.I
)
_CREATES = re.compile(r"create\s+table\s+(?!if\b)", re.IGNORECASE)
_EMPTIES = re.compile(rf"(?:truncate|drop\s+table)\b|{_CREATES.pattern}|delete\s+from\s+\S+$", re.IGNORECASE)


def loadable(store: Store, tables: Iterable[str]) -> set[str]:
    """Those of the tables whose rows about pets, and whose columns, are all known."""
    kept = (name for name in tables if name in KEPT and name not in BOOKKEEPING)
    return {name for name in kept if not store.is_blind(name) and store.create_table(name) is not None}


class DatabaseSession(Session):
    """The run of one file on a real database. `first_try`, its run on the replay, shows which tables to load."""

    def __init__(self, first_try: Session, store: Store, watched: Watched, sandbox: Sandbox) -> None:
        super().__init__(first_try.file, store, watched, first_try.is_patch)
        self._sandbox = sandbox
        self._tables = loadable(store, first_try.named)
        self._ran: list[tuple[Statement, list[Write]]] = []
        self._unknown: set[str] = set()  # The variables, tables and procedures that hold what they should not.
        self._dropped: set[str] = set()
        self._others_sent = 0
        self._looks_at_schema = False

    def run(self, pieces: Iterable[Piece]) -> None:
        self._sandbox.open(self.store, self._tables)
        super().run(pieces)

    def _also_runs(self, piece: Piece, table: str) -> bool:
        self._others_sent += 1
        if self._others_sent > _MOST_OTHERS or len(piece.text) > _LONGEST_OTHER:
            self._unknown.add(table)
            return False
        return True

    def _read(self, text: str, code: str) -> Reading:
        names = sorted({name.lower() for name in re.findall(r"(?<!@)@(\w+)", code)})
        known = [name for name in names if f"@{name}" not in self._unknown]
        try:
            self.replay.evaluator.variables = self._sandbox.variables(known) if known else {}
        except NotUnderstood:
            self.replay.evaluator.variables = {}
        return super()._read(text, code)

    def _execute(self, reading: Reading, statement: Statement) -> None:
        if any(write.table not in (*self._tables, ANY_TABLE) for write in reading.writes):
            super()._execute(reading, statement)
            return
        if re.match(r"source\b|\\", reading.code, re.IGNORECASE):
            raise NotUnderstood("it is a command of the mysql client; give that file itself")
        if re.match(r"create\s+(?:definer\s*=\s*\S+\s+)?event\b", reading.code, re.IGNORECASE):
            raise NotUnderstood("it schedules a change for later")
        self._check_names(reading)
        partly_read = self._check_stock_rows(reading)
        if reading.target in self._tables - self.store.whole and _CREATES.match(reading.code):
            self._sandbox.execute(f"DROP TABLE IF EXISTS `{reading.target}`")
        try:
            changed = self._sandbox.execute(reading.text)
        except Refused as error:
            if partly_read and not isinstance(error, BadSyntax) and _READS_ITS_TARGET not in str(error):
                raise NeedsDump(f"it reads rows of {partly_read} that are not known") from None
            raise
        assigned = assigned_variables(reading.code)
        found_nothing = None in self._sandbox.variables(assigned).values() if assigned else not changed
        if partly_read and found_nothing and (assigned or reading.target):
            raise NeedsDump(f"it reads rows of {partly_read} that are not known")
        self._unknown -= {f"@{name}" for name in assigned}
        self._record(reading, statement, changed)

    def _check_names(self, reading: Reading) -> None:
        """Declines a statement that reads what an earlier one failed to write."""
        code = reading.code.lower()
        read = re.sub(r"^set\s*@\w+", "", code)
        if unknown := self._unknown.intersection(re.findall(r"@?\w+", read)) - {reading.target}:
            raise NotUnderstood(f"it uses {min(unknown)}, which depends on a table that is not loaded")
        self._looks_at_schema |= "information_schema" in code
        if code.startswith("drop"):
            self._dropped.add(reading.target)
        elif re.match(r"create\s+table\s+if", code) and reading.target not in (*self._dropped, *self._tables):
            self._unknown.add(reading.target)  # The server may have it, with rows.

    def _check_stock_rows(self, reading: Reading) -> str:
        """Declines a statement for which stock rows about pets are too few. Names any such table that it reads."""
        partly_read = ""
        condition = re.search(r"\b(?:where|if|case|on(?!\s+duplicate))\b.*", reading.code.lower(), re.DOTALL)
        tested = re.findall(r"\w+", condition[0]) if condition else []
        for name in sorted(tables_named(reading.code) & self._tables - self.store.whole):
            rows = self.store.table(name).values()
            for column in self.store.definition(name).columns.values():
                if column.kind == "text" and column.name in tested and any(column.name not in row for row in rows):
                    raise NeedsDump(f"it reads {name}.{column.name}")
            if re.search(rf"(?i)(?<!delete )\b(from|join|using)\s+`?{name}\b|,\s*`?{name}\b(?![`.])", reading.code):
                partly_read = name
            if (partly_read and _NEEDS_EVERY_ROW.search(reading.code)) or re.search(r"(?i)\blimit\b", reading.code):
                raise NeedsDump(f"it depends on all the rows of {name}")
        for write in reading.writes:
            if write.table not in self.store.whole and not write.assigned.isdisjoint(KEPT.get(write.table, ())):
                raise NeedsDump(f"it moves rows of {write.table} to other keys")
        return partly_read

    def _record(self, reading: Reading, statement: Statement, changed: int) -> None:
        tables = [write.table for write in reading.writes]
        if reading.target in tables and _EMPTIES.match(reading.code):
            self.store.mark_whole(reading.target, statement.origin)
        statement.detail = f"changes no row of {tables[0]}" if any(tables) else "changes no row that matters"
        if changed or (reading.writes and reading.form is None):
            self._ran.append((statement, reading.writes))

    def _is_sure(self, reading: Reading, error: Refused) -> bool:
        if isinstance(error, BadSyntax):
            return True
        tables = {write.table for write in reading.writes}
        stands_in = not self.is_patch and not tables <= self.store.whole  # Stock rows may not be this server's.
        return bool(tables) and not stands_in and self.store.unsure.isdisjoint(tables)

    def _failed(self, reading: Reading, statement: Statement, error: NotUnderstood) -> bool:
        if isinstance(error, OutOfTime):
            statement.status = "not understood"
            statement.detail = str(error)
            return False
        made = re.match(r"create\b.*?\b(?:procedure|function|view)\s+`?(\w+)", reading.code, re.IGNORECASE)
        self._unknown |= {f"@{name}" for name in assigned_variables(reading.code)}
        self._unknown |= {made[1].lower() if made else reading.target} - {"", *KEPT}
        return super()._failed(reading, statement, error)

    def _finish(self) -> None:
        is_opaque = any(write.verb == "other" for _, writes in self._ran for write in writes)
        written = self._tables if self._ran else set()
        tables = self._sandbox.tables if is_opaque else written
        for name, writes in self._sandbox.close(self.store, tables).items():
            self._attribute(name, writes)
        for statement, _ in self._ran:
            if self._looks_at_schema and not statement.rows and re.match("(?i)call|execute", statement.text):
                statement.status = "not understood"
                statement.detail = "it changed nothing, but it looks at the schema, and not all tables are loaded"
        super()._finish()

    def _attribute(self, table: str, changed: Writes) -> None:
        """Gives each changed row to the statements that changed any row, and could reach that one."""
        writers: dict[Key, Statement] = {}
        for statement, writes in self._ran:
            reach = [limits for write in writes if write.table in (table, ANY_TABLE) for limits in write.reach]
            keys = {key for limits in reach for key in keys_within(changed, KEPT[table], limits)}  # type: ignore[arg-type]
            writers |= dict.fromkeys(keys, statement)
            _add_rows(statement, table, keys)
        if rest := changed.keys() - writers.keys():  # A trigger or a view wrote them.
            _add_rows(self._ran[-1][0], table, rest)
            writers |= dict.fromkeys(rest, self._ran[-1][0])
        for key, row in changed.items():
            self.store.write(table, {key: row}, writers[key].origin)


def _add_rows(statement: Statement, table: str, keys: set[Key]) -> None:
    if keys:
        describe(statement, Outcome(table, statement.rows | {(table, key) for key in keys}))
