"""The damage formula and the attack table of each swing and special."""

from functools import cache, cached_property
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.pet_rows import School, Spell
from ..game.stat_chain import ONE, ZERO, Stat
from ..inputs.names import title
from ..timeline.builder import NO_DAMAGE, NO_RESIST, Draft
from .attack_tables import MOST_MISS_PCT, average_resist, base_chances, partial_resist
from .aura_set import Bearer
from .stats import PetStats
from .target import Target

SWING = "melee"


@cache
def swing_of(school: School) -> Spell:
    return Spell(name=SWING, kind="passive", category="swing", school=school, weapon_pct=100)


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

    @classmethod
    def certain(cls) -> "Odds":
        return cls(v.TWO_ROLLS, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, 1, 1, 0, False)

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
    resist: v.Resist

    def packed(self, draft: Draft, row: v.Ability, targets: int) -> v.Ability:
        """Fills in all of `row` that concerns the attack, except its DoT."""
        return row._replace(
            targets=min(self.spell.max_targets, targets),
            has_hit=self.hit is not None,
            armor_constant=self.armor_constant,
            table=self.odds.packed(draft),
            hit=self.hit.packed(draft) if self.hit else NO_DAMAGE,
            resist=self.resist,
        )


def armor_constant(attacker_level: int) -> float:
    return 400 + 85 * (attacker_level + 4.5 * max(0, attacker_level - 59))


class Attacks:
    """Builds one pet's attacks on the target."""

    def __init__(self, stats: PetStats, pet: Bearer, target: Target, happiness_factor: Stat) -> None:
        self.world, self.rules, self.stats = stats.world, stats.rules, stats
        self.pet, self.target, self.happiness_factor = pet, target, happiness_factor
        self.armor_constant = armor_constant(stats.pet.level)

    def attack(self, spell: Spell) -> Attack:
        tags = spell.all_tags
        factor = self._damage_done(spell)
        hit = self._swing(spell, factor) if spell.name == SWING else self._hit(spell, factor) if spell.has_hit else None
        tick = None
        if spell.ticks:
            low, high = self._base_range(spell, spell.tick_min, spell.tick_max)
            bonus = self._bonus(spell, spell.tick_ap_coefficient, spell.tick_sp_coefficient)
            armor = self._armor_against(spell, ignored=spell.bleed and not spell.ticks_meet_armor)
            tick = Formula(low, high, bonus, factor, self._damage_taken(tags, spell.bleed), armor)
        resist = NO_RESIST if spell.school == "physical" else self.resist
        return Attack(spell, self._odds(spell, tags), hit, tick, self.armor_constant, resist)

    def _swing(self, spell: Spell, factor: Stat) -> Formula:
        """Damage done scales both ends of the range, and the roll comes after."""
        ends = self._range(*self.stats.weapon)
        low, high = (self._weapon(end).times(factor).floored(self.rules.whole_numbers) for end in ends)
        return Formula(low, high, ZERO, ONE, self._damage_taken(spell.all_tags), self._armor_against(spell))

    def _hit(self, spell: Spell, factor: Stat) -> Formula:
        if spell.weapon_pct:
            low, high = (self._weapon_strike(spell, end) for end in self._range(*self.stats.weapon))
        else:
            growth = spell.per_level * max(self.stats.pet.level - spell.per_level_from, 0)
            low, high = self._base_range(spell, spell.min + growth, spell.max + growth)
        bonus = self._bonus(spell, spell.ap_coefficient, spell.sp_coefficient)
        taken = self._damage_taken(spell.all_tags, spell.bleed and self.rules.bleed_debuffs_reach_hit)
        return Formula(low, high, bonus, factor, taken, self._armor_against(spell, spell.hit_ignores_armor))

    def _weapon_strike(self, spell: Spell, roll: float) -> Stat:
        damage = self._weapon(roll).plus(ONE, spell.weapon_flat, title(spell.name))
        return damage.times(ONE, spell.weapon_pct / 100, title(spell.name)).floored(self.rules.whole_numbers)

    def _armor_against(self, spell: Spell, ignored: bool = False) -> Stat | None:
        return self.target.armor if spell.school == "physical" and not ignored else None

    @cached_property
    def resist(self) -> v.Resist:
        return partial_resist(average_resist(self.world, self.stats.pet.level, self.target.resistance))

    def _range(self, low: float, high: float) -> tuple[float, float]:
        return ((low + high) / 2,) * 2 if self.rules.midpoint_damage else (low, high)

    def _base_range(self, spell: Spell, low: float, high: float) -> tuple[Stat, Stat]:
        origin = f"{title(spell.name)} rank {spell.rank}" + (f", spell {spell.spell_id}" if spell.spell_id else "")
        raised = self.pet.effects("base_damage_pct", spell.all_tags)
        low, high = self._range(low, high)
        return Stat(low, "Base damage", origin).scaled_by(raised), Stat(high, "Base damage", origin).scaled_by(raised)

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

    def _damage_done(self, spell: Spell) -> Stat:
        factor = Stat(1).scaled_by(self.pet.effects("damage_pct", spell.all_tags))
        if spell.per_owner_dot_pct:
            dots = Stat(self.world.scenario.owner.dots)
            factor.then(v.SCALE, dots, spell.per_owner_dot_pct / 100, "The owner's DoTs", "owner.dots")
        happy = spell.name == SWING or self.rules.happiness_reaches_abilities
        return factor.times(self.happiness_factor) if happy and self.happiness_factor is not ONE else factor

    def _damage_taken(self, tags: tuple[str, ...], bleed: bool = False) -> Stat:
        return Stat(1).scaled_by(self.target.effects("damage_taken_pct", (*tags, "bleed") if bleed else tags))

    def _odds(self, spell: Spell, tags: tuple[str, ...]) -> Odds:
        stats, rules, family = self.stats, self.rules, self.stats.family
        if spell.table == "none":
            return Odds.certain()
        expertise, in_front = (
            family.base_expertise + stats.from_owner_hit(family.expertise_per_owner_hit),
            stats.pet.position == "front",
        )
        base = base_chances(self.world, stats.pet.level, spell.table, spell.name == SWING, expertise, in_front)
        base = base._replace(dodge=0, parry=0, block=0) if spell.unavoidable else base
        base = base._replace(glance=base.glance * family.glances, block=base.block * spell.has_hit)
        block_value = self.world.scenario.target.block_value
        block_value = self.world.target_level // 2 if block_value is None else block_value
        crit_factor = rules.melee_crit_factor if spell.table == "melee" else rules.spell_crit_factor
        crit_bonus = ((spell.crit_factor or crit_factor) - 1) * Stat(1).plus_each(
            self.pet.effects("crit_bonus_pct", tags), 0.01
        ).value
        return Odds(
            kind=v.ONE_ROLL if spell.name == SWING else v.TWO_ROLLS,
            miss=self._miss(spell.table, tags, base.miss),
            dodge=Stat(base.dodge),
            parry=Stat(base.parry),
            block=Stat(base.block),
            glance=Stat(base.glance),
            crit=self._crit(spell, tags, base.crit_suppression),
            crit_factor=max(1 + crit_bonus, 0),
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
        if not (spell.has_hit and spell.can_crit):
            return ZERO
        crit = Stat(-suppression_pct).plus(self.stats.crit_pct(spell.table))
        crit.plus_each(self.pet.effects("crit_pct", [tag for tag in tags if tag != spell.table], general=False))
        return crit.plus_each(self.target.effects("crit_taken_pct", tags))
