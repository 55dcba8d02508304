"""The keys of a rotation scenario: one that has `spec`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from ..game.class_catalog import ClassChanges
from ..game.class_rows.enemies import LONGEST_FIGHT_S, FightLength
from ..game.class_rows.profiles import Priority
from ..game.class_rows.words import CreatureType, Key, Keys
from ..game.schema import FORMAT, RuleSet, Seed
from ..inputs.fields import Amount, Dotted, Flag, Level, Name, Number, Several, Table, Text, Whole, Word

MOST_TIMELINES = 10_000_000

RawRows = Annotated[dict[Key, dict[str, Any]], Field(max_length=100)]


class Fight(Table):
    """The `fight` section."""

    length_s: FightLength | None = None  # By default, the encounter's.


class Target(Table):
    """The `target` section, which changes the encounter's first group of enemies."""

    armor: Amount | None = None
    count: Annotated[Whole, Field(ge=1, le=10)] | None = None
    type: Word[CreatureType] = "demon"


class Pet(Table):
    """The `pet` section: a hunter's pet and its talents."""

    family: Name = "wolf"  # The one that Call Pet brings.
    talents: dict[Name, Any] | Text | None = None


class RotationScenario(Table):
    """A rotation scenario, with every key checked."""

    format: Annotated[Whole, Field(ge=1, le=FORMAT)] = FORMAT
    name: Text = ""
    description: Text = ""
    seed: Seed = 1
    timelines: Annotated[Whole, Field(ge=1, le=MOST_TIMELINES)] = 500
    metric: Literal["total_dps", "pet_dps", "hps", "threat_per_s", "damage_taken_per_s", "deaths"] | None = None
    rules: RuleSet = "azerothcore"
    switches: dict[Name, RuleSet] = {}
    spec: Name
    secondary: Key | None = None
    level: Level = 80
    talents: dict[Key, Annotated[Whole, Field(ge=0, le=9)]] | Text = "plan"
    priority: Priority | None = None
    stats: dict[Key, Any] = {}
    pet: Pet = Pet()
    encounter: Key | None = None  # By default the dummy, or the party for a healer or tank.
    party: Annotated[Several[Name], Field(max_length=4)] | None = None  # The other members.
    raid_buffs: Flag | Keys = True
    fight: Fight = Fight()
    target: Target = Target()
    policy: dict[Key, Annotated[Number, Field(ge=0, le=LONGEST_FIGHT_S)]] = {}
    abilities: RawRows = {}  # Added to the spec's class.
    classes: RawRows = {}
    tuning: Annotated[dict[str, Any], Dotted] = {}

    def class_changes(self) -> ClassChanges:
        """What this scenario chooses and changes in the game's tables."""
        return ClassChanges(
            spec=self.spec,
            rules=self.rules,
            switches=self.switches,
            classes=self.classes,
            abilities=self.abilities,
            tuning=self.tuning,
        )

    def document(self) -> dict[str, Any]:
        """Plain data that gives this scenario again."""
        return {"format": FORMAT, **self.model_dump(mode="json", exclude_unset=True, warnings=False)}
