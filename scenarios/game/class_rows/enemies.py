"""Encounters and their creatures."""

from typing import Annotated

from pydantic import Field

from ...inputs.fields import Amount, Flag, Number, Period, Seconds, Table, Text, Whole
from .profiles import Weapon
from .words import Key, Keys, Positive

LONGEST_FIGHT_S = 3600

FightLength = Annotated[Period, Field(ge=1, le=LONGEST_FIGHT_S)]


class Creature(Table):
    """An enemy. Its health falls evenly over its life, so that every spec meets the same phases."""

    boss: Flag = False
    levels_up: Annotated[Whole, Field(ge=0, le=3)] = 0
    armor: Amount = 0
    main_hand: Weapon | None = None
    moves: Flag = True
    wants_control: Flag = False
    abilities: Keys = ()
    source: Text = ""


class Group(Table):
    """Enemies of one kind that arrive and leave together."""

    creature: Key
    count: Annotated[Positive, Field(le=10)] = 1
    at_yd: Annotated[Number, Field(ge=-100, le=100)] = 0  # To the side of the party's line of attack.
    engaged: Flag = True
    first_s: Seconds = 0
    life_s: Annotated[Period, Field(ge=1)] | None = None  # By default, to the end.
    every_s: Annotated[Period, Field(ge=1)] | None = None


class Encounter(Table):
    """A fight: its length, its enemies, and whether a party takes part."""

    about: Text = ""
    length_s: FightLength = 300
    party: Flag = False
    steady: Flag = False  # Mana never runs out.
    enemies: Annotated[dict[Key, Group], Field(min_length=1, max_length=8)]
