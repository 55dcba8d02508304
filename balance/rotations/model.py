"""A rotation scenario, checked and packed: what its own jobs, sweeps and comparisons all run."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import engine, running
from ..kernels.skirmish import vocabulary as s
from ..models import Sample
from ..reports.provenance import Provenance
from ..reports.rotations.frames import METRICS, main_metric
from ..scenarios.classes.encounter import HERO, Setup, resolve
from ..scenarios.errors import ScenarioError
from ..scenarios.loading import Document

if TYPE_CHECKING:
    from ..kernels.skirmish.batches import Batch

MOST_EVENTS = 400_000

_UNIT_S_PER_BATCH = 20_000  # About a tenth of a second, so that Ctrl-C is soon heard.


@dataclass(frozen=True)
class RotationModel:
    setup: Setup

    @property
    def metrics(self) -> tuple[str, ...]:
        main = main_metric(self.setup.player.profile.role)
        return (main, *(metric for metric in METRICS if metric != main))

    @property
    def provenance(self) -> Provenance:
        setup, versions = self.setup, dict(running.versions())
        resource = setup.player.character.resource or ""
        scenario = setup.scenario
        return Provenance(setup.name, scenario.document(), scenario.seed, versions, setup.facts, setup.notes, resource)

    @functools.cached_property
    def counted(self) -> dict[str, list[int]]:
        """By the name that results give it, the kernel's rows for each ability. A summon's copies share theirs."""
        packed, members, own = self.setup.packed, self.setup.stage.members, self.setup.own_units
        rows: dict[str, list[int]] = {}
        for index, (name, row) in enumerate(zip(packed.abilities, packed.tables["abilities"], strict=True)):
            if row.unit in own and row.tally == index and not name.startswith(("~", "raid_")):
                prefix = "" if row.unit == HERO else f"{members[row.unit].character.name}."
                rows.setdefault(prefix + name.partition("~")[0], []).append(index)
        return rows

    @functools.cached_property
    def _damaging(self) -> dict[str, list[int]]:
        tables = self.setup.packed.tables
        hurting = {
            row.tally
            for row in tables["abilities"]
            if any(effect.action == s.DAMAGE for effect in tables["effects"][row.first_effect : row.end_effect])
        }
        return {name: rows for name, rows in self.counted.items() if hurting.intersection(rows)}

    @functools.cached_property
    def _plan(self) -> NDArray[Any]:
        from ..kernels.skirmish.batches import make_plan

        packed = self.setup.packed
        return make_plan(packed.settings, packed.tables, packed.outfits)

    @property
    def notes(self) -> list[str]:
        return self.provenance.notes

    def warm_up(self) -> None:
        self.batch(0, 0, 0)

    def batch(self, seed: int, first: int, count: int, log_capacity: int = 0) -> Batch:
        from ..kernels.skirmish.batches import run_batch

        batch = run_batch(self._plan, seed, first, count, log_capacity)
        if batch.matches[:, s.MATCH_RESULTS.index("dropped")].any():
            limits = f"{s.MAX_BORNE} auras on a unit or {s.MAX_QUEUED} effects at once"
            raise ScenarioError("abilities", f"lead to over {limits}; use shorter durations or longer cooldowns.")
        return batch

    def logged(self, timeline: int) -> Batch:
        batch = self.batch(self.setup.scenario.seed, timeline, 1, MOST_EVENTS)
        if len(batch.log) == MOST_EVENTS:
            raise ScenarioError("fight.length_s", f"makes a log of over {MOST_EVENTS:,} events; shorten the fight.")
        return batch

    def sample(
        self, seed: int, first: int, count: int, threads: int = 1, advance: Callable[[int], None] | None = None
    ) -> Sample:
        # Batches depend on the scenario alone, so that sums are taken in one order whatever the threads.
        size = max(int(_UNIT_S_PER_BATCH / (len(self.setup.packed.units) * max(self.setup.length_s, 60))), 1)
        starts, end = range(first, first + count, size), first + count
        threads = max(min(threads, len(starts)), 1)
        batches = engine.in_order(lambda at: self.batch(seed, at, min(size, end - at)), starts, threads)
        columns: dict[str, NDArray[np.float64]] = {}
        tallies = np.zeros((len(self.setup.packed.abilities), len(s.TALLIES)))
        for start, batch in zip(starts, batches, strict=True):
            tallies += batch.tallies
            for name, values in self._columns(batch).items():
                columns.setdefault(name, np.empty(count))[start - first :][: len(values)] = values
            if advance:
                advance(min(start + size, end) - first)

        def abilities() -> dict[str, dict[str, float]]:
            reactions = ["~" in name for name in self.setup.packed.abilities]
            tallies[reactions, s.CASTS] = 0  # What a trigger of Revenge's does is no cast of Revenge.
            means = {name: tallies[rows].sum(axis=0) / count for name, rows in self.counted.items()}
            return {name: dict(zip(s.TALLIES, row.tolist(), strict=True)) for name, row in means.items() if row.any()}

        return Sample(columns, abilities)

    def _columns(self, batch: Batch) -> dict[str, NDArray[np.float64]]:
        """Rates are over the whole fight, so a death or a wipe lowers them."""
        setup = self.setup

        def total(units: list[int], *results: str) -> NDArray[np.float64]:
            summed: NDArray[np.float64] = batch.units[:, units][:, :, list(map(s.UNIT_RESULTS.index, results))]
            return summed.sum(axis=(1, 2))

        sums = {
            "total_dps": total(setup.own_units, "damage"),
            "pet_dps": total(setup.own_units[1:], "damage"),
            "hps": total(setup.own_units, "healing", "shielding"),
            "threat_per_s": total([HERO], "threat"),
            "damage_taken_per_s": total([HERO], "damage_taken"),
        }
        return {
            **{name: amounts / setup.length_s for name, amounts in sums.items()},
            "deaths": total(setup.party_units, "deaths"),
            "length_s": np.full(len(batch.matches), setup.length_s),
            **{f"damage.{name}": batch.damage[:, rows].sum(axis=1) for name, rows in self._damaging.items()},
        }


def prepare(document: Document, overrides: Mapping[str, Any] | None = None) -> RotationModel:
    return RotationModel(resolve(document, overrides))
