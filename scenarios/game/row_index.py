"""Rows as they are written, before they are validated: their names, what they are `like`, and their ranks."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import from_text
from ..inputs.files import DEEPEST
from ..inputs.names import folded

MOST_RANKS = 30

RawRow = Mapping[str, Any]

_LISTS_OF_SPELLS = ("abilities", "also_knows", "passives", "commands", "brings", "talent_brings", "priority")


class RowIndex:
    """Raw rows by name. `names` gives the row's name for each folded spelling, alias and spell id."""

    def __init__(self, rows: Mapping[str, RawRow], names: Mapping[str, str]) -> None:
        self.rows = rows
        self.names = names
        self.lineage = functools.cache(self._lineage)
        self.ranks = functools.cache(self._ranks)
        self.tagged = functools.cache(self._tagged)

    @classmethod
    def of(cls, rows: Mapping[str, RawRow]) -> RowIndex:
        return cls({}, {}).with_rows(rows)

    def with_rows(self, rows: Mapping[str, RawRow]) -> RowIndex:
        """A new index that has these rows too. A row's own name wins over another's alias or spell id."""
        names = dict(self.names)
        for name, row in rows.items():
            for alias in (*as_list(row.get("spell_id", ())), *row.get("aliases", ())):
                names.setdefault(folded(str(alias)), name)
        return RowIndex({**self.rows, **rows}, names | {folded(name): name for name in rows})

    def with_names(self, names: Mapping[str, str]) -> RowIndex:
        """A new index in which these folded spellings stand for these rows."""
        return RowIndex(self.rows, {**self.names, **names})

    def _lineage(self, name: str) -> list[str]:
        """The row and those that it is like, ancestors first."""
        chain = [name]
        while like := self.rows[chain[0]].get("like"):
            parent = like if isinstance(like, str) and like in self.rows else self.names.get(folded(str(like)))
            if parent is None or parent in chain:
                cure = "rows cannot be like each other in a circle." if parent else suggestion(str(like), self.rows)
                raise ScenarioError(f"{chain[0]}.like", f"cannot be {shown(like)}; {cure}")
            if len(chain) > DEEPEST:
                raise ScenarioError(f"{name}.like", f"leads through over {DEEPEST} rows; cut it.")
            chain.insert(0, parent)
        return chain

    def _ranks(self, name: str) -> int:
        return max(rank_count(self.rows[row]) for row in self.lineage(name))

    def _tagged(self, tag: str, kind: str) -> list[str]:
        """The rows of one kind that have a tag."""
        of_kind = {name: row for name, row in self.rows.items() if row.get("kind") == kind}
        return [name for name, row in of_kind.items() if tag in as_list(row.get("tags", ()))]

    def keys_of(self, name: str) -> set[str]:
        """Every key that the row sets, under any rule set."""
        rows = [self.rows[row] for row in self.lineage(name)]
        variants = [variant for row in rows for by_set in row.get("when", {}).values() for variant in by_set.values()]
        return {key for row in (*rows, *variants) for key in row}


def as_list(value: Any) -> list[Any]:
    """A list or a tuple as a list, and any other value as a list of one."""
    return list(value) if isinstance(value, list | tuple) else [value]


def settled_list(field: str, value: Any) -> Any:
    """A user's list as `is_by_rank` needs it: spell ids as text, and amounts as numbers."""
    if not isinstance(value, list | tuple):
        return value
    if field in _LISTS_OF_SPELLS:
        return [str(item) if type(item) is int else item for item in value]
    return list(map(from_text, value))


def is_by_rank(value: Any) -> bool:
    """Whether a value is a list with a number for each rank."""
    return isinstance(value, list | tuple) and bool(value) and all(isinstance(item, int | float) for item in value)


def rank_count(row: RawRow) -> int:
    """How many ranks a row has: the length of its longest list of numbers."""
    return max((len(value) for value in row.values() if is_by_rank(value)), default=1)


def at_rank(raw: Any, rank: int) -> Any:
    """A row or a value with one number in place of each list by rank. A short list repeats its last number."""
    if isinstance(raw, Mapping):
        return {key: at_rank(value, rank) for key, value in raw.items()}
    return raw[min(rank, len(raw)) - 1] if is_by_rank(raw) else raw


def nested(path: Sequence[str], value: Any) -> Any:
    """Tables within tables that hold one value, at this path."""
    return {path[0]: nested(path[1:], value)} if path else value


def merged_rows(raw: Any, changes: Any) -> Any:
    """A row with changes laid on it. Tables merge key by key; any other value, a list too, replaces."""
    if isinstance(raw, Mapping) and isinstance(changes, Mapping):
        return {**raw, **{key: merged_rows(raw.get(key), value) for key, value in changes.items()}}
    return changes
