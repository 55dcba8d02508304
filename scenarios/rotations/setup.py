"""Resolving a rotation scenario: who is there, and the packed fight."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...kernels.skirmish.vocabulary import MAX_UNITS
from ..game.catalog import Catalog, Customisation
from ..game.class_catalog import ENEMIES as ENEMY_TABLE
from ..game.class_catalog import RAID, RULES, ClassCatalog, RaidRow
from ..game.class_rows.effects import TRAITS, Effect
from ..game.class_rows.enemies import Creature, Encounter, Group
from ..game.class_rows.profiles import Sheet
from ..game.class_rows.words import SCHOOLS
from ..game.class_tuning import names_row
from ..game.combat import armor_constant
from ..game.conditions import both
from ..game.database import GameData
from ..game.documents import Document, names_pet_row
from ..inputs.errors import ScenarioError, blamed_on, shown, suggestion
from ..inputs.fields import check_tuning_prefix, validated
from ..inputs.names import title
from ..inputs.overrides import overridden
from ..pets.attack_tables import average_resist, base_chances
from ..pets.schema import Scenario
from ..pets.world import World
from ..skirmish.names import raid_buff
from ..skirmish.packing import PackedSkirmish, pack
from . import policy
from .character import Character, Held, Step, Surroundings
from .compile.roster import ENEMIES, PARTY, Member, Roster
from .compile.units import skirmish
from .player import Player, Trainer, Wishes, held_by
from .schema import RotationScenario
from .summons import HUNTERS_PET, Stable

HERO = 0  # The scenario's own character is the first unit.

_SPREAD_YD = 1.5
_ENDLESS_MANA = 1e7


@dataclass(frozen=True, eq=False)
class Setup:
    """A rotation scenario, ready to run."""

    name: str
    game: GameData
    catalog: Catalog  # The pet tables, with the scenario's tuning of them.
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
        return _Resolver(self.game, self.scenario.model_copy(update={"tuning": tuning})).setup().packed

    @property
    def own_units(self) -> list[int]:
        """The character and its summons."""
        return [HERO, *(pet.index for pet in self.roster.pets_of(self.roster.members[HERO]))]

    @property
    def party_units(self) -> list[int]:
        return [member.index for member in self.roster.members if member.is_player]

    @property
    def facts(self) -> dict[str, str]:
        player, scenario = self.player, self.scenario
        others = [self.roster.members[unit].character.name for unit in self.party_units[1:]]
        facts = {
            "Spec": f"{player.spec}, level {scenario.level} {player.profile.role}",
            "Encounter": f"{self.encounter_name}, {self.length_s:g} s. {self.encounter.about}",
            "Party": ", ".join(others),
            "Talents": player.talent_string,
            "Pet": _pet_fact(player, scenario),
            "Raid buffs": ", ".join(scenario.raid_buffs) if isinstance(scenario.raid_buffs, tuple) else "",
            "Tuning": ", ".join(f"{key} = {value}" for key, value in scenario.tuning.items()),
        }
        facts["Raid buffs"] = facts["Raid buffs"] or ("all" if scenario.raid_buffs else "only those in the stats")
        return {label: text for label, text in facts.items() if text}

    @property
    def notes(self) -> list[str]:
        player, notes = self.player, list(self.roster.notes)
        rows = {**player.character.abilities, **player.talents}
        notes += [f"Assumption, {title(name)}: {row.assumption}." for name, row in rows.items() if row.assumption]
        gaps = [f"{title(n)} ({row.not_modelled})" for n, row in player.character.abilities.items() if row.not_modelled]
        notes += [f"Not modelled in abilities: {', '.join(gaps)}."] * bool(gaps)
        unplayed = [f"{title(name)} ({reason})" for name, reason in player.unplayed().items()]
        notes += [f"Listed, but never used: {', '.join(unplayed)}."] * bool(unplayed)
        for names in player.rivals():
            notes.append(f"{' and '.join(map(title, names))} replace each other, so the list keeps casting them.")
        if "pet" in self.scenario.model_fields_set and all(m.summoned_as != HUNTERS_PET for m in self.roster.members):
            notes.append("The pet table is not used: it is for Call Pet, which nobody here casts.")
        if self.scenario.level < 80:
            notes.append("Assumption: below level 80, stats and enemies are level 80's, shrunk. Set [stats].")
        return notes


def check(document: Document, overrides: Mapping[str, Any] | None = None) -> RotationScenario:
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
    scenario = check(document, overrides)
    with blamed_on(document.source):
        resolver = _Resolver(document.game, scenario)
        with resolver.book.suggesting_rows():
            return resolver.setup()


class _Resolver:
    def __init__(self, game: GameData, scenario: RotationScenario) -> None:
        self.game = game
        self.scenario, self.book = scenario, ClassCatalog(game, scenario.class_changes())
        self.raid = {name: self.book.row(RaidRow, RAID, (name,)) for name in self._raid_names()}
        marks = frozenset(mark for row in self.raid.values() for mark in row.marks)
        absent = frozenset(game.table("policy")["absent"]["auras"])
        surroundings = Surroundings(policy.parser(game, scenario.policy), marks, absent, scenario.target.type)
        rules = {name: float(value) for name, value in self.book.raw(RULES).items()}
        self.trainer = Trainer(self.book, surroundings, rules)
        self.roster = Roster(rules, surroundings.parser.parameters, frozenset(self.raid))
        self.scale = self.trainer.scale(scenario.level)
        self.stable = Stable(self.trainer, scenario, [buff for row in self.raid.values() for buff in row.pet_buffs])

    def setup(self) -> Setup:
        scenario, book = self.scenario, self.book
        wishes = Wishes(scenario.talents, scenario.priority, scenario.stats, scenario.secondary, (*scenario.abilities,))
        hero = self.trainer.player(book.spec, scenario.level, wishes, self._from_raid())
        name = scenario.encounter or ("dummy" if hero.profile.role == "dps" else "party")
        if name not in (known := book.names(ENEMY_TABLE, "encounters")):
            raise ScenarioError("encounter", f"{shown(name)} is not an encounter; {suggestion(name, known)}")
        encounter = book.row(Encounter, ENEMY_TABLE, ("encounters", name))
        players = [hero, *self._others(hero, encounter)]
        members = [self._seat(player, seat, encounter.steady) for seat, player in enumerate(players)]
        for member, player in zip(members, players, strict=True):
            self._add_summons(member, player)
        for position, (label, group) in enumerate(encounter.enemies.items()):
            self._add_enemies(label, group, is_first=position == 0)
        if (count := len(self.roster.members)) > MAX_UNITS:
            cure = "lower target.count, or take specs with fewer summons."
            raise ScenarioError("party", f"comes to {count} units with summons and enemies, of {MAX_UNITS}; {cure}")
        length_s = scenario.fight.length_s or encounter.length_s
        packed = pack(skirmish(self.roster, length_s, members[HERO]))
        return Setup(
            scenario.name or str(book.spec),
            self.game,
            Catalog(self.game, Customisation(rules=scenario.rules, tuning=book.pet_tuning)),
            scenario,
            hero,
            name,
            encounter,
            length_s,
            self.roster,
            packed,
        )

    def _raid_names(self) -> list[str]:
        known, wanted = list(self.book.raw(RAID)), self.scenario.raid_buffs
        for name in set(wanted if isinstance(wanted, tuple) else ()) - set(known):
            raise ScenarioError("raid_buffs", f"{shown(name)} is not a raid buff; {suggestion(name, known)}")
        return list(wanted) if isinstance(wanted, tuple) else known * wanted

    def _from_raid(self, for_enemies: bool = False) -> Iterator[Held]:
        """Debuffs that change an enemy's own stats go to it. The rest goes to each of the party."""
        for name, row in self.raid.items():
            for effect in row.effects.values():
                if (effect.scope == "enemy" and effect.effect in TRAITS) == for_enemies:
                    size = self.scale if (effect.stat or "").endswith("_power") else 1
                    changes = {"value": effect.value * size, "scope": None if for_enemies else effect.scope}
                    yield Held(raid_buff(name), effect.model_copy(update=changes), personal=True)

    def _others(self, hero: Player, encounter: Encounter) -> Iterator[Player]:
        """By default the standard party, whose member of the character's role, or else spec, makes way."""
        written, level = self.scenario.party, self.scenario.level
        standard = self.game.table(ENEMY_TABLE)["party"] if encounter.party else []
        specs = [self.book.find_spec(name, "party") for name in (standard if written is None else written)]
        if written is None and specs:
            alike = [spec for spec in specs if self.book.profile(spec).role == hero.profile.role]
            specs.remove(hero.spec if hero.spec in alike else alike[-1])
        for spec in specs:
            yield self.trainer.player(spec, level, Wishes(), self._from_raid())

    def _seat(self, player: Player, seat: int, steady: bool) -> Member:
        character, rules = player.character, self.roster.rules
        x = -3.5 if character.fights == "melee" else 1 - rules["ranged_distance_yd"]
        x = -2.0 if character.role == "tank" else x
        member = self.roster.add(character, PARTY, f"seat {seat}", x=x, z=_offset(seat) / 2)
        if steady:
            character.held.append(Held("steady", _endless_mana(), personal=True))
        return member

    def _add_summons(self, owner: Member, player: Player) -> None:
        summons = {row.summon.spell: row.summon for row in player.character.abilities.values() if row.summon}
        for spell, effect in summons.items():
            for copy in range(min(max(round(effect.value), 1), 5)):
                character, pools, notes = self.stable.summon(player, effect)
                character.held += [held for held in self._from_raid() if held.effect.stat != "ranged_attack_power"]
                character.row, character.scale = player.character.row, player.character.scale
                self.roster.notes.update(dict.fromkeys(notes if owner.index == HERO else ()))
                stats = {"threat": 0, **{f"max_{n}": p.most for n, p in pools.items()}}
                stats |= {f"{name}_per_s": pool.per_s for name, pool in pools.items()}
                pet = self.roster.add(character, PARTY, f"{owner.name} {spell} {copy}", stats=stats, pools=pools)
                pet.x, pet.z = -3.5 if character.fights == "melee" else owner.x, owner.z
                pet.owner, pet.summoned_as, pet.stays_s = owner.index, spell or "", effect.duration_s
                pet.flags = ["pet", "undying"]

    def _add_enemies(self, label: str, group: Group, is_first: bool) -> None:
        book, target = self.book, self.scenario.target
        if group.creature not in (known := book.names(ENEMY_TABLE, "creatures")):
            raise ScenarioError(f"tuning.enemies.{label}.creature", f"is unknown; {suggestion(group.creature, known)}")
        creature = book.row(Creature, ENEMY_TABLE, ("creatures", group.creature))
        level = self.scenario.level
        armor = creature.armor * armor_constant(level) / armor_constant(80)  # The same share gets through at any level.
        armor = target.armor if is_first and target.armor is not None else armor
        flags = {"undying": True, "boss": creature.boss, "rooted": not creature.moves, "dormant": not group.engaged}
        flags["wants_control"] = creature.wants_control
        stats = {"armor": armor, **self._defences(creature, is_first)}
        for copy in range((is_first and target.count) or group.count):
            place = {"x": _SPREAD_YD * (copy // 3), "z": group.at_yd + _offset(copy % 3)}
            chosen = [flag for flag, has in flags.items() if has]
            enemy = self._enemy(label, creature)
            self.roster.add(enemy, ENEMIES, f"{label} {copy}", group=group, flags=chosen, stats=dict(stats), **place)

    def _defences(self, creature: Creature, is_first: bool) -> dict[str, float]:
        """The attack tables are those of the pet scenarios, under the same rules."""
        level = self.scenario.level
        target = {"level": level + creature.levels_up, "boss": creature.levels_up == 3, "armor": 0}
        data = {"rules": self.scenario.rules, "pet": {"level": level}, "target": target, "tuning": self.book.pet_tuning}
        world = World(self.game, validated(Scenario, data))
        melee, spell = (base_chances(world, level, table, table == "melee", 0, True) for table in ("melee", "spell"))
        if is_first:
            self.roster.glance_factor = melee.glance_factor
        shares = {name: getattr(melee, name) for name in ("miss", "dodge", "parry", "block", "glance")}
        shares |= {"spell_miss": spell.miss, "melee_crit": self.roster.rules["enemy_crit_pct"]}
        shares |= {"melee_crit_taken": -melee.crit_suppression, "spell_crit_taken": -spell.crit_suppression}
        resisted = dict.fromkeys((f"{school}_taken" for school in SCHOOLS[1:]), 1 - average_resist(world, level, 0))
        return {**{name: pct / 100 for name, pct in shares.items()}, **resisted, "block_value": target["level"] // 2}

    def _enemy(self, label: str, creature: Creature) -> Character:
        weapon, level = creature.main_hand, self.scenario.level + creature.levels_up
        size = self.scale * (self.scenario.level / 80) ** self.roster.rules["enemy_swing_exponent"]
        weapon = weapon and weapon.model_copy(update={"min": weapon.min * size, "max": weapon.max * size})
        known = self.book.names(ENEMY_TABLE, "abilities")
        for name in set(creature.abilities) - set(known):
            raise ScenarioError(f"tuning.{label}.abilities", f"{name} is unknown; {suggestion(name, known)}")
        abilities = {name: self.book.ability(ENEMY_TABLE, name, 80) for name in creature.abilities}
        enemy = Character(label, level, "enemy", "melee", None, Sheet(main_hand=weapon), self.trainer.surroundings)
        enemy.abilities, enemy.scale, enemy.known = abilities, self.scale, frozenset(known)
        enemy.held = [*held_by(abilities), *self._from_raid(for_enemies=True)]
        for name, row in abilities.items():
            enemy.steps.append(Step(name, policy.aim_of(row), both("in_combat", row.when)))
        return enemy


def _pet_fact(player: Player, scenario: RotationScenario) -> str:
    calls_pet = any(row.summon and row.summon.spell == HUNTERS_PET for row in player.character.abilities.values())
    return f"{title(scenario.pet.family)}, with {'the given' if scenario.pet.talents else 'no'} talents" * calls_pet


def _offset(place: int) -> float:
    """0, then to either side in turn."""
    return _SPREAD_YD * math.ceil(place / 2) * (-1) ** place


def _endless_mana() -> Effect:
    return Effect(effect="stat_flat", stat="mana_per_5s", value=_ENDLESS_MANA)
