"""A rotation result in words and formatted tables."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from ..common.frames import hit_cells, named_rows, with_outcome_sums
from ..common.statistics import Z_95, Moments
from ..common.summary import Findings, Section, Table
from ..common.text import counted, title, with_margin
from . import data
from .data import METRICS, REFERENCES, GateChecks, OneSpec, Played, SeveralSpecs, ability_label, spec_label

if TYPE_CHECKING:
    import pandas as pd

_REFERENCE_REMARK = "wowsims plays a tuned rotation, with glyphs and item effects, in the same gear"
_RATE_HEADINGS = {"dps": "DPS", "hps": "HPS"}
_COUNT_HEADINGS = {"casts": "Casts", "landed": "Landed", "avoided": "Avoided", "ticks": "Ticks"}


def of_one_spec(spec: OneSpec) -> Findings:
    main = data.main_metric(spec.about["role"])
    moments = data.metric_moments(spec.timelines)
    has_reference = any(spec.about[key] for key in REFERENCES.values())
    sections = [_totals(spec, moments, has_reference), _abilities(spec.abilities)]
    if spec.about["audit"]:
        sections += [_audit(spec.audit), _idle_time(spec.idle)]
    sections += [_unmodelled_talents(spec.talents), _priority(spec.priority), _build(spec.talents)]
    remarks = [f"Readiness: {data.READINESS[spec.about['readiness']]}"]
    if has_reference:
        remarks.append(_REFERENCE_REMARK)
    headline = f"{with_margin(moments[main].mean, moments[main].margin)} {METRICS[main]}"
    return _findings(spec, headline, counted(len(spec.timelines), "timeline"), remarks, sections)


def of_several_specs(several: SeveralSpecs) -> Findings:
    specs = several.specs
    best = specs.iloc[0]
    main = data.main_metric(best["role"])
    means = specs[specs["role"] == best["role"]][f"{main}_mean"]
    span = " to ".join(dict.fromkeys(f"{mean:,.0f}" for mean in (means.min(), means.max())))
    headline = f"{data.ROLES[best['role']]}: {span} {METRICS[main]}"
    sample = f"{counted(int(best['timelines']), 'timeline')} for each of {counted(len(specs), 'specialization')}"
    remarks = ["Intervals are at 95%"]
    if "needs_testing" in set(specs["readiness"]):
        remarks.append("A star marks Needs Testing")
    if specs["reference_gear"].any():
        remarks.append(_REFERENCE_REMARK)
    sections = [_one_role(str(role), rows) for role, rows in specs.groupby("role", sort=False)]
    return _findings(several, headline, sample, remarks, sections)


def of_gate(gate: GateChecks) -> Findings:
    checks = gate.checks
    passed_by_spec = checks.groupby("spec", sort=False)["passed"].all()
    if len(passed_by_spec) > 1:
        headline = f"{passed_by_spec.sum()} of {len(passed_by_spec)} pass the gate"
    else:
        headline = "Passes the gate" if gate.passed else "Fails the gate"
    remarks = [f"At each level: {', '.join(checks['check'].unique())}"]
    return _findings(gate, headline, counted(len(checks), "check"), remarks, [_by_level(checks), _failures(checks)])


def _findings(played: Played, headline: str, sample: str, remarks: list[str], sections: list[Section]) -> Findings:
    source = played.provenance
    return Findings(
        name=source.name,
        headline=headline,
        lines=[f"{sample}, seed {source.seed}, simulated in {played.simulate_s:.2f} s.", f"{'. '.join(remarks)}."],
        sections=sections,
        notes=source.notes,
        facts=source.facts,
    )


def _number(value: Any, decimals: int = 0) -> str:
    return f"{value:,.{decimals}f}" if value and not math.isnan(value) else "-"


def _totals(spec: OneSpec, moments: dict[str, Moments], has_reference: bool) -> Section:
    shown_even_at_zero = {data.main_metric(spec.about["role"])}
    if "Party" in spec.provenance.facts:
        shown_even_at_zero.add("deaths")
    header = ["Measure", "Mean, 95% interval"]
    if has_reference:
        header.append("wowsims")
    rows = []
    for metric, each in moments.items():
        if each.mean or metric in shown_even_at_zero:
            row = [METRICS[metric], with_margin(each.mean, each.margin)]
            if has_reference:
                row.append(_number(spec.about[REFERENCES[metric]]) if metric in REFERENCES else "-")
            rows.append(row)
    return Section("Totals", Table(header, rows))


def _abilities(abilities: pd.DataFrame) -> Section:
    frame = with_outcome_sums(abilities)

    def cells(headings: dict[str, str]) -> dict[str, list[str]]:
        shown = [column for column in headings if frame[column].any()]
        return {headings[column]: [_number(value, 1) for value in frame[column]] for column in shown}

    names = [ability_label(name) for name in frame.index]
    columns = {"Ability": names, **cells(_RATE_HEADINGS), **hit_cells(frame), **cells(_COUNT_HEADINGS)}
    return Section("Abilities, per fight", Table.of_columns(columns))


def _audit(audit: pd.DataFrame) -> Section:
    rows = [
        [title(row.ability), f"{row.status} (spare)" if row.excused else row.status, row.evidence]
        for row in named_rows(audit)
    ]
    return Section("Ability audit", Table(["Ability", "Status", "Evidence"], rows), is_prose=True)


def _idle_time(idle: pd.DataFrame) -> Section:
    rows = [
        [f"{row.encounter}: {row.reason}", f"{row.share:.1%}", f"{row.windows:,.1f}", f"{row.longest_s:.1f} s"]
        for row in named_rows(idle)
    ]
    return Section("Idle time", Table(["Encounter and reason", "Of the fight", "Windows a fight", "Longest"], rows))


def _unmodelled_talents(talents: pd.DataFrame) -> Section:
    rows = [[title(row.talent), row.not_modelled] for row in named_rows(talents) if row.not_modelled]
    return Section("Talents that are not modelled in full", Table(["Talent", "What is missing"], rows), is_prose=True)


def _priority(priority: pd.DataFrame) -> Section:
    rows = [[title(row.ability), row.rule, row.when or "always"] for row in named_rows(priority)]
    return Section("The list as it is played", Table(["Ability", "Rule", "When"], rows), is_prose=True, is_detail=True)


def _build(talents: pd.DataFrame) -> Section:
    rows = [[title(row.talent), str(row.rank)] for row in named_rows(talents)]
    return Section("The build", Table(["Talent", "Rank"], rows), is_detail=True)


def _one_role(role: str, specs: pd.DataFrame) -> Section:
    """The table of one role's specs, built column by column."""
    main = data.main_metric(role)
    means, references = specs[f"{main}_mean"], specs[REFERENCES[main]]
    columns = {
        "Spec": [spec_label(row.spec) + ("*" if row.readiness == "needs_testing" else "") for row in named_rows(specs)],
        METRICS[main]: [
            f"{mean:,.0f} ± {Z_95 * stderr:,.0f}" for mean, stderr in zip(means, specs[f"{main}_stderr"], strict=True)
        ],
    }
    if role == "dps":
        columns["Summons"] = [_number(dps) for dps in specs["pet_dps_mean"]]
    if role == "tank":
        columns["Threat"] = [_number(threat) for threat in specs["threat_per_s_mean"]]
    if role != "dps" or specs["deaths_mean"].any():
        columns["Deaths"] = [_number(deaths, 2) for deaths in specs["deaths_mean"]]
    if references.notna().any():
        columns["Gear"] = list(specs["reference_gear"])
        columns["wowsims"] = [_number(reference) for reference in references]
        columns["Share"] = [
            f"{mean / reference:.0%}" if reference > 0 else "-"
            for mean, reference in zip(means, references, strict=True)
        ]
    return Section(data.ROLES[role], Table.of_columns(columns))


def _by_level(checks: pd.DataFrame) -> Section:
    levels = sorted(set(checks["level"]))
    verdicts = checks.groupby(["spec", "level"])["passed"].all().map({True: "passes", False: "FAILS"})
    rows = [
        [spec_label(spec), *(verdicts.get((spec, level), "-") for level in levels)] for spec in checks["spec"].unique()
    ]
    return Section("By level", Table(["Spec", *map(str, levels)], rows))


def _failures(checks: pd.DataFrame) -> Section:
    failed = named_rows(checks[~checks["passed"]])
    rows = [[f"{spec_label(row.spec)}, {row.level}", row.check, row.problems] for row in failed]
    return Section("What fails", Table(["Spec and level", "Check", "Problem"], rows), is_prose=True)
