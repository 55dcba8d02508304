"""Chooses the sums of luck that the kernel keeps for a plan: one for each kind of roll that may move damage."""

from collections import Counter
from typing import NamedTuple

from ...kernels import vocabulary as v
from .plan import Tables

_NO_LUCK = v.Luck(
    outcome=v.NONE, crit=v.NONE, hit_roll=v.NONE, tick_roll=v.NONE, resist=v.NONE, first_proc=0, end_proc=0
)


class LuckPlan(NamedTuple):
    """The rows that tell the kernel which sum each roll goes to."""

    sums: int  # How many there are.
    abilities: list[v.Luck]
    procs: list[v.ProcLuck]


def plan_luck(tables: Tables) -> LuckPlan:
    """Numbers the sums of a plan.

    A roll that two abilities share is known by the time that the second uses it, so its sum need not have a mean
    of zero. Such abilities get none.
    """
    sums: dict[tuple[object, int], int] = {("length", 0): v.LENGTH_LUCK}

    def sum_for(kind: object, subject: int, wanted: bool = True) -> int:
        return sums.setdefault((kind, subject), len(sums)) if wanted else v.NONE

    users = _stream_users(tables)
    fresh = {index: row for index, row in enumerate(tables["abilities"]) if _rolls(row) and users[row.stream] == 1}
    for index, row in fresh.items():  # These explain the most, so they come first, where a short run keeps them.
        sum_for("damage", index, row.has_hit)
    abilities: list[v.Luck] = []
    procs: list[v.ProcLuck] = []
    for index, row in enumerate(tables["abilities"]):
        if index not in fresh:
            abilities.append(_NO_LUCK)
            continue
        first_proc = len(procs)
        own_procs = tables["procs"][row.first_proc : row.end_proc]
        for position, proc in enumerate(own_procs, row.first_proc):
            if on := _noted_outcome(proc):
                procs.append(v.ProcLuck(proc=position, on=on, sum=sum_for(proc.action, proc.subject)))
        luck = v.Luck(
            outcome=sum_for("damage", index, row.has_hit and row.table.kind != v.NO_ATTACK),
            crit=sum_for("crit", index, row.table.crit != v.ZERO),
            hit_roll=sum_for("hit_roll", index, row.has_hit and row.hit.low != row.hit.high),
            tick_roll=sum_for("tick_roll", index, row.dot.damage.low != row.dot.damage.high),
            resist=sum_for("damage", index, row.resist.applies),
            first_proc=first_proc,
            end_proc=len(procs),
        )
        abilities.append(luck)
    return LuckPlan(sums=len(sums), abilities=abilities, procs=procs)


def _rolls(row: v.Ability) -> bool:
    return row.is_random and row.targets > 0


def _stream_users(tables: Tables) -> Counter[int]:
    """How many things draw on each stream of rolls."""
    streams = [row.stream for row in tables["abilities"] if _rolls(row)]
    streams += [rotation.stream for rotation in tables["rotations"] if rotation.at_random]
    return Counter([v.LENGTH_STREAM, *streams])


def _noted_outcome(proc: v.Proc) -> int:
    """The outcome that stands for a proc's trigger, or 0 if the proc is not worth a term of its own.

    The sum of its ability's crits covers a proc that follows every crit, unless its worth varies as an aura's does.
    """
    if proc.chance >= v.CERTAIN:
        return v.CRIT if proc.on == v.CRIT and proc.action == v.APPLY_AURA else 0
    return next((flag for flag in (v.USED, v.LANDED, v.CRIT) if proc.on & flag), 0)
