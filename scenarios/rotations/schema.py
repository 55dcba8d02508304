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

    length_s: FightLength | None = None
    """How long the fight lasts. By default that is the encounter's length."""


class Target(Table):
    """The `target` section, which changes the encounter's first group of enemies."""

    armor: Amount | None = None
    """The enemies' armor. By default it is the encounter's."""
    count: Annotated[Whole, Field(ge=1, le=10)] | None = None
    """How many enemies there are. By default it is the encounter's number."""
    type: Word[CreatureType] = "demon"
    """Their creature type, for talents and abilities that depend on it."""


class Pet(Table):
    """The `pet` section: a hunter's pet and its talents."""

    family: Name = "wolf"
    """The family that Call Pet brings."""
    talents: dict[Name, Any] | Text | None = None
    """The pet's talents: ranks by name, or the digits from a talent calculator."""


class RotationScenario(Table):
    """A rotation scenario, with every key checked."""

    format: Annotated[Whole, Field(ge=1, le=FORMAT)] = FORMAT
    """The version of the scenario format."""
    name: Text = ""
    """The scenario's name in reports."""
    description: Text = ""
    """What the scenario is for. It changes nothing in the fight."""
    seed: Seed = 1
    """The same seed gives the same fights. `--seed` overrides it."""
    timelines: Annotated[Whole, Field(ge=1, le=MOST_TIMELINES)] = 500
    """How many fights to simulate. `--timelines` overrides it."""
    metric: Literal["total_dps", "pet_dps", "hps", "threat_per_s", "damage_taken_per_s", "deaths"] | None = None
    """The figure that sweeps, comparisons and analyses go by. By default it is `total_dps`, or `hps` for a healer."""
    rules: RuleSet = "azerothcore"
    """The rule set, which decides attack tables, rounding, and the numbers of summons and of the hunter's shots."""
    switches: dict[Name, RuleSet] = {}
    """Takes single rules from another rule set, as in `attack_table = "classic"`."""
    spec: Name
    """The specialization to play, such as `hunter/marksmanship`, or a class of your own."""
    secondary: Key | None = None
    """A second class from `[classes]`. The character also learns that class's abilities marked `general`."""
    level: Level = 80
    """The character's level, which sets its ranks and talent points."""
    talents: dict[Key, Annotated[Whole, Field(ge=0, le=9)]] | Text = "plan"
    """`"plan"` spends 51 points in the spec's tree and then 20 in a second, as far as the level allows. Or give
    `"premade"` (mod-playerbots' build), `"none"`, a calculator's digits or link, or ranks by name. The build must be
    legal."""
    priority: Priority | None = None
    """Your own priority list, in place of the spec's."""
    stats: dict[Key, Any] = {}
    """Totals at the pull, in place of those of the spec's bundled gear. Attack power follows a `strength` that you
    give, and so on, unless you give that too."""
    pet: Pet = Pet()
    """A hunter's pet."""
    encounter: Key | None = None
    """The fight to play. By default it is `dummy`, or `party` for a tank or a healer."""
    party: Annotated[Several[Name], Field(max_length=4)] | None = None
    """The specs of the other party members, in a party encounter. By default they are the other Ready specs."""
    raid_buffs: Flag | Keys = True
    """The raid's debuffs, haste, Bloodlust and mana returns: all, none, or a list. Buffs to stats are part of
    `stats` either way."""
    fight: Fight = Fight()
    """Changes the encounter's length."""
    target: Target = Target()
    """Changes the encounter's first group of enemies."""
    policy: dict[Key, Annotated[Number, Field(ge=0, le=LONGEST_FIGHT_S)]] = {}
    """Changes the thresholds of the shared rules, as in `execute_pct = 25`."""
    abilities: RawRows = {}
    """Your own abilities by name, which are added to the spec's class."""
    classes: RawRows = {}
    """Your own classes, by name."""
    tuning: Annotated[dict[str, Any], Dotted] = {}
    """Changes to the game's numbers, as in `"mage.fireball.max" = 1200`."""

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
