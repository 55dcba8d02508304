"""Rotation results as frames, and their statistics."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..common.statistics import Moments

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
ROLES = {"dps": "Damage dealers", "tank": "Tanks", "healer": "Healers"}
READINESS = {"ready": "Ready", "beta": "Beta", "needs_testing": "Needs Testing"}

_COLUMNS = {
    "priority": ("ability", "rule", "aim", "when"),
    "talents": ("talent", "rank", "not_modelled"),
    "audit": ("ability", "status", "casts", "evidence", "excused"),
    "idle": ("encounter", "reason", "share", "windows", "longest_s", "timeline", "start_s"),
    "checks": ("spec", "level", "check", "passed", "problems"),
}
_TALLIES = (
    *("casts", "hits", "crits", "misses", "dodges", "parries", "glances", "blocks", "ticks"),
    *("damage", "tick_damage", "healing", "shielding", "threat", "interrupts", "dispels"),
)


def main_metric(role: str) -> str:
    return "hps" if role == "healer" else "total_dps"


def table(kind: str, rows: Iterable[Sequence[Any]]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame([tuple(row) for row in rows], columns=list(_COLUMNS[kind]))


def timelines(columns: Mapping[str, NDArray[np.float64]]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame({"timeline": np.arange(len(columns["length_s"])), **columns})


def abilities(means: Mapping[str, Mapping[str, float]], length_s: float) -> pd.DataFrame:
    import pandas as pd

    values = [[row[tally] for tally in _TALLIES] for row in means.values()]
    frame = pd.DataFrame(values, pd.Index(list(means), name="ability"), list(_TALLIES), dtype=float)
    frame = frame.assign(dps=frame["damage"] / length_s, hps=(frame["healing"] + frame["shielding"]) / length_s)
    return frame.sort_values(["dps", "hps", "casts"], ascending=False, kind="stable")


def summary(metrics: Mapping[str, NDArray[np.float64]]) -> dict[str, Any]:
    figures = {name: Moments.of(values).to_dict() for name, values in metrics.items()}
    parts = {f"{name}_{part}": each[part] for name, each in figures.items() for part in ("mean", "stderr")}
    return {"timelines": len(metrics["total_dps"]), **parts}


def specs(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """By role, and the best of each first."""
    import pandas as pd

    ordered = sorted(rows, key=lambda row: (list(ROLES).index(row["role"]), -row[f"{main_metric(row['role'])}_mean"]))
    frame = pd.DataFrame(ordered).astype({f"reference_{name}": float for name in ("dps", "hps", "tps")})
    return frame.assign(reference_gear=[row["reference_gear"] or "" for row in ordered])
