"""The explain job: how one hit or one stat comes about."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..reports.lookup.result import Ledger
from ..runtime.job import Job, Ready
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import ScenarioLike, read_scenario
from ..scenarios.inputs.notes import texts
from ..scenarios.pets.explain import Entry, ledger
from ..scenarios.pets.setup import resolve

COLUMNS = Entry._fields


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.explain`."""

    scenario: ScenarioLike
    subject: str | None = None
    # The timed auras to count as up, with their stacks, or with None for those of a fresh application.
    auras: Mapping[str, int | None] = field(default_factory=dict)
    overrides: Mapping[str, Any] | None = None


def plan(request: Request, game: GameData) -> Job[Ledger]:
    setup = resolve(read_scenario(request.scenario, game), request.overrides)
    entries = [entry._asdict() for entry in ledger(setup, request.subject, request.auras)]
    return Ready(Ledger(entries=entries, facts=setup.facts, notes=texts(setup.notes)))
