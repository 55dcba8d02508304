"""What rotations and the gate gave, as plain frames, and the statistics that make those frames."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..common.provenance import Provenance
from ..common.statistics import Moments
from ..common.text import title

if TYPE_CHECKING:
    import pandas as pd

METRICS = {
    "total_dps": "DPS",
    "pet_dps": "DPS of summons",
    "hps": "HPS",
    "threat_per_s": "Threat a second",
    "damage_taken_per_s": "Damage taken a second",
    "deaths": "Deaths in the party",
}
REFERENCES = {"total_dps": "reference_dps", "hps": "reference_hps", "threat_per_s": "reference_tps"}  # From wowsims.
ROLES = {"dps": "Damage dealers", "tank": "Tanks", "healer": "Healers"}
READINESS = {"ready": "Ready", "beta": "Beta", "needs_testing": "Needs Testing"}
CHARTS = ("damage", "healing", "distribution", "specs")

PRIORITY_COLUMNS = ("ability", "rule", "aim", "when")
TALENT_COLUMNS = ("talent", "rank", "not_modelled")
AUDIT_COLUMNS = ("ability", "status", "casts", "evidence", "excused")
IDLE_COLUMNS = ("encounter", "reason", "share", "windows", "longest_s", "timeline", "start_s")
CHECK_COLUMNS = ("spec", "level", "check", "passed", "problems")
_TALLIES = (
    *("casts", "hits", "crits", "misses", "dodges", "parries", "glances", "blocks", "ticks"),
    *("damage", "tick_damage", "healing", "shielding", "threat", "interrupts", "dispels"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Played:
    """What the data of one spec, of several and of the gate share."""

    provenance: Provenance
    simulate_s: float
    about: dict[str, Any]  # What was asked for and, of one specialization, its role, readiness and references.


@dataclass(frozen=True, eq=False, repr=False)
class OneSpec(Played):
    """Many fights of one specialization."""

    timelines: pd.DataFrame
    abilities: pd.DataFrame  # Means per timeline.
    priority: pd.DataFrame  # The list as it is played, after the shared rules.
    talents: pd.DataFrame
    audit: pd.DataFrame  # These two are empty unless the audit was asked for.
    idle: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class SeveralSpecs(Played):
    """Several specializations side by side."""

    specs: pd.DataFrame  # A row for each.


@dataclass(frozen=True, eq=False, repr=False)
class GateChecks(Played):
    """The readiness gate's verdicts."""

    checks: pd.DataFrame  # A row for each spec, level and check.

    @property
    def passed(self) -> bool:
        """Whether every check passed."""
        return bool(self.checks["passed"].all())


def main_metric(role: str) -> str:
    return "hps" if role == "healer" else "total_dps"


def spec_label(spec: object) -> str:
    """`death_knight/blood` is Blood Death Knight."""
    klass, _, name = str(spec).partition("/")
    return title(klass) if name == klass else f"{title(name)} {title(klass)}"


def ability_label(name: object) -> str:
    """`wolf.bite` is Wolf: Bite."""
    return ": ".join(map(title, str(name).split(".")))


def frame_of(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    """These columns of the rows. It has them even if there are no rows."""
    import pandas as pd

    return pd.DataFrame([[row[column] for column in columns] for row in rows], columns=list(columns))


def timelines(columns: Mapping[str, NDArray[np.float64]]) -> pd.DataFrame:
    """A row for each fight, numbered from 0."""
    import pandas as pd

    return pd.DataFrame({"timeline": np.arange(len(columns["length_s"])), **columns})


def abilities(means: Mapping[str, Mapping[str, float]], length_s: float) -> pd.DataFrame:
    """A row for each ability, from its mean tallies per fight, with the highest DPS first."""
    import pandas as pd

    values = [[row[tally] for tally in _TALLIES] for row in means.values()]
    frame = pd.DataFrame(values, index=pd.Index(list(means), name="ability"), columns=list(_TALLIES), dtype=float)
    frame = frame.assign(dps=frame["damage"] / length_s, hps=(frame["healing"] + frame["shielding"]) / length_s)
    return frame.sort_values(["dps", "hps", "casts"], ascending=False, kind="stable")


def metric_moments(columns: pd.DataFrame | Mapping[str, NDArray[np.float64]]) -> dict[str, Moments]:
    """The mean and spread of each of METRICS over the timelines."""
    return {metric: Moments.of(np.asarray(columns[metric])) for metric in METRICS}


def spec_summary(columns: Mapping[str, NDArray[np.float64]]) -> dict[str, float]:
    """The figures in one spec's row of a matrix."""
    row: dict[str, float] = {"timelines": len(columns["total_dps"])}
    for metric, moments in metric_moments(columns).items():
        row[f"{metric}_mean"] = moments.mean
        row[f"{metric}_stderr"] = moments.stderr
    return row


def specs(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """A row for each spec, by role, and the best of each role first."""
    import pandas as pd

    def place(row: Mapping[str, Any]) -> tuple[int, float]:
        return list(ROLES).index(row["role"]), -row[f"{main_metric(row['role'])}_mean"]

    ordered = sorted(rows, key=place)
    frame = pd.DataFrame(ordered).astype(dict.fromkeys(REFERENCES.values(), float))
    return frame.assign(reference_gear=[row["reference_gear"] or "" for row in ordered])
