"""`Comparison`: two servers' rows side by side, and what the readers have found between them so far."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from ...game.catalog import Catalog
from ...game.tuning import Place
from .changes import Change, Edit, Finding, GameEdits, RowId
from .columns import LAYOUTS, record, single
from .rows import DBC_TABLES, REMARK_COLUMNS, Key, Row, Rows, differing_keys
from .view import View, view_of
from .watched import watched_in


class Comparison:
    """Two servers' rows, and the game that the first of them gives.

    Attributes
    ----------
    catalog : Catalog
        The game as the scenario sees it.
    plain : Catalog
        The same under `azerothcore` with no tuning, whose numbers are those of the rows.
    """

    def __init__(self, before: Rows, after: Rows, catalog: Catalog) -> None:
        self.before = view_of(before)
        self.after = view_of(after)
        self.catalog = catalog
        self.plain = Catalog(catalog.game, catalog.custom._replace(rules="azerothcore", switches={}, tuning={}))
        self.watched = watched_in(self.before, catalog).joined(watched_in(self.after, catalog))
        self.changes: list[Change] = []
        self.edits = GameEdits()
        self.unpriced: list[Finding] = []
        self.invalid: list[Finding] = []
        self.notes: list[str] = []

    def edit(self, place: Place, edit: Edit, shown_old: Any, rows: Iterable[RowId]) -> None:
        """Records a new value for a field. `shown_old` is the one that the scenario has."""
        self.edits.fields[place] = edit
        custom = self.catalog.custom
        has_other_rules = custom.rules != "azerothcore" or bool(custom.switches)
        if has_other_rules and shown_old is not None and not edit.is_rate and not is_same(shown_old, edit.old):
            self.notes.append(
                f"This scenario's {place.row}.{place.field} is not the server's, so its change includes that gap."
            )
        self.add(place.key, shown_old, edit.on(shown_old), rows)

    def add(self, key: str, old: Any, new: Any, rows: Iterable[RowId]) -> None:
        differing = self.differing(rows)
        self.changes.append(Change(key=key, old=old, new=new, origin=self.origin(differing), rows=differing))

    def flag(self, subject: str, reason: str, rows: Iterable[RowId]) -> None:
        """Records something that touches a pet and has no figure."""
        self.unpriced.append(self.finding(subject, reason, rows))

    def finding(self, subject: str, reason: str, rows: Iterable[RowId]) -> Finding:
        differing = self.differing(rows)
        return Finding(subject=subject, reason=reason, origin=self.origin(differing), rows=differing)

    def differing(self, rows: Iterable[RowId]) -> tuple[RowId, ...]:
        """Those of these rows that are not the same on both sides."""
        return tuple(
            row for row in dict.fromkeys(rows) if self._content(self.before, row) != self._content(self.after, row)
        )

    def origin(self, rows: Iterable[RowId]) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.after.rows.origin(*row) for row in rows))))

    def changed_rows(self, table: str) -> Iterator[tuple[Key, Row | None, Row | None]]:
        """The key and both sides of each row that concerns pets, and that differs in more than its comment."""
        before, after = self.before.rows.table(table), self.after.rows.table(table)
        for key in differing_keys(before, after):
            sides = (before.get(key), after.get(key))
            is_watched = any(row is not None and self.watched.concerns(table, key, row) for row in sides)
            if is_watched and self.differing([(table, key)]):
                yield key, *sides

    def spell_label(self, spell_id: int) -> str:
        name = self.after.spell(spell_id).name or self.before.spell(spell_id).name
        return f"{name} ({spell_id})" if name else f"Spell {spell_id}"

    @staticmethod
    def _content(view: View, row_id: RowId) -> Row | None:
        table, key = row_id
        row = view.rows.table(table).get(key)
        if row is None:
            return None
        if (layout := DBC_TABLES.get(table, table)) in LAYOUTS:
            return record(layout, row)
        kept = {column: value for column, value in row.items() if value and column not in REMARK_COLUMNS}
        return {column: single(value) if isinstance(value, float) else value for column, value in kept.items()}


def is_same(one: Any, other: Any) -> bool:
    """Whether two values of a field are equal, as far as a 32-bit float can tell."""
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-5, abs_tol=1e-9)
    return bool(one == other)


def moved(before: Row, after: Row, columns: Iterable[str]) -> str:
    """Columns with their old and new values, as in "speed 0 → 20"."""
    return ", ".join(f"{column} {before.get(column) or 0} → {after.get(column) or 0}" for column in columns)
