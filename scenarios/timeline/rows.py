"""Blank rows to start from, and the conversions from the game's units to the kernel's."""

import math
from collections.abc import Mapping

from ...kernels import vocabulary as v

NO_DAMAGE = v.Damage(low=v.ZERO, high=v.ZERO, bonus=v.ZERO, factor=v.ONE, taken=v.ONE, armor=v.NONE)
NO_TABLE = v.Table(
    kind=v.NO_ATTACK,
    miss=v.ZERO,
    dodge=v.ZERO,
    parry=v.ZERO,
    block=v.ZERO,
    glance=v.ZERO,
    crit=v.ZERO,
    crit_factor=1,
    glance_factor=1,
    block_value=0,
    block_rolls_apart=False,
)
NO_RESIST = v.Resist(applies=False, least_tenths=0, one_more=0, two_more=0, three_more=0)
NO_DOT = v.Dot(ticks=0, interval_ms=0, clock=v.NONE, after_procs=False, aura=v.NONE, damage=NO_DAMAGE)
NO_USAGE = v.Usage(
    cost=v.ZERO,
    reserve=0,
    ceiling=math.inf,
    first_ms=0,
    time_left_ms=0,
    cooldown=0,
    cooldown_ms=0,
    gcd=v.NONE,
    needs=v.ONE,
    waits_for_dot=False,
    cast_timer=v.NONE,
)
# An ability that deals nothing, and only carries procs.
CARRIER = v.Ability(
    stream=0,
    targets=1,
    is_random=True,
    has_hit=False,
    is_pet_damage=False,
    victim_health=v.NONE,
    armor_constant=1,
    first_shield=0,
    end_shield=0,
    first_proc=0,
    end_proc=0,
    usage=NO_USAGE,
    table=NO_TABLE,
    hit=NO_DAMAGE,
    resist=NO_RESIST,
    dot=NO_DOT,
)


def chance(percent: float) -> int:
    """A percentage as the kernel compares it with a roll."""
    return round(percent / 100 * v.CERTAIN)


def partial_resist(average: float, chances: Mapping[int, float]) -> v.Resist:
    """The row for an average resist, given the chance that each number of tenths is resisted."""
    least = min(chances)

    def at_least(tenths: int) -> int:
        return chance(100 * sum(share for resisted, share in chances.items() if resisted >= tenths))

    return v.Resist(
        applies=average > 0,
        least_tenths=least,
        one_more=at_least(least + 1),
        two_more=at_least(least + 2),
        three_more=at_least(least + 3),
    )
