"""The attack tables against a scenario's target."""

from ...kernels import vocabulary as v
from ..game import combat
from ..timeline.builder import chance
from .world import World


def base_chances(
    world: World, level: int, table: str, is_swing: bool, expertise: float, in_front: bool
) -> combat.Chances:
    world.notes.extend(combat.table_notes(world.rules, world.defender, level))
    return combat.base_chances(
        world.rules, world.defender, level, table, is_swing=is_swing, expertise=expertise, in_front=in_front
    )


def average_resist(world: World, level: int, resistance: float) -> float:
    return combat.average_resist(world.rules, world.defender, level, resistance)


def partial_resist(average: float) -> v.Resist:
    chances = combat.resist_chances(average)
    least = min(chances)
    beyond = (sum(share for tenths, share in chances.items() if tenths >= least + more) for more in (1, 2, 3))
    return v.Resist(average > 0, least, *(chance(100 * share) for share in beyond))
