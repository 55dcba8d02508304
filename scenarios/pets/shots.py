"""The damage formula and the attack table of a simulated hunter's shots."""

from functools import cached_property

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.pet_stats import hasted
from ..game.stat_chain import ONE, ZERO, Effect, Stat
from ..inputs.errors import ScenarioError
from ..timeline.builder import NO_RESIST
from .attack_tables import average_resist, base_chances, partial_resist
from .attacks import Attack, Formula, Odds, armor_constant
from .unit import Unit

NORMAL_SPEED_S = 2.8
ATTACK_POWER_PER_DPS = 14
CRIT_PCT_PER_AGILITY = 0.012  # At level 80.


class Shots:
    """A hunter's auras are worn with its pet's, as many reach both. Its effects are those that start with `owner_`."""

    def __init__(self, unit: Unit) -> None:
        self.unit, self.world, self.rules, self.owner = unit, unit.world, unit.world.rules, unit.world.scenario.owner
        if not 0 < self.owner.weapon_min <= self.owner.weapon_max:
            raise ScenarioError(
                "owner.weapon_max", "a hunter who shoots needs a weapon; set weapon_min and weapon_max."
            )

    def effects(self, stat: str, spell: Spell, tick: bool = False) -> list[Effect]:
        names = [spell.name, *spell.tags]
        scopes = [*names, spell.school, *(f"{name}_tick" for name in names if tick)]
        prefixed = dict.fromkeys(f"owner_{scope.removeprefix('owner_')}" for scope in scopes)
        return self.unit.bearer.effects(stat, ["owner", *prefixed], general=False)

    def hasted(self, time_ms: Stat) -> Stat:
        effects = self.unit.bearer.effects
        rated = Stat(self.owner.haste_pct, "Haste from rating", "owner.haste_pct").plus_each(
            effects("owner_rated_haste_pct")
        )
        return hasted(time_ms.then(v.HASTEN, rated.at_least(0), 0.01), effects("owner_haste_pct"))

    @cached_property
    def attack_power(self) -> Stat:
        power = Stat(0, "Ranged attack power").plus(self.unit.stats.owner_live_power)
        return power.plus_each(self.unit.target.effects("ranged_attack_power_taken")).not_negative()

    @cached_property
    def armor(self) -> Stat:
        """Penetration takes a share of the armor, or of a third of armor plus the constant if that is less."""
        armor = self.unit.target.armor
        share = Stat(self.owner.armor_penetration_pct).plus_each(
            self.unit.bearer.effects("owner_armor_penetration_pct")
        )
        reducible = Stat(armor_constant(self.world.owner_level) / 3).plus(armor, 1 / 3).then(v.AT_MOST, armor)
        ignored = Stat(0.01, "Armor penetration").times(share.at_least(0).at_most(100)).times(reducible)
        ignored.is_atom = True
        return Stat(0, "Target's armor").plus(armor).plus(ignored, -1).at_least(0).floored(self.rules.whole_numbers)

    def attack(self, spell: Spell, tick: bool = False) -> Attack:
        """Each tick is an attack of its own, so that it can crit and set off procs."""
        low, high = (spell.tick_min, spell.tick_max) if tick else (spell.min, spell.max)
        ends = [
            self._base(spell, flat, roll, tick)
            for flat, roll in ((low, self.owner.weapon_min), (high, self.owner.weapon_max))
        ]
        if self.rules.midpoint_damage:
            ends = [self._base(spell, (low + high) / 2, (self.owner.weapon_min + self.owner.weapon_max) / 2, tick)] * 2
        coefficient = spell.tick_ap_coefficient if tick else spell.ap_coefficient
        bonus = Stat(0).plus(self.attack_power, coefficient, origin="AP coefficient").floored(self.rules.whole_numbers)
        added = Stat(0, "Bonuses that add up").plus_each(self.effects("added_damage_pct", spell, tick))
        factor = Stat(1).then(v.SCALE, added, 0.01).scaled_by(self.effects("damage_pct", spell, tick))
        armor = self.armor if spell.school == "physical" and not spell.bleed else None
        hit = Formula(ends[0], ends[1], bonus, factor, self._taken(spell), armor) if tick or spell.has_hit else None
        return Attack(
            spell, self._odds(spell, tick), hit, None, armor_constant(self.world.owner_level), self._resist(spell)
        )

    def echo(self, spell: Spell, amount: Stat) -> Attack:
        """A tick of damage that was worked out when another hit landed. Only bleed debuffs add to it."""
        taken = Stat(1).scaled_by(self.unit.target.effects("damage_taken_pct", ["bleed"] * spell.bleed, general=False))
        return Attack(spell, Odds.certain(), Formula(amount, amount, ZERO, ONE, taken, None), None, 1, NO_RESIST)

    def _base(self, spell: Spell, flat: float, roll: float, tick: bool) -> Stat:
        if tick or not spell.weapon_pct:
            return Stat(flat, "Base damage", f"rank {spell.rank}")
        speed_s, mode = self.owner.weapon_speed_s, spell.weapon_mode
        roll += self.owner.ammo_dps * speed_s * (mode != "no_ammo")
        damage = Stat(
            roll * (NORMAL_SPEED_S / speed_s if mode == "rescaled" else 1),
            "Weapon and ammo",
            "owner.weapon_min and max",
        )
        if mode not in ("base_only", "rescaled"):
            damage.plus(self.attack_power, (NORMAL_SPEED_S if mode == "normalized" else speed_s) / ATTACK_POWER_PER_DPS)
        damage.plus(ONE, spell.weapon_flat, "Bonus").times(ONE, spell.weapon_pct / 100, "Share of the weapon's damage")
        return damage.plus(ONE, flat, "Base damage").floored(self.rules.whole_numbers)

    def _taken(self, spell: Spell) -> Stat:
        tags = [spell.school, *["magic"] * (spell.school != "physical"), *["bleed"] * spell.bleed]
        return Stat(1).scaled_by(self.unit.target.effects("damage_taken_pct", tags))

    def _resist(self, spell: Spell) -> v.Resist:
        if spell.school == "physical":
            return NO_RESIST
        return partial_resist(average_resist(self.world, self.world.owner_level, self.unit.target.resistance))

    def _odds(self, spell: Spell, tick: bool) -> Odds:
        """A shot can miss, and is never dodged, parried or glancing."""
        base = base_chances(self.world, self.world.owner_level, "melee", False, 0, False)
        miss = Stat(base.miss - self.owner.hit_pct).plus_each(self.effects("hit_pct", spell), -1).at_least(0)
        crit = Stat(self.owner.crit_pct - base.crit_suppression).plus_each(self.effects("crit_pct", spell))
        crit.plus_each(self.unit.bearer.effects("owner_agility_flat"), CRIT_PCT_PER_AGILITY)
        crit.plus_each(self.unit.target.effects("crit_taken_pct"))
        crits = (
            bool(spell.ticks_crit or self.effects("ticks_crit", spell)) if tick else spell.has_hit and spell.can_crit
        )
        whole = Stat(self.rules.melee_crit_factor).scaled_by(self.unit.bearer.effects("owner_crit_damage_pct")).value
        extra = Stat(1).plus_each(self.effects("crit_bonus_pct", spell), 0.01).value
        misses = spell.can_miss and not tick and self.rules.table != "always_lands"
        return Odds.certain()._replace(
            miss=miss if misses else ZERO, crit=crit if crits else ZERO, crit_factor=max(1 + (whole - 1) * extra, 0)
        )
