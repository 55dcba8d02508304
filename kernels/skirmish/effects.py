"""What happens when an ability arrives: the attack table, and its effects."""

import math

from .. import vocabulary as v
from ..rolls import Rolls
from . import vocabulary as s
from .boosts import boosted
from .casts import stop_casting
from .conditions import all_hold, whom
from .health import add_threat, heal, hurt, mitigated, revive
from .layout import Match, Plan
from .movement import measure_gaps, step_away, take_step
from .queues import log, queue_change, queue_use
from .resources import gain
from .scalars import combat, piece, rolls

_FOR_EFFECT = 0x38D01377


@piece
def _outcome(plan: Plan, match: Match, ability: s.Ability, on: int, block: Rolls) -> int:
    mine, theirs, table = match.units[ability.unit].stats, match.units[on].stats, ability.table
    if ability.hostile and match.units[on].flags & s.IMMUNE:
        return s.NULLIFIED
    if table.kind == v.NO_ATTACK:
        return v.LANDED
    miss = max(theirs[table.miss] - boosted(plan, match, ability.boosts.hit, ability.unit, on, mine[ability.hit]), 0.0)
    dodge = max(theirs[table.dodge] - mine[ability.expertise], 0.0)
    parry = max(theirs[table.parry] - mine[ability.expertise], 0.0)
    crit = boosted(plan, match, ability.boosts.crit, ability.unit, on, mine[table.crit] + theirs[ability.crit_taken])
    avoided, crit = miss + dodge + parry, min(max(crit, 0.0), 2.0)
    if table.kind == v.ONE_ROLL:
        landing = combat.swing_landing(block.table, avoided, theirs[table.block], theirs[table.glance], crit)
    else:
        landing = combat.special_landing(block, avoided, theirs[table.block], crit, table.block_rolls_apart)
    return combat.avoidance(block.table, miss, dodge, parry, landing)


@piece
def _column(ability: s.Ability, outcome: int) -> int:
    """The tally that counts it. A blocked crit counts as a crit."""
    if ability.is_tick:
        return s.TICKS
    if outcome & v.CRIT:
        return s.CRITS
    if outcome & v.LANDED:
        return s.GLANCES if outcome & v.GLANCE else s.BLOCKS if outcome & v.BLOCK else s.HITS
    return s.DODGES if outcome & v.DODGE else s.PARRIES if outcome & v.PARRY else s.MISSES


@piece
def _size(plan: Plan, match: Match, amount: s.Amount, me: int, block: Rolls, given: float) -> float:
    unit, whole = match.units[me], plan.settings.rules.whole_numbers
    size = combat.roll_between(block.damage, amount.low, amount.high, whole) + given
    size += amount.coefficient * unit.stats[amount.stat] + amount.second_coefficient * unit.stats[amount.second_stat]
    return size * unit.stats[amount.done]


@piece
def _interrupt(plan: Plan, match: Match, index: int, on: int, lock_ms: int) -> None:
    unit, ability = match.units[on], plan.abilities[index]
    if unit.casting == v.NONE or unit.flags & s.STEADFAST:
        return
    school = plan.abilities[unit.casting].school
    if school != v.NONE:
        unit.locked_ms[school] = match.now_ms + lock_ms
    unit.idle_ms = match.now_ms + plan.settings.rules.interrupted_idle_ms
    match.abilities[ability.tally].tallies[s.INTERRUPTS] += 1
    log(match, s.LOG_INTERRUPT, ability.unit, on, index, unit.casting, lock_ms, 0.0)
    stop_casting(match, unit)


@piece
def _turn_on(plan: Plan, match: Match, index: int, me: int, victim: int) -> None:
    unit = match.units[me]
    for other in range(plan.settings.units):
        unit.threat[victim] = max(unit.threat[victim], unit.threat[other])
    unit.target = victim
    log(match, s.LOG_TARGET, me, victim, index, 0, 0.0, 0.0)


@piece
def _trigger(plan: Plan, match: Match, index: int, on: int, carried: float) -> None:
    ability = plan.abilities[index]
    cooldown = match.abilities[ability.cooldown]
    if ability.cooldown_ms:
        if cooldown.ready_ms > match.now_ms:
            return
        cooldown.ready_ms = match.now_ms + ability.cooldown_ms
    match.abilities[index].tallies[s.CASTS] += ability.tally == index
    queue_use(match, index, on, match.now_ms + 1, carried)


@piece
def _utility(plan: Plan, match: Match, index: int, effect: s.Effect, on: int, size: float) -> None:
    ability, unit = plan.abilities[index], match.units[on]
    if effect.action == s.GAIN:
        gain(unit, effect.subject, size, match.now_ms)
    elif effect.action == s.INTERRUPT:
        _interrupt(plan, match, index, on, effect.duration_ms)
    elif effect.action == s.ADD_THREAT:
        add_threat(match, ability, on, size)
    elif effect.action == s.SCALE_THREAT:
        for other in range(plan.settings.units):
            match.units[other].threat[on] *= size
    elif effect.action == s.TAUNT:
        _turn_on(plan, match, index, on, ability.unit)
    elif effect.action == s.FIXATE:
        _turn_on(plan, match, index, ability.unit, on)
    elif effect.action == s.FORGET:
        for other in range(plan.settings.units):
            unit.threat[other] = 0.0
        unit.target, unit.x, unit.z = v.NONE, plan.units[on].x, plan.units[on].z
        measure_gaps(plan, match, on)
    elif effect.action == s.REVIVE:
        revive(plan, match, plan.units[on].team, size)
    elif effect.action == s.RESET_COOLDOWN:
        for other in range(plan.settings.abilities):
            every = effect.subject == v.NONE and plan.abilities[other].unit == on and other != ability.cooldown
            if every or other == effect.subject:
                match.abilities[other].ready_ms = 0
    elif effect.action == s.LEAP:
        unit.step_x = unit.step_z = 0.0
        step_away(plan, match, on, size)
        take_step(plan, match, on)
        measure_gaps(plan, match, on)
    elif effect.action == s.TRIGGER:
        _trigger(plan, match, effect.ability, on, size)


@piece
def _take_effect(plan: Plan, match: Match, index: int, on: int, outcome: int, block: Rolls, carried: float) -> None:
    """Those of an ability's effects that go with this outcome, or with 0."""
    ability, whole, dealt = plan.abilities[index], plan.settings.rules.whole_numbers, 0.0
    me = ability.unit
    for position in range(ability.first_effect, ability.end_effect):
        effect = plan.effects[position]
        if not (effect.on & outcome or effect.on == outcome):
            continue
        to = whom(plan, match, effect.to, me, on)
        roll = rolls.further_roll(block.spare, _FOR_EFFECT + position - ability.first_effect)
        chance = min(boosted(plan, match, effect.chance_boosts, me, on, effect.chance), 1.0)
        if to == v.NONE or not match.units[to].alive or not rolls.comes_up(roll, chance):
            continue
        if not all_hold(plan, match, effect.first_condition, effect.end_condition, me, on):
            continue
        given = effect.amount.of_carried * carried + effect.amount.of_dealt * dealt
        size = _size(plan, match, effect.amount, me, block, given)
        size = boosted(plan, match, effect.amount.boosts, me, on, size)
        if effect.action <= s.HEAL:
            size = mitigated(plan, match, ability, effect, to, combat.rounded_down(max(size, 0.0), whole))
            table = ability.table
            size = combat.after_outcome(size, outcome | v.LANDED, table, table.crit_factor, table.glance_factor, whole)
            if outcome & v.CRIT:
                size = boosted(plan, match, ability.boosts.crit_size, me, on, size)
            if outcome & v.BLOCK:
                size = max(size - match.units[to].stats[s.BLOCK_VALUE], 0.0)
            if effect.action == s.HEAL:
                dealt += heal(plan, match, index, to, size, outcome)
            else:
                dealt += hurt(plan, match, index, to, size, outcome)
        elif effect.action < s.APPLY_AURA:
            _utility(plan, match, index, effect, to, size)
        elif queue_change(match, position, index, me, to, size, roll):
            change = match.changes[match.change_count - 1]
            change.more_ms = int(min(boosted(plan, match, effect.duration_boosts, me, on, 0.0), v.NEVER_MS))
            change.pace = boosted(plan, match, effect.pace_boosts, me, on, 1.0)


@piece
def _covers(plan: Plan, match: Match, ability: s.Ability, on: int, other: int) -> bool:
    them = match.units[other]
    if not them.alive or ability.area == s.SINGLE:
        return them.alive and not (ability.hostile and them.flags & s.DORMANT)
    centre = ability.unit + 0 if ability.area == s.AROUND_SELF else on
    if ability.area == s.AROUND_TARGET and match.units[ability.unit].target != v.NONE:
        centre = match.units[ability.unit].target + 0
    enemy = plan.units[other].team != plan.units[ability.unit].team
    return enemy == ability.hostile and them.gaps[centre].yards <= ability.radius and (them.flags & s.DORMANT) == 0


@piece
def _neediest(plan: Plan, match: Match, ability: s.Ability, on: int, served: int) -> int:
    """Of those whose bits are not in `served`; with none left, NONE."""
    neediest, least = v.NONE, math.inf
    for other in range(plan.settings.units):
        unit = match.units[other]
        share = -1.0 if other == on else unit.health / unit.stats[s.MAX_HEALTH]
        waits = (served >> other & 1) == 0 and (unit.flags & s.PET) == 0
        if waits and share < least and _covers(plan, match, ability, on, other):
            neediest, least = other, share
    return neediest


@piece
def _arrive(plan: Plan, match: Match, index: int, on: int, carried: float) -> None:
    """Reaches its subject first, and rolls for each unit apart. A last round has the effects that happen once."""
    ability, state, units = plan.abilities[index], match.abilities[index], plan.settings.units
    rounds, reached, served = 1 if ability.area == s.SINGLE else units + 0, 0, 0
    for turn in range(rounds + 1):
        other, once = (on + turn) % units if turn < rounds else on, turn == rounds
        if once and not ability.has_once:
            break
        if not once and ability.area == s.NEEDIEST:
            other = _neediest(plan, match, ability, on, served)
            if other == v.NONE:
                continue
            served |= 1 << other
        if not once and (reached == ability.most_targets or not _covers(plan, match, ability, on, other)):
            continue
        block = rolls.philox(
            match.number + 0, ability.stream + 0, state.uses + 0, reached, match.seed_low + 0, match.seed_high + 0
        )
        match.reached = reached
        outcome = 0 if once else _outcome(plan, match, ability, other, block) | v.USED
        _take_effect(plan, match, index, other, outcome, block, carried)
        if not once:
            reached += 1
            match.abilities[ability.tally].tallies[_column(ability, outcome)] += ability.is_counted
            if not outcome & v.LANDED:
                log(match, s.LOG_AVOIDED, ability.unit, other, index, outcome, 0.0, 0.0)
    state.uses += 1


@piece
def deliver(plan: Plan, match: Match) -> None:
    """Settles the uses that are due. Whatever they set off waits for the next step, so this always ends."""
    index = kept = 0
    while index < match.use_count:
        use = match.uses[index]
        if use.due_ms <= match.now_ms:
            _arrive(plan, match, use.ability, use.on, use.carried)
            match.stirred = True
        else:
            match.uses[kept] = use
            kept += 1
        index += 1
    match.use_count = kept
