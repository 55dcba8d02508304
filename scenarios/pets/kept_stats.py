"""Stats that keep the value which another had at some moment, as a DoT keeps the attack power of its cast."""

from ...kernels import vocabulary as v
from ..game.stat_chain import Stat
from ..timeline.builder import PlanBuilder


def add_kept(plan: PlanBuilder, taking: list[v.Proc], stat: Stat, label: str = "") -> Stat:
    """Adds a variable that keeps a stat's value, and to `taking` the proc by which it takes that value."""
    if not stat.varies:
        return stat
    kept = plan.variable(stat.value, label or stat.label)
    kept.follows = stat
    taking.append(plan.proc(v.SET_STAT, plan.row(kept), source=stat))
    return kept


def add_reread(plan: PlanBuilder, every_ms: int, stat: Stat) -> Stat:
    """Adds a variable that takes a stat's value only every so often."""
    taking: list[v.Proc] = []
    kept = add_kept(plan, taking, stat)
    plan.every(every_ms, taking, start_ms=0)
    return kept
