"""What the pet's and the hunter's priority lists have in common."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.stat_chain import Stat
from ..inputs.fields import to_ms
from ..timeline.builder import Phase, PlanBuilder


class Prepared(NamedTuple):
    """An ability that is ready to be added to the plan."""

    spell: Spell
    row: v.Ability
    procs: list[v.Proc]
    cast_ms: Stat | None = None


def gcd_row(plan: PlanBuilder, gcd_s: float, cast_ms: Stat | None) -> int:
    """The stat for how long an ability keeps its user busy, or NONE. Nothing else is begun during a cast."""
    gcd_ms = Stat(to_ms(gcd_s))
    if cast_ms:
        gcd_ms.then(v.AT_LEAST, cast_ms)
    return plan.row(gcd_ms) if gcd_ms.value else v.NONE


def add_side_by_side(
    plan: PlanBuilder, abilities: Sequence[Prepared], can_cast: Stat, add: Callable[[Prepared], int]
) -> int:
    """Adds a list's abilities with `add`, and a timer for each cast time. Returns the index of the first.

    A rotation's abilities must stand side by side. Preparing one may add others to the plan, so all are prepared first.
    """
    first = plan.next_ability
    for ability in abilities:
        if ability.cast_ms:
            timer = plan.timer(Phase.SWINGS, plan.next_ability, ability.cast_ms, can_cast, rescales=False)
            ability = ability._replace(row=ability.row._replace(usage=ability.row.usage._replace(cast_timer=timer)))
        add(ability)
    return first
