"""The arena's jobs: many matches of one config, and a matrix of compositions. Either can price the pets."""

from __future__ import annotations

import functools
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.skirmish import vocabulary as s
from ...reports.arena import data, storage
from ...reports.arena.result import ArenaResult, MatrixResult
from ...reports.common.overwrite import Claim
from ...reports.common.provenance import Provenance
from ...runtime import engine
from ...runtime.arena_model import ArenaModel, outcomes, shared_facts
from ...runtime.job import Context, Job
from ...runtime.provenance import unused_server_notes, versions
from ...scenarios.arena import config, matrix
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import Document, ScenarioLike, new_document, read_scenario
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.notes import UNUSED_SWEEP, texts
from ...scenarios.inputs.overrides import with_options
from .logs import replay

if TYPE_CHECKING:
    import pandas as pd

Teams = tuple[config.Team, config.Team]


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.arena`, and a match to log before the others are played."""

    config: ScenarioLike | None = None
    matches: int | None = None
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None
    matrix: int | str | None = None
    pet_worth: bool = False
    log_file: Path | None = None
    logged_match: int | None = None


def plan(request: Request, game: GameData) -> Job[ArenaResult | MatrixResult]:
    if request.config is None:
        document = new_document(data={}, source="", name="", game=game)
    else:
        document = read_scenario(request.config, game)
    overrides = with_options(request.overrides, matches=request.matches, seed=request.seed)
    planner = _plan_matchup if request.matrix is None else _plan_matrix
    job = planner(request, document, overrides)
    if request.logged_match is not None and not request.log_file:
        raise ScenarioError("--match", "chooses the match to log; give --log FILE too.")
    return job


def _plan_matchup(request: Request, document: Document, overrides: Mapping[str, Any]) -> MatchupJob:
    if request.config is None:
        cure = "name a JSON file or a preset such as felhunter-vs-mage, or give --matrix 2v2."
        raise ScenarioError("config", f"is missing; {cure}")
    arena = config.check(document, overrides)
    if "sweep" in document.data:
        arena = arena._replace(notes=[*arena.notes, UNUSED_SWEEP])
    priced_sides = _sides_with_pets(arena.teams) if request.pet_worth else []
    if request.pet_worth and not priced_sides:
        raise ScenarioError("pet_worth", "needs a pet to leave out; put a Warlock on a team.", document.source)
    return MatchupJob(
        model=ArenaModel(arena),
        priced_sides=priced_sides,
        threads=engine.thread_count(request.threads),
        log_file=request.log_file,
        logged_match=request.logged_match or 0,
    )


def _plan_matrix(request: Request, document: Document, overrides: Mapping[str, Any]) -> MatrixJob:
    base, teams = matrix.compositions(document, overrides, matrix.team_size(request.matrix))
    if request.log_file:
        raise ScenarioError("--log", "needs one pair of teams; run that cell's config and seed without --matrix.")
    return MatrixJob(base=base, teams=teams, pet_worth=request.pet_worth, threads=engine.thread_count(request.threads))


def _sides_with_pets(teams: Teams) -> list[int]:
    return [number for number, team in enumerate(teams, 1) if team.has_pets]


class _Run(NamedTuple):
    """All the matches of one model, under one seed."""

    model: ArenaModel
    seed: int


class _MatchCounter:
    """Reports a job's progress. Only the thread that gathers results uses it."""

    def __init__(self, context: Context, total: int) -> None:
        self._context = context
        self._total = total
        self._done = 0

    def add(self, matches: int) -> None:
        self._done += matches
        self._context.report(self._done, self._total, "matches")


def _play(runs: Iterable[_Run], threads: int, counter: _MatchCounter) -> Iterator[data.Outcomes]:
    """The outcomes of each run in turn. Their batches share one queue, which keeps every thread busy."""

    def tasks() -> Iterator[tuple[_Run, range]]:
        for run in runs:
            for span in engine.spans(0, run.model.arena.config.matches, run.model.skirmish.batch_size):
                yield run, span

    def work(task: tuple[_Run, range]) -> tuple[NDArray[Any], bool]:
        run, span = task
        ends_run = span.stop == run.model.arena.config.matches
        return run.model.skirmish.batch(run.seed, span).matches, ends_run

    parts = []
    for matches, ends_run in engine.in_order(work, tasks(), threads):
        parts.append(matches)
        counter.add(len(matches))
        if ends_run:
            yield outcomes(np.concatenate(parts))
            parts.clear()


def _paired_wins(side: int, with_pets: data.Outcomes, without_pets: data.Outcomes) -> data.PairedWins:
    column = f"team{side}_win"
    return data.PairedWins(with_pet=with_pets[column], without_pet=without_pets[column])


class _Details(NamedTuple):
    """All that is kept of a matchup's matches."""

    outcomes: data.Outcomes
    units: NDArray[np.float32]  # By match, unit and data.UNIT_COLUMNS.
    mean_tallies: NDArray[np.float64]  # By ability and the kernel's TALLIES.


@dataclass(frozen=True)
class MatchupJob:
    model: ArenaModel
    priced_sides: list[int]  # The teams, 1 or 2, that also play without their pets.
    threads: int
    log_file: Path | None
    logged_match: int

    @property
    def claim(self) -> Claim:
        return storage.claim(self.model.provenance, pet_worth=bool(self.priced_sides))

    def run(self, context: Context) -> ArenaResult:
        model = self.model
        if self.log_file:
            written = replay(model, self.logged_match).save(self.log_file, overwrite=context.overwrite)
            context.on_remark(f"Wrote {written}")
        counter = _MatchCounter(context, total=model.arena.config.matches * (1 + len(self.priced_sides)))
        model.warm_up()
        started_s = time.perf_counter()
        details = self._play_in_detail(counter)
        simulate_s = time.perf_counter() - started_s
        unit_matches = self._unit_matches(details)
        return ArenaResult(
            matches=data.match_rows(details.outcomes, unit_matches),
            unit_matches=unit_matches,
            abilities=self._abilities(details),
            pet_worth=self._pet_worth(details, counter),
            provenance=model.provenance,
            simulate_s=simulate_s,
            _replay=functools.partial(replay, model),
        )

    def _play_in_detail(self, counter: _MatchCounter) -> _Details:
        model = self.model
        count = model.arena.config.matches
        kept_columns = [s.UNIT_RESULTS.index(name) for name in data.UNIT_COLUMNS]
        matches = np.empty((count, len(s.MATCH_RESULTS)))
        units = np.empty((count, len(model.roster), len(kept_columns)), np.float32)
        tallies = np.zeros((len(model.packed.abilities), len(s.TALLIES)))
        first = 0
        for batch in model.skirmish.batches(model.arena.config.random_seed, 0, count, self.threads):
            end = first + len(batch.matches)
            matches[first:end] = batch.matches
            units[first:end] = batch.units[:, :, kept_columns]
            tallies += batch.tallies
            counter.add(end - first)
            first = end
        return _Details(outcomes=outcomes(matches), units=units, mean_tallies=tallies / count)

    def _unit_matches(self, details: _Details) -> pd.DataFrame:
        roster = [
            {"unit": unit.name, "team": unit.team, "slot": unit.slot, "kind": unit.kind, "pet": unit.is_pet}
            for unit in self.model.roster
        ]
        return data.unit_rows(roster, details.units)

    def _abilities(self, details: _Details) -> pd.DataFrame:
        import pandas as pd

        rows = []
        for index, ability in self.model.counted.items():
            means = dict(zip(s.TALLIES, details.mean_tallies[index], strict=True))
            if means["casts"]:
                figures = {column: means[column] for column in data.ABILITY_COLUMNS}
                rows.append({"unit": ability.user.name, "ability": ability.name, **figures})
        return pd.DataFrame(rows)

    def _pet_worth(self, details: _Details, counter: _MatchCounter) -> pd.DataFrame:
        seed = self.model.arena.config.random_seed
        runs = [_Run(self.model.without_pets(side), seed) for side in self.priced_sides]
        played = zip(self.priced_sides, _play(runs, self.threads, counter), strict=True)
        return data.pet_worth(
            {f"Team {side}": [_paired_wins(side, details.outcomes, without_pets)] for side, without_pets in played}
        )


class _Cell(NamedTuple):
    teams: Teams
    seed: int  # Its own, so that cells are independent and can be pooled.
    priced_sides: list[int]


@dataclass(frozen=True)
class MatrixJob:
    base: config.Arena  # Its teams are stand-ins.
    teams: list[config.Team]
    pet_worth: bool
    threads: int

    @property
    def provenance(self) -> Provenance:
        size = len(self.teams[0].members)
        return Provenance(
            name=f"{size}v{size} matrix",
            scenario={key: value for key, value in self.base.document().items() if not matrix.is_team_key(key)},
            seed=self.base.config.random_seed,
            versions=versions(self.base.game),
            facts={"Teams": f"all {len(self.teams)} of {size}v{size}, in both side orders", **shared_facts(self.base)},
            notes=[*texts(self.base.notes), *unused_server_notes(self.base.game)],
            resource="",
        )

    @property
    def claim(self) -> Claim:
        return storage.claim(self.provenance, self.pet_worth)

    def run(self, context: Context) -> MatrixResult:
        cells = list(self._cells())
        counter = _MatchCounter(context, self.base.config.matches * sum(1 + len(cell.priced_sides) for cell in cells))
        ArenaModel(self.base).warm_up()
        started_s = time.perf_counter()
        played = _play(self._runs(cells), self.threads, counter)
        rows = []
        wins_by_team = defaultdict[str, list[data.PairedWins]](list)
        for cell in cells:
            with_pets = next(played)
            rows.append(data.cell_row(cell.teams[0].label, cell.teams[1].label, cell.seed, with_pets))
            for side in cell.priced_sides:
                wins_by_team[cell.teams[side - 1].label].append(_paired_wins(side, with_pets, next(played)))
        return MatrixResult(
            cells=data.cells(rows),
            pet_worth=data.pet_worth(wins_by_team),
            provenance=self.provenance,
            simulate_s=time.perf_counter() - started_s,
        )

    def _cells(self) -> Iterator[_Cell]:
        for number, (one, two) in enumerate(product(self.teams, repeat=2)):
            is_priced = self.pet_worth and one != two  # Like its win rate, a team's figure leaves out its mirror match.
            yield _Cell(
                teams=(one, two),
                seed=(self.base.config.random_seed + number) % 2**64,
                priced_sides=_sides_with_pets((one, two)) if is_priced else [],
            )

    def _runs(self, cells: list[_Cell]) -> Iterator[_Run]:
        """Each cell with its pets, and then without those of each priced side."""
        for cell in cells:
            model = ArenaModel(self.base._replace(teams=cell.teams))
            yield _Run(model, cell.seed)
            for side in cell.priced_sides:
                yield _Run(model.without_pets(side), cell.seed)
