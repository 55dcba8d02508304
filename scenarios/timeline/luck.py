"""Chooses the sums of luck that the kernel keeps for a plan: one for each kind of roll that may move damage."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...kernels import vocabulary as v
from .plan import Tables


class LuckPlan(NamedTuple):
    """The rows that tell the kernel which sum each roll goes to."""

    sums: int  # How many there are.
    abilities: list[v.Luck]
    procs: list[v.ProcLuck]


def plan_luck(tables: Tables) -> LuckPlan:
    """Numbers the sums of a plan."""
    sums: dict[tuple[object, int], int] = {("length", 0): v.LENGTH_LUCK}

    def sum_for(kind: object, subject: int, wanted: bool = True) -> int:
        return sums.setdefault((kind, subject), len(sums)) if wanted else v.NONE

    noted = _noted_abilities(tables)
    next_on_stream = _stream_rings(noted)
    for index, row in noted.items():  # These explain the most, so they come first, where a short run keeps them.
        sum_for("damage", index, row.has_hit)
        sum_for("landing", index, _landing_matters(row))
    abilities: list[v.Luck] = []
    procs: list[v.ProcLuck] = []
    for index, row in enumerate(tables["abilities"]):
        if index not in noted:
            abilities.append(_no_luck(index))
            continue
        first_proc = len(procs)
        own_procs = tables["procs"][row.first_proc : row.end_proc]
        for position, proc in enumerate(own_procs, row.first_proc):
            if on := _noted_outcome(proc):
                procs.append(v.ProcLuck(proc=position, on=on, sum=sum_for(proc.action, proc.subject)))
        luck = v.Luck(
            outcome=sum_for("damage", index, row.has_hit and row.table.kind != v.NO_ATTACK),
            crit=sum_for("crit", index, row.table.crit != v.ZERO),
            landing=sum_for("landing", index, _landing_matters(row)),
            choice=v.NONE,
            hit_roll=sum_for("hit_roll", index, row.has_hit and row.hit.low != row.hit.high),
            tick_roll=sum_for("tick_roll", index, row.dot.damage.low != row.dot.damage.high),
            # The kernel can tell whether another ability has had a use's rolls, but not a tick's.
            resist=sum_for("damage", index, row.resist.applies and next_on_stream[index] == index),
            next_on_stream=next_on_stream[index],
            first_proc=first_proc,
            end_proc=len(procs),
        )
        abilities.append(luck)
    for index in _drawn_abilities(tables):
        abilities[index] = abilities[index]._replace(choice=sum_for("choice", index))
    return LuckPlan(sums=len(sums), abilities=abilities, procs=procs)


def _noted_abilities(tables: Tables) -> dict[int, v.Ability]:
    """Those that roll, by index, but for any that shares its rolls with something other than an ability."""
    taken = {v.LENGTH_STREAM, *(rotation.stream for rotation in tables["rotations"] if rotation.at_random)}
    rows = enumerate(tables["abilities"])
    return {index: row for index, row in rows if row.is_random and row.targets > 0 and row.stream not in taken}


def _drawn_abilities(tables: Tables) -> Iterator[int]:
    """Those among which a rotation draws, with rolls of its own. Its last is left out, as the others imply it."""
    drawing = [rotation for rotation in tables["rotations"] if rotation.at_random]
    streams = Counter([v.LENGTH_STREAM, *(row.stream for row in drawing), *(row.stream for row in tables["abilities"])])
    for rotation in drawing:
        if streams[rotation.stream] == 1:
            yield from range(rotation.first_ability, rotation.end_ability - 1)


def _landing_matters(row: v.Ability) -> bool:
    """Whether a miss costs something that the luck of its hit does not show, such as a DoT."""
    return row.table.kind != v.NO_ATTACK and (row.dot.ticks > 0 or not row.has_hit)


def _stream_rings(abilities: dict[int, v.Ability]) -> dict[int, int]:
    """For each ability, the next one that draws on the same stream of rolls, which is usually itself."""
    by_stream = defaultdict(list)
    for index, row in abilities.items():
        by_stream[row.stream].append(index)
    return {index: after for ring in by_stream.values() for index, after in pairwise([*ring, ring[0]])}


def _no_luck(index: int) -> v.Luck:
    sums = dict.fromkeys(("outcome", "crit", "landing", "choice", "hit_roll", "tick_roll", "resist"), v.NONE)
    return v.Luck(**sums, next_on_stream=index, first_proc=0, end_proc=0)


def _noted_outcome(proc: v.Proc) -> int:
    """The outcome that stands for a proc's trigger, or 0 if the proc is not worth a term of its own.

    The sum of its ability's crits covers a proc that follows every crit, unless its worth varies as an aura's does.
    """
    if proc.chance >= v.CERTAIN:
        return v.CRIT if proc.on == v.CRIT and proc.action == v.APPLY_AURA else 0
    return next((flag for flag in (v.USED, v.LANDED, v.CRIT) if proc.on & flag), 0)
