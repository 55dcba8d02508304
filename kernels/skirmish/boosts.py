"""Numbers that depend on the moment: on an aura of the target's, on its health, on combo points."""

from .. import vocabulary as v
from .conditions import all_hold, measured
from .layout import Match, Plan
from .scalars import piece


@piece
def _chained(plan: Plan, match: Match, index: int, me: int, subject: int, value: float) -> float:
    while True:
        boost = plan.boosts[index]
        times = 1.0 if boost.times.who == v.NONE else measured(plan, match, boost.times, me, subject)
        matters = times > 0 or (times == 0 and boost.operation == v.MULTIPLY)
        if matters and all_hold(plan, match, boost.first_condition, boost.end_condition, me, subject):
            term = boost.amount * min(times, boost.most)
            if boost.operation == v.ADD:
                value += term
            elif boost.operation == v.AT_LEAST:
                value = max(value, term)
            else:
                value *= max(1 + term, 0.0) if boost.operation == v.SCALE else term
        if boost.is_last:
            return value
        index += 1


@piece
def boosted(plan: Plan, match: Match, boosts: int, me: int, subject: int, value: float) -> float:
    return _chained(plan, match, boosts, me, subject, value) if boosts else value
