"""Runs one file on the built-in replay, and gives each statement a status."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..world.rows import WORLD_KEYS
from ..world.watched import Watched
from .literals import NUMBER, PlainInsert, plain_insert
from .misspellings import lookalikes_made, makes_tables, misspelling
from .parsing import Parsed, parsed
from .reach import Write, plain_write, writes_of
from .relevance import ANY_TABLE, concern, unmoved, unseen
from .replay import Outcome, Replay
from .script import QUOTED, STRING, Piece, without_strings
from .statements import NeedsDump, NotUnderstood, Refused, Statement, listed, one_line
from .store import Store
from .tables import IDS, KEPT, NAMED, UNPRICED, tables_named

GIVE_THE_SERVER = "give the server's dump, database or checkout with --server"

_TAIL = 20_000  # Characters. In a longer statement on another table, only so many at its end can hide a second one.
_TARGET = re.compile(
    r"(?:(?P<dml>insert|replace|update|delete)|truncate|(?:alter|create|drop|rename)\s+(?:\w+\s+)?table)\b\s*"
    r"(?:(?:into|from|table|ignore|if|not|exists|low_priority|delayed)\b\s*)*(?:`?\w+`?\.)?`?(?P<table>\w+)",
    re.IGNORECASE,
)
_ONE_CREATURE = re.compile(
    rf"update\s+`?creature_template`?\s+set(?:\s*`?(?!entry\b)\w+`?\s*=\s*(?:-?{NUMBER}|{STRING})\s*,?)++"
    r"where\s+`?entry`?\s*=\s*(\d{1,10})",
    re.IGNORECASE | re.DOTALL,
)
_SKIPPED = re.compile(
    r"(?:use|lock|unlock|show|optimize|analyze|flush|(?:create|drop|alter)\s+(?:database|schema))\b"
    r"|alter\s+table\s+\S+\s+(?:dis|en)able\s+keys$",
    re.IGNORECASE,
)
_WRITES_NOTHING = re.compile(
    r"(?:select|set(?!\s+statement)|start|begin(?:\s+work)?$|commit|prepare|deallocate|savepoint"
    r"|create\s+(?:definer\s*=\s*\S+\s+)?procedure|drop\s+(?:procedure|function|view|trigger|prepare))\b",
    re.IGNORECASE,
)
_PROCEDURE = re.compile(r"(?:call|create\s+(?:definer\s*=\s*\S+\s+)?procedure)\s+`?(\w+)", re.IGNORECASE)
_HAS_BODY = re.compile(r"create\b|begin\b|set\s+statement", re.IGNORECASE)
_SECOND_STATEMENT = re.compile(rf"\b(?:update|into|delete\s+from)\s+`?{NAMED.pattern}", re.IGNORECASE)
_QUALIFIED = re.compile(rf"(?<![\w`])`?\w+`?\.(`?{NAMED.pattern}`?)|{QUOTED}", re.IGNORECASE | re.DOTALL)
# Other cores' names for two columns of pet_levelstats.
_OTHER_CORES = re.compile(r"\b(?:(min|max)dmg|dmg_(min|max))\b", re.IGNORECASE)


class Reading(NamedTuple):
    """A statement, and what can be told of it before it runs."""

    text: str
    code: str  # Without its strings.
    target: str  # The first table that it writes to, whether or not that matters.
    writes: list[Write]  # To tables that matter.
    form: PlainInsert | Parsed | NotUnderstood | None = None  # Of an INSERT, an UPDATE or a DELETE.


class Session:
    """The run of one file. `advice` says how to get a statement judged that the replay declines."""

    def __init__(self, file: str, store: Store, watched: Watched, is_patch: bool, advice: str = "") -> None:
        self.file = file
        self.store = store
        self.watched = watched
        self.is_patch = is_patch
        self.advice = advice
        self.replay = Replay(store, is_patch)
        self.statements: list[Statement] = []
        self.named: set[str] = set()  # The tables that matter, of those that the file names anywhere.
        self.dumped: set[str] = set()  # Those that it drops or creates.
        self.cleared: list[tuple[Statement, Write]] = []  # Writes that did not run, and were found to reach no pet.
        self.wants_database = False
        self._other_tables = Counter[str]()
        self._first_other: Piece | None = None
        self._procedures: set[str] = set()
        self._hidden: set[str] = set()  # The tables that its procedures and prepared statements may write to.
        self._is_strict = True
        self._uncommitted: Statement | None = None

    def run(self, pieces: Iterable[Piece]) -> None:
        remaining = iter(pieces)
        for piece in remaining:
            if slip := self._misspelling(piece):
                self.statements.append(Statement(self.file, piece.line, one_line(piece.text), "not understood", slip))
                continue
            if table := _other_table(piece) or self._other_creature(piece):
                self._other_tables[table] += 1
                self._first_other = self._first_other or piece
                if not self._also_runs(piece, table):
                    continue
            statement = Statement(self.file, piece.line, one_line(piece.text))
            goes_on = self._judge(piece, statement)
            if not table or statement.is_open:
                self.statements.append(statement)
            if not goes_on:
                statement.detail += _not_run(remaining)
                break
        self._finish()

    def _misspelling(self, piece: Piece) -> str:
        """Says which table a patch's statement seems to misspell. One that a script has made is no slip."""
        makes = makes_tables(piece.text)
        if piece.flaw or not (makes or self.is_patch):
            return ""
        code = without_strings(piece.text[:_TAIL])
        if makes:
            self.store.lookalikes |= lookalikes_made(code)
        return misspelling(code, self.store.lookalikes) if self.is_patch else ""

    def _other_creature(self, piece: Piece) -> str:
        """Names the table for a plain update of a creature that is no pet and has no row here. Scripts have many."""
        update = None if piece.flaw or "creature_template" in self.store.whole else _ONE_CREATURE.fullmatch(piece.text)
        if not update or (entry := int(update[1])) in self.watched.creatures:
            return ""
        return "" if (entry,) in self.store.table("creature_template") else "creature_template"

    def _also_runs(self, piece: Piece, table: str) -> bool:
        """Whether a statement on a table that does not matter is run all the same."""
        return False

    def _finish(self) -> None:
        if self._uncommitted and any(statement.rows for statement in self.statements):
            self._uncommitted.status = "not understood"
            self._uncommitted.detail = "the file ends without a COMMIT, so MySQL would undo what follows"
            self.wants_database = True
        if first := self._first_other:
            count = self._other_tables.total()
            which = f"{count:,} statements concern" if count > 1 else "concerns"
            detail = f"{which} {listed(self._other_tables)}"
            self.statements.append(Statement(self.file, first.line, one_line(first.text), detail=detail, count=count))
        self.statements.sort(key=lambda statement: statement.line)

    def _judge(self, piece: Piece, statement: Statement) -> bool:
        """Gives a statement its status. False if the file stops there."""
        if piece.flaw:
            return _refuse(statement, piece.flaw)
        code = without_strings(piece.text[:_TAIL])
        if flaw := _runs_on(code):
            return _refuse(statement, flaw)
        if _SKIPPED.match(code):
            statement.detail = "changes no row"
            return True
        reading = self._read(piece.text, code)
        try:
            self._execute(reading, statement)
        except NotUnderstood as error:
            return self._failed(reading, statement, error)
        except RecursionError:
            return self._failed(reading, statement, NotUnderstood("it nests too deeply"))
        statement.updates_pet_table = any(self._updates_pet_table(write) for write in reading.writes)
        return True

    def _updates_pet_table(self, write: Write) -> bool:
        """Whether a write is an UPDATE of a table whose rows about pets are all known, so that a miss is a real one."""
        return write.verb == "update" and write.table in WORLD_KEYS and not self.store.is_blind(write.table)

    def _read(self, text: str, code: str) -> Reading:
        target = _TARGET.match(code)
        table = target["table"].lower() if target else ""
        is_dml = bool(target and target["dml"])
        if is_dml and (insert := plain_insert(self._respelled(text, table))):
            self.named |= tables_named(table)
            return Reading(text, code, table, self._plain_writes(insert), insert)
        text = self._respelled(_QUALIFIED.sub(lambda match: match[1] or match[0], text), table)
        code = without_strings(text)
        self.named |= tables_named(text)
        if not is_dml:
            return Reading(text, code, table, [Write(name) for name in sorted(self._other_targets(text, code, table))])
        try:
            form = parsed(text)
            self.replay.evaluator.literals = form.literals
            writes = writes_of(form.tree, self.replay.evaluator, {table: self._first_columns(table)})
        except (NotUnderstood, RecursionError) as error:
            is_insert = code.lower().startswith(("insert", "replace"))
            writes = [Write(name) for name in sorted(tables_named(table if is_insert else code))]
            return Reading(text, code, table, writes, NotUnderstood(str(error)))
        return Reading(text, code, table, [write for write in writes if NAMED.fullmatch(write.table)], form)

    def _respelled(self, text: str, table: str) -> str:
        if table != "pet_levelstats" or table in self.store.whole:
            return text
        return _OTHER_CORES.sub(lambda match: f"{match[1] or match[2]}_dmg", text)

    def _first_columns(self, table: str) -> Sequence[str]:
        if table in KEPT and self.store.create_table(table):
            with suppress(NotUnderstood):
                return list(self.store.definition(table).columns)
        return IDS[table].first_columns if table in IDS else ()

    def _plain_writes(self, insert: PlainInsert) -> list[Write]:
        if not NAMED.fullmatch(insert.table):
            return []
        ids = IDS.get(insert.table)
        wanted = [*KEPT.get(insert.table, ()), *(ids.columns if ids else ()), *(ids.only_if if ids else ())]
        return [plain_write(insert, self._first_columns(insert.table), wanted)]

    def _other_targets(self, text: str, code: str, table: str) -> set[str]:
        """The tables that matter which a statement other than INSERT, UPDATE or DELETE may write to."""
        verb = code.split(maxsplit=1)[0].lower()
        procedure = _PROCEDURE.match(code)
        if table:
            if verb in ("drop", "create"):
                self.dumped |= tables_named(table)
            return tables_named(code if verb in ("drop", "rename") or "rename" in code.lower() else table)
        if _WRITES_NOTHING.match(code):
            self._hidden |= tables_named(text)
            if re.search(r"\bconcat", code, re.IGNORECASE) or (procedure and re.search(r"(?i)\bcall\b", code)):
                self._hidden.add(ANY_TABLE)
            if procedure:
                self._procedures.add(procedure[1].lower())
            return set()
        if verb == "execute" or (procedure and procedure[1].lower() in self._procedures):
            return self._hidden | tables_named(text)
        if verb in ("create", "drop", "alter"):  # An index, a view, a trigger or a function.
            return tables_named(text)
        return {ANY_TABLE}

    def _execute(self, reading: Reading, statement: Statement) -> None:
        self._follow_state(reading, statement)
        if not reading.writes:
            statement.detail = f"concerns {reading.target}" if reading.target else "changes no row"
            return
        if all(write.table in UNPRICED for write in reading.writes):
            self._flag(reading, statement)
            return
        is_blind = self.store.is_blind(reading.target) and reading.target in KEPT and reading.form is not None
        hidden = [unseen(write, self.store, self.watched) for write in reading.writes if is_blind]
        outcome = self._replayed(reading, statement.origin)
        describe(statement, outcome)
        hidden += [unmoved(write, outcome.rows, self.store, self.watched) for write in reading.writes if is_blind]
        if reached := next(filter(None, hidden), None):
            statement.status = "unpriced"
            statement.detail = f"it may change {reached}, whose values are not known; {GIVE_THE_SERVER}"

    def _follow_state(self, reading: Reading, statement: Statement) -> None:
        """Follows the variables, the mode and the transaction of the connection."""
        code = reading.code.lower()
        if re.match(r"set\s*@", code):
            self.replay.set_variables(reading.text)
        if re.match(r"call|execute", code):
            self.replay.evaluator.variables.clear()
        elif re.search(r"\binto\s+@|^set\b[^@]*,.*@|^set\b.*\(.*:=|^(?!set).*:=", code, re.DOTALL):
            self.replay.forget(assigned_variables(code))
        if code.startswith("set") and "sql_mode" in code:
            self._is_strict = False
        if re.match(r"start\b|begin\b|set\b.*autocommit\s*=\s*(0|off)", code):
            self._uncommitted = statement
        elif re.match(r"commit\b|set\b.*autocommit", code):
            self._uncommitted = None

    def _replayed(self, reading: Reading, origin: str) -> Outcome:
        if isinstance(reading.form, NotUnderstood):
            raise reading.form
        if isinstance(reading.form, PlainInsert):
            return self.replay.insert(reading.form, origin)
        if reading.form:
            return self.replay.execute(reading.form, origin)
        if not reading.target:
            raise NotUnderstood("procedures, triggers, views and prepared statements are not replayed")
        return self.replay.define(reading.text, origin)

    def _flag(self, reading: Reading, statement: Statement) -> None:
        """Judges a statement on tables that no figure covers, by the ids that it names."""
        statement.detail = f"names no pet and no pet's spell in {listed(write.table for write in reading.writes)}"
        is_stock_dump = not self.is_patch and reading.target in self.dumped
        if not is_stock_dump and (reached := self._concern(reading, statement)):
            statement.status = "unpriced"
            statement.detail = f"it may change {reached}, and no figure covers that table"

    def _concern(self, reading: Reading, statement: Statement) -> str:
        reached = next(filter(None, (concern(write, self.store, self.watched) for write in reading.writes)), "")
        if not reached:
            self.cleared += [(statement, write) for write in reading.writes]
        return reached

    def _is_sure(self, reading: Reading, error: Refused) -> bool:
        """Whether the server's own database would refuse a statement too."""
        forgives = not self._is_strict or re.match(r"\w+\s+(\w+\s+)?ignore\b", reading.code, re.IGNORECASE)
        return not forgives and self.store.unsure.isdisjoint(write.table for write in reading.writes)

    def _failed(self, reading: Reading, statement: Statement, error: NotUnderstood) -> bool:
        """Judges a statement that did not run. False if the file stops there."""
        if isinstance(error, Refused) and self._is_sure(reading, error):
            self.wants_database = True
            is_stock = reading.target in KEPT and reading.target not in self.store.whole
            return _refuse(statement, f"{error}{', going by the stock table' if is_stock else ''}")
        tables = [write.table for write in reading.writes]
        is_unknowable = any(name in UNPRICED or (name in KEPT and self.store.is_blind(name)) for name in tables)
        if not (reached := self._concern(reading, statement)):
            statement.detail = f"reaches no pet in {listed(tables)}" if tables else "changes no row that matters"
            # A row that is missed or left over could make a later statement look wrong.
            self.wants_database |= not is_unknowable and any(write.verb != "update" for write in reading.writes)
            self.store.unsure.update(write.table for write in reading.writes if write.verb != "update")
            return True
        self.store.unsure.update(tables)
        if isinstance(error, NeedsDump) or (is_unknowable and isinstance(reading.form, Parsed | PlainInsert)):
            statement.status = "unpriced"
            statement.detail = f"it may change {reached}, but {error}; {GIVE_THE_SERVER}"
        else:
            statement.status = "not understood"
            statement.detail = "; ".join(filter(None, (str(error), "" if is_unknowable else self.advice)))
        self.wants_database |= not is_unknowable
        return True


def describe(statement: Statement, outcome: Outcome) -> None:
    """Gives a statement that ran its rows. Whether those matter to a pet is settled later."""
    count = len(outcome.rows)
    statement.rows = outcome.rows
    statement.status = "applied" if count else "irrelevant"
    statement.detail = f"changes {count:,} row{'s' if count > 1 else ''}" if count else "changes no known row"
    statement.detail += f" of {outcome.table}"


def assigned_variables(code: str) -> list[str]:
    """The variables that a statement may assign."""
    into = re.findall(r"\binto\s+((?:@\w+\s*,?\s*)+)", code, re.IGNORECASE)
    sign = ":?=" if code[:3].lower() == "set" else ":="
    return [name.lower() for name in re.findall(rf"@(\w+)\s*{sign}", code) + re.findall(r"@(\w+)", " ".join(into))]


def _other_table(piece: Piece) -> str:
    """The table that a statement writes to, if it plainly involves none that matters."""
    target = _TARGET.match(piece.text)
    if not target or piece.flaw or NAMED.fullmatch(target["table"]):
        return ""
    is_insert = (target["dml"] or "").lower() in ("insert", "replace")
    searched = piece.text[-_TAIL:] if is_insert else piece.text
    return "" if ":=" in searched or NAMED.search(searched) else target["table"].lower()


def _runs_on(code: str) -> str:
    """Says so if a second statement starts within this one."""
    target = _TARGET.match(code)
    if _HAS_BODY.match(code) or ";" in code or not _SECOND_STATEMENT.search(code, target.end() if target else 1):
        return ""
    if not target and code[:4].lower() == "with":
        return ""
    return "it runs on into another statement; end each with a semicolon, and leave no other text"


def _not_run(pieces: Iterable[Piece]) -> str:
    """A sentence to add about the statements that follow the one at which a file stops. Empty if there are none."""
    lines = [str(piece.line) for piece in pieces]
    if len(lines) > 1:
        return f". The {len(lines):,} statements after it did not run (lines {listed(lines)})"
    return f". The statement after it did not run (line {lines[0]})" if lines else ""


def _refuse(statement: Statement, reason: str) -> bool:
    statement.status = "invalid"
    statement.detail = f"{reason}. The file stops here, and the server does not start"
    return False
