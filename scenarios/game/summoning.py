"""How many of a summon come, for how long and how often, after its owner's talents and glyphs."""

from typing import NamedTuple

from ..inputs.errors import ScenarioError
from ..inputs.notes import Notes
from .aura_set import AuraSet, permanent
from .catalog import Catalog
from .pet_rows import MOST_IN_A_PACK
from .spellbook import Spellbook
from .stat_chain import ZERO, Stat

_LEAST_LIFE_S = 0.001
_LEAST_RETURN_S = 1


class Summoning(NamedTuple):
    """One casting of a summons."""

    pack_size: int = 1
    lasts_s: float | None = None  # None for a pet that stays.
    returns_s: float | None = None  # From one summoning to the next; None if there is only one.
    changed_by: frozenset[str] = frozenset()  # Talents and glyphs.


def summoning_of(catalog: Catalog, spellbook: Spellbook) -> Summoning:
    """The summoning of a spellbook's pet. It never returns before the last one has gone."""
    family = spellbook.family
    if family.has_happiness and not family.lasts_s:  # No talent changes a tamed pet's, and sweeps resolve thousands.
        return Summoning(pack_size=family.count)
    passives = [permanent(spell) for spell in spellbook.spells.values() if spell.kind == "passive"]
    talents = AuraSet(passives, lambda _: ZERO, Notes())
    names = catalog.families.lineage(family.name)
    count = round(Stat(family.count).plus_each(talents.use("count_flat", names)).value)
    if not 1 <= count <= MOST_IN_A_PACK:
        problem = f"comes to {count} with talents and glyphs; keep it from 1 to {MOST_IN_A_PACK}."
        raise ScenarioError(f"tuning.{family.name}.count", problem)
    if not family.lasts_s:
        return Summoning(pack_size=count, changed_by=frozenset(talents.used))
    lasts_s = max(Stat(family.lasts_s).plus_each(talents.use("lasts_s", names)).value, _LEAST_LIFE_S)
    returns_s = None
    if family.returns_s:
        cooldown_s = Stat(family.returns_s).scaled_by(talents.use("returns_pct", names))
        cooldown_s.plus_each(talents.use("returns_s", names))
        returns_s = max(cooldown_s.value, lasts_s, _LEAST_RETURN_S)
    return Summoning(pack_size=count, lasts_s=lasts_s, returns_s=returns_s, changed_by=frozenset(talents.used))


def arrival_chance(count: int, least_count: int | None, copy: int) -> float:
    """The chance that a pack's member comes, when each size from `least_count` to `count` is as likely."""
    if least_count is None or copy < least_count:
        return 1
    return (count - copy) / (count - least_count + 1)
