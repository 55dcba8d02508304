"""What users get back from a comparison, and from storing a baseline."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from ..common.base import Saved
from ..common.files import Content
from ..common.frames import records
from ..common.overwrite import REPORT_FILE, Claim
from ..common.pictures import chosen
from ..common.text import counted
from . import charts, markdown, pages, storage, views
from .data import ComparisonData, Run, sweep_spreads
from .spreads import point_rows

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from rich.console import Console


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ComparisonData, Saved):
    """Frames, verdicts and charts of one comparison. docs/pull-requests.md describes every column."""

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance compare --json` prints."""
        abilities: dict[str, dict[str, Any]] = {}
        for row in records(self.abilities):
            scenario = row.pop("scenario")
            ability = row.pop("ability")
            abilities.setdefault(scenario, {})[ability] = row
        results = [row | {"abilities": abilities.get(row["scenario"], {})} for row in records(self.results)]
        outcome = {"changed": self.changed, "touches_pets": self.touches_pets, "failures": self.failures}
        return {"results": results, **outcome, **self._spread_figures(), **asdict(self.context)}

    @property
    def spreads(self) -> pd.DataFrame:
        """A row for each point of each compared sweep, with its spread as `before_pct` and `after_pct`."""
        import pandas as pd

        rows = point_rows(sweep_spreads(self))
        return pd.DataFrame(rows, columns=None if rows else ["sweep", "point", "before_pct", "after_pct"])

    def _spread_figures(self) -> dict[str, Any]:
        """The worst spread on each side, and every point's. Nothing unless a sweep was compared."""
        points = records(self.spreads)
        if not points:
            return {}

        def worst(column: str) -> float | None:
            return max((row[column] for row in points if row[column] is not None), default=None)

        after_pct = None if self.context.untimed else worst("after_pct")
        return {"spread_before_pct": worst("before_pct"), "spread_after_pct": after_pct, "spreads": points}

    def to_markdown(self, image: str | None = None) -> str:
        """Write the comparison as a pull request comment.

        Parameters
        ----------
        image : str, optional
            The address of the plot. Without it, the comment has none.

        Returns
        -------
        str
            GitHub's Markdown, within its limit on the size of a comment.
        """
        return markdown.comment(self, image)

    def plot(self, chart: str | None = None, ax: Axes | None = None, *, scenario: str | None = None) -> Axes:
        """Draw a chart.

        Parameters
        ----------
        chart : {"spread", "forest", "levels", "distributions", "attribution"}, optional
            The default is the spread for a sweep, and otherwise the forest.
            The forest shows every scenario, `levels` each family that was run at three or more, and the others one.
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new figure.
        scenario : str, optional
            The scenario of the distributions or the attribution. The default is the one that changed most.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        names = [row["scenario"] for row in views.ranked(self)]
        if scenario is not None and scenario not in names:
            raise ValueError(f"There is no scenario {scenario!r} in this comparison; it has {names}.")
        pictures = [*charts.spreads(self), *charts.overview(self)]
        if names:
            pictures += charts.details(self, scenario or names[0])
        return chosen(pictures, chart).plot(ax)

    def _print(self, console: Console) -> None:
        from .terminal import print_comparison

        print_comparison(self, console)

    def _claim(self) -> Claim:
        return storage.claim(self.context, len(self.timelines))

    def _contents(self) -> Mapping[str, Content]:
        return {
            storage.DATA_FILE: storage.encoded(self),
            storage.PLOT_FILE: charts.for_pull_request(self),
            storage.COMMENT_FILE: self.to_markdown(storage.PLOT_FILE).encode(),
            REPORT_FILE: pages.report(self).encode(),
        }

    def __repr__(self) -> str:
        return f"<Comparison: {views.headline(self)}>"

    def _repr_html_(self) -> str:
        return pages.card(self)


def as_result(data: ComparisonData) -> Comparison:
    return Comparison(results=data.results, abilities=data.abilities, timelines=data.timelines, context=data.context)


def load(folder_or_file: str | os.PathLike[str]) -> Comparison:
    """Restores a whole comparison from its `comparison.parquet`, or from the folder that holds it."""
    return as_result(storage.read(folder_or_file))


@dataclass(frozen=True, eq=False, repr=False)
class Baseline(Saved):
    """Today's timelines of some scenarios, for a later comparison. `save` keeps any baseline that is there."""

    _runs: dict[str, Run]

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance baseline --json` prints."""
        results = [
            {
                "scenario": name,
                "metric": run.metric,
                "timelines": run.timelines,
                "mean": float(run.columns[run.metric].mean()),
            }
            for name, run in self._runs.items()
        ]
        return {"results": results}

    def _print(self, console: Console) -> None:
        """Prints nothing: a baseline is for storing, and the command says where it went."""

    def _claim(self) -> Claim:
        return storage.BASELINE_CLAIM

    def _contents(self) -> Mapping[str, Content]:
        return {storage.BASELINE_FILE: storage.encoded_baseline(self._runs)}

    def __repr__(self) -> str:
        return f"<Baseline of {counted(len(self._runs), 'scenario')}>"


def runs_of(baseline: Baseline) -> dict[str, Run]:
    return baseline._runs
