"""Gathers the kernel's batches into the frames of a Result, giving rows their names."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import vocabulary as v
from ..reports.common.lazy_frames import UnbuiltFrame
from ..reports.common.provenance import Provenance
from ..reports.common.statistics import Estimate, Moments
from ..reports.run.data import COUNTS, Replays, timeline_frame
from ..reports.run.result import Result
from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.timeline.plan import Labels, Packed
from . import luck
from .controlled_means import ControlledMeans
from .measures import Measures

if TYPE_CHECKING:
    from ..kernels.timeline import Batch

BAND_TIMELINES = 10_000  # Percentiles over time come from this many; every other figure from all.
MOST_KEPT_BYTES = 4 * 2**30

Groups = dict[str, list[int]]  # Rows of one of the plan's tables, by the name under which they are reported.


def _grouped(names: dict[int, str]) -> Groups:
    groups: Groups = {}
    for index, name in names.items():
        groups.setdefault(name, []).append(index)
    return groups


class RunTally:
    """Keeps a row for each of `timelines`, and the damage in each window for the first `banded` of them."""

    def __init__(self, packed: Packed, labels: Labels, source: str, timelines: int, banded: int = 0) -> None:
        self.count = 0  # Timelines so far.
        self._packed = packed
        self._rows = packed.tables["abilities"]
        self._labels = labels
        self._source = source
        self._abilities = _grouped(labels.abilities)
        self._owner_abilities = {name for name, group in self._abilities.items() if group[0] in labels.owner_rows}
        self._attacks = {name: group for name, group in self._abilities.items() if self._is_attack(name, group)}

        rates = self._rate_columns()
        amounts = self._amount_columns()
        self._measures = Measures(packed, labels, self._attacks, source)
        self._columns = [*rates, "length_s", "resource_wasted", "starved_s", *amounts, *self._measures.columns]
        self._length_column = len(rates)
        self._summed_columns = [(self._columns.index(name), group) for name, group in (rates | amounts).items()]
        self._check_fits_memory(timelines)
        self._kept = np.empty((len(self._columns), timelines))

        settings = packed.settings
        self._edges_s = np.append(np.arange(0, settings.longest_ms, settings.sample_ms), settings.longest_ms) / 1000
        windows = len(self._edges_s) - 1
        self._band = np.empty((windows, min(timelines, banded)), np.float32)
        self._window_sums = np.zeros((2, windows))  # Damage, and timelines that filled the window.
        self._owner_tick_damage = dict.fromkeys(labels.tick_rows, 0.0)  # A hunter's ticks are rows of their own.
        self._tallies: NDArray[np.float64] | None = None
        self._uptime_ms = np.zeros(settings.auras)
        self._controlled: ControlledMeans | None = None

    def control(self, timelines: int, watched: str) -> None:
        """Makes its means controlled ones. It must then be given so many timelines, with their luck."""
        per_second = [f"dps.{name}" for name in self._attacks]
        self._controlled = ControlledMeans([*self._columns, *per_second], timelines, watched, self._kept.shape[1])

    def _is_attack(self, name: str, group: list[int]) -> bool:
        if self._rows[group[0]].is_pet_damage:
            return True
        return name in self._owner_abilities and any(self._rows[index].has_hit for index in group)

    def _rate_columns(self) -> Groups:
        """The abilities whose damage each DPS column adds up, before it is divided by the fight's length."""
        pet_rows = [index for index, row in enumerate(self._rows) if row.is_pet_damage]
        owner_rows = sorted(self._labels.owner_rows)
        if not owner_rows:
            return {"pet_dps": pet_rows}
        return {"pet_dps": pet_rows, "owner_dps": owner_rows, "total_dps": pet_rows + owner_rows}

    def _amount_columns(self) -> Groups:
        """The abilities whose damage each other column of damage adds up."""
        amounts = {f"damage.{name}": group for name, group in self._attacks.items()}
        if incoming := [index for index, row in enumerate(self._rows) if row.victim_health != v.NONE]:
            amounts["damage_taken"] = incoming
        return amounts

    def _check_fits_memory(self, timelines: int) -> None:
        row_bytes = 8 * (len(self._columns) + 1)  # The timeline's number is one more column.
        most = MOST_KEPT_BYTES // row_bytes
        if timelines > most:
            cure = f"ask for at most {most:,}, or use stream=True or `petbalance run`."
            raise ScenarioError("timelines", f"would need over 4 GB to keep; {cure}", self._source)

    def add(self, batch: Batch) -> None:
        start = self.count
        self.count += len(batch.length_ms)
        self._fill_rows(batch, self._kept[:, start : self.count])
        self._add_to_totals(batch, start)
        self._add_to_controlled(batch, self._kept[:, start : self.count])

    def _fill_rows(self, batch: Batch, values: NDArray[np.float64]) -> None:
        """Fills `values` with the batch's rows, by column and timeline."""
        for column, group in self._summed_columns:
            values[column] = batch.damage[group[0]] if len(group) == 1 else batch.damage[group].sum(axis=0)
        length_s, wasted, starved_s = values[self._length_column : self._length_column + 3]
        length_s[:] = batch.length_ms / 1000
        wasted[:] = batch.wasted
        starved_s[:] = batch.starved_ms / 1000
        rates = values[: self._length_column]
        rates /= length_s
        if not np.isfinite(rates).all():
            raise ScenarioError("", "deals more damage than can be counted; lower its bonuses.", self._source)
        first_measure = len(self._columns) - len(self._measures.columns)
        for column, measured in enumerate(self._measures.values(batch), first_measure):
            values[column] = measured

    def _add_to_totals(self, batch: Batch, start: int) -> None:
        for index in self._owner_tick_damage:
            self._owner_tick_damage[index] += batch.damage[index].sum()
        band = self._band[:, start : self.count]
        if band.size:
            band[:] = batch.window_damage[:, : band.shape[1]]
        self._window_sums += batch.window_sums
        self._tallies = batch.tallies if self._tallies is None else self._tallies + batch.tallies
        self._uptime_ms += batch.uptime_ms

    def _add_to_controlled(self, batch: Batch, values: NDArray[np.float64]) -> None:
        if self._controlled:
            damage = values[[self._columns.index(f"damage.{name}") for name in self._attacks]]
            rows = np.vstack([values, damage / values[self._length_column]])
            self._controlled.add(rows, luck.per_planned_second(batch.luck, self._packed.settings))

    def for_mean(self, watched: str) -> NDArray[np.float64]:
        """The kept values that give a column's mean: controlled ones, if it is the column that `control` watches."""
        return self._controlled.watched_values if self._controlled else self._column(watched)

    def estimate(self, name: str) -> Estimate:
        """The mean of a column and its standard error, by the tally's estimator."""
        if self._controlled:
            return self._controlled.estimate(name)
        moments = self.moments(name)
        return Estimate(mean=moments.mean, stderr=moments.stderr)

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

    def timelines_for_rare_procs(self) -> int:
        """How many timelines it takes to be sure of having seen the rarest proc."""
        from ..kernels.timeline import TALLIES

        assert self._tallies is not None
        casts, crits = (self._tallies[TALLIES.index(name)] / self.count for name in ("casts", "crits"))
        return luck.timelines_for_rare_procs(self._packed, casts.tolist(), crits.tolist())

    def ability_means(self) -> dict[str, dict[str, float]]:
        """Each ability's means per timeline: the pet's, and the hunter's if that is simulated."""
        return {name: self._means_of(name, group) for name, group in self._abilities.items()}

    def _means_of(self, name: str, group: list[int]) -> dict[str, float]:
        use_rows = [index for index in group if index not in self._owner_tick_damage]
        tick_rows = [index for index in group if index in self._owner_tick_damage]
        is_attack = name in self._attacks
        means = {count: self._mean_tally(count, use_rows) for count in COUNTS}
        means["damage"] = self._mean(f"damage.{name}") if is_attack else 0.0
        means["tick_damage"] = self._mean_tally("tick_damage", group)
        means["absorbed"] = self._mean_tally("absorbed", group)
        means["dps"] = self._mean_per_s(f"damage.{name}") if is_attack else 0.0
        for index in tick_rows:
            means["ticks"] += self._mean_tally("hits", [index]) + self._mean_tally("crits", [index])
            means["tick_damage"] += float(self._owner_tick_damage[index]) / self.count
        if self._controlled and means["damage"]:
            damage = self.estimate(f"damage.{name}").mean
            means["tick_damage"] *= damage / means["damage"]  # It keeps its share.
            means |= {"damage": damage, "dps": self.estimate(f"dps.{name}").mean}
        return means

    def result(
        self, provenance: Provenance, simulate_s: float, reliable: bool, replay: Callable[[], Replays] | None
    ) -> Result:
        means = self.ability_means()
        pets = {name: row for name, row in means.items() if name not in self._owner_abilities}
        owners = {name: row for name, row in means.items() if name in self._owner_abilities}
        kept = self._kept[:, : self.count]
        frames: dict[str, Any] = {
            "timelines": UnbuiltFrame(self.columns(), builder=partial(timeline_frame, kept, self._columns)),
            "abilities": UnbuiltFrame.of_rows(pets, "ability"),
            "auras": self._aura_frame(),
            "over_time": self._window_frame(),
            "owner_abilities": UnbuiltFrame.of_rows(owners, "ability") if self._labels.owner_rows else None,
        }
        return Result(
            **frames,
            provenance=provenance,
            simulate_s=simulate_s,
            _controlled={name: self.estimate(name) for name in self._columns} if self._controlled else {},
            reliable=reliable,
            _replay=replay,
        )

    def _aura_frame(self) -> UnbuiltFrame:
        uptime_ms = {
            name: self._mean_tally("dot_uptime_ms", group)
            for name, group in self._attacks.items()
            if self._rows[group[0]].dot.ticks
        }
        for name, group in _grouped(self._labels.auras).items():
            uptime_ms[name] = self._uptime_ms[group].mean() / self.count
        uptime_s = np.array(list(uptime_ms.values()), dtype=float) / 1000
        columns = {"uptime_s": uptime_s, "uptime_pct": 100 * uptime_s / self._mean("length_s")}
        return UnbuiltFrame(columns, index=list(uptime_ms), index_name="aura")

    def _window_frame(self) -> UnbuiltFrame:
        band = np.sort(self._band[:, : self.count], axis=1)  # Fights that had ended sort last.
        filled = np.count_nonzero(~np.isnan(band), axis=1)
        windows = np.flatnonzero(filled)
        damage, fights = self._window_sums[:, windows]
        start_s = self._edges_s[windows]
        end_s = self._edges_s[windows + 1]
        columns = {"start_s": start_s, "end_s": end_s, "mean": damage / fights / (end_s - start_s)}
        for rank in (5, 50, 95):
            columns[f"p{rank}"] = band[windows, (filled[windows] - 1) * rank // 100] / (end_s - start_s)
        return UnbuiltFrame(columns)
