"""The trace job: one timeline's combat log, from the kernel that makes the totals."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..kernels import vocabulary as v
from ..reports.trace.result import Trace
from ..runtime import engine
from ..runtime.pet_model import metric_in_blocks, provenance
from ..scenarios.game.database import bundled
from ..scenarios.game.documents import ScenarioLike, read_scenario
from ..scenarios.game.schema import MOST_TIMELINES
from ..scenarios.inputs.errors import ScenarioError, shown
from ..scenarios.inputs.names import snake
from ..scenarios.inputs.overrides import with_options
from ..scenarios.pets.setup import Setup, resolve

_COLUMNS = ("time_s", "event", "name", "outcome", "damage", "absorbed", "stacks", "resource", "target")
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
MOST_RANKED = 10_000_000
_PLACES = {"worst": 0.0, "median": 0.5, "best": 1.0}


def trace(
    scenario: ScenarioLike,
    timeline: int | str = 0,
    *,
    timelines: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Trace:
    """Replay one timeline: by its number, or the "best", "worst" or "median" of `timelines` by DPS.

    The other arguments are those of `simulate`. The trace has `events`, `log()`, `plot()` and `save(folder)`.
    """
    setup = resolve(read_scenario(scenario, bundled()), with_options(overrides, timelines=timelines, seed=seed))
    return replay(setup, pick(setup, timeline, engine.thread_count(threads)))


def pick(setup: Setup, timeline: int | str, threads: int, progress: engine.Progress | None = None) -> int:
    written = snake(timeline) if isinstance(timeline, str) and timeline[:1] != "-" else str(timeline)
    if written in _PLACES:
        return _at_place(setup, _PLACES[written], threads, progress)
    if not written.isdecimal() or len(written) > 10 or int(written) >= MOST_TIMELINES:
        raise ScenarioError("timeline", f"should be a number from 0, or best, worst or median, not {shown(timeline)}.")
    return int(written)


def _at_place(setup: Setup, place: float, threads: int, progress: engine.Progress | None) -> int:
    if setup.scenario.timelines > MOST_RANKED:
        raise ScenarioError("timelines", f"are too many to rank; ask for at most {MOST_RANKED:,}.", setup.source)
    dps, done = np.empty(setup.scenario.timelines), 0
    for block in metric_in_blocks(setup, "pet_dps", threads):
        dps[done : done + len(block)] = block
        done += len(block)
        if progress:
            progress(done)
    return int(np.argsort(dps, kind="stable")[math.floor(place * (len(dps) - 1))])


def replay(setup: Setup, timeline: int) -> Trace:
    import pandas as pd

    from ..kernels.timeline import run_batch

    batch = run_batch(engine.plan_of(setup.packed), setup.scenario.seed, timeline, 1, log_capacity=4096)
    events = pd.DataFrame(_events(setup, batch.log.tolist()), columns=_COLUMNS)
    dealt = [row.is_pet_damage for row in setup.packed.tables["abilities"]]
    length_s = float(batch.length_ms[0]) / 1000
    return Trace(timeline, float(batch.damage[dealt].sum()) / length_s, length_s, events, provenance(setup))


def _events(setup: Setup, log: list[list[float]]) -> Iterator[tuple[Any, ...]]:
    abilities, held = setup.packed.tables["abilities"], dict[int, float]()
    for time_ms, kind, place, flags, target, amount, absorbed, resource in log:
        index, time_s = int(place), time_ms / 1000
        if kind == v.LOG_AURA:
            before, held[index] = held.get(index, 0), amount
            change = (
                "faded" if not amount else "gained" if not before else "refreshed" if amount == before else "stacks"
            )
            if index in setup.labels.auras:
                yield time_s, "aura", setup.labels.auras[index], change, 0.0, 0.0, int(amount), math.nan, 0
        elif name := setup.labels.abilities.get(index):
            table = abilities[index].table.kind
            event = "tick" if kind == v.LOG_TICK else "swing" if table == v.ONE_ROLL else "cast"
            event = "tick" if index in setup.labels.tick_rows else "swing" if name == "auto_shot" else event
            outcome = next((word for mask, word in _OUTCOMES if int(flags) & mask == mask), "tick")
            struck = int(target) if abilities[index].victim_health == v.NONE else -1
            yield (time_s, event, name, "" if table == v.NO_ATTACK else outcome, amount, absorbed, 0, resource, struck)
