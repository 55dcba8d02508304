"""An arena result in words and formatted tables."""

from __future__ import annotations

from typing import Any

from ..common.frames import hit_cells, named_rows
from ..common.summary import Findings, Section, Table
from ..common.text import counted, title
from .data import OUTCOMES, SHOWN_ABILITY_COLUMNS, Matchup, Matrix, unit_label


def of_matchup(matchup: Matchup) -> Findings:
    rates = matchup.rates["rate"]
    lengths = matchup.matches["length_s"]
    share_timed_out = (matchup.matches["end_reason"] == "time_limit").mean()
    return _findings(
        matchup,
        headline=f"Team 1 wins {rates['team1_win']:.1%}, team 2 {rates['team2_win']:.1%}",
        sample=_matches(len(lengths)),
        remark=(
            f"A match lasts {lengths.mean():.1f} s on average, and {lengths.quantile(0.05):.1f} to "
            f"{lengths.quantile(0.95):.1f} s nine times in ten; {share_timed_out:.1%} reach the time limit"
        ),
        sections=[_outcomes(matchup), _pet_worth(matchup), _units(matchup), _abilities(matchup)],
    )


def of_matrix(matrix: Matrix) -> Findings:
    cells = matrix.cells
    total = int(cells["matches"].sum())
    shares = cells[["team1_wins", "team2_wins", "draws"]].sum() / total
    return _findings(
        matrix,
        headline=f"{matrix.teams.index[0]} wins most: {matrix.teams['rate'].iloc[0]:.1%}",
        sample=f"{_matches(total)} in {counted(len(cells), 'cell')}",
        remark=(
            f"Over all cells, team 1 wins {shares['team1_wins']:.1%} and team 2 {shares['team2_wins']:.1%}, "
            f"{shares['draws']:.1%} are drawn, and a match lasts {cells['length_s_mean'].mean():.1f} s on average"
        ),
        sections=[_standings(matrix), _pet_worth(matrix)],
    )


def _findings(played: Matchup | Matrix, headline: str, sample: str, remark: str, sections: list[Section]) -> Findings:
    source = played.provenance
    return Findings(
        name=source.name,
        headline=headline,
        lines=[f"{sample}, seed {source.seed}, simulated in {played.simulate_s:.2f} s.", f"{remark}."],
        sections=sections,
        notes=source.notes,
        facts=source.facts,
    )


def _interval(row: Any) -> str:
    return f"{row.low:.1%} to {row.high:.1%}"


def _matches(count: int) -> str:
    return "1 match" if count == 1 else f"{count:,} matches"


def _outcomes(matchup: Matchup) -> Section:
    rows = [
        [OUTCOMES[row.Index], f"{count:,}", f"{row.rate:.1%}", _interval(row)]
        for row, count in zip(named_rows(matchup.rates), matchup.rates["count"], strict=True)
    ]
    return Section("Outcomes", Table(["Outcome", "Matches", "Rate", "95% interval"], rows))


def _pet_worth(played: Matchup | Matrix) -> Section:
    rows = [
        [
            row.Index,
            f"{row.with_pet:.1%}",
            f"{row.without_pet:.1%}",
            f"{100 * row.worth:+.1f}",
            f"{100 * row.low:+.1f} to {100 * row.high:+.1f}",
        ]
        for row in named_rows(played.pet_worth)
    ]
    header = ["Win rate of", "With pet", "Without", "Points", "95% interval"]
    return Section("What the pet is worth", Table(header, rows))


def _units(matchup: Matchup) -> Section:
    rows = [
        [
            unit_label(row.Index, row.pet),
            *(f"{amount:,.0f}" for amount in (row.damage, row.damage_taken, row.healing)),
            f"{row.interrupts:.2f}",
            f"{row.dispels:.2f}",
            f"{row.survived:.0%}",
        ]
        for row in named_rows(matchup.units)
    ]
    header = ["Unit", "Damage", "Taken", "Healing", "Interrupts", "Dispels", "Survives"]
    return Section("Averages per match", Table(header, rows))


def _abilities(matchup: Matchup) -> Section:
    frame = matchup.abilities
    columns = {"Ability": [f"{row.unit}: {title(row.ability)}" for row in named_rows(frame)]}
    if "tick_damage" in frame:
        columns |= hit_cells(frame)
    for column in frame.columns.intersection(list(SHOWN_ABILITY_COLUMNS)):
        columns[title(column)] = [f"{mean:,.2f}" if mean else "-" for mean in frame[column]]
    return Section("Abilities, per match", Table.of_columns(columns), is_detail=True)


def _standings(matrix: Matrix) -> Section:
    rows = [
        [row.Index, f"{row.rate:.1%}", _interval(row), f"{row.draws / row.matches:.1%}"]
        for row in named_rows(matrix.teams)
    ]
    return Section("Against all other teams", Table(["Team", "Wins", "95% interval", "Draws"], rows))
