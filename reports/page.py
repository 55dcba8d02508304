"""Self-contained HTML, from the templates beside this file."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from . import charts, summary
from .text import plain

if TYPE_CHECKING:
    from jinja2 import Environment

    from .result import Result


def render(template: str, **values: Any) -> str:
    """Fill a template. Every value is escaped."""
    return _environment().get_template(template).render(values)


def result_page(result: Result, images: Mapping[str, bytes]) -> str:
    """Return the report, given each chart's PNG by file name."""
    figures = [(images[chart.file], chart.caption) for chart in charts.ALL]
    return render("result.html", figures=figures, **_result_values(result))


def result_card(result: Result) -> str:
    """Return a fragment for a notebook cell, which takes the notebook's own styles."""
    return render("result_card.html", **_result_values(result))


def _result_values(result: Result) -> dict[str, Any]:
    return {
        "provenance": result.provenance,
        "headline": summary.headline(result),
        "uncertainty": summary.uncertainty(result),
        "sample": summary.sample(result),
        "percentiles": summary.percentiles(result),
        "abilities": summary.ability_table(result.abilities),
        "with_owner": summary.with_owner(result),
        "shots": None if result.owner_abilities is None else summary.ability_table(result.owner_abilities),
        "resource": summary.resource(result),
        "uptimes": summary.uptimes(result),
    }


@cache
def _environment() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("petbalance.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(plain=plain, png_uri=_png_uri, json=_indented_json)
    return environment


def _png_uri(image: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(image).decode()


def _indented_json(value: object) -> str:
    return json.dumps(value, indent=2)  # ASCII, so that a copy of it is exact whatever the names hold
