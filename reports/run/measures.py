"""What a run measured beside DPS, in words and charts: time to kill, burst, counts, and damage per summoning."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..common import style
from ..common.histograms import distribution, draw_histogram
from ..common.pictures import Picture
from ..common.summary import Section, Table
from ..common.text import counted, metric_name, title
from .data import RunData, has_column, stored, values_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COUNTS = ("crits", "misses", "procs")
COLUMNS = ("damage_per_summoning", "time_to_kill_s", "burst_dps", *_COUNTS)
_MOST_BARS = 40


def columns_of(run: RunData) -> list[str]:
    """Those of `COLUMNS` that the run has."""
    return [column for column in COLUMNS if has_column(run, column)]


def _window_s(run: RunData) -> float:
    return float(run.provenance.scenario["fight"]["burst_window_s"])


def _label(run: RunData, column: str) -> str:
    return f"DPS in the best {_window_s(run):g} s" if column == "burst_dps" else metric_name(column)


def section(run: RunData) -> Section:
    """A row for each measure, and one for each proc. It has no rows if the run has no such column."""
    labels = {column: _label(run, column) for column in columns_of(run)}
    procs = (name for name in stored(run, "timelines") if str(name).startswith("procs."))
    labels |= {str(name): f"Procs of {title(str(name).removeprefix('procs.'))}" for name in procs}
    rows = []
    for column, label in labels.items():
        whole = run.moments(column)
        spread = np.percentile(values_of(run, column), [5, 50, 95])
        rows.append([label, f"{whole.mean:,.2f}", f"{whole.margin:,.2f}", *(f"{value:,.1f}" for value in spread)])
    return Section("From fight to fight", Table(header=["Measure", "Mean", "± 95%", "p5", "p50", "p95"], rows=rows))


def notes(run: RunData) -> list[str]:
    """The warning that some targets outlived their fights."""
    if not has_column(run, "killed"):
        return []
    killed = run._plain_moments("killed")  # A count of fights, which no estimator should smooth.
    survivors = round((1 - killed.mean) * killed.timelines)
    if not survivors:
        return []
    return [
        f"The target outlived {survivors:,} of {counted(killed.timelines, 'fight')}, "
        "so its time to kill is understated: those count as their own length. Raise fight.length_s."
    ]


def pictures(run: RunData) -> list[Picture]:
    """A chart for each kind of measure that the run has, named as in `data.MEASURE_CHART_NAMES`."""
    found = []
    if has_column(run, "time_to_kill_s"):
        heading = "Time to kill, or to the end" if notes(run) else "Time to kill"
        chart = _distribution(run, "time_to_kill_s", heading, unit="Seconds")
        found.append(chart._replace(name="time_to_kill", caption="How long the target lived in each fight."))
    if has_column(run, "burst_dps"):
        chart = _distribution(run, "burst_dps", "Burst", unit=_label(run, "burst_dps"))
        found.append(chart._replace(name="burst", caption="The best window of each fight."))
    if has_column(run, "crits"):
        caption = "How many crits, misses and procs each fight had."
        found.append(Picture(name="counts", caption=caption, draw=partial(_draw_counts, run)))
    return found


def _distribution(run: RunData, column: str, heading: str, unit: str) -> Picture:
    return distribution(values_of(run, column), run.moments(column).mean, unit, heading)


def _draw_counts(run: RunData, ax: Axes) -> None:
    style.dress(ax, "Crits, misses and procs in a fight")
    ax.set_axis_off()
    for place, (column, colour) in enumerate(zip(_COUNTS, (style.ORANGE, style.PURPLE, style.GREEN), strict=True)):
        panel = ax.inset_axes((0.38 * place, 0, 0.24, 0.9))
        style.dress(panel, x=metric_name(column), y="" if place else "Share of timelines")
        counts = values_of(run, column)
        draw_histogram(panel, counts, colour, ticks=2, edges=_whole_edges(counts))
        panel.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)  # type: ignore[call-arg]
        mean = run.moments(column).mean
        panel.axvline(mean, color=style.INK, linewidth=1.5, label=f"Mean {mean:,.1f}")
        style.legend(panel)


def _whole_edges(counts: np.ndarray) -> np.ndarray:
    """The edges of bins that each hold equally many whole numbers, so that no bar is taller by chance of rounding."""
    width = np.ptp(counts) // _MOST_BARS + 1
    return np.arange(counts.min() - 0.5, counts.max() + width, width)
