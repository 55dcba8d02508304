"""A skirmish as its author sees it: names in place of indexes, and seconds in place of milliseconds.

`kernels/skirmish/vocabulary.py` says what each action, flag and rule means.

A field typed `Factor` names stats to multiply, each 1 unless a unit gives it: "damage_done*fire_damage_done".
A `Sum` names stats and constants to add, each stat 0 unless given: "crit+fire_crit+0.05". "" is neither.
The kernel itself reads the stats `max_health`, `speed`, `threat`, `threat_given` and `block_value`, and `max_POOL` and
`POOL_per_s`. `names.py` says how to name another unit's ability.
A flag is one of the kernel's, in lower case, or any other word. Conditions are explained in `conditions.py`.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...kernels import vocabulary as v
from ...kernels.skirmish import vocabulary as s
from .conditions import Clause, Measure

Factor = str
Sum = str
Words = Sequence[str]
When = Sequence[str | Clause]  # Conditions that must all hold, as text or already parsed.

FOREVER_S = v.NEVER_MS / 1000
ONCE = 0  # In place of outcome flags.


class Boost(NamedTuple):
    operation: int
    amount: float
    times: Measure | None = None
    most: float = math.inf
    when: When = ()


Boosts = Sequence[Boost]


@dataclass(frozen=True)
class Aura:
    """The lasting part of a buff or debuff. Its length, size and ticks belong to the effect that applies it."""

    flags: Words = ()
    stacking: int = s.SHARED
    max_stacks: int = 1
    urgency: int = 0
    breaks_above: float = math.inf
    adds: Mapping[str, float] = field(default_factory=dict)  # By stat, for each stack.
    scales: Mapping[str, float] = field(default_factory=dict)  # -0.3 takes 30% off.
    pace: float = 1
    turn_s: tuple[float, float] = (1, 1)
    school: str = ""
    most_amount: float = math.inf


@dataclass(frozen=True)
class Effect:
    action: int
    subject: str = ""  # An aura, a pool, an ability, or flags joined by "|", as the action needs.
    to: int = s.SUBJECT
    on: int = v.LANDED
    chance: float = 1
    when: When = ()
    low: float = 0
    high: float | None = None  # The same as `low` unless given.
    coefficients: Mapping[Sum, float] = field(default_factory=dict)  # At most two.
    of_carried: float = 0
    of_dealt: float = 0
    done: Factor = ""
    taken: Factor = ""
    armor: Sum = ""
    duration_s: float = 0
    stacks: int | None = None  # 1 to apply and all to remove, unless given.
    ability: str = ""
    interval_s: float = 0
    boosts: Boosts = ()
    chance_boosts: Boosts = ()
    duration_boosts: Boosts = ()  # These act on milliseconds.
    pace_boosts: Boosts = ()


@dataclass(frozen=True)
class Table:
    """An attack table. Chances are from 0 to 1."""

    kind: int = v.NO_ATTACK
    crit: Sum = ""  # The user's stats.
    hit: Sum = ""
    expertise: Sum = ""
    miss: Sum = ""  # The target's.
    dodge: Sum = ""
    parry: Sum = ""
    block: Sum = ""
    glance: Sum = ""
    crit_taken: Sum = ""
    crit_factor: float = 2
    glance_factor: float = 1
    block_value: float = 0
    block_rolls_apart: bool = False


@dataclass(frozen=True)
class Cost:
    pool: str
    amount: float
    boosts: Boosts = ()


@dataclass(frozen=True)
class Ability:
    effects: Sequence[Effect] = ()
    hostile: bool = True
    part_of: str = ""  # Counted under that ability, as a tick or a follow-up is.
    is_tick: bool = False
    is_counted: bool = True
    school: str = ""
    barred_by: Words = ("incapacitated",)
    least_range: float = 0
    range: float = math.inf
    costs: Sequence[Cost] = ()
    cooldown_s: float = 0
    shares_cooldown: str = ""
    cools_from_start: bool = False
    gcd_s: float = 0
    gcd_factor: Factor = ""
    cast_s: float = 0
    cast_factor: Factor = ""
    channel_ticks: int = 0
    yards_per_s: float = 0
    area: int = s.SINGLE
    radius: float = 0
    most_targets: int = s.MAX_UNITS
    table: Table = Table()
    armor_ignored: Sum = ""
    armor_constant: float = 1
    threat_factor: float = 1
    opener: str = ""
    casting_flags: Words = ()
    boosts: Mapping[str, Boosts] = field(default_factory=dict)  # By the fields of AbilityBoosts.


@dataclass(frozen=True)
class Line:
    ability: str
    on: str = "target"  # self, target, control_target, owner, pet, allies, enemies, or a unit's name.
    when: When = ()
    prefer: str = ""  # As in "lowest it_health_pct" or "highest it_urgency(magic)".
    banks: bool = False


@dataclass(frozen=True)
class Swing:
    ability: str
    interval_s: float
    factor: Factor = ""


@dataclass(frozen=True)
class Pool:
    most: float
    per_s: float = 0
    start_share: float = 1
    per_health_lost: float = 0
    lost_with_target: bool = False


@dataclass(frozen=True)
class Unit:
    name: str  # Unique. Its rolls follow from it, so variants of a skirmish should keep it.
    team: int
    stats: Mapping[str, float]  # Needs `max_health`.
    abilities: Mapping[str, Ability] = field(default_factory=dict)
    priority: Sequence[Line] = ()
    swings: Sequence[Swing] = ()
    pools: Mapping[str, Pool] = field(default_factory=dict)
    flags: Words = ()
    owner: str = ""  # Listed before it.
    x: float = 0
    z: float = 0
    stops_at: float = 2
    targeting: int = s.NEAREST
    assigned_target: str = ""
    assigned_control: str = ""
    opening: str = ""
    threat_to: str = ""
    watched: bool = False
    rests_above_pct: float = math.inf


@dataclass(frozen=True)
class Pickup:
    aura: str
    duration_s: float
    x: float
    z: float
    radius: float
    at_s: float  # From the gates.


@dataclass(frozen=True)
class Skirmish:
    units: Sequence[Unit]
    auras: Mapping[str, Aura] = field(default_factory=dict)  # Only those that are named are packed.
    rules: s.Rules = field(default_factory=s.Rules)
    pickups: Sequence[Pickup] = ()
    key_flags: Words = ()
    poll_s: float = 0.1  # How often a unit reconsiders if a condition of its own changes with time alone.
