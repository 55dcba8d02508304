"""One timeline, event by event."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..common import style
from ..common.base import Saved
from ..common.files import Content
from ..common.frames import records
from ..common.overwrite import Claim, identity_of
from ..common.provenance import Provenance, attributed
from . import charts, views
from .data import TraceData

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from rich.console import Console


@dataclass(frozen=True, eq=False, repr=False)
class Trace(TraceData, Saved):
    """The events of one timeline, in order. docs/results.md describes their columns."""

    def log(self) -> str:
        """Return the combat log, a line an event."""
        return views.log(self)

    def to_dict(self) -> dict[str, Any]:
        """Return the trace as JSON-able values, with None where the frame has NaN."""
        figures = {
            "timeline": int(self.timeline),
            "pet_dps": float(self.pet_dps),
            "length_s": float(self.length_s),
            "events": records(self.events),
        }
        return attributed(figures, self.provenance)

    def plot(self) -> Figure:
        """Draw attacks by outcome, auras and the resource against time, and return the new pyplot figure."""
        with style.users_settings():
            return charts.draw(self, style.notebook_figure)

    def _print(self, console: Console) -> None:
        views.print_trace(self, console)

    def _claim(self) -> Claim:
        return claim(self.provenance, self.timeline)

    def _contents(self) -> Mapping[str, Content]:
        chart_file, log_file = _file_names(self.timeline)
        with style.defaults():
            chart = style.png(charts.draw(self, style.new_figure))
        return {chart_file: chart, log_file: views.log_file(self).encode()}

    def __repr__(self) -> str:
        return f"<Trace {views.heading(self)}>"


def claim(provenance: Provenance, timeline: int | None) -> Claim:
    """The claim of one timeline's trace. While its number is unknown, it may be that of any trace in the folder."""
    identity = identity_of(provenance) | {"sample size": None}  # A timeline is the same however many are run.
    if timeline is None:
        return Claim(command="trace", names=(), identity=identity, patterns=_file_names("*"))
    return Claim(command="trace", names=_file_names(timeline), identity=identity)


def _file_names(timeline: int | str) -> tuple[str, str]:
    return f"timeline-{timeline}.png", f"timeline-{timeline}.log"
