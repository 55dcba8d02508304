"""A match, step by step.

Time moves on a fixed grid. A step in which nothing is due only moves units, and while nothing moves either the
clock jumps to the next thing due. Neither shortcut changes a result: `Rules.skips` turns them off to show it.
"""

import math

import numpy as np
from numpy.typing import NDArray

from .. import vocabulary as v
from ..jit import entry_point
from ..records import viewer
from . import vocabulary as s
from .audit import observe
from .auras import expire, make_changes, refresh, tick
from .casts import advance_cast, begin, swing
from .decisions import decide
from .effects import deliver
from .health import settle_health
from .layout import Match, Plan
from .movement import end_charge, measure_gaps, move
from .queues import queue_use
from .scalars import piece
from .targeting import retarget

_as_plan, _as_match = viewer(Plan), viewer(Match)
_TALLY_MS = 20_000  # 32-bit tallies are emptied this often.
_TALLIES = len(s.TALLIES)
_UNDECIDED = -2

Totals = NDArray[np.float64]


@piece
def _spawn(plan: Plan, match: Match, me: int) -> None:
    row, outfit, unit = plan.units[me], plan.outfits[me], match.units[me]
    for stat in range(plan.settings.stats):
        unit.stats[stat] = outfit.stats[stat]
    for aura in range(plan.settings.auras):
        unit.stacks[aura] = 0
    unit.pool_count = plan.settings.pools
    for pool in range(unit.pool_count):
        unit.pools[pool] = outfit.pools[pool].start_share * unit.stats[s.POOL_CAP + pool]
    for school in range(s.MAX_SCHOOLS):
        unit.locked_ms[school] = 0
    for hand in range(s.MAX_SWINGS):
        unit.swing_ms[hand] = 0
    for other in range(plan.settings.units):
        unit.threat[other] = unit.gaps[other].above = unit.gaps[other].up_to = 0.0
    unit.alive, unit.flags, unit.health, unit.damage_taken = True, row.flags, unit.stats[s.MAX_HEALTH], 0.0
    unit.x, unit.z, unit.auras_changed, unit.swings_paused = row.x, row.z, True, False
    unit.target = unit.control_target = unit.casting = unit.chosen = v.NONE
    unit.turns = unit.wake_ms = unit.gcd_ms = unit.idle_ms = unit.pools_ms = unit.borne_count = 0
    unit.cast_flags = unit.deaths = unit.idle_reason = 0
    unit.cast_ms = unit.aura_ms = v.NEVER_MS
    unit.threat_to = row.threat_to
    if row.opening != v.NONE:
        queue_use(match, row.opening, me, 0, 0.0)


@piece
def _start(plan: Plan, match: Match) -> None:
    match.now_ms = match.settled_ms = match.pickups_out = match.dropped = 0
    match.use_count = match.change_count = match.logged = 0
    for index in range(plan.settings.abilities):
        match.abilities[index].ready_ms = match.abilities[index].uses = 0
    for me in range(plan.settings.units):
        _spawn(plan, match, me)
    for me in range(plan.settings.units):
        measure_gaps(plan, match, me)


@piece
def _tick_all(plan: Plan, match: Match) -> None:
    for me in range(plan.settings.units):
        if match.units[me].aura_ms <= match.now_ms:
            tick(plan, match, me)
    gates_ms = plan.settings.rules.gates_ms
    match.stirred |= match.settled_ms < gates_ms <= match.now_ms or not plan.settings.rules.skips
    for index in range(plan.settings.pickups):
        match.pickups_out |= (match.settled_ms < plan.pickups[index].at_ms <= match.now_ms) << index


@piece
def _update_auras(plan: Plan, match: Match) -> None:
    for me in range(plan.settings.units):
        if match.units[me].aura_ms <= match.now_ms:
            expire(plan, match, me)
    if match.change_count:
        make_changes(plan, match)
    for me in range(plan.settings.units):
        if match.units[me].auras_changed and match.units[me].alive:
            refresh(plan, match, me)


@piece
def _decide_all(plan: Plan, match: Match) -> None:
    stirred, match.stirred, chosen = match.stirred, False, False
    if stirred and match.now_ms >= plan.settings.rules.gates_ms:
        retarget(plan, match)
    for me in range(plan.settings.units):
        unit = match.units[me]
        if not unit.alive or unit.flags & (s.CASTING | s.DORMANT):
            unit.wake_ms = v.NEVER_MS
        elif stirred or unit.wake_ms <= match.now_ms:
            decide(plan, match, me)
            if match.tracing and plan.units[me].watched:
                observe(plan, match, me)
            chosen |= unit.chosen != v.NONE
    for players in range(2 * chosen):  # Pets first.
        for me in range(plan.settings.units):
            if match.units[me].chosen != v.NONE and ((match.units[me].flags & s.PET) == 0) == players:
                begin(plan, match, me)


@piece
def _swing_all(plan: Plan, match: Match) -> None:
    for me in range(plan.settings.units):
        if match.units[me].alive:
            swing(plan, match, me)
            if match.units[me].flags & s.CHARGING:
                end_charge(plan, match, me)
    match.settled_ms = match.now_ms


@piece
def _winner(plan: Plan, match: Match) -> int:
    standing = 0
    for me in range(plan.settings.units):
        standing |= (match.units[me].alive and (match.units[me].flags & s.PET) == 0) << plan.units[me].team
    if standing < 3:
        return standing - 1
    return s.DRAW if match.now_ms >= plan.settings.rules.gates_ms + plan.settings.rules.limit_ms else _UNDECIDED


@piece
def _next_due_ms(plan: Plan, match: Match) -> int:
    rules, now_ms = plan.settings.rules, match.now_ms
    if match.stirred or match.change_count or not rules.skips:
        return now_ms
    due_ms = rules.gates_ms + (rules.limit_ms if now_ms >= rules.gates_ms else 0)
    for index in range(plan.settings.pickups):
        if plan.pickups[index].at_ms > now_ms:
            due_ms = min(due_ms, plan.pickups[index].at_ms)
    for index in range(match.use_count):
        due_ms = min(due_ms, match.uses[index].due_ms)
    for me in range(plan.settings.units):
        unit = match.units[me]
        if unit.alive:
            due_ms = min(due_ms, unit.wake_ms, unit.aura_ms, unit.cast_ms)
            for hand in range(0 if unit.swings_paused else plan.units[me].swings):
                if unit.swing_ms[hand] > now_ms:
                    due_ms = min(due_ms, unit.swing_ms[hand])
    return due_ms


@piece
def _empty_tallies(plan: Plan, match: Match, units: Totals, damage: Totals, sums: Totals) -> None:
    for index in range(plan.settings.abilities):
        tallies = match.abilities[index].tallies
        damage[index] += tallies[s.DAMAGE_DONE]
        for column in range(_TALLIES):
            sums[index, column] += tallies[column]
            if column >= s.DAMAGE_DONE:
                units[plan.abilities[index].unit, column - s.DAMAGE_DONE] += tallies[column]
            tallies[column] = 0.0
    for me in range(plan.settings.units):
        units[me, s.FIRST_OWN_RESULT] += match.units[me].damage_taken
        match.units[me].damage_taken = 0.0


@piece
def _empty_log(match: Match, log: Totals, written: int) -> int:
    for index in range(min(match.logged, len(log) - written)):
        entry, row = match.log[index], log[written + index]
        row[0], row[1], row[2], row[3] = entry.time_ms, entry.kind, entry.source, entry.on
        row[4], row[5], row[6], row[7] = entry.ability, entry.detail, entry.amount, entry.absorbed
    written, match.logged = min(written + match.logged, len(log)), 0
    return written


@piece
def _record_units(plan: Plan, match: Match, units: Totals) -> None:
    for me in range(plan.settings.units):
        unit, row = match.units[me], units[me, s.FIRST_OWN_RESULT + 1 :]
        row[0], row[1], row[3], row[4] = unit.health, unit.stats[s.MAX_HEALTH], unit.x, unit.z
        row[5] = unit.deaths
        row[2] = math.nan if unit.alive else (unit.died_ms - plan.settings.rules.gates_ms) / 1000


@entry_point
def run_matches(
    plan_bytes: NDArray[np.uint8],
    workspace: NDArray[np.uint8],
    seed_low: int,
    seed_high: int,
    first: int,
    matches: Totals,
    units: Totals,
    damage: Totals,
    sums: Totals,
    log: Totals,
) -> int:
    """Fills a row of `matches`, `units` and `damage` for each match, and gives the length of the log."""
    plan, match, written = _as_plan(plan_bytes), _as_match(workspace), 0
    rules = plan.settings.rules
    match.seed_low, match.seed_high, match.tracing = seed_low, seed_high, len(log) > 0
    for row in range(len(matches)):
        match.number = first + row
        _start(plan, match)
        step, due_ms, tally_ms, winner = 0, 0, _TALLY_MS, _UNDECIDED
        while winner == _UNDECIDED:
            match.now_ms = step * 1000 // rules.steps_per_s
            is_due = match.now_ms >= due_ms
            if is_due:
                _tick_all(plan, match)
                deliver(plan, match)
                if match.wounded:
                    settle_health(plan, match)
                _update_auras(plan, match)
                if match.wounded:
                    settle_health(plan, match)
                _decide_all(plan, match)
                deliver(plan, match)
                for me in range(plan.settings.units):
                    if match.units[me].casting != v.NONE:
                        advance_cast(plan, match, me)
            in_motion = match.now_ms >= rules.gates_ms and move(plan, match)
            if is_due or match.stirred:
                _swing_all(plan, match)
                deliver(plan, match)
                if match.wounded:
                    settle_health(plan, match)
                winner = _winner(plan, match)
                if match.now_ms >= tally_ms or winner != _UNDECIDED:
                    _empty_tallies(plan, match, units[row], damage[row], sums)
                    tally_ms += _TALLY_MS
                if match.logged:
                    written = _empty_log(match, log, written)
                due_ms = min(_next_due_ms(plan, match), tally_ms)
            step = step + 1 if in_motion else max(step + 1, -(-due_ms * rules.steps_per_s // 1000))
        matches[row, 0], matches[row, 1], matches[row, 2] = winner, match.now_ms - rules.gates_ms, match.dropped
        _record_units(plan, match, units[row])
    return written
