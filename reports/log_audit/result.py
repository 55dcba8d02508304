"""What users get back from a log audit."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import Any

from rich.console import Console

from ..common.base import Shown
from . import views
from .data import AuditData, Verdict


@dataclass(frozen=True, eq=False, repr=False)
class LogAudit(Shown):
    """What the pets in a combat log did, and whether a scenario describes one of them."""

    _data: AuditData

    @property
    def verdict(self) -> Verdict | None:
        """One of "consistent", "off" and "too few swings", or None if no scenario was given."""
        return self._data["comparison"]["verdict"] if "comparison" in self._data else None

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance audit-log --json` prints."""
        return dict(copy.deepcopy(self._data))

    def _print(self, console: Console) -> None:
        views.print_audit(self._data, console)

    def __repr__(self) -> str:
        summary = f". {self._data['comparison']['summary']}" if "comparison" in self._data else ""
        return f"<LogAudit {views.heading(self._data)}{summary}>"
