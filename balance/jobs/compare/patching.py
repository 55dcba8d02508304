"""Putting an SQL patch on both sides of each scenario, so that the change between them is the patch's own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...reports.common.text import abridged
from ...reports.comparison.data import Run
from ...scenarios.game.database import GameData
from ...scenarios.importers.sql.usage import Use, uses
from .sides import Entry, document_of

_MOST_VALUES_LISTED = 4
_MOST_SCENARIOS_NAMED = 8
_UNTOUCHED = "untouched by the patch, as no pet there uses a number that it changes"
_ARENA = "untouched by the patch, as arenas do not read the server's tables"
_RUN_AGAIN = "the stored base was run again with the server's values, so a change to the engine does not show"


class Overrides(NamedTuple):
    base: dict[str, Any]
    candidate: dict[str, Any]


class Patching:
    """Gives each scenario's overrides, and gathers what a reader must be told about them."""

    def __init__(self, patched: Mapping[str, float], changes: Mapping[str, Any], game: GameData) -> None:
        self._patched = patched  # What the SQL patch sets.
        self._changes = changes  # What the user sets.
        self._game = game
        self._concerned = defaultdict[str, list[str]](list)  # By remark, the scenarios that it is about.

    @property
    def notes(self) -> list[str]:
        return [
            f"{', '.join(abridged(names, _MOST_SCENARIOS_NAMED))}: {remark}."
            for remark, names in self._concerned.items()
        ]

    def overrides(self, name: str, base: Entry, candidate: Entry) -> Overrides:
        """The overrides for both sides of one scenario.

        The base takes the server's value wherever it has another. The user's own changes win over the patch.
        """
        if not self._patched:
            return Overrides(base={}, candidate=dict(self._changes))
        document = document_of(candidate, name, self._game)
        before = uses(document_of(base, name, self._game), {}, self._patched)
        after = [use for use in uses(document, self._changes, self._patched) if not use.is_overridden]
        restored = {use.key: use.server_value for use in before if use.value != use.server_value}
        remarks = []
        if differing := [use for use in (*before, *after) if use.value != use.server_value]:
            remarks.append(_set_aside(differing))
        if not before and not after:
            remarks.append(_ARENA if document.command == "arena" else _UNTOUCHED)
        if restored and isinstance(base, Run):
            remarks.append(_RUN_AGAIN)
        for remark in remarks:
            self._concerned[remark].append(name)
        patched = {use.key: self._patched[use.server_key] for use in after}
        return Overrides(base=restored, candidate={**self._changes, **patched})


def _set_aside(differing: list[Use]) -> str:
    """The remark on a scenario whose own values of patched numbers are not the server's."""
    values = dict.fromkeys(f"{use.label} is {use.server_value:g}, not its own {use.value:g}" for use in differing)
    listed = "; ".join(abridged(list(values), _MOST_VALUES_LISTED))
    return f"the base takes the server's values, which the patch starts from. So {listed}"
