"""Auras: their ticks, their coming and going, and the stats and flags that follow from them."""

from .. import vocabulary as v
from . import vocabulary as s
from .conditions import urgency
from .layout import Borne, Change, Match, Plan, UnitState
from .queues import log, queue_use
from .resources import catch_up
from .scalars import combat, piece, rolls


@piece
def tick(plan: Plan, match: Match, me: int) -> None:
    unit = match.units[me]
    for index in range(unit.borne_count):
        borne = unit.borne[index]
        while borne.tick_ms <= min(match.now_ms, borne.ends_ms):
            queue_use(match, plan.effects[borne.effect].ability, me, match.now_ms, borne.amount * borne.stacks)
            borne.tick_ms += borne.interval_ms


@piece
def _remove(match: Match, me: int, borne: Borne, kind: int) -> None:
    borne.stacks, match.units[me].auras_changed = 0, True
    log(match, kind, borne.source, me, v.NONE, borne.aura, 0.0, 0.0)


@piece
def expire(plan: Plan, match: Match, me: int) -> None:
    unit = match.units[me]
    unit.aura_ms = v.NEVER_MS
    for index in range(unit.borne_count):
        borne = unit.borne[index]
        if borne.ends_ms <= match.now_ms:
            broken = borne.health_lost > plan.auras[borne.aura].breaks_above
            _remove(match, me, borne, s.LOG_BROKEN if broken else s.LOG_FADED)
        else:
            unit.aura_ms = min(unit.aura_ms, borne.ends_ms, borne.tick_ms)


@piece
def _place(plan: Plan, unit: UnitState, aura: int) -> int:
    """The application that this one renews, or else the next free place."""
    if plan.auras[aura].stacking == s.SHARED:
        for index in range(unit.borne_count):
            borne = unit.borne[index]
            if borne.aura == aura and borne.stacks:
                return index
    return unit.borne_count


@piece
def _left_over(borne: Borne, ticks: int) -> float:
    """What remains of a shield, or the unpaid ticks shared among so many new ones."""
    if borne.interval_ms == 0:
        return borne.amount
    return borne.amount * max((borne.ends_ms - borne.tick_ms) // borne.interval_ms + 1, 0) / max(ticks, 1)


@piece
def _apply(plan: Plan, match: Match, change: Change) -> None:
    """A renewed aura keeps the rhythm of its ticks."""
    unit, effect = match.units[change.on], plan.effects[change.effect]
    aura, place = plan.auras[effect.subject], _place(plan, unit, effect.subject)
    if place == s.MAX_BORNE:
        match.dropped += 1
        return
    borne = unit.borne[place]
    if place == unit.borne_count:
        unit.borne_count += 1
        borne.stacks, borne.tick_ms = 0, v.NEVER_MS
    duration_ms, interval_ms, amount = effect.duration_ms + change.more_ms, 0, change.amount + 0.0
    if effect.interval_ms:
        interval_ms = max(int(min(effect.interval_ms * (change.pace + 0.0), v.NEVER_MS)), 1)
        duration_ms = min(duration_ms * interval_ms // effect.interval_ms, v.NEVER_MS)
    if aura.flags & s.ROLLS_OVER and borne.stacks:
        amount += _left_over(borne, duration_ms // max(interval_ms, 1))
    if interval_ms == 0 or borne.tick_ms == v.NEVER_MS:
        borne.tick_ms = match.now_ms + interval_ms if interval_ms else v.NEVER_MS
    borne.aura, borne.effect, borne.ability, borne.source = effect.subject, change.effect, change.ability, change.source
    borne.stacks = min(borne.stacks + effect.stacks, aura.max_stacks)
    borne.ends_ms, borne.interval_ms = match.now_ms + duration_ms, interval_ms
    borne.amount, borne.health_lost = min(amount, aura.most_amount), 0
    if aura.flags & s.AGEING:
        unit.leaves_ms, unit.stays_ms = borne.ends_ms, max(duration_ms, 1)
    unit.auras_changed = True
    if aura.flags & s.WANDERING:
        unit.turn_ms = match.now_ms
    log(match, s.LOG_GAINED, change.source, change.on, change.ability, borne.aura, change.amount, 0.0)


@piece
def _take_stacks(plan: Plan, match: Match, change: Change) -> None:
    unit, effect = match.units[change.on], plan.effects[change.effect]
    for index in range(unit.borne_count):
        borne = unit.borne[index]
        mine = borne.source == change.source or plan.auras[borne.aura].stacking == s.SHARED
        if borne.aura == effect.subject and borne.stacks and mine:
            if effect.stacks and effect.stacks < borne.stacks:
                borne.stacks = min(borne.stacks - effect.stacks, plan.auras[borne.aura].max_stacks)
                unit.auras_changed = True
            else:
                _remove(match, change.on, borne, s.LOG_FADED)


@piece
def _dispel(plan: Plan, match: Match, change: Change) -> None:
    unit, effect = match.units[change.on], plan.effects[change.effect]
    by_friend = plan.units[change.source].team == plan.units[change.on].team
    chosen, most = v.NONE, 0.0
    for index in range(unit.borne_count):
        score = urgency(plan, unit.borne[index], effect.subject, by_friend) + 0.0
        if score and effect.action == s.DISPEL_ANY:
            score = 1 + rolls.fraction(rolls.further_roll(change.roll, index + 1))
        if score > most:
            chosen, most = index, score
    if chosen == v.NONE:
        return
    unit.borne[chosen].stacks, unit.auras_changed = 0, True
    match.abilities[plan.abilities[change.ability].tally].tallies[s.DISPELS] += 1
    log(match, s.LOG_DISPEL, change.source, change.on, change.ability, unit.borne[chosen].aura, 0.0, 0.0)
    if effect.ability != v.NONE:
        queue_use(match, effect.ability, change.source, match.now_ms, 0.0)


@piece
def make_changes(plan: Plan, match: Match) -> None:
    """Removals come before applications, so that each acts on what its user saw, whoever acted first."""
    for applying in range(2):
        for index in range(match.change_count):
            change = match.changes[index]
            action = plan.effects[change.effect].action
            if not match.units[change.on].alive or (action == s.APPLY_AURA) != applying:
                continue
            if action == s.APPLY_AURA:
                _apply(plan, match, change)
            elif action == s.REMOVE_AURA:
                _take_stacks(plan, match, change)
            else:
                _dispel(plan, match, change)
    match.change_count = 0


@piece
def _take_stock(plan: Plan, match: Match, me: int) -> None:
    """Frees the places of auras that are gone, and sums up the rest."""
    unit, immune, kept = match.units[me], plan.units[me].flags & s.IMMUNE, 0
    for index in range(unit.borne_count):
        borne = unit.borne[index]
        unit.stacks[borne.aura] = 0
        immune |= plan.auras[borne.aura].flags & s.IMMUNE if borne.stacks else 0
    unit.flags, unit.aura_ms = plan.units[me].flags | unit.cast_flags, v.NEVER_MS
    for index in range(unit.borne_count):
        borne = unit.borne[index]
        if immune and borne.stacks and plan.auras[borne.aura].flags & s.HARMFUL:
            _remove(match, me, borne, s.LOG_FADED)
        if borne.stacks:
            unit.flags |= plan.auras[borne.aura].flags
            unit.stacks[borne.aura] += borne.stacks
            unit.aura_ms = min(unit.aura_ms, borne.ends_ms, borne.tick_ms)
            unit.borne[kept] = borne
            kept += 1
    unit.borne_count = kept


@piece
def _work_out_stats(plan: Plan, unit: UnitState, me: int) -> None:
    for stat in range(plan.settings.stats):
        unit.stats[stat] = plan.outfits[me].stats[stat]
    for scaling in range(2):
        for index in range(unit.borne_count):
            aura, stacks = plan.auras[unit.borne[index].aura], unit.borne[index].stacks
            for position in range(aura.first_modifier, aura.end_modifier):
                modifier = plan.modifiers[position]
                if modifier.scales and scaling:
                    unit.stats[modifier.stat] *= max(1 + modifier.amount * stacks, 0)
                elif not modifier.scales and not scaling:
                    unit.stats[modifier.stat] += modifier.amount * stacks


@piece
def refresh(plan: Plan, match: Match, me: int) -> None:
    """Health and resources rise with their maximum, and fall only as far as it."""
    unit, now_ms = match.units[me], match.now_ms
    _take_stock(plan, match, me)
    catch_up(unit, now_ms)
    old_health = unit.stats[s.MAX_HEALTH]
    for pool in range(unit.pool_count):
        unit.old_caps[pool] = unit.stats[s.POOL_CAP + pool]
    _work_out_stats(plan, unit, me)
    unit.health += max(unit.stats[s.MAX_HEALTH] - old_health, 0)
    for pool in range(unit.pool_count):
        unit.pools[pool] += max(unit.stats[s.POOL_CAP + pool] - unit.old_caps[pool], 0)
    for hand in range(plan.units[me].swings):
        swing, old_ms = plan.outfits[me].swings[hand], unit.swing_interval_ms[hand]
        unit.swing_interval_ms[hand] = min(max(swing.interval_ms * unit.stats[swing.factor], 1), v.NEVER_MS)
        since_ms = match.settled_ms if unit.swings_paused else now_ms
        left_ms = unit.swing_ms[hand] - since_ms
        if left_ms > 0 and unit.swing_interval_ms[hand] != old_ms:
            unit.swing_ms[hand] = since_ms + combat.rescaled_ms(left_ms, old_ms, unit.swing_interval_ms[hand])
    unit.auras_changed, match.stirred, match.wounded = False, True, True
