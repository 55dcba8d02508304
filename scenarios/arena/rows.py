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
    countdown_s: Annotated[Seconds, Field(le=600)]
    half_length_yd: Yards
    half_width_yd: Yards
    start_x_yd: Yards
    slot_spacing_yd: Yards
    pet_behind_yd: Yards
    pet_aside_yd: Yards
    crit_damage_factor: Amount
    crit_healing_factor: Amount
    interrupted_idle_s: Seconds
    charge_stops_at_yd: Yards
    pet_follows_within_yd: Yards
    gather_within_yd: Yards
    flight_headings: Annotated[Whole, Field(ge=1, le=64)]
    flight_distance_weight: Score
    flight_alignment_weight: Score
    orbs_at_s: Seconds
    orbs_z_yd: Yards
    orb_radius_yd: Yards
    pet_extra_distance_yd: Yards
    heal_pet_below_pct: Percent
    heal_pet_team_above_pct: Percent
    control_priest_score: Score
    control_spare_score: Score
    control_health_step: Positive
    control_health_most: Score
    control_pet_score: Score


class Ability(Table):
    """An ability, and the aura of the same name that it leaves if it has a duration."""

    title: str = ""
    log_word: str = ""
    # `either` hurts an enemy or heals a friend. `team` and `enemies_around` reach all within range.
    target: Literal["enemy", "ally", "self", "team", "enemies_around", "either", "anyone"] = "enemy"
    school: str = ""  # Physical unless given. Only spells can be locked out or silenced.
    cost: Amount = 0
    least_range_yd: Yards = 0
    range_yd: Yards = 0
    heal_range_yd: Yards = 0
    cast_s: Seconds = 0
    channel_s: Seconds = 0
    cooldown_s: Seconds = 0
    cools_from_start: Flag = False
    gcd_s: Seconds = 1.5
    breaks_free: Flag = False  # Usable while incapacitated.
    yards_per_s: Amount = 0

    damage_min: Amount = 0
    damage_max: Amount = 0
    ap_coefficient: Amount = 0
    sp_coefficient: Amount = 0
    heal_min: Amount = 0
    heal_max: Amount = 0
    heal_coefficient: Amount = 0
    tick_damage: Amount = 0
    tick_s: Annotated[Period, Field(ge=0.1)] | None = None
    self_heal: Amount = 0  # For each tick, or for an aura dispelled.
    lockout_s: Seconds | None = None  # Given for an interrupt.
    silence_s: Seconds = 0
    dispels: Literal["", "any", "most_urgent"] = ""
    second_aura: str = ""
    self_aura: str = ""
    ends: str = ""  # An aura of the user's.

    duration_s: Seconds = 0
    aura_on_self: Flag = False
    flags: tuple[str, ...] = ()
    urgency: Annotated[Whole, Field(ge=0, le=1000)] = 0  # Above 0 it can be dispelled, the highest first.
    breaks_above: Amount | None = None
    absorb: Amount = 0
    next_swing_pct: Amount | None = None
    pace: Annotated[Amount, Field(le=100)] = 1
    turn_min_s: Period = 1
    turn_max_s: Period = 1
    attack_power: Number = 0
    max_health: Amount = 0
    max_mana: Amount = 0
    speed_pct: Change = 0
    cast_time_pct: Change = 0
    damage_done_pct: Change = 0
    physical_damage_done_pct: Change = 0
    damage_taken_pct: Change = 0
    healing_taken_pct: Change = 0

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
    flags: tuple[str, ...] = ()
    pet: str = ""
    health: Annotated[Number, Field(ge=1)] | None = None
    health_pct_of_owner: Annotated[Number, Field(ge=1, le=10_000)] | None = None
    resource: str = "mana"
    resource_max: Amount
    resource_per_s: Amount = 0
    resource_per_swing: Amount = 0
    resource_pct_of_health_lost: Amount = 0
    swing_damage: Amount
    swings_per_s: Annotated[Positive, Field(le=20)]
    swing_range_yd: Yards
    attack_power: Amount = 0
    spell_power: Amount = 0
    spell_power_pct_of_owner: Amount = 0
    crit_pct: Percent
    speed: Annotated[Amount, Field(le=100)]
    stops_at_yd: Yards
    starts_with: str = ""
    thresholds: dict[str, Amount] = {}
    priority: tuple[Line, ...]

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
