"""What a pet's stats and auras make of each of its spells: damage, hit, crit, cost and times. No target is involved."""

from functools import cache

from ...kernels import vocabulary as v
from ..inputs.names import title
from .pet_rows import School, Spell
from .pet_stats import PetStats, hasted
from .stat_chain import ONE, Effect, Stat, rounded_down

SWING = "melee"
_OUTGROWN_AFTER_LEVELS = 2
_FADES_OVER_LEVELS = 20


@cache
def swing_of(school: School) -> Spell:
    """The row of a pet's auto attack."""
    return Spell(name=SWING, kind="passive", category="swing", school=school, weapon_pct=100)


class SpellStats:
    """The numbers of one pet's spells, as chains. A hit or a tick deals `(roll(range) + bonus) * damage_done`.

    Parameters
    ----------
    stats : PetStats
    happiness_factor : Stat
        `ONE` for a pet that has no happiness.
    """

    def __init__(self, stats: PetStats, happiness_factor: Stat = ONE) -> None:
        self._stats = stats
        self._rules = stats.rules
        self._effects = stats.effects
        self._happiness_factor = happiness_factor

    # Damage.

    def weapon_range(self) -> tuple[Stat, Stat]:
        """The ends of a swing's roll, with attack power."""
        low, high = self._ends(*self._stats.weapon)
        return self._weapon_damage(low), self._weapon_damage(high)

    def hit_range(self, spell: Spell) -> tuple[Stat, Stat]:
        """The ends of the roll of a special's direct hit."""
        if spell.weapon_pct:
            low, high = self.weapon_range()
            return self._weapon_strike(spell, low), self._weapon_strike(spell, high)
        level = min(self._stats.pet.level, spell.max_level) if spell.max_level else self._stats.pet.level
        growth = spell.per_level * max(level - spell.per_level_from, 0)
        if self._rules.whole_numbers:
            growth = rounded_down(growth)
        return self._base_range(spell, spell.min + growth, spell.max + growth)

    def tick_range(self, spell: Spell) -> tuple[Stat, Stat]:
        """The ends of the roll of one tick."""
        return self._base_range(spell, spell.tick_min, spell.tick_max)

    def gains_from_spell_power(self, spell: Spell) -> bool:
        """Whether a spell's coefficients of spell power count. Inherited spell power covers the magic schools only."""
        return spell.school != "physical" or self._rules.physical_spell_power

    def rank_factor(self, spell: Spell) -> float:
        """The share of its spell power that a rank keeps: less than 1 only once the pet has outgrown it."""
        if not (spell.max_level and self._rules.outgrown_ranks_lose_spell_power):
            return 1
        levels_left = spell.max_level + _OUTGROWN_AFTER_LEVELS + _FADES_OVER_LEVELS - self._stats.pet.level
        return min(max(levels_left / _FADES_OVER_LEVELS, 0), 1)

    def sp_coefficient(self, spell: Spell) -> Stat:
        """The share of spell power that a spell's hit gains, after talents such as Empowered Frostbolt."""
        coefficient = Stat(spell.sp_coefficient, "SP coefficient", title(spell.name))
        return coefficient.plus_each(self._effects("sp_coefficient_flat", spell.all_tags)).at_least(0)

    def bonus(self, spell: Spell, per_attack_power: float, per_spell_power: Stat) -> Stat:
        """What the pet's power adds to a hit or a tick with these coefficients."""
        bonus = Stat(0)
        if per_attack_power:
            share = Stat(0, "From attack power")
            share.plus(self._stats.attack_power, per_attack_power, origin="AP coefficient")
            bonus.plus(share.floored(self._rules.whole_numbers))
        if (per_spell_power.varies or per_spell_power.value) and self.gains_from_spell_power(spell):
            share = Stat(0, "From spell power")
            if per_spell_power.varies:
                share.plus(self._stats.spell_power).times(per_spell_power)
            else:
                share.plus(self._stats.spell_power, per_spell_power.value, origin="SP coefficient")
            if (kept := self.rank_factor(spell)) < 1:
                share.times(ONE, kept, "Outgrown rank", f"its top level is {spell.max_level:g}")
            bonus.plus(share.floored(self._rules.whole_numbers))
        return bonus

    def damage_done(self, spell: Spell) -> Stat:
        """The product of the pet's damage bonuses for this spell, happiness included."""
        factor = Stat(1).scaled_by(self._effects("damage_pct", spell.all_tags))
        if added := self._effects("added_damage_pct", spell.all_tags):
            factor.then(v.SCALE, Stat(0, "Percentages that add").plus_each(added).at_least(-100), 0.01)
        if spell.per_owner_dot_pct:
            dots = Stat(self._stats.owner.dots)
            factor.then(v.SCALE, dots, spell.per_owner_dot_pct / 100, "The owner's DoTs", "owner.dots")
        feels_happiness = spell.name == SWING or self._rules.happiness_reaches_abilities
        if feels_happiness and self._happiness_factor is not ONE:
            factor.times(self._happiness_factor)
        return factor

    def _ends(self, low: float, high: float) -> tuple[float, float]:
        if self._rules.midpoint_damage:
            middle = (low + high) / 2
            return middle, middle
        return low, high

    def _weapon_damage(self, roll: float) -> Stat:
        stats = self._stats
        per_point = stats.base_swing_s / stats.family.attack_power_per_dps
        origin = f"{stats.base_swing_s:.4g} s unhasted swing / {stats.family.attack_power_per_dps:g}"
        damage = Stat(roll, "Weapon damage", stats.base_origin)
        if share_pct := stats.family.inherited_weapon_damage_pct:
            damage.plus(stats.owner_power, share_pct / 100, origin="inheritance").floored(self._rules.whole_powers)
        if stats.weapon_factor is not ONE:
            damage.times(stats.weapon_factor, label="Magic swing", origin="its unhasted time")
        if stats.live_base_swing_s.varies:
            from_power = Stat(0, "From attack power").plus(stats.attack_power, 1 / stats.family.attack_power_per_dps)
            return damage.plus(from_power.times(stats.live_base_swing_s))
        return damage.plus(stats.attack_power, per_point, origin=origin)

    def _weapon_strike(self, spell: Spell, weapon_damage: Stat) -> Stat:
        weapon_damage.floored(self._rules.whole_numbers).plus(ONE, spell.weapon_flat, title(spell.name))
        return weapon_damage.times(ONE, spell.weapon_pct / 100, title(spell.name)).floored(self._rules.whole_numbers)

    def _base_range(self, spell: Spell, low: float, high: float) -> tuple[Stat, Stat]:
        origin = f"{title(spell.name)} rank {spell.rank}"
        if spell.spell_id:
            origin += f", spell {spell.spell_id}"
        raised = self._effects("base_damage_pct", spell.all_tags)
        low, high = self._ends(low, high)
        added = self._effects("base_damage_flat", spell.all_tags)
        lowest, highest = (Stat(end, "Base damage", origin).plus_each(added).not_negative() for end in (low, high))
        return lowest.scaled_by(raised), highest.scaled_by(raised)

    # Hit and crit. They add to `PetStats.inherited_hit_pct` and `shared_crit_pct`.

    def hit_effects(self, spell: Spell) -> list[Effect]:
        """The effects on a spell's chance to hit."""
        return self._effects("hit_pct", spell.all_tags)

    def shared_crit_pct(self, spell: Spell) -> Stat:
        """The pet's melee or spell chance to crit, whichever a spell starts from."""
        is_melee = spell.school == "physical" and self._rules.physical_spells_use_melee_crit
        return self._stats.crit_pct("melee" if is_melee else spell.table)

    def own_crit_effects(self, spell: Spell) -> list[Effect]:
        """The effects on a spell's chance to crit that the pet's other spells on its table do not all share."""
        return self._effects("crit_pct", [tag for tag in spell.all_tags if tag != spell.table], general=False)

    def crit_factor(self, spell: Spell) -> Stat:
        """What a crit multiplies a spell's damage by."""
        usual = self._rules.melee_crit_factor if spell.table == "melee" else self._rules.spell_crit_factor
        bonus_factor = Stat(1).plus_each(self._effects("crit_bonus_pct", spell.all_tags), 0.01)
        return Stat(1).plus(bonus_factor, (spell.crit_factor or usual) - 1).at_least(0)

    # Cost and times.

    def cost(self, spell: Spell) -> Stat:
        """In the pet's own resource."""
        cost = spell.cost + spell.cost_pct_base * self._stats.base.mana // 100
        if not cost:
            return Stat(0)
        return Stat(cost).scaled_by(self._effects("cost_pct", spell.all_tags)).at_least(0)

    def cast_ms(self, spell: Spell) -> Stat:
        """The cast time of a spell that has one."""
        cast_ms = Stat(1000 * spell.cast_s).plus_each(self._effects("cast_s", spell.all_tags), 1000).at_least(1)
        faster = self._effects("cast_speed_pct")
        if self._stats.family.inherits_cast_speed:
            faster.append(Effect(ONE, self._stats.owner_haste_pct, "Owner's haste", "owner.haste_pct"))
        return hasted(cast_ms, faster)

    def cooldown_s(self, spell: Spell) -> Stat:
        """A spell's cooldown after talents and glyphs, which may take it below 0."""
        cooldown_s = Stat(spell.cooldown_s)
        if not spell.cooldown_s:
            return cooldown_s
        flat = self._effects("cooldown_s", spell.all_tags)
        percentages = self._effects("cooldown_pct", spell.all_tags)
        if self._rules.flat_cooldowns_first:
            return cooldown_s.plus_each(flat).scaled_by(percentages)
        return cooldown_s.scaled_by(percentages).plus_each(flat)

    def gcd_s(self, spell: Spell) -> float:
        """The global cooldown that a spell starts, with the time that the pet takes to react; 0 if it starts none."""
        return spell.gcd_s + self._stats.family.reaction_s if spell.gcd_s else 0
