"""Damage, absorbs, healing, threat and death."""

from .. import vocabulary as v
from . import vocabulary as s
from .casts import stop_casting
from .layout import Match, Plan
from .queues import log, queue_use
from .resources import gain
from .scalars import combat, piece


@piece
def mitigated(plan: Plan, match: Match, ability: s.Ability, effect: s.Effect, on: int, amount: float) -> float:
    rules, stats = plan.settings.rules, match.units[on].stats
    amount = combat.rounded_down(amount * stats[effect.taken], rules.whole_numbers)
    if effect.armor == v.NONE:
        return amount
    armor = max(stats[effect.armor] * (1 - match.units[ability.unit].stats[ability.armor_ignored]), 0.0)
    factor = combat.armor_factor(armor, ability.armor_constant, rules.least_armor_factor)
    return combat.rounded_up(amount * factor, rules.whole_numbers)


@piece
def _absorb(plan: Plan, match: Match, on: int, school: int, amount: float) -> float:
    unit, left = match.units[on], amount
    for index in range(unit.borne_count):
        borne = unit.borne[index]
        aura, effect = plan.auras[borne.aura], plan.effects[borne.effect]
        if aura.flags & s.ABSORBING and left > 0 and (aura.school == v.NONE or aura.school == school):
            taken = min(left, borne.amount)
            left -= taken
            borne.amount -= taken
            if borne.ability != v.NONE:
                match.abilities[plan.abilities[borne.ability].tally].tallies[s.SHIELDING] += taken
            if borne.amount <= 0:
                borne.ends_ms = unit.aura_ms = match.now_ms
                if taken > 0 and effect.ability != v.NONE and effect.interval_ms == 0:
                    queue_use(match, effect.ability, on, match.now_ms + 1, 0.0)
    return amount - left


@piece
def _lose_health(plan: Plan, match: Match, on: int, amount: float) -> None:
    unit = match.units[on]
    unit.health -= amount
    match.wounded = True
    for pool in range(unit.pool_count):
        if plan.outfits[on].pools[pool].per_health_lost:
            gain(unit, pool, amount * plan.outfits[on].pools[pool].per_health_lost, match.now_ms)
    for index in range(unit.borne_count):
        borne = unit.borne[index]
        borne.health_lost += amount
        if borne.health_lost > plan.auras[borne.aura].breaks_above:
            borne.ends_ms = unit.aura_ms = match.now_ms


@piece
def add_threat(match: Match, ability: s.Ability, on: int, amount: float) -> None:
    user, threat = match.units[ability.unit], match.units[on].threat
    given = amount * min(user.stats[s.THREAT_GIVEN], 1) if user.threat_to != v.NONE else 0.0
    if given:
        threat[user.threat_to] += given
    amount = (amount - given) * user.stats[s.THREAT_FACTOR]
    threat[ability.unit] += amount
    match.abilities[ability.tally].tallies[s.THREAT_MADE] += amount


@piece
def hurt(plan: Plan, match: Match, index: int, on: int, amount: float, outcome: int) -> float:
    ability, unit = plan.abilities[index], match.units[on]
    absorbed = _absorb(plan, match, on, ability.school, amount) if unit.flags & s.ABSORBING else 0.0
    amount = counted = amount - absorbed
    if not unit.flags & s.UNDYING:
        counted = max(min(amount, unit.health), 0.0)
        _lose_health(plan, match, on, amount)
    unit.damage_taken += counted
    tallies = match.abilities[ability.tally].tallies
    tallies[s.DAMAGE_DONE] += counted
    tallies[s.TICK_DAMAGE] += counted * ability.is_tick
    tallies[s.DAMAGE_ABSORBED] += absorbed
    if plan.settings.has_threat:
        add_threat(match, ability, on, amount * ability.threat_factor)
    log(match, s.LOG_DAMAGE, ability.unit, on, index, outcome, amount, absorbed)
    return amount


@piece
def heal(plan: Plan, match: Match, index: int, on: int, amount: float, outcome: int) -> float:
    """Overhealing is neither counted nor a threat. The threat is shared among the enemies in the fight."""
    ability, unit = plan.abilities[index], match.units[on]
    counted = max(min(amount, unit.stats[s.MAX_HEALTH] - unit.health), 0.0)
    unit.health += amount
    match.wounded = True
    match.abilities[ability.tally].tallies[s.HEALING_DONE] += counted
    log(match, s.LOG_HEAL, ability.unit, on, index, outcome, amount, amount - counted)
    if plan.settings.has_threat:
        threat, enemies = counted * ability.threat_factor * plan.settings.rules.threat_per_healing, 0
        for other in range(plan.settings.units):
            enemies += _opposes(plan, match, on, other)
        for other in range(plan.settings.units):
            if _opposes(plan, match, on, other):
                add_threat(match, ability, other, threat / enemies)
    return amount


@piece
def _opposes(plan: Plan, match: Match, me: int, other: int) -> bool:
    them = match.units[other]
    return them.alive and plan.units[other].team != plan.units[me].team and (them.flags & s.DORMANT) == 0


@piece
def settle_health(plan: Plan, match: Match) -> None:
    """Deaths wait until all that happens at once has happened."""
    match.wounded = False
    for me in range(plan.settings.units):
        unit = match.units[me]
        unit.health = max(min(unit.health, unit.stats[s.MAX_HEALTH]), 0.0)
        if unit.alive and unit.health <= 0:
            unit.alive, unit.died_ms, unit.borne_count, unit.aura_ms = False, match.now_ms, 0, v.NEVER_MS
            unit.deaths += 1
            stop_casting(match, unit)
            log(match, s.LOG_DEATH, me, me, v.NONE, 0, 0.0, 0.0)


@piece
def revive(plan: Plan, match: Match, team: int, health: float) -> None:
    """The first of the fallen, with no auras and no threat."""
    for me in range(plan.settings.units):
        unit = match.units[me]
        if not unit.alive and plan.units[me].team == team and not unit.flags & s.PET:
            unit.alive, unit.health, unit.auras_changed = True, health, True
            for aura in range(plan.settings.auras):
                unit.stacks[aura] = 0
            for other in range(plan.settings.units):
                match.units[other].threat[me] = 0.0
            return
