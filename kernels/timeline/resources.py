"""Focus, energy and mana. Regeneration is no event: a pool catches up whenever it is looked at."""

from ..jit import inlined
from ..lanes import Floats, Ints, Mask, ceil, floor, maximum, minimum, only, to_float, to_int, to_total, where
from ..vocabulary import NEVER_MS, ZERO
from .clocks import next_multiple_ms
from .layout import Fight, Plan


@inlined
def gain(plan: Plan, fight: Fight, index: int, amount: Floats) -> None:
    state = fight.pools[index]
    offered = state.amount + amount
    state.amount = maximum(minimum(offered, plan.pools[index].cap), 0)
    if plan.pools[index].present != ZERO:
        fight.wasted += to_total(maximum(offered - state.amount, 0) * state.was_present)


@inlined
def regenerate(plan: Plan, fight: Fight, index: int, lanes: Mask, until_ms: Ints) -> None:
    pool, state = plan.pools[index], fight.pools[index]
    overdue_ms = until_ms - state.next_gain_ms
    gains = only(lanes & (overdue_ms >= 0), floor(to_float(overdue_ms) / pool.interval_ms) + 1)
    state.next_gain_ms += to_int(gains) * pool.interval_ms
    gain(plan, fight, index, gains * pool.gain)
    state.was_present = where(lanes, fight.stats[pool.present], state.was_present)


@inlined
def pay(plan: Plan, fight: Fight, index: int, lanes: Mask, cost: Floats) -> None:
    pool, state = plan.pools[index], fight.pools[index]
    state.amount -= only(lanes, cost)
    if pool.pause_ms > 0:
        lost_ms = next_multiple_ms(maximum(fight.now_ms + pool.pause_ms - state.next_gain_ms, 0), pool.interval_ms)
        state.next_gain_ms += only(lanes & (cost > 0), lost_ms)


@inlined
def affordable_ms(plan: Plan, fight: Fight, index: int, price: Floats) -> Ints:
    """When regeneration alone will have brought the pool up to a price."""
    pool, state = plan.pools[index], fight.pools[index]
    further_gains = ceil((price - state.amount) / pool.gain) - 1
    wait_ms = to_int(minimum(maximum(further_gains * pool.interval_ms, 0), NEVER_MS))
    later_ms = where(price > pool.cap, NEVER_MS, maximum(state.next_gain_ms + wait_ms, fight.now_ms + 1))
    return where(state.amount >= price, 0, later_ms)
