"""Walking, charging, fleeing and wandering on a flat field; and what flies or lies on it."""

import math

from .. import vocabulary as v
from . import vocabulary as s
from .layout import Match, Plan, UnitState
from .queues import queue_change
from .scalars import piece, rolls
from .targeting import choose_target, nearest_enemy

_FOR_HEADING = 0x452821E6


@piece
def _length(x: float, z: float) -> float:
    return math.sqrt(x * x + z * z)


@piece
def _walk(unit: UnitState, x: float, z: float, stop: float, stride: float) -> None:
    yards = _length(x - unit.x, z - unit.z)
    if yards > stop:
        share = min(stride / yards, 1.0)
        unit.step_x, unit.step_z = (x - unit.x) * share, (z - unit.z) * share


@piece
def _within(value: float, bound: float) -> float:
    return max(min(value, bound), -bound)


@piece
def step_away(plan: Plan, match: Match, me: int, stride: float) -> None:
    """Straight away from the nearest enemy or, if a wall is in the way, along the best heading."""
    rules, unit, enemy = plan.settings.rules, match.units[me], nearest_enemy(plan, match, me, False)
    if enemy == v.NONE:
        return
    them, yards = match.units[enemy], max(unit.gaps[enemy].yards, 1e-6)
    away_x, away_z = (unit.x - them.x) / yards, (unit.z - them.z) / yards
    unit.step_x, unit.step_z = away_x * stride, away_z * stride
    free = abs(unit.x + unit.step_x) <= rules.half_length and abs(unit.z + unit.step_z) <= rules.half_width
    if free and yards > 1e-6:
        return
    most, mirror = -math.inf, 1 - 2 * plan.units[me].team  # Mirrored, so that ties favour neither side.
    turn_x, turn_z = math.cos(math.tau / rules.flight_headings), math.sin(math.tau / rules.flight_headings)
    x, z = 1.0, 0.0
    for _ in range(rules.flight_headings):
        to_x, to_z = (
            _within(unit.x + mirror * x * stride, rules.half_length),
            _within(unit.z + z * stride, rules.half_width),
        )
        score = rules.flight_distance_weight * _length(to_x - them.x, to_z - them.z)
        score += rules.flight_alignment_weight * max(mirror * x * away_x + z * away_z, 0.0)
        if score > most:
            most, unit.step_x, unit.step_z = score, to_x - unit.x, to_z - unit.z
        x, z = x * turn_x - z * turn_z, x * turn_z + z * turn_x


@piece
def _slowest(plan: Plan, unit: UnitState, flag: int) -> int:
    """The aura that sets the pace, of those with this flag."""
    slowest = v.NONE
    for index in range(unit.borne_count):
        aura = unit.borne[index].aura
        if plan.auras[aura].flags & flag and (slowest == v.NONE or plan.auras[aura].pace < plan.auras[slowest].pace):
            slowest = aura
    return slowest


@piece
def _wander(plan: Plan, match: Match, me: int, stride: float) -> None:
    unit = match.units[me]
    aura = plan.auras[_slowest(plan, unit, s.WANDERING)]
    if unit.turn_ms <= match.now_ms:
        block = rolls.philox(
            match.number + 0, _FOR_HEADING, unit.turns + 0, me, match.seed_low + 0, match.seed_high + 0
        )
        angle, spread_ms = math.tau * rolls.fraction(block.table), aura.most_turn_ms - aura.least_turn_ms
        unit.heading_x, unit.heading_z = math.cos(angle), math.sin(angle)
        unit.turn_ms = match.now_ms + aura.least_turn_ms + int(spread_ms * rolls.fraction(block.damage))
        unit.turns += 1
    unit.step_x, unit.step_z = unit.heading_x * stride * aura.pace, unit.heading_z * stride * aura.pace


@piece
def _roam(plan: Plan, match: Match, me: int, stride: float) -> None:
    """With no target: to its owner, else to the nearest pickup, else to the centre."""
    unit, owner = match.units[me], plan.units[me].owner
    if owner != v.NONE and match.units[owner].alive:
        _walk(unit, match.units[owner].x, match.units[owner].z, plan.settings.rules.follows_within, stride)
        return
    x, z, stop, least = 0.0, 0.0, plan.settings.rules.gathers_within + 0.0, math.inf
    for index in range(plan.settings.pickups):
        pickup = plan.pickups[index]
        yards = _length(pickup.x - unit.x, pickup.z - unit.z)
        if match.pickups_out >> index & 1 and yards < least:
            x, z, stop, least = pickup.x, pickup.z, 0.0, yards
    _walk(unit, x, z, stop, stride)


@piece
def _steer(plan: Plan, match: Match, me: int, step_s: float) -> None:
    unit = match.units[me]
    stride, base_stride = unit.stats[s.SPEED] * step_s, plan.outfits[me].stats[s.SPEED] * step_s
    if unit.flags & s.CHARGING and unit.target != v.NONE:
        them, pace = match.units[unit.target], plan.auras[_slowest(plan, unit, s.CHARGING)].pace
        _walk(unit, them.x, them.z, plan.settings.rules.charge_stops_at, base_stride * pace)
    elif unit.flags & (s.ROOTED | s.CASTING | s.DORMANT):
        return
    elif unit.flags & s.WANDERING:
        _wander(plan, match, me, base_stride)
    elif unit.flags & s.FLEEING:
        step_away(plan, match, me, stride)
    elif unit.target == v.NONE:
        _roam(plan, match, me, stride)
    elif unit.gaps[unit.target].yards > plan.units[me].stops_at:
        _walk(unit, match.units[unit.target].x, match.units[unit.target].z, 0.0, stride)


@piece
def take_step(plan: Plan, match: Match, me: int) -> None:
    unit, rules = match.units[me], plan.settings.rules
    unit.x = _within(unit.x + unit.step_x, rules.half_length)
    unit.z = _within(unit.z + unit.step_z, rules.half_width)


@piece
def measure_gaps(plan: Plan, match: Match, me: int) -> None:
    """A distance that crosses any of the plan's ranges may change a decision."""
    unit = match.units[me]
    for other in range(plan.settings.units):
        them, gap = match.units[other], unit.gaps[other]
        gap.yards = them.gaps[me].yards = _length(unit.x - them.x, unit.z - them.z)
        if them.alive and not gap.above < gap.yards <= gap.up_to:
            gap.above, gap.up_to, match.stirred = -1.0, math.inf, True
            for index in range(plan.settings.ranges):
                if gap.yards <= plan.ranges[index]:
                    gap.up_to = plan.ranges[index]
                    break
                gap.above = plan.ranges[index]
            them.gaps[me] = gap


@piece
def _fly(plan: Plan, match: Match, step_s: float) -> bool:
    flying = False
    for index in range(match.use_count):
        use = match.uses[index]
        if use.due_ms == v.NEVER_MS:
            them, stride, flying = match.units[use.on], plan.abilities[use.ability].yards_per_s * step_s, True
            yards = _length(them.x - use.x, them.z - use.z)
            if yards <= stride:
                use.due_ms, match.stirred = match.now_ms, True
            else:
                use.x += (them.x - use.x) * stride / yards
                use.z += (them.z - use.z) * stride / yards
    return flying


@piece
def _pick_up(plan: Plan, match: Match) -> None:
    for index in range(plan.settings.pickups):
        pickup = plan.pickups[index]
        for me in range(plan.settings.units if match.pickups_out >> index & 1 else 0):
            unit = match.units[me]
            if unit.alive and _length(unit.x - pickup.x, unit.z - pickup.z) <= pickup.radius:
                queue_change(match, pickup.effect, v.NONE, me, me, 0.0, 0)
                match.pickups_out &= ~(1 << index)
                match.stirred = True


@piece
def move(plan: Plan, match: Match) -> bool:
    """One step, in which all steer by where the others stood. Says whether anything is in motion."""
    step_s, moved = 1 / plan.settings.rules.steps_per_s, 0
    flying = _fly(plan, match, step_s)
    for me in range(plan.settings.units):
        unit = match.units[me]
        unit.step_x = unit.step_z = 0.0
        if unit.alive:
            _steer(plan, match, me, step_s)
            moved |= (unit.step_x != 0 or unit.step_z != 0 or (unit.flags & s.WANDERING) != 0) << me
    if match.pickups_out:
        _pick_up(plan, match)
    if not moved:
        return flying
    for me in range(plan.settings.units):
        if moved >> me & 1:
            take_step(plan, match, me)
    for me in range(plan.settings.units):
        if moved >> me & 1:
            measure_gaps(plan, match, me)
    for me in range(plan.settings.units):
        row, unit = plan.units[me], match.units[me]
        if row.targeting == s.OWNERS and unit.alive and not unit.flags & s.DORMANT:
            match.stirred |= choose_target(plan, match, me) != unit.target  # On its own, it takes the nearest.
    return True


@piece
def end_charge(plan: Plan, match: Match, me: int) -> None:
    unit = match.units[me]
    if unit.target == v.NONE or unit.gaps[unit.target].yards <= plan.settings.rules.charge_stops_at:
        for index in range(unit.borne_count):
            if plan.auras[unit.borne[index].aura].flags & s.CHARGING:
                unit.borne[index].ends_ms = unit.aura_ms = match.now_ms
