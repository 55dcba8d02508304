"""What a pet and its owner know: abilities at their ranks, passives, talents, glyphs and racials."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import to_ms
from ..inputs.names import folded, snake, title
from ..inputs.notes import Kind, Note, Notes
from . import talents
from .catalog import Catalog
from .pet_rows import Row, Spell
from .schema import Owner, Pet

_GLYPH_PREFIXES = ("", "glyph of ", "glyph of the ")


class Spellbook:
    """The spells of one pet, with those of its owner that reach it.

    Parameters
    ----------
    catalog : Catalog
    pet : Pet
    owner : Owner
    owner_level : int
    notes : Notes
        Is told of illegal builds, and of keys that cannot act.
    key : str
        Where the scenario describes this pet, for messages.
    builds : mapping, optional
        Talents by tree, for a pet that has none of its own.
    cooldowns : mapping, optional
        When each named ability is first used, in seconds, or "never".
    left_out : dict, optional
        Collects, as its keys, the known spells that the rules do not simulate. Several pets may share one.

    Attributes
    ----------
    family : Family
    spells : dict of str to Spell
        All that is known and switched on. Abilities stand in their order of priority.
    chosen : dict of str to int
        The rank of each talent and glyph.
    listed : list of str
        The spell that each line of the pet's `priority` names.
    first_ms : dict of str to int
        The earliest use of the abilities that `cooldowns` delays.
    """

    def __init__(
        self,
        catalog: Catalog,
        pet: Pet,
        owner: Owner,
        owner_level: int,
        notes: Notes,
        *,
        key: str = "pet",
        builds: Mapping[str, Mapping[str, int] | str] | None = None,
        cooldowns: Mapping[str, float | Literal["never"]] | None = None,
        left_out: dict[str, None] | None = None,
    ) -> None:
        self._catalog = catalog
        self._pet = pet
        self._owner = owner
        self._owner_level = owner_level
        self._notes = notes
        self._key = key
        self.left_out = {} if left_out is None else left_out
        self.family = catalog.family(pet.family, f"{key}.family")

        autocast = {self._name(name, f"{key}.autocast"): on for name, on in pet.autocast.items()}
        self._autocast = {name for name, is_on in autocast.items() if is_on}  # Otherwise its owner picks the moment.
        self._ranks = {self._name(name, f"{key}.ranks"): rank for name, rank in pet.ranks.items()}
        first_uses = {self._name(name, "cooldowns"): at_s for name, at_s in (cooldowns or {}).items()}
        self.listed = [self._name(line.cast, f"{key}.priority") for line in pet.priority]
        self._switched_on = dict.fromkeys(self.listed, True)
        self._switched_on |= {name: at_s != "never" for name, at_s in first_uses.items()}
        self._switched_on |= {
            name: is_on for name, is_on in autocast.items() if catalog.spell(name, 1).kind != "owner_ability"
        }
        self.first_ms = {name: to_ms(at_s) for name, at_s in first_uses.items() if at_s != "never"}

        game, owner_class = catalog.game, self.family.owner_class
        self.owner_tree = talents.class_talents(game, owner_class)
        self.owner_build = talents.read_build(game, owner.talents, owner_class, self.owner_tree, "owner.talents")
        self.pet_tree = talents.pet_tree(game, self.family.tree, self.family.name)
        self.pet_build = self._read_pet_build(builds or {})
        self._warn_if_illegal()

        self.spells: dict[str, Spell] = {}
        self._offered: set[str] = set()  # Learned, or switched off.
        self._learn_untalented_spells()
        self.chosen = {**self.owner_build, **self.pet_build, **dict.fromkeys(self._glyphs(), 1)}
        for name, rank in self.chosen.items():
            if name in catalog.spells.rows and self._is_reached_by(name):
                self._learn_talent(catalog.spell(name, min(rank, catalog.ranks(name))), rank)
        self._warn_if_unused(first_uses, autocast)

    @property
    def replacing(self) -> Spell | None:
        """The talent or glyph by which another family comes in place of this one."""
        return next((spell for spell in self.spells.values() if spell.summons_instead), None)

    def learn(self, spell: Spell) -> None:
        """Adds a spell and all that it brings, unless it is switched off or is not for this pet."""
        self._offered.add(spell.name)
        if spell.name in self.spells or not self._switched_on.get(spell.name, spell.autocast):
            return
        if spell.on == "owner" and not self._owner.rotation:
            return
        if spell.only_for and set(spell.only_for).isdisjoint(self._catalog.families.lineage(self.family.name)):
            return
        if spell.unused:
            if spell.category != "common":
                self.left_out[spell.name] = None
            return
        if spell.needs == "low_health" and spell.name in self._autocast and self._catalog.rules.autocast_ignores_health:
            spell = spell.changed(needs=None, assumption="")
        self.spells[spell.name] = spell
        for brought in brought_by(self._catalog, spell):
            if spell.name in self.first_ms:
                self.first_ms.setdefault(brought.name, self.first_ms[spell.name])
            self.learn(brought)

    def forget(self, name: str) -> None:
        """Drops a spell that this fight gives no occasion for."""
        del self.spells[name]

    def _is_reached_by(self, name: str) -> bool:
        """Whether a talent, glyph or racial reaches the pet. Most of those for pets pass a guardian by."""
        return self.family.reached_by is None or name in self.family.reached_by

    def _name(self, written: str, table: str) -> str:
        return self._catalog.spell_name(written, f"{table}.{written}", "abilities")

    def _read_pet_build(self, builds: Mapping[str, Mapping[str, int] | str]) -> talents.Build:
        """The pet's own talents, or else what its family can learn of the build for its tree."""
        game, tree = self._catalog.game, self.family.tree
        written = self._pet.talents or builds.get(tree or "", {})
        build = talents.read_build(game, written, "pet", self.pet_tree, f"{self._key}.talents")
        if self._pet.talents:
            return build
        if strays := build.keys() - {talent.name for talent in talents.pet_tree(game, tree)}:
            self._notes.add(Kind.UNUSED, f"builds.{tree}: left out, as of another tree: {', '.join(sorted(strays))}.")
        return talents.fitted(game, build, self.pet_tree)

    def _learn_untalented_spells(self) -> None:
        family = self.family
        rank_level = self._owner_level if self._catalog.rules.ranks_by_owner_level else self._pet.level
        racials = filter(self._is_reached_by, self._racials())
        self._learn_at_level(family.abilities, rank_level, f"{family.name}.abilities")
        self._learn_at_level(family.also_knows, rank_level, f"{family.name}.also_knows")
        self._learn_at_level(family.passives, rank_level, f"{family.name}.passives", listing="auras")
        self._learn_at_level(family.commands, self._owner_level, f"{family.name}.commands")
        self._learn_at_level(racials, self._owner_level, "owner.race")

    def _learn_at_level(self, names: Iterable[str], level: int, key: str, listing: str = "abilities") -> None:
        for written in names:
            name = self._catalog.row_name(written, key, listing)
            self._offered.add(name)
            if spell := self._known_rank(name, level):
                self.learn(spell)

    def _known_rank(self, name: str, level: int) -> Spell | None:
        """The rank that the scenario asks for, or else the highest that the level allows."""
        highest = self._catalog.spell_at(name, level)
        rank = self._ranks.get(name)
        if rank is None:
            return highest
        most = highest.rank if highest else 0
        if rank > most:
            problem = f"level {level} allows up to rank {most}, not {rank}; lower it."
            raise ScenarioError(f"{self._key}.ranks.{name}", problem)
        return self._catalog.spell(name, rank) if rank else None

    def _learn_talent(self, spell: Spell, rank: int) -> None:
        """A talent may share its name with a totem, a cooldown or a debuff, which it does not keep up."""
        is_permanent_buff = spell.category == "raid_buff" and spell.duration_s is None
        if spell.kind not in ("aura", "owner_ability") or is_permanent_buff:
            self.learn(spell)
        if spell.talent_brings:  # At the talent's rank, which such a row may lack.
            for brought in brought_by(self._catalog, spell.changed(rank=rank), spell.talent_brings):
                self.learn(brought)

    def _racials(self) -> list[str]:
        race = self._owner.race
        if race is None:
            return []
        races = self._catalog.game.table("owners")["races"]
        found = next((name for name in races if folded(name) == folded(race)), None)
        if found is None:
            raise ScenarioError("owner.race", f"unknown race {shown(race)}; {suggestion(race, races)}")
        return list(races[found])

    def _glyphs(self) -> Iterator[str]:
        names = self._catalog.spells.names
        for written in self._owner.glyphs:
            yield names.get(folded(f"glyph of {written}")) or self._glyph_spelled_otherwise(written)

    def _glyph_spelled_otherwise(self, written: str) -> str:
        """A glyph by its full name or spell id, or one that has no row because it changes no damage."""
        spells = self._catalog.spells
        known = [
            *self._catalog.game.table("owners")["glyphs"]["hunter"],
            *(name for name in spells.rows if name.startswith("glyph_of_")),
        ]
        spellings = {folded(prefix + written) for prefix in _GLYPH_PREFIXES}
        spellings.add(folded(spells.names.get(folded(written), "")))
        found = next((name for name in known if folded(name) in spellings), None)
        if found is None:
            cure = suggestion(snake(written), [name.removeprefix("glyph_of_") for name in known], "talents")
            raise ScenarioError("owner.glyphs", f"unknown glyph {shown(written)}; {cure}")
        return str(found)

    def _warn_if_illegal(self) -> None:
        pet_points = talents.talent_points(self._pet.level, self.owner_build)
        owner_points = talents.owner_points(self._owner_level)
        found = {
            "owner.talents": talents.problems(self.owner_build, self.owner_tree, owner_points),
            f"{self._key}.talents": talents.problems(self.pet_build, self.pet_tree, pet_points),
            f"{self._key}.family": talents.family_problems(self.family, self.owner_build),
        }
        for key, problems in found.items():
            if problems:
                self._notes.add(Kind.ILLEGAL, f"Illegal, but simulated as given: {key}: {'; '.join(problems)}.", key)

    def _warn_if_unused(self, cooldowns: Iterable[str], autocast: Iterable[str]) -> None:
        for name in cooldowns:
            if self._catalog.spell(name, 1).kind == "aura":
                text = f"cooldowns.{name} does nothing, as it is an aura. Apply it in [[events]]."
                self._notes.add(Kind.UNUSED, text)
        for table, names in (("autocast", autocast), ("ranks", self._ranks)):
            for name in names:
                if name not in self._offered and self._catalog.spell(name, 1).is_used:
                    text = f"{self._key}.{table}.{name} does nothing: this pet has no such ability."
                    self._notes.add(Kind.UNUSED, text)


def brought_by(catalog: Catalog, spell: Spell, names: Iterable[str] | None = None) -> list[Spell]:
    """The spells that come with `spell` (its `brings`, unless `names` are given), at its rank or their highest."""
    brought = []
    for written in spell.brings if names is None else names:
        name = catalog.spell_name(written, f"{spell.name}.{'brings' if written in spell.brings else 'talent_brings'}")
        brought.append(catalog.spell(name, min(spell.rank, catalog.ranks(name))))
    return brought


def applied_with(catalog: Catalog, spell: Spell) -> list[Spell]:
    """An aura and those that are part of it. What an ability brings comes only with knowing it."""
    return [spell] if spell.is_used else [spell, *brought_by(catalog, spell)]


def aura_named(catalog: Catalog, name: str, key: str, level: int) -> Spell:
    """The aura that a scenario names at `key`: the rank of that spell id, or else the highest that `level` allows."""
    found = catalog.spell_name(name, key)
    spell = catalog.rank_by_id(found, name) or catalog.spell_at(found, level) or catalog.spell(found, 1)
    if not (
        spell.has_aura or spell.applied_by or spell.dot_stacks or (spell.is_pressed_item and key.endswith("buffs"))
    ):
        raise ScenarioError(key, f"{found} is not an aura; see `petbalance list auras`.")
    return spell


def assumed_coefficients(catalog: Catalog, spells: Iterable[Spell]) -> Iterator[Note]:
    """The note that these spells' coefficients are assumed, if the rules leave them to a database that is not given."""
    if not catalog.rules.coefficients_are_assumed or catalog.rules.coefficients_from_server:
        return
    if any(spell.category != "user" and spell.on != "owner" and _reads_coefficients(spell) for spell in spells):
        text = (
            "Assumption: the abilities' AP and SP coefficients are AzerothCore's. TrinityCore keeps its own in "
            "spell_bonus_data: give your world database with --server."
        )
        yield Note(Kind.ASSUMPTION, text)


def _reads_coefficients(spell: Spell) -> bool:
    return spell.is_attack and not spell.weapon_pct and spell.kind != "owner_ability"


def disclose(row: Row, notes: Notes) -> None:
    """Tells the reader what a row in use assumes, and what it leaves out."""
    if row.assumption:
        notes.add(Kind.ASSUMPTION, f"Assumption, {title(row.name)}: {row.assumption}")
    if row.not_modelled:
        notes.add(Kind.NOT_MODELLED, f"Not modelled, {title(row.name)}: {row.not_modelled}")
