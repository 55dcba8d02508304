"""The parts of an export that are read. As in any protobuf JSON, a missing key means 0, false or empty."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from ...inputs.errors import ScenarioError, blamed_on
from ...inputs.fields import Flag, Fraction, Number, Seconds, Table, Text, Whole, validated
from ...inputs.files import parse_document, read_text
from ...inputs.names import folded

_DEEPEST = 100  # A rotation's conditions nest far deeper than a scenario may.
_STRENGTHS = {"false": 0, "true": 1, "missing": 0, "regular": 1, "improved": 2}


def _strength(value: Any) -> Any:
    """A setting as a number: 0 is off, 1 on and 2 talented. For some settings it is a count."""
    if not isinstance(value, str | bool):
        return value
    return _STRENGTHS.get(folded(str(value)).removeprefix("tristateeffect"), value)


def spaced(name: str) -> str:
    """A camelCase name in snake_case."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.strip()).lower()


Settings = dict[Text, Annotated[Whole, BeforeValidator(_strength), Field(ge=0)]]


class _Message(Table):
    """A protobuf message. Its keys may be in any spelling, and those that are not read are ignored."""

    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, table: Any) -> Any:
        if not isinstance(table, Mapping):
            return table
        names = {folded(name): name for name in cls.model_fields}
        return {names.get(folded(key), key): value for key, value in table.items() if value is not None}


class Options(_Message):
    pet_type: Text = ""
    summon: Text = ""
    pet_talents: Settings = {}
    pet_uptime: Fraction | None = None
    use_hunters_mark: Flag = False


class Spec(_Message):
    options: Options = Options()


class Consumes(_Message):
    pet_food: Text = ""
    pet_scroll_of_agility: Whole = 0
    pet_scroll_of_strength: Whole = 0


class Player(_Message):
    race: Text = ""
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


class Target(_Message):
    id: Whole = 0
    level: Annotated[Whole, Field(ge=0, le=83)] = 0
    mob_type: Text = ""
    stats: list[Number] = []
    suppress_dodge: Flag = False


class Encounter(_Message):
    duration: Seconds = 0
    duration_variation: Seconds = 0
    execute_proportion_20: Fraction = 0
    execute_proportion_25: Fraction = 0
    execute_proportion_35: Fraction = 0
    use_health: Flag = False
    targets: list[Target] = []


class Export(_Message):
    player: Player
    raid_buffs: Settings = {}
    party_buffs: Settings = {}
    debuffs: Settings = {}
    encounter: Encounter = Encounter()


def read_export(path: Path) -> Export:
    text = read_text(path)
    with blamed_on(str(path)):
        cure = "in wowsims' simulator for one player, choose Export, then JSON, and save that."
        if text.lstrip().startswith("http"):
            raise ScenarioError("", f"is a link; {cure}")
        document = parse_document(text, as_json=True, deepest=_DEEPEST)
        if "player" not in map(folded, document):
            raise ScenarioError("", f"has no player; {cure}")
        return validated(Export, document)


def cooldown_delay_s(rotation: Any) -> float | None:
    """When a rotation first lets cooldowns be autocast. None unless that rests on the time alone."""
    text = re.sub(r"\s", "", json.dumps(rotation, sort_keys=True)).lower()
    step = '{"autocastothercooldowns":{}'
    seconds = r'{"const":{"val":"([0-9]{1,4}(?:\.[0-9]{1,3})?)s?"}}'
    wait = ',"condition":{"cmp":{"lhs":{"currenttime":{}},"op":"opg[te]","rhs":' + seconds + "}}"
    found = re.search(rf"{re.escape(step)}(?:{wait})?}}", text)
    return float(found[1] or 0) if found else None
