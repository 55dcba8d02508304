"""Replays one timeline, and puts names to what the kernel logged."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ...kernels import vocabulary as v
from ...kernels.skirmish import vocabulary as s
from ...reports.rotation.log import Event, FightLog
from ...runtime.rotation_model import RotationModel
from ...runtime.skirmish_model import AURA_EVENTS, EVENT_NAMES
from ...scenarios.rotations.compile.roster import GATES_S
from ...scenarios.rotations.compile.traits import SPENT_MANA
from ...scenarios.rotations.setup import Setup
from ...scenarios.skirmish.names import PROC, is_conditional
from .evidence import idle_reason

_EVENTS = EVENT_NAMES | {s.LOG_AVOIDED: "avoid", s.LOG_BROKEN: "fade", s.LOG_IDLE: "idle"}
_OUTCOMES = {v.MISS: "miss", v.DODGE: "dodge", v.PARRY: "parry", s.NULLIFIED: "immune"}
_OUTCOMES |= {v.CRIT: "crit", v.GLANCE: "glance", v.BLOCK: "block"}


def replay(model: RotationModel, timeline: int) -> FightLog:
    setup, log = model.setup, model.logged(timeline).log
    heading = f"{setup.name}, {setup.encounter_name}: timeline {timeline}, seed {setup.scenario.seed}"
    return FightLog(heading, list(_events(setup, _without_machinery(setup, log.tolist()))))


def _unit_names(setup: Setup) -> list[str]:
    """Numbered where several are alike."""
    members = setup.roster.members
    names = [member.character.name for member in members]
    totals, so_far = Counter(names), Counter[str]()
    for index, name in enumerate(names):
        so_far[name] += 1
        names[index] = f"{name} {so_far[name]}" if totals[name] > 1 else name
    return names


def _aura_name(packed_name: str) -> str:
    """Empty for the timers and markers that a class's rows are built from."""
    found = re.fullmatch(rf"u\d+/(\w+)({PROC})?(/.*)?", packed_name)
    return found[1] if found and found[1] not in (SPENT_MANA, "regeneration") else ""


def _without_machinery(setup: Setup, log: list[list[float]]) -> Iterator[list[float]]:
    """Leaves out the renewal of what holds while a condition does, an echo's spared target, and heals of nothing."""
    packed, holding = setup.packed, set[tuple[int, int]]()
    for row in log:
        _, kind, _, on, ability, code = map(int, row[:-2])
        if kind in AURA_EVENTS and is_conditional(packed.auras[code]):
            if kind == s.LOG_GAINED and (on, code) in holding:
                continue
            (holding.add if kind == s.LOG_GAINED else holding.discard)((on, code))
        is_incidental = kind == s.LOG_HEAL or (
            kind == s.LOG_DAMAGE and not packed.tables["abilities"][ability].is_counted
        )
        if any(row[-2:]) or not is_incidental:
            yield row


def _events(setup: Setup, log: Iterable[list[float]]) -> Iterator[Event]:
    packed, units = setup.packed, _unit_names(setup)
    rows = packed.tables["abilities"]

    def named(index: int) -> str:
        return "" if index == v.NONE else packed.abilities[rows[index].tally].partition("~")[0]

    for *whole, amount, absorbed in log:
        time_ms, kind, source, on, ability, code = map(int, whole)
        if kind not in _EVENTS or (kind == s.LOG_IDLE and code == s.BUSY):
            continue
        name, detail = named(ability), ""
        if kind in AURA_EVENTS:
            detail = _aura_name(packed.auras[code])
            if not detail:
                continue
        elif kind == s.LOG_INTERRUPT:
            detail = named(code)
        elif kind == s.LOG_IDLE:
            detail = idle_reason(setup, code)
        elif kind in (s.LOG_AVOIDED, s.LOG_DAMAGE, s.LOG_HEAL):
            words = [word for flag, word in _OUTCOMES.items() if code & flag] + ["tick"] * rows[ability].is_tick
            detail = " ".join(words)
        if (ability != v.NONE and not name and kind not in AURA_EVENTS) or (
            kind == s.LOG_IDLE and time_ms < 1000 * GATES_S
        ):
            continue
        amount /= 1000 if kind in (s.LOG_BEGIN, s.LOG_INTERRUPT) else 1
        who = units[source], "" if on == v.NONE else units[on]
        yield Event((time_ms - 1000 * GATES_S) / 1000, _EVENTS[kind], *who, name, detail, amount, absorbed)
