"""A rotation scenario, checked and packed: what its own jobs, sweeps and comparisons all run."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..kernels.skirmish import vocabulary as s
from ..reports.common.provenance import Provenance
from ..reports.rotation.data import METRICS, main_metric
from ..scenarios.game.documents import Document
from ..scenarios.inputs.notes import texts
from ..scenarios.rotations.setup import HERO, Setup, resolve
from ..scenarios.skirmish.names import AbilityName, raid_buff
from ..scenarios.skirmish.packing import PackedSkirmish
from .engine import OnBatch
from .provenance import versions
from .sample import Sample
from .skirmish_model import Skirmish

if TYPE_CHECKING:
    from ..kernels.skirmish.batches import Batch

_UNIT_S_PER_BATCH = 20_000  # About a tenth of a second, so that Ctrl-C is soon heard.


@dataclass(frozen=True)
class RotationModel:
    setup: Setup

    @property
    def packed(self) -> PackedSkirmish:
        return self.setup.packed

    @property
    def metrics(self) -> tuple[str, ...]:
        main = self.setup.scenario.metric or main_metric(self.setup.player.profile.role)
        return (main, *(metric for metric in METRICS if metric != main))

    @property
    def provenance(self) -> Provenance:
        setup = self.setup
        return Provenance(
            name=setup.name,
            scenario=setup.scenario.document(),
            seed=setup.scenario.seed,
            versions=versions(setup.game),
            facts=setup.facts,
            notes=texts(setup.notes),
            resource=setup.player.character.resource or "",
        )

    @functools.cached_property
    def _names(self) -> list[AbilityName]:
        return list(map(AbilityName.parse, self.setup.packed.abilities))

    @functools.cached_property
    def counted(self) -> dict[str, list[int]]:
        """By the name that results give it, the kernel's rows for each ability. A summon's copies share theirs."""
        setup = self.setup
        own_units = setup.own_units
        # An ability of the player's own may be named like a raid buff.
        from_raid = set(map(raid_buff, setup.roster.covered)) - setup.player.character.abilities.keys()
        rows: dict[str, list[int]] = {}
        for index, (name, row) in enumerate(zip(self._names, setup.packed.tables["abilities"], strict=True)):
            if row.unit in own_units and row.tally == index and name.ability and name.ability not in from_raid:
                character = setup.roster.members[row.unit].character
                prefix = "" if row.unit == HERO else f"{character.name}."
                rows.setdefault(prefix + character.result_names.get(name.ability, name.ability), []).append(index)
        return rows

    @functools.cached_property
    def skirmish(self) -> Skirmish:
        packed = self.setup.packed
        size = max(int(_UNIT_S_PER_BATCH / (len(packed.units) * max(self.setup.length_s, 60))), 1)
        return Skirmish(packed, batch_size=size, content_key="abilities", length_key="fight.length_s")

    @functools.cached_property
    def _damaging(self) -> dict[str, list[int]]:
        return {name: rows for name, rows in self.counted.items() if self.skirmish.damaging_rows.intersection(rows)}

    @property
    def notes(self) -> list[str]:
        return self.provenance.notes

    def warm_up(self) -> None:
        self.skirmish.warm_up()

    def logged(self, timeline: int) -> Batch:
        return self.skirmish.logged(self.setup.scenario.seed, timeline, "timeline")

    def sample(self, seed: int, first: int, count: int, threads: int = 1, on_batch: OnBatch | None = None) -> Sample:
        """Timelines `first` onwards. After each batch, `on_batch` is told how many are done."""
        columns: dict[str, NDArray[np.float64]] = {}
        tallies = np.zeros((len(self.setup.packed.abilities), len(s.TALLIES)))
        done = 0
        for batch in self.skirmish.batches(seed, first, count, threads):
            tallies += batch.tallies
            span = slice(done, done + len(batch.matches))
            for name, values in self._columns(batch).items():
                columns.setdefault(name, np.empty(count))[span] = values
            done = span.stop
            if on_batch:
                on_batch(done)

        def abilities() -> dict[str, dict[str, float]]:
            is_part = [bool(name.part) for name in self._names]
            tallies[is_part, s.CASTS] = 0  # What a trigger of Revenge's does is no cast of Revenge.
            means = {name: tallies[rows].sum(axis=0) / count for name, rows in self.counted.items()}
            return {name: dict(zip(s.TALLIES, row.tolist(), strict=True)) for name, row in means.items() if row.any()}

        return Sample(columns, abilities)

    def _columns(self, batch: Batch) -> dict[str, NDArray[np.float64]]:
        """A batch's value of each column. Rates are over the whole fight, so a death or a wipe lowers them."""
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
