"""Replays one match, and puts names to what the kernel logged."""

from __future__ import annotations

from typing import Any

from ...kernels import vocabulary as v
from ...kernels.skirmish import vocabulary as s
from ...reports.arena.log import Event, MatchLog
from ...runtime.arena_model import ArenaModel
from ...runtime.skirmish_model import AURA_EVENTS, EVENT_NAMES
from ...scenarios.inputs.names import title

_EVENTS = EVENT_NAMES | {s.LOG_AVOIDED: "immune", s.LOG_BROKEN: "break"}  # Nothing misses in the arena.


def replay(model: ArenaModel, match: int) -> MatchLog:
    seed, rules = model.arena.config.random_seed, model.packed.settings.rules
    batch = model.skirmish.logged(seed, match, "match")
    winner, length_ms, _ = batch.matches[0]
    events = [_event(model, *map(int, row[:6]), *row[6:]) for row in batch.log.tolist()]
    facts = model.provenance.facts
    heading = f"Match {match}, seed {seed}: {facts['Team 1']} against {facts['Team 2']}"
    return MatchLog(heading, events, rules.gates_ms / 1000, float(length_ms) / 1000, int(winner) + 1)


def _event(model: ArenaModel, *entry: Any) -> Event:
    time_ms, kind, source, on, ability, detail, amount, absorbed = entry
    packed, rows = model.packed, model.arena.tables.abilities

    def spelled(name: str) -> str:
        return (rows[name].title if name in rows else "") or title(name)

    def named(index: int) -> str:
        return "" if index == v.NONE else packed.abilities[packed.tables["abilities"][index].tally]

    other, mark = "", ""
    if kind in AURA_EVENTS:
        other, flags = packed.auras[detail], packed.tables["auras"][detail].flags
        mark = "control" if flags & (s.INCAPACITATED | s.ROOTED | s.SILENCED) else "" if flags & s.HARMFUL else "buff"
    if kind == s.LOG_DISPEL:
        mark = rows[named(ability)].log_word
    elif kind == s.LOG_INTERRUPT:
        other = named(detail)
    elif kind in (s.LOG_DAMAGE, s.LOG_HEAL):
        mark = "crit" if detail & v.CRIT else "tick" if packed.tables["abilities"][ability].is_tick else ""
    amount /= 1000 if kind in (s.LOG_BEGIN, s.LOG_INTERRUPT) else 1
    units = packed.units[source], "" if on == v.NONE else packed.units[on]
    return Event(time_ms / 1000, _EVENTS[kind], *units, spelled(named(ability)), spelled(other), mark, amount, absorbed)
