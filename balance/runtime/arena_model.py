"""An arena config, checked and packed: what the arena's own jobs, sweeps and comparisons all run."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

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
from .provenance import unused_server_notes, versions
from .sample import Sample
from .skirmish_model import Skirmish

_STEPS_PER_BATCH = 2_000_000  # A few tenths of a second at the worst, so that Ctrl-C is soon heard.
_LARGEST_BATCH = 128


class CountedAbility(NamedTuple):
    """An ability that has tallies of its own, as its ticks and other parts have not."""

    user: lineup.Combatant
    name: str


@dataclass(frozen=True)
class ArenaModel:
    arena: config.Arena
    skips: bool = True  # Whether the kernel passes over steps in which nothing can happen. It changes no result.

    @functools.cached_property
    def packed(self) -> PackedSkirmish:
        return pack(lineup.skirmish(self.arena, self.skips))

    @functools.cached_property
    def roster(self) -> list[lineup.Combatant]:
        return lineup.roster(self.arena)

    @functools.cached_property
    def counted(self) -> dict[int, CountedAbility]:
        """The abilities that results list, by their row in the plan."""
        return {
            index: CountedAbility(user=self.roster[row.unit], name=self.packed.abilities[index])
            for index, row in enumerate(self.packed.tables["abilities"])
            if row.tally == index
        }

    @functools.cached_property
    def skirmish(self) -> Skirmish:
        rules = self.packed.settings.rules
        steps = (rules.gates_ms + rules.limit_ms) * rules.steps_per_s // 1000 + 1
        size = min(max(_STEPS_PER_BATCH // steps, 1), _LARGEST_BATCH)
        return Skirmish(self.packed, batch_size=size, content_key="tuning", length_key="max_duration_secs")

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.arena.config.metric or "team1_win", "team1_win", "team2_win", "draw")))

    @property
    def provenance(self) -> Provenance:
        arena = self.arena
        return Provenance(
            name=arena.name,
            scenario=arena.document(),
            seed=arena.config.random_seed,
            versions=versions(arena.game),
            facts={"Team 1": self.line_up(1), "Team 2": self.line_up(2), **shared_facts(arena)},
            notes=[*texts([*self._unused_tuning, *arena.notes]), *unused_server_notes(arena.game)],
            resource="",
        )

    def line_up(self, team: int) -> str:
        """Who is on team 1 or 2, such as "Warlock, Priest, Felhunter"."""
        return ", ".join(unit.label for unit in self.roster if unit.team == team)

    @functools.cached_property
    def _unused_tuning(self) -> list[Note]:
        return unused_tuning_notes(TunedMatch(self.arena))

    @property
    def notes(self) -> list[str]:
        return self.provenance.notes

    def warm_up(self) -> None:
        self.skirmish.warm_up()

    def sample(self, seed: int, first: int, count: int, threads: int = 1, on_batch: OnBatch | None = None) -> Sample:
        names = {row: f"{snake(ability.user.name)}.{ability.name}" for row, ability in self.counted.items()}
        damaging = [row for row in names if row in self.skirmish.damaging_rows]
        matches, damage = [], []
        tallies = np.zeros((len(self.packed.abilities), len(s.TALLIES)))
        for batch in self.skirmish.batches(seed, first, count, threads):
            matches.append(batch.matches)
            damage.append(batch.damage[:, damaging])
            tallies += batch.tallies
            if on_batch:
                on_batch(sum(map(len, matches)))
        columns = outcomes(np.concatenate(matches))
        for row, amounts in zip(damaging, np.concatenate(damage).T, strict=True):
            columns[f"damage.{names[row]}"] = amounts

        def abilities() -> dict[str, dict[str, float]]:
            means = (tallies / count).tolist()
            return {name: dict(zip(s.TALLIES, means[row], strict=True)) for row, name in names.items()}

        return Sample(columns, abilities)

    def without_pets(self, number: int) -> ArenaModel:
        """The same matches with that team's pets left out. An order to attack one of them lapses."""
        return ArenaModel(config.without_pets(self.arena, number))


def shared_facts(arena: config.Arena) -> dict[str, str]:
    """The lines about a config that hold whatever the teams."""
    facts = {"Time limit": f"{arena.config.max_duration_secs:g} s"}
    if arena.config.tuning:
        facts["Tuning"] = ", ".join(f"{key} = {value:g}" for key, value in arena.config.tuning.items())
    return facts


def outcomes(matches: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    """From the kernel's MATCH_RESULTS, each match's length, and 1 or 0 for each way that it can end."""
    winner, length_ms, _ = matches.T
    rates = {"team1_win": winner == 0, "team2_win": winner == 1, "draw": winner == s.DRAW}
    return {name: flags.astype(np.float64) for name, flags in rates.items()} | {"length_s": length_ms / 1000}


def prepare(document: Document, overrides: Mapping[str, Any] | None = None) -> ArenaModel:
    return ArenaModel(config.check(document, overrides))
