"""One colour-blind-safe look for every chart, and figures to draw it on."""

from __future__ import annotations

import functools
import io
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from .text import plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure, SubFigure

# Okabe and Ito's palette, without its yellow, which is too faint on white.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
SKY = "#56B4E9"
PURPLE = "#CC79A7"
INK = "#1F2933"
MUTED = "#5F6B76"
GRID = "#E2E6EA"
LINE_COLOURS = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY)  # For the lines of one chart, in turn.

FONT_PT = 10
SMALL_PT = 9
DPI = 160
WIDTH_IN = 5.4  # narrow, so that the text is still legible when a phone shrinks the chart
HEIGHT_IN = 3.3
LABEL_CHARS = 26

_EAST_ASIAN_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Noto Sans SC", "Source Han Sans SC"),  # Linux
    *("WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *("Microsoft YaHei", "Malgun Gothic"),  # Windows
    *("Hiragino Sans GB", "Arial Unicode MS"),  # macOS
)
_EAST_ASIAN = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]")
_NO_FONT = "To see the names that are drawn as boxes, install the font Noto Sans CJK."
_DRAWING_LOCK = threading.RLock()  # Held while matplotlib's settings or the warning filters are not the user's.
_NOT_STYLE = ("backend", "interactive")  # Even reading the backend would import pyplot.


class Margins(NamedTuple):
    """Room around the axes, in inches. Fixed, because a layout engine draws every figure twice."""

    left: float = 0.75
    right: float = 0.2
    top: float = 0.42
    bottom: float = 0.55


@contextmanager
def defaults() -> Iterator[None]:
    """Set a user's matplotlib settings aside, so that files look the same on every machine.

    The settings belong to the whole process, so only those that differ from matplotlib's own are touched. Unlike
    `rc_context`, this keeps whatever another thread sets in the meantime.
    """
    from matplotlib import rcParams, rcParamsDefault

    with _DRAWING_LOCK:
        keys = [key for key in rcParamsDefault if key not in _NOT_STYLE]
        set_aside = {key: rcParams[key] for key in keys if rcParams[key] != rcParamsDefault[key]}
        try:
            rcParams.update({key: rcParamsDefault[key] for key in set_aside})
            yield
        finally:
            rcParams.update({key: value for key, value in set_aside.items() if rcParams[key] == rcParamsDefault[key]})


@contextmanager
def users_settings() -> Iterator[None]:
    """Draw under the user's own settings, by waiting for any thread that has set them aside."""
    with _DRAWING_LOCK:
        yield


def new_figure(width_in: float, height_in: float, margins: Margins) -> Figure:
    """Return a figure on an Agg canvas, unknown to pyplot."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width_in, height_in), dpi=DPI, facecolor="white")
    FigureCanvasAgg(figure)
    _set_margins(figure, margins)
    return figure


def notebook_figure(width_in: float, height_in: float, margins: Margins) -> Figure:
    """Return a pyplot figure, which a notebook or `pyplot.show` displays."""
    from matplotlib import pyplot

    figure = pyplot.figure(figsize=(width_in, height_in), facecolor="white")
    _set_margins(figure, margins)
    return figure


def add_fallback_fonts(figure: Figure | SubFigure) -> None:
    """Have Chinese, Japanese and Korean text drawn in a font of the machine's, or say that it has none."""
    from matplotlib.text import Text

    texts = [text for text in figure.findobj(Text) if _EAST_ASIAN.search(text.get_text())]
    if not texts:
        return
    if not (fallbacks := _east_asian_fonts()):
        figure.text(0.005, 0.005, _NO_FONT, fontsize=SMALL_PT - 3, color=MUTED, va="bottom")
        return
    for text in texts:
        text.set_fontfamily([*text.get_fontfamily(), *fallbacks])
        text.set_fontweight("normal")  # Some have no bold, of which matplotlib would warn.


@functools.cache
def _east_asian_fonts() -> list[str]:
    """Those that the machine has. Matplotlib lists fonts only once, so it is told of any that were installed since."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    for file in sorted(set(findSystemFonts()) - {font.fname for font in fontManager.ttflist}):
        with suppress(OSError, RuntimeError, ValueError):  # Such as a font of bitmaps.
            fontManager.addfont(file)
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in _EAST_ASIAN_FONTS if name in installed]


def png(figure: Figure) -> bytes:
    """Render a figure once."""
    buffer = io.BytesIO()
    with _DRAWING_LOCK, warnings.catch_warnings():
        add_fallback_fonts(figure)
        # A name in a script that every font lacks is drawn as boxes; the log and the page still spell it.
        warnings.filterwarnings("ignore", message="Glyph .* missing from")
        figure.savefig(buffer, format="png", dpi=DPI, pil_kwargs={"compress_level": 2})
    return buffer.getvalue()


def literal(text: str, width: int = 80) -> str:
    """Make any text safe for a chart, where a pair of dollar signs would start mathtext."""
    return cut_to(plain(text), width).replace("$", r"\$")


def cut_to(text: str, width: int) -> str:
    """Cut `text` to the width of so many letters, marking the cut."""
    from rich.cells import set_cell_size

    return text if widest([text]) <= width else set_cell_size(text, width - 1).rstrip() + "…"


def widest(labels: Sequence[str]) -> int:
    """The width of the widest label in letters, of which a Chinese character takes two."""
    from rich.cells import cell_len

    return max(map(cell_len, labels), default=0)


def label_margin_in(labels: Sequence[str]) -> float:
    """Estimate the left margin that these row labels need."""
    return max(0.3 + 0.075 * min(widest(labels), LABEL_CHARS), Margins().left)


def dress(ax: Axes, heading: str = "", x: str = "", y: str = "") -> None:
    """Style and label `ax` itself: rcParams would not reach axes that a caller made."""
    ax.set_facecolor("white")
    ax.set_axisbelow(True)
    for side in ("top", "right", "left"):
        ax.spines[side].set_visible(False)
    ax.spines["bottom"].set_color(MUTED)
    ax.tick_params(length=0, pad=4, labelsize=SMALL_PT, labelcolor=INK)
    # An explicit y spares matplotlib measuring every tick label to place the title.
    ax.set_title(literal(heading), loc="left", y=1, pad=9, size=FONT_PT + 1, weight="bold", color=INK)
    ax.set_xlabel(literal(x), size=FONT_PT, color=MUTED)
    ax.set_ylabel(literal(y), size=FONT_PT, color=MUTED)


def numbers(axis: Axis, *, grid: bool = False, unit: str = "", ticks: int = 6) -> None:
    """Give an axis a few round ticks, written in full: no offset or exponent to overlook."""
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{round(value, 9) + 0:,.10g}{unit}")
    if grid:
        axis.grid(True, color=GRID, linewidth=0.8)


def rows(ax: Axes, labels: list[str], *, at_least: int = 1, width: int = LABEL_CHARS) -> None:
    """Name rows 0, 1, 2... from the top, leaving room for `at_least` so that a lone bar is not a slab."""
    ax.set_yticks(range(len(labels)), [literal(label, width) for label in labels])
    ax.set_ylim(max(len(labels), at_least) - 0.4, -0.6)


def label_row(ax: Axes, x: float, row: int, text: str) -> None:
    """Write just to the right of `x`."""
    place: dict[str, Any] = {"textcoords": "offset points", "va": "center", "annotation_clip": False}
    ax.annotate(text, (x, row), (4, 0), size=SMALL_PT, color=INK, **place)


def label_margin(ax: Axes, figures: Sequence[str]) -> None:
    """Write a figure beside each row, in the right margin."""
    for row, figure in enumerate(figures):
        ax.text(1, row, f"  {figure}", transform=ax.get_yaxis_transform(), va="center", size=SMALL_PT, color=INK)


def legend(ax: Axes, **options: Any) -> None:
    """Put the legend in one line above the axes' right end, where it hides no data."""
    layout: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": 9}
    spacing: dict[str, Any] = {"handlelength": 1.1, "handletextpad": 0.4, "columnspacing": 0.9}
    ax.legend(frameon=False, fontsize=SMALL_PT, labelcolor=INK, borderpad=0, **{**layout, **spacing, **options})


def legend_under_heading(ax: Axes) -> None:
    """Put the legend under the heading, where either is too long to leave room beside it."""
    ax.set_title(ax.get_title("left"), loc="left", y=1, pad=24, size=FONT_PT + 1, weight="bold", color=INK)
    legend(ax, borderaxespad=0.3)


def footnote(ax: Axes, text: str) -> None:
    """Say under the axis's label what a chart rests on, as a notebook shows no caption."""
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "ha": "right", "va": "top"}
    ax.annotate(literal(text), (1, 0), (0, -37), size=SMALL_PT - 1.5, color=MUTED, **place)


def nothing(ax: Axes, message: str) -> None:
    """Say why a chart is empty."""
    ax.tick_params(labelbottom=bool(ax.get_xlabel()), labelleft=False)
    ax.text(0.5, 0.5, message, transform=ax.transAxes, ha="center", va="center", size=FONT_PT, color=MUTED)


def _set_margins(figure: Figure, margins: Margins) -> None:
    width_in, height_in = figure.get_size_inches()
    figure.subplots_adjust(
        left=margins.left / width_in,
        right=1 - margins.right / width_in,
        bottom=margins.bottom / height_in,
        top=1 - margins.top / height_in,
    )
