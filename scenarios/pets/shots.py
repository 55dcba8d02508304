"""The damage formula and the attack table of a simulated hunter's shots."""

from functools import cached_property

from ...kernels import vocabulary as v
from ..game.aura_set import AuraSet
from ..game.combat import armor_constant
from ..game.pet_rows import Spell
from ..game.pet_stats import PetStats, hasted
from ..game.stat_chain import ONE, ZERO, Effect, Stat, all_of, any_of, reaches
from ..inputs.fields import to_ms
from ..timeline.rows import NO_RESIST
from .attacks import Attack, Formula, Odds
from .inputs import Inputs
from .target import Target

_SPELL_CRIT_FACTOR = 1.5


def _owner_scopes(spell: Spell, tick: bool) -> list[str]:
    """The prefixes of the effects that reach a hunter's spell: `owner`, `owner_steady_shot`, `owner_nature`..."""
    names = [spell.name, *spell.tags, *spell.counts_as]
    scopes = [*names, spell.school]
    if tick:
        scopes += [f"{name}_tick" for name in names]
    return ["owner", *dict.fromkeys(f"owner_{scope.removeprefix('owner_')}" for scope in scopes)]


class Shots:
    """The numbers of a hunter's spells. Its effects are those on its pet that start with `owner_`."""

    def __init__(self, inputs: Inputs, effects: AuraSet, pet_stats: PetStats, target: Target) -> None:
        self._rules = inputs.rules
        self._owner = inputs.scenario.owner
        self._level = inputs.owner_level
        self._effects = effects
        self._pet_stats = pet_stats
        self._target = target
        self._scopes: dict[tuple[str, bool], list[str]] = {}

    def use_effects(self, stat: str, spell: Spell, tick: bool = False) -> list[Effect]:
        """The hunter's effects on a stat of one spell, or of its ticks."""
        if (spell.name, tick) not in self._scopes:
            self._scopes[spell.name, tick] = _owner_scopes(spell, tick)
        return self._effects.use(stat, self._scopes[spell.name, tick], general=False)

    def hasted_ms(self, time_s: float) -> Stat:
        """A cast time, or the time between Auto Shots, after the hunter's haste."""
        return hasted(self._after_rating_ms(time_s), self._effects.use("owner_haste_pct"))

    def spell_hasted_ms(self, time_s: float) -> Stat:
        """A time after spell haste, which the quiver and Rapid Fire are no part of."""
        effects = self._effects.use("cast_speed_pct") + self._effects.use("owner_cast_speed_pct")
        return hasted(self._after_rating_ms(time_s), effects)

    def tick_ms(self, dot: Spell) -> Stat:
        """The time between a DoT's ticks."""
        return self.spell_hasted_ms(dot.tick_interval_s) if dot.channelled else Stat(to_ms(dot.tick_interval_s))

    def _after_rating_ms(self, time_s: float) -> Stat:
        rated = Stat(self._owner.haste_pct, "Haste from rating", "owner.haste_pct")
        rated.plus_each(self._effects.use("owner_rated_haste_pct"))
        rated.plus_each(self._rated("owner_haste_rating", self._rules.haste_rating_per_pct))
        return Stat(1000 * time_s).then(v.HASTEN, rated.at_least(0), 0.01)

    def _rated(self, effect: str, rating_per_pct: float) -> list[Effect]:
        """The effects that give a rating, in percent."""
        return [each._replace(amount=each.amount / max(rating_per_pct, 1e-3)) for each in self._effects.use(effect)]

    @cached_property
    def attack_power(self) -> Stat:
        """The hunter's ranged attack power against this target."""
        power = Stat(0, "Ranged attack power").plus(self._pet_stats.owner_live_power)
        return power.plus_each(self._target.effects.use("ranged_attack_power_taken")).not_negative()

    @cached_property
    def armor(self) -> Stat:
        """The target's armor after penetration, which takes a share of it, or of (armor + constant) / 3 if less."""
        armor = self._target.armor
        share = Stat(self._owner.armor_penetration_pct).plus_each(self._effects.use("owner_armor_penetration_pct"))
        share.plus_each(self._rated("owner_armor_penetration_rating", self._rules.armor_penetration_rating_per_pct))
        reducible = Stat(armor_constant(self._level) / 3).plus(armor, 1 / 3).then(v.AT_MOST, armor)
        ignored = Stat(0.01, "Armor penetration").times(share.at_least(0).at_most(100)).times(reducible)
        ignored.is_atom = True
        return Stat(0, "Target's armor").plus(armor).plus(ignored, -1).at_least(0).floored(self._rules.whole_numbers)

    def attack(self, spell: Spell, tick: bool = False) -> Attack:
        """A shot, or one tick of its DoT. Each tick is an attack of its own, so that it can crit and set off procs."""
        formula = self._formula(spell, tick)
        return Attack(
            spell=spell,
            odds=self._odds(spell, tick),
            hit=formula if tick or spell.has_hit else None,
            tick=None,
            armor_constant=armor_constant(self._level),
            resist=self._target.resist(spell, self._level),
        )

    def echo(self, spell: Spell, amount: Stat) -> Attack:
        """A tick of damage that was worked out when another hit landed. Only bleed debuffs add to it."""
        taken = Stat(1)
        if spell.bleed:
            taken.scaled_by(self._target.effects.use("damage_taken_pct", ["bleed"], general=False))
        hit = Formula(low=amount, high=amount, taken=taken)
        return Attack(spell=spell, odds=Odds(), hit=hit, tick=None, armor_constant=1, resist=NO_RESIST)

    def added_factor(self, spell: Spell, tick: bool) -> Stat:
        """A new chain that starts with the bonuses to a spell's damage that add up."""
        added = Stat(0, "Bonuses that add up").plus_each(self.use_effects("added_damage_pct", spell, tick))
        return Stat(1).then(v.SCALE, added, 0.01)

    def _formula(self, spell: Spell, tick: bool) -> Formula:
        low, high = self._range(spell, tick)
        coefficient = spell.tick_ap_coefficient if tick else spell.ap_coefficient
        power = self._pet_stats.owner_live_power if tick and spell.ticks_ignore_mark else self.attack_power
        bonus = Stat(0).plus(power, coefficient, origin="AP coefficient")
        return Formula(
            low=low,
            high=high,
            bonus=bonus.floored(self._rules.whole_numbers),
            factor=self.added_factor(spell, tick).scaled_by(self.use_effects("damage_pct", spell, tick)),
            taken=self._damage_taken(spell) if tick or spell.has_hit else ONE,
            armor=self.armor if spell.school == "physical" and not spell.bleed else None,
        )

    def _range(self, spell: Spell, tick: bool) -> tuple[Stat, Stat]:
        low, high = (spell.tick_min, spell.tick_max) if tick else (spell.min, spell.max)
        weapon_low, weapon_high = self._owner.weapon_min, self._owner.weapon_max
        if self._rules.midpoint_damage:
            middle = self._base(spell, (low + high) / 2, (weapon_low + weapon_high) / 2, tick)
            return middle, middle
        return self._base(spell, low, weapon_low, tick), self._base(spell, high, weapon_high, tick)

    def _base(self, spell: Spell, flat: float, weapon_roll: float, tick: bool) -> Stat:
        """One end of a range: the spell's own damage, and its share of the weapon's."""
        if tick or not spell.weapon_pct:
            return Stat(flat, "Base damage", f"rank {spell.rank}")
        speed_s = self._owner.weapon_speed_s
        mode = spell.weapon_mode
        if mode != "no_ammo":
            weapon_roll += self._owner.ammo_dps * speed_s
        if mode == "rescaled":
            weapon_roll *= self._rules.normalized_ranged_s / speed_s
        damage = Stat(weapon_roll, "Weapon and ammo", "owner.weapon_min and max")
        if mode not in ("base_only", "rescaled"):
            damage.plus_each(self._effects.use("owner_weapon_damage_flat"))
            power_s = self._rules.normalized_ranged_s if mode == "normalized" else speed_s
            damage.plus(self.attack_power, power_s / max(self._rules.attack_power_per_dps, 1e-3))
        damage.plus(ONE, spell.weapon_flat, "Bonus").times(ONE, spell.weapon_pct / 100, "Share of the weapon's damage")
        return damage.plus(ONE, flat, "Base damage").floored(self._rules.whole_numbers)

    def _damage_taken(self, spell: Spell) -> Stat:
        tags: list[str] = [spell.school]
        if spell.school != "physical":
            tags.append("magic")
        if spell.bleed:
            tags.append("bleed")
        return Stat(1).scaled_by(self._target.effects.use("damage_taken_pct", tags))

    def _odds(self, spell: Spell, tick: bool) -> Odds:
        """A shot can miss and crit. It is never dodged, parried or glancing."""
        if spell.table == "spell" and spell.category == "item":
            return self._odds_of_item(spell)
        base = self._target.chances(self._level, "melee")
        is_shot = "owner_shot" in (*spell.tags, *spell.counts_as)
        miss = Stat(base.miss - self._owner.hit_pct).plus_each(self.use_effects("hit_pct", spell), -1)
        if is_shot:
            miss.plus_each(self._rated("owner_shot_hit_rating", self._rules.melee_hit_rating_per_pct), -1)
        can_miss = (spell.ticks_miss if tick else spell.can_miss) and self._rules.table != "always_lands"

        crit = Stat(self._owner.crit_pct - base.crit_suppression).plus_each(self.use_effects("crit_pct", spell))
        crit.plus_each(self._rated("owner_crit_rating", self._rules.crit_rating_per_pct))
        if is_shot:
            crit.plus_each(self._rated("owner_shot_crit_rating", self._rules.crit_rating_per_pct))
        crit.plus_each(self._pet_stats.owner_agility_gains, 1 / max(self._rules.agility_per_crit_pct, 1))
        crit.plus_each(self._target.effects.use("crit_taken_pct"))
        can_crit = spell.ticks_crit if tick else spell.has_hit and spell.can_crit
        if tick and not can_crit and (allowing := self.use_effects("ticks_crit", spell)):
            can_crit = True
            crit = all_of(crit, reaches(any_of(*(effect.source for effect in allowing)), 1))

        usual_bonus = Stat(-1).plus(self._crit_factor(self._rules.melee_crit_factor))
        bonus_factor = Stat(1).plus_each(self.use_effects("crit_bonus_pct", spell), 0.01)
        if spell.shot_crit_bonus_times and can_crit:
            of_shots = self._effects.use("crit_bonus_pct", ["owner_special_shot"], general=False)
            bonus_factor.plus_each(of_shots, 0.01 * spell.shot_crit_bonus_times)
        return Odds(
            miss=miss.at_least(0) if can_miss else ZERO,
            crit=crit if can_crit else ZERO,
            crit_factor=Stat(1).plus(usual_bonus.times(bonus_factor)).at_least(0),
        )

    def _crit_factor(self, usual: float) -> Stat:
        """What a crit multiplies damage by, with a meta gem, and before talents raise its bonus."""
        return Stat(usual).scaled_by(self._effects.use("owner_crit_damage_pct"))

    def _odds_of_item(self, spell: Spell) -> Odds:
        """An item's own damage goes by the hunter's spell hit and spell crit."""
        base = self._target.chances(self._level, "spell")
        debuffs = self._target.effects
        miss = Stat(base.miss - self._owner.spell_hit_pct).plus_each(debuffs.use("hit_taken_pct", ["spell"]), -1)
        crit = Stat(self._owner.spell_crit_pct - base.crit_suppression)
        crit.plus_each(self._rated("owner_crit_rating", self._rules.crit_rating_per_pct))
        crit.plus_each(debuffs.use("crit_taken_pct", ["spell"]))
        usual_factor = self._crit_factor(_SPELL_CRIT_FACTOR).at_least(0)
        return Odds(
            miss=miss.at_least(0) if spell.can_miss and self._rules.table != "always_lands" else ZERO,
            crit=crit if spell.can_crit else ZERO,
            crit_factor=Stat(spell.crit_factor) if spell.crit_factor else usual_factor,
        )
