"""The results of `explain`, `pet` and `list`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..common.base import Shown
from . import views

if TYPE_CHECKING:
    from rich.console import Console


@dataclass(frozen=True)
class Ledger(Shown):
    """How hits and stats come about, step by step."""

    entries: list[dict[str, Any]]
    facts: dict[str, str]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {"ledger": self.entries, "notes": self.notes}

    def _print(self, console: Console) -> None:
        views.print_ledger(self.entries, self.facts, self.notes, console)


@dataclass(frozen=True)
class PetSheets(Shown):
    """A sheet for the pet that is out, then one for each in the stable."""

    pets: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        return {"pets": self.pets}

    def _print(self, console: Console) -> None:
        views.print_sheets(self.pets, console)


@dataclass(frozen=True)
class Listing(Shown):
    """The names that a scenario can use, as rows by topic."""

    topics: dict[str, list[dict[str, Any]]]

    def to_dict(self) -> dict[str, Any]:
        return self.topics

    def _print(self, console: Console) -> None:
        views.print_listing(self.topics, console)
