"""One timeline, event by event."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import combat_log, files, style, trace_chart
from .provenance import Provenance

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """The events of one timeline, in order. docs/results.md describes their columns."""

    timeline: int
    pet_dps: float
    length_s: float
    events: pd.DataFrame
    provenance: Provenance

    def log(self) -> str:
        """Return the combat log, a line an event."""
        return "\n".join(line.text for line in combat_log.lines(self))

    def to_dict(self) -> dict[str, Any]:
        """Return the trace as JSON-able values, with None where the frame has NaN."""
        events = self.events.astype(object).where(self.events.notna(), None)
        return {
            "name": self.provenance.name,
            "timeline": int(self.timeline),
            "seed": int(self.provenance.seed),
            "pet_dps": float(self.pet_dps),
            "length_s": float(self.length_s),
            "events": events.to_dict("records"),
            "notes": list(self.provenance.notes),
        }

    def plot(self) -> Figure:
        """Draw attacks by outcome, auras and the resource against time, on a new pyplot figure."""
        return trace_chart.draw(self, style.notebook_figure)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write `timeline-<n>.log` and `timeline-<n>.png`, and return the folder.

        Raises StorageError if the folder holds a different trace by that number and `overwrite` is false.
        """
        folder = Path(folder)
        log_file, chart_file = f"timeline-{self.timeline}.log", f"timeline-{self.timeline}.png"
        log = combat_log.document(self).encode()
        taken = files.occupied(folder, (log_file, chart_file))
        if taken and not overwrite and not files.holds(folder / log_file, log):
            raise files.refusal(folder / taken[0], "already exists, and differs from this trace")
        with style.defaults():
            chart = style.png(trace_chart.draw(self, style.new_figure))
        files.write_all(folder, {log_file: log, chart_file: chart})
        return folder

    def __repr__(self) -> str:
        return f"<Trace {combat_log.heading(self)}>"
