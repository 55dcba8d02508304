"""What arena matches gave, as plain frames, and the statistics that make those frames."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.provenance import Provenance
from ..common.statistics import Z_95, rate_change_points, student_margin

if TYPE_CHECKING:
    import pandas as pd

# Each outcome's name in the frames, and in words.
OUTCOMES = {"team1_win": "Team 1 wins", "team2_win": "Team 2 wins", "draw": "Draws"}
UNIT_COLUMNS = (
    *("damage", "absorbed", "damage_taken", "healing", "interrupts", "dispels"),
    *("health", "max_health", "died_s"),
)
SHOWN_ABILITY_COLUMNS = ("casts", "hits", "crits", "ticks", "damage", "absorbed", "healing", "interrupts", "dispels")
ABILITY_COLUMNS = (*SHOWN_ABILITY_COLUMNS, "glances", "blocks", "tick_damage")  # A stored result may lack these three.
CHARTS = ("win_rates", "match_lengths", "damage", "healing", "interrupts", "dispels", "matrix", "teams", "pet_worth")

_UNIT_MEANS = ("damage", "absorbed", "damage_taken", "healing", "interrupts", "dispels", "health", "survived")
_END_REASONS = ("kill", "time_limit", "both_fell")

Outcomes = Mapping[str, NDArray[np.float64]]  # For each match: `length_s`, and 1 or 0 for each of OUTCOMES.


@dataclass(frozen=True, eq=False, repr=False)
class Matchup:
    """Many matches between two teams."""

    matches: pd.DataFrame  # A row for each: `winner` (1, 2, or 0 for a draw), `end_reason` and `length_s`.
    unit_matches: pd.DataFrame  # A row for each unit in each match.
    abilities: pd.DataFrame  # Means per match, by unit and ability.
    pet_worth: pd.DataFrame  # By team. Empty unless it was asked for.
    provenance: Provenance
    simulate_s: float

    @cached_property
    def rates(self) -> pd.DataFrame:
        """`team1_win`, `team2_win` and `draw`: each one's count, rate and Wilson interval."""
        import pandas as pd

        counts = [int((self.matches["winner"] == winner).sum()) for winner in (1, 2, 0)]
        index = pd.Index(list(OUTCOMES), name="outcome")
        return _with_rates(pd.DataFrame({"count": counts, "matches": len(self.matches)}, index), wins="count")

    @cached_property
    def units(self) -> pd.DataFrame:
        """Means per match, by unit, with pets marked."""
        rows = self.unit_matches
        who = rows[rows["match"] == 0][["unit", "team", "slot", "kind", "pet"]].astype({"unit": str, "kind": str})
        means = {name: rows[name].to_numpy().reshape(-1, len(who)).mean(axis=0, dtype=float) for name in _UNIT_MEANS}
        return who.assign(**means).set_index("unit")


@dataclass(frozen=True, eq=False, repr=False)
class Matrix:
    """Every composition against every other, in both side orders."""

    cells: pd.DataFrame  # A row for each ordered pair of teams.
    pet_worth: pd.DataFrame  # By team, against all the others. Empty unless it was asked for.
    provenance: Provenance
    simulate_s: float

    @cached_property
    def teams(self) -> pd.DataFrame:
        """Each team's win rate against all the others, from both sides, with its Wilson interval, best first."""
        import pandas as pd

        games = self.cells[self.cells["team1"] != self.cells["team2"]]
        sides = [games.rename(columns={f"team{side}": "team", f"team{side}_wins": "wins"}) for side in (1, 2)]
        records = pd.concat(side[["team", "matches", "wins", "draws"]] for side in sides)
        totals = records.groupby("team", sort=False).sum()
        return _with_rates(totals, wins="wins").sort_values("rate", ascending=False, kind="stable")


class PairedWins(NamedTuple):
    """Whether one team won each match, and whether it won the same match without its pets, as 1 or 0."""

    with_pet: NDArray[np.float64]
    without_pet: NDArray[np.float64]


class _Worth(NamedTuple):
    team: str
    matches: int
    with_pet: float
    without_pet: float
    worth: float
    low: float
    high: float


def unit_label(name: object, is_pet: bool) -> str:
    return f"{name} (pet)" if is_pet else str(name)


def wilson(wins: ArrayLike, matches: ArrayLike) -> tuple[Any, Any]:
    """Wilson's 95% interval of a rate, which stays sound near 0 and 1."""
    won = np.asarray(wins, float)
    count = np.asarray(matches, float)
    centre = won + Z_95**2 / 2
    margin = Z_95 * np.sqrt(won * (count - won) / count + Z_95**2 / 4)
    low = (centre - margin) / (count + Z_95**2)
    high = (centre + margin) / (count + Z_95**2)
    return np.where(won == 0, 0, low), np.where(won == count, 1, high)


def _with_rates(counts: pd.DataFrame, wins: str, rate: str = "rate") -> pd.DataFrame:
    low, high = wilson(counts[wins], counts["matches"])
    return counts.assign(**{rate: counts[wins] / counts["matches"]}, low=low, high=high)


def unit_rows(roster: Sequence[Mapping[str, Any]], values: NDArray[Any]) -> pd.DataFrame:
    """A row for each unit in each match, from values by match, unit and UNIT_COLUMNS."""
    import pandas as pd

    matches, units, _ = values.shape
    who = pd.DataFrame(roster).astype({"team": "int8", "slot": "int8"})
    who = who.assign(**{name: pd.Categorical(who[name], who[name].unique()) for name in ("unit", "kind")})
    rows = who.take(np.tile(np.arange(units), matches)).reset_index(drop=True)
    rows.insert(0, "match", np.repeat(np.arange(matches, dtype=np.int32), units))
    rows = pd.concat([rows, pd.DataFrame(values.reshape(matches * units, -1), columns=list(UNIT_COLUMNS))], axis=1)
    return rows.assign(survived=rows["died_s"].isna())


def match_rows(outcomes: Outcomes, units: pd.DataFrame) -> pd.DataFrame:
    """A row for each match. `units` is what `unit_rows` gave."""
    import pandas as pd

    winner = (outcomes["team1_win"] + 2 * outcomes["team2_win"]).astype(np.int8)
    anyone_stands = (units["survived"] & ~units["pet"]).to_numpy().reshape(len(winner), -1).any(axis=1)
    kill, time_limit, both_fell = range(len(_END_REASONS))
    codes = np.select([winner > 0, anyone_stands], [kill, time_limit], default=both_fell)
    reasons = pd.Categorical.from_codes(codes, pd.Index(_END_REASONS))
    return pd.DataFrame(
        {"match": np.arange(len(winner)), "winner": winner, "end_reason": reasons, "length_s": outcomes["length_s"]}
    )


def cell_row(team1: str, team2: str, seed: int, outcomes: Outcomes) -> dict[str, Any]:
    """The totals of one cell of a matrix."""
    return {
        "team1": team1,
        "team2": team2,
        "seed": np.uint64(seed),
        "matches": len(outcomes["draw"]),
        **{f"{name}s": int(outcomes[name].sum()) for name in OUTCOMES},
        "length_s_mean": float(outcomes["length_s"].mean()),
    }


def cells(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """A matrix's cells with their win rates, from what `cell_row` gave."""
    import pandas as pd

    return _with_rates(pd.DataFrame(rows), wins="team1_wins", rate="team1_win_rate")


def pet_worth(by_team: Mapping[str, Sequence[PairedWins]]) -> pd.DataFrame:
    """What each team's pets add to its win rate, over all of its runs together."""
    import pandas as pd

    rows = [_worth(team, runs) for team, runs in by_team.items()]
    return pd.DataFrame(rows, columns=_Worth._fields).set_index("team")


def _worth(team: str, runs: Sequence[PairedWins]) -> _Worth:
    with_pet = np.concatenate([run.with_pet for run in runs])
    without_pet = np.concatenate([run.without_pet for run in runs])
    difference = with_pet - without_pet
    low, high = _paired_interval(difference)
    return _Worth(
        team=team,
        matches=len(difference),
        with_pet=float(with_pet.mean()),
        without_pet=float(without_pet.mean()),
        worth=float(difference.mean()),
        low=low,
        high=high,
    )


def _paired_interval(difference: NDArray[np.float64]) -> tuple[float, float]:
    """The 95% interval of a change in a rate, as `compare` gives it."""
    if len(difference) == 1:
        return -1.0, 1.0
    if not difference.any():
        return 0.0, 0.0
    points, stderr_points = rate_change_points(difference)
    margin = student_margin(stderr_points, len(difference))
    return max((points - margin) / 100, -1.0), min((points + margin) / 100, 1.0)
