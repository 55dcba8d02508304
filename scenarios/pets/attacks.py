"""The damage formula and the attack table of each swing and special."""

from functools import cached_property
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.combat import MOST_MELEE_MISS_PCT, armor_constant
from ..game.pet_rows import Spell
from ..game.pet_stats import PetStats
from ..game.spell_stats import SWING, SpellStats
from ..game.stat_chain import ONE, ZERO, Stat
from ..timeline.builder import NO_DAMAGE, NO_RESIST, Draft
from .attack_tables import average_resist, base_chances, partial_resist
from .target import Target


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


class Attacks:
    """Builds one pet's attacks on the target."""

    def __init__(self, stats: PetStats, spells: SpellStats, target: Target) -> None:
        self.world, self.rules, self.stats = target.world, stats.rules, stats
        self.spells, self.target = spells, target
        self.armor_constant = armor_constant(stats.pet.level)

    def attack(self, spell: Spell) -> Attack:
        tags = spell.all_tags
        factor = self.spells.damage_done(spell)
        hit = self._swing(spell, factor) if spell.name == SWING else self._hit(spell, factor) if spell.has_hit else None
        tick = None
        if spell.ticks:
            low, high = self.spells.tick_range(spell)
            bonus = self.spells.bonus(spell, spell.tick_ap_coefficient, spell.tick_sp_coefficient)
            armor = self._armor_against(spell, ignored=spell.bleed and not spell.ticks_meet_armor)
            tick = Formula(low, high, bonus, factor, self._damage_taken(tags, spell.bleed), armor)
        resist = NO_RESIST if spell.school == "physical" else self.resist
        return Attack(spell, self._odds(spell, tags), hit, tick, self.armor_constant, resist)

    def _swing(self, spell: Spell, factor: Stat) -> Formula:
        """Damage done scales both ends of the range, and the roll comes after."""
        low, high = (end.times(factor).floored(self.rules.whole_numbers) for end in self.spells.weapon_range())
        return Formula(low, high, ZERO, ONE, self._damage_taken(spell.all_tags), self._armor_against(spell))

    def _hit(self, spell: Spell, factor: Stat) -> Formula:
        low, high = self.spells.hit_range(spell)
        bonus = self.spells.bonus(spell, spell.ap_coefficient, spell.sp_coefficient)
        taken = self._damage_taken(spell.all_tags, spell.bleed and self.rules.bleed_debuffs_reach_hit)
        return Formula(low, high, bonus, factor, taken, self._armor_against(spell, spell.hit_ignores_armor))

    def _armor_against(self, spell: Spell, ignored: bool = False) -> Stat | None:
        return self.target.armor if spell.school == "physical" and not ignored else None

    @cached_property
    def resist(self) -> v.Resist:
        return partial_resist(average_resist(self.world, self.stats.pet.level, self.target.resistance))

    def _damage_taken(self, tags: tuple[str, ...], bleed: bool = False) -> Stat:
        return Stat(1).scaled_by(self.target.effects("damage_taken_pct", (*tags, "bleed") if bleed else tags))

    def _odds(self, spell: Spell, tags: tuple[str, ...]) -> Odds:
        stats, rules, family = self.stats, self.rules, self.stats.family
        if spell.table == "none":
            return Odds.certain()
        expertise, in_front = (stats.expertise, stats.pet.position == "front")
        base = base_chances(self.world, stats.pet.level, spell.table, spell.name == SWING, expertise, in_front)
        base = base._replace(dodge=0, parry=0, block=0) if spell.unavoidable else base
        base = base._replace(glance=base.glance * family.glances, block=base.block * spell.has_hit)
        block_value = self.world.scenario.target.block_value
        block_value = self.world.target_level // 2 if block_value is None else block_value
        return Odds(
            kind=v.ONE_ROLL if spell.name == SWING else v.TWO_ROLLS,
            miss=self._miss(spell, tags, base.miss),
            dodge=Stat(base.dodge),
            parry=Stat(base.parry),
            block=Stat(base.block),
            glance=Stat(base.glance),
            crit=self._crit(spell, tags, base.crit_suppression),
            crit_factor=self.spells.crit_factor(spell),
            glance_factor=base.glance_factor,
            block_value=block_value if base.block else 0,
            block_rolls_apart=rules.table == "core" and base.block > 0,
        )

    def _miss(self, spell: Spell, tags: tuple[str, ...], base_pct: float) -> Stat:
        if self.rules.table == "always_lands":
            return ZERO
        table = spell.table
        miss = Stat(base_pct - self.stats.inherited_hit_pct(table))
        miss.plus_each(self.spells.hit_effects(spell) + self.target.effects("hit_taken_pct", tags), -1)
        return miss.at_least(0).at_most(MOST_MELEE_MISS_PCT if table == "melee" else 100)

    def _crit(self, spell: Spell, tags: tuple[str, ...], suppression_pct: float) -> Stat:
        if not (spell.has_hit and spell.can_crit):
            return ZERO
        crit = Stat(-suppression_pct).plus(self.stats.crit_pct(spell.table))
        crit.plus_each(self.spells.own_crit_effects(spell))
        return crit.plus_each(self.target.effects("crit_taken_pct", tags))
