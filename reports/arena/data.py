"""Arena results as frames, and their statistics."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.statistics import Z_95

if TYPE_CHECKING:
    import pandas as pd

_WORTH_COLUMNS = ("team", "matches", "with_pet", "without_pet", "worth", "low", "high")


def wilson(wins: ArrayLike, matches: ArrayLike) -> tuple[Any, Any]:
    """Wilson's 95% interval of a rate, which stays sound near 0 and 1."""
    won, count = np.asarray(wins, float), np.asarray(matches, float)
    centre, margin = won + Z_95**2 / 2, Z_95 * np.sqrt(won * (count - won) / count + Z_95**2 / 4)
    low, high = ((centre + side * margin) / (count + Z_95**2) for side in (-1, 1))
    return np.where(won == 0, 0, low), np.where(won == count, 1, high)


def with_rates(counts: pd.DataFrame, wins: str, rate: str = "rate") -> pd.DataFrame:
    low, high = wilson(counts[wins], counts["matches"])
    return counts.assign(**{rate: counts[wins] / counts["matches"]}, low=low, high=high)


def unit_rows(roster: Sequence[Mapping[str, Any]], values: NDArray[Any], columns: Sequence[str]) -> pd.DataFrame:
    """From values by match, unit and column, a row for each unit in each match."""
    import pandas as pd

    matches, units, _ = values.shape
    who = pd.DataFrame(roster).astype({"team": "int8", "slot": "int8"})
    who = who.assign(**{name: pd.Categorical(who[name], who[name].unique()) for name in ("unit", "kind")})
    rows = who.take(np.tile(np.arange(units), matches)).reset_index(drop=True)
    rows.insert(0, "match", np.repeat(np.arange(matches, dtype=np.int32), units))
    rows = pd.concat([rows, pd.DataFrame(values.reshape(matches * units, -1), columns=list(columns))], axis=1)
    return rows.assign(survived=rows["died_s"].isna())


def match_rows(outcomes: Mapping[str, NDArray[np.float64]], units: pd.DataFrame) -> pd.DataFrame:
    import pandas as pd

    winner = (outcomes["team1_win"] + 2 * outcomes["team2_win"]).astype(np.int8)
    anyone_stands = (units["survived"] & ~units["pet"]).to_numpy().reshape(len(winner), -1).any(axis=1)
    reason = np.where(winner > 0, 0, np.where(anyone_stands, 1, 2))
    reasons = pd.Categorical.from_codes(reason, pd.Index(["kill", "time_limit", "both_fell"]))
    return pd.DataFrame(
        {"match": np.arange(len(winner)), "winner": winner, "end_reason": reasons, "length_s": outcomes["length_s"]}
    )


def cell(team1: str, team2: str, seed: int, outcomes: Mapping[str, NDArray[np.float64]]) -> dict[str, Any]:
    counts = {f"{name}s": int(outcomes[name].sum()) for name in ("team1_win", "team2_win", "draw")}
    head = {"team1": team1, "team2": team2, "seed": np.uint64(seed), "matches": len(outcomes["draw"])}
    return head | counts | {"length_s_mean": float(outcomes["length_s"].mean())}


def cells(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    import pandas as pd

    return with_rates(pd.DataFrame(rows), "team1_wins", "team1_win_rate")


def standings(all_cells: pd.DataFrame) -> pd.DataFrame:
    """Each team's record against all the others, from both sides, best first."""
    import pandas as pd

    games = all_cells[all_cells["team1"] != all_cells["team2"]]
    sides = [
        games.rename(columns={f"team{side}": "team", f"team{side}_wins": "wins"})[["team", "matches", "wins", "draws"]]
        for side in (1, 2)
    ]
    totals = pd.concat(sides).groupby("team", sort=False).sum()
    return with_rates(totals, "wins").sort_values("rate", ascending=False, kind="stable")


def worth(pairs: Mapping[str, Sequence[NDArray[np.bool_]]]) -> pd.DataFrame:
    """From each team's wins with and without its pets, the paired difference as `compare` would give it."""
    import pandas as pd

    from ..comparison.statistics import measure

    rows = []
    for team, (with_pet, without_pet) in pairs.items():
        row = measure("team_win", without_pet.astype(float), with_pet.astype(float))
        low, high = np.clip([row["low_pct"] / 100, row["high_pct"] / 100], -1, 1) if len(with_pet) > 1 else (-1, 1)
        rows.append((team, len(with_pet), row["candidate"], row["base"], row["delta"], float(low), float(high)))
    return pd.DataFrame(rows, columns=_WORTH_COLUMNS).set_index("team")
