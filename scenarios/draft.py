"""Packing: collects the rows of the kernel's vocabulary, and folds away all that is constant."""

import math
import zlib
from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from typing import Any, NamedTuple

from ..kernels import vocabulary as v
from .errors import ScenarioError
from .sheet import ONE, ZERO, Stat, apply

NO_DAMAGE = v.Damage(v.ZERO, v.ZERO, v.ZERO, v.ONE, v.ONE, v.NONE)
NO_TABLE = v.Table(v.NO_ATTACK, v.ZERO, v.ZERO, v.ZERO, v.ZERO, v.ZERO, v.ZERO, 1, 1, 0, False)
NO_RESIST = v.Resist(False, 0, 0, 0, 0)
NO_DOT = v.Dot(0, 0, v.NONE, False, NO_DAMAGE)
NO_USAGE = v.Usage(v.ZERO, 0, math.inf, 0, 0, 0, 0, v.NONE, v.ONE, False, v.NONE)
CARRIER = v.Ability(0, 1, True, False, False, v.NONE, 1, 0, 0, 0, 0, NO_USAGE, NO_TABLE, NO_DAMAGE, NO_RESIST, NO_DOT)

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
_SAMPLE_WIDTHS_S = (1, 2, 4, 10, 20, 30, 60, 120, 240, 360)
_SCALING = (v.SCALE, v.MULTIPLY, v.HASTEN)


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


class Draft:
    """A plan in the making. Methods that add a row give its index."""

    def __init__(self) -> None:
        self.auras: list[v.Aura] = []
        self.abilities: list[v.Ability] = []
        self.timers: list[v.Timer] = []
        self.rotations: list[v.Rotation] = []
        self.pools: list[v.Pool] = []
        self.opening: list[v.Proc] = []
        self.schedule: list[tuple[int, v.Proc]] = []
        self._procs: list[list[v.Proc]] = []  # By ability, as are:
        self._shields: list[Sequence[int]] = []
        self._clocks: list[tuple[Phase, v.Clock]] = [(Phase.EXPIRY, v.Clock(v.EXPIRY, 0))]
        self._stats: list[tuple[float, tuple[v.Term, ...]]] = [(0, ()), (1, ())]
        self._shared = {definition: row for row, definition in enumerate(self._stats)}
        self._stats.append((0, ()))  # LAST_DAMAGE, which no other stat may share.
        self._cooldowns: dict[str, int] = {}
        self._rows: dict[Stat, int] = {ZERO: v.ZERO, ONE: v.ONE}
        self._behind: list[frozenset[int]] = [frozenset()] * 3  # The variables behind each stat.

    def variable(self, initial: float, label: str) -> Stat:
        stat = Stat(initial, label, varies=True)
        self._rows[stat] = len(self._stats)
        self._behind.append(frozenset({len(self._stats)}))
        self._stats.append((initial, ()))
        return stat

    def row(self, stat: Stat) -> int:
        """The stat's place in the kernel. It must not be added to afterwards."""
        if stat not in self._rows:
            base, terms = self._folded(stat) if stat.varies else (stat.value, ())
            is_copy = len(terms) == 1 and (base, terms[0].operation, terms[0].amount) in (
                (0, v.ADD, 1),
                (1, v.MULTIPLY, 1),
            )
            self._rows[stat] = terms[0].source if is_copy else self._defined(base, terms)
        return self._rows[stat]

    def constant(self, value: float) -> int:
        return self._defined(value, ())

    def _defined(self, base: float, terms: tuple[v.Term, ...]) -> int:
        row = self._shared.setdefault((base, terms), len(self._stats))
        if row == len(self._stats):
            self._stats.append((base, terms))
            self._behind.append(frozenset().union(*(self._behind[term.source] for term in terms)))
        return row

    def _folded(self, stat: Stat) -> tuple[float, tuple[v.Term, ...]]:
        """Moves each constant line into the base, or into the constant before it, where order allows."""
        base, terms = stat.base, list[v.Term]()
        for operation, source, amount, _, _ in stat.lines:
            alike = _SCALING if operation in _SCALING else (v.ADD,) if operation == v.ADD else ()
            if source.varies:
                terms.append(v.Term(operation, self.row(source), amount))
            elif all(term.operation in alike for term in terms):
                base = apply(base, operation, amount, source.value)
            elif operation in _SCALING or operation in (v.ADD, v.STEP):
                merged = v.MULTIPLY if operation in _SCALING else v.ADD
                neutral = float(merged == v.MULTIPLY)
                before = terms.pop().amount if terms[-1][:2] == (merged, v.ONE) else neutral
                if (after := apply(before, operation, amount, source.value)) != neutral:
                    terms.append(v.Term(merged, v.ONE, after))
            else:
                terms.append(v.Term(operation, v.ONE, amount * source.value))
        return base, tuple(terms)

    def cooldown(self, name: str) -> int:
        return self._cooldowns.setdefault(name, len(self._cooldowns))

    def aura(self, stacks: Stat, max_stacks: int = 1, is_shield: bool = False) -> int:
        stacks.is_up = stacks if max_stacks == 1 else self.variable(0, "")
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
        tables |= self._linked_procs(tables["dependents"]) | self._linked_stats(tables["dependents"])
        for name, capacity in _CAPACITY.items():
            if len(tables[name]) > capacity:
                problem = f"needs {len(tables[name])} {name}, and the kernel holds {capacity}"
                raise ScenarioError("", f"{problem}; use fewer timed auras, abilities or pets.")
        sample_ms = 1000 * next(width for width in _SAMPLE_WIDTHS_S if 1000 * width * v.MAX_SAMPLES >= longest_ms)
        counts = (len(tables[name]) for name in v.Settings._fields[6:])
        settings = v.Settings(shortest_ms, longest_ms, sample_ms, whole, least_armor, len(self.opening), *counts)
        return Packed(settings, tables, self._events(longest_ms))

    def _events(self, length_ms: int) -> int:
        """Refuses a fight so dense that it would seem to hang."""
        values = self._extreme_values()
        per_ms = sum(1 / max(min(each[timer.interval] for each in values), 1) for timer in self.timers if timer.repeats)
        per_ms += sum(row.targets / row.dot.interval_ms for row in self.abilities if row.dot.ticks)
        for rotation in self.rotations:
            for row in self.abilities[rotation.first_ability : rotation.end_ability]:
                usage, gap_ms = row.usage, max(row.usage.cooldown_ms, 1.0)
                if usage.gcd != v.NONE:
                    gap_ms = max(gap_ms, min(each[usage.gcd] for each in values))
                if rotation.pool != v.NONE and (pool := self.pools[rotation.pool]):
                    gap_ms = max(gap_ms, pool.interval_ms * values[0][usage.cost] / (pool.gain or 1e-9))
                per_ms += max(row.targets, 1) / gap_ms
        events = round(per_ms * length_ms) + len(self.schedule) + v.MAX_SAMPLES
        if events > MOST_EVENTS:
            problem = f"would take about {events:,} events a fight, and the limit is {MOST_EVENTS:,}"
            raise ScenarioError("", f"{problem}; shorten the fight, or slow its fastest swing, cast or tick.")
        return events

    def _extreme_values(self) -> list[list[float]]:
        """Every stat with no timed aura up, and with all of them at full stacks."""
        extremes = []
        for stacks in (
            {},
            {aura.is_up: 1.0 for aura in self.auras} | {aura.stacks: aura.max_stacks for aura in self.auras},
        ):
            values: list[float] = []
            for row, (value, terms) in enumerate(self._stats):
                for operation, source, amount in terms:
                    value = apply(value, operation, amount, values[source])
                values.append(stacks.get(row, value))
            extremes.append(values)
        if not all(abs(value) < LARGEST_STAT for values in extremes for value in values):
            raise ScenarioError("", f"multiplies a stat to more than {LARGEST_STAT:g}; lower its bonuses.")
        return extremes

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

    def _linked_stats(self, dependents: list[int]) -> dict[str, list[Any]]:
        followers: dict[int, list[int]] = {}
        for row, variables in enumerate(self._behind):
            for variable in variables - {row}:
                followers.setdefault(variable, []).append(row)
        watchers: dict[int, list[int]] = {}
        for clock, rows in self._watched():
            for variable in frozenset().union(*(self._behind[row] for row in rows)):
                watchers.setdefault(variable, []).append(clock)
        stats, terms = [], list[v.Term]()
        for row, (base, own) in enumerate(self._stats):
            first = len(dependents)
            dependents += followers.get(row, ())
            middle = len(dependents)
            dependents += watchers.get(row, ())
            stats.append(v.Stat(base, len(terms), len(terms) + len(own), first, middle, middle, len(dependents)))
            terms += own
        return {"stats": stats, "terms": terms}

    def _watched(self) -> Iterable[tuple[int, list[int]]]:
        """Each clock with the stats that its due time rests on."""
        for timer in self.timers:
            yield timer.clock, [timer.interval, timer.active]
        for rotation in self.rotations:
            usages = [row.usage for row in self.abilities[rotation.first_ability : rotation.end_ability]]
            present = [] if rotation.pool == v.NONE else [self.pools[rotation.pool].present]
            yield rotation.clock, [*present, *(row for usage in usages for row in (usage.cost, usage.needs))]
