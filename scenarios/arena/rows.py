"""The arena's tables, and their tuning by dotted name."""

import functools
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from ..game.relative import factor_of, scaled
from ..inputs.errors import ScenarioError, suggestion
from ..inputs.fields import Amount, Flag, Number, Percent, Period, Seconds, Table, Whole, flattened, validated
from ..inputs.names import folded, snake

DATA = Path(__file__).parents[1] / "data" / "arena"

Change = Annotated[Number, Field(ge=-100, le=10_000)]  # In percent.
Positive = Annotated[Number, Field(ge=0.001)]
Yards = Annotated[Number, Field(ge=0, le=1000)]
Score = Number


class Rules(Table):
    """The numbers that belong to no unit: the field, the clock, and how targets are chosen."""

    steps_per_s: Annotated[Whole, Field(ge=1, le=240)]
    """How many steps a second the match is played in."""
    countdown_s: Annotated[Seconds, Field(le=600)]
    """The time before the gates open."""
    half_length_yd: Yards
    """Half the length of the arena."""
    half_width_yd: Yards
    """Half the width of the arena."""
    start_x_yd: Yards
    """How far from the centre each team starts."""
    slot_spacing_yd: Yards
    """How far apart team members start."""
    pet_behind_yd: Yards
    """How far behind its owner a pet starts."""
    pet_aside_yd: Yards
    """How far to its owner's side a pet starts."""
    crit_damage_factor: Amount
    """What a crit multiplies damage by."""
    crit_healing_factor: Amount
    """What a crit multiplies healing by."""
    interrupted_idle_s: Seconds
    """How long a caster does nothing after it is interrupted."""
    charge_stops_at_yd: Yards
    """How far from its target a Charge ends."""
    pet_follows_within_yd: Yards
    """A pet that has no target stays within this distance of its owner."""
    gather_within_yd: Yards
    """A player that has no target walks to within this distance of the centre."""
    flight_headings: Annotated[Whole, Field(ge=1, le=64)]
    """How many directions a unit considers when it flees and meets a wall."""
    flight_distance_weight: Score
    """How much it favours a direction for each yard that this leaves between it and its pursuer."""
    flight_alignment_weight: Score
    """How much it favours a direction for pointing away from its pursuer."""
    orbs_at_s: Seconds
    """When the Shadow Sight orbs appear."""
    orbs_z_yd: Yards
    """How far to each side of the centre the orbs are."""
    orb_radius_yd: Yards
    """How near a unit must come to pick an orb up."""
    pet_extra_distance_yd: Yards
    """A pet seems this much farther away to anyone who picks the nearest enemy."""
    heal_pet_below_pct: Percent
    """A healer heals or shields a pet only below this health."""
    heal_pet_team_above_pct: Percent
    """A healer tends a pet only while all its team's players are above this health."""
    control_priest_score: Score
    """Crowd control goes to the enemy with the highest score. A Priest scores this or, if a Priest is the kill
    target, everyone else does."""
    control_spare_score: Score
    """What an enemy scores for not being the kill target."""
    control_health_step: Positive
    """An enemy scores one point for each this much health that it has."""
    control_health_most: Score
    """The most that an enemy scores for its health."""
    control_pet_score: Score
    """What an enemy scores for being a pet."""


class Ability(Table):
    """An ability, and the aura of the same name that it leaves if it has a duration."""

    title: str = ""
    """Its name in logs, if that differs from its key."""
    log_word: str = ""
    """The tag of its lines in logs."""
    target: Literal["enemy", "ally", "self", "team", "enemies_around", "either", "anyone"] = "enemy"
    """Whom it is used on. `either` hurts an enemy or heals a friend. `team` and `enemies_around` reach all in range."""
    school: str = ""
    """Its school, if it is a spell. Only spells can be locked out or silenced."""
    cost: Amount = 0
    """What it costs in mana, rage or energy."""
    least_range_yd: Yards = 0
    """Its minimum range."""
    range_yd: Yards = 0
    """Its range, or the radius of an area ability."""
    heal_range_yd: Yards = 0
    """Its range when it is used as a heal, as Holy Shock can be."""
    cast_s: Seconds = 0
    """Its cast time."""
    channel_s: Seconds = 0
    """How long it is channelled."""
    cooldown_s: Seconds = 0
    """Its cooldown."""
    cools_from_start: Flag = False
    """Its cooldown starts when the cast begins, and not when it ends."""
    gcd_s: Seconds = 1.5
    """The global cooldown that it starts."""
    breaks_free: Flag = False
    """It can be used while incapacitated."""
    yards_per_s: Amount = 0
    """The speed of its missile."""

    damage_min: Amount = 0
    """Its lowest base damage."""
    damage_max: Amount = 0
    """Its highest base damage."""
    ap_coefficient: Amount = 0
    """The share of attack power that its damage gains."""
    sp_coefficient: Amount = 0
    """The share of spell power that its damage gains."""
    heal_min: Amount = 0
    """Its lowest base healing."""
    heal_max: Amount = 0
    """Its highest base healing."""
    heal_coefficient: Amount = 0
    """The share of spell power that its healing gains."""
    tick_damage: Amount = 0
    """The damage of each tick."""
    tick_s: Annotated[Period, Field(ge=0.1)] | None = None
    """The time between ticks."""
    self_heal: Amount = 0
    """What it heals its caster for, at each tick of a channel or for each aura that it dispels."""
    lockout_s: Seconds | None = None
    """For an interrupt: how long the interrupted school is locked out."""
    silence_s: Seconds = 0
    """How long it silences its target."""
    dispels: Literal["", "any", "most_urgent"] = ""
    """Which magic aura it removes: any one at random, or the one with the highest `urgency`."""
    second_aura: str = ""
    """Another ability's aura, which it also puts on its target."""
    self_aura: str = ""
    """Another ability's aura, which it puts on its caster."""
    ends: str = ""
    """An aura of its caster's that it removes."""

    duration_s: Seconds = 0
    """How long its buff or debuff lasts."""
    aura_on_self: Flag = False
    """Its aura goes on its caster, and not on its target."""
    flags: tuple[str, ...] = ()
    """The states that its aura gives, such as `rooted`."""
    urgency: Annotated[Whole, Field(ge=0, le=1000)] = 0
    """If above 0, its aura can be dispelled. The highest is dispelled first."""
    breaks_above: Amount | None = None
    """Its aura breaks once its bearer has taken more than this much damage."""
    absorb: Amount = 0
    """The damage that its shield absorbs."""
    next_swing_pct: Amount | None = None
    """It raises the damage of the next swing by this percentage."""
    pace: Annotated[Amount, Field(le=100)] = 1
    """The speed of a unit that it makes charge or wander, as a multiple of its usual speed."""
    turn_min_s: Period = 1
    """The shortest time for which a wandering unit keeps its direction."""
    turn_max_s: Period = 1
    """The longest time for which a wandering unit keeps its direction."""
    attack_power: Number = 0
    """The attack power that its aura adds."""
    max_health: Amount = 0
    """The maximum health that its aura adds."""
    max_mana: Amount = 0
    """The maximum mana that its aura adds."""
    speed_pct: Change = 0
    """Its aura changes movement speed by this percentage."""
    cast_time_pct: Change = 0
    """Its aura changes cast times by this percentage."""
    damage_done_pct: Change = 0
    """Its aura changes all damage done by this percentage."""
    physical_damage_done_pct: Change = 0
    """Its aura changes physical damage done by this percentage."""
    damage_taken_pct: Change = 0
    """Its aura changes damage taken by this percentage."""
    healing_taken_pct: Change = 0
    """Its aura changes healing received by this percentage."""

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        for low, high in (("damage_min", "damage_max"), ("heal_min", "heal_max"), ("turn_min_s", "turn_max_s")):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"has {low} above {high}; set both")
        return self


class Line(Table):
    """An entry in a priority list. `scenarios/skirmish/conditions.py` explains `when` and `prefer`."""

    use: str  # An ability, or $opener or $curses for those that the match config chooses.
    on: str = "target"
    when: tuple[str, ...] = ()
    prefer: str = ""


class Unit(Table):
    """A class or, with the flag `pet`, a kind of pet."""

    assumption: str = ""
    """What its numbers assume. Results show this as a note."""
    flags: tuple[str, ...] = ()
    """What it is, such as `pet` or `caster`."""
    pet: str = ""
    """The pet that it brings by default."""
    health: Annotated[Number, Field(ge=1)] | None = None
    """Its maximum health."""
    health_pct_of_owner: Annotated[Number, Field(ge=1, le=10_000)] | None = None
    """A pet's maximum health, as a percentage of its owner's before buffs."""
    resource: str = "mana"
    """What its abilities cost."""
    resource_max: Amount
    """Its maximum mana, rage or energy."""
    resource_per_s: Amount = 0
    """The resource that it regains each second."""
    resource_per_swing: Amount = 0
    """The resource that each of its swings gives."""
    resource_pct_of_health_lost: Amount = 0
    """The resource that it gains, as a percentage of the health that it loses."""
    swing_damage: Amount
    """The damage of its auto attack."""
    swings_per_s: Annotated[Positive, Field(le=20)]
    """How many auto attacks it makes a second."""
    swing_range_yd: Yards
    """The range of its auto attack."""
    attack_power: Amount = 0
    """Its attack power."""
    spell_power: Amount = 0
    """Its spell power."""
    spell_power_pct_of_owner: Amount = 0
    """The percentage of its owner's spell power that a pet gains."""
    crit_pct: Percent
    """Its crit chance."""
    speed: Annotated[Amount, Field(le=100)]
    """How many yards it runs a second."""
    stops_at_yd: Yards
    """How close to its target it moves."""
    starts_with: str = ""
    """An ability that it has used before the match, such as Stealth."""
    thresholds: dict[str, Amount] = {}
    """The numbers that the conditions of its priority list name."""
    priority: tuple[Line, ...]
    """Its priority list. The first usable line is taken."""

    def uses(self, word: str) -> bool:
        """Whether its priority list has this ability, or this placeholder for one."""
        return any(line.use == word for line in self.priority)


class Tables(NamedTuple):
    rules: Rules
    units: dict[str, Unit]
    abilities: dict[str, Ability]

    def kinds(self, pets: bool) -> list[str]:
        """The names of the pets, or else of the classes."""
        return [name for name, unit in self.units.items() if ("pet" in unit.flags) == pets]


@functools.cache
def bundled() -> Tables:
    """The arena's own tables, untuned."""
    return Tables(
        rules=validated(Rules, _read("rules")),
        units={name: validated(Unit, row, name) for name, row in _read("units").items()},
        abilities={name: validated(Ability, row, name) for name, row in _read("abilities").items()},
    )


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text("utf-8"))


def numbers(row: Rules | Unit | Ability) -> dict[str, float]:
    """What can be tuned in a row: the numbers that it gives, and the price of any ability."""
    fields = set(row.model_fields_set)
    if isinstance(row, Ability) and fields & {"cost", "cooldown_s"}:
        fields |= {"cost", "cooldown_s", "gcd_s"}
    values = {name: value for name, value in row if name in fields and type(value) in (int, float)}
    return values | (row.thresholds if isinstance(row, Unit) else {})


def all_rows(tables: Tables) -> dict[str, Rules | Unit | Ability]:
    return {"rules": tables.rules, **tables.units, **tables.abilities}


def names_row(word: str) -> bool:
    """Whether a word is the name of something that can be tuned."""
    return folded(word) in map(folded, all_rows(bundled()))


def _locate(rows: Mapping[str, Any], key: str) -> tuple[str, str]:
    """The row and the field that a tuning key names, as the tables spell them."""
    written, _, field = key.rpartition(".")
    if not written:
        raise ScenarioError(f"tuning.{key}", "should name a row and a field, as in spell_lock.lockout_s.")
    name = next((name for name in rows if folded(name) == folded(written)), None)
    if name is None:
        cure = suggestion(written, rows, "arena_tuning")
        raise ScenarioError(f"tuning.{key}", f"matches no arena ability, class or pet; {cure}")
    if snake(field) not in (fields := numbers(rows[name])):
        raise ScenarioError(f"tuning.{key}", f"{name} has no {field}; {suggestion(field, fields)}")
    return name, snake(field)


def tuned(tuning: Mapping[str, Any]) -> tuple[Tables, dict[str, float]]:
    """The tables with these numbers changed, and the changes under their proper names."""
    base = bundled()
    rows: dict[str, Any] = all_rows(base)
    changes: dict[str, dict[str, Any]] = {}
    for key, value in flattened(tuning).items():
        name, field = _locate(rows, key)
        if (factor := factor_of(value, key)) is not None:
            value = scaled(numbers(rows[name])[field], factor, key)
        if value is not None:
            changes.setdefault(name, {})[field] = value
    for name, fields in changes.items():
        rows[name] = _changed(name, rows[name], fields)
    tables = Tables(
        rules=rows["rules"],
        units={name: rows[name] for name in base.units},
        abilities={name: rows[name] for name in base.abilities},
    )
    return tables, {f"{name}.{field}": numbers(rows[name])[field] for name in changes for field in changes[name]}


def _changed(name: str, row: Table, fields: Mapping[str, Any]) -> Table:
    data = row.model_dump(exclude_unset=True)
    thresholds = data.get("thresholds", {})
    for field, value in fields.items():
        if field in thresholds:
            thresholds[field] = value
        else:
            data[field] = value
    return validated(type(row), data, f"tuning.{name}")
