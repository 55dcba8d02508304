"""The trace job: one timeline's combat log, from the kernel that makes the totals."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..kernels import vocabulary as v
from ..reports.common.overwrite import Claim
from ..reports.trace.data import PET, Event
from ..reports.trace.result import Trace, claim
from ..runtime import engine, estimates
from ..runtime.job import Context
from ..runtime.pet_model import PetModel, provenance
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import ScenarioLike, read_scenario
from ..scenarios.game.schema import MOST_TIMELINES
from ..scenarios.inputs.errors import ScenarioError, shown
from ..scenarios.inputs.names import snake
from ..scenarios.inputs.overrides import with_options
from ..scenarios.pets.setup import Setup, resolve

MOST_RANKED = 10_000_000
_QUANTILES = {"worst": 0.0, "median": 0.5, "best": 1.0}
# The word for an attack is that of the first of these whose flags it has.
_OUTCOMES = (
    (v.MISS, "miss"),
    (v.DODGE, "dodge"),
    (v.PARRY, "parry"),
    (v.BLOCK | v.CRIT, "blocked crit"),
    (v.CRIT, "crit"),
    (v.BLOCK, "block"),
    (v.GLANCE, "glance"),
    (v.LANDED, "hit"),
)


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.trace`."""

    scenario: ScenarioLike
    timeline: int | str = 0
    timelines: int | None = None
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None


def plan(request: Request, game: GameData) -> TraceJob:
    overrides = with_options(request.overrides, timelines=request.timelines, seed=request.seed)
    setup = resolve(read_scenario(request.scenario, game), overrides)
    threads = engine.thread_count(request.threads)
    timeline = _checked_timeline(request.timeline)
    if isinstance(timeline, str) and setup.scenario.timelines > MOST_RANKED:
        raise ScenarioError("timelines", f"are too many to rank; ask for at most {MOST_RANKED:,}.", setup.source)
    return TraceJob(setup=setup, timeline=timeline, threads=threads)


def _checked_timeline(timeline: int | str) -> int | str:
    """A timeline's number, or a key of _QUANTILES."""
    written = str(timeline)
    if not written.startswith("-"):  # `snake` would turn a minus sign into an underscore.
        written = snake(written)
    if written in _QUANTILES:
        return written
    if not written.isdecimal() or len(written) > 10 or int(written) >= MOST_TIMELINES:
        raise ScenarioError("timeline", f"should be a number from 0, or best, worst or median, not {shown(timeline)}.")
    return int(written)


@dataclass(frozen=True)
class TraceJob:
    setup: Setup
    timeline: int | str  # Its number, or a key of _QUANTILES.
    threads: int

    @property
    def claim(self) -> Claim:
        return claim(provenance(self.setup), self.timeline if isinstance(self.timeline, int) else None)

    def run(self, context: Context) -> Trace:
        if isinstance(self.timeline, int):
            return _replay(self.setup, self.timeline)
        return _replay(self.setup, self._timeline_at(_QUANTILES[self.timeline], context))

    def _timeline_at(self, quantile: float, context: Context) -> int:
        """The number of the timeline that has this quantile of pet DPS."""
        count = self.setup.scenario.timelines

        def report(done: int) -> None:
            context.report(done, count, "timelines")

        scenario = self.setup.scenario
        dps = estimates.values(
            PetModel.of(self.setup), "plain", scenario.seed, range(scenario.timelines), self.threads, report, "pet_dps"
        )
        return int(np.argsort(dps, kind="stable")[math.floor(quantile * (count - 1))])


class _LogRow(NamedTuple):
    """A row of the kernel's log, which holds every field as a float."""

    time_ms: float
    kind: float
    subject: float  # The row of an ability or an aura.
    flags: float
    target: float
    amount: float  # Damage, or an aura's stacks.
    absorbed: float
    resource: float


def _replay(setup: Setup, timeline: int) -> Trace:
    import pandas as pd

    from ..kernels.timeline import run_batch

    batch = run_batch(engine.plan_of(setup.packed), setup.scenario.seed, timeline, 1, log_capacity=4096)
    log = [_LogRow._make(row) for row in batch.log.tolist()]
    is_pet_damage = [row.is_pet_damage for row in setup.packed.tables["abilities"]]
    length_s = float(batch.length_ms[0]) / 1000
    return Trace(
        timeline=timeline,
        pet_dps=float(batch.damage[is_pet_damage].sum()) / length_s,
        length_s=length_s,
        events=pd.DataFrame(_events(setup, log), columns=list(Event._fields)),
        provenance=provenance(setup),
        _other_resources=_other_resources(setup),
    )


def _other_resources(setup: Setup) -> dict[str, str]:
    """The resource of each of the hunter's abilities, and of each ability of a pet from the stable."""
    resources = {setup.labels.abilities[row]: "mana" for row in setup.labels.owner_rows}
    for unit in setup.units:
        if prefix := unit.loadout.prefix:
            resources |= {prefix + name: unit.family.resource for name in unit.spellbook.spells}
    return resources


def _events(setup: Setup, log: list[_LogRow]) -> Iterator[Event]:
    """The log's events. Abilities and auras that have no label are the plan's own bookkeeping, and are left out."""
    stacks_by_aura: dict[int, int] = {}
    for row in log:
        index = int(row.subject)
        if row.kind != v.LOG_AURA:
            if setup.labels.abilities.get(index):
                yield _ability_event(setup, row)
        elif index in setup.labels.auras:
            yield _aura_event(setup.labels.auras[index], row, stacks_before=stacks_by_aura.get(index, 0))
            stacks_by_aura[index] = int(row.amount)


def _aura_event(name: str, row: _LogRow, stacks_before: int) -> Event:
    stacks = int(row.amount)
    if not stacks:
        change = "faded"
    elif not stacks_before:
        change = "gained"
    else:
        change = "refreshed" if stacks == stacks_before else "stacks"
    return Event(
        time_s=row.time_ms / 1000,
        event="aura",
        name=name,
        outcome=change,
        damage=0.0,
        absorbed=0.0,
        stacks=stacks,
        resource=math.nan,
        target=0,
    )


def _ability_event(setup: Setup, row: _LogRow) -> Event:
    index = int(row.subject)
    name = setup.labels.abilities[index]
    ability = setup.packed.tables["abilities"][index]
    if index in setup.labels.tick_rows or row.kind == v.LOG_TICK:
        event = "tick"
    elif name == "auto_shot" or ability.table.kind == v.ONE_ROLL:
        event = "swing"
    else:
        event = "cast"
    return Event(
        time_s=row.time_ms / 1000,
        event=event,
        name=name,
        outcome="" if ability.table.kind == v.NO_ATTACK else _outcome(int(row.flags)),
        damage=row.amount,
        absorbed=row.absorbed,
        stacks=0,
        resource=row.resource,
        target=int(row.target) if ability.victim_health == v.NONE else PET,
    )


def _outcome(flags: int) -> str:
    return next((word for mask, word in _OUTCOMES if flags & mask == mask), "tick")
