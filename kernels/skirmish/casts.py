"""Starting, finishing and losing casts and channels, and swinging weapons."""

from .. import vocabulary as v
from . import vocabulary as s
from .boosts import boosted
from .costs import pay
from .layout import Match, Plan, UnitState
from .queues import log, queue_use
from .scalars import combat, piece

_NO_SWINGS = s.STEALTHED | s.INCAPACITATED | s.DORMANT


@piece
def _release(plan: Plan, match: Match, index: int, on: int) -> None:
    ability = plan.abilities[index]
    if queue_use(match, index, on, v.NEVER_MS if ability.yards_per_s > 0 else match.now_ms, 0.0):
        use, unit = match.uses[match.use_count - 1], match.units[ability.unit]
        use.x, use.z = unit.x, unit.z


@piece
def _commit(plan: Plan, match: Match, index: int, on: int) -> None:
    ability = plan.abilities[index]
    pay(plan, match, ability)
    cooldown_ms = boosted(plan, match, ability.boosts.cooldown, ability.unit, on, ability.cooldown_ms + 0.0)
    match.abilities[ability.cooldown].ready_ms = match.now_ms + int(cooldown_ms)
    match.abilities[ability.tally].tallies[s.CASTS] += 1
    log(match, s.LOG_USE, ability.unit, on, index, 0, 0.0, 0.0)


@piece
def begin(plan: Plan, match: Match, me: int) -> None:
    """Acts on a unit's choice."""
    unit = match.units[me]
    index, on, ability = unit.chosen, unit.chosen_on, plan.abilities[unit.chosen]
    unit.chosen, match.stirred = v.NONE, True
    if ability.gcd_ms:
        gcd_ms = boosted(plan, match, ability.boosts.gcd, me, on, ability.gcd_ms * unit.stats[ability.gcd_factor])
        unit.gcd_ms = match.now_ms + combat.whole_ms(gcd_ms)
    span_ms = boosted(plan, match, ability.boosts.cast, me, on, ability.cast_ms * unit.stats[ability.cast_factor])
    cast_ms = combat.whole_ms(span_ms)
    if ability.opener != v.NONE:
        queue_use(match, ability.opener, on, match.now_ms, 0.0)
    if cast_ms <= 0 or ability.channel_ticks:
        _commit(plan, match, index, on)
    else:
        log(match, s.LOG_BEGIN, me, on, index, 0, cast_ms, 0.0)
        if ability.cools_from_start:
            match.abilities[ability.cooldown].ready_ms = match.now_ms + ability.cooldown_ms
    if cast_ms <= 0:
        _release(plan, match, index, on)
        return
    unit.casting, unit.cast_on, unit.channel_ticks = index, on, ability.channel_ticks
    unit.channel_interval_ms = cast_ms // max(ability.channel_ticks, 1)
    unit.cast_ms = match.now_ms + unit.channel_interval_ms
    unit.cast_flags = s.CASTING | ability.casting_flags
    unit.flags |= unit.cast_flags


@piece
def stop_casting(match: Match, unit: UnitState) -> None:
    unit.casting, unit.cast_ms, match.stirred = v.NONE, v.NEVER_MS, True
    unit.flags &= ~unit.cast_flags
    unit.cast_flags = 0


@piece
def advance_cast(plan: Plan, match: Match, me: int) -> None:
    unit = match.units[me]
    subject = match.units[unit.cast_on]
    if unit.flags & plan.abilities[unit.casting].barred_by or not subject.alive or subject.flags & s.DORMANT:
        log(match, s.LOG_CANCELLED, me, unit.cast_on, unit.casting, 0, 0.0, 0.0)
        stop_casting(match, unit)
    elif unit.cast_ms <= match.now_ms:
        if unit.channel_ticks == 0:
            _commit(plan, match, unit.casting, unit.cast_on)
        _release(plan, match, unit.casting, unit.cast_on)
        unit.channel_ticks -= 1
        unit.cast_ms += unit.channel_interval_ms
        if unit.channel_ticks <= 0:
            stop_casting(match, unit)


@piece
def _replacement(plan: Plan, match: Match, unit: UnitState, otherwise: int) -> int:
    for index in range(unit.borne_count):
        borne = unit.borne[index]
        if plan.auras[borne.aura].flags & s.NEXT_SWING and borne.stacks:
            borne.ends_ms = unit.aura_ms = match.now_ms
            return plan.effects[borne.effect].ability
    return otherwise


@piece
def swing(plan: Plan, match: Match, me: int) -> None:
    """Out of range, a ready swing waits. While the unit cannot swing at all, its timers stand still."""
    unit, now_ms = match.units[me], match.now_ms
    paused_ms = now_ms - match.settled_ms if unit.swings_paused else 0
    unit.swings_paused = (unit.flags & _NO_SWINGS) != 0 or (unit.flags & (s.CASTING | s.SWINGING)) == s.CASTING
    for hand in range(plan.units[me].swings):
        unit.swing_ms[hand] += paused_ms
        index = plan.outfits[me].swings[hand].ability + 0
        if unit.swings_paused or unit.swing_ms[hand] > now_ms or unit.target == v.NONE:
            continue
        ability = plan.abilities[index]
        if unit.flags & ability.barred_by or not ability.least_range <= unit.gaps[unit.target].yards <= ability.range:
            continue
        # A swing that only waited for its step loses no time by that.
        on_time = (now_ms - unit.swing_ms[hand]) * plan.settings.rules.steps_per_s < 1000
        start_ms = unit.swing_ms[hand] if on_time else now_ms
        unit.swing_ms[hand] = max(start_ms + combat.whole_ms(unit.swing_interval_ms[hand]), now_ms + 1)
        match.abilities[ability.tally].tallies[s.CASTS] += hand > 0 or not unit.flags & s.NEXT_SWING
        if hand == 0 and unit.flags & s.NEXT_SWING:
            index = _replacement(plan, match, unit, index)
        _release(plan, match, index, unit.target)
