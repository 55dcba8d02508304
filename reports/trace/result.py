"""One timeline, event by event."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..common import style
from ..common.base import Saved
from ..common.files import Content
from ..common.frames import records
from ..common.overwrite import Claim, identity_of
from ..common.provenance import Provenance, attributed
from . import charts, views

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure
    from rich.console import Console


@dataclass(frozen=True, eq=False, repr=False)
class Trace(Saved):
    """The events of one timeline, in order. docs/results.md describes their columns."""

    timeline: int
    pet_dps: float
    length_s: float
    events: pd.DataFrame
    provenance: Provenance

    def log(self) -> str:
        """Return the combat log, a line an event."""
        return "\n".join(line.text for line in views.lines(self))

    def to_dict(self) -> dict[str, Any]:
        """Return the trace as JSON-able values, with None where the frame has NaN."""
        figures = {"timeline": int(self.timeline), "pet_dps": float(self.pet_dps), "length_s": float(self.length_s)}
        return attributed({**figures, "events": records(self.events)}, self.provenance)

    def plot(self) -> Figure:
        """Draw attacks by outcome, auras and the resource against time, on a new pyplot figure."""
        return charts.draw(self, style.notebook_figure)

    def _print(self, console: Console) -> None:
        from ..common.terminal import print_trace

        print_trace(self, console)

    def _claim(self) -> Claim:
        return claim(self.provenance, self.timeline)

    def _contents(self) -> Mapping[str, Content]:
        with style.defaults():
            chart = style.png(charts.draw(self, style.new_figure))
        return dict(zip(self._claim().names, (chart, views.document(self).encode()), strict=True))

    def __repr__(self) -> str:
        return f"<Trace {views.heading(self)}>"


def claim(provenance: Provenance, timeline: int) -> Claim:
    """A timeline is the same however many are run."""
    names = [f"timeline-{timeline}.{suffix}" for suffix in ("png", "log")]
    return Claim("trace", names, identity_of(provenance) | {"sample size": None})


def claim_on_any(provenance: Provenance, folder: Path) -> Claim:
    """For a timeline whose number is still to be found, and may be that of any trace in the folder."""
    names = [path.name for suffix in ("png", "log") for path in sorted(folder.glob(f"timeline-*.{suffix}"))]
    return claim(provenance, 0)._replace(names=names)
