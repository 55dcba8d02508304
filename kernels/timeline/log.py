"""The combat log of the first lane, written by the same code that makes the totals."""

from ..jit import called
from ..lanes import Floats, Ints, Mask, first_lane
from .layout import Fight


@called
def write(
    fight: Fight, lanes: Mask, kind: int, index: int, target: int, outcome: Ints, amount: Floats, absorbed: Floats
) -> None:
    if first_lane(lanes):
        entry = fight.log[fight.logged]
        entry.time_ms, entry.kind, entry.index, entry.target = first_lane(fight.now_ms), kind, index, target
        entry.outcome, entry.amount, entry.absorbed = (first_lane(outcome), first_lane(amount), first_lane(absorbed))
        entry.resource = fight.logged_resource
        fight.logged += 1
