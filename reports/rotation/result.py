"""What `petbalance.rotation` and `petbalance.gate` return."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..common import page
from ..common.base import Charted, Described, Saved
from ..common.event_log import not_stored
from ..common.files import Content
from ..common.frames import records
from ..common.overwrite import Claim
from ..common.pictures import Picture
from ..common.provenance import Provenance, attributed
from ..common.statistics import Moments
from ..common.summary import Findings
from . import charts, data, storage, views
from .log import FightLog

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class _Outcome(Described, Saved):
    provenance: Provenance
    simulate_s: float
    about: dict[str, Any]  # What was asked for and, of one specialization, its role, readiness and references.

    def _dict(self, **figures: Any) -> dict[str, Any]:
        return attributed({"simulate_s": self.simulate_s, **figures}, self.provenance)

    def _claim(self) -> Claim:
        return storage.claim(self.provenance, self.about)

    def _contents(self: Any) -> Mapping[str, Content]:
        report = page.report(self._findings(), self._pictures(), self.provenance.scenario, self.provenance.versions)
        return {**storage.tables(self), **report}


@dataclass(frozen=True, eq=False, repr=False)
class RotationResult(_Outcome, Charted):
    """Many fights of one specialization. docs/rotations.md describes every column."""

    timelines: pd.DataFrame
    abilities: pd.DataFrame  # Means per timeline.
    priority: pd.DataFrame  # The list as it is played, after the shared rules.
    talents: pd.DataFrame
    audit: pd.DataFrame  # These two are empty unless the audit was asked for.
    idle: pd.DataFrame
    _replay: Callable[[int], FightLog] | None = None

    def log(self, timeline: int = 0) -> FightLog:
        """Replay one timeline, and return its log."""
        if self._replay is None:
            raise not_stored()
        return self._replay(timeline)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        gaps = self.talents[self.talents["not_modelled"] != ""]
        return self._dict(
            **{key: self.about[key] for key in ("spec", "role", "readiness", "encounter")},
            timelines=len(self.timelines),
            **{metric: Moments.of(self.timelines[metric].to_numpy()).to_dict() for metric in data.METRICS},
            abilities=self.abilities.to_dict("index"),
            unmodelled_talents=dict(zip(gaps["talent"], gaps["not_modelled"], strict=True)),
            audit=records(self.audit),
            idle=records(self.idle),
        )

    def _findings(self) -> Findings:
        return views.rotation(self)

    def _pictures(self) -> list[Picture]:
        return charts.of_rotation(self)


@dataclass(frozen=True, eq=False, repr=False)
class SpecsResult(_Outcome, Charted):
    """Several specializations side by side."""

    specs: pd.DataFrame  # A row for each.

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._dict(specs=records(self.specs))

    def _findings(self) -> Findings:
        return views.specs_side_by_side(self)

    def _pictures(self) -> list[Picture]:
        return charts.of_specs(self.specs)


@dataclass(frozen=True, eq=False, repr=False)
class GateResult(_Outcome):
    """The readiness gate's verdicts."""

    checks: pd.DataFrame  # A row for each spec, level and check.

    @property
    def passed(self) -> bool:
        """Whether every check did."""
        return bool(self.checks["passed"].all())

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._dict(passed=self.passed, checks=records(self.checks))

    def _findings(self) -> Findings:
        return views.gate(self)

    def _pictures(self) -> list[Picture]:
        return []


AnyResult = RotationResult | SpecsResult | GateResult
