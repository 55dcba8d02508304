"""The damage formula and the attack table of a simulated hunter's shots."""

from functools import cached_property

from ...kernels import vocabulary as v
from ..game.aura_set import AuraSet
from ..game.combat import armor_constant
from ..game.pet_rows import Spell
from ..game.pet_stats import PetStats, hasted
from ..game.stat_chain import ONE, ZERO, Effect, Stat
from ..timeline.rows import NO_RESIST
from .attacks import Attack, Formula, Odds
from .inputs import Inputs
from .target import Target


def _owner_scopes(spell: Spell, tick: bool) -> list[str]:
    """The prefixes of the effects that reach a hunter's spell: `owner`, `owner_steady_shot`, `owner_nature`..."""
    names = [spell.name, *spell.tags]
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
        rated = Stat(self._owner.haste_pct, "Haste from rating", "owner.haste_pct")
        rated.plus_each(self._effects.use("owner_rated_haste_pct"))
        time_ms = Stat(1000 * time_s).then(v.HASTEN, rated.at_least(0), 0.01)
        return hasted(time_ms, self._effects.use("owner_haste_pct"))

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

    def _formula(self, spell: Spell, tick: bool) -> Formula:
        low, high = self._range(spell, tick)
        coefficient = spell.tick_ap_coefficient if tick else spell.ap_coefficient
        bonus = Stat(0).plus(self.attack_power, coefficient, origin="AP coefficient")
        added = Stat(0, "Bonuses that add up").plus_each(self.use_effects("added_damage_pct", spell, tick))
        return Formula(
            low=low,
            high=high,
            bonus=bonus.floored(self._rules.whole_numbers),
            factor=Stat(1).then(v.SCALE, added, 0.01).scaled_by(self.use_effects("damage_pct", spell, tick)),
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
        base = self._target.chances(self._level, "melee")
        miss = Stat(base.miss - self._owner.hit_pct).plus_each(self.use_effects("hit_pct", spell), -1).at_least(0)
        can_miss = spell.can_miss and not tick and self._rules.table != "always_lands"

        crit = Stat(self._owner.crit_pct - base.crit_suppression).plus_each(self.use_effects("crit_pct", spell))
        crit.plus_each(self._effects.use("owner_agility_flat"), 1 / max(self._rules.agility_per_crit_pct, 1))
        crit.plus_each(self._target.effects.use("crit_taken_pct"))
        if tick:
            can_crit = spell.ticks_crit or bool(self.use_effects("ticks_crit", spell))
        else:
            can_crit = spell.has_hit and spell.can_crit

        whole_factor = Stat(self._rules.melee_crit_factor).scaled_by(self._effects.use("owner_crit_damage_pct")).value
        bonus_factor = Stat(1).plus_each(self.use_effects("crit_bonus_pct", spell), 0.01).value
        return Odds(
            miss=miss if can_miss else ZERO,
            crit=crit if can_crit else ZERO,
            crit_factor=max(1 + (whole_factor - 1) * bonus_factor, 0),
        )
