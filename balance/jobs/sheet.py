"""The sheet job: one family's spells and ranks, its own run, and its standing among the others."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..reports.common.overwrite import Claim
from ..reports.ranking.result import Ranking
from ..reports.sheet.data import RankEntry, SpellEntry
from ..reports.sheet.result import FamilySheet, claim
from ..runtime.job import Context, Job
from ..runtime.pet_model import provenance
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import ScenarioLike
from ..scenarios.game.pet_rows import Spell
from ..scenarios.pets import descriptions
from ..scenarios.pets.rivals import is_hunters_pet
from ..scenarios.pets.setup import Setup
from . import rankings, run


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.family_sheet`."""

    scenario: ScenarioLike
    timelines: int | None = None
    target_error: float | None = None
    estimator: str | None = None
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None


def plan(request: Request, game: GameData) -> SheetJob:
    own = run.plan(run.Request(**vars(request), stream=True), game)
    if not is_hunters_pet(own.setup.pet.family):
        return SheetJob(own=own, families=None)
    return SheetJob(own=own, families=rankings.plan(rankings.Request(of="families", **vars(request)), game))


@dataclass(frozen=True)
class SheetJob:
    own: run.RunJob
    families: Job[Ranking] | None  # Only a hunter's pet has others to stand among.

    @property
    def claim(self) -> Claim:
        return claim(provenance(self.own.setup))

    def run(self, context: Context) -> FamilySheet:
        setup = self.own.setup
        return FamilySheet(
            family=setup.pet.family.name,
            metric=setup.metrics[0],
            spells=[_entry(setup, spell) for spell in descriptions.family_spells(setup)],
            run=self.own.run(context),
            ranking=self.families.run(context) if self.families else None,
        )


def _entry(setup: Setup, spell: Spell) -> SpellEntry:
    return SpellEntry(
        name=spell.name,
        role=descriptions.role(spell),
        rank=spell.rank,
        usage=descriptions.usage(setup, spell),
        ranks=[
            RankEntry(rank=each.rank, level=each.level, effect=descriptions.effect(setup, each))
            for each in setup.catalog.every_rank(spell.name)
        ],
    )
