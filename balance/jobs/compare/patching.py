"""Putting an SQL patch on both sides of each scenario, so that the change between them is the patch's own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...reports.common.text import abridged
from ...reports.comparison.runs import Run
from ...scenarios.importers.sql.usage import Use, uses
from .sides import Entry, document_of

_MOST_LISTED, _MOST_NAMED = 4, 8
_UNTOUCHED = "untouched by the patch, as no pet there uses a number that it changes"
_ARENA = "untouched by the patch, as arenas do not read the server's tables"
_RUN_AGAIN = "the stored base was run again with the server's values, so a change to the engine does not show"


class Overrides(NamedTuple):
    base: dict[str, Any]
    candidate: dict[str, Any]


class Patching:
    """Gives each scenario's overrides, and gathers what a reader must be told about them."""

    def __init__(self, patched: Mapping[str, float], changes: Mapping[str, Any]) -> None:
        self._patched, self._changes = patched, changes
        self._concerned = defaultdict[str, list[str]](list)  # By remark, the scenarios that it is about.

    @property
    def notes(self) -> list[str]:
        return [f"{', '.join(abridged(names, _MOST_NAMED))}: {remark}." for remark, names in self._concerned.items()]

    def overrides(self, name: str, base: Entry, candidate: Entry) -> Overrides:
        """The base takes the server's value wherever it has another. The user's own changes win over the patch."""
        if not self._patched:
            return Overrides({}, dict(self._changes))
        document = document_of(candidate, name)
        before = uses(document_of(base, name), {}, self._patched)
        after = [use for use in uses(document, self._changes, self._patched) if not use.is_overridden]
        restored = {use.key: use.server_value for use in before if use.value != use.server_value}
        remarks = [_set_aside([*before, *after])]
        if not before and not after:
            remarks.append(_ARENA if document.command == "arena" else _UNTOUCHED)
        if restored and isinstance(base, Run):
            remarks.append(_RUN_AGAIN)
        for remark in filter(None, remarks):
            self._concerned[remark].append(name)
        patched = {use.key: self._patched[use.server_key] for use in after}
        return Overrides(restored, {**self._changes, **patched})


def _set_aside(used: list[Use]) -> str:
    own = [use for use in used if use.value != use.server_value]
    values = _listed([f"{use.label} is {use.server_value:g}, not its own {use.value:g}" for use in own])
    return values and f"the base takes the server's values, which the patch starts from. So {values}"


def _listed(items: list[str]) -> str:
    return "; ".join(abridged(list(dict.fromkeys(items)), _MOST_LISTED))
