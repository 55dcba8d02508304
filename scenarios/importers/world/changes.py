"""What differs between two sets of a server's rows, in the terms of the game."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...game.tuning import Place
from .rows import Key

RATES = ("resource_per_tick", "resource_per_spirit")  # The fields that a setting scales.

RowId = tuple[str, Key]  # A table, and the key of a row in it.


class Change(NamedTuple):
    """One number or word of the game that the server has otherwise."""

    key: str  # As under [tuning], such as claw.rank_11.ap_coefficient.
    old: Any  # None for something new.
    new: Any
    origin: str  # As in "buff.sql:12" or "Spell.dbc".
    rows: tuple[RowId, ...] = ()  # The differing rows that it was read from.


class Edit(NamedTuple):
    """A field's value on the server, before and after."""

    old: Any
    new: Any
    is_rate: bool = False  # It scales whatever value a rule set or a scenario has.

    def on(self, value: Any) -> Any:
        """The new value, for a rule set or a scenario that had this one."""
        return round(value * self.new / self.old, 9) if self.is_rate else self.new


class Finding(NamedTuple):
    """Something that touches a pet and has no figure, or that the server would refuse."""

    subject: str  # As in "Claw rank 11 (52472)".
    reason: str
    origin: str
    rows: tuple[RowId, ...] = ()


@dataclass
class GameEdits:
    """All that is priced, in a form that does not depend on the game's other numbers."""

    fields: dict[Place, Edit] = field(default_factory=dict)  # Of the rows that the game has.
    new_spells: dict[str, dict[str, Any]] = field(default_factory=dict)  # Rows, by name.
    new_families: dict[str, dict[str, Any]] = field(default_factory=dict)
    new_ranks: dict[str, list[int]] = field(default_factory=dict)  # By spell, the ids of the ranks that it gains.
    new_levels: dict[str, dict[int, dict[str, float]]] = field(default_factory=dict)  # By family and level, its stats.


@dataclass(frozen=True)
class Difference:
    """All that one set of rows changes for pets, set against another."""

    changes: list[Change] = field(default_factory=list)
    unpriced: list[Finding] = field(default_factory=list)
    invalid: list[Finding] = field(default_factory=list)  # The server would not start.
    notes: list[str] = field(default_factory=list)  # Where a change is priced, but not exactly.
    edits: GameEdits = field(default_factory=GameEdits)
    overlay: Mapping[str, Any] = field(default_factory=dict)  # The edits, for `GameData.overlay`.
