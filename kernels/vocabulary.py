"""The words that a packed scenario is written in. Importing this does not load Numba."""

from typing import NamedTuple

NONE = -1  # In place of an index.
NEVER_MS = 2**24  # Later than any fight ends, and every earlier time is exact as a 32-bit float.
CERTAIN = 2**24  # Chances are out of this many.
ROUNDING_GUARD = 1e-6  # Relative: keeps 100 x 1.05 from flooring to 104.

MAX_STATS = 768
MAX_TERMS = 1024
MAX_DEPENDENTS = 4096
MAX_AURAS = 63
MAX_ABILITIES = 64
MAX_PROCS = 768
MAX_CLOCKS = 63
MAX_POOLS = 8
MAX_SCHEDULE = 2048
MAX_SAMPLES = 40
MAX_TARGETS = 30
MAX_BURST_HITS = 4096  # In one burst window.
MAX_LUCK = 1 + 6 * MAX_ABILITIES + MAX_PROCS

# What a term does to a stat, with x the value of its source.
ADD = 0  # + amount * x
SCALE = 1  # * (1 + amount * x)
HASTEN = 2  # / (1 + amount * x)
MULTIPLY = 3  # * amount * x
AT_LEAST = 4  # no less than amount * x
AT_MOST = 5  # no more than amount * x
STEP = 6  # + 1 if x >= amount
FLOOR = 7  # rounded down

# Attack tables.
NO_ATTACK, ONE_ROLL, TWO_ROLLS = range(3)

# Flags in an outcome. Every use has USED.
USED, MISS, DODGE, PARRY, LANDED, CRIT, GLANCE, BLOCK, ABSORBED, KILLED = (1 << bit for bit in range(10))

# What a proc does to its subject.
APPLY_AURA, SPEND_STACK, REMOVE_AURA, GAIN_RESOURCE, ADD_TO_STAT, SET_STAT, START_TIMER, RESET_COOLDOWN = range(8)

# What happens when a clock is due. Within an instant, clocks run in the order in which the plan lists them.
EXPIRY, SCHEDULE, TIMER, TICK, DECISION, SAMPLE = range(6)
EXPIRY_CLOCK = 0

LENGTH_STREAM = 0  # The stream of rolls that decides how long a fight is to last,
LENGTH_LUCK = 0  # and the sum of luck that says by how many milliseconds that passes the mean.

# Kinds of log entry.
LOG_USE, LOG_TICK, LOG_AURA = range(3)

# Three stats stand first in every plan: two plain constants, and for a proc's `source` what its hit dealt.
ZERO, ONE, LAST_DAMAGE = range(3)


class Stat(NamedTuple):
    """A number that may change during a fight: `base`, put through its terms in order.

    A stat with no terms is a constant, or a variable that procs change: an aura's stacks, health, happiness.
    """

    base: float
    first_term: int
    end_term: int
    first_dependent: int  # Of a variable: the stats to work out again when it changes, sources first.
    end_dependent: int
    first_watcher: int  # Of a variable, also in `dependents`: the clocks that its change may move.
    end_watcher: int


class Term(NamedTuple):
    operation: int
    source: int
    amount: float


class Aura(NamedTuple):
    stacks: int  # The stat that holds them.
    is_up: int  # Another, of 0 or 1, for all that does not care how many; or NONE.
    max_stacks: float
    ends_with: int  # Another aura, whose expiry this one shares.
    is_shield: bool
    is_dot: bool = False  # Its stacks multiply a DoT's ticks.


class Proc(NamedTuple):
    """An action, and the conditions under which an ability's use sets it off."""

    on: int  # Any of these outcome flags,
    unless: int  # and none of these.
    chance: int
    purpose: int  # Procs with the same purpose share one roll.
    needs: int  # A stat that must be above 0.
    action: int
    subject: int  # An aura, pool, stat, timer or cooldown.
    amount: float  # Times the stat `source`: the gain, the new value, or a shield's size.
    source: int
    cap: int  # The stat that bounds ADD_TO_STAT and, unless it is ONE, the stacks after APPLY_AURA.
    stacks: float
    duration_ms: int


class Damage(NamedTuple):
    """A hit or tick deals (roll(low, high) + bonus) * factor * taken, less armor. All fields are stats."""

    low: int
    high: int
    bonus: int
    factor: int
    taken: int
    armor: int  # NONE where armor does not apply.


class Table(NamedTuple):
    """Chances are stats, from 0 to 1."""

    kind: int
    miss: int
    dodge: int
    parry: int
    block: int
    glance: int
    crit: int
    crit_factor: float
    glance_factor: float
    block_value: float
    block_rolls_apart: bool
    glance_steps: int = 1  # A glance has one of so many factors, 0.01 apart, of which `glance_factor` is the mean.
    varying_crit_factor: int = NONE  # A stat in place of `crit_factor`, where auras change it.


class Resist(NamedTuple):
    """A partial resist removes `least_tenths`, and a tenth more for each of three chances that comes up."""

    applies: bool
    least_tenths: int
    one_more: int
    two_more: int
    three_more: int


class Usage(NamedTuple):
    """When a rotation may use an ability, and at what price."""

    cost: int  # A stat.
    reserve: float  # It waits for this much resource even if it costs less.
    ceiling: float  # It is not used with this much resource or more.
    first_ms: int
    time_left_ms: int  # It is not used with less of the fight left.
    cooldown: int  # Which one: abilities may share it.
    cooldown_ms: int
    gcd: int  # A stat in milliseconds, or NONE off the global cooldown.
    needs: int  # A stat that must be above 0.
    waits_for_dot: bool
    cast_timer: int  # The timer that delivers it, or NONE if instant.
    varying_cooldown: int = NONE  # A stat in place of `cooldown_ms`, read at each use.


class Dot(NamedTuple):
    ticks: int
    interval_ms: int
    clock: int
    after_procs: bool  # Its snapshot sees what the cast's own procs changed.
    aura: int  # Of a DoT that stacks, or NONE. Its stacks multiply each tick, and renewing it keeps its clock.
    damage: Damage


class Ability(NamedTuple):
    """Anything that is used: a swing, a special, an enemy's blow, or a mere carrier of procs."""

    stream: int  # Stable across scenarios, so that variants share rolls.
    targets: int
    is_random: bool  # Otherwise no roll could change what it does, and none is drawn.
    has_hit: bool
    is_pet_damage: bool
    victim_health: int  # The stat that it drains, or NONE against a dummy.
    armor_constant: float
    first_shield: int  # In `dependents`: the auras that absorb it, in order.
    end_shield: int
    first_proc: int
    end_proc: int
    usage: Usage
    table: Table
    hit: Damage
    resist: Resist
    dot: Dot


class Timer(NamedTuple):
    """Uses an ability when it runs out."""

    clock: int
    ability: int
    interval: int  # A stat, in milliseconds.
    active: int  # A stat. At 0 a repeating timer waits, ready; any other is lost.
    repeats: bool
    rescales: bool  # If its interval changes, it keeps the fraction that it has run.
    irregular: bool  # Gaps are uniform between 0 and twice the interval.
    start_ms: int  # NEVER_MS if only a proc or a cast starts it.
    start_ppm: int  # Plus this share of the fight's length, in millionths,
    start_grid_ms: int  # rounded up to a multiple of this.
    start_health: float  # Above 0: it runs out, on that grid too, once the target's health falls below this.
    prompts: int  # The clock of a rotation that decides after each use.


class Rotation(NamedTuple):
    """Chooses among a run of abilities that share a global cooldown."""

    clock: int
    first_ability: int
    end_ability: int
    pool: int
    stream: int
    at_random: bool  # Otherwise the first usable one.
    poll_ms: int  # Above 0: it decides only this often, and after each use of `swing_timer`.
    swing_timer: int
    counts_starving: bool


class Pool(NamedTuple):
    """Focus, energy or mana. It starts full."""

    cap: float
    gain: float
    interval_ms: int
    pause_ms: int  # Gains that fall within this time of paying a cost are lost.
    present: int  # A stat. Overflow counts as waste only while it is above 0.


class Clock(NamedTuple):
    kind: int
    subject: int  # The index of its timer, ability or rotation.


class Scheduled(NamedTuple):
    at_ms: int
    proc: int


class Luck(NamedTuple):
    """The sums of luck that an ability's rolls go to. Each is an index, or NONE."""

    outcome: int  # Damage that its attack table gave, beyond the expected.
    crit: int  # Crits beyond the expected number.
    landing: int  # Landings beyond the expected number.
    choice: int  # Times that a rotation drew it, beyond the expected number.
    hit_roll: int
    tick_roll: int
    resist: int
    next_on_stream: int  # Abilities that share their rolls make a ring. One that does not names itself.
    first_proc: int  # In `proc_luck`.
    end_proc: int


class ProcLuck(NamedTuple):
    """The sum of luck that a proc's roll goes to."""

    proc: int
    on: int  # USED, LANDED or CRIT: the outcome that stands for its trigger.
    sum: int


class Settings(NamedTuple):
    shortest_ms: int
    longest_ms: int
    sample_ms: int
    whole_numbers: bool
    least_armor_factor: float
    opening_procs: int  # So many procs, from the first on, set the scene before the pull.
    stats: int  # How many rows each table has.
    auras: int
    abilities: int
    timers: int
    rotations: int
    pools: int
    clocks: int
    schedule: int
    target_health: float = 0  # Above 0: a fight ends once the main target has taken this much.
    burst_window_ms: int = 0  # Above 0: each timeline's best window of this length is kept.
    keeps_counts: bool = False  # Whether each timeline's crits, misses and counters are kept.
    first_counter: int = 0  # In `dependents`: the stats that count procs.
    end_counter: int = 0
