"""The buffs that a pet refuses. A server blocks the kinds of aura by which the pet inherits from its owner."""

from typing import NamedTuple, Self

from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.names import folded
from .catalog import Catalog
from .pet_effects import split_effect
from .pet_rows import Family, Spell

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
    def of(cls, family: Family, catalog: Catalog) -> Self:
        """What a family refuses under a catalog's rules. Raises ScenarioError for a word that names nothing."""
        names = frozenset(name for word in family.refuses for name in _names_for(word, family, catalog))
        return cls(names if catalog.rules.refuses_buffs else frozenset())

    def bars(self, row: Spell | Family, scope: str, stat: str) -> bool:
        """Whether the pet refuses one effect of a row. Its own family's row, and its owner's part of a buff, stand."""
        if not self.names or isinstance(row, Family):
            return False
        effect = f"{scope}_{stat}" if scope else stat
        is_refused_whole = row.name in self.names or row.group in self.names
        return effect in self.names or (is_refused_whole and not effect.startswith("owner_"))


NO_REFUSALS = Refusals()


def _names_for(word: str, family: Family, catalog: Catalog) -> list[str]:
    """The effects, the buff or the group that one word of `refuses` stands for."""
    if word in _SHORTHANDS:
        return _SHORTHANDS[word]
    if split_effect(word):
        return [word]
    if buff := catalog.spells.names.get(folded(word)):
        return [buff]
    groups = {row["group"] for row in catalog.spells.rows.values() if isinstance(row.get("group"), str)}
    if word not in groups:
        cure = suggestion(word, [*_SHORTHANDS, *sorted(groups), *catalog.spells.rows], "auras")
        raise ScenarioError(f"{family.name}.refuses", f"{shown(word)} is no effect, buff or group; {cure}")
    return [word]
