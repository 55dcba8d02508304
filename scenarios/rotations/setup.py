"""Resolving a rotation scenario: who is there, and the packed fight."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...kernels.skirmish.vocabulary import MAX_UNITS
from ..game.catalog import Catalog
from ..game.class_catalog import ENEMIES as ENEMY_TABLE
from ..game.class_catalog import ClassCatalog
from ..game.class_rows.effects import Effect
from ..game.class_rows.enemies import Encounter
from ..game.class_tuning import names_row
from ..game.database import GameData
from ..game.documents import Document, names_pet_row
from ..inputs.errors import ScenarioError, blamed_on, shown, suggestion
from ..inputs.fields import check_tuning_prefix, validated
from ..inputs.names import title
from ..inputs.notes import Kind, Note, Notes
from ..inputs.overrides import overridden
from ..skirmish.packing import PackedSkirmish, pack
from . import policy
from .character import SourcedEffect, Surroundings
from .compile.roster import PARTY, Member, Roster
from .compile.units import skirmish
from .enemies import Enemies, side_offset_yd
from .player import Player, PlayerBuilder, PlayerChoices
from .raid import Raid
from .schema import RotationScenario
from .stats import TOP_LEVEL, level_scale
from .summons import HUNTERS_PET, Summoner, pack_size

HERO = 0  # The scenario's own character is the first unit.

_TANK_X_YD = -2.0  # The enemies stand at 0.
_MELEE_X_YD = -3.5
_ENDLESS_MANA_PER_5_S = 1e7


@dataclass(frozen=True, eq=False)
class Setup:
    """A rotation scenario, ready to run."""

    name: str
    document: Document
    game: GameData
    catalog: Catalog  # The spells and rules, with the scenario's tuning of them.
    scenario: RotationScenario
    player: Player
    encounter_name: str
    encounter: Encounter
    length_s: float
    roster: Roster
    packed: PackedSkirmish

    @property
    def tuning(self) -> dict[str, Any]:
        return self.scenario.tuning

    def packed_with(self, tuning: dict[str, Any]) -> PackedSkirmish:
        """The plan with this tuning in place of the scenario's."""
        return set_up(self.document, self.scenario.model_copy(update={"tuning": tuning})).packed

    @property
    def own_units(self) -> list[int]:
        """The character and its summons."""
        return [HERO, *(pet.index for pet in self.roster.pets_of(self.roster.members[HERO]))]

    @property
    def party_units(self) -> list[int]:
        """The character and the other players."""
        return [member.index for member in self.roster.members if member.is_player]

    @property
    def facts(self) -> dict[str, str]:
        """The lines that head a result, by their labels."""
        player = self.player
        scenario = self.scenario
        others = [self.roster.members[unit].character.name for unit in self.party_units[1:]]
        facts = {
            "Spec": f"{player.spec}, level {scenario.level} {player.profile.role}",
            "Encounter": f"{self.encounter_name}, {self.length_s:g} s. {self.encounter.about}",
            "Party": ", ".join(others),
            "Talents": player.talent_string,
            "Pet": _pet_fact(player, scenario),
            "Raid buffs": _raid_fact(scenario),
            "Switches": ", ".join(f"{name} = {rule_set}" for name, rule_set in scenario.switches.items()),
            "Tuning": ", ".join(f"{key} = {value}" for key, value in scenario.tuning.items()),
        }
        return {label: text for label, text in facts.items() if text}

    @property
    def notes(self) -> list[Note]:
        notes = Notes()
        notes.extend(self.document.all_notes)
        notes.extend(self.roster.notes)
        notes.extend(self.player.notes())
        calls_pet = any(member.summoned_as == HUNTERS_PET for member in self.roster.members)
        if "pet" in self.scenario.model_fields_set and not calls_pet:
            notes.add(Kind.UNUSED, "[pet] is not used: it is for Call Pet, which nobody here casts.", "pet")
        if self.scenario.level < TOP_LEVEL:
            text = "Assumption: below level 80, stats and enemies are scaled down from level 80's. Set [stats]."
            notes.add(Kind.ASSUMPTION, text, "level")
        return list(notes)


def check(document: Document, overrides: Mapping[str, Any] | None = None) -> RotationScenario:
    """A document, validated as a rotation scenario."""
    with blamed_on(document.source):
        data = overridden({key: value for key, value in document.data.items() if key != "sweep"}, overrides or {})
        if (command := document._replace(data=data).command) != "rotation":
            raise ScenarioError("spec", f"is missing; add one such as mage/fire, or use `petbalance {command}`.")
        check_tuning_prefix(
            RotationScenario,
            data,
            lambda word: names_row(document.game, word) or names_pet_row(document.game, data, word),
        )
        return validated(RotationScenario, data)


def class_catalog(document: Document) -> ClassCatalog:
    """The class tables as a rotation scenario sees them."""
    return ClassCatalog(document.game, check(document).class_changes())


def resolve(document: Document, overrides: Mapping[str, Any] | None = None) -> Setup:
    """A document, validated and packed."""
    scenario = check(document, overrides)
    with blamed_on(document.source):
        return set_up(document.noting(overrides), scenario)


def set_up(document: Document, scenario: RotationScenario) -> Setup:
    """Resolves a scenario that has been checked."""
    return _Resolver(document, scenario).setup()


class _Resolver:
    def __init__(self, document: Document, scenario: RotationScenario) -> None:
        self.document = document
        self.game = game = document.game
        self.scenario = scenario
        self.classes = ClassCatalog(game, scenario.class_changes())
        self.rules = self.classes.catalog.rules
        self.raid = Raid(self.classes, scenario.raid_buffs, level_scale(scenario.level, self.rules))
        self.surroundings = Surroundings(
            parser=policy.parser(game, scenario.policy),
            marks=self.raid.marks,
            absent=frozenset(game.table("policy")["absent"]["auras"]),
            target_type=scenario.target.type,
        )
        self.players = PlayerBuilder(self.classes, self.surroundings)
        self.summoner = Summoner(self.classes, self.surroundings, scenario.pet, self.raid)
        self.roster = Roster(self.rules, self.surroundings.parser.parameters, covered=frozenset(self.raid.buffs))

    def setup(self) -> Setup:
        scenario = self.scenario
        hero = self._hero()
        name = scenario.encounter or ("dummy" if hero.profile.role == "dps" else "party")
        if name not in (known := self.classes.names(ENEMY_TABLE, "encounters")):
            raise ScenarioError("encounter", f"{shown(name)} is not an encounter; {suggestion(name, known)}")
        encounter = self.classes.row(Encounter, ENEMY_TABLE, ("encounters", name))
        self._fill_roster(hero, encounter)
        length_s = scenario.fight.length_s or encounter.length_s
        return Setup(
            name=scenario.name or str(self.classes.spec),
            document=self.document,
            game=self.game,
            catalog=self.classes.catalog,
            scenario=scenario,
            player=hero,
            encounter_name=name,
            encounter=encounter,
            length_s=length_s,
            roster=self.roster,
            packed=pack(skirmish(self.roster, length_s, self.roster.members[HERO])),
        )

    def _hero(self) -> Player:
        scenario = self.scenario
        choices = PlayerChoices(
            talents=scenario.talents,
            priority=scenario.priority,
            stats=scenario.stats,
            secondary=scenario.secondary,
            extra_abilities=tuple(scenario.abilities),
        )
        return self.players.player(self.classes.spec, scenario.level, choices, self.raid.for_party())

    def _fill_roster(self, hero: Player, encounter: Encounter) -> None:
        """Adds the players, then their summons, then the enemies."""
        players = [hero, *self._others(hero, encounter)]
        members = [self._seat(player, seat, encounter.steady) for seat, player in enumerate(players)]
        for member, player in zip(members, players, strict=True):
            self._add_summons(member, player)
        enemies = Enemies(self.classes, self.surroundings, self.raid, self.scenario.level)
        for position, (label, group) in enumerate(encounter.enemies.items()):
            enemies.add(self.roster, label, group, self.scenario.target if position == 0 else None)
        if (count := len(self.roster.members)) > MAX_UNITS:
            cure = "lower target.count, or take specs with fewer summons."
            raise ScenarioError("party", f"comes to {count} units with summons and enemies, of {MAX_UNITS}; {cure}")

    def _others(self, hero: Player, encounter: Encounter) -> Iterator[Player]:
        """The rest of the party. Of the standard one, the member of the character's spec, or else role, makes way."""
        written = self.scenario.party
        standard = self.game.table(ENEMY_TABLE)["party"] if encounter.party else []
        specs = [self.classes.find_spec(name, "party") for name in (standard if written is None else written)]
        if written is None and specs:
            alike = [spec for spec in specs if self.classes.profile(spec).role == hero.profile.role]
            specs.remove(hero.spec if hero.spec in alike else alike[-1])
        for spec in specs:
            yield self.players.player(spec, self.scenario.level, PlayerChoices(), self.raid.for_party())

    def _seat(self, player: Player, seat: int, has_endless_mana: bool) -> Member:
        character = player.character
        if character.role == "tank":
            x = _TANK_X_YD
        elif character.fights == "melee":
            x = _MELEE_X_YD
        else:
            x = 1 - self.rules.ranged_distance_yd
        if has_endless_mana:
            mana = Effect(effect="stat_flat", stat="mana_per_5s", value=_ENDLESS_MANA_PER_5_S)
            character.effects.append(SourcedEffect("steady", mana, personal=True))
        return self.roster.add(character, PARTY, f"seat {seat}", x=x, z=side_offset_yd(seat) / 2)

    def _add_summons(self, owner: Member, player: Player) -> None:
        effects = (each.effect for each in player.character.effects)
        summonings = {effect.spell: effect for effect in effects if effect.effect == "summon"}
        for spell, effect in summonings.items():
            for copy in range(pack_size(effect)):
                summon = self.summoner.summon(player, effect, copy)
                if owner.index == HERO:
                    self.roster.notes.extend(summon.notes)
                self.roster.add(
                    summon.character,
                    PARTY,
                    f"{owner.name} {effect.name or spell} {copy}",
                    x=_MELEE_X_YD if summon.character.fights == "melee" else owner.x,
                    z=owner.z,
                    owner=owner.index,
                    summoned_as=spell or "",
                    stays_s=effect.duration_s,
                    late_s=summon.late_s,
                    idle_s=summon.idle_s,
                    arrival_chance=summon.arrival_chance,
                    flags=["pet", "undying"],
                )


def _pet_fact(player: Player, scenario: RotationScenario) -> str:
    if not any(row.summon and row.summon.spell == HUNTERS_PET for row in player.character.abilities.values()):
        return ""
    return f"{title(scenario.pet.family)}, with {'the given' if scenario.pet.talents else 'no'} talents"


def _raid_fact(scenario: RotationScenario) -> str:
    if not scenario.raid_buffs:
        return "only those in the stats"
    return "all" if isinstance(scenario.raid_buffs, bool) else ", ".join(scenario.raid_buffs)
