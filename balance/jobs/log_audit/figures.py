"""The figures that an audit compares, taken alike from a log's totals and from simulated fights."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels import vocabulary as v
from ...reports.log_audit.statistics import Series
from ...runtime import engine
from ...runtime.job import Context
from ...scenarios.importers.logs.pets import LONGEST_PAUSE_S, LONGEST_SWING_S
from ...scenarios.importers.logs.totals import Pet, Spell
from ...scenarios.pets.setup import Setup

_EVENTS = 400_000  # Simulated for each scenario: the model's means are then good to about 0.1%.
_MOST_TIMELINES = 4000
_EVENT = np.dtype(
    [("time_ms", "i4"), ("kind", "i1"), ("index", "i2"), ("outcome", "i2"), ("amount", "f4"), ("absorbed", "f4")]
)
_SHARES = {"miss": v.MISS, "dodge": v.DODGE, "parry": v.PARRY, "block": v.BLOCK, "glance": v.GLANCE, "crit": v.CRIT}
_SIZES = {"hit": 0, "crit": v.CRIT, "glance": v.GLANCE}
_UNITS = {"damage": "damage", "share": "%", "interval": "s", "minute": "per minute"}  # By a figure's last word.


class Key(NamedTuple):
    """Names a figure, as `Key("claw", "hit_damage")` does."""

    attack: str
    figure: str

    @property
    def unit(self) -> str:
        return _UNITS[self.figure.rpartition("_")[2]]


class Logged(NamedTuple):
    """A figure as the log has it."""

    value: float
    sample_size: int


def logged(pet: Pet, attacks: Mapping[str, list[Spell]]) -> dict[Key, Logged]:
    """A logged pet's figures. `attacks` gives, for each of the model's attacks, its ranks in the log."""
    figures = {}
    if pet.swing_gaps:
        figures[Key("melee", "swing_interval")] = Logged(pet.swing_gaps_s / pet.swing_gaps, pet.swing_gaps)
    for name, spells in attacks.items():
        for figure, total, count in _totals(spells):
            if count:
                figures[Key(name, figure)] = Logged(total / count, count)
        if pet.active_s:
            uses = sum(spell.active_uses for spell in spells)
            figures[Key(name, "uses_per_minute")] = Logged(60 * uses / pet.active_s, pet.active_gaps)
    return figures


def _totals(spells: list[Spell]) -> Iterator[tuple[str, float, int]]:
    """Each figure of one attack, with the sum and the count whose ratio it is."""
    counts = Counter[str]()
    damage = Counter[str]()
    blocks = 0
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
        attempts = rolled + counts["absorb"] if name in ("miss", "dodge", "parry") else rolled
        yield f"{name}_share", 100 * (blocks if name == "block" else counts[name]), attempts


def simulated(
    setup: Setup, context: Context, effort: float = 1, longest_swing_s: float = LONGEST_SWING_S
) -> dict[Key, Series]:
    """A scenario's figures, each as the series of its values in many simulated fights.

    `effort` scales how many. A gap between swings of over `longest_swing_s` counts as a pause.
    """
    rows_by_attack = {
        attack: [row for row, name in setup.labels.abilities.items() if name == attack] for attack in setup.pet.attacks
    }
    events = _member_by_member(_events(setup, context, effort), rows_by_attack.values())
    flags = events["outcome"]
    time_s = events["time_ms"] / 1000
    damage = events["amount"] + events["absorbed"]
    abilities = setup.packed.tables["abilities"]
    hitting_rows = [row for rows in rows_by_attack.values() for row in rows if abilities[row].has_hit]
    is_direct = (events["kind"] == v.LOG_USE) & np.isin(events["index"], hitting_rows)
    gaps_s = np.diff(time_s[is_direct])
    is_active = (gaps_s >= 0) & (gaps_s <= LONGEST_PAUSE_S)  # Time runs backwards from one fight to the next.
    landing = flags & (v.LANDED | v.CRIT | v.GLANCE | v.BLOCK)
    series = {}
    for attack, rows in rows_by_attack.items():
        is_own = np.isin(events["index"], rows)
        is_use = is_own & is_direct
        for outcome, flag in _SIZES.items():
            series[Key(attack, f"{outcome}_damage")] = Series(damage[is_use & (landing == (v.LANDED | flag))])
        series[Key(attack, "tick_damage")] = Series(damage[is_own & (events["kind"] == v.LOG_TICK)])
        for outcome, flag in _SHARES.items():
            series[Key(attack, f"{outcome}_share")] = Series(_where((flags[is_use] & flag) > 0, 100))
        if attack == "melee":
            swings_s = np.diff(time_s[is_use])
            series[Key(attack, "swing_interval")] = Series(swings_s[(swings_s >= 0) & (swings_s <= longest_swing_s)])
        elif abilities[rows[0]].has_hit:
            ends_gap = is_own[is_direct][1:][is_active]
            series[Key(attack, "uses_per_minute")] = Series(_where(ends_gap, 60), gaps_s[is_active])
    return {key: each for key, each in series.items() if each.is_usable}


def _member_by_member(events: NDArray[Any], rows_by_attack: Iterable[list[int]]) -> NDArray[Any]:
    """The events of a pack's first member, then those of its second. A log's gaps are each creature's own, too."""
    member = np.zeros(len(events), np.uint8)
    for rows in rows_by_attack:
        for place, row in enumerate(rows):
            member[events["index"] == row] = place
    return events[np.argsort(member, kind="stable")] if member.any() else events


def _where(marked: NDArray[np.bool_], value: int) -> NDArray[np.uint8]:
    """`value` where marked and 0 elsewhere, in one byte each."""
    return np.where(marked, np.uint8(value), np.uint8(0))


def _events(setup: Setup, context: Context, effort: float) -> NDArray[Any]:
    """The attacks and ticks of enough simulated fights, one fight after another."""
    from ...kernels.timeline import LOG_FIELDS, run_batch

    plan = engine.plan_of(setup.packed)
    fights: list[NDArray[Any]] = []
    count = 0
    while count < effort * _EVENTS and len(fights) < effort * _MOST_TIMELINES:
        context.stop_if_cancelled()
        log = run_batch(plan, setup.scenario.seed, len(fights), 1, log_capacity=4096).log
        fight = np.empty(len(log), _EVENT)
        for name in fight.dtype.fields or ():
            fight[name] = log[:, LOG_FIELDS.index(name)]
        fights.append(fight[fight["kind"] != v.LOG_AURA])
        count += len(log)
    return np.concatenate(fights)
