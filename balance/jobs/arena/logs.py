"""Replays one match, and puts names to what the kernel logged."""

from __future__ import annotations

from ...kernels import vocabulary as v
from ...kernels.skirmish import vocabulary as s
from ...reports.arena.log import Event, MatchLog
from ...runtime.arena_model import ArenaModel
from ...runtime.skirmish_model import AURA_EVENTS, EVENT_NAMES, LogEntry, log_entries
from ...scenarios.inputs.names import title

_EVENTS = EVENT_NAMES | {s.LOG_AVOIDED: "immune", s.LOG_BROKEN: "break"}  # Nothing misses in the arena.
_CONTROL_FLAGS = s.INCAPACITATED | s.ROOTED | s.SILENCED


def replay(model: ArenaModel, match: int) -> MatchLog:
    seed = model.arena.config.random_seed
    batch = model.skirmish.logged(seed, match, "match")
    winner, length_ms, _ = batch.matches[0]
    return MatchLog(
        heading=f"Match {match}, seed {seed}: {model.line_up(1)} against {model.line_up(2)}",
        events=[_event(model, entry) for entry in log_entries(batch)],
        countdown_s=model.packed.settings.rules.gates_ms / 1000,
        length_s=float(length_ms) / 1000,
        winner=int(winner) + 1,
    )


def _event(model: ArenaModel, entry: LogEntry) -> Event:
    packed = model.packed
    other = ""
    if entry.kind in AURA_EVENTS:
        other = packed.auras[entry.detail]
    elif entry.kind == s.LOG_INTERRUPT:
        other = packed.counted_under(entry.detail)
    return Event(
        time_s=entry.time_ms / 1000,
        event=_EVENTS[entry.kind],
        source=packed.units[entry.source],
        target="" if entry.on == v.NONE else packed.units[entry.on],
        ability=_title(model, packed.counted_under(entry.ability)),
        other=_title(model, other),
        mark=_mark(model, entry),
        amount=entry.shown_amount,
        absorbed=entry.absorbed,
    )


def _title(model: ArenaModel, name: str) -> str:
    row = model.arena.tables.abilities.get(name)
    return row.title if row and row.title else title(name)


def _mark(model: ArenaModel, entry: LogEntry) -> str:
    """The word that chooses how an event is told: see `Event.mark`."""
    packed = model.packed
    if entry.kind == s.LOG_DISPEL:
        return model.arena.tables.abilities[packed.counted_under(entry.ability)].log_word
    if entry.kind in AURA_EVENTS:
        flags = packed.tables["auras"][entry.detail].flags
        if flags & _CONTROL_FLAGS:
            return "control"
        return "" if flags & s.HARMFUL else "buff"
    if entry.kind in (s.LOG_DAMAGE, s.LOG_HEAL):
        if entry.detail & v.CRIT:
            return "crit"
        return "tick" if packed.tables["abilities"][entry.ability].is_tick else ""
    return ""
