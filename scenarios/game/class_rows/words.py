"""The names and choices that rows of several kinds share."""

import re
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field

from ...inputs.fields import Name, Several, Whole, Word
from ...inputs.names import snake


def key(name: str) -> str:
    """A game name as the tables spell it: `Power Word: Shield` is power_word_shield."""
    return re.sub(r"[\W_]+", "_", snake(name)).strip("_") or "_"


Key = Annotated[Name, AfterValidator(key)]
Keys = Annotated[Several[Key], Field(max_length=64)]
Count = Annotated[Whole, Field(ge=0, le=1000)]
Positive = Annotated[Whole, Field(ge=1, le=1000)]
Role = Word[Literal["dps", "tank", "healer"]]
Resource = Literal["mana", "rage", "energy", "runic_power"]
Readiness = Literal["ready", "beta", "needs_testing"]
School = Literal["physical", "holy", "fire", "nature", "frost", "shadow", "arcane"]
SCHOOLS: tuple[str, ...] = get_args(School)
MAGIC_SCHOOLS = tuple(school for school in SCHOOLS if school != "physical")

Dispelled = Literal["magic", "disease", "poison", "curse"]
CreatureType = Literal["beast", "demon", "dragonkin", "elemental", "giant", "humanoid", "mechanical", "undead"]
WeaponKind = Literal["axe", "mace", "sword", "polearm", "fist", "staff"]
