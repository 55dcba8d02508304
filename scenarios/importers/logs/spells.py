"""Finds the rows of the game's tables for what a log shows: spells, auras and the pet's family."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from ...game.catalog import Catalog
from ...game.pet_rows import Family, Spell
from ...game.talents import pet_tree
from ...inputs.errors import ScenarioError
from ...inputs.names import folded
from .lines import SWING
from .totals import Aura, Blow, Pet

# Effects on a pet that leave its damage as it is.
_HARMLESS = ("move_speed", "taken", "health", "dodge", "stamina", "intellect", "armor", "owner_")


def own_spells(catalog: Catalog, family: Family) -> dict[int, Spell]:
    """Every rank of a family's own spells, by id."""
    spells: dict[int, Spell] = {}
    for written in (*family.abilities, *family.also_knows, *family.passives):
        with suppress(ScenarioError):  # A scenario's own family is checked only when it is used.
            spells |= {spell.spell_id: spell for spell in catalog.every_rank(catalog.spell_name(written, ""))}
    spells.pop(SWING, None)
    return spells


class LoggedSpells:
    """Looks logged spells up for one family. Ids come first, as names are translated and shared."""

    def __init__(self, catalog: Catalog, family: Family) -> None:
        self._catalog = catalog
        self._own = own_spells(catalog, family)
        self.find = cache(self._find)

    def attack_name(self, spell_id: int) -> str:
        """Our name for a logged attack, or "" if the tables lack it."""
        if spell_id == SWING:
            return "melee"
        spell = self.find(spell_id, "")
        return spell.name if spell else ""

    def _find(self, spell_id: int, name: str) -> Spell | None:
        """The rank that has an id, or else the top rank of the aura that has this English name."""
        catalog = self._catalog
        if spell_id == SWING or spell_id in self._own:
            return self._own.get(spell_id)
        if row := catalog.spells.names.get(str(spell_id)):
            return catalog.rank_by_id(row, str(spell_id)) or catalog.spell(row, catalog.ranks(row))
        if folded(name).isdigit() or not (row := catalog.spells.names.get(folded(name))):
            return None
        spell = catalog.spell(row, catalog.ranks(row))
        return None if spell.is_attack else spell  # A druid has a Rake too.

    def auras(self, blow: Blow) -> dict[str, tuple[Spell, Aura]]:
        """The auras that the tables know among those that were up for an attack, by row."""
        known = {}
        for side, auras in (("pet", blow.on_pet), ("target", blow.on_target)):
            for aura in auras:
                spell = self.find(aura.spell_id, aura.name)
                if spell and spell.on == side and spell.has_aura:
                    known[spell.name] = (spell, aura)
        return known

    def shown(self, pet: Pet) -> dict[str, tuple[Spell, str]]:
        """All that a pet used, gained or fought under, by row: its rank, and its name in the log."""
        shown: dict[str, tuple[Spell, str]] = {}
        for blow in pet.blows:
            shown |= {row: (spell, aura.name) for row, (spell, aura) in self.auras(blow).items()}
        for spell_id, logged in pet.spells.items():
            spell = self.find(spell_id, logged.name)
            is_own = logged.casts or logged.outcomes
            if spell and (spell.on == "pet" or (is_own and spell.on == "target")):
                shown[spell.name] = (spell, logged.name)
        return shown


def changes_damage(spell: Spell) -> bool:
    """Whether having a spell can change what a pet deals."""
    if spell.on == "target" or spell.gain or spell.gain_pct or spell.brings:
        return True
    return any(not any(word in effect for word in _HARMLESS) for effect in spell.effects)


def likeliest_families(catalog: Catalog, pet: Pet) -> list[Family]:
    """The families that fit a logged pet equally well, or none if the log gives no sign."""
    families = [catalog.any_family(name) for name in catalog.family_names()]
    if by_entry := [family for family in families if pet.entry and family.creature_entry == pet.entry]:
        families = by_entry
    elif pet.is_guardian:
        return []
    used = {spell_id for spell_id, spell in pet.spells.items() if spell.casts or spell.outcomes}
    names = {catalog.spells.names.get(str(spell_id)) for spell_id in pet.spells}
    # Raise Dead makes a pet or a short-lived guardian of the same creature, and only the GUID tells which.
    scores = [(*_score(catalog, family, used, names), pet.is_guardian == bool(family.lasts_s)) for family in families]
    best = max(scores)
    if not by_entry and not best[0]:
        return []
    return [family for family, score in zip(families, scores, strict=True) if score == best]


def _score(catalog: Catalog, family: Family, used: set[int], names: Iterable[str | None]) -> tuple[int, int]:
    """How many of a family's abilities were used, and how many talents of its tree were seen."""
    tree = {talent.name for talent in pet_tree(catalog.game, family.tree)}
    return len(used & own_spells(catalog, family).keys()), len(tree.intersection(names))
