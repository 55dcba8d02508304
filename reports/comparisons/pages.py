"""A comparison as a web page, and as a card in a notebook."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .. import page
from ..text import abridged
from . import charts, wording

if TYPE_CHECKING:
    from .comparison import Comparison

_MOST_CHARTED = 4
_MOST_DETAILED = 100


def report(comparison: Comparison) -> str:
    rows = wording.differing(comparison)[:_MOST_DETAILED] or wording.ranked(comparison)[:1]
    forest = charts.forest(comparison)
    return page.render(
        "comparison.html",
        forest=(forest.png(), forest.caption),
        sections=[_section(comparison, row, place < _MOST_CHARTED) for place, row in enumerate(rows)],
        assumptions=wording.assumptions(comparison),
        **_overview(comparison),
    )


def card(comparison: Comparison) -> str:
    return page.render("comparison_card.html", **_overview(comparison))


def _overview(comparison: Comparison) -> dict[str, Any]:
    return {
        "context": comparison.context,
        "headline": wording.headline(comparison),
        "method": wording.method(comparison),
        "warnings": wording.warnings(comparison),
        "results": wording.results_table(wording.ranked(comparison)),
        "statements": wording.statements(comparison),
        "statement_counts": wording.statement_counts(comparison),
    }


def _section(comparison: Comparison, row: wording.Row, charted: bool) -> dict[str, Any]:
    name = row["scenario"]
    pictures = [charts.distributions(comparison, name), charts.attribution(comparison, name)] if charted else []
    return {
        "name": name,
        "outcome": f"{wording.change(row)}, {row['verdict']}",
        "edits": abridged(wording.edits(comparison, name), 12),
        "attribution": wording.attribution_table(comparison, name, most=100),
        "shape": wording.shape_table(row),
        "figures": [(picture.png(), picture.caption) for picture in pictures],
        "setup": comparison.context.setups[name],
    }
