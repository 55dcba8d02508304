"""The keys of a scenario. Game names are checked later, against the tables."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from ...kernels.vocabulary import MAX_TARGETS
from ..game.pet_rows import Food, School
from ..inputs.fields import (
    LONGEST_S,
    Amount,
    Dotted,
    Flag,
    Fraction,
    Level,
    Name,
    Percent,
    Period,
    Seconds,
    Several,
    Table,
    Text,
    Whole,
    Word,
    word,
)

FORMAT = 1
MOST_TIMELINES = 2**31 - 2**16
MOST_EVENTS = 500
MOST_OWN_ROWS = 500  # Of each kind.
STABLE_SLOTS = 4

RuleSet = Word[Literal["azerothcore", "simplified", "classic"]]
Seed = Annotated[Whole, Field(ge=0, lt=2**64)]
Timelines = Annotated[Whole, Field(ge=1, le=MOST_TIMELINES)]


def _either(expected: str) -> WrapValidator:
    """One message for a union, in place of one for each of its members."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(word(value) if isinstance(value, str) and value.strip().isalpha() else value)
        except ValueError:
            raise ValueError(f"should be {expected}") from None

    return WrapValidator(validate)


Happiness = Annotated[
    Literal["happy", "content", "unhappy"] | Amount, _either("happy, content, unhappy or a number from 0")
]
FirstUse = Annotated[Literal["never"] | Seconds, _either('a time in seconds from 0, or "never"')]


Ranks = dict[Name, Annotated[Whole, Field(ge=0, le=30)]]


def _talents(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    """A calculator's digits stay as they are; anything else must be a table."""
    digits = str(value).strip().rpartition("/")[2] if type(value) in (str, int) else None
    if digits is None:
        return handler(value)
    if not re.fullmatch(r"[0-9-]{0,120}", digits):
        raise ValueError('should be a table such as { frenzy = 4 }, or a talent calculator\'s digits such as "5120-03"')
    return digits


Talents = Annotated[Ranks, WrapValidator(_talents), PlainSerializer(lambda value: value)]


class Fight(Table):
    length_s: Period = 300
    length_variation_s: Seconds = 0
    below_35_fraction: Fraction = 0.35
    below_20_fraction: Fraction = 0.2
    distance_yd: Amount = 0

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if self.length_s - self.length_variation_s < 0.001 or self.length_s + self.length_variation_s > LONGEST_S:
            raise ValueError("would last no time, or over four hours; lower length_variation_s")
        return self


class Target(Table):
    level: Annotated[Whole, Field(ge=1, le=83)] | None = None
    boss: Flag | None = None
    humanoid: Flag = False
    count: Annotated[Whole, Field(ge=1, le=MAX_TARGETS)] = 1
    armor: Amount | None = None
    block_value: Amount | None = None
    resistance: Amount = 0
    debuffs: Several[Name] = ()


class Priority(Table):
    """A line of the hunter's list: the first whose ability is ready and whose conditions all hold is cast."""

    cast: Name
    after_s: Seconds = 0
    time_left_above_s: Seconds = 0
    mana_above_pct: Percent = 0
    mana_below_pct: Percent | None = None
    if_up: Name | None = None
    unless_up: Name | None = None
    targets_at_least: Whole = 1


def _as_line(value: Any) -> Any:
    return {"cast": value} if type(value) in (str, int) else value


def _named_or_listed(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    return value.strip() if isinstance(value, str) else handler(value)


def _written_list(value: Any) -> Any:
    return value if isinstance(value, str) else [line.model_dump(exclude_unset=True) for line in value]


Priorities = Annotated[tuple[Annotated[Priority, BeforeValidator(_as_line)], ...], Field(max_length=30)]
Rotation = Annotated[Priorities, WrapValidator(_named_or_listed), PlainSerializer(_written_list)]  # Or a list's name.


class Owner(Table):
    level: Level | None = None
    race: Name | None = None
    ranged_attack_power: Amount = 0
    attack_power: Amount = 0
    spell_power: Amount = 0
    strength: Amount = 0
    stamina: Amount = 0
    intellect: Amount = 0
    armor: Amount = 0
    hit_pct: Percent = 0
    crit_pct: Percent = 0
    haste_pct: Annotated[Amount, Field(le=1000)] = 0
    talents: Talents = {}
    glyphs: Several[Name] = ()
    dots: Annotated[Whole, Field(ge=0, le=20)] = 0
    ranged_crits_per_s: Annotated[Amount, Field(le=20)] = 0
    ranged_hits_per_s: Annotated[Amount, Field(le=20)] = 0
    auto_shot_fraction: Fraction = 0.5
    rotation: Rotation = ()
    buffs: Several[Name] = ()
    agility: Amount = 0
    mana: Amount = 0
    base_mana: Annotated[Amount, Field(ge=1)] | None = None
    mana_per_5_s: Amount = 0
    armor_penetration_pct: Percent = 0
    weapon_min: Amount = 0
    weapon_max: Amount = 0
    weapon_speed_s: Annotated[Period, Field(ge=0.1, le=10)] = 2.8
    ammo_dps: Amount = 0


class Pet(Table):
    name: Name | None = None
    family: Name = "wolf"
    level: Level = 80
    happiness: Happiness = "happy"
    position: Word[Literal["behind", "front"]] = "behind"
    talents: Talents = {}
    ranks: Annotated[Ranks, Dotted] = {}
    buffs: Several[Name] = ()
    autocast: Annotated[dict[Name, Flag], Dotted] = {}
    attack_power: Amount | None = None
    spell_power: Amount | None = None
    crit_pct: Percent | None = None
    health: Annotated[Amount, Field(ge=1)] | None = None
    weapon_min: Amount | None = None
    weapon_max: Amount | None = None
    swing_s: Period | None = None
    healing_per_s: Amount = 0
    revive_after_s: Seconds | None = None


_EVENT_OPTIONS = {
    "apply": ("duration_s", "stacks"),
    "dispel": (),
    "shield": ("duration_s", "schools"),
    "dismiss": (),
    "downtime_s": ("distance_yd",),
    "rest_s": ("distance_yd",),
    "swap": (),
    "feed": ("food_level",),
}


class Event(Table):
    at_s: Seconds = 0
    every_s: Annotated[Period, Field(ge=0.1)] | None = None
    apply: Name | None = None
    dispel: Name | None = None
    shield: Amount | None = None
    dismiss: Flag | None = None
    downtime_s: Period | None = None
    rest_s: Period | None = None
    swap: Name | None = None
    feed: Food | None = None
    duration_s: Period | None = None
    stacks: Annotated[Whole, Field(ge=1, le=255)] | None = None
    schools: Several[School] = ()
    distance_yd: Amount | None = None
    food_level: Annotated[Whole, Field(ge=1, le=300)] | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        actions = [
            name for name in _EVENT_OPTIONS if name in self.model_fields_set and getattr(self, name) is not False
        ]
        if len(actions) != 1:
            raise ValueError(f"needs exactly one of {', '.join(_EVENT_OPTIONS)}")
        if stray := self.model_fields_set - {"at_s", "every_s", *_EVENT_OPTIONS, *_EVENT_OPTIONS[actions[0]]}:
            raise ValueError(f"{min(stray)} does not go with {actions[0]}; remove it")
        return self


class Incoming(Table):
    """Blows at the pet."""

    damage: Amount
    damage_max: Amount | None = None
    at_s: Seconds = 0
    every_s: Period | None = None
    school: School = "physical"
    melee: Flag | None = None  # Whether it can be avoided and can crit; by default, if it is physical.


class Ally(Table):
    """A creature that casts a buff on whoever near it lacks it."""

    casts: Name = "npc_bloodlust"
    first_s: Seconds = 0
    wait_s: Period = 10
    on_itself_at_s: Seconds | None = None
    range_yd: Amount = 30
    distance_yd: Amount = 0
    others: Annotated[Whole, Field(ge=0, le=10)] = 0
    is_subject: Flag = False


OwnRows = Annotated[dict[Name, dict[str, Any]], Field(max_length=MOST_OWN_ROWS)]


class Scenario(Table):
    format: Annotated[Whole, Field(ge=1)] = FORMAT
    name: Text = ""
    description: Text = ""
    seed: Seed = 1
    timelines: Timelines = 10_000
    target_error: Annotated[Amount, Field(gt=0)] | None = None
    rules: RuleSet = "azerothcore"
    switches: dict[Name, RuleSet] = {}
    fight: Fight = Fight()
    target: Target = Target()
    owner: Owner = Owner()
    pet: Pet = Pet()
    builds: dict[Word[Literal["ferocity", "tenacity", "cunning"]], Talents] = {}
    stable: Annotated[dict[Name, Pet], Field(max_length=STABLE_SLOTS)] = {}
    incoming: Annotated[Several[Incoming], Field(max_length=8)] = ()
    ally: Ally | None = None
    cooldowns: Annotated[dict[Name, FirstUse], Dotted] = {}
    events: Annotated[Several[Event], Field(max_length=MOST_EVENTS)] = ()
    abilities: OwnRows = {}
    auras: OwnRows = {}
    families: OwnRows = {}
    tuning: Annotated[dict[str, Any], Dotted] = {}

    def document(self) -> dict[str, Any]:
        """Plain data that gives this scenario again. Defaults never change, so they are left out."""
        return {"format": FORMAT, **self.model_dump(mode="json", exclude_unset=True, warnings=False)}
