"""What users get back from a log audit."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rich.console import Console

from ..common import checksums
from ..common.base import Charted, Saved, Shown
from ..common.files import Content
from ..common.overwrite import Claim
from ..common.pictures import Picture
from . import charts, views
from .data import AuditData, ClaimsData, HitChart, Verdict

_FORMAT = 1
_AUDIT_FILE = "audit.json"
_DRAFT_FILE = "scenario.toml"


def claim(identity: Mapping[str, Any]) -> Claim:
    """The files of an audit that `identity` decides."""
    return Claim(command="audit-log", names=[_AUDIT_FILE, _DRAFT_FILE, f"{charts.NAME}.png"], identity=identity)


@dataclass(frozen=True, eq=False, repr=False)
class LogAudit(Saved, Charted):
    """What the pets in a combat log did, and whether a scenario describes one of them."""

    _data: AuditData
    _chart: HitChart | None
    _identity: Mapping[str, Any]

    @property
    def draft(self) -> dict[str, Any] | None:
        """The scenario that the log shows, for `simulate`. None if one was given, or no pet's family is known."""
        return copy.deepcopy(self._data["draft"]["scenario"]) if "draft" in self._data else None

    @property
    def fit(self) -> dict[str, Any] | None:
        """The owner's fitted power and the ratios, as `to_dict()["fit"]`. None if no hit tells of that power."""
        return dict(copy.deepcopy(self._data["fit"])) if "fit" in self._data else None

    @property
    def verdict(self) -> Verdict | None:
        """One of "consistent", "off" and "too few swings", or None if no scenario was given."""
        return self._data["comparison"]["verdict"] if "comparison" in self._data else None

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance audit-log --json` prints."""
        return dict(copy.deepcopy(self._data))

    def _print(self, console: Console) -> None:
        views.print_audit(self._data, console)

    def _pictures(self) -> list[Picture]:
        return [charts.picture(self._chart)] if self._chart else []

    def _claim(self) -> Claim:
        return claim(self._identity)

    def _contents(self) -> Mapping[str, Content]:
        contents = {_AUDIT_FILE: checksums.json_file({"format": _FORMAT, **self._data})}
        if "draft" in self._data:
            contents[_DRAFT_FILE] = views.draft_file(self._data["draft"]).encode(errors="replace")
        return contents | {picture.file: picture.png() for picture in self._pictures()}

    def __repr__(self) -> str:
        summary = f". {self._data['comparison']['summary']}" if "comparison" in self._data else ""
        if "draft_check" in self._data and self._data["draft_check"]["is_off"]:
            summary = f". {self._data['draft_check']['summary']}"
        return f"<LogAudit {views.heading(self._data)}{summary}>"


@dataclass(frozen=True, eq=False, repr=False)
class ClaimCheck(Shown):
    """Whether a scenario gives what somebody reports of a pet."""

    _data: ClaimsData

    @property
    def verdict(self) -> Verdict:
        """One of "consistent", "off" and "too few swings"."""
        return self._data["verdict"]

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance check-claim --json` prints."""
        return dict(copy.deepcopy(self._data))

    def _print(self, console: Console) -> None:
        views.print_claims(self._data, console)

    def __repr__(self) -> str:
        return f"<ClaimCheck {self._data['summary']}>"
