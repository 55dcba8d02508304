"""The outcome of comparing two sides over one or more scenarios."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from ..common.base import Saved
from ..common.files import Content
from ..common.frames import records
from ..common.overwrite import Claim
from ..common.pictures import chosen
from . import charts, markdown, pages, storage, views
from .statistics import CHANGED

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from rich.console import Console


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
class Comparison(Saved):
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
        for row in records(self.abilities):
            sources.setdefault(row.pop("scenario"), {})[row.pop("ability")] = row
        results = [row | {"abilities": sources.get(row["scenario"], {})} for row in records(self.results)]
        return {"results": results, "changed": self.changed, "failures": self.failures, **asdict(self.context)}

    def to_markdown(self, image: str | None = None) -> str:
        """Return a pull request comment within GitHub's size limit. `image` is the address of the plot."""
        return markdown.comment(self, image)

    def plot(self, chart: str | None = None, ax: Axes | None = None, *, scenario: str | None = None) -> Axes:
        """Draw the "forest" of all scenarios, or the "distributions" or "attribution" of one, on `ax` or a new figure.

        `scenario` defaults to the one that changed most.
        """
        names = [row["scenario"] for row in views.ranked(self)]
        if scenario not in (None, *names):
            raise ValueError(f"There is no scenario {scenario!r} in this comparison; it has {names}.")
        kinds = charts.distributions, charts.attribution
        details = [kind(self, scenario or name) for name in names[:1] for kind in kinds]
        return chosen([charts.forest(self), *details], chart).plot(ax)

    def _print(self, console: Console) -> None:
        from .terminal import print_comparison

        print_comparison(self, console)

    def _claim(self) -> Claim:
        return storage.claim(self.context, len(self.timelines))

    def _contents(self) -> Mapping[str, Content]:
        return storage.contents(self)

    def __repr__(self) -> str:
        return f"<Comparison: {views.headline(self)}>"

    def _repr_html_(self) -> str:
        return pages.card(self)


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
