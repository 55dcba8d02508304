"""A finished plan for the timeline kernel, and the names of its rows."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict, cast

from ...kernels import vocabulary as v


class Tables(TypedDict):
    """The kernel's rows. `kernels.vocabulary` says what each holds."""

    auras: list[v.Aura]
    pools: list[v.Pool]
    clocks: list[v.Clock]
    timers: list[v.Timer]
    rotations: list[v.Rotation]
    dependents: list[int]
    procs: list[v.Proc]
    abilities: list[v.Ability]
    schedule: list[v.Scheduled]
    stats: list[v.Stat]
    terms: list[v.Term]


def by_name(tables: Tables) -> Mapping[str, Sequence[Any]]:
    """The same tables, for code that treats them all alike."""
    return cast(Mapping[str, Sequence[Any]], tables)


class Packed(NamedTuple):
    """All that the kernel needs, as plain values. Equal plans give equal results."""

    settings: v.Settings
    tables: Tables
    events: int  # Roughly the most that one timeline holds.

    def unsampled(self) -> "Packed":
        """The plan without its last clock, whose steps serve only to draw DPS over time."""
        return self._replace(settings=self.settings._replace(clocks=self.settings.clocks - 1))


class SummoningRows(NamedTuple):
    """Where a plan shows how often a short-lived summon came."""

    aura: int = v.NONE  # The schedule applies it for the length of each life.
    begun: str = ""  # Where a proc summons it: the counters of the lives that began,
    ended: str = ""  # and of those that ended. The second is no proc, so results leave it out.


class Labels(NamedTuple):
    """What results call the kernel's rows, by index. Results leave out a row that has no name."""

    abilities: dict[int, str]
    auras: dict[int, str]
    owner_rows: set[int]  # Abilities that are the hunter's.
    tick_rows: set[int]  # Those of them that are ticks.
    summoning: list[SummoningRows]  # One, for a short-lived summon; otherwise none.
    counters: list[str]  # What each of the plan's counters counts.
