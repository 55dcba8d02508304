"""One pet in the fight: what it wears, and its swings, autocast and commands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.schema import Pet
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..inputs.fields import to_ms
from ..inputs.names import title
from ..inputs.notes import Kind
from ..timeline.builder import CARRIER, NO_DOT, NO_USAGE, Phase, stream
from .attacks import Attack, Attacks, swing_of
from .aura_set import Bearer
from .happiness import Happiness
from .presence import Life
from .procs import Triggers
from .spellbook import Spellbook
from .stats import PetStats, hasted
from .target import Target
from .world import World

if TYPE_CHECKING:
    from .hunter import Hunter

_MOVING = ("travelling", "in_charge_range")


class Unit:
    """Built in two steps, because every aura must be known before any stat is."""

    def __init__(
        self, world: World, target: Target, pet: Pet, key: str = "pet", prefix: str = "", copy: int = 0
    ) -> None:
        self.world, self.target, self.pet, self.key = world, target, pet, key
        self.family = world.catalog.family(pet.family, f"{key}.family")
        self._streams = f"{prefix}{copy or ''}"  # Two wolves share their names, but not their rolls.
        self.bearer = Bearer(world, prefix)
        self.bearer.others.append(target)
        self.bearer.wear_always(self.family)
        world.disclose(self.family)
        self.stats = PetStats(world, pet, self.family, self.bearer, key)
        self.spellbook = Spellbook(world, pet, self.family, key)
        self.happiness = Happiness(world, pet, key) if self.family.has_happiness else None
        self.life = Life(self)
        self.hunter: Hunter | None = None
        self.attacks: dict[str, Attack] = {}

    @property
    def all_attacks(self) -> dict[str, Attack]:
        """Its hunter's too."""
        return self.attacks | (self.hunter.attacks if self.hunter else {})

    def bearer_of(self, spell: Spell) -> Bearer:
        return self.target if spell.on == "target" else self.bearer

    def wear_own_auras(self) -> None:
        for spell in list(self.spellbook.spells.values()):
            if spell.kind == "owner_ability" or (spell.on == "owner" and spell.ticks):
                continue  # The hunter wears these.
            if not self._can_arise(spell.needs) and (spell.is_used or spell.applied_by):
                del self.spellbook.spells[spell.name]
            elif spell.kind in ("passive", "aura") and not spell.applied_by:
                self.bearer_of(spell).wear_always(spell)
            elif spell.has_aura:
                self.bearer_of(spell).wear_at_times(spell)
        self.world.draft.opening += [proc for spell in self._openers for proc in self.bearer_of(spell).applying(spell)]

    def _can_arise(self, need: str | None) -> bool:
        """What can never be used is left out, and costs nothing."""
        return self.life.is_mortal if need in ("dead", "low_health") else self.world.has_travel or need not in _MOVING

    @property
    def _openers(self) -> list[Spell]:
        """What it enters before a pull."""
        return [spell for spell in self.spellbook.spells.values() if spell.kind == "opener" and spell.has_aura]

    def reopening(self) -> list[v.Proc]:
        return [
            proc._replace(needs=self.world.draft.row(all_of(self.life.present, self.triggers.is_ready(spell))))
            for spell in self._openers
            for proc in self.bearer_of(spell).applying(spell)
        ]

    def enter_fight(self) -> None:
        draft, rules, spells = self.world.draft, self.world.rules, list(self.spellbook.spells.values())
        self._builder = Attacks(
            self.stats, self.bearer, self.target, self.happiness.factor() if self.happiness else ONE
        )
        self.pool = len(draft.pools)
        draft.pools.append(self.stats.pool(self.life.present))
        self.triggers = Triggers(self)
        if self.hunter:
            self.hunter.open_mana()
        if self.happiness:
            self.happiness.decay(self.life.present, self.target.in_combat)
        for spell in spells:
            if (
                spell.applied_by
                and spell.is_attack
                and spell.on != "owner"
                and (self.life.is_mortal or spell.applied_by != ("enemy_melee",))
            ):
                strike = self._add(spell, self._row(spell, NO_USAGE), [])
                self.triggers.strikes[spell.name] = draft.timer(Phase.TICKS, strike, ONE)
        self._add_autocast([spell for spell in spells if spell.kind == "ability"], self._add_swings())
        if commands := [spell for spell in spells if spell.kind == "command"]:
            pool = self.pool if any(spell.cost for spell in commands) else v.NONE
            self._add_rotation(commands, Phase.LATE_COMMANDS if rules.pet_acts_first else Phase.COMMANDS, pool)

    def _add_swings(self) -> int:
        if not self.family.swings:
            return v.NONE
        swing = swing_of(self.family.swing_school)
        ability = self._add(swing, self._row(swing, NO_USAGE), self.triggers.procs_for(swing.all_tags, swing))
        interval_ms = self.stats.swing_interval_ms
        return self.world.draft.timer(Phase.SWINGS, ability, interval_ms, self.life.in_range, repeats=True, start_ms=0)

    def _add_autocast(self, spells: Sequence[Spell], swing_timer: int) -> None:
        draft, rules = self.world.draft, self.world.rules
        poll_ms = to_ms(rules.poll_s)
        polling = {"poll_ms": poll_ms, "swing_timer": swing_timer} if poll_ms else {}
        clock = self._add_rotation(
            spells, Phase.AUTOCAST, self.pool, at_random=rules.choice_at_random, counts_starving=True, **polling
        )
        if poll_ms and swing_timer != v.NONE and any(spell.gcd_s == 0 for spell in spells):
            draft.timers[swing_timer] = draft.timers[swing_timer]._replace(prompts=clock)

    def _add_rotation(self, spells: Sequence[Spell], phase: Phase, pool: int, **fields: Any) -> int:
        draft = self.world.draft
        # Working these out may add other abilities, and a rotation's own must stand side by side.
        rows = [(spell, self._row(spell, self._usage(spell)), self._procs(spell)) for spell in spells]
        casts = {spell.name: self._cast_ms(spell) for spell in spells if spell.cast_s}
        active, first = self.life.in_range, len(draft.abilities)
        for spell, row, procs in rows:
            if spell.name in casts:
                timer = draft.timer(Phase.SWINGS, len(draft.abilities), casts[spell.name], active, rescales=False)
                row = row._replace(usage=row.usage._replace(cast_timer=timer))
            self._add(spell, row, procs)
        return draft.rotation(phase, first, pool, stream=stream(f"{self._streams}choice"), **fields)

    def _procs(self, spell: Spell) -> list[v.Proc]:
        procs = self.triggers.procs_for(spell.all_tags, spell)
        if spell.refund_pct:
            refund = {"amount": spell.refund_pct / 100, "on": v.MISS | v.DODGE | v.PARRY}
            procs.append(
                self.world.draft.proc(v.GAIN_RESOURCE, self.pool, source=self._cost(spell), needs=ONE, **refund)
            )
        return procs

    def _cost(self, spell: Spell) -> Stat:
        cost = spell.cost + spell.cost_pct_base * self.stats.base.mana // 100
        return Stat(cost).scaled_by(self.bearer.effects("cost_pct", spell.all_tags)).at_least(0) if cost else Stat(0)

    def _cast_ms(self, spell: Spell) -> Stat:
        if self.family.swings:
            self.world.notes.add(
                Kind.NOT_MODELLED, f"Not modelled: the pet's swings pausing while it casts {title(spell.name)}."
            )
        cast_ms = Stat(1000 * spell.cast_s).plus_each(self.bearer.effects("cast_s", spell.all_tags), 1000).at_least(1)
        return hasted(cast_ms, self.bearer.effects("cast_speed_pct"))

    def _cooldown_ms(self, spell: Spell) -> int:
        if not spell.cooldown_s:
            return 0
        flat, percentages = (self.bearer.effects(stat, spell.all_tags) for stat in ("cooldown_s", "cooldown_pct"))
        if any(effect.source.varies for effect in flat + percentages):
            self.world.notes.add(
                Kind.NOT_MODELLED, f"Not modelled: changes to the cooldown of {title(spell.name)} during the fight."
            )
        before, after = (flat, []) if self.world.rules.flat_cooldowns_first else ([], flat)
        cooldown_s = Stat(spell.cooldown_s).plus_each(before).scaled_by(percentages).plus_each(after)
        return min(to_ms(max(cooldown_s.value, 0)), v.NEVER_MS)

    def _usage(self, spell: Spell) -> v.Usage:
        draft, rules, life, cost = self.world.draft, self.world.rules, self.life, self._cost(spell)
        if cost.value > draft.pools[self.pool].cap:
            self.world.notes.add(
                Kind.ADVICE, f"{title(spell.name)} costs more {self.family.resource} than the pet can hold."
            )
        ready = life.summoned if spell.revives else life.engaged if spell.needs in _MOVING else life.in_range
        needs = all_of(ready, self.bearer.condition(spell))
        if rules.waits_for_auras and spell.waits_for_aura and spell.has_aura:
            needs = all_of(needs, lacks(self.bearer_of(spell).worn[spell.name].stacks, spell.max_stacks))
        gcd_ms = Stat(to_ms(spell.gcd_s + self.family.reaction_s) if spell.gcd_s else 0)
        if spell.cast_s:
            gcd_ms.then(v.AT_LEAST, self._cast_ms(spell))  # Nothing else is begun during a cast.
        return NO_USAGE._replace(
            cost=draft.row(cost),
            reserve=self.family.dump_reserve if "focus_dump" in spell.tags else 0,
            first_ms=self.spellbook.first_ms.get(spell.name, 0),
            cooldown_ms=self._cooldown_ms(spell),
            gcd=draft.row(gcd_ms) if gcd_ms.value else v.NONE,
            needs=draft.row(needs),
            waits_for_dot=rules.waits_for_auras and spell.ticks > 0,
            cooldown=draft.cooldown(self._streams + (spell.cooldown_group or spell.name)),
        )

    def _row(self, spell: Spell, usage: v.Usage) -> v.Ability:
        draft, row = self.world.draft, CARRIER._replace(stream=stream(self._streams + spell.name), usage=usage)
        if not spell.is_attack:
            return row
        attack = self.attacks[spell.name] = self._builder.attack(spell)
        dot = NO_DOT
        if attack.tick:
            late = self.world.rules.snapshot_after_procs
            dot = v.Dot(spell.ticks, to_ms(spell.tick_interval_s), v.NONE, late, attack.tick.packed(draft))
        return attack.packed(draft, row, self.world.scenario.target.count)._replace(is_pet_damage=True, dot=dot)

    def _add(self, spell: Spell, row: v.Ability, procs: list[v.Proc]) -> int:
        world, draft = self.world, self.world.draft
        if spell.ticks:
            row = row._replace(dot=row.dot._replace(clock=draft.clock(Phase.TICKS, v.TICK, len(draft.abilities))))
        index = draft.ability(row, procs, self.target.shields_against(spell.school) if spell.is_attack else ())
        world.labels.abilities[index] = self.bearer.prefix + spell.name
        world.disclose(spell)
        if spell.is_attack or spell.cost:
            self.bearer.felt.add(spell.name)
        return index
