"""What `petbalance.rotation` and `petbalance.gate` return."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..files import StorageError
from ..provenance import Provenance
from . import charts, frames, storage, wording
from .log import FightLog

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class _Outcome:
    provenance: Provenance
    simulate_s: float
    _about: dict[str, Any]

    def save(self: Any, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the Parquet file, the charts and `report.html`. Other results are replaced only with `overwrite`."""
        return storage.save(self, Path(folder), overwrite)

    def _dict(self, **own: Any) -> dict[str, Any]:
        source = self.provenance
        return {"name": source.name, "seed": source.seed, "simulate_s": self.simulate_s, **own, "notes": source.notes}

    def __repr__(self: Any) -> str:
        return f"<{type(self).__name__} {self.provenance.name!r}: {wording.summary(self).headline}>"

    def _repr_html_(self: Any) -> str:
        from ..page import render

        return render("rotation_card.html", provenance=self.provenance, summary=wording.summary(self))


class _Charted(_Outcome):
    def plot(self: Any, chart: str | None = None, ax: Axes | None = None) -> Axes:
        """Draw a chart, named as its file is without `.png`, on `ax` or a new figure. The default is the main one."""
        for picture in (pictures := charts.of(self)):
            if chart is None or picture.file == f"{chart}.png":
                return picture.plot(ax)
        names = ", ".join(picture.file.removesuffix(".png") for picture in pictures)
        raise ValueError(f"There is no chart {chart!r}. Choose from {names}.")


@dataclass(frozen=True, eq=False, repr=False)
class RotationResult(_Charted):
    """Many fights of one specialization. docs/rotations.md describes every column."""

    timelines: pd.DataFrame
    abilities: pd.DataFrame  # Means per timeline.
    priority: pd.DataFrame  # The list as it is played, after the shared rules.
    talents: pd.DataFrame
    audit: pd.DataFrame  # These two are empty unless the audit was asked for.
    idle: pd.DataFrame
    _replay: Callable[[int], FightLog] | None = None

    def log(self, timeline: int = 0) -> FightLog:
        """Replay one timeline, and return its log."""
        if self._replay is None:
            raise StorageError("A stored result holds no logs. Run its `provenance.scenario` again to replay a fight.")
        return self._replay(timeline)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        gaps = self.talents[self.talents["not_modelled"] != ""]
        return self._dict(
            **{key: self._about[key] for key in ("spec", "role", "readiness", "encounter")},
            timelines=len(self.timelines),
            **{metric: frames.statistics(self.timelines[metric].to_numpy()) for metric in frames.METRICS},
            abilities=self.abilities.to_dict("index"),
            unmodelled_talents=dict(zip(gaps["talent"], gaps["not_modelled"], strict=True)),
            audit=frames.records(self.audit),
            idle=frames.records(self.idle),
        )


@dataclass(frozen=True, eq=False, repr=False)
class SpecsResult(_Charted):
    """Several specializations side by side."""

    specs: pd.DataFrame  # A row for each.

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._dict(specs=frames.records(self.specs))


@dataclass(frozen=True, eq=False, repr=False)
class GateResult(_Outcome):
    """The readiness gate's verdicts."""

    checks: pd.DataFrame  # A row for each spec, level and check.

    @property
    def passed(self) -> bool:
        """Whether every check did."""
        return bool(self.checks["passed"].all())

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return self._dict(passed=self.passed, checks=frames.records(self.checks))


AnyResult = RotationResult | SpecsResult | GateResult
