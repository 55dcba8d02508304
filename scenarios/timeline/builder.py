"""Collects the rows of the timeline kernel's vocabulary, and links them into a plan."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.stat_chain import ONE, Stat
from ..inputs.names import stream
from .constant_folding import StatRows
from .limits import check_capacity, count_events
from .plan import Labels, Packed, Tables
from .rows import CARRIER

_SAMPLE_WIDTHS_S = (1, 2, 4, 10, 20, 30, 60, 120, 240, 360)
_HIGHEST_COUNT = 2**24  # Every count up to here is exact as a 32-bit float.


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


class _UnlinkedAbility(NamedTuple):
    row: v.Ability
    procs: list[v.Proc]
    shields: Sequence[int]


class PlanBuilder(StatRows):
    """A plan in the making. A method that adds a row returns the row's index.

    Keyword arguments are the fields of that row, which `kernels.vocabulary` explains.

    Attributes
    ----------
    opening : list of Proc
        Procs that set the scene before the pull.
    labels : Labels
        The names of the rows that results show.
    """

    def __init__(self) -> None:
        super().__init__()
        self.labels = Labels(abilities={}, auras={}, owner_rows=set(), tick_rows=set(), summoning=[], counters=[])
        self.opening: list[v.Proc] = []
        self._auras: list[v.Aura] = []
        self._abilities: list[_UnlinkedAbility] = []
        self._timers: list[v.Timer] = []
        self._rotations: list[v.Rotation] = []
        self._pools: list[v.Pool] = []
        self._schedule: list[tuple[int, v.Proc]] = []
        self._clocks: list[tuple[Phase, v.Clock]] = [(Phase.EXPIRY, v.Clock(kind=v.EXPIRY, subject=0))]
        self._cooldowns: dict[str, int] = {}
        self._counters: dict[str, int] = {}

    # Auras, pools and cooldowns.

    def aura(self, stacks: Stat, max_stacks: int = 1, is_shield: bool = False) -> int:
        """Adds an aura whose stacks are kept in the variable `stacks`."""
        is_up = v.NONE
        if max_stacks == 1:
            stacks.is_up = stacks
        else:
            stacks.is_up = self.variable(min(stacks.value, 1), "")
            stacks.is_up.follows = Stat(0).then(v.STEP, stacks, 1)
            is_up = self.row(stacks.is_up)
        row = v.Aura(stacks=self.row(stacks), is_up=is_up, max_stacks=max_stacks, ends_with=v.NONE, is_shield=is_shield)
        self._auras.append(row)
        return len(self._auras) - 1

    def end_together(self, aura: int, parent: int) -> None:
        """Makes an aura expire when another does."""
        self._auras[aura] = self._auras[aura]._replace(ends_with=parent)

    def set_max_stacks(self, aura: int, max_stacks: float) -> None:
        self._auras[aura] = self._auras[aura]._replace(max_stacks=max_stacks)

    def pool(self, row: v.Pool) -> int:
        self._pools.append(row)
        return len(self._pools) - 1

    def cooldown(self, name: str) -> int:
        """The cooldown of this name, which is added if it is new."""
        return self._cooldowns.setdefault(name, len(self._cooldowns))

    # Procs and abilities.

    def proc(
        self,
        action: int,
        subject: int,
        *,
        on: int = v.USED,
        unless: int = 0,
        needs: Stat = ONE,
        amount: float = 1,
        source: Stat = ONE,
        cap: int = v.ONE,
        stacks: float = 1,
        duration_ms: int = v.NEVER_MS,
    ) -> v.Proc:
        """A proc that is certain to go off. It joins the plan with an ability, the schedule or the opening."""
        return v.Proc(
            on=on,
            unless=unless,
            chance=v.CERTAIN,
            purpose=0,
            needs=self.row(needs),
            action=action,
            subject=subject,
            amount=amount,
            source=self.row(source),
            cap=cap,
            stacks=stacks,
            duration_ms=duration_ms,
        )

    def counting(self, name: str) -> v.Proc:
        """A proc that adds one to the counter of this name, which is added if it is new."""
        if name not in self._counters:
            self._counters[name] = self.row(self.variable(0, name))
            self.labels.counters.append(name)
        return self.proc(v.ADD_TO_STAT, self._counters[name], cap=self.constant(_HIGHEST_COUNT))

    def only_while(self, condition: Stat, procs: Iterable[v.Proc]) -> list[v.Proc]:
        """The same procs, acting only while a stat is above 0."""
        return [proc._replace(needs=self.row(condition)) for proc in procs]

    def schedule(self, at_ms: int, procs: Iterable[v.Proc]) -> None:
        """Sets procs off at a fixed time. Those of one instant act in the order in which they were scheduled."""
        self._schedule += [(at_ms, proc) for proc in procs]

    @property
    def next_ability(self) -> int:
        """The index that the next ability to be added will get."""
        return len(self._abilities)

    def ability(self, row: v.Ability, procs: Iterable[v.Proc], shields: Sequence[int] = (), label: str = "") -> int:
        """Adds an ability, with the procs that it carries and the shields that absorb it, and a clock for its DoT."""
        index = self.next_ability
        if row.dot.ticks:
            row = row._replace(dot=row.dot._replace(clock=self._clock(Phase.TICKS, v.TICK, index)))
        if row.dot.aura != v.NONE:
            self._auras[row.dot.aura] = self._auras[row.dot.aura]._replace(is_dot=True)
        self._abilities.append(_UnlinkedAbility(row, list(procs), shields))
        if label:
            self.labels.abilities[index] = label
        return index

    def carrier(self, procs: Iterable[v.Proc], rolls_by: str = "") -> int:
        """Adds an ability that only sets procs off. Without a name to roll by, it draws no rolls."""
        return self.ability(CARRIER._replace(targets=1 if rolls_by else 0, stream=stream(rolls_by)), procs)

    # Timers and rotations.

    def _clock(self, phase: Phase, kind: int, subject: int) -> int:
        """Adds a clock under a provisional number: `finish` puts the clocks in the order of their phases."""
        self._clocks.append((phase, v.Clock(kind=kind, subject=subject)))
        return len(self._clocks) - 1

    def timer(
        self,
        phase: Phase,
        ability: int,
        interval_ms: Stat,
        active: Stat = ONE,
        *,
        repeats: bool = False,
        rescales: bool = True,
        irregular: bool = False,
        start_ms: int = v.NEVER_MS,
        start_ppm: int = 0,
        start_grid_ms: int = 1,
        start_health: float = 0,
    ) -> int:
        """Adds a timer that uses an ability when it runs out."""
        row = v.Timer(
            clock=self._clock(phase, v.TIMER, len(self._timers)),
            ability=ability,
            interval=self.row(interval_ms),
            active=self.row(active),
            repeats=repeats,
            rescales=rescales,
            irregular=irregular,
            start_ms=start_ms,
            start_ppm=start_ppm,
            start_grid_ms=start_grid_ms,
            start_health=start_health,
            prompts=v.NONE,
        )
        self._timers.append(row)
        return len(self._timers) - 1

    def set_timer_ability(self, timer: int, ability: int) -> None:
        """Completes a timer that had to be added before its ability, because that ability's procs start it."""
        self._timers[timer] = self._timers[timer]._replace(ability=ability)

    def every(self, interval_ms: int, procs: Iterable[v.Proc], start_ms: int) -> int:
        """Adds a timer that sets procs off again and again."""
        return self.timer(Phase.WORLD, self.carrier(procs), Stat(interval_ms), repeats=True, start_ms=start_ms)

    def rotation(
        self,
        phase: Phase,
        first_ability: int,
        pool: int,
        *,
        stream: int = 0,
        at_random: bool = False,
        poll_ms: int = 0,
        swing_timer: int = v.NONE,
        counts_starving: bool = False,
    ) -> int:
        """Adds a rotation that chooses among all the abilities added since `first_ability`."""
        row = v.Rotation(
            clock=self._clock(phase, v.DECISION, len(self._rotations)),
            first_ability=first_ability,
            end_ability=self.next_ability,
            pool=pool,
            stream=stream,
            at_random=at_random,
            poll_ms=poll_ms,
            swing_timer=swing_timer,
            counts_starving=counts_starving,
        )
        self._rotations.append(row)
        return len(self._rotations) - 1

    def decide_after(self, timer: int, rotation: int) -> None:
        """Makes a rotation decide each time that a timer runs out."""
        self._timers[timer] = self._timers[timer]._replace(prompts=self._rotations[rotation].clock)

    # Linking.

    def finish(
        self,
        *,
        shortest_ms: int,
        longest_ms: int,
        whole_numbers: bool,
        least_armor_factor: float,
        events: Phase,
        target_health: float = 0,
        burst_window_ms: int = 0,
        keeps_counts: bool = False,
    ) -> Packed:
        """Links the rows into a plan. `events` is the phase in which scheduled procs act.

        Raises ScenarioError if the kernel cannot hold the plan.
        """
        if self._schedule:
            self._clock(events, v.SCHEDULE, 0)
        self._clock(Phase.SAMPLE, v.SAMPLE, 0)
        tables = self._tables()
        first_counter = len(tables["dependents"])
        tables["dependents"] += self._counters.values()
        check_capacity(tables)
        sample_s = next(width for width in _SAMPLE_WIDTHS_S if 1000 * width * v.MAX_SAMPLES >= longest_ms)
        settings = v.Settings(
            shortest_ms=shortest_ms,
            longest_ms=longest_ms,
            sample_ms=1000 * sample_s,
            whole_numbers=whole_numbers,
            least_armor_factor=least_armor_factor,
            opening_procs=len(self.opening),
            stats=len(tables["stats"]),
            auras=len(tables["auras"]),
            abilities=len(tables["abilities"]),
            timers=len(tables["timers"]),
            rotations=len(tables["rotations"]),
            pools=len(tables["pools"]),
            clocks=len(tables["clocks"]),
            schedule=len(tables["schedule"]),
            target_health=target_health,
            burst_window_ms=burst_window_ms,
            keeps_counts=keeps_counts,
            first_counter=first_counter,
            end_counter=len(tables["dependents"]),
        )
        return Packed(settings=settings, tables=tables, events=count_events(tables, longest_ms))

    def _tables(self) -> Tables:
        order = sorted(range(len(self._clocks)), key=lambda clock: self._clocks[clock][0])
        final = {provisional: clock for clock, provisional in enumerate(order)} | {v.NONE: v.NONE}
        tables = Tables(
            auras=list(self._auras),
            pools=list(self._pools),
            clocks=[self._clocks[provisional][1] for provisional in order],
            timers=[row._replace(clock=final[row.clock], prompts=final[row.prompts]) for row in self._timers],
            rotations=[row._replace(clock=final[row.clock]) for row in self._rotations],
            dependents=[],
            procs=list(self.opening),
            abilities=[],
            schedule=[],
            stats=[],
            terms=[],
        )
        self._link_abilities(tables, final)
        self._link_schedule(tables)
        self._link_stats(tables, _watched_stats(tables))
        return tables

    def _link_abilities(self, tables: Tables, final_clocks: dict[int, int]) -> None:
        procs, dependents = tables["procs"], tables["dependents"]
        for row, own_procs, shields in self._abilities:
            linked = row._replace(
                is_random=_is_random(row, own_procs),
                first_proc=len(procs),
                end_proc=len(procs) + len(own_procs),
                first_shield=len(dependents),
                end_shield=len(dependents) + len(shields),
                dot=row.dot._replace(clock=final_clocks[row.dot.clock]) if row.dot.ticks else row.dot,
            )
            tables["abilities"].append(linked)
            procs += own_procs
            dependents += shields

    def _link_schedule(self, tables: Tables) -> None:
        """A proc that is scheduled many times is stored once."""
        places: dict[v.Proc, int] = {}
        for at_ms, proc in sorted(self._schedule, key=lambda event: event[0]):
            place = places.setdefault(proc, len(tables["procs"]) + len(places))
            tables["schedule"].append(v.Scheduled(at_ms=at_ms, proc=place))
        tables["procs"] += places


def _is_random(row: v.Ability, procs: Iterable[v.Proc]) -> bool:
    """Whether any roll could change what an ability does."""
    table = row.table
    chances = (table.miss, table.dodge, table.parry, table.block, table.glance, table.crit)
    return (
        row.hit.low != row.hit.high
        or row.dot.damage.low != row.dot.damage.high
        or row.resist.applies
        or any(stat != v.ZERO for stat in chances)
        or any(proc.chance < v.CERTAIN for proc in procs)
    )


def _watched_stats(tables: Tables) -> Iterator[tuple[int, list[int]]]:
    """Each clock, with the stats that its due time rests on."""
    for timer in tables["timers"]:
        yield timer.clock, [timer.interval, timer.active]
    for rotation in tables["rotations"]:
        stats = [] if rotation.pool == v.NONE else [tables["pools"][rotation.pool].present]
        for row in tables["abilities"][rotation.first_ability : rotation.end_ability]:
            stats += [row.usage.cost, row.usage.needs]
        yield rotation.clock, stats
