"""A comparison as a web page, and as a card in a notebook."""

from __future__ import annotations

from typing import Any

from ..common import page
from ..common.text import abridged
from . import charts, views
from .data import ComparisonData

_MOST_CHARTED = 4
_MOST_DETAILED = 100


def report(comparison: ComparisonData) -> str:
    rows = views.differing(comparison)[:_MOST_DETAILED] or views.ranked(comparison)[:1]
    return page.render(
        "comparison.html",
        overview=[
            (picture.png(), picture.caption) for picture in [*charts.spreads(comparison), *charts.overview(comparison)]
        ],
        sections=[_section(comparison, row, place < _MOST_CHARTED) for place, row in enumerate(rows)],
        assumptions=views.assumptions(comparison),
        **_overview(comparison),
    )


def card(comparison: ComparisonData) -> str:
    return page.render("comparison_card.html", **_overview(comparison))


def _overview(comparison: ComparisonData) -> dict[str, Any]:
    return {
        "context": comparison.context,
        "headline": views.headline(comparison),
        "method": views.method(comparison),
        "warnings": views.warnings(comparison),
        "results": views.results_table(views.ranked(comparison)),
        "changes": views.changes_table(comparison),
        "statements": [(views.statement_heading(row), row) for row in views.statements(comparison)],
        "statement_counts": views.statement_counts(comparison),
    }


def _section(comparison: ComparisonData, row: views.Row, charted: bool) -> dict[str, Any]:
    name = row["scenario"]
    pictures = charts.details(comparison, name) if charted else []
    return {
        "name": name,
        "outcome": f"{views.change(row)}, {row['verdict']}",
        "edits": abridged(views.edits(comparison, name), 12),
        "attribution": views.attribution_table(comparison, name, most=100),
        "shape": views.shape_table(row),
        "figures": [(picture.png(), picture.caption) for picture in pictures],
        "setup": comparison.context.setups[name],
    }
