"""Packing: collects the rows of the timeline kernel's vocabulary, and links them into a plan."""

import math
import zlib
from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from typing import Any, NamedTuple

from ...kernels import vocabulary as v
from ..game.stat_chain import ONE, Stat
from .constant_folding import StatRows
from .limits import check_capacity, count_events

NO_DAMAGE = v.Damage(v.ZERO, v.ZERO, v.ZERO, v.ONE, v.ONE, v.NONE)
NO_TABLE = v.Table(v.NO_ATTACK, v.ZERO, v.ZERO, v.ZERO, v.ZERO, v.ZERO, v.ZERO, 1, 1, 0, False)
NO_RESIST = v.Resist(False, 0, 0, 0, 0)
NO_DOT = v.Dot(0, 0, v.NONE, False, NO_DAMAGE)
NO_USAGE = v.Usage(v.ZERO, 0, math.inf, 0, 0, 0, 0, v.NONE, v.ONE, False, v.NONE)
CARRIER = v.Ability(0, 1, True, False, False, v.NONE, 1, 0, 0, 0, 0, NO_USAGE, NO_TABLE, NO_DAMAGE, NO_RESIST, NO_DOT)

_SAMPLE_WIDTHS_S = (1, 2, 4, 10, 20, 30, 60, 120, 240, 360)


class Phase(IntEnum):
    """The order of events within one instant."""

    EXPIRY = auto()
    EVENTS = auto()
    WORLD = auto()
    COMMANDS = auto()
    TICKS = auto()
    SWINGS = auto()
    AUTOCAST = auto()
    LATE_EVENTS = auto()
    LATE_COMMANDS = auto()
    SAMPLE = auto()


class Packed(NamedTuple):
    settings: v.Settings
    tables: dict[str, list[Any]]
    events: int  # Roughly the most that one timeline holds.

    def unsampled(self) -> "Packed":
        """Without its last clock, whose steps serve only to draw DPS over time."""
        return self._replace(settings=self.settings._replace(clocks=self.settings.clocks - 1))


def stream(name: str) -> int:
    """A stable 31-bit id, so that a spell rolls alike whatever else a scenario holds."""
    return zlib.crc32(name.encode(errors="replace")) >> 1


def chance(percent: float) -> int:
    return round(percent / 100 * v.CERTAIN)


def _is_random(row: v.Ability, procs: Iterable[v.Proc]) -> bool:
    chances = row.table[1:7]
    ranges = row.hit.low != row.hit.high or row.dot.damage.low != row.dot.damage.high
    return (
        ranges
        or row.resist.applies
        or any(stat != v.ZERO for stat in chances)
        or any(proc.chance < v.CERTAIN for proc in procs)
    )


class Draft(StatRows):
    """A plan in the making. Methods that add a row give its index."""

    def __init__(self) -> None:
        super().__init__()
        self.auras: list[v.Aura] = []
        self.abilities: list[v.Ability] = []
        self.timers: list[v.Timer] = []
        self.rotations: list[v.Rotation] = []
        self.pools: list[v.Pool] = []
        self.opening: list[v.Proc] = []
        self.schedule: list[tuple[int, v.Proc]] = []
        self._procs: list[list[v.Proc]] = []  # These two are by ability.
        self._shields: list[Sequence[int]] = []
        self._clocks: list[tuple[Phase, v.Clock]] = [(Phase.EXPIRY, v.Clock(v.EXPIRY, 0))]
        self._cooldowns: dict[str, int] = {}

    def cooldown(self, name: str) -> int:
        return self._cooldowns.setdefault(name, len(self._cooldowns))

    def aura(self, stacks: Stat, max_stacks: int = 1, is_shield: bool = False) -> int:
        stacks.is_up = stacks if max_stacks == 1 else self.variable(min(stacks.value, 1), "")
        if max_stacks > 1:
            stacks.is_up.follows = Stat(0).then(v.STEP, stacks, 1)
        is_up = self.row(stacks.is_up) if max_stacks > 1 else v.NONE
        self.auras.append(v.Aura(self.row(stacks), is_up, max_stacks, v.NONE, is_shield))
        return len(self.auras) - 1

    def proc(self, action: int, subject: int, *, needs: Stat = ONE, source: Stat = ONE, **fields: Any) -> v.Proc:
        plain = v.Proc(
            v.USED, 0, v.CERTAIN, 0, self.row(needs), action, subject, 1, self.row(source), v.ONE, 1, v.NEVER_MS
        )
        return plain._replace(**fields) if fields else plain

    def ability(self, row: v.Ability, procs: Iterable[v.Proc], shields: Sequence[int] = ()) -> int:
        self.abilities.append(row)
        self._procs.append(list(procs))
        self._shields.append(shields)
        return len(self.abilities) - 1

    def clock(self, phase: Phase, kind: int, index: int) -> int:
        """A provisional number: `finish` puts the clocks in order."""
        self._clocks.append((phase, v.Clock(kind, index)))
        return len(self._clocks) - 1

    def timer(self, phase: Phase, ability: int, interval_ms: Stat, active: Stat = ONE, **fields: Any) -> int:
        clock = self.clock(phase, v.TIMER, len(self.timers))
        plain = v.Timer(
            clock, ability, self.row(interval_ms), self.row(active), False, True, False, v.NEVER_MS, 0, 1, v.NONE
        )
        self.timers.append(plain._replace(**fields))
        return len(self.timers) - 1

    def rotation(self, phase: Phase, first_ability: int, pool: int, **fields: Any) -> int:
        """Takes the abilities added since `first_ability`, and gives its clock."""
        clock = self.clock(phase, v.DECISION, len(self.rotations))
        plain = v.Rotation(clock, first_ability, len(self.abilities), pool, 0, False, 0, v.NONE, False)
        self.rotations.append(plain._replace(**fields))
        return clock

    def carrier(self, procs: Iterable[v.Proc], name: str = "") -> int:
        """An ability that only sets procs off. Without a name to roll by, it draws no rolls."""
        return self.ability(CARRIER._replace(targets=int(bool(name)), stream=stream(name)), procs)

    def every(self, interval_ms: int, procs: Iterable[v.Proc], start_ms: int) -> int:
        return self.timer(Phase.WORLD, self.carrier(procs), Stat(interval_ms), repeats=True, start_ms=start_ms)

    def finish(self, shortest_ms: int, longest_ms: int, whole: bool, least_armor: float, events: Phase) -> Packed:
        if self.schedule:
            self.clock(events, v.SCHEDULE, 0)
        self.clock(Phase.SAMPLE, v.SAMPLE, 0)
        clocks = self._order_clocks()
        tables: dict[str, list[Any]] = {"auras": self.auras, "pools": self.pools, "clocks": clocks}
        tables |= {"timers": self.timers, "rotations": self.rotations, "dependents": []}
        tables |= self._linked_procs(tables["dependents"]) | self._linked_stats(tables["dependents"], self._watched())
        check_capacity(tables)
        sample_ms = 1000 * next(width for width in _SAMPLE_WIDTHS_S if 1000 * width * v.MAX_SAMPLES >= longest_ms)
        counts = (len(tables[name]) for name in v.Settings._fields[6:])
        settings = v.Settings(shortest_ms, longest_ms, sample_ms, whole, least_armor, len(self.opening), *counts)
        return Packed(settings, tables, count_events(tables, longest_ms))

    def _order_clocks(self) -> list[v.Clock]:
        order = sorted(range(len(self._clocks)), key=lambda clock: self._clocks[clock][0])
        final = {provisional: clock for clock, provisional in enumerate(order)} | {v.NONE: v.NONE}
        self.timers = [row._replace(clock=final[row.clock], prompts=final[row.prompts]) for row in self.timers]
        self.rotations = [row._replace(clock=final[row.clock]) for row in self.rotations]
        for index, row in enumerate(self.abilities):
            if row.dot.ticks:
                self.abilities[index] = row._replace(dot=row.dot._replace(clock=final[row.dot.clock]))
        return [self._clocks[provisional][1] for provisional in order]

    def _linked_procs(self, dependents: list[int]) -> dict[str, list[Any]]:
        procs, abilities, schedule = list(self.opening), [], []
        for row, own, shields in zip(self.abilities, self._procs, self._shields, strict=True):
            abilities.append(
                row._replace(
                    is_random=_is_random(row, own),
                    first_proc=len(procs),
                    end_proc=len(procs) + len(own),
                    first_shield=len(dependents),
                    end_shield=len(dependents) + len(shields),
                )
            )
            procs += own
            dependents += shields
        places: dict[v.Proc, int] = {}
        for at_ms, proc in sorted(self.schedule, key=lambda event: event[0]):
            schedule.append(v.Scheduled(at_ms, places.setdefault(proc, len(procs) + len(places))))
        return {"procs": procs + list(places), "abilities": abilities, "schedule": schedule}

    def _watched(self) -> Iterable[tuple[int, list[int]]]:
        """Each clock with the stats that its due time rests on."""
        for timer in self.timers:
            yield timer.clock, [timer.interval, timer.active]
        for rotation in self.rotations:
            usages = [row.usage for row in self.abilities[rotation.first_ability : rotation.end_ability]]
            present = [] if rotation.pool == v.NONE else [self.pools[rotation.pool].present]
            yield rotation.clock, [*present, *(row for usage in usages for row in (usage.cost, usage.needs))]
