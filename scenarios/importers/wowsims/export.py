"""The parts of an export that are read. As in any protobuf JSON, a missing key means 0, false or empty."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from ...inputs.fields import Amount, Flag, Fraction, Number, Seconds, Table, Text, Whole
from ...inputs.names import folded

_STRENGTHS = {"false": 0, "true": 1, "missing": 0, "regular": 1, "improved": 2}


def _strength(value: Any) -> Any:
    """A setting as a number: 0 is off, 1 on and 2 talented. For some settings it is a count."""
    if not isinstance(value, str | bool):
        return value
    return _STRENGTHS.get(folded(str(value)).removeprefix("tristateeffect"), value)


def spaced(name: str) -> str:
    """A camelCase name in snake_case."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()


def is_chosen(choice: str) -> bool:
    """Whether a choice among flasks, potions and the like is anything but none."""
    return bool(choice) and "unknown" not in folded(choice)


def by_folded_name(table: Mapping[str, Any]) -> dict[str, Any]:
    """A table that can be read by a name in any spelling, once that is folded."""
    return {folded(key): value for key, value in table.items()}


Settings = dict[Text, Annotated[Whole, BeforeValidator(_strength), Field(ge=0)]]
ScrollRank = Annotated[Whole, Field(ge=0, le=5)]


class Message(Table):
    """A protobuf message. Its keys may be in any spelling, and those that are not read are ignored."""

    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        names = {folded(field.alias or name): field.alias or name for name, field in cls.model_fields.items()}
        return {names.get(folded(key), key): value for key, value in table.items() if value is not None}


class Options(Message):
    pet_type: Text = ""
    summon: Text = ""
    pet_talents: Settings = {}
    pet_uptime: Fraction | None = None
    use_hunters_mark: Flag = False
    ammo: Text = ""
    sniper_training_uptime: Amount = 0
    time_to_trap_weave_ms: Annotated[Amount, Field(le=60_000)] = 0
    totems: dict[Text, Any] = {}


class Spec(Message):
    options: Options = Options()


class Consumes(Message):
    pet_food: Text = ""
    pet_scroll_of_agility: ScrollRank = 0
    pet_scroll_of_strength: ScrollRank = 0
    flask: Text = ""
    battle_elixir: Text = ""
    guardian_elixir: Text = ""
    food: Text = ""
    default_potion: Text = ""
    prepop_potion: Text = ""
    default_conjured: Text = ""
    filler_explosive: Text = ""
    thermal_sapper: Flag = False
    explosive_decoy: Flag = False


class Worn(Message):
    """What is in one slot. An id of 0 is nothing."""

    id: Whole = 0
    enchant: Whole = 0
    gems: Annotated[list[Whole | None], Field(max_length=10)] = []


class Equipment(Message):
    items: Annotated[list[Worn | None], Field(max_length=30)] = []


class BonusStats(Message):
    stats: list[Number] = []
    pseudo_stats: list[Number] = []


class Player(Message):
    race: Text = ""
    equipment: Equipment = Equipment()
    bonus_stats: BonusStats = BonusStats()
    enable_item_swap: Flag = False
    profession1: Text = ""
    profession2: Text = ""
    buffs: Settings = {}
    consumes: Consumes = Consumes()
    talents_string: Text = ""
    glyphs: dict[Text, Whole] = {}
    rotation: Any = None
    in_front_of_target: Flag = False
    hunter: Spec | None = None
    warlock: Spec | None = None
    deathknight: Spec | None = None
    enhancement_shaman: Spec | None = None
    shadow_priest: Spec | None = None

    def has_profession(self, name: str) -> bool:
        return name in (folded(self.profession1), folded(self.profession2))


class Target(Message):
    id: Whole = 0
    level: Annotated[Whole, Field(ge=0, le=83)] = 0
    mob_type: Text = ""
    stats: list[Number] = []
    suppress_dodge: Flag = False


class Encounter(Message):
    duration: Seconds = 0
    duration_variation: Seconds = 0
    execute_proportion_20: Fraction = 0
    execute_proportion_25: Fraction = 0
    execute_proportion_35: Fraction = 0
    use_health: Flag = False
    targets: list[Target] = []


class Export(Message):
    player: Player
    raid_buffs: Settings = {}
    party_buffs: Settings = {}
    debuffs: Settings = {}
    encounter: Encounter = Encounter()
