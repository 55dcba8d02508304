"""Summons as characters, compiled from the same rows that a pet scenario uses.

What is permanent comes from `PetStats` and `SpellStats`, as numbers. What comes and goes is put in the long form.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..game import talents
from ..game.aura_set import AuraSet, permanent
from ..game.catalog import Catalog
from ..game.class_catalog import ClassCatalog
from ..game.class_rows.abilities import Ability
from ..game.class_rows.effects import Effect
from ..game.class_rows.profiles import Guardian, Sheet
from ..game.conditions import both
from ..game.pet_rows import MOST_IN_A_PACK
from ..game.pet_stats import PetStats
from ..game.refusals import Refusals
from ..game.schema import Owner
from ..game.schema import Pet as DescribedPet
from ..game.spellbook import Spellbook, applied_with, aura_named
from ..game.stat_chain import ZERO
from ..game.summoning import arrival_chance
from ..inputs.errors import ScenarioError, suggestion
from ..inputs.fields import LARGEST, validated
from ..inputs.notes import Kind, Note, Notes
from . import policy
from .character import Character, Step, Surroundings, effects_of
from .pet_character import PetCharacter
from .player import Player
from .raid import Raid
from .schema import Pet
from .stats import TOP_LEVEL, hit_rating_per_pct

HUNTERS_PET = "pet"  # What Call Pet summons: the scenario's `pet.family`.

_INHERITED = ("ranged_attack_power", "attack_power", "spell_power", "strength", "stamina", "intellect", "armor")
_MOST_DOTS = 20
_MOST_HASTE_PCT = 1000


class Summon(NamedTuple):
    """A summoned character, and the notes on how it is modelled."""

    character: Character
    notes: list[Note]
    late_s: float = 0  # From the summoning to its arrival.
    idle_s: float = 0
    arrival_chance: float = 1


def pack_size(effect: Effect) -> int:
    """The most that a `summon` effect brings."""
    return min(max(round(effect.value), 1), MOST_IN_A_PACK)


class Summoner:
    """Makes the summons of one scenario's players. `pet` is the one that Call Pet brings."""

    def __init__(self, classes: ClassCatalog, surroundings: Surroundings, pet: Pet, raid: Raid) -> None:
        self._classes = classes
        self._catalog = classes.catalog
        self._surroundings = surroundings
        self._pet = pet
        self._raid = raid

    def summon(self, owner: Player, effect: Effect, copy: int) -> Summon:
        """What a `summon` effect of this player's brings. `copy` numbers the members of a pack."""
        name = effect.spell or HUNTERS_PET
        guardian = owner.character.row.guardians.get(name)
        if guardian and not self._classes.is_stock_guardian(owner.spec.klass, name):
            summon = Summon(self._guardian(owner, name, guardian), [])
        else:
            summon = self._from_family(owner, name, effect, copy)
        character = summon.character
        character.effects += self._raid.for_party()
        character.row = owner.character.row
        character.scale = owner.character.scale
        return summon

    def _from_family(self, player: Player, name: str, effect: Effect, copy: int) -> Summon:
        """A summon that the pet tables describe. One that does not last gets none of the raid's stat buffs."""
        catalog = self._catalog
        chosen = self._pet.model_dump(exclude_none=True) if name == HUNTERS_PET else {"family": name}
        family = catalog.family(chosen["family"], "pet.family")
        # Some families have base stats at the top level alone. They are worked out there, and shrink as the owner does.
        has_level = catalog.has_level_stats(family, player.character.level)
        level = player.character.level if has_level else TOP_LEVEL
        size = 1 if has_level else player.character.scale
        pet = validated(DescribedPet, {**chosen, "level": level}, "pet")
        owner = self._as_owner(player, family.owner_class, size)
        notes = Notes()
        spellbook = Spellbook(catalog, pet, owner, level, notes)
        if (replacing := spellbook.replacing) and replacing.summons_instead:
            pet = pet.model_copy(update={"family": replacing.summons_instead})
            spellbook = Spellbook(catalog, pet, owner, level, notes)
            family = spellbook.family
        buffs = self._raid.pet_buffs if level == TOP_LEVEL and not effect.duration_s else []
        auras = _permanent_auras(catalog, spellbook, buffs, level, notes)
        stats = PetStats(catalog, pet, owner, auras.effects, notes)
        compiled = PetCharacter(catalog, spellbook, stats, self._raid, size, (copy + 0.5) / pack_size(effect))
        about_pet = [note for note in notes if note.kind == Kind.ILLEGAL and note.subject.startswith("pet.")]
        return Summon(
            character=compiled.character(self._surroundings),
            notes=[*about_pet, *compiled.notes()],
            late_s=copy * family.arrives_every_s,
            idle_s=family.idle_s,
            arrival_chance=arrival_chance(pack_size(effect), family.least_count, copy),
        )

    def _as_owner(self, player: Player, owner_class: str | None, size: float) -> Owner:
        """A player as the owner in a pet scenario."""
        character = player.character
        sheet = character.sheet
        rules = self._catalog.rules
        table = "spell" if character.fights == "caster" else "melee"
        known = {talent.name: talent.max_rank for talent in talents.class_talents(self._catalog.game, owner_class)}
        # What a talent gives the whole party reaches the pet as one of it.
        for_party = {each.source for each in character.effects if each.effect.scope == "party"}
        build = {name: rank for name, rank in player.build.items() if name in known.keys() - for_party}
        dots = sum(bool(row.ticks and row.maintained) for row in character.abilities.values())
        inherited: dict[str, Any] = {stat: min(getattr(sheet, stat) / size, LARGEST) for stat in _INHERITED}
        return Owner(
            **inherited,
            hit_pct=_as_pct(getattr(sheet, f"{table}_hit_rating"), hit_rating_per_pct(table, rules), 100),
            crit_pct=_as_pct(getattr(sheet, f"{table}_crit_rating"), rules.crit_rating_per_pct, 100),
            haste_pct=_as_pct(sheet.melee_haste_rating, rules.haste_rating_per_pct, _MOST_HASTE_PCT),
            talents={name: min(rank, known[name]) for name, rank in build.items()},
            dots=min(dots, _MOST_DOTS),
        )

    def _guardian(self, owner: Player, name: str, row: Guardian) -> Character:
        """A summon that its class's own table describes."""
        klass = owner.spec.klass
        known = self._classes.names(klass, "abilities")
        for ability in row.abilities:
            if ability not in known:
                problem = f"{ability} is not an ability of the class; {suggestion(ability, known)}"
                raise ScenarioError(f"guardians.{name}.abilities", problem)
        master = owner.character
        abilities = {ability: self._classes.ability(klass, ability, master.level) for ability in row.abilities}
        sheet = Sheet(
            attack_power=master.sheet.attack_power * row.attack_power_pct / 100,
            spell_power=master.sheet.spell_power * row.spell_power_pct / 100,
            melee_hit_rating=master.sheet.melee_hit_rating,
            spell_hit_rating=master.sheet.spell_hit_rating,
            main_hand=row.main_hand,
        )
        return Character(
            name=name,
            level=master.level,
            role="pet",
            fights="melee" if row.main_hand else "caster",
            resource=None,
            sheet=sheet,
            surroundings=self._surroundings,
            abilities=abilities,
            effects=list(effects_of(abilities)),
            known=frozenset(abilities),
            steps=list(_guardian_steps(abilities)),
        )


def _as_pct(rating: float, rating_per_pct: float, most_pct: float) -> float:
    """A rating as a percentage, up to a limit."""
    # Rounded, or 8 times the rating of 1% could come back as 7.999…%, and lose a whole point when it is inherited.
    return min(round(rating / max(rating_per_pct, 1), 9), most_pct)


def _permanent_auras(catalog: Catalog, spellbook: Spellbook, buffs: list[str], level: int, notes: Notes) -> AuraSet:
    """All that is on a pet for the whole fight. A passive with a condition is left to the long form."""
    passives = [spell for spell in spellbook.spells.values() if spell.kind in ("passive", "aura")]
    given = [each for name in buffs for each in applied_with(catalog, aura_named(catalog, name, "raid_buffs", level))]
    worn = {spell.name: spell for spell in (*passives, *given) if not spell.applied_by and spell.on != "target"}
    refusals = Refusals.of(spellbook.family, catalog)
    return AuraSet([permanent(spellbook.family), *map(permanent, worn.values())], lambda _: ZERO, notes, refusals)


def _guardian_steps(abilities: Mapping[str, Ability]) -> Iterator[Step]:
    """A guardian's priority list: it takes its abilities in order, and lets a DoT run out."""
    for name, row in abilities.items():
        worth_using = "" if row.hostile else "in_combat"
        if row.hostile and row.ticks:
            worth_using = f"target_stacks({name}) == 0"
        yield Step(name, policy.aim_of(row), both(worth_using, row.when))
