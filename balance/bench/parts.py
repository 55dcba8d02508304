"""The pieces that every view is made of. All text that reaches the page as HTML is escaped here."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from bokeh.models import Column, Div, HoverTool, Row
from bokeh.plotting import figure

from ..reports.common import style

BASE_COLOUR = "#9AA5B1"
EDITED_COLOUR = style.BLUE
OWN_COLOUR = style.ORANGE
SERIES_COLOURS = (*style.LINE_COLOURS, style.INK)

_CHART_HEIGHT_PX = 270
_TEXT_STYLE = f"""
:host {{ color: {style.INK}; font-size: 14px; line-height: 1.45; overflow-wrap: anywhere; }}
.bk-clearfix {{ display: block !important; width: 100%; }}
h2 {{ font-size: 16px; margin: 10px 0 0; }}
p {{ margin: 2px 0; }}
.big {{ font-size: 22px; font-weight: 600; }}
.quiet {{ color: {style.MUTED}; font-size: 13px; }}
.error {{ color: #B3261E; }}
.scrolls {{ overflow-x: auto; }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums; }}
th, td {{ padding: 2px 14px 2px 0; text-align: left; white-space: pre; border-bottom: 1px solid {style.GRID}; }}
pre {{ white-space: pre-wrap; background: #F3F5F7; padding: 8px; margin: 4px 0; }}
img {{ max-width: 100%; }}
"""


def text_box(name: str, html: str = "") -> Div:
    """A block of HTML. Its name is also a CSS class, by which tests and users' own styles find it."""
    return Div(text=html, css_classes=[name], disable_math=True, sizing_mode="stretch_width", stylesheets=[_TEXT_STYLE])


def paragraph(text: str, kind: str = "") -> str:
    """`kind` is big, quiet or error. A screen reader announces an error."""
    role = ' role="alert"' if kind == "error" else ""
    return f'<p class="{kind}"{role}>{escape(text)}</p>' if text else ""


def heading(text: str, about: str = "") -> Div:
    return text_box("heading", f"<h2>{escape(text)}</h2>{paragraph(about, 'quiet')}")


def colour_key(colours: Mapping[str, str]) -> str:
    """Each name after a dot of its colour. Unlike a chart's own legend, it wraps on a narrow page."""
    entries = (f'<span style="color: {colour}">●</span>&nbsp;{escape(name)}' for name, colour in colours.items())
    return f"<p>{' &ensp; '.join(entries)}</p>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line(row, "td") for row in rows)
    return f'<div class="scrolls" tabindex="0"><table>{line(header, "th")}{body}</table></div>'


def stack(*children: Any, least_width_px: int = 0, share: int = 1) -> Column:
    """Children above each other. In a `flow`, it takes this share of the width, and at least so many pixels."""
    styles = {"flex": f"{share} 1 {least_width_px}px", "min-width": "0"} if least_width_px else {}
    return Column(children=list(children), sizing_mode="stretch_width", styles=styles)


def flow(*children: Any) -> Row:
    """Children side by side, and below each other where the page is narrow."""
    styles = {"flex-wrap": "wrap", "align-items": "flex-start", "column-gap": "12px"}
    return Row(children=list(children), sizing_mode="stretch_width", styles=styles)


def chart(x_label: str, y_label: str = "", *, height: int = _CHART_HEIGHT_PX, tools: str = "", **ranges: Any) -> figure:
    """An empty chart in the look of the saved ones."""
    plot = figure(height=height, sizing_mode="stretch_width", tools=tools, toolbar_location=None, **ranges)
    plot.xaxis.axis_label = x_label
    plot.yaxis.axis_label = y_label
    plot.axis.axis_label_text_font_style = "normal"
    plot.axis.axis_label_text_color = style.MUTED
    plot.axis.minor_tick_line_color = None
    plot.axis.axis_line_color = BASE_COLOUR
    plot.axis.major_tick_line_color = BASE_COLOUR
    plot.grid.grid_line_color = style.GRID
    plot.outline_line_color = None
    plot.styles = {"clip-path": "inset(0 0 0 2px)"}  # At a fractional width, Bokeh never clears the first column.
    plot.toolbar.logo = None
    return plot


def add_hover(plot: figure, renderers: list[Any], tips: dict[str, str], mode: Any = "mouse") -> None:
    """Shows, under each label, the text in a column of the renderers' data."""
    lines = [(label, f"@{column}") for label, column in tips.items()]
    plot.add_tools(HoverTool(renderers=renderers, tooltips=lines, mode=mode, visible=False))


def with_margin(value: float, margin: float) -> str:
    """A figure and half its 95% interval."""
    return f"{value:,.1f} ± {margin:,.1f}"
