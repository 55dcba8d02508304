"""A guardian's script as timers, which start as it arrives and stop as it leaves."""

import itertools
from collections.abc import Iterator

from ....kernels import vocabulary as v
from ....kernels.skirmish import vocabulary as s
from ...skirmish.names import hidden_ability
from ...skirmish.specs import FOREVER_S, Boost, Effect
from ..character import Script, ScriptedSpell
from ..selectors import MELEE_SWING
from .abilities import quiet
from .measures import Clause, holds, measure, resource, stacks, stat
from .roster import Member, Roster

_STEP_S = 0.01  # The shortest timer.
_LOTS = (s.SELF, s.OWNER, s.TARGET)  # Each unit has one random number a second, and two spells must not share it.
_FINDS_TARGET_S = 0.02  # After it arrives.
_CAST_ENDS_IN_TIME_S = 0.035  # A cast with no more than this left is late only by the kernel's steps.
_DECISION = "decision"
_START = "script"


def held_back(roster: Roster, member: Member, ability: str) -> list[Clause]:
    """The condition that a listed spell is due."""
    script = member.character.script
    if script is None or ability not in script.first_s | script.repeat_s:
        return []
    return [holds(stacks(s.SELF, roster.declare(member.waiting_aura(ability))), "==", 0)]


class ScriptWriter:
    """Writes the script of one guardian whose abilities are written already."""

    def __init__(self, roster: Roster, member: Member, script: Script) -> None:
        self._roster = roster
        self._member = member
        self._script = script
        self._timers: dict[str, None] = {}  # Their auras.

    def starting(self) -> Iterator[Effect]:
        """The effects that set the script going."""
        script = self._script
        for name, first_s in script.first_s.items():
            yield Effect(s.APPLY_AURA, self._roster.declare(self._member.waiting_aura(name)), duration_s=first_s)
        if script.spells:
            self._write(_START, list(self._deciding() if script.decides_every_s else self._winding()))
            yield self._timer(_START, _FINDS_TARGET_S, [])

    def _winding(self) -> Iterator[Effect]:
        """The effects that start each spell's timer, and the swings."""
        script = self._script
        for spell, lot in zip(script.spells, itertools.cycle(_LOTS)):
            due = f"{spell.name} due"
            self._write(due, [*self._beginning(spell), self._waiting(due, spell.repeat_s, lot)])
            yield self._waiting(due, spell.first_s, lot)
        if script.times_swings:
            yield self._use(MELEE_SWING)
            yield from self._restarting_swing()

    def stopping(self) -> Iterator[Effect]:
        """The effects that end every timer which `starting` has written."""
        return (Effect(s.REMOVE_AURA, aura) for aura in self._timers)

    def _write(self, name: str, effects: list[Effect]) -> None:
        self._member.abilities[hidden_ability(name)] = quiet(effects)

    def _aura(self, name: str) -> str:
        aura = self._roster.declare(self._member.aura(hidden_ability(name)), stacking=s.SEPARATE)
        self._timers[aura] = None
        return aura

    def _timer(self, name: str, after_s: float, pace: list[Boost], repeats: bool = False) -> Effect:
        """An effect that uses the hidden ability of this name after a time."""
        after_s = max(after_s, _STEP_S)
        return Effect(
            s.APPLY_AURA,
            self._aura(name),
            duration_s=FOREVER_S if repeats else after_s,
            interval_s=after_s,
            ability=hidden_ability(name),
            pace_boosts=pace,
        )

    def _waiting(self, name: str, span_s: tuple[float, float], lot: int) -> Effect:
        least_s = max(span_s[0], _STEP_S)
        spread_s = max(span_s[1] - span_s[0], 0)
        return self._timer(name, least_s, [Boost(v.ADD, spread_s / least_s, measure(lot, s.LOT))] if spread_s else [])

    def _use(self, ability: str) -> Effect:
        return Effect(s.TRIGGER, to=s.TARGET, ability=ability)

    def _deciding(self) -> Iterator[Effect]:
        """At each decision it may begin its first spell, unless a cast will outlast the instant."""
        script = self._script
        spell = script.spells[0]
        self._write(f"{spell.name} due", self._beginning(spell))
        left_s = measure(s.SELF, s.OWN_REMAINING_S, "aura", self._aura(f"{spell.name} ends"))
        is_free = holds(left_s, "<=", _CAST_ENDS_IN_TIME_S)
        beginning = hidden_ability(f"{spell.name} due")
        self._write(_DECISION, [Effect(s.TRIGGER, chance=script.decides_to_cast, when=[is_free], ability=beginning)])
        yield Effect(s.TRIGGER, ability=hidden_ability(_DECISION))
        yield self._timer(_DECISION, script.decides_every_s, [], repeats=True)

    def _beginning(self, spell: ScriptedSpell) -> list[Effect]:
        """The effects of beginning a spell. One that the guardian cannot pay for is passed over."""
        character = self._member.character
        row = character.abilities[spell.name]
        effects = []
        if spell.breaks_casts:
            casts = [each.name for each in self._script.spells if character.abilities[each.name].cast_s]
            effects += [Effect(s.REMOVE_AURA, self._aura(f"{name} ends")) for name in casts]
        ending = [self._use(spell.name), *(self._restarting_swing() if spell.restarts_swing else ())]
        if row.cast_s:
            self._write(f"{spell.name} ends", ending)
            if spell.restarts_swing and self._script.times_swings:
                effects.append(Effect(s.REMOVE_AURA, self._aura("swing")))
            effects.append(self._timer(f"{spell.name} ends", row.cast_s, self._pace("spell_time")))
        else:
            effects += ending
        if not (row.cost and character.resource):
            return effects
        self._write(f"{spell.name} paid", [Effect(s.GAIN, character.resource, low=-row.cost), *effects])
        can_pay = holds(resource(s.SELF, character.resource), ">=", row.cost)
        return [Effect(s.TRIGGER, when=[can_pay], ability=hidden_ability(f"{spell.name} paid"))]

    def _restarting_swing(self) -> Iterator[Effect]:
        """The kernel's own swing timers cannot be started over, so this guardian's is an aura."""
        weapon = self._member.character.sheet.main_hand
        if weapon and self._script.times_swings:
            self._write("swing", [self._use(MELEE_SWING)])
            yield Effect(s.REMOVE_AURA, self._aura("swing"))
            yield self._timer("swing", weapon.speed_s, self._pace("melee_time"), repeats=True)

    def _pace(self, time_stat: str) -> list[Boost]:
        return [Boost(v.MULTIPLY, 1, stat(s.SELF, time_stat))]
