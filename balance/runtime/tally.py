"""Gathers the kernel's batches into the frames of a Result, giving rows their names."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..kernels import vocabulary as v
from ..reports.common.provenance import Provenance
from ..reports.common.statistics import Moments
from ..reports.run.result import Result
from ..reports.run.spool import timeline_frame
from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.pets.world import Labels
from ..scenarios.timeline.builder import Packed

if TYPE_CHECKING:
    import pandas as pd

    from ..kernels.timeline import Batch

BAND_TIMELINES = 10_000  # Percentiles over time come from this many; every other figure from all.
MOST_KEPT_BYTES = 4 * 2**30
COUNTS = ("casts", "hits", "crits", "glances", "blocks", "misses", "dodges", "parries", "ticks")


def _grouped(names: dict[int, str]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for index, name in names.items():
        groups.setdefault(name, []).append(index)
    return groups


class RunTally:
    def __init__(self, packed: Packed, labels: Labels, source: str, timelines: int, banded: int = 0) -> None:
        settings, rows = packed.settings, packed.tables["abilities"]
        self._rows, self._labels, self._source, self.count = rows, labels, source, 0
        self._abilities = _grouped(labels.abilities)
        self._owners = {name for name, group in self._abilities.items() if group[0] in labels.owner_rows}
        self._attacks = {
            name: group
            for name, group in self._abilities.items()
            if rows[group[0]].is_pet_damage or (name in self._owners and any(rows[index].has_hit for index in group))
        }
        # The abilities whose damage each column adds up. DPS is then divided by the fight's length.
        pets = [index for index, row in enumerate(rows) if row.is_pet_damage]
        rates = {"pet_dps": pets}
        if owners := sorted(labels.owner_rows):
            rates |= {"owner_dps": owners, "total_dps": pets + owners}
        amounts = {f"damage.{name}": group for name, group in self._attacks.items()}
        if blows := [index for index, row in enumerate(rows) if row.victim_health != v.NONE]:
            amounts["damage_taken"] = blows
        self._columns = [*rates, "length_s", "resource_wasted", "starved_s", *amounts]
        self._sums = [(self._columns.index(name), group) for name, group in (rates | amounts).items()]
        self._rates = len(rates)
        self._ticked = dict.fromkeys(labels.tick_rows, 0.0)  # Damage of the rows that are a hunter's ticks.
        if (most := MOST_KEPT_BYTES // (8 * len(self._columns) + 8)) < timelines:
            raise ScenarioError(
                "timelines", f"would need over 4 GB to keep; ask for at most {most:,}, or use `petbalance run`.", source
            )
        self._kept = np.empty((len(self._columns), timelines))
        self._edges_s = np.append(np.arange(0, settings.longest_ms, settings.sample_ms), settings.longest_ms) / 1000
        self._band = np.empty((len(self._edges_s) - 1, min(timelines, banded)), np.float32)
        self._window_sums = np.zeros((2, len(self._band)))  # Damage, and timelines that filled the window.
        self._tallies: NDArray[np.float64] | None = None
        self._uptime_ms = np.zeros(settings.auras)

    def add(self, batch: Batch) -> None:
        start, self.count = self.count, self.count + len(batch.length_ms)
        self._add(batch, start, self._kept[:, start : self.count])

    def _add(self, batch: Batch, start: int, kept: NDArray[np.float64]) -> None:
        """Fills `kept` with the batch's rows, by column and timeline."""
        for row, group in self._sums:
            kept[row] = batch.damage[group[0]] if len(group) == 1 else batch.damage[group].sum(axis=0)
        kept[self._rates : self._rates + 3] = batch.length_ms / 1000, batch.wasted, batch.starved_ms / 1000
        kept[: self._rates] /= kept[self._rates]
        for index in self._ticked:
            self._ticked[index] += batch.damage[index].sum()
        if not np.isfinite(kept[: self._rates]).all():
            raise ScenarioError("", "deals more damage than can be counted; lower its bonuses.", self._source)
        if (band := self._band[:, start : self.count]).size:
            band[:] = batch.window_damage[:, : band.shape[1]]
        self._window_sums += batch.window_sums
        self._tallies = batch.tallies if self._tallies is None else self._tallies + batch.tallies
        self._uptime_ms += batch.uptime_ms

    def _column(self, name: str) -> NDArray[np.float64]:
        return self._kept[self._columns.index(name), : self.count]

    def moments(self, name: str) -> Moments:
        return Moments.of(self._column(name))

    def _mean(self, name: str) -> float:
        return float(self._column(name).mean())

    def _mean_per_s(self, name: str) -> float:
        return float((self._column(name) / self._column("length_s")).mean())

    def _mean_tally(self, name: str, group: list[int]) -> float:
        from ..kernels.timeline import TALLIES

        assert self._tallies is not None
        return float(self._tallies[TALLIES.index(name), group].sum()) / self.count

    def columns(self) -> dict[str, NDArray[np.float64]]:
        return dict(zip(self._columns, self._kept[:, : self.count], strict=True))

    def ability_means(self) -> dict[str, dict[str, float]]:
        """The hunter's too, if it is simulated."""
        rows = {}
        for name, group in self._abilities.items():
            hurts = name in self._attacks
            ticks, uses = ([index for index in group if (index in self._ticked) == tick] for tick in (True, False))
            rows[name] = {count: self._mean_tally(count, uses) for count in COUNTS} | {
                "damage": self._mean(f"damage.{name}") if hurts else 0.0,
                "tick_damage": self._mean_tally("tick_damage", group),
                "absorbed": self._mean_tally("absorbed", group),
                "dps": self._mean_per_s(f"damage.{name}") if hurts else 0.0,
            }
            for index in ticks:
                rows[name]["ticks"] += self._mean_tally("hits", [index]) + self._mean_tally("crits", [index])
                rows[name]["tick_damage"] += float(self._ticked[index]) / self.count
        return rows

    def result(self, provenance: Provenance, simulate_s: float) -> Result:
        timelines = timeline_frame(self._kept[:, : self.count], self._columns)
        frames = timelines, self._ability_frame(owners=False), self._aura_frame(), self._window_frame()
        owners = self._ability_frame(owners=True) if self._labels.owner_rows else None
        return Result(*frames, provenance, simulate_s, owners)

    def _ability_frame(self, owners: bool) -> pd.DataFrame:
        import pandas as pd

        rows = {name: row for name, row in self.ability_means().items() if (name in self._owners) == owners}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("ability")

    def _aura_frame(self) -> pd.DataFrame:
        import pandas as pd

        uptime_ms = {
            name: self._mean_tally("dot_uptime_ms", group)
            for name, group in self._attacks.items()
            if self._rows[group[0]].dot.ticks
        }
        for name, group in _grouped(self._labels.auras).items():
            uptime_ms[name] = self._uptime_ms[group].mean() / self.count
        uptime_s = pd.Series(uptime_ms, pd.Index(list(uptime_ms), dtype=str, name="aura"), float) / 1000
        return pd.DataFrame({"uptime_s": uptime_s, "uptime_pct": 100 * uptime_s / self._mean("length_s")})

    def _window_frame(self) -> pd.DataFrame:
        import pandas as pd

        band = np.sort(self._band[:, : self.count], axis=1)  # Fights that had ended sort last.
        filled = np.count_nonzero(~np.isnan(band), axis=1)
        windows = np.flatnonzero(filled)
        damage, fights = self._window_sums[:, windows]
        start_s, end_s = self._edges_s[windows], self._edges_s[windows + 1]
        columns = {"start_s": start_s, "end_s": end_s, "mean": damage / fights / (end_s - start_s)}
        for rank in (5, 50, 95):
            columns[f"p{rank}"] = band[windows, (filled[windows] - 1) * rank // 100] / (end_s - start_s)
        return pd.DataFrame(columns)
