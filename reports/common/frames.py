"""Small things done to frames of every kind of result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = 1e-4  # Damage and tick damage are summed apart, so those of a pure DoT may differ by this share.


def without_nan(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with None for each NaN, which JSON lacks."""
    return frame.astype(object).where(frame.notna(), None)


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """The frame's rows as dicts, ready for JSON."""
    return without_nan(frame).to_dict("records")


def named_rows(frame: pd.DataFrame) -> list[Any]:
    """The frame's rows as named tuples."""
    return list(frame.itertuples())


def with_outcome_sums(abilities: pd.DataFrame) -> pd.DataFrame:
    """Adds `landed` and `avoided`, which stand for seven columns where room is short."""
    return abilities.assign(
        landed=_landed(abilities), avoided=abilities["misses"] + abilities["dodges"] + abilities["parries"]
    )


def hit_cells(abilities: pd.DataFrame) -> dict[str, list[str]]:
    """By their headings, each ability's crit rate and average hit. A column that would be all dashes is left out.

    Both are of the attacks that landed, and neither counts ticks.
    """
    landed = _landed(abilities)
    landed = landed.where(landed > 0)
    direct_damage = abilities["damage"] - abilities["tick_damage"]
    has_direct_damage = direct_damage > _ROUNDING * abilities["damage"]
    columns = {
        "Crit": [f"{rate:.1%}" if rate > 0 else "-" for rate in abilities["crits"] / landed],
        "Avg hit": [f"{hit:,.0f}" if hit > 0 else "-" for hit in direct_damage.where(has_direct_damage) / landed],
    }
    return {heading: cells for heading, cells in columns.items() if set(cells) - {"-"}}


def _landed(abilities: pd.DataFrame) -> pd.Series[float]:
    return abilities["hits"] + abilities["crits"] + abilities["glances"] + abilities["blocks"]
