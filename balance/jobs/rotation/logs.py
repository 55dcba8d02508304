"""Replays one timeline, and puts names to what the kernel logged."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from ...kernels import vocabulary as v
from ...kernels.skirmish import vocabulary as s
from ...reports.rotation.log import Event, FightLog
from ...runtime.rotation_model import RotationModel
from ...runtime.skirmish_model import AURA_EVENTS, EVENT_NAMES, LogEntry, log_entries
from ...scenarios.rotations.compile.traits import SPENT_MANA
from ...scenarios.rotations.setup import Setup
from ...scenarios.skirmish.names import AbilityName, aura_row, is_conditional
from ...scenarios.skirmish.packing import PackedSkirmish
from .evidence import PULL_MS, idle_reason

_EVENTS = EVENT_NAMES | {s.LOG_AVOIDED: "avoid", s.LOG_BROKEN: "fade", s.LOG_IDLE: "idle"}
_OUTCOMES = {
    v.MISS: "miss",
    v.DODGE: "dodge",
    v.PARRY: "parry",
    s.NULLIFIED: "immune",
    v.CRIT: "crit",
    v.GLANCE: "glance",
    v.BLOCK: "block",
}
_HIDDEN_AURAS = ("", SPENT_MANA, "regeneration")  # The timers and markers that a class's rows are built from.


def replay(model: RotationModel, timeline: int) -> FightLog:
    setup = model.setup
    units = _unit_names(setup)
    entries = _without_renewals(setup.packed, log_entries(model.logged(timeline)))
    return FightLog(
        heading=f"{setup.name}, {setup.encounter_name}: timeline {timeline}, seed {setup.scenario.seed}",
        events=[_event(setup, units, entry) for entry in entries if _is_shown(setup.packed, entry)],
    )


def _unit_names(setup: Setup) -> list[str]:
    """Each unit's name in a log, with a number where several are alike."""
    totals = Counter(member.character.name for member in setup.roster.members)
    so_far = Counter[str]()
    names = []
    for member in setup.roster.members:
        name = member.character.name
        so_far[name] += 1
        names.append(f"{name} {so_far[name]}" if totals[name] > 1 else name)
    return names


def _ability_name(packed: PackedSkirmish, index: int) -> str:
    """The ability that a player would say was used. Empty for a timer or a marker."""
    return AbilityName.parse(packed.counted_under(index)).ability


def _without_renewals(packed: PackedSkirmish, entries: Iterable[LogEntry]) -> Iterator[LogEntry]:
    """Keeps only the first gain of an aura that is renewed for as long as a condition holds."""
    active: set[tuple[int, int]] = set()
    for entry in entries:
        if entry.kind in AURA_EVENTS and is_conditional(packed.auras[entry.detail]):
            unit_and_aura = (entry.on, entry.detail)
            if entry.kind != s.LOG_GAINED:
                active.discard(unit_and_aura)
            elif unit_and_aura in active:
                continue
            else:
                active.add(unit_and_aura)
        yield entry


def _is_shown(packed: PackedSkirmish, entry: LogEntry) -> bool:
    if entry.kind not in _EVENTS:
        return False
    if entry.kind in AURA_EVENTS:
        return aura_row(packed.auras[entry.detail]) not in _HIDDEN_AURAS
    if entry.kind == s.LOG_IDLE and (entry.detail == s.BUSY or entry.time_ms < PULL_MS):
        return False
    if not entry.amount and not entry.absorbed:
        is_spared = entry.kind == s.LOG_DAMAGE and not packed.tables["abilities"][entry.ability].is_counted
        if entry.kind == s.LOG_HEAL or is_spared:  # A heal of nothing, or the target that a cleave passes over.
            return False
    return entry.ability == v.NONE or bool(_ability_name(packed, entry.ability))


def _event(setup: Setup, units: list[str], entry: LogEntry) -> Event:
    ability = _ability_name(setup.packed, entry.ability)
    return Event(
        time_s=(entry.time_ms - PULL_MS) / 1000,
        event=_EVENTS[entry.kind],
        source=units[entry.source],
        target="" if entry.on == v.NONE else units[entry.on],
        ability=setup.roster.members[entry.source].character.result_names.get(ability, ability),
        detail=_detail(setup, entry),
        amount=entry.shown_amount,
        absorbed=entry.absorbed,
    )


def _detail(setup: Setup, entry: LogEntry) -> str:
    packed = setup.packed
    if entry.kind in AURA_EVENTS:
        return aura_row(packed.auras[entry.detail])
    if entry.kind == s.LOG_INTERRUPT:
        return _ability_name(packed, entry.detail)
    if entry.kind == s.LOG_IDLE:
        return idle_reason(setup, entry.detail)
    if entry.kind in (s.LOG_AVOIDED, s.LOG_DAMAGE, s.LOG_HEAL):
        words = [word for flag, word in _OUTCOMES.items() if entry.detail & flag]
        if packed.tables["abilities"][entry.ability].is_tick:
            words.append("tick")
        return " ".join(words)
    return ""
