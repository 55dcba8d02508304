"""An attack as stat chains, and the attacks of a pet on its target."""

from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.combat import Chances, armor_constant, most_miss_pct
from ..game.pet_rows import Spell
from ..game.pet_stats import PetStats
from ..game.spell_stats import SWING, SpellStats
from ..game.stat_chain import ONE, ZERO, Stat
from ..timeline.builder import PlanBuilder
from ..timeline.rows import NO_DAMAGE
from .target import Target


class Formula(NamedTuple):
    """The stats behind a `Damage` row. A hit or tick deals `(roll(low, high) + bonus) * factor * taken`, less armor."""

    low: Stat
    high: Stat
    bonus: Stat = ZERO
    factor: Stat = ONE
    taken: Stat = ONE
    armor: Stat | None = None

    def packed(self, plan: PlanBuilder) -> v.Damage:
        return v.Damage(
            low=plan.row(self.low),
            high=plan.row(self.high),
            bonus=plan.row(self.bonus),
            factor=plan.row(self.factor),
            taken=plan.row(self.taken),
            armor=v.NONE if self.armor is None else plan.row(self.armor),
        )


class Odds(NamedTuple):
    """The stats behind a `Table` row, in percent. By default an attack always lands, and never crits."""

    kind: int = v.TWO_ROLLS
    miss: Stat = ZERO
    dodge: Stat = ZERO
    parry: Stat = ZERO
    block: Stat = ZERO
    glance: Stat = ZERO
    crit: Stat = ZERO
    crit_factor: Stat = ONE
    glance_factor: float = 1
    glance_spread: float = 0
    block_value: float = 0
    block_rolls_apart: bool = False

    def packed(self, plan: PlanBuilder) -> v.Table:
        return v.Table(
            kind=self.kind,
            miss=_chance_row(plan, self.miss),
            dodge=_chance_row(plan, self.dodge),
            parry=_chance_row(plan, self.parry),
            block=_chance_row(plan, self.block),
            glance=_chance_row(plan, self.glance),
            crit=_chance_row(plan, self.crit),
            crit_factor=self.crit_factor.value,
            glance_factor=self.glance_factor,
            block_value=self.block_value,
            block_rolls_apart=self.block_rolls_apart,
            glance_steps=round(200 * self.glance_spread) + 1,
            varying_crit_factor=v.NONE if self.crit is ZERO else plan.row_if_varying(self.crit_factor),
        )


def _chance_row(plan: PlanBuilder, percent: Stat) -> int:
    """The row of a percentage as a chance from 0 to 1."""
    if percent is ZERO:
        return v.ZERO
    if percent.varies:
        return plan.row(Stat(0).plus(percent, 0.01).at_least(0).at_most(1))
    return plan.constant(min(max(percent.value / 100, 0), 1))


class Attack(NamedTuple):
    """A spell's direct hit and its ticks, as both the kernel and `explain` read them."""

    spell: Spell
    odds: Odds
    hit: Formula | None
    tick: Formula | None
    armor_constant: float
    resist: v.Resist

    def packed(self, plan: PlanBuilder, row: v.Ability, targets: int) -> v.Ability:
        """`row`, with all filled in that concerns the attack, except its DoT."""
        return row._replace(
            targets=min(self.spell.max_targets, targets),
            has_hit=self.hit is not None,
            armor_constant=self.armor_constant,
            table=self.odds.packed(plan),
            hit=self.hit.packed(plan) if self.hit else NO_DAMAGE,
            resist=self.resist,
        )


class PetAttacks:
    """Sets the numbers of a pet's spells against the defences of its target."""

    def __init__(self, stats: PetStats, spell_stats: SpellStats, target: Target) -> None:
        self._stats = stats
        self._rules = stats.rules
        self._spell_stats = spell_stats
        self._target = target

    def attack(self, spell: Spell) -> Attack:
        """The attack that a swing or a special makes."""
        level = self._stats.pet.level
        factor = self._spell_stats.damage_done(spell)
        hit = None
        if spell.name == SWING:
            hit = self._swing(spell, factor)
        elif spell.has_hit:
            hit = self._hit(spell, factor)
        return Attack(
            spell=spell,
            hit=hit,
            tick=self._tick(spell, factor) if spell.ticks else None,
            resist=self._target.resist(spell, level),
            odds=self._odds(spell),
            armor_constant=armor_constant(level),
        )

    def _swing(self, spell: Spell, factor: Stat) -> Formula:
        """Damage done scales both ends of a swing's range, and the roll comes after."""
        low, high = self._spell_stats.weapon_range()
        return Formula(
            low=low.times(factor).floored(self._rules.whole_numbers),
            high=high.times(factor).floored(self._rules.whole_numbers),
            taken=self._damage_taken(spell, as_bleed=False),
            armor=self._armor_against(spell, is_ignored=False),
        )

    def _hit(self, spell: Spell, factor: Stat) -> Formula:
        low, high = self._spell_stats.hit_range(spell)
        return Formula(
            low=low,
            high=high,
            bonus=self._spell_stats.bonus(spell, spell.ap_coefficient, self._spell_stats.sp_coefficient(spell)),
            factor=factor,
            taken=self._damage_taken(spell, as_bleed=spell.bleed and self._rules.bleed_debuffs_reach_hit),
            armor=self._armor_against(spell, is_ignored=spell.hit_ignores_armor),
        )

    def _tick(self, spell: Spell, factor: Stat) -> Formula:
        low, high = self._spell_stats.tick_range(spell)
        return Formula(
            low=low,
            high=high,
            bonus=self._spell_stats.bonus(spell, spell.tick_ap_coefficient, Stat(spell.tick_sp_coefficient)),
            factor=factor,
            taken=self._damage_taken(spell, as_bleed=spell.bleed),
            armor=self._armor_against(spell, is_ignored=spell.bleed and not spell.ticks_meet_armor),
        )

    def _armor_against(self, spell: Spell, is_ignored: bool) -> Stat | None:
        return self._target.armor if spell.school == "physical" and not is_ignored else None

    def _damage_taken(self, spell: Spell, as_bleed: bool) -> Stat:
        tags = (*spell.all_tags, "bleed") if as_bleed else spell.all_tags
        return Stat(1).scaled_by(self._target.effects.use("damage_taken_pct", tags))

    def _odds(self, spell: Spell) -> Odds:
        if spell.table == "none":
            return Odds()
        base = self._base_chances(spell)
        return Odds(
            kind=v.ONE_ROLL if spell.name == SWING else v.TWO_ROLLS,
            miss=self._miss(spell, base.miss),
            dodge=Stat(base.dodge),
            parry=Stat(base.parry),
            block=Stat(base.block),
            glance=Stat(base.glance),
            crit=self._crit(spell, base.crit_suppression),
            crit_factor=self._spell_stats.crit_factor(spell),
            glance_factor=base.glance_factor,
            glance_spread=base.glance_spread if base.glance else 0,
            block_value=self._target.block_value if base.block else 0,
            block_rolls_apart=self._rules.table == "core" and base.block > 0,
        )

    def _base_chances(self, spell: Spell) -> Chances:
        stats = self._stats
        chances = self._target.chances(
            stats.pet.level,
            spell.table,
            is_swing=spell.name == SWING,
            expertise=stats.expertise,
            in_front=stats.pet.position == "front",
        )
        if spell.unavoidable:
            chances = chances._replace(dodge=0, parry=0, block=0)
        if not stats.family.glances:
            chances = chances._replace(glance=0)
        is_magic_special = spell.school != "physical" and spell.name != SWING
        if not spell.has_hit or (is_magic_special and not self._rules.magic_specials_are_blocked):
            chances = chances._replace(block=0)
        if self._rules.table == "trinity" and spell.name == SWING:
            # Its roll tries a glance before a block, which shows only where the table is over full.
            room = 100 - chances.miss - chances.dodge - chances.parry - chances.glance
            chances = chances._replace(block=min(chances.block, max(room, 0)))
        return chances

    def _miss(self, spell: Spell, base_pct: float) -> Stat:
        if self._rules.table == "always_lands":
            return ZERO
        miss = Stat(base_pct - self._stats.inherited_hit_pct(spell.table))
        miss.plus_each(self._spell_stats.hit_effects(spell), -1)
        miss.plus_each(self._target.effects.use("hit_taken_pct", spell.all_tags), -1)
        miss.at_least(0).plus(ONE, self._target.whole_resist_pct(spell, self._stats.pet.level), "Resisted whole")
        return miss.at_most(most_miss_pct(self._rules, spell.table))

    def _crit(self, spell: Spell, suppression_pct: float) -> Stat:
        if not (spell.has_hit and spell.can_crit):
            return ZERO
        crit = Stat(-suppression_pct).plus(self._spell_stats.shared_crit_pct(spell))
        crit.plus_each(self._spell_stats.own_crit_effects(spell))
        return crit.plus_each(self._target.effects.use("crit_taken_pct", spell.all_tags))
