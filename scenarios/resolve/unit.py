"""One pet in the fight: what it knows and wears, and its swings, autocast and commands."""

from collections.abc import Sequence
from typing import Any

from ...kernels import vocabulary as v
from ..draft import CARRIER, NO_DAMAGE, NO_DOT, NO_USAGE, Phase, stream
from ..errors import ScenarioError
from ..fields import to_ms
from ..names import title
from ..rows import Spell
from ..schema import Pet
from ..sheet import ONE, Stat, all_of, lacks
from .attacks import SWING, Attack, Attacks, tags_of
from .bearer import Bearer
from .happiness import happiness_factor, happiness_stat
from .pet_stats import PetStats
from .target import Target
from .triggers import procs_for
from .world import World


class Unit:
    """Built in two steps, because every aura must be known before any stat is."""

    def __init__(self, world: World, target: Target, pet: Pet, key: str = "pet") -> None:
        self.world, self.target, self.pet, self.key = world, target, pet, key
        self.family = world.catalog.family(pet.family, f"{key}.family")
        self.bearer = Bearer(world)
        self.bearer.others.append(target)
        self.bearer.wear_always(self.family)
        base = world.catalog.level_stats(self.family, pet.level, f"{key}.level")
        self.stats = PetStats(world, pet, self.family, base, self.bearer)
        self.happiness = happiness_stat(world, pet, key)
        self.present: Stat = ONE
        self.attacks: dict[str, Attack] = {}
        self.spells = self._learn()

    def bearer_of(self, spell: Spell) -> Bearer:
        return self.target if spell.on == "target" else self.bearer

    def _learn(self) -> list[Spell]:
        world, catalog = self.world, self.world.catalog
        rank_level = world.owner_level if world.rules.ranks_by_owner_level else self.pet.level
        switched = {
            catalog.spell_name(n, f"{self.key}.autocast.{n}", "abilities"): on for n, on in self.pet.autocast.items()
        }
        first_uses = {
            catalog.spell_name(n, f"cooldowns.{n}", "abilities"): at for n, at in world.scenario.cooldowns.items()
        }
        self._first_ms = {name: to_ms(at_s) for name, at_s in first_uses.items() if at_s != "never"}
        spells = []
        for names, level in ((self.family.abilities, rank_level), (self.family.commands, world.owner_level)):
            for name in names:
                spell = catalog.spell_at(catalog.spell_name(name, f"{self.family.name}.abilities", "abilities"), level)
                if (
                    spell is None
                    or not switched.get(spell.name, spell.autocast)
                    or first_uses.get(spell.name) == "never"
                ):
                    continue
                if spell.kind not in ("ability", "command", "opener"):
                    raise ScenarioError(f"{self.family.name}.abilities", f"{spell.name} is not an ability; remove it.")
                if spell.unused:
                    world.note(f"Not modelled under these rules: {title(spell.name)}.")
                elif spell not in spells:
                    spells.append(spell)
        return spells

    def wear_own_auras(self) -> None:
        for spell in self.spells:
            self.world.disclose(spell)
            if spell.has_aura:
                self.bearer_of(spell).wear_at_times(spell)
            if spell.kind == "opener" and spell.has_aura:
                self.world.draft.opening += self.bearer_of(spell).applying(spell)

    def enter_fight(self) -> None:
        draft, rules, family = self.world.draft, self.world.rules, self.family
        self._builder = Attacks(self.stats, self.bearer, self.target, happiness_factor(self.happiness, rules))
        gain = Stat(family.resource_per_tick).scaled_by(self.bearer.effects("regeneration_pct")).value
        self.pool = len(draft.pools)
        draft.pools.append(
            v.Pool(family.resource_cap, max(gain, 0), to_ms(family.resource_tick_s), draft.row(self.present))
        )
        self.attacks[SWING.name] = self._builder.swing()
        swing = self._add_ability(SWING, NO_USAGE)
        interval_ms = self.stats.swing_interval_ms
        swing_timer = draft.timer(Phase.SWINGS, swing, interval_ms, self.present, repeats=True, start_ms=0)
        self._add_autocast([spell for spell in self.spells if spell.kind == "ability"], swing_timer)
        if commands := [spell for spell in self.spells if spell.kind == "command"]:
            pool = self.pool if any(spell.cost for spell in commands) else v.NONE
            self._add_rotation(commands, Phase.LATE_COMMANDS if rules.pet_acts_first else Phase.COMMANDS, pool)

    def _add_autocast(self, spells: Sequence[Spell], swing_timer: int) -> None:
        draft, rules = self.world.draft, self.world.rules
        poll_ms = to_ms(rules.poll_s)
        polling = {"poll_ms": poll_ms, "swing_timer": swing_timer} if poll_ms else {}
        clock = self._add_rotation(
            spells, Phase.AUTOCAST, self.pool, at_random=rules.choice_at_random, counts_starving=True, **polling
        )
        if poll_ms and any(spell.gcd_s == 0 for spell in spells):
            draft.timers[swing_timer] = draft.timers[swing_timer]._replace(prompts=clock)

    def _add_rotation(self, spells: Sequence[Spell], phase: Phase, pool: int, **fields: Any) -> int:
        first = len(self.world.draft.abilities)
        for spell in spells:
            if spell.is_attack:
                self.attacks[spell.name] = self._builder.special(spell)
            self._add_ability(spell, self._usage(spell))
        return self.world.draft.rotation(phase, first, pool, stream=stream(f"{self.bearer.prefix}choice"), **fields)

    def _usage(self, spell: Spell) -> v.Usage:
        draft, rules, tags, effects = self.world.draft, self.world.rules, tags_of(spell), self.bearer.effects
        cost = Stat(spell.cost).scaled_by(effects("cost_pct", tags)).at_least(0) if spell.cost else Stat(0)
        if cost.value > self.family.resource_cap:
            self.world.note(f"{title(spell.name)} costs more {self.family.resource} than the pet can hold.")
        cooldown_s = (
            Stat(spell.cooldown_s).scaled_by(effects("cooldown_pct", tags)).plus_each(effects("cooldown_s", tags))
        )
        conditions = [self.present, self.bearer.condition(spell)]
        if rules.waits_for_auras and spell.waits_for_aura and spell.has_aura:
            conditions.append(lacks(self.bearer_of(spell).worn[spell.name].stacks, spell.max_stacks))
        return v.Usage(
            cost=draft.row(cost),
            reserve=self.family.dump_reserve if "focus_dump" in tags else 0,
            first_ms=self._first_ms.get(spell.name, 0),
            cooldown_ms=min(to_ms(max(cooldown_s.value, 0)), v.NEVER_MS),
            gcd=draft.constant(to_ms(spell.gcd_s + self.family.reaction_s)) if spell.gcd_s else v.NONE,
            needs=draft.row(all_of(*conditions)),
            waits_for_dot=rules.waits_for_auras and spell.ticks > 0,
            cast_timer=v.NONE,
        )

    def _add_ability(self, spell: Spell, usage: v.Usage) -> int:
        world, draft, name = self.world, self.world.draft, self.bearer.prefix + spell.name
        row = CARRIER._replace(stream=stream(name), usage=usage)
        if attack := self.attacks.get(spell.name):
            row = row._replace(
                has_hit=attack.hit is not None,
                is_pet_damage=True,
                armor_constant=attack.armor_constant,
                table=attack.odds.packed(draft),
                hit=attack.hit.packed(draft) if attack.hit else NO_DAMAGE,
                dot=self._dot(attack),
            )
        procs = procs_for(tags_of(spell), spell, self.bearer, self.target)
        index = draft.ability(row, procs, self.target.shields_against(spell.school) if attack else ())
        world.ability_names[index] = name
        return index

    def _dot(self, attack: Attack) -> v.Dot:
        if attack.tick is None:
            return NO_DOT
        draft, spell = self.world.draft, attack.spell
        clock = draft.clock(Phase.TICKS, v.TICK, len(draft.abilities))
        after_procs = self.world.rules.snapshot_after_procs
        return v.Dot(spell.ticks, to_ms(spell.tick_interval_s), clock, after_procs, attack.tick.packed(draft))
