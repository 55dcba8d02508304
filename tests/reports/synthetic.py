"""Made-up but plausible results and traces, so that reports are tested without a kernel."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from petbalance.reports.common.provenance import Provenance
from petbalance.reports.run.result import Result
from petbalance.reports.trace.result import Trace

LENGTH_S = 300.0
AWKWARD = "<script>x</script> [bold]b[/nope] $\\nope{$ :cat: \x1b[2J\x9b\u202e\udcff 猫"
TALLIES = "casts hits crits glances blocks misses dodges parries ticks".split()  # noqa: SIM905
EVENT_COLUMNS = ["time_s", "event", "name", "outcome", "damage", "absorbed", "stacks", "resource", "target"]


def provenance(**changes: Any) -> Provenance:
    source = Provenance(
        name="Cat on a raid boss",
        scenario={"rules": "azerothcore", "fight": {"length_s": 300}, "pet": {"family": "cat", "buffs": []}},
        seed=7,
        versions={"petbalance": "0.1.0", "engine": "3fa9c2d41b07", "numpy": "2.0.0"},
        facts={"Pet": "level 80 Cat, happy", "Target": "level 83 boss, 10,643 armor", "Fight": "300 s"},
        notes=["The owner's own attacks are not modelled."],
        resource="focus",
    )
    return replace(source, **changes)


def awkward_provenance() -> Provenance:
    return provenance(
        name=AWKWARD, scenario={"name": AWKWARD}, versions={AWKWARD: AWKWARD}, facts={AWKWARD: AWKWARD}, notes=[AWKWARD]
    )


def result(count: int = 400, *, spread: float = 1, scale: float = 1, auras: int = 3) -> Result:
    """About 400 DPS times `scale`. With no `spread`, every timeline is the same."""
    rng = np.random.default_rng(1)
    means = {"melee": 69_001.0, "claw": 39_000.0, "rake": 12_000.0}
    damage = {name: scale * mean * (1 + rng.normal(0, 0.03 * spread, count)) for name, mean in means.items()}
    timelines = pd.DataFrame(
        {
            "timeline": np.arange(count),
            "pet_dps": sum(damage.values()) / LENGTH_S,
            "length_s": LENGTH_S,
            "resource_wasted": spread * rng.gamma(3, 14, count),
            "starved_s": 112 + rng.normal(0, 4 * spread, count),
            **{f"damage.{name}": values for name, values in damage.items()},
        }
    )
    over_time = _over_time(timelines["pet_dps"].mean(), spread)
    return Result(timelines, _abilities(damage), _auras(auras), over_time, provenance(), 0.04)


def trace(**changes: Any) -> Trace:
    nan = float("nan")
    events = [
        (0.0, "cast", "kill_command", "", 0, 0, 0, 100, 0),
        (0.0, "aura", "kill_command", "gained", 0, 0, 3, nan, 0),
        (0.0, "swing", "melee", "crit", 1204, 0, 0, nan, 0),
        (0.5, "cast", "rake", "hit", 180, 20, 0, 80, 0),
        (0.5, "aura", "kill_command", "stacks", 0, 0, 2, nan, 0),
        (2.0, "swing", "melee", "dodge", 0, 0, 0, nan, 0),
        (3.5, "tick", "rake", "tick", 66, 0, 0, nan, 1),
        (4.0, "swing", "melee", "blocked crit", 900, 0, 0, nan, -1),
        (5.0, "aura", "bloodlust", "gained", 0, 0, 1, nan, 0),
        (6.0, "aura", "kill_command", "faded", 0, 0, 0, nan, 0),
        (7.0, "aura", "bloodlust", "refreshed", 0, 0, 1, nan, 0),
    ]
    return replace(Trace(3, 145.0, 10.0, pd.DataFrame(events, columns=EVENT_COLUMNS), provenance()), **changes)


def _abilities(damage: dict[str, np.ndarray]) -> pd.DataFrame:
    counts = {
        "kill_command": (6, 0, 0, 0, 0, 0, 0, 0, 0),
        "melee": (160, 90, 16, 38, 0, 6, 10, 0, 0),
        "claw": (80, 64, 8, 0, 0, 3, 5, 0, 0),
        "rake": (30, 24, 3, 0, 0, 1, 2, 0, 81),
    }
    frame = pd.DataFrame.from_dict(counts, orient="index", columns=TALLIES, dtype=float)
    frame["damage"] = [damage[name].mean() if name in damage else 0 for name in counts]
    frame["tick_damage"] = frame["damage"] * [0, 0, 0, 0.6]
    return frame.assign(absorbed=0.0, dps=frame["damage"] / LENGTH_S).rename_axis("ability")


def _auras(count: int) -> pd.DataFrame:
    names = ["bloodlust", "rake", "call_of_the_wild", *(f"greater_blessing_of_kings_{n}" for n in range(count))]
    uptime_pct = np.resize([40 / 3, 81, 6.5, 100, 45], count)
    index = pd.Index(names[:count], name="aura")
    return pd.DataFrame({"uptime_s": uptime_pct * LENGTH_S / 100, "uptime_pct": uptime_pct}, index=index)


def _over_time(dps: float, spread: float) -> pd.DataFrame:
    start_s = np.arange(0, LENGTH_S, 5)
    mean = dps * (0.95 + 0.25 * (start_s < 45) + 0.15 * (start_s % 60 == 0))
    band = {"p5": mean * (1 - 0.4 * spread), "p50": mean, "p95": mean * (1 + 0.45 * spread)}
    return pd.DataFrame({"start_s": start_s, "end_s": start_s + 5, "mean": mean, **band})
