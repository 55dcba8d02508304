"""From the text of a patch to overrides, with a word on each statement."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ....game.catalog import Catalog
from ....game.database import GameData
from ....inputs.errors import ScenarioError
from ....inputs.names import title
from ..schema import BONUSES, SCHEMAS, Key
from ..server import Subject, as_read, subjects
from . import script
from .database import Change, Database
from .expressions import NotUnderstood

MOST_STATEMENTS = 100_000
MOST_PARSED = 1_000_000  # Characters, in the statements that name one of the two tables or set a variable.
_LONGEST_TEXT = 200

Status = Literal["applied", "irrelevant", "not understood"]

_OURS = re.compile(rf"\b({'|'.join(SCHEMAS)})\b", re.IGNORECASE)
_WRITES = re.compile(
    r"(?:insert|replace|update|delete|truncate|alter|create|drop|rename)\s+"
    r"(?:(?:into|from|table|ignore|if|not|exists|low_priority|delayed|temporary)\b\s*)*(?:`?\w+`?\.)?`?(\w+)",
    re.IGNORECASE,
)
_HARMLESS = re.compile(
    r"(select|set|use|lock|unlock|start|begin|commit|show|optimize|analyze|flush)\b|alter\s+table\s+\S+\s+(dis|en)able\s+keys$",
    re.IGNORECASE,
)
_SECOND_STATEMENT = re.compile(rf"\b(?:update|into|delete\s+from)\s+`?(?:{'|'.join(SCHEMAS)})\b", re.IGNORECASE)
# Tables that can change a pet's damage in ways that the model does not read from SQL.
_UNREAD = ("spell_dbc", "spell_proc", "spell_proc_event", "spell_pet_auras", "spell_ranks", "spell_group")
_FIRST_RANK_ALONE = "alone changes, as each higher rank has its own row in AzerothCore; delete those to change them all"


@dataclass(eq=False)
class Statement:
    """The report on one statement."""

    line: int
    text: str  # On one line, and shortened.
    status: Status
    detail: str


class Replay(NamedTuple):
    """What a whole patch does."""

    overrides: dict[str, float]  # Each number that changes, as `tuning.claw.rank_11.ap_coefficient`.
    statements: list[Statement]
    changed: list[Subject]
    touched: list[Subject]  # Written to, perhaps with the values that they had.


def replay(text: str, game: GameData) -> Replay:
    session = _Session(Catalog(game))
    for piece in script.split(text):
        session.run(piece)
    return session.finish()


class _Session:
    """Runs a patch's statements in turn, on rows that start as the game's."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.statements: list[Statement] = []
        self.parsed_characters = 0
        self.subjects = subjects(catalog.game)
        dumped = [subject for subject in self.subjects.values() if subject.in_dump]
        self.database = Database({name: {s.key: s.row() for s in dumped if s.schema.name == name} for name in SCHEMAS})
        self.last_writer: dict[tuple[str, Key], Statement] = {}

    def run(self, piece: script.Piece) -> None:
        if len(self.statements) == MOST_STATEMENTS:
            raise ScenarioError("", f"holds more than {MOST_STATEMENTS:,} statements; keep those that concern pets.")
        text = " ".join(piece.text[: 10 * _LONGEST_TEXT].split())
        if len(text) > _LONGEST_TEXT:
            text = text[: _LONGEST_TEXT - 1] + "…"
        statement = Statement(line=piece.line, text=text, status="irrelevant", detail="")
        self.statements.append(statement)
        try:
            statement.detail = self._outcome(piece, statement)
        except NotUnderstood as error:
            statement.status = "not understood"
            statement.detail = str(error)

    def _outcome(self, piece: script.Piece, statement: Statement) -> str:
        """Replays a statement, and says what it did."""
        if piece.cut:
            raise NotUnderstood("a quote or a comment is never closed, which hides the rest of the file")
        code = script.without_strings(piece.text)
        writes = _WRITES.match(code)
        harmless = _HARMLESS.match(code)
        table = writes[1].lower() if writes else ""
        has_body = code.lower().startswith("create")  # A procedure or a trigger holds statements of its own.
        if not has_body and _SECOND_STATEMENT.search(code, writes.end() if writes else 1):
            raise NotUnderstood("it runs on into another statement; end each with a semicolon, and leave no other text")
        if re.match(r"set\s*@", code, re.IGNORECASE):
            self.database.set_variables(self._within_limit(piece.text))
            return "sets a variable"
        if re.search(r":=|\binto\s+@", code, re.IGNORECASE):  # It assigns variables in a way that is not replayed.
            self.database.forget(re.findall(r"@(\w+)", code))
        if harmless:
            return "changes no row"
        if _OURS.search(code) and (change := self.database.execute(self._within_limit(piece.text))):
            return self._described(change, statement)
        if not writes:
            raise NotUnderstood("it is not a statement that is known here")
        if table in _UNREAD and (named := self._spells_named(code)):
            raise NotUnderstood(f"it names {named}, but {table} is not read; make that change under [tuning]")
        return f"concerns {table}"

    def _within_limit(self, text: str) -> str:
        self.parsed_characters += len(text)
        if self.parsed_characters > MOST_PARSED:
            raise ScenarioError("", f"holds more than {MOST_PARSED:,} characters of SQL on the pet tables; split it.")
        return text

    def _spells_named(self, code: str) -> str:
        keys = ((BONUSES.name, (int(number),)) for number in re.findall(r"\b[0-9]{4,6}\b", code))
        return _listed(title(self.subjects[key].name) for key in keys if key in self.subjects)

    def _described(self, change: Change, statement: Statement) -> str:
        """Says what a change does to pets, and marks its statement as applied if it does anything."""
        table = change.schema.name
        known = [self.subjects[table, key] for key in change.rows if (table, key) in self.subjects]
        read = [s for s in known if change.columns & {*s.values, *change.schema.key}]
        if not known:
            return f"matches no row of {table} for a pet or an ability that is modelled"
        if not read:
            columns = ", ".join(sorted(change.columns))
            return f"the server's damage for {_labels(known)} does not depend on {columns}"
        statement.status = "applied"
        self.last_writer |= {(table, subject.key): statement for subject in read}
        removed = [subject for subject in read if change.rows[subject.key][1] is None]
        written = [subject for subject in read if change.rows[subject.key][1] is not None]
        details = [f"deletes {_labels(removed)}"] if removed else []
        if len(written) == 1:
            details.append(_old_and_new(written[0], change))
        elif written:
            details.append(f"writes {_labels(written)}")
        if any((table, key) in self.subjects for key in change.clashes):
            details.append("AzerothCore has such a row already, so MySQL would need a DELETE first")
        return "; ".join(details)

    def finish(self) -> Replay:
        """Reads the rows as the server would, once every statement has run."""
        overrides = {}
        changed = []
        remarks: list[tuple[Subject, str]] = []
        for (table, key), subject in self.subjects.items():
            reading = as_read(subject, self.database.tables[table])
            if reading.values != subject.values:
                changed.append(subject)
                for column in subject.moved(reading.values):
                    overrides[subject.tuning_key(column)] = reading.values[column]
            if reading.remark and (writer := self.last_writer.get((table, key))):
                remarks.append((subject, reading.remark))
                if not reading.sure:
                    writer.status = "not understood"
        remarks += [(subject, _FIRST_RANK_ALONE) for subject in self._first_ranks_alone(changed)]
        self._add_to_last_writers(remarks)
        touched = [self.subjects[key] for key in self.last_writer]
        return Replay(overrides=overrides, statements=self.statements, changed=changed, touched=touched)

    def _add_to_last_writers(self, remarks: list[tuple[Subject, str]]) -> None:
        """Adds each remark to the statement that last wrote its row, once for all the rows that share it."""
        concerned = defaultdict[tuple[Statement, str], list[Subject]](list)
        for subject, remark in remarks:
            if writer := self.last_writer.get((subject.schema.name, subject.key)):
                concerned[writer, remark].append(subject)
        for (writer, remark), group in concerned.items():
            writer.detail += f"; {_labels(group)} {remark}"

    def _first_ranks_alone(self, changed: list[Subject]) -> list[Subject]:
        """The first ranks that changed while no higher rank of their ability did."""
        ranks = [subject for subject in changed if subject.schema is BONUSES]
        higher = {subject.name for subject in ranks if subject.number > 1}
        return [subject for subject in ranks if subject.name not in higher and self.catalog.ranks(subject.name) > 1]


def _old_and_new(subject: Subject, change: Change) -> str:
    """The columns of one row that a statement moved, with their values before and after."""
    before, after = change.rows[subject.key]
    before = before or subject.row()
    after = after or {}
    moves = [
        f"{column} {float(before[column]):g} to {float(after[column]):g}"
        for column in subject.values
        if column in before and column in after and before[column] != after[column]
    ]
    return f"{subject.label}: {', '.join(moves) or 'the values that it had'}"


def _labels(concerned: list[Subject]) -> str:
    by_name = defaultdict(list)
    for subject in concerned:
        by_name[subject.name].append(subject)
    return _listed(
        group[0].label if len(group) == 1 else f"{title(name)} ({len(group)} {group[0].part.partition('_')[0]}s)"
        for name, group in by_name.items()
    )


def _listed(names: Iterable[str], most: int = 6) -> str:
    unique = list(dict.fromkeys(names))
    return ", ".join(unique[:most]) + (f" and {len(unique) - most} more" if len(unique) > most else "")
