"""The chances of an attack on the target, in percent, before crit and hit effects."""

from typing import NamedTuple

from ...kernels import vocabulary as v
from ..inputs.notes import Kind
from ..timeline.builder import chance
from .world import BOSS_LEVEL, World

MOST_MISS_PCT = 60
MOST_RESISTED = 0.75


class Chances(NamedTuple):
    miss: float = 0
    dodge: float = 0
    parry: float = 0
    block: float = 0
    glance: float = 0
    glance_factor: float = 1
    crit_suppression: float = 0


def base_chances(world: World, level: int, table: str, is_swing: bool, expertise: float, in_front: bool) -> Chances:
    rules, gap = world.rules, world.level_gap(level)
    removed_pct = expertise * rules.expertise_point_pct
    if rules.table == "wowsims":
        chances = _wowsims(world, gap, table, removed_pct)
    elif table == "spell":
        chances = Chances(miss=rules.spell_miss_pct + (gap if gap <= 2 else 2 + 11 * (gap - 2)))
    else:
        chances = _core_melee(world, gap, is_swing, removed_pct)
    if rules.table == "always_lands":
        return Chances(crit_suppression=chances.crit_suppression)
    chances = chances if is_swing else chances._replace(glance=0)
    return chances if in_front else chances._replace(parry=0, block=0)


def _core_melee(world: World, gap: int, is_swing: bool, removed_pct: float) -> Chances:
    rules, defence_pct = world.rules, world.rules.defence_per_level_pct * gap

    def avoidance(base_pct: float) -> float:
        # Against a swing, expertise that clears the base chance clears the level's share too.
        return 0 if is_swing and base_pct <= removed_pct else max(0, base_pct - removed_pct + defence_pct)

    parry_pct = rules.humanoid_parry_pct if world.scenario.target.humanoid else 0
    return Chances(
        miss=rules.miss_pct + (0.5 * gap if gap <= 2 else 2 * gap - 3),
        dodge=avoidance(rules.boss_dodge_pct if world.target_is_boss else rules.dodge_pct),
        parry=avoidance(rules.boss_parry_pct if world.target_is_boss else parry_pct),
        block=max(0, rules.block_pct + (defence_pct if is_swing else -defence_pct)),
        glance=min(rules.most_glance_pct, rules.glance_pct + rules.glance_per_level_pct * gap) if gap > 0 else 0,
        glance_factor=1 - rules.glance_loss_per_level_pct / 100 * min(gap, 3),
        crit_suppression=defence_pct,
    )


def _wowsims(world: World, gap: int, table: str, removed_pct: float) -> Chances:
    if not 0 <= gap <= 3:
        world.notes.add(
            Kind.ASSUMPTION,
            "Assumption: the classic attack table covers targets 0 to 3 levels up; the nearest row is used.",
        )
    row = {name: getattr(world.rules, f"{name}_by_gap")[min(max(gap, 0), 3)] for name in _BY_GAP}
    if table == "spell":
        return Chances(miss=row["spell_miss"], crit_suppression=row["spell_crit_loss"])
    dodge, parry = max(0, row["dodge"] - removed_pct), max(0, row["parry"] - removed_pct)
    glance_factor = 1 - row["glance_loss"] / 100
    return Chances(row["miss"], dodge, parry, world.rules.block_pct, row["glance"], glance_factor, row["crit_loss"])


_BY_GAP = ("miss", "dodge", "parry", "glance", "glance_loss", "crit_loss", "spell_miss", "spell_crit_loss")


def average_resist(world: World, level: int, resistance: float) -> float:
    rules, gap = world.rules, max(world.level_gap(level), 0)
    resistance += rules.resistance_per_level * gap
    constant = rules.resistance_constant + rules.resistance_constant_per_level * world.target_level
    constant += rules.boss_resistance_constant * (world.target_level == BOSS_LEVEL)
    share = resistance / (resistance + constant) if resistance else 0
    return min(share + rules.resisted_per_level_pct / 100 * gap, MOST_RESISTED)


def resist_chances(average: float) -> dict[int, float]:
    """The chance that each number of tenths is resisted."""
    if average <= 0.1:
        return {0: 1 - 7.5 * average, 1: 5 * average, 2: 2.5 * average}
    return {tenths: share for tenths in range(11) if (share := 0.5 - 2.5 * abs(tenths / 10 - average)) > 1e-9}


def partial_resist(average: float) -> v.Resist:
    chances = resist_chances(average)
    least = min(chances)
    beyond = (sum(share for tenths, share in chances.items() if tenths >= least + more) for more in (1, 2, 3))
    return v.Resist(average > 0, least, *(chance(100 * share) for share in beyond))
