"""A family's sheet in words and tables."""

import statistics

from ..common.statistics import Z_95
from ..common.summary import Findings, Section, Table
from ..common.text import counted, metric_name, title, with_margin
from ..ranking.result import Ranking
from ..ranking.views import family_sections
from ..run import views as run_views
from .data import Place, SheetData

_HEADINGS = {"Abilities": ("ability", "command", "opener"), "Procs and passives": ("proc", "passive")}


def findings(sheet: SheetData) -> Findings:
    of_run = run_views.findings(sheet.run)
    source = sheet.run.provenance
    moments = sheet.run.moments(sheet.metric)
    lines = [f"{counted(moments.timelines, 'timeline')} of {source.name}, seed {source.seed}."]
    sections = [*_spell_sections(sheet), *(section for section in of_run.sections if not section.is_detail)]
    sections += _rank_sections(sheet)
    headline = f"{metric_name(sheet.metric)} {with_margin(moments.mean, moments.margin)}"
    if sheet.ranking and (standing := sheet.standing):
        value = with_margin(standing.value, Z_95 * standing.stderr)
        headline = f"{metric_name(sheet.metric)} {value}, {standing.from_median_pct:+.1f}% from the median family"
        lines = [*_median_lines(sheet.family, sheet.ranking, standing), *lines]
        sections += [section._replace(is_detail=True) for section in family_sections(sheet.ranking)]
    return Findings(
        name=title(sheet.family),
        headline=headline,
        lines=lines,
        sections=sections,
        notes=notes(sheet),
        facts=source.facts,
    )


def _median_lines(family: str, ranking: Ranking, standing: Place) -> list[str]:
    """Says which median the headline means, and gives the one that `solve` aims at."""
    place = f"Place {standing.place} of {standing.families}"
    lines = [f"{place}. Their median, with this family among them, is {standing.median:,.2f}."]
    others = [row.value for row in ranking.standings if row.name != family]
    if others and (median := statistics.median(others)):
        gap_pct = 100 * (standing.value / median - 1)
        lines.append(f"It is {gap_pct:+.1f}% from the median of the others, which `solve --goal median` goes by.")
    return lines


def notes(sheet: SheetData) -> list[str]:
    of_ranking = sheet.ranking.notes if sheet.ranking else ["Only a hunter's pet is ranked among the families."]
    return list(dict.fromkeys([*run_views.findings(sheet.run).notes, *of_ranking]))


def _spell_sections(sheet: SheetData) -> list[Section]:
    sections = []
    for heading, roles in _HEADINGS.items():
        rows = [[title(spell.name), spell.usage, spell.effect] for spell in sheet.spells if spell.role in roles]
        table = Table(header=["Spell", "When", "What it does, before talents and buffs"], rows=rows)
        sections.append(Section(heading, table, is_prose=True))
    return sections


def _rank_sections(sheet: SheetData) -> list[Section]:
    sections = []
    for spell in sheet.spells:
        if len(spell.ranks) > 1:
            rows = [[f"Rank {rank.rank}", f"Level {rank.level}", rank.effect] for rank in spell.ranks]
            table = Table(header=["Rank", "Learned at", "What it does"], rows=rows)
            sections.append(Section(f"Ranks of {title(spell.name)}", table, is_prose=True))
    return sections
