"""What a comparison holds, and the gates that it can fail."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from ..common.controls import Luck
from ..common.provenance import Provenance
from ..common.statistics import Values
from .spreads import Spread, SweepLayout, spreads_of
from .statistics import CHANGED

if TYPE_CHECKING:
    import pandas as pd

DAMAGE = "damage."  # How the column of each source of damage starts.
FACTORS = ("hit_size", "rate", "avoidance")  # Those of an ability's DPS, among which its change is split.
OPEN_STATUSES = ("invalid", "not understood", "unpriced")  # Of a statement whose effect no figure shows.
STATUSES = (*OPEN_STATUSES, "applied", "irrelevant")


class Run(NamedTuple):
    """One side of one scenario, once it has been simulated."""

    metric: str
    columns: dict[str, Values]  # The metric, `length_s`, `damage.<name>` and any `killed`, by timeline.
    abilities: dict[str, dict[str, float]]  # Tallies by ability, as means per timeline. May be empty.
    provenance: Provenance
    has_damage: bool = True  # A stored arena result has no `damage.<name>`, which is not the same as none dealt.
    luck: Luck | None = None  # Only under the controlled estimator.
    # How many timelines it takes to be sure of seeing how it differs from the other side, if its plan does.
    timelines_to_differ: int = 0

    @property
    def timelines(self) -> int:
        return len(self.columns[self.metric])

    @property
    def outlived(self) -> NDArray[np.bool_]:
        """In a run by time to kill, marks the timelines whose target lived. In any other, it marks none."""
        if self.metric != "time_to_kill_s":
            return np.zeros(self.timelines, bool)
        return np.asarray(self.columns["killed"] == 0)

    def trimmed(self, most: int | None = None) -> Run:
        """This run with only the columns that a comparison reads, and at most so many timelines.

        Tallies are means over every timeline, so they go if any timeline does.
        """
        names = [
            name for name in self.columns if name in (self.metric, "length_s", "killed") or name.startswith(DAMAGE)
        ]
        is_whole = most is None or most >= self.timelines
        columns = {name: self.columns[name][:most] for name in names}
        luck = None if self.luck is None else self.luck[:, :most]
        return self._replace(columns=columns, abilities=self.abilities if is_whole else {}, luck=luck)

    def without_damage(self) -> Run:
        kept = {name: column for name, column in self.columns.items() if not name.startswith(DAMAGE)}
        return self._replace(columns=kept)


class StatementRow(TypedDict):
    """The report on one statement of an SQL patch, or on another part of a patch that has no figure."""

    line: int  # 0 if it has none.
    text: str
    status: str  # One of STATUSES.
    detail: str
    file: NotRequired[str]
    count: NotRequired[int]  # Of the irrelevant statements that it stands for.


class ChangeRow(TypedDict):
    """One number or word of the game that a patch changes."""

    key: str  # As under [tuning].
    old: Any  # None for something new.
    new: Any
    origin: str


def place_of(row: StatementRow) -> str:
    """A statement's file and line, as in buff.sql:12."""
    if not row.get("file"):
        return f"line {row['line']}"
    return f"{row['file']}:{row['line']}" if row["line"] else row["file"]


@dataclass(frozen=True)
class ComparisonContext:
    """What was compared, and on what terms. Its strings may be a user's."""

    base: str
    candidate: str
    threshold_pct: float
    fail_on: list[str]
    setups: dict[str, dict[str, Any]]  # By scenario, the provenance of its `base` and of its `candidate`.
    added: list[str] = field(default_factory=list)  # Scenarios that only the candidate has.
    removed: list[str] = field(default_factory=list)  # Scenarios that only the base has.
    statements: list[StatementRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changes: list[ChangeRow] = field(default_factory=list)
    # By scenario: `estimator`, `target_error` and the most `timelines`. Empty if all take a plain, given count.
    sampling: dict[str, dict[str, Any]] = field(default_factory=dict)
    sweeps: list[SweepLayout] = field(default_factory=list)
    # By `base` and `candidate`, the mean of each cell of a sweep that only that side has.
    lone_means: dict[str, dict[str, float]] = field(default_factory=dict)
    untimed: list[str] = field(default_factory=list)  # Scenarios by time to kill whose candidate's target may live.
    chose_scenarios: bool = False  # The user gave only a patch, so the scenarios are those of the pets that it touches.


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonData:
    """The frames of one comparison. docs/pull-requests.md describes every column."""

    results: pd.DataFrame  # A row for each scenario.
    abilities: pd.DataFrame  # A row for each scenario and source of damage.
    timelines: pd.DataFrame  # A row for each scenario and timeline, with both sides' values.
    context: ComparisonContext

    @property
    def changed(self) -> bool:
        """Whether any scenario changed significantly, and by at least the threshold."""
        return bool(self.results["changed"].any())

    @property
    def touches_pets(self) -> bool:
        """False only if nothing differs, and every part of the patch is known to be irrelevant."""
        context = self.context
        has_relevant_part = any(row["status"] != "irrelevant" for row in context.statements)
        has_moved = bool((self.results["verdict"] != "identical").any())
        return has_moved or has_relevant_part or bool(context.changes or context.added or context.removed)

    @property
    def failures(self) -> dict[str, list[str]]:
        """Each requested gate that failed, with what tripped it."""
        return {gate: causes for gate in self.context.fail_on if (causes := GATES[gate](self))}


def sweep_spreads(comparison: ComparisonData) -> list[Spread]:
    """The spreads of each compared sweep, the one that most needs a look first."""
    context = comparison.context
    return spreads_of(context.sweeps, comparison.results, context.lone_means, set(context.untimed))


Gate = Callable[[ComparisonData], list[str]]  # Gives the scenarios or the statements that trip it.


def _verdict_gate(*verdicts: str) -> Gate:
    def scenarios(comparison: ComparisonData) -> list[str]:
        results = comparison.results
        return results["scenario"][results["verdict"].isin(verdicts)].tolist()

    return scenarios


def _unmatched(comparison: ComparisonData) -> list[str]:
    return comparison.context.added + comparison.context.removed


def _not_understood(comparison: ComparisonData) -> list[str]:
    return [place_of(row) for row in comparison.context.statements if row["status"] in OPEN_STATUSES]


def _too_wide(comparison: ComparisonData) -> list[str]:
    return [point for spread in sweep_spreads(comparison) for point in spread.too_wide]


GATES: dict[str, Gate] = {
    "changed": _verdict_gate(*CHANGED),
    "higher": _verdict_gate("higher"),
    "lower": _verdict_gate("lower"),
    "inconclusive": _verdict_gate("inconclusive"),
    "different": _verdict_gate(*CHANGED, "inconclusive", "negligible"),
    "unmatched": _unmatched,
    "spread": _too_wide,
    "not-understood": _not_understood,
}
