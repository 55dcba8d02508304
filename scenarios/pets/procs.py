"""The procs that an ability carries: what its use ends, spends and sets off."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..inputs.fields import to_ms
from ..timeline.builder import chance, stream

if TYPE_CHECKING:
    from .unit import Unit

_FLAGS = {"cast": v.USED, "landing": v.LANDED, "hit": v.LANDED, "crit": v.CRIT}


def trigger_of(spell: Spell) -> str:
    return spell.applied_on or ("hit" if spell.applied_by else "landing" if spell.is_attack else "cast")


def _conditions(trigger: str, carrier: Spell | None) -> dict[str, Any]:
    # A fully absorbed attack sets off no on-hit proc, unless it also applies a DoT.
    needs_damage = trigger in ("hit", "crit") and not (carrier and carrier.ticks)
    return {"on": _FLAGS[trigger], "unless": v.ABSORBED if needs_damage else 0}


class Triggers:
    """Of one pet."""

    def __init__(self, unit: Unit) -> None:
        self.unit, self.draft = unit, unit.world.draft
        self.strikes: dict[str, int] = {}  # The timer that delivers each attack that a proc sets off.
        self._cooldowns: dict[str, tuple[int, Stat]] = {}
        self._timed = [(bearer, *worn) for bearer in (unit.bearer, unit.target) for worn in bearer.timed()]
        known = {spell.name: spell for _, spell, _ in self._timed} | unit.spellbook.spells
        # An event may apply an aura that the pet cannot set off by itself.
        self.reactive = [spell for spell in known.values() if spell.applied_by and spell.name in unit.spellbook.spells]

    def procs_for(self, tags: tuple[str, ...], carrier: Spell | None = None) -> list[v.Proc]:
        """Ending and spending come first, so that a use does not consume what it has just set off."""
        words, procs = set(tags), list[v.Proc]()
        set_off = [spell for spell in self.reactive if words.intersection(spell.applied_by)]
        gates = {spell.name: self._gate(spell, procs) for spell in set_off}
        for _, spell, aura in self._timed:
            if words.intersection(spell.ended_by):
                procs += self._ending(spell, v.REMOVE_AURA, aura, on=v.LANDED if "enemy" in words else v.USED)
            elif words.intersection(spell.spent_by):
                procs += self._ending(spell, v.SPEND_STACK, aura, **_conditions(spell.spent_on, carrier))
        if carrier and carrier.is_used and not carrier.applied_by:
            procs += self._setting_off(carrier, carrier, ONE, 1, _conditions(trigger_of(carrier), carrier))
        for spell in set_off:
            procs += self._setting_off(spell, carrier, gates[spell.name], 1, _conditions(trigger_of(spell), carrier))
        return procs

    def _ending(self, spell: Spell, action: int, aura: int, **conditions: Any) -> list[v.Proc]:
        """An opener's cooldown starts when it ends, and matters only if there is another pull."""
        procs = [self.draft.proc(action, aura, **conditions)]
        if spell.kind == "opener" and spell.cooldown_s and self.unit.target.in_combat.varies:
            starting = {"needs": self.unit.bearer_of(spell).worn[spell.name].stacks, **conditions}
            procs.insert(0, self._cooling(spell, spell.cooldown_s, **starting))
        return procs

    def _cooling(self, spell: Spell, cooldown_s: float, **conditions: Any) -> v.Proc:
        return self.draft.proc(v.APPLY_AURA, self._cooldown(spell)[0], duration_ms=to_ms(cooldown_s), **conditions)

    def is_ready(self, spell: Spell) -> Stat:
        """For a spell whose cooldown is kept by procs."""
        return lacks(self._cooldown(spell)[1])

    def standing_in(self, shares: Mapping[str, float], crits: bool, needs: Stat) -> list[v.Proc]:
        """For an attack that is not simulated, and has each tag only a share of the time."""
        procs: list[v.Proc] = []
        for spell in self.reactive:
            share = max((shares.get(tag, 0) for tag in spell.applied_by), default=0)
            if share and (trigger_of(spell) == "crit") == crits:
                gate = all_of(self._gate(spell, procs), needs)
                procs += self._setting_off(spell, None, gate, share, {})
        return procs

    def _gate(self, spell: Spell, procs: list[v.Proc]) -> Stat:
        """Above 0 while the spell may proc. May add a proc that must run before any other."""
        bearer = self.unit.bearer_of(spell)
        gate = all_of(self.unit.bearer.condition(spell), ONE if spell.on == "owner" else self.unit.life.present)
        if spell.proc_cooldown_s:
            gate = all_of(gate, self.is_ready(spell))
        if not spell.renews and spell.name in bearer.worn:
            was_up = self.draft.variable(0, "")
            procs.append(self.draft.proc(v.SET_STAT, self.draft.row(was_up), source=bearer.worn[spell.name].stacks))
            gate = all_of(gate, lacks(was_up))
        return gate

    def _cooldown(self, spell: Spell) -> tuple[int, Stat]:
        """A hidden aura, and its stacks."""
        if spell.name not in self._cooldowns:
            stacks = self.draft.variable(0, f"{spell.name} cooldown")
            self._cooldowns[spell.name] = self.draft.aura(stacks), stacks
        return self._cooldowns[spell.name]

    def _setting_off(
        self, spell: Spell, carrier: Spell | None, gate: Stat, share: float, conditions: dict[str, Any]
    ) -> list[v.Proc]:
        if not gate.varies and not gate.value:
            return []
        procs = self._actions(spell, carrier)
        if procs and spell.proc_cooldown_s:
            procs.append(self._cooling(spell, spell.proc_cooldown_s))
        if not procs:
            return []
        by_weapon_pct = min(spell.procs_per_minute * self.unit.world.scenario.owner.weapon_speed_s / 0.6, 100)
        odds = {
            "chance": chance(share * (by_weapon_pct or spell.chance_pct)),
            "purpose": stream(spell.name),
            "needs": self.draft.row(gate),
        }
        return [proc._replace(**conditions, **odds) for proc in procs]

    def _actions(self, spell: Spell, carrier: Spell | None) -> list[v.Proc]:
        unit, draft, bearer = self.unit, self.draft, self.unit.bearer_of(spell)
        procs = (
            bearer.applying(spell)
            if spell.name in bearer.worn and spell.has_aura and not (spell.ticks and spell.on == "owner")
            else []
        )
        others = unit.life.reviving(spell) if spell.revives else unit.life.healing(spell.heal_pct)
        if gain := spell.gain + spell.gain_pct / 100 * draft.pools[unit.pool].cap:
            others.append(draft.proc(v.GAIN_RESOURCE, unit.pool, amount=gain))
        if spell.closes_in:
            others += unit.life.arriving()
        if spell.name in self.strikes:
            others.append(draft.proc(v.START_TIMER, self.strikes[spell.name]))
        if unit.hunter:
            others += unit.hunter.actions(spell, carrier)
        if others:
            unit.bearer.felt.add(spell.name)
            unit.bearer.set_off.add(spell.name)
        return procs + others
