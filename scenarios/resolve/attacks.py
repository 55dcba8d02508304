"""The damage formula and the attack table of each swing and special."""

from functools import cached_property
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..draft import Draft
from ..names import title
from ..rows import Spell
from ..sheet import ONE, ZERO, Stat
from .attack_tables import MOST_MISS_PCT, base_chances
from .bearer import Bearer
from .pet_stats import PetStats

SWING = Spell(name="melee", kind="passive", source="the auto attack")


class Formula(NamedTuple):
    """The stats behind a `Damage` row."""

    low: Stat
    high: Stat
    bonus: Stat
    factor: Stat
    taken: Stat
    armor: Stat | None

    def packed(self, draft: Draft) -> v.Damage:
        return v.Damage(*(v.NONE if stat is None else draft.row(stat) for stat in self))


class Odds(NamedTuple):
    """The stats behind a `Table` row, in percent."""

    kind: int
    miss: Stat
    dodge: Stat
    parry: Stat
    block: Stat
    glance: Stat
    crit: Stat
    crit_factor: float
    glance_factor: float
    block_value: float
    block_rolls_apart: bool

    def packed(self, draft: Draft) -> v.Table:
        miss, dodge, parry, block, glance, crit = (_as_chance(draft, percent) for percent in self[1:7])
        return v.Table(self.kind, miss, dodge, parry, block, glance, crit, *self[7:])


def _as_chance(draft: Draft, percent: Stat) -> int:
    if percent.varies:
        return draft.row(Stat(0).plus(percent, 0.01).at_least(0).at_most(1))
    return draft.constant(min(max(percent.value / 100, 0), 1))


class Attack(NamedTuple):
    spell: Spell
    odds: Odds
    hit: Formula | None
    tick: Formula | None
    armor_constant: float


def armor_constant(attacker_level: int) -> float:
    return 400 + 85 * (attacker_level + 4.5 * max(0, attacker_level - 59))


def tags_of(spell: Spell) -> tuple[str, ...]:
    """The words by which effects and procs pick an ability out."""
    tags = [spell.name.replace(".", "_"), *spell.tags]
    if spell is SWING:
        tags += ["swing", "physical"]
    elif spell.is_attack:
        tags += ["special", spell.school, *(["direct"] if spell.has_hit else [])]
        tags += [*([spell.table] if spell.table != "none" else []), *(["magic"] if spell.school != "physical" else [])]
    return tuple(dict.fromkeys(tags))


class Attacks:
    """Builds one pet's attacks on the target."""

    def __init__(self, stats: PetStats, pet: Bearer, target: Bearer, happiness_factor: Stat) -> None:
        self.world, self.rules, self.stats = stats.world, stats.rules, stats
        self.pet, self.target, self.happiness_factor = pet, target, happiness_factor
        self.armor_constant = armor_constant(stats.pet.level)

    @cached_property
    def armor(self) -> Stat:
        armor = Stat(self.world.target_armor, "Target's armor", "target.armor")
        return armor.scaled_by(self.target.effects("armor_pct")).floored(self.rules.whole_numbers)

    def swing(self) -> Attack:
        tags, base = tags_of(SWING), self.stats.base
        factor = self._damage_done(tags, with_happiness=True)
        ends = self._range(base.weapon_min, base.weapon_max)
        low, high = (self._weapon(end).times(factor).floored(self.rules.whole_numbers) for end in ends)
        hit = Formula(low, high, ZERO, ONE, self._damage_taken(tags), self.armor)
        return Attack(SWING, self._odds(SWING, tags), hit, None, self.armor_constant)

    def special(self, spell: Spell) -> Attack:
        tags, physical = tags_of(spell), spell.school == "physical"
        factor = self._damage_done(tags, self.rules.happiness_reaches_abilities)
        hit = tick = None
        if spell.has_hit:
            low, high = self._base_range(spell, spell.min, spell.max)
            bonus = self._bonus(spell, spell.ap_coefficient, spell.sp_coefficient)
            taken = self._damage_taken(tags, spell.bleed and self.rules.bleed_debuffs_reach_hit)
            hit = Formula(low, high, bonus, factor, taken, self.armor if physical else None)
        if spell.ticks:
            low, high = self._base_range(spell, spell.tick_min, spell.tick_max)
            bonus = self._bonus(spell, spell.tick_ap_coefficient, spell.tick_sp_coefficient)
            armor = self.armor if physical and not spell.bleed else None
            tick = Formula(low, high, bonus, factor, self._damage_taken(tags, spell.bleed), armor)
        return Attack(spell, self._odds(spell, tags), hit, tick, self.armor_constant)

    def _range(self, low: float, high: float) -> tuple[float, float]:
        return ((low + high) / 2,) * 2 if self.rules.midpoint_damage else (low, high)

    def _base_range(self, spell: Spell, low: float, high: float) -> tuple[Stat, Stat]:
        origin = f"{title(spell.name)} rank {spell.rank}" + (f", spell {spell.spell_id}" if spell.spell_id else "")
        low, high = self._range(low, high)
        return Stat(low, "Base damage", origin), Stat(high, "Base damage", origin)

    def _weapon(self, roll: float) -> Stat:
        stats = self.stats
        per_point = stats.base_swing_s / stats.family.attack_power_per_dps
        origin = f"{stats.base_swing_s:.4g} s unhasted swing / {stats.family.attack_power_per_dps:g}"
        return Stat(roll, "Weapon damage", stats.base_origin).plus(stats.attack_power, per_point, origin=origin)

    def _bonus(self, spell: Spell, per_attack_power: float, per_spell_power: float) -> Stat:
        bonus, whole = Stat(0), self.rules.whole_numbers
        if per_attack_power:
            share = Stat(0, "From attack power").plus(
                self.stats.attack_power, per_attack_power, origin="AP coefficient"
            )
            bonus.plus(share.floored(whole))
        # Inherited spell power covers the magic schools only.
        if per_spell_power and (spell.school != "physical" or self.rules.physical_spell_power):
            share = Stat(0, "From spell power").plus(self.stats.spell_power, per_spell_power, origin="SP coefficient")
            bonus.plus(share.floored(whole))
        return bonus

    def _damage_done(self, tags: tuple[str, ...], with_happiness: bool) -> Stat:
        factor = Stat(1).scaled_by(self.pet.effects("damage_pct", tags))
        return factor.times(self.happiness_factor) if with_happiness else factor

    def _damage_taken(self, tags: tuple[str, ...], bleed: bool = False) -> Stat:
        return Stat(1).scaled_by(self.target.effects("damage_taken_pct", (*tags, "bleed") if bleed else tags))

    def _odds(self, spell: Spell, tags: tuple[str, ...]) -> Odds:
        stats, rules, family = self.stats, self.rules, self.stats.family
        if spell.table == "none":
            return Odds(v.TWO_ROLLS, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, 1, 1, 0, False)
        expertise, in_front = (stats.from_owner_hit(family.expertise_per_owner_hit), stats.pet.position == "front")
        base = base_chances(self.world, stats.pet.level, spell.table, spell is SWING, expertise, in_front)
        block_value = self.world.scenario.target.block_value
        block_value = self.world.target_level // 2 if block_value is None else block_value
        crit_factor = rules.melee_crit_factor if spell.table == "melee" else rules.spell_crit_factor
        crit_bonus = Stat(crit_factor - 1).scaled_by(self.pet.effects("crit_bonus_pct", tags)).value
        return Odds(
            kind=v.ONE_ROLL if spell is SWING else v.TWO_ROLLS,
            miss=self._miss(spell.table, tags, base.miss),
            dodge=Stat(base.dodge),
            parry=Stat(base.parry),
            block=Stat(base.block),
            glance=Stat(base.glance),
            crit=self._crit(spell, tags, base.crit_suppression),
            crit_factor=1 + crit_bonus,
            glance_factor=base.glance_factor,
            block_value=block_value if base.block else 0,
            block_rolls_apart=rules.table == "core" and base.block > 0,
        )

    def _miss(self, table: str, tags: tuple[str, ...], base_pct: float) -> Stat:
        if self.rules.table == "always_lands":
            return ZERO
        family = self.stats.family
        per_point = family.melee_hit_per_owner_hit if table == "melee" else family.spell_hit_per_owner_hit
        miss = Stat(base_pct - self.stats.from_owner_hit(per_point))
        miss.plus_each(self.pet.effects("hit_pct", tags) + self.target.effects("hit_taken_pct", tags), -1)
        return miss.at_least(0).at_most(MOST_MISS_PCT if table == "melee" else 100)

    def _crit(self, spell: Spell, tags: tuple[str, ...], suppression_pct: float) -> Stat:
        if spell is not SWING and not spell.has_hit:
            return ZERO
        crit = Stat(-suppression_pct).plus(self.stats.crit_pct(spell.table))
        crit.plus_each(self.pet.effects("crit_pct", [tag for tag in tags if tag != spell.table], general=False))
        return crit.plus_each(self.target.effects("crit_taken_pct", tags))
