"""What the pet's and the hunter's priority lists have in common."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.pet_rows import Spell
from ..game.schema import Priority
from ..game.stat_chain import ONE, Stat
from ..inputs.errors import ScenarioError
from ..inputs.fields import to_ms
from ..inputs.notes import Kind, Notes
from ..timeline.builder import Phase, PlanBuilder
from .conditions import Requirement, line_requirements
from .inputs import Inputs


class Line(NamedTuple):
    """A line of a priority list."""

    spell: Spell
    requirements: Sequence[Requirement] = ()
    at_ms: Sequence[int] = ()  # If there are any, it is used once for each of these times.
    refreshes: bool = False  # Whether it is cast even while its own DoT or aura is up.
    wait_ms: int = 0  # The lines below wait while its cooldown has less than this to run.


class ListedTimes(NamedTuple):
    """What holds a line to its listed times."""

    is_due: Stat
    procs: list[v.Proc]  # For its ability to carry.


def read_line(inputs: Inputs, notes: Notes, spell: Spell, written: Priority, list_key: str, number: int) -> Line:
    """A line as the scenario has it, for the spell that it names."""
    if written.wait_s and spell.kind != "owner_ability":
        raise ScenarioError(f"{list_key}.{number}.wait_s", "is only for the hunter's list; remove it.")
    at_ms = [to_ms(at_s) for at_s in written.at_s]
    if any(each > inputs.longest_ms for each in at_ms):
        notes.add(Kind.UNUSED, f"{list_key}.{number}.at_s has a time after the fight has ended.")
    return Line(
        spell=spell,
        requirements=line_requirements(written, list_key, number, inputs.scenario.target.count),
        at_ms=at_ms,
        refreshes=written.refresh,
        wait_ms=to_ms(written.wait_s),
    )


def add_listed_times(plan: PlanBuilder, line: Line) -> ListedTimes:
    """Each listed time adds one to a count of the uses that are due, and each use takes one off."""
    if not line.at_ms:
        return ListedTimes(is_due=ONE, procs=[])
    due = plan.variable(0, "")
    adding = plan.proc(v.ADD_TO_STAT, plan.row(due), cap=plan.constant(len(line.at_ms)))
    for at_ms in line.at_ms:
        plan.schedule(at_ms, [adding])
    return ListedTimes(is_due=due, procs=[adding._replace(amount=-1)])


class Prepared(NamedTuple):
    """An ability that is ready to be added to the plan."""

    spell: Spell
    row: v.Ability
    procs: list[v.Proc]
    cast_ms: Stat | None = None
    is_shown: bool = True  # Otherwise it only begins a cast, which results count when it ends.


def with_cooldown(plan: PlanBuilder, usage: v.Usage, cooldown_s: Stat) -> v.Usage:
    """A usage with its cooldown. One that auras change is read as the ability is used, and then runs its course."""
    usage = usage._replace(cooldown_ms=min(to_ms(max(cooldown_s.value, 0)), v.NEVER_MS))
    if not cooldown_s.varies:
        return usage
    return usage._replace(varying_cooldown=plan.row(Stat(0.5).plus(cooldown_s, 1000)))  # The kernel rounds down.


def gcd_row(plan: PlanBuilder, gcd_s: float, cast_ms: Stat | None) -> int:
    """The stat for how long an ability keeps its user busy, or NONE. Nothing else is begun during a cast."""
    gcd_ms = Stat(to_ms(gcd_s))
    if cast_ms:
        gcd_ms.then(v.AT_LEAST, cast_ms)
    return plan.row(gcd_ms) if gcd_ms.value else v.NONE


def add_side_by_side(
    plan: PlanBuilder, abilities: Sequence[Prepared], can_cast: Stat, add: Callable[[Prepared], int]
) -> int:
    """Adds a list's abilities with `add`, and a timer for each cast time. Returns the index of the first.

    A rotation's abilities must stand side by side. Preparing one may add others to the plan, so all are prepared first.
    """
    first = plan.next_ability
    for ability in abilities:
        if ability.cast_ms:
            timer = plan.timer(Phase.SWINGS, plan.next_ability, ability.cast_ms, can_cast, rescales=False)
            ability = ability._replace(row=ability.row._replace(usage=ability.row.usage._replace(cast_timer=timer)))
        add(ability)
    return first
