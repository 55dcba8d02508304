"""An arena config, checked and packed: what the arena's own jobs, sweeps and comparisons all run."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels.skirmish import vocabulary as s
from ..reports.common.provenance import Provenance
from ..scenarios.arena import config, lineup
from ..scenarios.arena.tuned_match import TunedMatch
from ..scenarios.game.documents import Document
from ..scenarios.inputs.names import snake
from ..scenarios.inputs.notes import Note, texts
from ..scenarios.inputs.unused_tuning import unused_tuning_notes
from ..scenarios.skirmish.packing import PackedSkirmish, pack
from .engine import OnBatch
from .models import Sample
from .provenance import versions
from .skirmish_model import Skirmish

_STEPS_PER_BATCH = 2_000_000  # A few tenths of a second at the worst, so that Ctrl-C is soon heard.
_LARGEST_BATCH = 128


@dataclass(frozen=True)
class ArenaModel:
    arena: config.Arena
    skips: bool = True

    @functools.cached_property
    def packed(self) -> PackedSkirmish:
        return pack(lineup.skirmish(self.arena, self.skips))

    @functools.cached_property
    def roster(self) -> list[lineup.Combatant]:
        return lineup.roster(self.arena)

    @functools.cached_property
    def counted(self) -> dict[int, tuple[lineup.Combatant, str]]:
        """The rows that have tallies of their own: whose each is, and its name."""
        rows = enumerate(self.packed.tables["abilities"])
        return {at: (self.roster[row.unit], self.packed.abilities[at]) for at, row in rows if row.tally == at}

    @functools.cached_property
    def skirmish(self) -> Skirmish:
        rules = self.packed.settings.rules
        steps = (rules.gates_ms + rules.limit_ms) * rules.steps_per_s // 1000 + 1
        size = min(max(_STEPS_PER_BATCH // steps, 1), _LARGEST_BATCH)
        return Skirmish(self.packed, size, "tuning", "max_duration_secs")

    @property
    def metrics(self) -> tuple[str, ...]:
        return ("team1_win", "team2_win", "draw")

    @property
    def provenance(self) -> Provenance:
        arena, asked = self.arena, self.arena.config
        facts = {f"Team {number}": ", ".join(me.label for me in self.roster if me.team == number) for number in (1, 2)}
        facts["Time limit"] = f"{asked.max_duration_secs:g} s"
        if asked.tuning:
            facts["Tuning"] = ", ".join(f"{key} = {value:g}" for key, value in asked.tuning.items())
        notes = texts([*self._unused_tuning, *arena.notes])
        return Provenance(arena.name, arena.document(), asked.random_seed, versions(arena.game), facts, notes, "")

    @functools.cached_property
    def _unused_tuning(self) -> list[Note]:
        return unused_tuning_notes(TunedMatch(self.arena))

    @property
    def notes(self) -> list[str]:
        return self.provenance.notes

    def warm_up(self) -> None:
        self.skirmish.warm_up()

    def sample(self, seed: int, first: int, count: int, threads: int = 1, on_batch: OnBatch | None = None) -> Sample:
        names = {at: f"{snake(me.name)}.{name}" for at, (me, name) in self.counted.items()}
        hurting = [at for at in names if at in self.skirmish.damaging_rows]
        matches, damage, tallies = [], [], np.zeros((len(self.packed.abilities), len(s.TALLIES)))
        for batch in self.skirmish.batches(seed, first, count, threads):
            matches.append(batch.matches)
            damage.append(batch.damage[:, hurting])
            tallies += batch.tallies
            if on_batch:
                on_batch(sum(map(len, matches)))
        columns = outcomes(np.concatenate(matches))
        columns |= {f"damage.{names[at]}": sums for at, sums in zip(hurting, np.concatenate(damage).T, strict=True)}

        def abilities() -> dict[str, dict[str, float]]:
            return {
                name: dict(zip(s.TALLIES, (tallies[at] / count).tolist(), strict=True)) for at, name in names.items()
            }

        return Sample(columns, abilities)

    def without_pets(self, number: int) -> ArenaModel:
        """The same matches with that team's pets left out. An order to attack one of them lapses."""
        return ArenaModel(config.without_pets(self.arena, number))


def outcomes(matches: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    winner, length_ms, _ = matches.T
    rates = {"team1_win": winner == 0, "team2_win": winner == 1, "draw": winner == s.DRAW}
    return {name: flags.astype(np.float64) for name, flags in rates.items()} | {"length_s": length_ms / 1000}


def prepare(document: Document, overrides: Mapping[str, Any] | None = None) -> ArenaModel:
    return ArenaModel(config.check(document, overrides))
