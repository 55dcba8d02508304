"""Each kind of answer in words and tables."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import singledispatch
from typing import Any

from ..common.statistics import Z_95
from ..common.summary import Findings, Section, Table
from ..common.text import counted, key_title, key_words, plain, title, value_text, with_margin
from .data import (
    SOBOL_LABELS,
    WEIGHT_DIRECTIONS,
    Answer,
    BestBuilds,
    SobolIndices,
    Solved,
    SolvedKnobs,
    SolvedSweep,
    StatWeights,
    short_key,
)

_MOST_POINTS_SHOWN = 40
_MOST_NOTES_PRINTED = 8
_MOST_REASONS = 25


@singledispatch
def findings(answer: Answer) -> Findings:
    """An answer's summary, for the terminal, a notebook and the page."""
    raise TypeError(f"{type(answer).__name__} has no view.")


@findings.register
def _stat_weights(answer: StatWeights) -> Findings:
    body = []
    for key, row in answer.table.to_dict("index").items():
        changes = [
            _change(row[f"weight{suffix}"], row[f"high{suffix}"], direction)
            for suffix, direction in WEIGHT_DIRECTIONS.items()
        ]
        relative = f"{row['relative']:z,.4g}" if math.isfinite(row["relative"]) else "-"
        body.append([key_title(key), *changes, relative])
    steps = "; ".join(map(value_text, answer.table["step"]))
    header = ["Stat", "A point more", "A point less", "Relative"]
    return _findings(
        answer,
        headline=f"Stat weights at {value_text(answer.mean)} {answer.metric_name}",
        lines=[
            f"Each weight is an average over one step. From the top, the steps are: {steps}.",
            f"Relative is the weight divided by that of {key_words(answer.table.index[0])}.",
            _effort(answer, "in pairs"),
        ],
        section=Section(f"Change in {answer.metric_name}", Table(header, body)),
    )


def _change(weight: float, high: float, direction: int) -> str:
    """What a point in one direction does, with its margin. A dash where the stat cannot move that way."""
    if not math.isfinite(weight):
        return "-"
    if weight == 0:
        return with_margin(0.0, high)
    return with_margin(direction * weight, high - weight, sign="+")


@findings.register
def _sobol_indices(answer: SobolIndices) -> Findings:
    body = []
    for key, row in answer.table.to_dict("index").items():
        shares = [f"{row[order]:z.1%} ± {row[f'{order}_margin']:.1%}" for order in SOBOL_LABELS]
        body.append([key_title(key), f"{value_text(row['from'])} to {value_text(row['to'])}", *shares])
    name = answer.metric_name
    return _findings(
        answer,
        headline=f"{key_title(answer.table.index[0])} matters most",
        lines=[
            f"Sobol indices: each key's share of the variance of mean {name}, alone and with its interactions.",
            _effort(answer, f"in each of {counted(answer.cells, 'cell')}"),
        ],
        section=Section("Share of the variance", Table(["Key", "Range", *SOBOL_LABELS.values()], body)),
    )


@findings.register
def _solved_knobs(answer: SolvedKnobs) -> Findings:
    if answer.goal is None:
        verdict = "narrows" if answer.met else "does not narrow:"
        headline = f"The spread {verdict} from {answer.spread_before_pct:.2f}% to {answer.spread_after_pct:.2f}%"
        measure = "The spread is the gap between the highest and the lowest family, as a share of the median."
    else:
        headline = f"{value_text(answer.goal)} {answer.metric_name} is {'met' if answer.met else 'not met'}"
        measure = f"The tolerance is {answer.tolerance_pct:g}%."
    body = []
    for name, row in answer.table.to_dict("index").items():
        means = [with_margin(row[when], Z_95 * row[f"{when}_stderr"]) for when in ("before", "after")]
        body.append([title(name), *means, f"{row['gap_pct']:+z.2f}%"])
    return _findings(
        answer,
        headline=headline,
        lines=[measure, f"Checked on fresh seed {answer.check_seed}, with {answer.check_timelines:,} timelines."],
        section=Section(answer.metric_name, Table([title(answer.table.index.name), "Before", "After", "Gap"], body)),
        more=[_edits(answer)],
        code=as_toml(answer.patch),
    )


@findings.register
def _solved_sweep(answer: SolvedSweep) -> Findings:
    points = answer.points
    figures = answer.levelness
    failing = int((~points["met"]).sum())
    if answer.goal is None:
        goal = f"A spread within {figures.goal_pct:g}%"
        measure = f"The spread is the gap between the highest and the lowest {figures.noun}, as a share of the median"
    else:
        goal = f"Within {figures.goal_pct:g}% of {figures.centre}"
        measure = f"The gap is the distance of the furthest {figures.noun} from {figures.centre}"
    verdict = "is not met" if failing else "is met"
    drift = points["level_change_pct"]
    moves = f"{_what_moves(answer)} moves by {drift.mean():+z.1f}%"
    if len(points) > 1:
        verdict += f" at {failing} of {len(points)} points" if failing else " at every point"
        moves += f" on average, and by {drift.min():+z.1f}% to {drift.max():+z.1f}% at single points"
    change = f"goes from {points['before_pct'].max():.2f}% to {points['after_pct'].max():.2f}%"
    return _findings(
        answer,
        headline=f"{goal} {verdict}: the worst {change}, with {counted(len(answer.edits), 'edit')}",
        lines=[
            f"{measure}, in {answer.metric_name}.",
            f"{moves}.",
            f"Checked on fresh seed {answer.check_seed}, with at least {answer.check_timelines:,} timelines a cell; "
            "a point is met when its whole 95% interval is.",
        ],
        section=_points(answer),
        more=[_reasons(answer), _edits(answer)],
        code=as_toml(answer.patch),
    )._replace(facts={}, most_notes_printed=_MOST_NOTES_PRINTED)  # The facts describe one cell.


def _points(answer: SolvedSweep) -> Section:
    rows = [
        [
            str(name) or "The scenario",
            f"{row['before_pct']:.2f}%",
            f"{row['after_pct']:.2f}% ± {row['margin_pct']:.2f}",
            f"{row['level_change_pct']:+z.1f}%",
            "met" if row["met"] else "not met",
        ]
        for name, row in answer.points.to_dict("index").items()
    ]
    table = Table(["Point", "Before", "After", "Moved by", "Goal"], rows)
    return Section(answer.levelness.measure, table, is_detail=len(rows) > _MOST_POINTS_SHOWN)


def _reasons(answer: SolvedSweep) -> Section:
    """Why each point that is not met is not, the worst first."""
    failing = answer.points[~answer.points["met"]].sort_values("after_pct", ascending=False, kind="stable")
    rows = [[str(name) or "The scenario", reason] for name, reason in failing["reason"].items()]
    left_out = f" ({_MOST_REASONS} of {len(rows)}, the worst first)" if len(rows) > _MOST_REASONS else ""
    return Section(f"Not met{left_out}", Table(["Point", "Reason"], rows[:_MOST_REASONS]), is_prose=True)


def _what_moves(answer: SolvedSweep) -> str:
    """The subject of a point's `level_change_pct`, which is the change in the median of the solved rivals."""
    rivals = answer.levelness.rivals
    if len(rivals) == 1:
        return f"Its {answer.metric_name}"
    if answer.has_bystanders:
        return f"The median of the {len(rivals)} that were solved for"
    return f"The median {answer.levelness.noun}"


def _edits(answer: Solved) -> Section:
    rows = []
    for edit in answer.edits:
        move = f"{'unset' if edit.old is None else value_text(edit.old)} -> {value_text(edit.new)}"
        rows.append([short_key(edit.key), f"{move} ({edit.detail})" if edit.detail else move])
    return Section("Edits", Table(["Key", "Old and new"], rows), is_prose=True)


@findings.register
def _best_builds(answer: BestBuilds) -> Findings:
    rows = answer.table.to_dict("records")
    body = [
        [label, f"{row['mean']:,.2f}", with_margin(row["gap"], row["high"] - row["gap"]), str(row["points"])]
        for label, row in zip(answer.labels(), rows, strict=True)
    ]
    best = rows[0]
    verdict = f"{answer.ties} builds tie for best" if answer.ties > 1 else "One build is best"
    # Talents that the build lacks are printed as 0, since a pasted table merges with the one that it extends.
    ranks = best["talents"] | {talent: 0 for talent in answer.talents if talent not in best["talents"]}
    header = ["Place, and change from the first", answer.metric_name, "Gap", "Points"]
    return _findings(
        answer,
        headline=f"{verdict}, at {best['mean']:,.1f} {answer.metric_name}",
        lines=[
            f"Tried {counted(answer.candidates, 'build')} of up to {counted(answer.points, 'talent point')}. "
            f"The scenario as it stands gives {answer.own_mean:,.1f}.",
            _effort(answer, "in the final"),
        ],
        section=Section("Builds", Table(header, body)),
        code=as_toml({f"pet.talents.{talent}": rank for talent, rank in ranks.items()}),
    )


def _findings(
    answer: Answer, *, headline: str, lines: list[str], section: Section, more: Sequence[Section] = (), code: str = ""
) -> Findings:
    source = answer.question.provenance
    if isinstance(answer, Solved) and answer.is_sql_partial:
        headline += ". The SQL alone is not known to meet the goal"
        lines = ["The SQL leaves out some of the edits, and these figures are for all of them together.", *lines]
    return Findings(
        name=source.name,
        headline=headline,
        lines=lines,
        sections=[section, *more],
        notes=answer.notes,
        facts=source.facts,
        code=code,
    )


def _effort(answer: Answer, where: str) -> str:
    question = answer.question
    effort = f"{counted(question.timelines, 'timeline')} {where}, seed {question.provenance.seed}"
    return f"{effort}; 95% intervals, {question.estimator} estimator."


def as_toml(values: Mapping[str, Any]) -> str:
    """Numbers by dotted key, as tables to paste into a scenario. `[tuning]` comes last, and keeps its keys dotted."""
    import tomli_w

    document: dict[str, Any] = {}
    for key in sorted(values, key=lambda key: key.startswith("tuning.")):
        *path, name = plain(key).split(".", 1 if key.startswith("tuning.") else -1)
        table = document
        for part in path:
            table = table.setdefault(part, {})
        table[name] = values[key]
    return tomli_w.dumps(document)
