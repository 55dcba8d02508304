"""An arena result in words and formatted tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..common.frames import named_rows
from ..common.summary import Findings, Section, Table
from ..common.text import title

if TYPE_CHECKING:
    from .result import AnyResult, ArenaResult, MatrixResult

OUTCOMES = {"team1_win": "Team 1 wins", "team2_win": "Team 2 wins", "draw": "Draws"}


def unit_label(name: object, is_pet: bool) -> str:
    return f"{name} (pet)" if is_pet else str(name)


def _interval(row: Any) -> str:
    return f"{row.low:.1%} to {row.high:.1%}"


def _matches(count: int) -> str:
    return f"{count:,} match{'' if count == 1 else 'es'}"


def _worth(result: AnyResult) -> Section:
    rows = [
        [
            row.Index,
            f"{row.with_pet:.1%}",
            f"{row.without_pet:.1%}",
            f"{100 * row.worth:+.1f}",
            f"{100 * row.low:+.1f} to {100 * row.high:+.1f}",
        ]
        for row in named_rows(result.pet_worth)
    ]
    header = ["Win rate of", "With pet", "Without", "Points", "95% interval"]
    return Section("What the pet is worth", Table(header, rows))


def matchup(result: ArenaResult) -> Findings:
    lengths, reasons = result.matches["length_s"], result.matches["end_reason"]
    rates = [
        [OUTCOMES[row.Index], f"{count:,}", f"{row.rate:.1%}", _interval(row)]
        for row, count in zip(named_rows(result.rates), result.rates["count"], strict=True)
    ]
    units = [
        [
            unit_label(row.Index, row.pet),
            *(f"{amount:,.0f}" for amount in (row.damage, row.damage_taken, row.healing)),
            f"{row.interrupts:.2f}",
            f"{row.dispels:.2f}",
            f"{row.survived:.0%}",
        ]
        for row in named_rows(result.units)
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
    averages = ["Unit", "Damage", "Taken", "Healing", "Interrupts", "Dispels", "Survives"]
    sections = [
        Section("Outcomes", Table(["Outcome", "Matches", "Rate", "95% interval"], rates)),
        _worth(result),
        Section("Averages per match", Table(averages, units)),
        Section("Abilities, per match", Table(["Ability", *map(title, columns)], abilities), is_detail=True),
    ]
    headline = f"Team 1 wins {rates[0][2]}, team 2 {rates[1][2]}"
    return _findings(result, headline, _matches(len(lengths)), remark, sections)


def matrix(result: MatrixResult) -> Findings:
    cells, total = result.cells, int(result.cells["matches"].sum())
    teams = [
        [row.Index, f"{row.rate:.1%}", _interval(row), f"{row.draws / row.matches:.1%}"]
        for row in named_rows(result.teams)
    ]
    first, second, drawn = (cells[name].sum() / total for name in ("team1_wins", "team2_wins", "draws"))
    remark = (
        f"Over all cells, team 1 wins {first:.1%} and team 2 {second:.1%}, {drawn:.1%} are drawn, "
        f"and a match lasts {cells['length_s_mean'].mean():.1f} s on average"
    )
    standings = Section("Against all other teams", Table(["Team", "Wins", "95% interval", "Draws"], teams))
    headline, sample = f"{teams[0][0]} wins most: {teams[0][1]}", f"{_matches(total)} in {len(cells):,} cells"
    return _findings(result, headline, sample, remark, [standings, _worth(result)])


def _findings(result: AnyResult, headline: str, sample: str, remark: str, sections: list[Section]) -> Findings:
    source = result.provenance
    lines = [f"{sample}, seed {source.seed}, simulated in {result.simulate_s:.2f} s.", f"{remark}."]
    return Findings(source.name, headline, lines, sections, source.notes, source.facts)
