"""The buffs that a pet refuses. A server blocks the kinds of aura by which the pet inherits from its owner."""

from typing import NamedTuple, Self

from .pet_rows import Family, Spell
from .rules import Rules

_PRIMARY_STATS = ("strength", "agility", "stamina", "intellect")
# Words in a family's `refuses` that stand for several effects. Any other is an effect, a buff or a group of buffs.
_SHORTHANDS = {
    "stats": [f"{stat}_{how}" for stat in _PRIMARY_STATS for how in ("flat", "pct")],
    "attack_power": ["attack_power_flat", "attack_power_pct"],
    "spell_power": ["spell_power_flat", "owner_spell_power_share_pct"],
    "armor": ["armor_pct"],
    "hit": ["hit_pct", "melee_hit_pct", "spell_hit_pct"],
}


class Refusals(NamedTuple):
    """The names of the effects, buffs and groups of buffs that do nothing to one pet."""

    names: frozenset[str] = frozenset()

    @classmethod
    def of(cls, family: Family, rules: Rules) -> Self:
        """What a family refuses under these rules."""
        words = family.refuses if rules.refuses_buffs else ()
        return cls(frozenset(name for word in words for name in _SHORTHANDS.get(word, [word])))

    def bars(self, row: Spell | Family, scope: str, stat: str) -> bool:
        """Whether the pet refuses one effect of a row. Its own family's row, and its owner's part of a buff, stand."""
        if not self.names or isinstance(row, Family):
            return False
        effect = f"{scope}_{stat}" if scope else stat
        is_refused_whole = row.name in self.names or row.group in self.names
        return effect in self.names or (is_refused_whole and not effect.startswith("owner_"))


NO_REFUSALS = Refusals()
