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
    """It is a boss, and so is worth long cooldowns."""
    levels_up: Annotated[Whole, Field(ge=0, le=3)] = 0
    """How many levels it is above the party."""
    armor: Amount = 0
    """Its armor at level 80."""
    main_hand: Weapon | None = None
    """Its weapon. Without one it does not swing."""
    moves: Flag = True
    """Whether it can move."""
    wants_control: Flag = False
    """The party should use crowd control on it."""
    abilities: Keys = ()
    """The abilities that it uses."""
    source: Text = ""
    """Where its numbers come from."""


class Group(Table):
    """Enemies of one kind that arrive and leave together."""

    creature: Key
    """The kind of enemy."""
    count: Annotated[Positive, Field(le=10)] = 1
    """How many there are."""
    at_yd: Annotated[Number, Field(ge=-100, le=100)] = 0
    """How far they stand to the side of the party's line of attack."""
    engaged: Flag = True
    """They are part of the fight. If false, nobody has pulled them, and nobody should hit them."""
    first_s: Seconds = 0
    """When they first arrive."""
    life_s: Annotated[Period, Field(ge=1)] | None = None
    """How long they live. By default they stay to the end."""
    every_s: Annotated[Period, Field(ge=1)] | None = None
    """A new wave arrives at this interval."""


class Encounter(Table):
    """A fight: its length, its enemies, and whether a party takes part."""

    about: Text = ""
    """A description, which reports show."""
    length_s: FightLength = 300
    """How long the fight lasts."""
    party: Flag = False
    """A party of five takes part. If false, the character fights alone."""
    steady: Flag = False
    """Mana never runs out."""
    enemies: Annotated[dict[Key, Group], Field(min_length=1, max_length=8)]
    """Its groups of enemies, by name."""
