"""The rules of combat that hold for any attacker: attack tables, armor and resistance. Chances are in percent."""

from typing import NamedTuple

from ..inputs.notes import Kind, Note
from .rules import Rules

BOSS_LEVEL = 83
BOSS_LEVEL_GAP = 3  # A boss counts as this many levels above whoever attacks it.
MOST_RESISTED = 0.75

# The chance to miss grows slowly for the first levels that a target has on its attacker, and then steeply.
_NEAR_LEVELS = 2
_MELEE_MISS_PER_NEAR_LEVEL_PCT = 0.5
_MELEE_MISS_PER_FAR_LEVEL_PCT = 2
_SPELL_MISS_PER_NEAR_LEVEL_PCT = 1
_SPELL_MISS_PER_FAR_LEVEL_PCT = 11
_MOST_GLANCE_LOSS_LEVELS = 3
_MOST_MELEE_MISS_PCT = 60
_FULL_MISS_FROM_LEVEL = 10  # On TrinityCore, lower targets are missed less.
_LAST_LISTED_GAP = 3  # The rules' lists by level gap start at 0.

_ARMOR_CONSTANT_BASE = 400
_ARMOR_CONSTANT_PER_LEVEL = 85
_ARMOR_STEEPENS_ABOVE_LEVEL = 59
_ARMOR_EXTRA_LEVELS_PER_LEVEL = 4.5

# Partial resists come in tenths. Their chances form a triangle around the average.
_RESIST_PEAK_CHANCE = 0.5
_RESIST_SLOPE = 2.5
_LOW_AVERAGE_RESIST = 0.1  # Up to this, the triangle would reach below zero, and these three lines replace it.
_LOW_RESIST_SLOPES = (-7.5, 5, 2.5)


class Defender(NamedTuple):
    """The target of an attack, as far as the attack table needs to know it."""

    level: int
    is_boss: bool = False
    is_humanoid: bool = False

    def level_gap(self, attacker_level: int) -> int:
        """How many levels it counts as being above its attacker."""
        return BOSS_LEVEL_GAP if self.is_boss else self.level - attacker_level

    @property
    def block_value(self) -> int:
        """The damage that a creature's block takes off a hit."""
        return self.level // 2


class Chances(NamedTuple):
    """An attack table before the attacker's hit and crit."""

    miss: float = 0
    dodge: float = 0
    parry: float = 0
    block: float = 0
    glance: float = 0
    glance_factor: float = 1  # On average.
    glance_spread: float = 0  # A blow's factor is up to this far from the average, in steps of 0.01.
    crit_suppression: float = 0


def base_chances(
    rules: Rules,
    defender: Defender,
    attacker_level: int,
    table: str,
    *,
    is_swing: bool = False,
    expertise: float = 0,
    in_front: bool = False,
) -> Chances:
    """The attack table against a defender, under a rule set.

    Parameters
    ----------
    rules : Rules
    defender : Defender
    attacker_level : int
    table : {"melee", "spell"}
    is_swing : bool
        Only a swing can glance.
    expertise : float
        The attacker's, in points.
    in_front : bool
        Only an attack from the front can be parried or blocked.

    Returns
    -------
    Chances
    """
    gap = defender.level_gap(attacker_level)
    expertise_pct = expertise * rules.expertise_point_pct
    if rules.table == "wowsims":
        chances = _listed_chances(rules, gap, table, expertise_pct)
    elif table == "spell":
        from_levels = _miss_from_levels(gap, _SPELL_MISS_PER_NEAR_LEVEL_PCT, _SPELL_MISS_PER_FAR_LEVEL_PCT)
        crit_loss_pct = rules.spell_crit_loss_per_level_pct * gap if rules.table == "trinity" else 0
        chances = Chances(miss=rules.spell_miss_pct + from_levels, crit_suppression=crit_loss_pct)
    elif rules.table == "trinity":
        chances = _trinity_melee_chances(rules, defender, gap, expertise_pct)
    else:
        chances = _core_melee_chances(rules, defender, gap, is_swing, expertise_pct)
    if rules.table == "always_lands":
        return Chances(crit_suppression=chances.crit_suppression)
    if not is_swing:
        chances = chances._replace(glance=0)
    if not in_front:
        chances = chances._replace(parry=0, block=0)
    return chances


def most_miss_pct(rules: Rules, table: str) -> float:
    """The highest chance to miss on the "melee" or "spell" table."""
    return _MOST_MELEE_MISS_PCT if table == "melee" and rules.table != "trinity" else 100


def table_notes(rules: Rules, defender: Defender, attacker_level: int) -> list[Note]:
    """What a reader must be told about the table that `base_chances` gives for these two."""
    if rules.table != "wowsims" or 0 <= defender.level_gap(attacker_level) <= _LAST_LISTED_GAP:
        return []
    text = "Assumption: the classic attack table covers targets 0 to 3 levels up; the nearest row is used."
    return [Note(Kind.ASSUMPTION, text)]


def _miss_from_levels(gap: int, per_near_level_pct: float, per_far_level_pct: float) -> float:
    if gap <= _NEAR_LEVELS:
        return per_near_level_pct * gap
    return per_near_level_pct * _NEAR_LEVELS + per_far_level_pct * (gap - _NEAR_LEVELS)


def _core_melee_chances(rules: Rules, defender: Defender, gap: int, is_swing: bool, expertise_pct: float) -> Chances:
    defence_pct = rules.defence_per_level_pct * gap

    def avoidance(base_pct: float) -> float:
        # Against a swing, expertise that clears the base chance clears the level's share too.
        if is_swing and base_pct <= expertise_pct:
            return 0
        return max(0, base_pct - expertise_pct + defence_pct)

    ordinary_parry_pct = rules.humanoid_parry_pct if defender.is_humanoid else 0
    return Chances(
        miss=rules.miss_pct + _miss_from_levels(gap, _MELEE_MISS_PER_NEAR_LEVEL_PCT, _MELEE_MISS_PER_FAR_LEVEL_PCT),
        dodge=avoidance(rules.boss_dodge_pct if defender.is_boss else rules.dodge_pct),
        parry=avoidance(rules.boss_parry_pct if defender.is_boss else ordinary_parry_pct),
        block=max(0, rules.block_pct + (defence_pct if is_swing else -defence_pct)),
        glance=min(rules.most_glance_pct, rules.glance_pct + rules.glance_per_level_pct * gap) if gap > 0 else 0,
        glance_factor=1 - rules.glance_loss_per_level_pct / 100 * min(gap, _MOST_GLANCE_LOSS_LEVELS),
        crit_suppression=defence_pct,
    )


def _trinity_melee_chances(rules: Rules, defender: Defender, gap: int, expertise_pct: float) -> Chances:
    defence_pct = rules.defence_per_level_pct * gap
    miss_pct = rules.miss_pct + _miss_from_levels(gap, _MELEE_MISS_PER_NEAR_LEVEL_PCT, _MELEE_MISS_PER_FAR_LEVEL_PCT)
    parry_from_levels = _miss_from_levels(gap, rules.defence_per_level_pct, rules.far_parry_per_level_pct)
    far_crit_loss_pct = rules.far_crit_loss_pct if gap > _NEAR_LEVELS else 0
    row = min(max(gap, 0), _LAST_LISTED_GAP)
    glance_loss_pct = rules.glance_loss_by_gap[row]
    return Chances(
        miss=miss_pct * min(defender.level / _FULL_MISS_FROM_LEVEL, 1),
        dodge=max(0, rules.dodge_pct + defence_pct - expertise_pct),
        parry=max(0, rules.humanoid_parry_pct + parry_from_levels - expertise_pct),  # Every type of creature does.
        block=max(0, rules.block_pct + defence_pct),
        glance=min(rules.most_glance_pct, rules.glance_pct + rules.glance_per_level_pct * gap) if gap >= 0 else 0,
        glance_factor=1 - glance_loss_pct / 100,
        glance_spread=min(rules.glance_spread_by_gap[row], glance_loss_pct, 100 - glance_loss_pct) / 100,
        crit_suppression=rules.crit_loss_per_level_pct * gap + far_crit_loss_pct,
    )


def _listed_chances(rules: Rules, gap: int, table: str, expertise_pct: float) -> Chances:
    """The table of wowsims, which lists each chance by level gap."""
    row = min(max(gap, 0), _LAST_LISTED_GAP)
    if table == "spell":
        return Chances(miss=rules.spell_miss_by_gap[row], crit_suppression=rules.spell_crit_loss_by_gap[row])
    return Chances(
        miss=rules.miss_by_gap[row],
        dodge=max(0, rules.dodge_by_gap[row] - expertise_pct),
        parry=max(0, rules.parry_by_gap[row] - expertise_pct),
        block=rules.block_pct,
        glance=rules.glance_by_gap[row],
        glance_factor=1 - rules.glance_loss_by_gap[row] / 100,
        crit_suppression=rules.crit_loss_by_gap[row],
    )


def armor_constant(attacker_level: int) -> float:
    """The armor that halves this attacker's physical damage: a hit keeps `constant / (constant + armor)`."""
    extra_levels = _ARMOR_EXTRA_LEVELS_PER_LEVEL * max(0, attacker_level - _ARMOR_STEEPENS_ABOVE_LEVEL)
    return _ARMOR_CONSTANT_BASE + _ARMOR_CONSTANT_PER_LEVEL * (attacker_level + extra_levels)


def average_resist(rules: Rules, defender: Defender, attacker_level: int, resistance: float = 0) -> float:
    """The share of magic damage, from 0 to 1, that a defender with this much resistance of its own resists."""
    gap = max(defender.level_gap(attacker_level), 0)
    share = resisted_share(rules, defender, attacker_level, resistance + rules.resistance_per_level * gap)
    return min(share + rules.resisted_per_level_pct / 100 * gap, MOST_RESISTED)


def resisted_share(rules: Rules, defender: Defender, attacker_level: int, resistance: float) -> float:
    """R / (R + C), with nothing from levels. A binary spell's chance to miss rises by this share."""
    if not resistance:
        return 0
    levels = _resistance_curve(attacker_level) if rules.resistance_follows_caster else defender.level
    constant = rules.resistance_constant + rules.resistance_constant_per_level * levels
    if defender.level == BOSS_LEVEL:
        constant += rules.boss_resistance_constant
    return min(resistance / (resistance + constant), MOST_RESISTED)


def _resistance_curve(level: int) -> float:
    """AzerothCore's resistance constant in fives: 50 up to level 20, 150 at 60, 175 at 70 and 400 at 80."""
    if level <= 60:
        return (50 + 2.5 * max(level - 20, 0)) / 5
    return (150 + (level - 60) * (level - 67.5)) / 5


def resist_chances(average: float) -> dict[int, float]:
    """The chance, from 0 to 1, that each number of tenths of a hit is resisted."""
    if average <= _LOW_AVERAGE_RESIST:
        none, one_tenth, two_tenths = (slope * average for slope in _LOW_RESIST_SLOPES)
        return {0: 1 + none, 1: one_tenth, 2: two_tenths}
    chances = {tenths: _RESIST_PEAK_CHANCE - _RESIST_SLOPE * abs(tenths / 10 - average) for tenths in range(11)}
    return {tenths: share for tenths, share in chances.items() if share > 1e-9}
