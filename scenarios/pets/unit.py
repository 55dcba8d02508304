"""One pet in the fight: what it wears, and its swings, autocast and commands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.pet_stats import PetStats
from ..game.schema import Pet
from ..game.spell_stats import SpellStats, swing_of
from ..game.spellbook import Spellbook
from ..game.stat_chain import ONE, Stat, all_of, lacks
from ..inputs.fields import to_ms
from ..inputs.names import title
from ..inputs.notes import Kind
from ..timeline.builder import CARRIER, NO_DOT, NO_USAGE, Phase, stream
from .attacks import Attack, Attacks
from .aura_set import Bearer
from .happiness import Happiness
from .presence import Life
from .procs import Triggers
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
        scenario = world.scenario
        self.stats = PetStats(
            world.catalog,
            pet,
            scenario.owner,
            self.bearer.effects,
            world.notes,
            key=key,
            as_last_read=self._as_last_read,
        )
        self.spellbook = Spellbook(
            world.catalog,
            pet,
            scenario.owner,
            world.owner_level,
            world.notes,
            key=key,
            builds={str(tree): build for tree, build in scenario.builds.items()},
            cooldowns=scenario.cooldowns,
            left_out=world.left_out,
        )
        self.happiness = Happiness(world, pet, key) if self.family.has_happiness else None
        self.life = Life(self)
        self.hunter: Hunter | None = None
        self.attacks: dict[str, Attack] = {}

    @property
    def all_attacks(self) -> dict[str, Attack]:
        """Its hunter's too."""
        return self.attacks | (self.hunter.attacks if self.hunter else {})

    def _as_last_read(self, power: Stat) -> Stat:
        draft = self.world.draft
        held = draft.variable(power.value, power.label)
        held.follows = power
        reread = draft.proc(v.SET_STAT, draft.row(held), source=power)
        draft.every(to_ms(self.world.rules.owner_reread_s), [reread], start_ms=0)
        return held

    def _pool(self) -> v.Pool:
        family, cap, gain = self.family, self.stats.resource_cap, self.stats.resource_per_tick
        if gain.varies:
            self.world.notes.add(
                Kind.NOT_MODELLED,
                f"Not modelled: changes to the rate at which {family.resource} returns during the fight.",
            )
        pause_ms, present = to_ms(family.resource_pause_s), self.world.draft.row(self.life.present)
        return v.Pool(cap, max(gain.value, 0), to_ms(family.resource_tick_s), pause_ms, present)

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
        self._spells = SpellStats(self.stats, self.happiness.factor() if self.happiness else ONE)
        self._builder = Attacks(self.stats, self._spells, self.target)
        self.pool = len(draft.pools)
        draft.pools.append(self._pool())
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
                self.world.draft.proc(v.GAIN_RESOURCE, self.pool, source=self._spells.cost(spell), needs=ONE, **refund)
            )
        return procs

    def _cast_ms(self, spell: Spell) -> Stat:
        if self.family.swings:
            self.world.notes.add(
                Kind.NOT_MODELLED, f"Not modelled: the pet's swings pausing while it casts {title(spell.name)}."
            )
        return self._spells.cast_ms(spell)

    def _cooldown_ms(self, spell: Spell) -> int:
        cooldown_s = self._spells.cooldown_s(spell)
        if cooldown_s.varies:
            self.world.notes.add(
                Kind.NOT_MODELLED, f"Not modelled: changes to the cooldown of {title(spell.name)} during the fight."
            )
        return min(to_ms(max(cooldown_s.value, 0)), v.NEVER_MS)

    def _usage(self, spell: Spell) -> v.Usage:
        draft, rules, life, cost = self.world.draft, self.world.rules, self.life, self._spells.cost(spell)
        if cost.value > draft.pools[self.pool].cap:
            self.world.notes.add(
                Kind.ADVICE, f"{title(spell.name)} costs more {self.family.resource} than the pet can hold."
            )
        ready = life.summoned if spell.revives else life.engaged if spell.needs in _MOVING else life.in_range
        needs = all_of(ready, self.bearer.condition(spell))
        if rules.waits_for_auras and spell.waits_for_aura and spell.has_aura:
            needs = all_of(needs, lacks(self.bearer_of(spell).worn[spell.name].stacks, spell.max_stacks))
        gcd_ms = Stat(to_ms(self._spells.gcd_s(spell)))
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
