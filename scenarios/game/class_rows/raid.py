"""What a raid gives to everyone in a rotation."""

from ...inputs.fields import Seconds, Table
from .effects import Effects
from .words import Key, Keys


class RaidBuff(Table):
    """The strongest buff or debuff of one group. It stands in for every effect that has its name as `group`."""

    marks: Keys = ()  # Auras that conditions find on every enemy.
    pet_buffs: Keys = ()  # Rows of the buff table, for a pet's stats.
    spell_group: Key | None = None  # What the spell tables call this group.
    lasts_s: Seconds | None = None  # From the pull. By default, all fight.
    effects: Effects = {}
