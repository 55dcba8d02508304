"""What a raid gives to everyone in a rotation."""

from ...inputs.fields import Seconds, Table
from .effects import Effects
from .words import Key, Keys


class RaidBuff(Table):
    """The strongest buff or debuff of one group. It stands in for every effect that has its name as `group`."""

    marks: Keys = ()
    """The debuffs that `target_has` finds on every enemy while the raid gives this."""
    pet_buffs: Keys = ()
    """The buffs of pet scenarios that it gives to pets."""
    spell_group: Key | None = None
    """The `group` that such buffs have in pet scenarios."""
    lasts_s: Seconds | None = None
    """How long it lasts from the pull. By default it lasts all fight."""
    effects: Effects = {}
    """What it does."""
