"""The timeline kernel's two records: the plan that it reads and the fight that it changes."""

from typing import Annotated

from .. import vocabulary as v
from ..lanes import WIDTH, Floats, Ints, Totals
from ..records import Double
from ..rolls import Rolls


class Plan:
    """A packed scenario. The same for every timeline, so a branch on it is an ordinary `if`."""

    settings: v.Settings
    stats: Annotated[list[v.Stat], v.MAX_STATS]
    terms: Annotated[list[v.Term], v.MAX_TERMS]
    dependents: Annotated[list[int], v.MAX_DEPENDENTS]
    auras: Annotated[list[v.Aura], v.MAX_AURAS]
    procs: Annotated[list[v.Proc], v.MAX_PROCS]
    abilities: Annotated[list[v.Ability], v.MAX_ABILITIES]
    timers: Annotated[list[v.Timer], v.MAX_CLOCKS]
    rotations: Annotated[list[v.Rotation], v.MAX_CLOCKS]
    pools: Annotated[list[v.Pool], v.MAX_POOLS]
    clocks: Annotated[list[v.Clock], v.MAX_CLOCKS]
    schedule: Annotated[list[v.Scheduled], v.MAX_SCHEDULE]
    luck_sums: int  # With none, the next two tables are never read.
    luck: Annotated[list[v.Luck], v.MAX_ABILITIES]
    proc_luck: Annotated[list[v.ProcLuck], v.MAX_PROCS]


class AuraState:
    expiry: Ints  # Stamped with its index.
    absorb_left: Floats
    dot_stacks: Floats  # Its stacks, which here outlast its expiry, as a DoT's last tick comes in that same instant.
    uptime_ms: Ints  # Runs on from block to block, like a Tally.


class AbilityState:
    damage: Totals
    uses: Ints
    rolls: Rolls  # Against the main target,
    rolled_for: Ints  # for the use of this number.
    place: Ints  # Among the usable ones, within a decision.
    ticks: Ints
    tick_damage: Floats
    dot_ends_ms: Ints
    next_tick_ms: Ints  # Of a DoT that stacks, even if that is after its end.
    dot_targets: Ints  # A bit for each target that carries the DoT.


class Tally:
    """Sums over all the timelines that have passed through each lane."""

    tick_damage: Totals
    absorbed: Totals
    casts: Ints
    hits: Ints
    crits: Ints
    glances: Ints
    blocks: Ints
    misses: Ints
    dodges: Ints
    parries: Ints
    ticks: Ints
    dot_uptime_ms: Ints


class Window:
    """Pet damage in one stretch of the fight."""

    damage: Totals  # NaN where the fight ended first.
    summed_damage: Totals  # These two run on from block to block, like a Tally.
    fights: Ints


class PastHit:
    at_ms: int
    dealt_before: Double


class Burst:
    """One timeline's sliding window. Its hits are a ring, of which those from `first_hit` on are in the window."""

    dealt: Double
    best: Double  # Infinite if a window has held more hits than the ring.
    first_hit: int
    end_hit: int
    hits: Annotated[list[PastHit], v.MAX_BURST_HITS]


class TimerState:
    interval_ms: Floats
    fired_ms: Ints
    starts: Ints


class RotationState:
    gcd_ends_ms: Ints
    last_cast_ms: Ints
    casts: Ints
    starving_from_ms: Ints  # The stretch ahead in which only resource is lacking.
    starving_until_ms: Ints


class PoolState:
    amount: Floats
    next_gain_ms: Ints
    was_present: Floats


class LogEntry:
    time_ms: int
    kind: int
    index: int  # Of an ability or aura.
    outcome: int
    target: int
    amount: float  # Damage, or an aura's stacks.
    absorbed: float
    resource: float


class Fight:
    """A block of timelines in progress: a row per quantity, a lane per timeline."""

    seed_low: int
    seed_high: int
    next_scheduled: int
    tracing: bool
    logged: int
    logged_resource: float
    rolls: Rolls  # The last that were drawn, other than those that abilities keep.
    blank_rolls: Rolls  # Never written, so all 0.
    timeline: Ints
    now_ms: Ints
    end_ms: Ints
    first_expiry: Ints  # Of any aura. It may be too early, if that aura has since been renewed or removed.
    starved_ms: Ints
    wasted: Totals
    sampled_damage: Totals
    target_health: Totals
    cleave_damage: Totals  # To targets other than the main one.
    followed_damage: Totals  # All that the burst windows have taken in.
    due: Annotated[list[Ints], v.MAX_CLOCKS]
    stats: Annotated[list[Floats], v.MAX_STATS]
    auras: Annotated[list[AuraState], v.MAX_AURAS]
    abilities: Annotated[list[AbilityState], v.MAX_ABILITIES]
    cooled_ms: Annotated[list[Ints], v.MAX_ABILITIES]  # When each cooldown ends.
    tallies: Annotated[list[Tally], v.MAX_ABILITIES]
    timers: Annotated[list[TimerState], v.MAX_CLOCKS]
    rotations: Annotated[list[RotationState], v.MAX_CLOCKS]
    pools: Annotated[list[PoolState], v.MAX_POOLS]
    luck: Annotated[list[Floats], v.MAX_LUCK]
    windows: Annotated[list[Window], v.MAX_SAMPLES]
    log: Annotated[list[LogEntry], v.MAX_PROCS + v.MAX_AURAS + v.MAX_TARGETS]  # The most that one step can write.
    bursts: Annotated[list[Burst], WIDTH]
