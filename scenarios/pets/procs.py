"""The procs that an ability carries: the auras that its use ends and spends, and the spells that it sets off."""

from collections.abc import Mapping
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.rules import Rules
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..inputs.fields import to_ms
from ..inputs.names import stream
from ..timeline.builder import PlanBuilder
from ..timeline.rows import chance
from .aura_slots import KernelAura, TimedAura, add_hidden_aura
from .hunter_state import HunterState
from .inputs import Inputs
from .pet_state import PetState

_OUTCOME_FLAGS = {"cast": v.USED, "landing": v.LANDED, "hit": v.LANDED, "crit": v.CRIT}


class _Outcome(NamedTuple):
    """A proc goes off if its carrier's outcome has any flag of `on`, and none of `unless`."""

    on: int = v.USED
    unless: int = 0


def _trigger_of(spell: Spell) -> str:
    """What sets a spell's aura off: a cast, a landing, a hit or a crit."""
    if spell.applied_on:
        return spell.applied_on
    if spell.applied_by:
        return "hit"
    return "landing" if spell.is_attack else "cast"


def _outcome(trigger: str, carrier: Spell | None, rules: Rules) -> _Outcome:
    if trigger == "crit" and carrier and carrier.is_used and rules.absorbed_ability_crits_count:
        return _Outcome(on=v.CRIT)
    # A fully absorbed attack sets off no on-hit proc, unless it also applies a DoT.
    needs_damage = trigger in ("hit", "crit") and not (carrier and carrier.ticks)
    return _Outcome(on=_OUTCOME_FLAGS[trigger], unless=v.ABSORBED if needs_damage else 0)


class Procs:
    """The procs that the attacks of one pet, of its hunter, and of its enemies can trigger.

    Parameters
    ----------
    inputs : Inputs
    plan : PlanBuilder
    pet : PetState
    hunter : HunterState or None
    strike_timers : mapping of str to int
        The timer that delivers each attack that a proc sets off.
    """

    def __init__(
        self,
        inputs: Inputs,
        plan: PlanBuilder,
        pet: PetState,
        hunter: HunterState | None,
        strike_timers: Mapping[str, int],
    ) -> None:
        self._rules = inputs.rules
        self._plan = plan
        self._pet = pet
        self._loadout = pet.loadout
        self._hunter = hunter
        self._strike_timers = strike_timers
        self._weapon_speed_s = inputs.scenario.owner.weapon_speed_s
        self._keeps_counts = inputs.scenario.keeps_counts
        self._gates: dict[str, Stat] = {}
        self._cooldowns: dict[str, KernelAura] = {}
        timed = [*pet.loadout.auras.timed.values(), *pet.loadout.target_auras.timed.values()]
        self._endable = [aura for aura in timed if aura.spell.ended_by or aura.spell.spent_by]
        # Procs act in the order of their auras. An event may apply an aura that the pet cannot set off by itself.
        known = pet.loadout.spellbook.spells
        names = dict.fromkeys([*(aura.spell.name for aura in timed), *known])
        self._reactive = [known[name] for name in names if name in known and known[name].applied_by]

    def carried_by(self, tags: tuple[str, ...], carrier: Spell | None = None) -> list[v.Proc]:
        """The procs of an ability with these tags. `carrier` is its spell, if it has one.

        Ending and spending come first, so that a use does not consume what it has just set off.
        """
        words = set(tags)
        procs: list[v.Proc] = []
        gated = []
        for spell in self._reactive:
            if words.intersection(spell.applied_by):
                gate, preparing = self._gate(spell)
                gated.append((spell, gate))
                procs += preparing
        for aura in self._endable:
            if words.intersection(aura.spell.ended_by):
                procs += self._ending(aura, v.REMOVE_AURA, _Outcome(on=v.LANDED if "enemy" in words else v.USED))
            elif words.intersection(aura.spell.spent_by):
                procs += self._ending(aura, v.SPEND_STACK, _outcome(aura.spell.spent_on, carrier, self._rules))
        if carrier and carrier.is_used and not carrier.applied_by:
            gated.insert(0, (carrier, ONE))
        for spell, gate in gated:
            procs += self._setting_off(spell, carrier, gate, _outcome(_trigger_of(spell), carrier, self._rules))
        return procs

    def standing_in(self, shares: Mapping[str, float], crits: bool, needs: Stat) -> list[v.Proc]:
        """The procs of a hit, or a crit, that is not simulated, and that has each tag only a share of the time."""
        procs: list[v.Proc] = []
        for spell in self._reactive:
            share = max(shares.get(tag, 0) for tag in spell.applied_by)
            if share and (_trigger_of(spell) == "crit") == crits:
                gate, preparing = self._gate(spell)
                procs += preparing + self._setting_off(spell, None, all_of(gate, needs), _Outcome(), share)
        return procs

    def reopening(self) -> list[v.Proc]:
        """The procs by which the pet enters its openers again before another pull, if they have cooled down."""
        procs = []
        for spell in self._loadout.openers():
            if applying := self._loadout.slots_for(spell).apply(spell):
                procs += self._plan.only_while(all_of(self._pet.presence.present, self._is_ready(spell)), applying)
        return procs

    def _ending(self, aura: TimedAura, action: int, outcome: _Outcome) -> list[v.Proc]:
        ending = self._plan.proc(action, aura.row, on=outcome.on, unless=outcome.unless)
        spell = aura.spell
        # An opener's cooldown starts when it ends, and matters only if there is another pull.
        if spell.kind == "opener" and spell.cooldown_s and self._pet.target.states.in_combat.varies:
            cooling = self._cooling(spell, spell.cooldown_s)
            return [cooling._replace(on=outcome.on, unless=outcome.unless, needs=self._plan.row(aura.stacks)), ending]
        return [ending]

    def _ensure_cooldown(self, spell: Spell) -> KernelAura:
        """The hidden aura that is up while a proc or an opener cools down."""
        name = spell.cooldown_name
        if name not in self._cooldowns:
            self._cooldowns[name] = add_hidden_aura(self._plan, f"{name} cooldown")
        return self._cooldowns[name]

    def _cooling(self, spell: Spell, cooldown_s: float) -> v.Proc:
        return self._plan.proc(v.APPLY_AURA, self._ensure_cooldown(spell).row, duration_ms=to_ms(cooldown_s))

    def _is_ready(self, spell: Spell) -> Stat:
        return lacks(self._ensure_cooldown(spell).stacks)

    def _gate(self, spell: Spell) -> tuple[Stat, list[v.Proc]]:
        """A stat that is above 0 while a spell may proc, and the procs that must run before any other to set it."""
        gate = self._ensure_shared_gate(spell)
        worn = self._loadout.slots_for(spell).worn.get(spell.name)
        if spell.renews or worn is None:
            return gate, []
        was_up = self._plan.variable(0, "")
        remembering = self._plan.proc(v.SET_STAT, self._plan.row(was_up), source=worn.stacks)
        return all_of(gate, lacks(was_up)), [remembering]

    def _ensure_shared_gate(self, spell: Spell) -> Stat:
        """The part of a spell's gate that is the same for every ability that sets it off."""
        if spell.name not in self._gates:
            present = ONE if spell.on == "owner" or spell.category == "item" else self._pet.presence.present
            gate = all_of(self._pet.conditions.compile_row(spell), present)
            self._gates[spell.name] = all_of(gate, self._is_ready(spell)) if spell.proc_cooldown_s else gate
        return self._gates[spell.name]

    def _setting_off(
        self, spell: Spell, carrier: Spell | None, gate: Stat, outcome: _Outcome, share: float = 1
    ) -> list[v.Proc]:
        """All that a spell does, as procs that share one roll."""
        if not gate.varies and not gate.value:
            return []
        procs = self._actions(spell, carrier)
        if not procs:
            return []
        if self._keeps_counts and spell.is_proc:  # First, as the others may shut the gate.
            procs.insert(0, self._plan.counting(self._loadout.prefix + spell.name))
        if spell.proc_cooldown_s:
            procs.append(self._cooling(spell, spell.proc_cooldown_s))
        by_weapon_pct = min(spell.procs_per_minute * self._weapon_speed_s / 0.6, 100)  # 100% in each 60 s.
        odds = chance(share * (by_weapon_pct or spell.chance_pct))
        purpose = stream(spell.name)
        needs = self._plan.row(gate)
        return [
            proc._replace(on=outcome.on, unless=outcome.unless, chance=odds, purpose=purpose, needs=needs)
            for proc in procs
        ]

    def _actions(self, spell: Spell, carrier: Spell | None) -> list[v.Proc]:
        """A spell's aura, and what else it does when it is set off."""
        # The aura of these DoTs comes with the attack that lands them.
        applies_aura = spell.has_aura and not (spell.is_hunters_dot or spell.dot_stacks)
        applying = self._loadout.slots_for(spell).apply(spell) if applies_aura else []
        others = self._actions_on_pet(spell)
        if spell.name in self._strike_timers:
            others.append(self._plan.proc(v.START_TIMER, self._strike_timers[spell.name]))
        if self._hunter:
            others += self._hunter.actions(spell, carrier)
        if others:
            self._loadout.auras.relied_on.add(spell.name)
            self._loadout.auras.applied.add(spell.name)
        return applying + others

    def _actions_on_pet(self, spell: Spell) -> list[v.Proc]:
        pet = self._pet
        procs = pet.health.reviving(spell) if spell.revives else pet.health.healing(spell.heal_pct)
        if gain := spell.gain + spell.gain_pct / 100 * pet.stats.resource_cap:
            procs.append(self._plan.proc(v.GAIN_RESOURCE, pet.pool, amount=gain))
        if spell.closes_in:
            procs += pet.travel.arriving()
        return procs
