"""The keys of a scenario. Game names are checked later, against the tables."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ...kernels.vocabulary import MAX_TARGETS
from ..game.catalog import Customisation
from ..game.documents import Document, extended, names_pet_row
from ..game.pet_effects import split_effect
from ..game.pet_rows import Food, LevelStats, School
from ..game.schema import FORMAT, Owner, Pet, RuleSet, Seed, Talents, Timelines, either
from ..inputs.errors import ScenarioError, blamed_on
from ..inputs.fields import (
    HIGHEST_LEVEL,
    LONGEST_S,
    Amount,
    Dotted,
    Flag,
    Fraction,
    Health,
    Name,
    Period,
    Seconds,
    Several,
    Table,
    Text,
    Whole,
    Word,
    check_tuning_prefix,
    validated,
)
from ..inputs.overrides import overridden

MOST_EVENTS = 500
MOST_OWN_ROWS = 500  # Of each kind.
STABLE_SLOTS = 4

COUNT_METRICS = ("crits", "misses", "procs")

DamageMetric = Literal["pet_dps", "owner_dps", "total_dps", "time_to_kill_s", "burst_dps", "damage_per_summoning"]
Metric = Word[Literal[DamageMetric, "crits", "misses", "procs", "damage_taken", "starved_s", "resource_wasted"]]
FirstUse = Annotated[
    Literal["never"] | Seconds, either('a time in seconds from 0, or "never" (pet.priority takes more)')
]


class Fight(Table):
    length_s: Period = 300
    length_variation_s: Seconds = 0
    below_35_fraction: Fraction = 0.35
    below_20_fraction: Fraction = 0.2
    distance_yd: Amount = 0
    burst_window_s: Period | None = None

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if self.length_s - self.length_variation_s < 0.001 or self.length_s + self.length_variation_s > LONGEST_S:
            raise ValueError("would last no time, or over four hours; lower length_variation_s")
        return self


class Target(Table):
    level: Annotated[Whole, Field(ge=1, le=HIGHEST_LEVEL + 3)] | None = None
    boss: Flag | None = None
    humanoid: Flag = False
    count: Annotated[Whole, Field(ge=1, le=MAX_TARGETS)] = 1
    health: Health | None = None
    armor: Amount | None = None
    block_value: Amount | None = None
    resistance: Amount = 0
    debuffs: Several[Name] = ()


_EVENT_OPTIONS = {
    "apply": ("duration_s", "stacks"),
    "dispel": (),
    "shield": ("duration_s", "schools"),
    "dismiss": ("at_fraction",),
    "downtime_s": ("distance_yd",),
    "rest_s": ("distance_yd",),
    "swap": (),
    "feed": ("food_level",),
}


class Event(Table):
    """One thing that happens at a time, or again and again. `_EVENT_OPTIONS` says which keys go together."""

    at_s: Seconds = 0
    at_fraction: Fraction | None = None  # Of each fight's own length, in place of `at_s`.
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
        if self.at_fraction is not None and (self.at_s or self.every_s):
            raise ValueError("at_fraction does not go with at_s or every_s; remove one")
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


Estimator = Word[Literal["plain", "controlled"]]
OwnRows = Annotated[dict[Name, dict[str, Any]], Field(max_length=MOST_OWN_ROWS)]


class Scenario(Table):
    format: Annotated[Whole, Field(ge=1)] = FORMAT
    name: Text = ""
    description: Text = ""
    seed: Seed = 1
    timelines: Timelines = 10_000
    target_error: Annotated[Amount, Field(gt=0)] | None = None
    metric: Metric | None = None
    counts: Flag = False
    estimator: Estimator | None = None
    rules: RuleSet = "azerothcore"
    switches: dict[Name, RuleSet] = {}
    fight: Fight = Fight()
    target: Target = Target()
    gear: Name | None = None  # A tier, which gives the owner's stats at its level.
    gear_tiers: OwnRows = {}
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

    @property
    def keeps_counts(self) -> bool:
        """Whether each timeline's crits, misses and procs are wanted."""
        return self.counts or self.metric in COUNT_METRICS

    def customisation(self) -> Customisation:
        """What the scenario chooses and changes in the game's tables."""
        return Customisation(
            rules=self.rules,
            switches=self.switches,
            abilities=self.abilities,
            auras=self.auras,
            families=self.families,
            tuning=self.tuning,
            pets=(self.pet.family, *(pet.family for pet in self.stable.values())),
        )

    def document(self) -> dict[str, Any]:
        """Plain data that gives this scenario again. Defaults never change, so they are left out."""
        return {"format": FORMAT, **self.model_dump(mode="json", exclude_unset=True, warnings=False)}


def check(document: Document, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """Validates a document, with any overrides by dotted key, as a pet scenario. Raises ScenarioError."""
    with blamed_on(document.source):
        if document.command != "run":
            raise ScenarioError("", f"is not a pet scenario; give it to `petbalance {document.command}`.")
        data = overridden(document.data, overrides or {})
        data = extended(data, Path(), ()) if "extends" in data else data
        data.pop("sweep", None)
        if isinstance(version := data.get("format"), int) and version > FORMAT:
            raise ScenarioError("format", f"is {version}, and this petbalance reads up to {FORMAT}; upgrade it.")
        check_tuning_prefix(Scenario, data, functools.partial(names_pet_row, document.game, data))
        _refuse_pet_stats(data)
        return validated(Scenario, data)


def _refuse_pet_stats(data: Mapping[str, Any]) -> None:
    """Explains a key such as `pet.haste_pct`. The owner's key of that name is no cure, as most pets do not read it."""
    if "haste_pct" in data:
        raise ScenarioError("haste_pct", f"unknown key; {_as_an_aura('haste_pct')}")
    pet = data.get("pet")
    for key in pet if isinstance(pet, Mapping) else ():
        if not isinstance(key, str) or key in Pet.model_fields or key == "hit_pct":  # Every pet takes its owner's hit.
            continue
        if key in LevelStats.model_fields:
            cure = f"a pet's base stats are tuned by family and level, as in tuning.cat.level_80.{key}."
            raise ScenarioError(f"pet.{key}", f"unknown key; {cure}")
        if split_effect(key):
            raise ScenarioError(f"pet.{key}", f"unknown key; {_as_an_aura(key)}")


def _as_an_aura(effect: str) -> str:
    return f'give the pet an aura of your own: set auras.mine.{effect}, and add "mine" to pet.buffs.'
