"""A rotation result in words and formatted tables."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from ..common.frames import named_rows, with_outcome_sums
from ..common.statistics import Z_95, Moments
from ..common.summary import Findings, Section, Table
from ..common.text import counted, title, with_margin
from . import data

if TYPE_CHECKING:
    import pandas as pd

    from .result import AnyResult, GateResult, RotationResult, SpecsResult

_REFERENCES = {"total_dps": "reference_dps", "hps": "reference_hps", "threat_per_s": "reference_tps"}
_REFERENCE_REMARK = "wowsims plays a tuned rotation, with glyphs and item effects, in the same gear"


def spec_label(spec: object) -> str:
    """`death_knight/blood` is Blood Death Knight."""
    klass, _, name = str(spec).partition("/")
    return title(klass) if name == klass else f"{title(name)} {title(klass)}"


def ability_label(name: object) -> str:
    """`wolf.bite` is Wolf: Bite."""
    return ": ".join(map(title, str(name).split(".")))


def _number(value: Any, decimals: int = 0) -> str:
    return f"{value:,.{decimals}f}" if value and not math.isnan(value) else "-"


def _abilities(frame: pd.DataFrame) -> Section:
    frame = with_outcome_sums(frame)
    labels = {"dps": "DPS", "hps": "HPS", **{name: title(name) for name in ("casts", "landed", "crits", "avoided")}}
    labels = {name: label for name, label in (labels | {"ticks": "Ticks"}).items() if frame[name].any()}
    rows = [[ability_label(name), *(_number(row[each], 1) for each in labels)] for name, row in frame.iterrows()]
    return Section("Abilities, per fight", Table(["Ability", *labels.values()], rows))


def _audit(result: RotationResult) -> list[Section]:
    findings = [
        [title(row.ability), row.status + " (spare)" * row.excused, row.evidence] for row in named_rows(result.audit)
    ]
    idle = [
        [f"{row.encounter}: {row.reason}", f"{row.share:.1%}", f"{row.windows:,.1f}", f"{row.longest_s:.1f} s"]
        for row in named_rows(result.idle)
    ]
    return [
        Section("Ability audit", Table(["Ability", "Status", "Evidence"], findings), is_prose=True),
        Section("Idle time", Table(["Encounter and reason", "Of the fight", "Windows a fight", "Longest"], idle)),
    ]


def rotation(result: RotationResult) -> Findings:
    about, main = result.about, data.main_metric(result.about["role"])
    figures = {name: Moments.of(result.timelines[name].to_numpy()) for name in data.METRICS}
    means = {name: with_margin(each.mean, each.margin) for name, each in figures.items()}
    has_reference = any(about[key] for key in _REFERENCES.values())
    totals = [
        [label, means[name], *[_number(about.get(_REFERENCES.get(name, "")))] * has_reference]
        for name, label in data.METRICS.items()
        if figures[name].mean or name == main or (name == "deaths" and "Party" in result.provenance.facts)
    ]
    gaps = [[title(row.talent), row.not_modelled] for row in named_rows(result.talents) if row.not_modelled]
    steps = [[title(row.ability), row.rule, row.when or "always"] for row in named_rows(result.priority)]
    build = [[title(row.talent), str(row.rank)] for row in named_rows(result.talents)]
    sections = [
        Section("Totals", Table(["Measure", "Mean, 95% interval", *["wowsims"] * has_reference], totals)),
        _abilities(result.abilities),
        *(_audit(result) if about["audit"] else ()),
        Section("Talents that are not modelled in full", Table(["Talent", "What is missing"], gaps), is_prose=True),
        Section("The list as it is played", Table(["Ability", "Rule", "When"], steps), is_prose=True, is_detail=True),
        Section("The build", Table(["Talent", "Rank"], build), is_detail=True),
    ]
    remarks = [f"Readiness: {data.READINESS[about['readiness']]}", *[_REFERENCE_REMARK] * has_reference]
    sample = counted(len(result.timelines), "timeline")
    return _findings(result, f"{means[main]} {data.METRICS[main]}", sample, remarks, sections)


def _of_role(role: str, specs: pd.DataFrame) -> Section:
    main = data.main_metric(role)
    more = {"pet_dps": "Summons"} if role == "dps" else {"threat_per_s": "Threat"} if role == "tank" else {}
    more |= {"deaths": "Deaths"} if role != "dps" or specs["deaths_mean"].any() else {}
    has_reference, rows = bool(specs[_REFERENCES[main]].notna().any()), []
    for _, row in specs.iterrows():
        mean, reference = row[f"{main}_mean"], row[_REFERENCES[main]]
        cells = [spec_label(row["spec"]) + "*" * (row["readiness"] == "needs_testing")]
        cells.append(f"{mean:,.0f} ± {Z_95 * row[f'{main}_stderr']:,.0f}")
        cells += [_number(row[f"{name}_mean"], 2 if name == "deaths" else 0) for name in more]
        share = f"{mean / reference:.0%}" if reference > 0 else "-"
        rows.append(cells + [row["reference_gear"], _number(reference), share] * has_reference)
    header = ["Spec", data.METRICS[main], *more.values(), *["Gear", "wowsims", "Share"] * has_reference]
    return Section(data.ROLES[role], Table(header, rows))


def specs_side_by_side(result: SpecsResult) -> Findings:
    specs = result.specs
    best, main = specs.iloc[0], data.main_metric(specs["role"].iloc[0])
    means = specs[specs["role"] == best["role"]][f"{main}_mean"]
    span = " to ".join(dict.fromkeys(f"{mean:,.0f}" for mean in (means.min(), means.max())))
    headline = f"{data.ROLES[best['role']]}: {span} {data.METRICS[main]}"
    sample = f"{counted(int(best['timelines']), 'timeline')} for each of {counted(len(specs), 'specialization')}"
    remarks = ["Intervals are at 95%", *["A star marks Needs Testing"] * ("needs_testing" in set(specs["readiness"]))]
    remarks += [_REFERENCE_REMARK] * bool(specs["reference_gear"].any())
    sections = [_of_role(str(role), rows) for role, rows in specs.groupby("role", sort=False)]
    return _findings(result, headline, sample, remarks, sections)


def gate(result: GateResult) -> Findings:
    checks = result.checks
    levels, specs = sorted(set(checks["level"])), checks.groupby("spec", sort=False)["passed"].all()
    verdicts = checks.groupby(["spec", "level"])["passed"].all().map({True: "passes", False: "FAILS"})
    grid = [[spec_label(spec), *(verdicts.get((spec, level), "-") for level in levels)] for spec in specs.index]
    failures = [
        [f"{spec_label(row.spec)}, {row.level}", row.check, row.problems]
        for row in named_rows(checks[~checks["passed"]])
    ]
    sections = [
        Section("By level", Table(["Spec", *map(str, levels)], grid)),
        Section("What fails", Table(["Spec and level", "Check", "Problem"], failures), is_prose=True),
    ]
    headline = f"{specs.sum()} of {len(specs)} pass the gate"
    headline = headline if len(specs) > 1 else "Passes the gate" if result.passed else "Fails the gate"
    remark = f"At each level: {', '.join(checks['check'].unique())}"
    return _findings(result, headline, counted(len(checks), "check"), [remark], sections)


def _findings(result: AnyResult, headline: str, sample: str, remarks: list[str], sections: list[Section]) -> Findings:
    source = result.provenance
    lines = [f"{sample}, seed {source.seed}, simulated in {result.simulate_s:.2f} s.", f"{'. '.join(remarks)}."]
    return Findings(source.name, headline, lines, sections, source.notes, source.facts)
