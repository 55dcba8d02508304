"""A result in words and formatted tables, so that the terminal and the page say the same."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from .text import counted, title

if TYPE_CHECKING:
    import pandas as pd

    from .result import Result

_FEW_TIMELINES = 30  # below this the normal approximation is noticeably too narrow
_COUNTS = ("casts", "hits", "crits", "glances", "blocks", "misses", "dodges", "parries", "ticks")
_AMOUNTS = ("damage", "absorbed")


class Table(NamedTuple):
    """Formatted cells. The first column names the row and the others are numbers."""

    header: list[str]
    rows: list[list[str]]


def mean_dps(result: Result) -> str:
    """The mean, to as many decimals as its interval supports."""
    return f"{result.mean:,.{_decimals(result)}f}"


def headline(result: Result) -> str:
    """For example "412.35 ± 0.21 DPS"."""
    if result.stdev == 0:
        return f"{mean_dps(result)} DPS"
    return f"{mean_dps(result)} ± {result.interval[1] - result.mean:,.{_decimals(result)}f} DPS"


def uncertainty(result: Result) -> str:
    """The interval and the spread, or why there are none."""
    if len(result.timelines) == 1:
        return "One timeline gives no interval"
    if result.stdev == 0:
        return "Every timeline gave the same DPS"
    low, high = (f"{bound:,.{_decimals(result)}f}" for bound in result.interval)
    caveat = " (too few timelines to rely on)" if len(result.timelines) < _FEW_TIMELINES else ""
    return f"95% interval of the mean {low} to {high}{caveat}; standard deviation {result.stdev:,.2f}"


def sample(result: Result) -> str:
    """For example "10,000 timelines, seed 1"."""
    return f"{counted(len(result.timelines), 'timeline')}, seed {result.provenance.seed}"


def resource(result: Result) -> str:
    """Resource wasted and time starved in the mean timeline."""
    wasted, starved_s = (result.timelines[column].mean() for column in ("resource_wasted", "starved_s"))
    return f"{title(result.provenance.resource)} wasted {wasted:,.1f}, time starved {starved_s:,.1f} s"


def percentiles(result: Result) -> dict[str, str]:
    """Formatted DPS by percentile label."""
    return {str(label): f"{dps:,.1f}" for label, dps in result.percentiles.items()}


def uptimes(result: Result) -> list[str]:
    """Each aura with its uptime, longest first."""
    ranked = result.auras["uptime_pct"].sort_values(ascending=False, kind="stable")
    return [f"{title(name)} {pct:.1f}%" for name, pct in ranked.items()]


def with_owner(result: Result) -> str:
    """The hunter's DPS and the total, each with its 95% interval, or nothing if the hunter was not simulated."""
    if result.owner_abilities is None:
        return ""
    figures = result.to_dict()
    owner, total = (
        f"{dps['mean']:,.1f} ± {dps['interval'][1] - dps['mean']:,.1f}"
        for dps in (figures["owner_dps"], figures["total_dps"])
    )
    return f"The figures above are the pet's. Its hunter deals {owner} DPS, and both together {total}"


def ability_table(frame: pd.DataFrame) -> Table:
    """Every tally that some ability has, as means per timeline."""
    return _table(frame, _COUNTS + _AMOUNTS)


def brief_ability_table(frame: pd.DataFrame) -> Table:
    """The same in 80 columns: `landed` and `avoided` each sum several outcomes."""
    frame = frame.assign(
        landed=frame["hits"] + frame["crits"] + frame["glances"] + frame["blocks"],
        avoided=frame["misses"] + frame["dodges"] + frame["parries"],
    )
    return _table(frame, ("casts", "landed", "crits", "avoided", "ticks"))


def _table(abilities: pd.DataFrame, tallies: tuple[str, ...]) -> Table:
    shown = [tally for tally in tallies if abilities[tally].any()]
    total_dps = abilities["dps"].sum()
    rows = []
    for name, row in abilities.sort_values("dps", ascending=False, kind="stable").iterrows():
        share = f"{row['dps'] / total_dps:.1%}" if row["dps"] else "-"
        counts = [_cell(row[tally], 0 if tally in _AMOUNTS else 1) for tally in shown]
        rows.append([title(name), _cell(row["dps"], 1), share, *counts])
    return Table(["Ability", "DPS", "Share", *map(title, shown)], rows)


def _cell(value: float, decimals: int) -> str:
    return f"{value:,.{decimals}f}" if value else "-"


def _decimals(result: Result) -> int:
    """Enough decimals to show two digits of the interval's half-width."""
    margin = result.interval[1] - result.mean
    return min(max(1 - math.floor(math.log10(margin)), 1), 4) if margin > 0 else 1
