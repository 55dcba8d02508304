"""The keys that several kinds of scenario share: the format, the seed, the rule set, and a pet with its owner."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainSerializer, ValidatorFunctionWrapHandler, WrapValidator

from ..inputs.fields import (
    Amount,
    Dotted,
    Flag,
    Fraction,
    Name,
    Number,
    Percent,
    Period,
    Seconds,
    ServerLevel,
    Several,
    Table,
    Text,
    Whole,
    Word,
    word,
)
from .talents import digits_of

FORMAT = 1
MOST_TIMELINES = 2**31 - 2**16

RuleSet = Word[Name]  # The catalog checks it against the game's.
Seed = Annotated[Whole, Field(ge=0, lt=2**64)]
Timelines = Annotated[Whole, Field(ge=1, le=MOST_TIMELINES)]


def either(expected: str) -> WrapValidator:
    """A validator that gives one message for a union, in place of one for each of its members."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(word(value) if isinstance(value, str) and value.strip().isalpha() else value)
        except ValueError:
            raise ValueError(f"should be {expected}") from None

    return WrapValidator(validate)


Happiness = Annotated[
    Literal["happy", "content", "unhappy"] | Amount, either("happy, content, unhappy or a number from 0")
]

Extra = Annotated[Number, Field(ge=-10_000, le=10_000)]
Ranks = dict[Name, Annotated[Whole, Field(ge=0, le=30)]]


def _talents(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    """Validates talents. A calculator's digits stay as they are; anything else must be a table."""
    if type(value) not in (str, int):
        return handler(value)
    if (digits := digits_of(str(value))) is None:
        raise ValueError('should be a table such as { frenzy = 4 }, or a talent calculator\'s digits such as "5120-03"')
    return digits


Talents = Annotated[Ranks, WrapValidator(_talents), PlainSerializer(lambda value: value)]


class Priority(Table):
    """A line of a pet's or a hunter's list: the first whose ability is ready and whose conditions all hold is cast."""

    cast: Name
    after_s: Seconds = 0
    time_left_above_s: Seconds = 0
    mana_above_pct: Percent = 0
    mana_below_pct: Percent | None = None
    if_up: Name | None = None
    unless_up: Name | None = None
    targets_at_least: Whole = 1
    when: Text = ""  # In the condition language.
    at_s: Annotated[Several[Seconds], Field(max_length=100)] = ()  # One use for each, then or as soon as it can be.
    refresh: Flag = False  # Whether it is cast even while its own DoT or aura is up.
    wait_s: Seconds = 0  # In a hunter's list: the lines below wait while its cooldown has less than this to run.


def _as_line(value: Any) -> Any:
    """A line of a priority list as a table. A bare name or spell id is short for `cast`."""
    return {"cast": value} if type(value) in (str, int) else value


def _named_or_listed(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
    return value.strip() if isinstance(value, str) else handler(value)


def _written_list(value: Any) -> Any:
    return value if isinstance(value, str) else [line.model_dump(exclude_unset=True) for line in value]


Priorities = Annotated[tuple[Annotated[Priority, BeforeValidator(_as_line)], ...], Field(max_length=30)]
Rotation = Annotated[Priorities, WrapValidator(_named_or_listed), PlainSerializer(_written_list)]  # Or a list's name.


class Owner(Table):
    """The `owner` section: the stats that a pet inherits and, with a `rotation`, the hunter who shoots beside it."""

    level: ServerLevel | None = None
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
    melee_hits_per_s: Annotated[Amount, Field(le=20)] | None = None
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
    spell_hit_pct: Percent = 0  # These two are for the damage of a hunter's items.
    spell_crit_pct: Percent = 0
    precast: Annotated[dict[Name, Seconds], Field(max_length=8)] = {}  # How long before the pull each is used.
    # As on one more piece of a hunter's gear, with all that it brings.
    extra_attack_power: Extra = 0
    extra_agility: Extra = 0
    extra_intellect: Extra = 0
    extra_stamina: Extra = 0
    extra_hit_rating: Extra = 0
    extra_crit_rating: Extra = 0
    extra_haste_rating: Extra = 0
    extra_armor_penetration_rating: Extra = 0


class Pet(Table):
    """The `pet` section. A stat that is given replaces the one that would be worked out."""

    name: Name | None = None
    family: Name = "wolf"
    level: ServerLevel = 80
    happiness: Happiness = "happy"
    position: Word[Literal["behind", "front"]] = "behind"
    talents: Talents = {}
    ranks: Annotated[Ranks, Dotted] = {}
    buffs: Several[Name] = ()
    autocast: Annotated[dict[Name, Flag], Dotted] = {}
    priority: Priorities = ()
    attack_power: Amount | None = None
    spell_power: Amount | None = None
    crit_pct: Percent | None = None
    health: Annotated[Amount, Field(ge=1)] | None = None
    weapon_min: Amount | None = None
    weapon_max: Amount | None = None
    swing_s: Period | None = None
    healing_per_s: Amount = 0
    revive_after_s: Seconds | None = None
