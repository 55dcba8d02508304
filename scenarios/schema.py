"""The keys of a scenario. Game names are checked later, against the tables."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidatorFunctionWrapHandler, WrapValidator, model_validator

from .fields import (
    Amount,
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
from .rows import School

FORMAT = 1
MOST_TIMELINES = 2**31 - 2**16
MOST_EVENTS = 500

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


def _flattened(table: Any) -> Any:
    """TOML reads an unquoted `claw.min = 1` as a table within a table."""
    if not isinstance(table, Mapping):
        return table
    flat = {}
    for key, value in table.items():
        inner = _flattened(value) if isinstance(value, Mapping) else {"": value}
        flat.update({f"{key}.{rest}".rstrip("."): item for rest, item in inner.items()})
    return flat


Dotted = BeforeValidator(_flattened)
Happiness = Annotated[
    Literal["happy", "content", "unhappy"] | Amount, _either("happy, content, unhappy or a number from 0")
]
FirstUse = Annotated[Literal["never"] | Seconds, _either('a time in seconds from 0, or "never"')]


class Fight(Table):
    length_s: Period = 300
    below_35_fraction: Fraction = 0.35


class Target(Table):
    level: Annotated[Whole, Field(ge=1, le=83)] | None = None
    boss: Flag | None = None
    humanoid: Flag = False
    armor: Amount | None = None
    block_value: Amount | None = None
    debuffs: Several[Name] = ()


class Owner(Table):
    level: Level | None = None
    ranged_attack_power: Amount = 0
    stamina: Amount = 0
    hit_pct: Percent = 0


class Pet(Table):
    family: Name = "wolf"
    level: Level = 80
    happiness: Happiness = "happy"
    position: Word[Literal["behind", "front"]] = "behind"
    buffs: Several[Name] = ()
    autocast: Annotated[dict[Name, Flag], Dotted] = {}
    attack_power: Amount | None = None
    spell_power: Amount | None = None
    crit_pct: Percent | None = None


class Event(Table):
    at_s: Seconds = 0
    apply: Name | None = None
    dispel: Name | None = None
    shield: Amount | None = None
    dismiss: Flag = False
    duration_s: Period | None = None
    stacks: Annotated[Whole, Field(ge=1, le=255)] | None = None
    schools: Several[School] = ()

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        actions = [action for action in _EVENT_OPTIONS if getattr(self, action) not in (None, False)]
        actions += ["shield"] if self.shield == 0 else []
        if len(actions) != 1:
            raise ValueError(f"needs exactly one of {', '.join(_EVENT_OPTIONS)}")
        if stray := self.model_fields_set - {"at_s", *_EVENT_OPTIONS, *_EVENT_OPTIONS[actions[0]]}:
            raise ValueError(f"{min(stray)} does not go with {actions[0]}; remove it")
        return self


_EVENT_OPTIONS = {"apply": ("duration_s", "stacks"), "dispel": (), "shield": ("duration_s", "schools"), "dismiss": ()}


class Scenario(Table):
    format: Annotated[Whole, Field(ge=1)] = FORMAT
    name: Text = ""
    description: Text = ""
    seed: Seed = 1
    timelines: Timelines = 10_000
    rules: RuleSet = "azerothcore"
    switches: dict[Name, RuleSet] = {}
    fight: Fight = Fight()
    target: Target = Target()
    owner: Owner = Owner()
    pet: Pet = Pet()
    cooldowns: Annotated[dict[Name, FirstUse], Dotted] = {}
    events: Annotated[Several[Event], Field(max_length=MOST_EVENTS)] = ()
    abilities: dict[Name, dict[str, Any]] = {}
    auras: dict[Name, dict[str, Any]] = {}
    families: dict[Name, dict[str, Any]] = {}
    tuning: Annotated[dict[str, Any], Dotted] = {}

    def document(self) -> dict[str, Any]:
        """Plain data that gives this scenario again. Defaults never change, so they are left out."""
        return {"format": FORMAT, **self.model_dump(mode="json", exclude_unset=True, warnings=False)}
