"""Rankings in words and formatted tables."""

from ..common.summary import Findings, Section, Table
from ..common.text import counted, metric_name, title
from .data import GEAR_HEADING, RULES_HEADING, Middle, RankingData, families_heading


def family_findings(ranking: RankingData, middle: Middle) -> Findings:
    findings = _findings(ranking, families_heading(ranking.metric), family_sections(ranking))
    rows = ranking.standings
    own = next(row for row in rows if row.name == middle.own_family)
    standing = (
        f"The median is {middle.median:,.2f}, and {sum(map(middle.is_outside, rows))} of {len(rows)} are more than "
        f"{middle.band_pct:g}% from it. Your {title(own.name)} is at {middle.gap_pct(own):+z.1f}%."
    )
    return findings._replace(lines=[standing, *findings.lines])


def family_sections(ranking: RankingData) -> list[Section]:
    """The families that the hunter can tame, and apart from them those that it cannot."""

    def table(is_tameable: bool) -> Table:
        rows = [
            [row.marked(title(row.name)), f"{row.value:,.2f}", f"{row.margin:.3f}", f"{row.percent:.2f}", row.detail]
            for row in ranking.standings
            if row.is_tameable == is_tameable
        ]
        return Table(header=["Family", metric_name(ranking.metric), "± 95%", "% of best", "Tree"], rows=rows)

    return [Section("The best first", table(True)), Section("Not tameable without Beast Mastery", table(False))]


def rule_findings(ranking: RankingData) -> Findings:
    changes = Table(
        header=["Switch", metric_name(ranking.metric), "± 95%", "%"],
        rows=[
            [row.name, f"{row.value:+,.2f}", f"{row.margin:.3f}", f"{row.percent:+.2f}"] for row in ranking.standings
        ],
    )
    about = Table(header=["Switch", "About"], rows=[[row.name, row.detail] for row in ranking.standings])
    sections = [
        Section("The largest change first", changes),
        Section("The disagreements", about, is_prose=True, is_detail=True),
    ]
    return _findings(ranking, RULES_HEADING, sections)


def gear_findings(ranking: RankingData) -> Findings:
    rows = [
        [row.marked(row.name), f"{row.value:+,.2f}", f"{row.margin:.2f}", f"{row.percent:+.2f}", row.detail]
        for row in ranking.standings
    ]
    table = Table(header=["Item (level)", metric_name(ranking.metric), "± 95%", "%", "Id"], rows=rows)
    return _findings(ranking, GEAR_HEADING, [Section("The best first", table)])


def _findings(ranking: RankingData, headline: str, sections: list[Section]) -> Findings:
    source = ranking.provenance
    effort = f"{counted(ranking.timelines, 'timeline')} each, on the same rolls, seed {source.seed}"
    return Findings(
        name=source.name,
        headline=headline,
        lines=[f"{effort}, {ranking.estimator} estimator."],
        sections=sections,
        notes=ranking.notes,
        facts=source.facts,
    )
