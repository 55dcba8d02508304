"""What a pet and its owner know: abilities at their ranks, talents, glyphs and racials."""

from collections.abc import Iterable, Iterator

from ..game import talents
from ..game.pet_rows import Family, Spell
from ..game.schema import Pet
from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import to_ms
from ..inputs.names import folded, snake
from ..inputs.notes import Kind
from .world import World


class Spellbook:
    def __init__(self, world: World, pet: Pet, family: Family, key: str) -> None:
        self.world, self.pet, self.family, self.key = world, pet, family, key
        catalog, scenario = world.catalog, world.scenario
        autocast = {self._name(name, f"{key}.autocast"): on for name, on in pet.autocast.items()}
        self._ranks = {self._name(name, f"{key}.ranks"): rank for name, rank in pet.ranks.items()}
        first_uses = {self._name(name, "cooldowns"): at_s for name, at_s in scenario.cooldowns.items()}
        self._switched = {name: at_s != "never" for name, at_s in first_uses.items()} | autocast
        self.first_ms = {name: to_ms(at_s) for name, at_s in first_uses.items() if at_s != "never"}
        self.owner_tree = tuple(talents.class_talents(catalog.game, family.owner_class))
        self.owner_build = talents.read_build(
            catalog.game, scenario.owner.talents, family.owner_class, self.owner_tree, "owner.talents"
        )
        self.pet_tree = talents.pet_tree(catalog.game, family.tree, family.name)
        by_tree = scenario.builds.get(family.tree, {}) if family.tree else {}
        self.pet_build = talents.read_build(
            catalog.game, pet.talents or by_tree, "pet", self.pet_tree, f"{key}.talents"
        )
        if not pet.talents:
            if strays := self.pet_build.keys() - {
                talent.name for talent in talents.pet_tree(catalog.game, family.tree)
            }:
                world.notes.add(
                    Kind.UNUSED, f"builds.{family.tree}: left out, as of another tree: {', '.join(sorted(strays))}."
                )
            self.pet_build = talents.fitted(catalog.game, self.pet_build, self.pet_tree)
        self._warn_if_illegal()
        self.spells: dict[str, Spell] = {}
        self._offered: set[str] = set()  # Learned, or switched off.
        for spell in self._own_spells():
            self.learn(spell)
        self.chosen = {**self.owner_build, **self.pet_build, **dict.fromkeys(self._glyphs(), 1)}
        for name, rank in self.chosen.items():
            if name in catalog.spells.rows:
                self._learn_talent(catalog.spell(name, min(rank, catalog.ranks(name))))
        self._warn_if_idle(first_uses, autocast)

    def _learn_talent(self, spell: Spell) -> None:
        """A talent may share its name with a totem, a cooldown or a debuff, which it does not keep up."""
        is_lasting_aura = spell.category == "raid_buff" and spell.duration_s is None
        if spell.kind not in ("aura", "owner_ability") or is_lasting_aura:
            self.learn(spell)
        for brought in self.world.brought_by(spell, spell.talent_brings):
            self.learn(brought)

    def _warn_if_idle(self, cooldowns: Iterable[str], autocast: Iterable[str]) -> None:
        for name in cooldowns:
            if self.world.catalog.spell(name, 1).kind == "aura":
                self.world.notes.add(
                    Kind.UNUSED, f"cooldowns.{name} does nothing, as it is an aura. Apply it in [[events]]."
                )
        for table, names in (("autocast", autocast), ("ranks", self._ranks)):
            for name in names:
                if name not in self._offered and self.world.catalog.spell(name, 1).is_used:
                    self.world.notes.add(
                        Kind.UNUSED, f"{self.key}.{table}.{name} does nothing: this pet has no such ability."
                    )

    def _name(self, written: str, table: str) -> str:
        return self.world.catalog.spell_name(written, f"{table}.{written}", "abilities")

    def _warn_if_illegal(self) -> None:
        points = talents.talent_points(self.pet.level, self.owner_build)
        owner_points = talents.owner_points(self.world.owner_level)
        found = {
            "owner.talents": talents.problems(self.owner_build, self.owner_tree, owner_points),
            f"{self.key}.talents": talents.problems(self.pet_build, self.pet_tree, points),
            f"{self.key}.family": talents.family_problems(self.family, self.owner_build),
        }
        for key, problems in found.items():
            if problems:
                self.world.notes.add(
                    Kind.ILLEGAL, f"Illegal, but simulated as given: {key}: {'; '.join(problems)}.", key
                )

    def _own_spells(self) -> Iterator[Spell]:
        world, family = self.world, self.family
        rank_level = world.owner_level if world.rules.ranks_by_owner_level else self.pet.level
        own = (*family.abilities, *family.also_knows, *family.passives)
        for names, level in ((own, rank_level), ((*family.commands, *self._racials()), world.owner_level)):
            for written in names:
                name = world.catalog.spell_name(written, f"{family.name}.abilities", "abilities")
                self._offered.add(name)
                if spell := self._known_rank(name, level):
                    yield spell

    def _known_rank(self, name: str, level: int) -> Spell | None:
        highest, rank = self.world.catalog.spell_at(name, level), self._ranks.get(name)
        if rank is None:
            return highest
        if rank > (most := highest.rank if highest else 0):
            raise ScenarioError(
                f"{self.key}.ranks.{name}", f"level {level} allows up to rank {most}, not {rank}; lower it."
            )
        return self.world.catalog.spell(name, rank) if rank else None

    def _racials(self) -> list[str]:
        race, races = self.world.scenario.owner.race, self.world.catalog.game.table("owners")["races"]
        if race is None:
            return []
        found = next((name for name in races if folded(name) == folded(race)), None)
        if found is None:
            raise ScenarioError("owner.race", f"unknown race {shown(race)}; {suggestion(race, races)}")
        return list(races[found])

    def _glyphs(self) -> Iterator[str]:
        spells = self.world.catalog.spells
        for written in self.world.scenario.owner.glyphs:
            if (name := spells.names.get(folded(f"glyph of {written}"))) is not None:
                yield name
                continue
            known = [
                *self.world.catalog.game.table("owners")["glyphs"]["hunter"],
                *(n for n in spells.rows if n.startswith("glyph_of_")),
            ]
            spellings = {folded(spells.names.get(folded(written), "")), *(folded(p + written) for p in _GLYPH_PREFIXES)}
            found = next((name for name in known if folded(name) in spellings), None)
            if found is None:
                cure = suggestion(snake(written), [name.removeprefix("glyph_of_") for name in known], "talents")
                raise ScenarioError("owner.glyphs", f"unknown glyph {shown(written)}; {cure}")
            yield found

    def learn(self, spell: Spell) -> None:
        """With all that it brings, unless it is switched off or is not for this pet."""
        self._offered.add(spell.name)
        if spell.name in self.spells or not self._switched.get(spell.name, spell.autocast):
            return
        if spell.on == "owner" and not self.world.scenario.owner.rotation:
            return
        if spell.only_for and self.family.name not in spell.only_for:
            return
        if spell.unused:
            if spell.category != "common":
                self.world.left_out[spell.name] = None
            return
        self.spells[spell.name] = spell
        for brought in self.world.brought_by(spell):
            if spell.name in self.first_ms:
                self.first_ms.setdefault(brought.name, self.first_ms[spell.name])
            self.learn(brought)


_GLYPH_PREFIXES = ("", "glyph of ", "glyph of the ")
