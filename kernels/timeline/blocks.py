"""Starting and finishing a block of WIDTH timelines."""

import numpy as np

from .. import vocabulary as v
from ..jit import called
from ..lanes import Mask, count, maximum, only, scale, splat, to_float, to_total, where
from ..rolls import below
from .clocks import next_multiple_ms, set_clock, stamped
from .layout import Fight, Plan
from .resources import regenerate
from .rotations import count_starving
from .stats import span_ms, work_out
from .target import reset_target
from .timers import draw, start_timer


@called
def reset_state(plan: Plan, fight: Fight) -> None:
    zero, settings = splat(0), plan.settings
    nothing, never = to_total(splat(0.0)), splat(v.NEVER_MS)
    fight.next_scheduled, fight.first_expiry = 0, stamped(never, 0)
    fight.now_ms = fight.starved_ms = zero
    fight.wasted = fight.sampled_damage = nothing
    reset_target(plan, fight)
    for index in range(settings.stats):
        work_out(plan, fight, index)
    for index in range(settings.auras):
        fight.auras[index].expiry = stamped(never, index)
    for index in range(settings.abilities):
        ability = fight.abilities[index]
        ability.damage, fight.cooled_ms[index] = nothing, zero
        ability.uses = ability.ticks = ability.dot_ends_ms = zero
        ability.rolled_for = splat(v.NONE)
    for index in range(settings.rotations):
        rotation = fight.rotations[index]
        rotation.gcd_ends_ms = rotation.casts = rotation.starving_from_ms = rotation.starving_until_ms = zero
        rotation.last_cast_ms = splat(-1)
    for index in range(settings.pools):
        pool, state = plan.pools[index], fight.pools[index]
        state.amount, state.next_gain_ms = splat(pool.cap), splat(pool.interval_ms)
        state.was_present = fight.stats[pool.present]
    for index in range(plan.luck_sums):
        fight.luck[index] = splat(0.0)
    for index in range(v.MAX_SAMPLES):
        fight.windows[index].damage = to_total(splat(np.nan))


@called
def wind_clocks(plan: Plan, fight: Fight, lanes: Mask) -> None:
    """Lanes outside `lanes` pad the last block, and end before they begin."""
    settings = plan.settings
    first_sample_ms = min(settings.sample_ms, settings.longest_ms)
    spread_ms = settings.longest_ms - settings.shortest_ms
    extra_ms = below(draw(fight, v.LENGTH_STREAM, splat(0), 0).table, spread_ms + 1)
    fight.luck[v.LENGTH_LUCK] = to_float(extra_ms) - spread_ms / 2
    fight.end_ms = where(lanes, extra_ms + settings.shortest_ms, -1)
    for clock in range(settings.clocks):
        kind = plan.clocks[clock].kind
        at_ms = 0 if kind in (v.DECISION, v.SCHEDULE) else first_sample_ms if kind == v.SAMPLE else v.NEVER_MS
        fight.due[clock] = stamped(splat(at_ms), clock)
    for index in range(settings.timers):
        timer, state = plan.timers[index], fight.timers[index]
        state.interval_ms, state.fired_ms, state.starts = (span_ms(fight, timer.interval), splat(-1), splat(0))
        start_ms = maximum(scale(fight.end_ms, timer.start_ppm, 1_000_000) + timer.start_ms, 0)
        set_clock(fight, timer.clock, lanes, next_multiple_ms(start_ms, timer.start_grid_ms))
        if timer.irregular:
            start_timer(plan, fight, index, lanes)


@called
def close_tallies(plan: Plan, fight: Fight, lanes: Mask) -> None:
    """Settles what was still running when each fight ended."""
    fight.now_ms = fight.end_ms
    for index in range(plan.settings.auras):
        still_up = lanes & (fight.stats[plan.auras[index].stacks] > 0)
        fight.auras[index].uptime_ms += count(still_up) * fight.end_ms
    for index in range(plan.settings.abilities):
        state, tally = fight.abilities[index], fight.tallies[index]
        tally.casts += state.uses
        tally.dot_uptime_ms -= only(lanes, maximum(state.dot_ends_ms - fight.end_ms, 0))
    for index in range(plan.settings.pools):
        regenerate(plan, fight, index, lanes, fight.end_ms)
    for index in range(plan.settings.rotations):
        if plan.rotations[index].counts_starving:
            count_starving(fight, fight.rotations[index], lanes)
