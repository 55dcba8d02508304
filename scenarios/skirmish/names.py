"""How the names of a skirmish's abilities and auras are put together, and taken apart again.

An ability's rolls follow from its name, so a change to any spelling here changes results.

    rend~tick        A part of Rend, which is counted under it.
    ~pull            A part of nothing: a timer or a marker that no player sees.
    2@bite           Bite of unit 2, as another unit names it.
    raid_bloodlust   What a raid buff brings.
    u3/enrage        An aura of unit 3's row Enrage.
    u3/enrage:proc   The aura that the row's trigger applies, where it may have one of its own too.
    u3/rage/while0   An aura that is renewed for as long as a condition holds.
"""

import re
from typing import NamedTuple, Self

PROC = ":proc"

_RAID = "raid_"
_WHILE = "/while"
_AURA = re.compile(rf"u(?P<unit>\d+)/(?P<row>\w+)({PROC})?(/.*)?")


class AbilityName(NamedTuple):
    """The parts of an ability's name. `str` joins them, and `parse` splits them."""

    ability: str  # Empty for a timer or a marker.
    part: str = ""
    unit: int | None = None  # None means the unit that names it.

    def __str__(self) -> str:
        name = f"{self.ability}~{self.part}" if self.part else self.ability
        return name if self.unit is None else f"{self.unit}@{name}"

    @classmethod
    def parse(cls, name: str) -> Self:
        unit, _, own_name = name.rpartition("@")
        ability, _, part = own_name.partition("~")
        return cls(ability, part, int(unit) if unit else None)


def hidden_ability(name: str) -> str:
    """The name of a timer or a marker, which is part of no ability: `~pull`."""
    return str(AbilityName("", name))


def charge_counter(aura: str) -> str:
    """The name of the aura whose stacks count another aura's charges."""
    return f"{aura}~charges"


def raid_buff(name: str) -> str:
    """The source of what a raid buff brings, kept apart from a class's own ability of that name."""
    return _RAID + name


def unit_aura(unit: int, name: str) -> str:
    """The name in the whole skirmish of one unit's aura."""
    return f"u{unit}/{name}"


def aura_row(aura: str) -> str:
    """The row that a `unit_aura` is of. Empty for a timer, a marker, and an aura of no one unit."""
    found = _AURA.fullmatch(aura)
    return found["row"] if found else ""


def conditional_aura(row: str, number: int) -> str:
    """The name of a row's aura that is renewed for as long as a condition holds."""
    return f"{row}{_WHILE}{number}"


def is_conditional(aura: str) -> bool:
    """Whether an aura's name was made by `conditional_aura`."""
    return _WHILE in aura
