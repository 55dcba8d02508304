"""Self-contained HTML, from the templates in reports/templates."""

from __future__ import annotations

import base64
import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from .overwrite import REPORT_FILE
from .pictures import Picture
from .summary import Findings, briefly
from .text import plain

if TYPE_CHECKING:
    from jinja2 import Environment


def render(template: str, **values: Any) -> str:
    """Fill a template. Every value is escaped."""
    return _environment().get_template(template).render(values)


def report(
    findings: Findings, pictures: Sequence[Picture], scenario: Mapping[str, Any], versions: Mapping[str, Any]
) -> dict[str, bytes]:
    """The charts and the page, by file name. `versions` may also hold the sample size."""
    images = {picture.file: picture.png() for picture in pictures}
    figures = [(images[picture.file], picture.caption, picture.size.width_in) for picture in pictures]
    html = render("findings.html", findings=findings, figures=figures, scenario=scenario, versions=versions)
    return {**images, REPORT_FILE: html.encode()}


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
    environment.globals.update(briefly=briefly)
    return environment


def _png_uri(image: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(image).decode()


def _indented_json(value: object) -> str:
    return json.dumps(value, indent=2)  # ASCII, so that a copy of it is exact whatever the names hold
