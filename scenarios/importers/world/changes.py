"""What differs between two sets of a server's rows, in the terms of the game."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .rows import Key

RowId = tuple[str, Key]  # A table, and the key of a row in it.


class Change(NamedTuple):
    """One number or word of the game that the server has otherwise."""

    key: str  # As under [tuning], such as claw.rank_11.ap_coefficient.
    old: Any  # None for something new.
    new: Any
    origin: str  # As in "buff.sql:12" or "Spell.dbc".
    rows: tuple[RowId, ...] = ()  # The differing rows that it was read from.


class Finding(NamedTuple):
    """Something that touches a pet and has no figure, or that the server would refuse."""

    subject: str  # As in "Claw rank 11 (52472)".
    reason: str
    origin: str
    rows: tuple[RowId, ...] = ()


@dataclass(frozen=True)
class Difference:
    changes: list[Change] = field(default_factory=list)
    unpriced: list[Finding] = field(default_factory=list)
    invalid: list[Finding] = field(default_factory=list)  # The server would not start.
    overlay: Mapping[str, Any] = field(default_factory=dict)  # The changes, for `GameData.overlay`.
