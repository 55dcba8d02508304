"""The words that a packed skirmish is written in. Importing this does not load Numba.

Every unit has the same row of stats, and a field that is "a stat" is a position in that row.
`first_x` and `end_x` bound a run of rows in the table of x.
"""

from typing import NamedTuple

from ..vocabulary import KILLED, Table

MAX_UNITS = 24
MAX_STATS = 512
MAX_ABILITIES = 1024
MAX_EFFECTS = 4096
MAX_COSTS = 1024
MAX_AURAS = 512
MAX_MODIFIERS = 4096
MAX_LINES = 1024
MAX_CONDITIONS = 8192
MAX_BOOSTS = 4096
MAX_PICKUPS = 8
MAX_RANGES = 128
MAX_POOLS = 12
MAX_SCHOOLS = 16
MAX_SWINGS = 3  # Of one unit.
MAX_BORNE = 96  # Auras on one unit at a time.
MAX_QUEUED = 512  # Uses under way, and changes of aura that wait for the next step.
MAX_STEP_LOG = 4096

# Stats that the kernel reads by itself. They follow ZERO and ONE; the packer hands out the rest.
MAX_HEALTH, SPEED, THREAT_FACTOR, THREAT_GIVEN, BLOCK_VALUE = range(2, 7)
POOL_CAP = 7  # Each of these two begins a run, with a stat for each pool.
POOL_PER_S = POOL_CAP + MAX_POOLS

# A unit's flags are its own, those of its auras, and those of its cast. The packer hands out the remaining bits.
PET = 1 << 0  # Has no part in victory.
CASTING = 1 << 1
INCAPACITATED = 1 << 2  # Does not swing, and loses its cast.
ROOTED = 1 << 3
SILENCED = 1 << 4
WANDERING = 1 << 5
FLEEING = 1 << 6  # From the nearest enemy.
CHARGING = 1 << 7  # At its target, whatever else holds it. The aura ends on arrival.
IMMUNE = 1 << 8  # To everything hostile. Gaining it clears harmful auras.
STEALTHED = 1 << 9
FAR_SIGHTED = 1 << 10  # Sees through stealth, and is seen by all.
ABSORBING = 1 << 11  # The aura's amount is a shield.
NEXT_SWING = 1 << 12  # The aura's ability replaces one swing of the first weapon.
HARMFUL = 1 << 13
DORMANT = 1 << 14  # Out of the fight: neither acts nor is seen, counted or hit.
UNDYING = 1 << 15  # Loses no health.
STEADFAST = 1 << 16  # Its cast cannot be interrupted.
SWINGING = 1 << 17  # It keeps swinging while it casts.
ROLLS_OVER = 1 << 18  # What is left of the aura's amount joins that of its next application.
AGEING = 1 << 19  # Its health seems to fall evenly to nothing as this aura runs out.
FLAG_BITS = 31

NULLIFIED = KILLED << 1  # An outcome, beside those of both kernels: the target was immune.

# How a unit finds its target when the one that it was assigned is not valid.
NEAREST, OWNERS, BY_THREAT, NOBODY = range(4)

# Whom a line, a condition or an effect is about. SUBJECT is the one that the ability is, or would be, used on.
SELF, SUBJECT, TARGET, CONTROL_TARGET, OWNER, OWN_PET, ALLIES, ENEMIES, NAMED = range(9)
UNIT = 9  # Plus a unit's number.

# Whom an ability reaches.
SINGLE, AROUND_SELF, AROUND_SUBJECT, AROUND_TARGET = range(4)
NEEDIEST = 4  # Its subject, then the most hurt around it, pets aside.

# What a second application of an aura does: stand beside the first, or renew it.
SEPARATE, SHARED = range(2)

# What an effect does, and the `subject` that it takes. Those from APPLY_AURA on wait for the next step.
DAMAGE = 0
HEAL = 1
GAIN = 2  # A pool. The amount may be negative.
INTERRUPT = 3  # Locks the school for `duration_ms`.
ADD_THREAT = 4  # On the recipient.
SCALE_THREAT = 5  # The recipient's, on every enemy.
TAUNT = 6
RESET_COOLDOWN = 7  # An ability of the user's, or NONE for all but this one.
LEAP = 8  # So many yards away from the nearest enemy.
TRIGGER = 9  # Uses `ability` on the next step, carrying the amount, unless that is on cooldown.
FIXATE = 10  # The user turns on the recipient, as if taunted.
FORGET = 11  # The recipient loses its threat and its target, and is back where it started.
REVIVE = 12  # A fallen ally of the recipient's, with this much health.
APPLY_AURA = 13  # An aura. It keeps the amount: a shield's size, or what each tick carries.
REMOVE_AURA = 14  # An aura: `stacks` of it, or all if that is 0. Below 0, it adds stacks to one that is there.
DISPEL_ANY = 15  # Flags. If one aura goes, the user then uses `ability` on itself.
DISPEL_MOST_URGENT = 16

# What can be measured of a unit, and the `subject` or `argument` that it takes. "Own" means the asker's.
EXISTS = 0
HAS_FLAG = 1  # Any of these flags.
HEALTH_PCT = 2
STACKS = 3  # An aura.
DISTANCE = 4  # From the asker.
IS_TARGET = 5  # Of the asker.
TEAM_HEALTH_PCT = 6  # The lowest on its team, pets aside.
URGENCY = 7  # Flags: the highest among the auras with any of them that the asker could dispel.
HAS_OWN_FLAG = 8  # Flags.
OWN_STACKS = 9  # An aura.
OWN_REMAINING_S = 10  # An aura.
RESOURCE = 11  # A pool.
RESOURCE_PCT = 12  # A pool.
STAT = 13  # A stat.
COOLDOWN_S = 14  # An ability.
TIME_S = 15  # Since the gates opened.
ALLIES_UNDER = 16  # How many on its team, pets aside, are under `argument` percent of health.
ENEMIES_WITHIN = 17  # How many that the asker could attack are within `argument` yards of it.
ATTACKS_ASKER = 18
THREAT_PCT = 19  # The asker's on it, against that of the one it attacks.
ATTACKS_ANOTHER = 20  # Than the asker.
NUMBER = 21  # Its place in the plan.
REACHED = 22  # How many units the ability now arriving has reached already.
STAYING_S = 23  # Flags: until its AGEING aura ends, or without end if it has any of them.
LOT = 24  # A random number, new each second.
FALLEN_ALLIES = 25
MOST_THREAT_PCT = 26  # Its highest THREAT_PCT, on any enemy.
ATTACKERS_WITHIN = 27  # How many enemies within `argument` yards attack it.
ATTACKERS_FLAGGED = 28  # Flags: how many enemies with any of them do.

# Kinds of log entry.
LOG_BEGIN, LOG_USE, LOG_AVOIDED, LOG_DAMAGE, LOG_HEAL, LOG_INTERRUPT, LOG_DISPEL = range(7)
LOG_GAINED, LOG_FADED, LOG_BROKEN, LOG_CANCELLED, LOG_DEATH, LOG_TARGET = range(7, 13)
LOG_OUTRANKED = 13  # These two are for a watched unit. An ability was usable, but that in `detail` came first.
LOG_IDLE = 14  # From now on it does nothing, for the reason in `detail`.

# Reasons for doing nothing, the weightiest first.
BUSY, HELD, NO_ENEMY, NOBODY_HURT, ON_THE_MOVE, SHORT_OF_RESOURCE, COOLING_DOWN = range(7)
ALLY_OUT_OF_RANGE, AWAITING_SWING, NO_REASON = range(7, 10)

# Counts and sums kept for each ability. `damage` includes ticks, and neither absorbed damage nor overkill.
TALLIES = (
    *("casts", "hits", "crits", "misses", "dodges", "parries", "glances", "blocks", "ticks"),
    *("damage", "tick_damage", "absorbed", "healing", "interrupts", "dispels", "threat", "shielding"),
)
CASTS, HITS, CRITS, MISSES, DODGES, PARRIES, GLANCES, BLOCKS, TICKS = range(9)
DAMAGE_DONE, TICK_DAMAGE, DAMAGE_ABSORBED, HEALING_DONE, INTERRUPTS, DISPELS, THREAT_MADE, SHIELDING = range(9, 17)

# What a match gives for each unit: its abilities' tallies from `damage` on, and then its own.
UNIT_RESULTS = (*TALLIES[DAMAGE_DONE:], "damage_taken", "health", "max_health", "died_s", "x", "z", "deaths")
FIRST_OWN_RESULT = len(TALLIES) - DAMAGE_DONE

MATCH_RESULTS = ("winner", "length_ms", "dropped")  # `dropped` counts what found a queue or a unit's auras full.
DRAW = -1  # In place of the winning team, 0 or 1.


class Modifier(NamedTuple):
    """For each stack of an aura, adds `amount` to a stat; or, after all additions, scales it by 1 + `amount`."""

    stat: int
    scales: bool
    amount: float


class Aura(NamedTuple):
    flags: int
    stacking: int
    max_stacks: int
    urgency: int  # Above 0, it can be dispelled: by friends if HARMFUL, else by enemies.
    breaks_above: float  # Health lost since it landed.
    pace: float  # While WANDERING or CHARGING, times the base speed.
    least_turn_ms: int  # While WANDERING, between changes of heading.
    most_turn_ms: int
    first_modifier: int
    end_modifier: int
    school: int  # The only one that it absorbs, or NONE.
    most_amount: float


class Measure(NamedTuple):
    who: int
    quantity: int
    subject: int
    argument: float


class Condition(NamedTuple):
    """Holds if the measure is from `low` to `high`. A unit that is absent or dead has no measure."""

    measure: Measure
    low: float
    high: float
    negated: bool
    or_next: bool  # Otherwise the next one must hold as well.
    less: Measure  # Taken off the measure, unless its `who` is NONE.


class Boost(NamedTuple):
    """A step in a chain that changes a number as it is needed. A field named `boosts` starts one, unless it is 0."""

    operation: int  # ADD, SCALE, MULTIPLY or AT_LEAST, as for the terms of a timeline's stats.
    amount: float
    times: Measure  # 1 if its `who` is NONE.
    most: float  # Bounds that measure.
    first_condition: int
    end_condition: int
    is_last: bool


class Amount(NamedTuple):
    """(roll(low, high) + each coefficient times what it goes with) * done, and then its boosts."""

    low: float
    high: float
    stat: int
    coefficient: float
    second_stat: int
    second_coefficient: float
    of_carried: float  # What the use carries: a tick's share, or the hit that set off a proc.
    of_dealt: float  # The damage or healing of the ability's earlier effects on this unit.
    done: int  # A stat of the user's.
    boosts: int


class Effect(NamedTuple):
    action: int
    to: int  # SUBJECT, SELF, OWNER or OWN_PET.
    on: int  # For each unit reached, any of these outcome flags. With 0 it happens once, after the rest.
    chance: float
    first_condition: int
    end_condition: int
    subject: int
    amount: Amount
    taken: int  # A stat of the recipient's, which scales damage or healing.
    armor: int  # A stat of the recipient's, or NONE.
    duration_ms: int
    stacks: int
    ability: int  # What an aura uses on its bearer at each tick or once its shield is used up, or what follows.
    interval_ms: int  # Between ticks, or 0.
    chance_boosts: int
    duration_boosts: int
    pace_boosts: int  # Of a factor on both the duration and the interval.


class Cost(NamedTuple):
    pool: int
    amount: float
    boosts: int


class AbilityBoosts(NamedTuple):
    cast: int  # These three are of milliseconds.
    gcd: int
    cooldown: int
    hit: int
    crit: int
    crit_size: int  # Of a further factor.


class Ability(NamedTuple):
    """Anything that is used: a spell, a swing, a tick, a proc. Each row belongs to one unit."""

    unit: int
    stream: int  # Stable across scenarios, so that variants share rolls.
    tally: int  # The ability under which it is counted.
    is_tick: bool
    is_counted: bool  # Whether its outcomes are, as well as its damage and healing.
    has_once: bool  # Whether any of its effects happens once.
    hostile: bool
    school: int  # NONE cannot be locked.
    barred_by: int  # Flags of the user's.
    least_range: float
    range: float
    first_cost: int
    end_cost: int
    cooldown: int  # The ability whose cooldown it shares, or itself.
    cooldown_ms: int
    cools_from_start: bool  # Of a cast, as well as from its end.
    gcd_ms: int
    gcd_factor: int  # A stat.
    cast_ms: int
    cast_factor: int  # A stat.
    channel_ticks: int  # Above 0, it is paid at once, and has its effects so many times over `cast_ms`.
    yards_per_s: float  # Above 0, it flies to its target.
    area: int
    radius: float
    most_targets: int
    table: Table  # `crit` is a stat of the user's; the other chances are the target's.
    hit: int  # Stats of the user's: this comes off the chance to miss,
    expertise: int  # this off dodge and parry,
    armor_ignored: int  # and this share off armor.
    crit_taken: int  # A stat of the target's.
    armor_constant: float
    threat_factor: float
    opener: int  # An ability that is used on its subject as its cast begins, or NONE.
    casting_flags: int  # Its user has these during the cast.
    boosts: AbilityBoosts
    first_effect: int
    end_effect: int


class Line(NamedTuple):
    """An entry in a priority list."""

    ability: int
    on: int  # Whom. Of ALLIES or ENEMIES, the first who fits, unless it has a preference.
    named: int  # The unit, if NAMED.
    first_condition: int
    first_subject_condition: int  # From here on they depend on who is being considered.
    end_condition: int
    preference: int  # 1 for the highest `order`, -1 for the lowest, or 0.
    order: Measure
    banks: bool  # While it lacks only its cost, no later line that has a cost may be used.


class Swing(NamedTuple):
    ability: int
    interval_ms: float
    factor: int  # A stat. When it changes, a swing keeps the fraction that it has completed.


class Pool(NamedTuple):
    start_share: float
    per_health_lost: float
    lost_with_target: bool


class Unit(NamedTuple):
    team: int  # 0 or 1.
    flags: int
    owner: int
    pet: int
    x: float
    z: float
    stops_at: float
    targeting: int
    assigned_target: int
    assigned_control: int
    opening: int  # An ability that it uses on itself before anything else.
    poll_ms: int  # Above 0, it reconsiders this often. Conditions that change with time alone need that.
    acts_off_gcd: bool
    swings: int
    threat_to: int  # The unit that gets the share THREAT_GIVEN of its threat, or NONE.
    watched: bool  # A log says what it passed over, and why it was idle.
    rests_above_pct: float  # It has reason to idle while its whole team has this much health.
    first_line: int
    end_line: int


class Pickup(NamedTuple):
    """Appears on the field, and gives an aura to all who first come near it."""

    x: float
    z: float
    radius: float
    at_ms: int
    effect: int


class Rules(NamedTuple):
    """The numbers that belong to no unit."""

    steps_per_s: int = 60
    skips: bool = True  # Passes over the steps in which nothing can happen, which changes no result.
    gates_ms: int = 0  # Until then nobody targets, moves or swings, and abilities are free.
    limit_ms: int = 300_000  # From the gates.
    half_length: float = 100  # Along x.
    half_width: float = 100
    whole_numbers: bool = False
    least_armor_factor: float = 0.25
    interrupted_idle_ms: int = 0
    charge_stops_at: float = 2.5
    follows_within: float = 5  # With no target, a pet stays this near its owner,
    gathers_within: float = 1000  # and anyone else this near the centre.
    pet_extra_distance: float = 0  # When the nearest enemy is chosen.
    threat_per_healing: float = 0.5
    threat_to_pull: float = 1.1
    threat_to_pull_from_afar: float = 1.1
    afar: float = 5  # Yards.
    longest_wait_ms: int = 10_000  # A cooldown that ends later than this is no reason to idle.
    flight_headings: int = 16  # At a wall, each is scored on the distance gained and on its pointing away.
    flight_distance_weight: float = 2
    flight_alignment_weight: float = 5
    control_key_score: float = 0  # Choosing whom to control: for a key unit, or any other if the target is one,
    control_spare_score: float = 0  # for not being the target,
    control_health_step: float = 1  # a point for each of these in health,
    control_health_most: float = 0
    control_pet_score: float = 0  # and for a pet.


class Settings(NamedTuple):
    rules: Rules
    key_flags: int  # These mark a key unit.
    has_threat: bool
    stats: int  # How many rows each table has.
    pools: int
    units: int
    abilities: int
    auras: int
    pickups: int
    ranges: int  # Every distance that any rule compares with, in rising order.
