"""Refuses a plan that the timeline kernel cannot hold, or would seem to hang on."""

from ...kernels import vocabulary as v
from ..game.stat_chain import apply
from ..inputs.errors import ScenarioError
from .plan import Tables, by_name

MOST_EVENTS = 1_000_000
LARGEST_STAT = 1e12

_CAPACITY = {
    "stats": v.MAX_STATS,
    "terms": v.MAX_TERMS,
    "dependents": v.MAX_DEPENDENTS,
    "auras": v.MAX_AURAS,
    "procs": v.MAX_PROCS,
    "abilities": v.MAX_ABILITIES,
    "pools": v.MAX_POOLS,
    "clocks": v.MAX_CLOCKS,
    "schedule": v.MAX_SCHEDULE,
}


def check_capacity(tables: Tables) -> None:
    """Raises ScenarioError if a table has more rows than the kernel has room for."""
    for name, capacity in _CAPACITY.items():
        rows = len(by_name(tables)[name])
        if rows > capacity:
            problem = f"needs {rows} {name}, and the kernel holds {capacity}"
            raise ScenarioError("", f"{problem}; use fewer timed auras, abilities or pets.")


def count_events(tables: Tables, length_ms: int) -> int:
    """Roughly the most events that one timeline holds. Raises ScenarioError if that is too many."""
    values = _extreme_values(tables)
    per_ms = sum(1 / max(_least(tables, timer.interval, values), 1) for timer in tables["timers"] if timer.repeats)
    per_ms += sum(row.targets / row.dot.interval_ms for row in tables["abilities"] if row.dot.ticks)
    for rotation in tables["rotations"]:
        per_ms += _casts_per_ms(tables, rotation, values)
    events = round(per_ms * length_ms) + len(tables["schedule"]) + v.MAX_SAMPLES
    if events > MOST_EVENTS:
        problem = f"would take about {events:,} events a fight, and the limit is {MOST_EVENTS:,}"
        raise ScenarioError("", f"{problem}; shorten the fight, or slow its fastest swing, cast or tick.")
    return events


def _casts_per_ms(tables: Tables, rotation: v.Rotation, values: list[list[float]]) -> float:
    """The fastest that a rotation casts. A cost that can be won back, or a cooldown that can be reset, is no limit."""

    def subjects(row: v.Ability, action: int) -> set[int]:
        return {proc.subject for proc in tables["procs"][row.first_proc : row.end_proc] if proc.action == action}

    rows = tables["abilities"][rotation.first_ability : rotation.end_ability]
    resets = [(row.usage.cooldown, reset) for row in rows for reset in subjects(row, v.RESET_COOLDOWN)]
    circular = {reset for own, reset in resets if any(own == other for _, other in resets)}
    per_ms = 0.0
    for row in rows:
        usage = row.usage
        is_steady = usage.varying_cooldown == v.NONE
        cooldown_ms = usage.cooldown_ms if is_steady else _least(tables, usage.varying_cooldown, values)
        gap_ms = 1.0 if usage.cooldown in circular else max(cooldown_ms, 1.0)
        if usage.gcd != v.NONE:
            gap_ms = max(gap_ms, _least(tables, usage.gcd, values))
        if rotation.pool != v.NONE and rotation.pool not in subjects(row, v.GAIN_RESOURCE):
            pool = tables["pools"][rotation.pool]
            cost = _least(tables, usage.cost, values)
            gap_ms = max(gap_ms, pool.interval_ms * cost / (pool.gain or 1e-9))
        per_ms += max(row.targets, 1) / gap_ms
    return per_ms


def _least(tables: Tables, row: int, values: list[list[float]]) -> float:
    """A stat with each of its terms at its lowest, so that a brief slow hides no haste."""
    stat = tables["stats"][row]
    least = stat.base
    for operation, source, amount in tables["terms"][stat.first_term : stat.end_term]:
        least = min(apply(least, operation, amount, each[source]) for each in values)
    return least


def _extreme_values(tables: Tables) -> list[list[float]]:
    """Every stat with no timed aura up, and with all of them at full stacks."""
    auras, terms = tables["auras"], tables["terms"]
    all_up = {aura.is_up: 1.0 for aura in auras} | {aura.stacks: aura.max_stacks for aura in auras}
    extremes = []
    for stacks in ({}, all_up):
        values: list[float] = []
        for row, stat in enumerate(tables["stats"]):
            value = stat.base
            for operation, source, amount in terms[stat.first_term : stat.end_term]:
                value = apply(value, operation, amount, values[source])
            values.append(stacks.get(row, value))
        extremes.append(values)
    if not all(abs(value) < LARGEST_STAT for values in extremes for value in values):
        raise ScenarioError("", f"multiplies a stat to more than {LARGEST_STAT:g}; lower its bonuses.")
    return extremes
