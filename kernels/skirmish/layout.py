"""The plan, which never changes, and the state of a match in progress."""

from typing import Annotated

from . import vocabulary as s


class Outfit:
    """The tables that each unit has of its own."""

    stats: Annotated[list[float], s.MAX_STATS]
    swings: Annotated[list[s.Swing], s.MAX_SWINGS]
    pools: Annotated[list[s.Pool], s.MAX_POOLS]


class Plan:
    settings: s.Settings
    units: Annotated[list[s.Unit], s.MAX_UNITS]
    outfits: Annotated[list[Outfit], s.MAX_UNITS]
    abilities: Annotated[list[s.Ability], s.MAX_ABILITIES]
    effects: Annotated[list[s.Effect], s.MAX_EFFECTS]
    costs: Annotated[list[s.Cost], s.MAX_COSTS]
    auras: Annotated[list[s.Aura], s.MAX_AURAS]
    modifiers: Annotated[list[s.Modifier], s.MAX_MODIFIERS]
    lines: Annotated[list[s.Line], s.MAX_LINES]
    conditions: Annotated[list[s.Condition], s.MAX_CONDITIONS]
    boosts: Annotated[list[s.Boost], s.MAX_BOOSTS]
    pickups: Annotated[list[s.Pickup], s.MAX_PICKUPS]
    ranges: Annotated[list[float], s.MAX_RANGES]


class Borne:
    """An aura on a unit."""

    aura: int
    effect: int  # That applied it.
    ability: int
    source: int
    stacks: int  # At 0 it is gone, and its place is soon freed.
    ends_ms: int
    tick_ms: int
    interval_ms: int
    amount: float
    health_lost: float


class Gap:
    """The distance to another unit, and the bounds within which no rule can tell the difference."""

    yards: float
    above: float
    up_to: float


class UnitState:
    alive: bool
    flags: int
    health: float  # Within a step it may pass its bounds, so that the order of hits and heals cannot matter.
    damage_taken: float
    died_ms: int
    deaths: int
    leaves_ms: int  # These two are of its AGEING aura.
    stays_ms: int
    threat_to: int
    idle_reason: int
    x: float
    z: float
    step_x: float
    step_z: float
    heading_x: float
    heading_z: float
    turn_ms: int
    turns: int
    target: int
    control_target: int
    wake_ms: int  # When time alone could next change its decision.
    gcd_ms: int  # These hold the time at which each ends.
    idle_ms: int
    cast_ms: int
    casting: int
    cast_on: int
    cast_flags: int
    channel_ticks: int
    channel_interval_ms: int
    chosen: int
    chosen_on: int
    swings_paused: bool
    auras_changed: bool
    aura_ms: int  # The next tick or expiry.
    pools_ms: int  # When `pools` was last brought up to date.
    pool_count: int
    borne_count: int
    swing_ms: Annotated[list[int], s.MAX_SWINGS]
    swing_interval_ms: Annotated[list[float], s.MAX_SWINGS]
    pools: Annotated[list[float], s.MAX_POOLS]
    old_caps: Annotated[list[float], s.MAX_POOLS]
    locked_ms: Annotated[list[int], s.MAX_SCHOOLS]
    gaps: Annotated[list[Gap], s.MAX_UNITS]
    threat: Annotated[list[float], s.MAX_UNITS]  # That each enemy has on it.
    stats: Annotated[list[float], s.MAX_STATS]
    stacks: Annotated[list[int], s.MAX_AURAS]
    borne: Annotated[list[Borne], s.MAX_BORNE]  # Oldest first.


class AbilityState:
    ready_ms: int
    uses: int
    tallies: Annotated[list[float], len(s.TALLIES)]  # Emptied often into 64-bit totals.


class Use:
    """An ability on its way to a unit."""

    ability: int
    on: int
    due_ms: int  # NEVER_MS while in flight.
    carried: float
    x: float
    z: float


class Change:
    """An effect on auras, waiting for the next step."""

    effect: int
    ability: int
    source: int
    on: int
    amount: float
    roll: int
    more_ms: int  # On top of the effect's duration.
    pace: float


class LogEntry:
    time_ms: int
    kind: int
    source: int
    on: int
    ability: int
    detail: int  # An outcome, an aura, or the ability that was interrupted.
    amount: float
    absorbed: float


class Match:
    seed_low: int
    seed_high: int
    number: int
    now_ms: int
    settled_ms: int  # The last step that was not passed over.
    stirred: bool  # Something has happened since units last decided.
    wounded: bool  # Health has changed since it was last checked.
    tracing: bool
    pickups_out: int  # A bit for each.
    dropped: int
    reached: int
    use_count: int
    change_count: int
    logged: int
    units: Annotated[list[UnitState], s.MAX_UNITS]
    abilities: Annotated[list[AbilityState], s.MAX_ABILITIES]
    uses: Annotated[list[Use], s.MAX_QUEUED]
    changes: Annotated[list[Change], s.MAX_QUEUED]
    log: Annotated[list[LogEntry], s.MAX_STEP_LOG]
