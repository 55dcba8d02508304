"""The outcome of comparing two sides over one or more scenarios."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import charts, markdown, pages, storage, wording
from .statistics import CHANGED

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Context:
    """What was compared, and on what terms. Its strings may be a user's."""

    base: str
    candidate: str
    threshold_pct: float
    fail_on: list[str]
    setups: dict[str, dict[str, Any]]  # by scenario: the provenance of its `base` and of its `candidate`
    added: list[str] = field(default_factory=list)  # scenarios on one side only
    removed: list[str] = field(default_factory=list)
    statements: list[dict[str, Any]] = field(default_factory=list)  # of an SQL patch: line, text, status, detail
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Frames, verdicts and charts of one comparison. docs/pull-requests.md describes every column."""

    results: pd.DataFrame  # a row per scenario
    abilities: pd.DataFrame  # a row per scenario and source of damage
    timelines: pd.DataFrame  # a row per scenario and timeline, with both sides' values
    context: Context

    @property
    def changed(self) -> bool:
        """Whether any scenario changed significantly, and by at least the threshold."""
        return bool(self.results["changed"].any())

    @property
    def failures(self) -> dict[str, list[str]]:
        """Each requested gate that failed, with what tripped it."""
        return {gate: culprits for gate in self.context.fail_on if (culprits := GATES[gate](self))}

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance compare --json` prints."""
        sources: dict[str, dict[str, Any]] = {}
        for row in _records(self.abilities):
            sources.setdefault(row.pop("scenario"), {})[row.pop("ability")] = row
        results = [row | {"abilities": sources.get(row["scenario"], {})} for row in _records(self.results)]
        return {"results": results, "changed": self.changed, "failures": self.failures, **asdict(self.context)}

    def to_markdown(self, image: str | None = None) -> str:
        """Return a pull request comment within GitHub's size limit. `image` is the address of the plot."""
        return markdown.comment(self, image)

    def plot_forest(self, ax: Axes | None = None) -> Axes:
        """Draw each scenario's change and its interval, against the threshold."""
        return charts.plot(charts.forest(self), ax)

    def plot_distributions(self, ax: Axes | None = None, *, scenario: str | None = None) -> Axes:
        """Draw both sides' histograms, by default for the scenario that changed most."""
        return charts.plot(charts.distributions(self, self._chosen(scenario)), ax)

    def plot_attribution(self, ax: Axes | None = None, *, scenario: str | None = None) -> Axes:
        """Draw each ability's part in the change, split into hit size, rate and avoidance."""
        return charts.plot(charts.attribution(self, self._chosen(scenario)), ax)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write `comparison.parquet`, `comparison.png`, `report.html` and `comment.md`, and return the folder.

        Raises StorageError if the folder holds a different comparison and `overwrite` is false.
        """
        return storage.save(self, Path(folder), overwrite)

    def __repr__(self) -> str:
        return f"<Comparison: {wording.headline(self)}>"

    def _repr_html_(self) -> str:
        return pages.card(self)

    def _chosen(self, scenario: str | None) -> str:
        names = [row["scenario"] for row in wording.ranked(self)]
        if not names or scenario not in (None, *names):
            raise ValueError(f"There is no scenario {scenario!r} in this comparison; it has {names}.")
        return scenario or names[0]


def _records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows for JSON, which has no NaN."""
    return [
        {str(key): None if isinstance(value, float) and math.isnan(value) else value for key, value in row.items()}
        for row in frame.to_dict("records")
    ]


def _judged(*verdicts: str) -> Callable[[Comparison], list[str]]:
    return lambda comparison: comparison.results["scenario"][comparison.results["verdict"].isin(verdicts)].tolist()


def _not_understood(comparison: Comparison) -> list[str]:
    return [f"line {row['line']}" for row in comparison.context.statements if row["status"] == "not understood"]


GATES: dict[str, Callable[[Comparison], list[str]]] = {
    "changed": _judged(*CHANGED),
    "higher": _judged("higher"),
    "lower": _judged("lower"),
    "inconclusive": _judged("inconclusive"),
    "different": _judged(*CHANGED, "inconclusive", "negligible"),
    "unmatched": lambda comparison: comparison.context.added + comparison.context.removed,
    "not-understood": _not_understood,
}
