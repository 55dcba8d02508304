"""The arena's jobs: many matches of one config, and a matrix of compositions. Either can price the pets."""

from __future__ import annotations

import functools
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...kernels.skirmish import vocabulary as s
from ...reports.arena import data
from ...reports.arena.result import ArenaResult, MatrixResult
from ...reports.common.provenance import Provenance
from ...runtime import engine
from ...runtime.arena_model import ArenaModel, outcomes, prepare
from ...runtime.engine import Progress
from ...scenarios.arena import config, matrix
from ...scenarios.game.database import bundled
from ...scenarios.game.documents import Document, ScenarioLike, read_scenario
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.notes import Kind, Note, texts
from .logs import replay

if TYPE_CHECKING:
    import pandas as pd

Wins = NDArray[np.bool_]

_UNIT_COLUMNS = ("damage", "absorbed", "damage_taken", "healing", "interrupts", "dispels", "health", "max_health")
_ABILITY_COLUMNS = ("casts", "hits", "crits", "ticks", "damage", "absorbed", "healing", "interrupts", "dispels")


class _Counter:
    """Counts matches for a progress bar. Only the thread that gathers results uses it."""

    def __init__(self, progress: Progress | None) -> None:
        self._progress, self._done = progress, 0

    def add(self, matches: int) -> None:
        self._done += matches
        if self._progress:
            self._progress(self._done)


def _play(runs: Iterable[tuple[ArenaModel, int]], threads: int, counter: _Counter) -> Iterator[dict[str, NDArray[Any]]]:
    """The outcomes of each model under its seed. Their batches share one queue, which keeps every thread busy."""

    def tasks() -> Iterator[tuple[ArenaModel, int, range]]:
        for model, seed in runs:
            yield from (
                (model, seed, span) for span in engine.spans(0, model.arena.config.matches, model.skirmish.batch_size)
            )

    def work(task: tuple[ArenaModel, int, range]) -> tuple[NDArray[Any], bool]:
        model, seed, span = task
        return model.skirmish.batch(seed, span).matches, span.stop == model.arena.config.matches

    parts = []
    for matches, is_last in engine.in_order(work, tasks(), threads):
        parts.append(matches)
        counter.add(len(matches))
        if is_last:
            yield outcomes(np.concatenate(parts))
            parts.clear()


def _sides_with_pets(teams: tuple[config.Team, ...]) -> list[int]:
    return [number for number, team in enumerate(teams, 1) if any(member.pet for member in team.members)]


@dataclass(frozen=True)
class MatchupJob:
    model: ArenaModel
    pet_worth: bool

    @property
    def provenance(self) -> Provenance:
        return self.model.provenance

    @property
    def sides(self) -> list[int]:
        """The teams whose pets are priced."""
        return _sides_with_pets(self.model.arena.teams) if self.pet_worth else []

    @property
    def total(self) -> int:
        return self.model.arena.config.matches * (1 + len(self.sides))

    def run(self, threads: int, progress: Progress | None = None) -> ArenaResult:
        model, counter, asked = self.model, _Counter(progress), self.model.arena.config
        picked = [s.UNIT_RESULTS.index(name) for name in (*_UNIT_COLUMNS, "died_s")]
        matches = np.empty((asked.matches, len(s.MATCH_RESULTS)))
        units = np.empty((asked.matches, len(model.roster), len(picked)), np.float32)
        tallies, done = np.zeros((len(model.packed.abilities), len(s.TALLIES))), 0
        model.warm_up()
        started = time.perf_counter()
        for batch in model.skirmish.batches(asked.random_seed, 0, asked.matches, threads):
            span = slice(done, done := done + len(batch.matches))
            matches[span], units[span] = batch.matches, batch.units[:, :, picked]
            tallies += batch.tallies
            counter.add(len(batch.matches))
        simulate_s = time.perf_counter() - started
        results = outcomes(matches)
        roster = [
            {"unit": me.name, "team": me.team, "slot": me.slot, "kind": me.kind, "pet": me.is_pet}
            for me in model.roster
        ]
        unit_rows = data.unit_rows(roster, units, (*_UNIT_COLUMNS, "died_s"))
        petless = _play(((model.without_pets(side), asked.random_seed) for side in self.sides), threads, counter)
        pairs = {
            f"Team {side}": (results[f"team{side}_win"] > 0, without[f"team{side}_win"] > 0)
            for side, without in zip(self.sides, petless, strict=True)
        }
        return ArenaResult(
            data.match_rows(results, unit_rows),
            unit_rows,
            self._abilities(tallies / asked.matches),
            data.worth(pairs),
            self.provenance,
            simulate_s,
            functools.partial(replay, model),
        )

    def _abilities(self, means: NDArray[np.float64]) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(
            {"unit": me.name, "ability": name}
            | {column: means[at, s.TALLIES.index(column)] for column in _ABILITY_COLUMNS}
            for at, (me, name) in self.model.counted.items()
            if means[at, s.CASTS]
        )


@dataclass(frozen=True)
class MatrixJob:
    base: config.Arena
    teams: list[config.Team]
    pet_worth: bool

    @property
    def provenance(self) -> Provenance:
        own, size = ArenaModel(self.base).provenance, len(self.teams[0].members)
        facts = {"Teams": f"all {len(self.teams)} of {size}v{size}, in both side orders"}
        facts |= {label: line for label, line in own.facts.items() if not label.startswith("Team")}
        scenario = {key: value for key, value in own.scenario.items() if not key.startswith("team")}
        return replace(own, name=f"{size}v{size} matrix", scenario=scenario, facts=facts, notes=texts(self.base.notes))

    def _sides(self, teams: tuple[config.Team, config.Team]) -> list[int]:
        """Whose pets are priced. Like its win rate, a team's figure leaves out its mirror match."""
        return _sides_with_pets(teams) if self.pet_worth and teams[0] != teams[1] else []

    @property
    def total(self) -> int:
        return self.base.config.matches * sum(1 + len(self._sides(teams)) for teams, _ in self._cells())

    def _runs(self) -> Iterator[tuple[ArenaModel, int]]:
        for teams, seed in self._cells():
            model = ArenaModel(self.base._replace(teams=teams))
            yield from ((variant, seed) for variant in (model, *map(model.without_pets, self._sides(teams))))

    def _cells(self) -> Iterator[tuple[tuple[config.Team, config.Team], int]]:
        """Each has a seed of its own, so that cells are independent and can be pooled."""
        for cell, (one, two) in enumerate(product(self.teams, repeat=2)):
            yield (one, two), (self.base.config.random_seed + cell) % 2**64

    def run(self, threads: int, progress: Progress | None = None) -> MatrixResult:
        cells, paired = [], defaultdict[str, list[tuple[Wins, Wins]]](list)
        ArenaModel(self.base).warm_up()
        started, played = time.perf_counter(), _play(self._runs(), threads, _Counter(progress))
        for teams, seed in self._cells():
            whole = next(played)
            cells.append(data.cell(teams[0].label, teams[1].label, seed, whole))
            for side in self._sides(teams):
                paired[teams[side - 1].label].append(
                    (whole[f"team{side}_win"] > 0, next(played)[f"team{side}_win"] > 0)
                )
        pairs = {team: tuple(map(np.concatenate, zip(*wins, strict=True))) for team, wins in paired.items()}
        return MatrixResult(data.cells(cells), data.worth(pairs), self.provenance, time.perf_counter() - started)


def plan(
    source: ScenarioLike | None, size: object, overrides: Mapping[str, Any], pet_worth: bool
) -> MatchupJob | MatrixJob:
    """Raises ScenarioError for bad input, and simulates nothing."""
    document = Document({}, "", "", bundled()) if source is None else read_scenario(source, bundled())
    if size is not None:
        return MatrixJob(*matrix.compositions(document, overrides, matrix.team_size(size)), pet_worth)
    if source is None:
        cure = "name a JSON file or a preset such as felhunter-vs-mage, or give --matrix 2v2."
        raise ScenarioError("config", f"is missing; {cure}")
    job = MatchupJob(prepare(document, overrides), pet_worth)
    if "sweep" in document.data:
        job.model.arena.notes.append(
            Note(Kind.UNUSED, "The sweep table is not used here: run it with `petbalance sweep`.")
        )
    if pet_worth and not job.sides:
        raise ScenarioError("pet_worth", "needs a pet to leave out; put a Warlock on a team.", document.source)
    return job
