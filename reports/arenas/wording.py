"""An arena result in words and formatted tables, so that the terminal and the page say the same."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from ..summary import Table
from ..text import title

if TYPE_CHECKING:
    import pandas as pd

    from .results import AnyResult, ArenaResult, MatrixResult

OUTCOMES = {"team1_win": "Team 1 wins", "team2_win": "Team 2 wins", "draw": "Draws"}


class Summary(NamedTuple):
    headline: str
    sample: str
    remark: str
    tables: dict[str, Table]  # By heading.
    details: dict[str, Table]  # Too long for a terminal.


def unit_label(name: object, is_pet: bool) -> str:
    return f"{name} (pet)" if is_pet else str(name)


def _interval(row: Any) -> str:
    return f"{row.low:.1%} to {row.high:.1%}"


def _matches(count: int) -> str:
    return f"{count:,} match{'' if count == 1 else 'es'}"


def _rows(frame: pd.DataFrame) -> list[Any]:
    return list(frame.itertuples())


def _worth(result: AnyResult) -> dict[str, Table]:
    rows = [
        [
            row.Index,
            f"{row.with_pet:.1%}",
            f"{row.without_pet:.1%}",
            f"{100 * row.worth:+.1f}",
            f"{100 * row.low:+.1f} to {100 * row.high:+.1f}",
        ]
        for row in _rows(result.pet_worth)
    ]
    header = ["Win rate of", "With pet", "Without", "Points", "95% interval"]
    return {"What the pet is worth": Table(header, rows)} if rows else {}


def _matchup(result: ArenaResult) -> Summary:
    lengths, reasons = result.matches["length_s"], result.matches["end_reason"]
    rates = [
        [OUTCOMES[row.Index], f"{count:,}", f"{row.rate:.1%}", _interval(row)]
        for row, count in zip(_rows(result.rates), result.rates["count"], strict=True)
    ]
    units = [
        [
            unit_label(row.Index, row.pet),
            *(f"{amount:,.0f}" for amount in (row.damage, row.damage_taken, row.healing)),
            f"{row.interrupts:.2f}",
            f"{row.dispels:.2f}",
            f"{row.survived:.0%}",
        ]
        for row in _rows(result.units)
    ]
    columns = list(result.abilities.columns[2:])
    abilities = [
        [f"{unit}: {title(name)}", *(f"{mean:,.2f}" if mean else "" for mean in means)]
        for unit, name, *means in result.abilities.itertuples(index=False)
    ]
    remark = (
        f"A match lasts {lengths.mean():.1f} s on average, and {lengths.quantile(0.05):.1f} to "
        f"{lengths.quantile(0.95):.1f} s nine times in ten; {(reasons == 'time_limit').mean():.1%} reach the time limit"
    )
    tables = {
        "Outcomes": Table(["Outcome", "Matches", "Rate", "95% interval"], rates),
        **_worth(result),
        "Averages per match": Table(["Unit", "Damage", "Taken", "Healing", "Interrupts", "Dispels", "Survives"], units),
    }
    sample = f"{_matches(len(lengths))}, seed {result.provenance.seed}"
    details = {"Abilities, per match": Table(["Ability", *map(title, columns)], abilities)}
    return Summary(f"Team 1 wins {rates[0][2]}, team 2 {rates[1][2]}", sample, remark, tables, details)


def _matrix(result: MatrixResult) -> Summary:
    cells, total = result.cells, int(result.cells["matches"].sum())
    teams = [
        [row.Index, f"{row.rate:.1%}", _interval(row), f"{row.draws / row.matches:.1%}"] for row in _rows(result.teams)
    ]
    first, second, drawn = (cells[name].sum() / total for name in ("team1_wins", "team2_wins", "draws"))
    remark = (
        f"Over all cells, team 1 wins {first:.1%} and team 2 {second:.1%}, {drawn:.1%} are drawn, "
        f"and a match lasts {cells['length_s_mean'].mean():.1f} s on average"
    )
    tables = {"Against all other teams": Table(["Team", "Wins", "95% interval", "Draws"], teams), **_worth(result)}
    sample = f"{_matches(total)} in {len(cells):,} cells, seed {result.provenance.seed}"
    return Summary(f"{teams[0][0]} wins most: {teams[0][1]}", sample, remark, tables, {})


def summary(result: AnyResult) -> Summary:
    from .results import MatrixResult

    return _matrix(result) if isinstance(result, MatrixResult) else _matchup(result)
