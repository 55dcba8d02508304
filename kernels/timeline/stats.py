"""The stat sheet. A stat is worked out again only when a variable behind it changes in some lane."""

from .. import vocabulary as v
from ..combat import rescaled_ms, rounded_down
from ..jit import called, inlined
from ..lanes import Floats, Mask, any_lane, maximum, minimum, splat, where
from .clocks import due_ms, set_clock
from .layout import Fight, Plan


@inlined
def apply_term(value: Floats, term: v.Term, source: Floats) -> Floats:
    amount = source * term.amount
    if term.operation == v.ADD:
        return value + amount
    if term.operation == v.SCALE:
        return value * (amount + 1)
    if term.operation == v.MULTIPLY:
        return value * amount
    if term.operation == v.FLOOR:
        return rounded_down(value, True)
    if term.operation == v.HASTEN:
        return value / (amount + 1)
    if term.operation == v.AT_LEAST:
        return maximum(value, amount)
    if term.operation == v.AT_MOST:
        return minimum(value, amount)
    return where(source >= term.amount, value + 1, value)


@inlined
def work_out(plan: Plan, fight: Fight, index: int) -> None:
    stat = plan.stats[index]
    value = splat(stat.base)
    for position in range(stat.first_term, stat.end_term):
        term = plan.terms[position]
        value = apply_term(value, term, fight.stats[term.source])
    fight.stats[index] = value


@inlined
def span_ms(fight: Fight, stat: int) -> Floats:
    """A stat as a span of time: never 0, so that nothing can repeat within an instant."""
    return minimum(maximum(fight.stats[stat], 1), v.NEVER_MS)


@inlined
def crit_factor(fight: Fight, table: v.Table) -> Floats:
    return splat(table.crit_factor) if table.varying_crit_factor == v.NONE else fight.stats[table.varying_crit_factor]


@inlined
def retime(plan: Plan, fight: Fight, index: int, lanes: Mask) -> None:
    """Rescales a running timer to its present interval, and releases one that was waiting to be active."""
    timer, state = plan.timers[index], fight.timers[index]
    interval_ms, at_ms = span_ms(fight, timer.interval), due_ms(fight, timer.clock)
    running = at_ms < v.NEVER_MS
    left_ms = rescaled_ms(at_ms - fight.now_ms, state.interval_ms, interval_ms)
    if timer.rescales:
        set_clock(fight, timer.clock, lanes & running & (interval_ms != state.interval_ms), fight.now_ms + left_ms)
    state.interval_ms = interval_ms
    if timer.repeats:
        set_clock(fight, timer.clock, lanes & ~running & (fight.stats[timer.active] > 0), fight.now_ms)


@inlined
def change_variable(plan: Plan, fight: Fight, index: int, changed: Mask, value: Floats) -> None:
    """Sets a variable in lanes where it has another value, and brings all that rests on it up to date."""
    fight.stats[index] = where(changed, value, fight.stats[index])
    stat = plan.stats[index]
    for position in range(stat.first_dependent, stat.end_dependent):
        work_out(plan, fight, plan.dependents[position])
    for position in range(stat.first_watcher, stat.end_watcher):
        clock = plan.dependents[position]
        if plan.clocks[clock].kind == v.TIMER:
            retime(plan, fight, plan.clocks[clock].subject, changed)
        else:
            set_clock(fight, clock, changed, fight.now_ms)


@called
def set_variable(plan: Plan, fight: Fight, index: int, lanes: Mask, value: Floats) -> None:
    changed = lanes & (value != fight.stats[index])
    if any_lane(changed):
        change_variable(plan, fight, index, changed, value)
