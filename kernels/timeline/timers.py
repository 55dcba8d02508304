"""Timers drive all that is not chosen: swings, cast times, travel, phases and an enemy's blows."""

from ..combat import whole_ms
from ..jit import called, inlined
from ..lanes import Ints, Mask, count, splat, where
from ..rolls import Rolls, below, philox
from ..vocabulary import NEVER_MS, NONE, ONE
from .clocks import set_clock
from .layout import Fight, Plan

GAP_PART = -1  # Keeps a timer's rolls apart from those of its ability.


@called
def draw_into(rolls: Rolls, fight: Fight, stream: int, nth: Ints, part: int) -> None:
    """Rolls stay in memory. As values, they would crowd all else out of the registers."""
    drawn = philox(fight.timeline, splat(stream), nth, splat(part), fight.seed_low, fight.seed_high)
    rolls.table, rolls.crit, rolls.damage, rolls.spare = drawn  # type: ignore[misc]


@inlined
def draw(fight: Fight, stream: int, nth: Ints, part: int) -> Rolls:
    """Gives rolls that last until the next draw."""
    draw_into(fight.rolls, fight, stream + 0, nth, part + 0)  # As 64 bits, so that callers share one copy.
    return fight.rolls


@inlined
def start_timer(plan: Plan, fight: Fight, index: int, lanes: Mask) -> None:
    timer, state = plan.timers[index], fight.timers[index]
    gap_ms = whole_ms(state.interval_ms)
    if timer.irregular:
        roll = draw(fight, plan.abilities[timer.ability].stream, state.starts, GAP_PART).table
        gap_ms = below(roll, gap_ms * 2 - 1) + 1
        state.starts += count(lanes)
    set_clock(fight, timer.clock, lanes, fight.now_ms + gap_ms)


@inlined
def run_out(plan: Plan, fight: Fight, index: int, lanes: Mask) -> Mask:
    """Settles a timer that is due, and says in which lanes its ability is used."""
    timer, state = plan.timers[index], fight.timers[index]
    fires = lanes if timer.active == ONE else lanes & (fight.stats[timer.active] > 0)
    if timer.active != ONE or not timer.repeats:  # Otherwise every lane starts it again.
        set_clock(fight, timer.clock, lanes, splat(NEVER_MS))
    if timer.repeats:
        start_timer(plan, fight, index, fires)
    state.fired_ms = where(fires, fight.now_ms, state.fired_ms)
    if timer.prompts != NONE:
        set_clock(fight, timer.prompts, fires, fight.now_ms)
    return fires
