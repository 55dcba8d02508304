"""The keys of a scenario. Game names are checked later, against the tables."""

import functools
from collections.abc import Mapping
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
    """How long the fight lasts. An event at exactly the end still counts."""
    length_variation_s: Seconds = 0
    """Each fight is up to this much shorter or longer than `length_s`, at random."""
    below_35_fraction: Fraction = 0.35
    """The share of the fight, at its end, in which the target is below 35% health. Not used with `target.health`."""
    below_20_fraction: Fraction = 0.2
    """The share of the fight, at its end, in which the target is below 20% health. Not used with `target.health`."""
    distance_yd: Amount = 0
    """How far the pet must run to its target at each pull."""
    burst_window_s: Period | None = None
    """Measures `burst_dps`: each fight's highest DPS over any stretch of this length."""

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if self.length_s - self.length_variation_s < 0.001 or self.length_s + self.length_variation_s > LONGEST_S:
            raise ValueError("would last no time, or over four hours; lower length_variation_s")
        return self


class Target(Table):
    level: Annotated[Whole, Field(ge=1, le=HIGHEST_LEVEL + 3)] | None = None
    """The target's level. By default it is three above the pet's."""
    boss: Flag | None = None
    """A boss always counts as three levels above its attacker. By default a level 83 target is a boss."""
    humanoid: Flag = False
    """A humanoid can parry attacks from the front, even if it is not a boss."""
    count: Annotated[Whole, Field(ge=1, le=MAX_TARGETS)] = 1
    """How many targets area abilities can hit. All share the debuffs, and only the first has shields."""
    health: Health | None = None
    """The fight ends when the target has taken this much damage, and execute phases follow its health."""
    armor: Amount | None = None
    """Armor before debuffs. By default it is that of a warrior-class creature of its level: 10,643 at level 83."""
    block_value: Amount | None = None
    """The damage that a block takes off a hit. By default it is half the target's level."""
    resistance: Amount = 0
    """Resistance to every school of magic."""
    debuffs: Several[Name] = ()
    """Debuffs that are up all fight, at full stacks. Under `classic`, Sunder Armor takes 6 s to stack up."""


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
    """When the event happens, counted from the pull."""
    at_fraction: Fraction | None = None
    """With `dismiss`, in place of `at_s`: a share of each fight's own length, so 0.5 is halfway."""
    every_s: Annotated[Period, Field(ge=0.1)] | None = None
    """Repeats the event at this interval."""
    apply: Name | None = None
    """Action: applies this buff to the pet, or this debuff to the target."""
    dispel: Name | None = None
    """Action: removes this buff or debuff, even a permanent one. `"shield"` removes the target's shields."""
    shield: Amount | None = None
    """Action: gives the target a shield that absorbs this much damage. Older shields absorb first."""
    dismiss: Flag | None = None
    """Action: dismisses the pet. Its DoTs keep ticking, and DPS is still taken over the whole fight."""
    downtime_s: Period | None = None
    """Action: the target cannot be attacked for this long."""
    rest_s: Period | None = None
    """Action: combat ends for this long. The pet then pulls from `fight.distance_yd`, in Prowl if it can."""
    swap: Name | None = None
    """Action, only during a rest: takes the pet of this name from `[stable]`."""
    feed: Food | None = None
    """Action, only during a rest: feeds the pet this food."""
    duration_s: Period | None = None
    """With `apply` or `shield`: how long it lasts. By default an aura has its own duration, and a shield has no end."""
    stacks: Annotated[Whole, Field(ge=1, le=255)] | None = None
    """With `apply`: how many stacks to apply. By default, the aura's own `stacks`."""
    schools: Several[School] = ()
    """With `shield`: the schools that it absorbs. By default, all of them."""
    distance_yd: Amount | None = None
    """With `downtime_s` or `rest_s`: how far the pet must run to its target afterwards."""
    food_level: Annotated[Whole, Field(ge=1, le=300)] | None = None
    """With `feed`: the level of the food. By default it is the pet's level."""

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
    """Hits that the pet takes."""

    damage: Amount
    """The damage of the hit before armor, or the low end of its range."""
    damage_max: Amount | None = None
    """The high end of its range. By default every hit deals `damage`."""
    at_s: Seconds = 0
    """When the first hit comes."""
    every_s: Period | None = None
    """Repeats the hit at this interval. By default there is only one."""
    school: School = "physical"
    """The school of the damage. Armor reduces only physical hits."""
    melee: Flag | None = None
    """A melee hit can miss, be dodged and crit, and needs the pet in reach. By default, physical hits are melee."""


class Ally(Table):
    """A creature that casts a buff on whoever near it lacks it."""

    casts: Name = "npc_bloodlust"
    """The buff that the ally casts."""
    first_s: Seconds = 0
    """When it starts casting."""
    wait_s: Period = 10
    """How long it waits after each cast."""
    on_itself_at_s: Seconds | None = None
    """At this time it also casts the buff on itself, unless it has it already."""
    range_yd: Amount = 30
    """The range of its spell."""
    distance_yd: Amount = 0
    """How far it stands from the simulated pet."""
    others: Annotated[Whole, Field(ge=0, le=10)] = 0
    """How many other creatures are in range, and may get the buff instead."""
    is_subject: Flag = False
    """The simulated pet is itself the caster."""


Estimator = Word[Literal["plain", "controlled"]]
OwnRows = Annotated[dict[Name, dict[str, Any]], Field(max_length=MOST_OWN_ROWS)]


class Scenario(Table):
    format: Annotated[Whole, Field(ge=1)] = FORMAT
    """The version of the scenario format."""
    name: Text = ""
    """The scenario's name in reports. By default it is the file's name."""
    description: Text = ""
    """What the scenario is for. It changes nothing in the fight."""
    seed: Seed = 1
    """The same seed gives the same fights. `--seed` overrides it."""
    timelines: Timelines = 10_000
    """How many fights to simulate. `--timelines` overrides it."""
    target_error: Annotated[Amount, Field(gt=0)] | None = None
    """Runs enough fights for the 95% interval to be within this percentage of the mean: 0.1 means 400 ± 0.4 DPS."""
    metric: Metric | None = None
    """The figure that sweeps, comparisons, rankings and analyses go by. By default it is `pet_dps`, or `total_dps`
    if the hunter is simulated."""
    counts: Flag = False
    """Also records each fight's crits, misses and procs."""
    estimator: Estimator | None = None
    """How means are worked out. `controlled` removes most of the luck, so it needs far fewer fights."""
    rules: RuleSet = "azerothcore"
    """The rule set: `azerothcore`, `trinitycore`, `classic` or `simplified`."""
    switches: dict[Name, RuleSet] = {}
    """Takes single rules from another rule set, as in `happiness_scope = "classic"`."""
    fight: Fight = Fight()
    """The length of the fight, and its phases."""
    target: Target = Target()
    """What the pet attacks."""
    gear: Name | None = None
    """A tier of gear, which sets the owner's stats for its level: `quest`, `dungeon`, `raid`, or one of
    `gear_tiers`."""
    gear_tiers: OwnRows = {}
    """Your own tiers of gear, by name."""
    owner: Owner = Owner()
    """The pet's owner."""
    pet: Pet = Pet()
    """The pet that is out at the pull."""
    builds: dict[Word[Literal["ferocity", "tenacity", "cunning"]], Talents] = {}
    """A talent build for each pet tree. A pet that has no `talents` of its own takes the build for its tree."""
    stable: Annotated[dict[Name, Pet], Field(max_length=STABLE_SLOTS)] = {}
    """Up to four more pets by name, each with the keys of `[pet]`. A `swap` event brings one out."""
    incoming: Annotated[Several[Incoming], Field(max_length=8)] = ()
    """Hits that the pet takes."""
    ally: Ally | None = None
    """A creature nearby that casts a buff."""
    cooldowns: Annotated[dict[Name, FirstUse], Dotted] = {}
    """When each named cooldown is first used, in seconds, or `"never"`. After that it is used whenever it is ready."""
    events: Annotated[Several[Event], Field(max_length=MOST_EVENTS)] = ()
    """Things that happen at set times, such as Bloodlust."""
    abilities: OwnRows = {}
    """Your own abilities, by name."""
    auras: OwnRows = {}
    """Your own buffs, debuffs and procs, by name."""
    families: OwnRows = {}
    """Your own pet families, by name."""
    tuning: Annotated[dict[str, Any], Dotted] = {}
    """Changes to the game's numbers, as in `"claw.ap_coefficient" = 0.08`."""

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
        data = extended(data) if "extends" in data else data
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
