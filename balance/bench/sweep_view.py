"""Exploring a stored sweep, even while it runs: choose the axes and the filters, and open any cell."""

import itertools
from functools import partial
from typing import Any

import pandas as pd
from bokeh.models import Button, ColumnDataSource, FixedTicker, Select, TapTool

from ..reports.common.statistics import Z_95
from ..reports.common.text import metric_name, value_text
from ..reports.sweep.data import SweepData
from ..runtime.job import Context
from ..scenarios.inputs.errors import ScenarioError
from . import parts
from .background import Show
from .choices import Choices
from .library import cell_name
from .session import Session

_NONE = "(none)"
_ALL = "(all)"
_REFRESH_MS = 2000
_MOST_FILTER_VALUES = 200  # A sampled key has a value for each cell, and gets no filter.
_MOST_POINTS = 5000


class SweepView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._status = parts.text_box("sweep-status")
        self._background = session.background(self._show_error)
        self._sweep: SweepData | None = None
        self._is_loading = False
        self._is_setting_up = False
        folders = [(str(number), str(folder)) for number, folder in enumerate(session.questions.library.sweeps)]
        self._folder = Select(title="Sweep", options=folders, value="0")
        self._folder.on_change("value", lambda attr, old, new: self._load(is_new=True))
        self._across, self._lines = self._select("Across"), self._select("A line for each")
        self._filters: dict[str, Select] = {}
        self._filter_row = parts.flow(parts.text_box("no-filters"))
        self._cell = Select(title="Cell", options=[], max_width=340)
        open_cell = Button(label="Open this cell", align="end")
        open_cell.on_click(lambda: self._open(int(self._cell.value)) if self._cell.value else None)
        self._points = ColumnDataSource({column: [] for column in ("cell", "x", "y", "colour", "keys", "figure")})
        self._points.name = "sweep"
        self._curves = ColumnDataSource({"xs": [], "ys": [], "colour": []})
        self._plot = self._chart()
        self._key = parts.text_box("sweep-key")
        self.layout = parts.stack(
            parts.heading("A stored sweep", "Hover for a cell's figures. Click one to tune it."),
            parts.flow(self._folder, self._across, self._lines),
            self._filter_row,
            self._status,
            self._plot,
            self._key,
            parts.flow(self._cell, open_cell),
        )
        self.layout.on_change("visible", lambda attr, old, new: self._refresh())
        session.document.add_periodic_callback(self._refresh, _REFRESH_MS)

    def _select(self, label: str) -> Select:
        select = Select(title=label, options=[], max_width=240)
        select.on_change("value", lambda attr, old, new: self._draw())
        return select

    def _chart(self) -> Any:
        plot = parts.chart("", height=440, tools="pan,wheel_zoom,reset")
        plot.toolbar_location = "above"
        plot.multi_line("xs", "ys", color="colour", alpha=0.6, source=self._curves)
        dots = plot.scatter("x", "y", size=8, color="colour", nonselection_alpha=1, source=self._points)
        parts.add_hover(plot, [dots], {"Cell": "keys", "Mean": "figure"})
        plot.add_tools(TapTool(renderers=[dots], visible=False))
        self._number_ticker = plot.xaxis[0].ticker
        self._points.selected.on_change("indices", self._tapped)
        return plot

    # Reading.

    def _refresh(self) -> None:
        if self.layout.visible and not self._is_loading and (self._sweep is None or not self._sweep.complete):
            self._load(is_new=self._sweep is None)

    def _load(self, is_new: bool) -> None:
        self._is_loading = True
        self._background.start(partial(self._read, int(self._folder.value), is_new))

    def _read(self, number: int, is_new: bool, context: Context, show: Show) -> None:
        show(self._show, self._session.questions.library.sweep(number), is_new)

    def _show(self, sweep: SweepData, is_new: bool) -> None:
        self._sweep = sweep
        self._is_loading = False
        self._is_setting_up = True
        keys = [axis.key for axis in sweep.layout.axes] + sweep.layout.sampled or list(sweep.manifest.types)[:1]
        if is_new:
            self._choose_axes(sweep, keys)
        for key, select in self._filters.items():
            select.options = [_ALL, *_texts(sweep.cells[key].drop_duplicates().head(_MOST_FILTER_VALUES))]
        self._is_setting_up = False
        self._draw()

    def _choose_axes(self, sweep: SweepData, keys: list[str]) -> None:
        """A number goes across and the families make the lines, where the sweep has such keys."""
        across = next((key for key in keys if sweep.manifest.types[key] in ("int64", "double")), keys[0])
        self._across.update(options=keys, value=across)
        self._lines.update(options=[_NONE, *keys], value=next((key for key in keys if key != across), _NONE))
        self._filters = {key: self._select(f"Only {key}") for key in keys if key not in sweep.layout.sampled}
        for select in self._filters.values():
            select.value = _ALL
        self._filter_row.children = list(self._filters.values())

    # Drawing.

    def _draw(self) -> None:
        sweep = self._sweep
        if sweep is None or self._is_setting_up:
            return
        cells = sweep.measured
        for key, select in self._filters.items():
            if select.value != _ALL:
                cells = cells[pd.Series(_texts(cells[key]), index=cells.index, dtype=str) == select.value]
        done = f"{len(sweep.cells):,} of {sweep.manifest.count:,} cells are done, and {len(sweep.failed):,} failed."
        shown = f"Showing {min(len(cells), _MOST_POINTS):,} of the {len(cells):,} that pass the filters."
        self._status.text = parts.paragraph(f"{sweep.manifest.name}: {done} {shown}", "quiet")
        self._draw_cells(sweep, cells.head(_MOST_POINTS))

    def _draw_cells(self, sweep: SweepData, cells: pd.DataFrame) -> None:
        layout = sweep.layout
        cells = cells.assign(x=self._positions(cells[self._across.value]), colour=self._colours(cells))
        keys = [_texts(cells[key]) for key in self._across.options]
        labels = [", ".join(values) for values in zip(*keys, strict=True)]
        self._points.data = {
            "cell": cells["cell"].to_numpy(),
            "x": cells["x"].to_numpy(),
            "y": cells[layout.mean].to_numpy(),
            "colour": cells["colour"].tolist(),
            "keys": labels,
            "figure": list(map(parts.with_margin, cells[layout.mean], Z_95 * cells[layout.stderr])),
        }
        # A curve joins the cells that differ only in the key across, so that nothing is averaged away.
        others = [key for key in self._across.options if key != self._across.value]
        curves = [group.sort_values("x") for _, group in cells.groupby(others, dropna=False)] if others else [cells]
        curves = [curve for curve in curves if len(curve) > 1]
        self._curves.data = {
            "xs": [curve["x"].to_numpy() for curve in curves],
            "ys": [curve[layout.mean].to_numpy() for curve in curves],
            "colour": [curve["colour"].iloc[0] for curve in curves],
        }
        self._plot.xaxis.axis_label = self._across.value
        self._plot.yaxis.axis_label = metric_name(layout.metric)
        numbers = [str(cell) for cell in cells["cell"]][:_MOST_FILTER_VALUES]
        chosen = self._cell.value if self._cell.value in numbers else next(iter(numbers), "")
        self._cell.update(options=list(zip(numbers, labels, strict=False)), value=chosen)

    def _positions(self, values: "pd.Series[Any]") -> Any:
        """Numbers stand for themselves, and names for their places in order."""
        axis = self._plot.xaxis[0]
        if pd.api.types.is_numeric_dtype(values):
            axis.update(ticker=self._number_ticker, major_label_overrides={}, major_label_orientation="horizontal")
            return values
        places, names = pd.factorize(values)
        labels = dict(enumerate(_texts(names)))
        axis.update(ticker=FixedTicker(ticks=list(labels)), major_label_overrides=labels, major_label_orientation=0.9)
        return places

    def _colours(self, cells: pd.DataFrame) -> list[str]:
        """Each cell's colour. There is a key to them unless there are so many lines that colours repeat."""
        self._key.text = ""
        if self._lines.value == _NONE:
            return [parts.EDITED_COLOUR for _ in range(len(cells))]
        names = _texts(cells[self._lines.value])
        colours = dict(zip(dict.fromkeys(names), itertools.cycle(parts.SERIES_COLOURS)))
        if len(colours) <= len(parts.SERIES_COLOURS):
            self._key.text = parts.colour_key(colours)
        return [colours[name] for name in names]

    # Opening a cell.

    def _tapped(self, attr: str, old: list[int], new: list[int]) -> None:
        if new:
            cell = int(self._points.data["cell"][new[0]])
            self._points.selected.indices = []
            self._open(cell)

    def _open(self, cell: int) -> None:
        try:
            name = cell_name(int(self._folder.value), cell)
            self._session.choose(Choices(scenario=name, tuning=self._session.choices.tuning))
        except ScenarioError as error:
            self._show_error(str(error))
        else:
            self._session.open_view("Tune")

    def _show_error(self, message: str) -> None:
        self._is_loading = False
        self._status.text = parts.paragraph(message, "error")


def _texts(values: Any) -> list[str]:
    return [value_text(value) for value in values]
