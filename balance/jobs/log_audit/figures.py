"""The figures that an audit compares, taken alike from a log's totals and from simulated fights."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels import vocabulary as v
from ...reports.log_audit.statistics import Series
from ...runtime import engine
from ...scenarios.importers.logs.pets import LONGEST_PAUSE_S, LONGEST_SWING_S, Pet, Spell
from ...scenarios.pets.setup import Setup

_EVENTS = 400_000  # Simulated for each scenario: the model's means are then good to about 0.1%.
_MOST_TIMELINES = 4000
_EVENT = np.dtype(
    [("time_ms", "i4"), ("kind", "i1"), ("index", "i2"), ("outcome", "i2"), ("amount", "f4"), ("absorbed", "f4")]
)
_SHARES = {"miss": v.MISS, "dodge": v.DODGE, "parry": v.PARRY, "block": v.BLOCK, "glance": v.GLANCE, "crit": v.CRIT}
_SIZES = {"hit": 0, "crit": v.CRIT, "glance": v.GLANCE}

Key = tuple[str, str]  # An attack and a figure, as ("claw", "hit_damage").


class Seen(NamedTuple):
    value: float
    count: int  # type: ignore[assignment]


def unit_of(key: Key) -> str:
    return {"damage": "damage", "share": "%", "interval": "s", "minute": "per minute"}[key[1].rpartition("_")[2]]


def seen(pet: Pet, attacks: Mapping[str, list[Spell]]) -> dict[Key, Seen]:
    """`attacks` gives, for each of the model's attacks, the spells in the log that are ranks of it."""
    sums: list[tuple[str, str, float, float, int]] = []
    sums += [("melee", "swing_interval", pet.swing_gaps_s, pet.swing_gaps, pet.swing_gaps)]
    for name, spells in attacks.items():
        sums += [(name, figure, total, count, count) for figure, total, count in _totals(spells)]
        sums += [(name, "uses_per_minute", 60 * sum(s.active_uses for s in spells), pet.active_s, pet.active_gaps)]
    return {(name, figure): Seen(above / below, count) for name, figure, above, below, count in sums if below}


def _totals(spells: list[Spell]) -> Iterator[tuple[str, float, int]]:
    counts, damage, blocks = Counter[str](), Counter[str](), 0
    for spell in spells:
        for name, outcome in spell.outcomes.items():
            counts["miss" if name == "resist" else name] += outcome.count
            damage[name] += outcome.total + outcome.prevented
            blocks += outcome.blocks
    for name in (*_SIZES, "tick"):
        yield f"{name}_damage", damage[name], counts[name]
    rolled = sum(counts[name] for name in (*_SHARES, "hit"))
    for name in _SHARES:
        # A fully absorbed attack was not avoided, but whether it crit is not logged.
        attempts = rolled + counts["absorb"] * (name in ("miss", "dodge", "parry"))
        yield f"{name}_share", 100 * (blocks if name == "block" else counts[name]), attempts


def simulated(setup: Setup) -> dict[Key, Series]:
    events = _events(setup)
    kind, index, flags = events["kind"], events["index"], events["outcome"]
    time_s, damage = events["time_ms"] / 1000, events["amount"] + events["absorbed"]
    rows, names = setup.packed.tables["abilities"], setup.labels.abilities
    groups = {name: [at for at in names if names[at] == name] for name in setup.pet.attacks}
    direct = (kind == v.LOG_USE) & np.isin(index, [at for group in groups.values() for at in group if rows[at].has_hit])
    gaps_s = np.diff(time_s[direct])
    active = (gaps_s >= 0) & (gaps_s <= LONGEST_PAUSE_S)  # Time runs backwards from one fight to the next.
    series = {}
    for name, group in groups.items():
        own = np.isin(index, group)
        uses = own & direct
        for figure, mask in _SIZES.items():
            plain = flags & (v.LANDED | v.CRIT | v.GLANCE | v.BLOCK) == v.LANDED | mask
            series[name, f"{figure}_damage"] = Series(damage[uses & plain])
        series[name, "tick_damage"] = Series(damage[own & (kind == v.LOG_TICK)])
        for figure, mask in _SHARES.items():
            series[name, f"{figure}_share"] = Series(np.uint8(100) * (flags[uses] & mask > 0))
        if name == "melee":
            swings_s = np.diff(time_s[uses])
            series[name, "swing_interval"] = Series(swings_s[(swings_s >= 0) & (swings_s <= LONGEST_SWING_S)])
        elif rows[group[0]].has_hit:
            series[name, "uses_per_minute"] = Series(np.uint8(60) * own[direct][1:][active], gaps_s[active])
    return {key: each for key, each in series.items() if each.is_usable}


def _events(setup: Setup) -> NDArray[Any]:
    from ...kernels.timeline import LOG_FIELDS, run_batch

    plan, fights, count = engine.plan_of(setup.packed), list[NDArray[Any]](), 0
    while count < _EVENTS and len(fights) < _MOST_TIMELINES:
        log = run_batch(plan, setup.scenario.seed, len(fights), 1, log_capacity=4096).log
        fight = np.empty(len(log), _EVENT)
        for name in fight.dtype.fields or ():
            fight[name] = log[:, LOG_FIELDS.index(name)]
        fights.append(fight[fight["kind"] != v.LOG_AURA])
        count += len(log)
    return np.concatenate(fights)
