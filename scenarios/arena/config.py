"""The game's JSON match config, read as the game reads it, with our own keys beside its keys."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypeVar

from pydantic import Field

from ..game.database import GameData
from ..game.documents import Document
from ..game.schema import Seed
from ..inputs.errors import ScenarioError, blamed_on, shown, suggestion
from ..inputs.fields import Name, Period, Several, Table, Text, Whole, check_tuning_prefix, validated
from ..inputs.names import folded, snake, title
from ..inputs.overrides import overridden
from .rows import Tables, Unit, names_row, tuned

FIRST_PET_SLOT = 10
LARGEST_TEAM = 3
MOST_MATCHES = 1_000_000
NO_PET = "none"

_MAPS = ("BasicArena", "PillaredArena")
_OPENERS = {"ambush": "Ambush", "cheap_shot": "CheapShot"}  # The first is the default.
_CURSES = {"curse_of_agony": "Agony", "curse_of_weakness": "Weakness", "curse_of_tongues": "Tongues"}
_SYNONYMS = {"seed": "random_seed", "timelines": "matches"}  # What other kinds of scenario call them.

Matches = Annotated[Whole, Field(ge=1, le=MOST_MATCHES)]
Choices = Several[Text | None]
Words = Sequence[str | None]
Curses = tuple[str, ...]  # By enemy slot.
Choice = TypeVar("Choice")


class Config(Table):
    team1: Several[Name]
    team2: Several[Name]
    map: Name = _MAPS[0]
    max_duration_secs: Period = 300
    random_seed: Seed = 1
    output_path: Text | None = None
    team1_kill_target: Whole | None = None
    team2_kill_target: Whole | None = None
    team1_cc_target: Whole | None = None
    team2_cc_target: Whole | None = None
    team1_rogue_openers: Choices = ()
    team2_rogue_openers: Choices = ()
    team1_warlock_curse_prefs: Several[Choices | None] = ()
    team2_warlock_curse_prefs: Several[Choices | None] = ()
    team1_warlock_pets: Choices = ()
    team2_warlock_pets: Choices = ()
    description: Text = ""
    matches: Matches = 10_000
    tuning: dict[str, Any] = {}


class Member(NamedTuple):
    kind: str
    pet: str  # "" for none.
    opener: str
    curses: Curses


class Team(NamedTuple):
    members: tuple[Member, ...]
    kill_target: int | None  # An enemy's slot.
    cc_target: int | None

    @property
    def label(self) -> str:
        return "+".join(title(member.kind) for member in self.members)

    @property
    def slots(self) -> list[int]:
        pets = [FIRST_PET_SLOT + slot for slot, member in enumerate(self.members) if member.pet]
        return [*range(len(self.members)), *pets]


class Arena(NamedTuple):
    """A config that has been checked."""

    name: str
    config: Config
    teams: tuple[Team, Team]
    tables: Tables
    notes: list[str]
    game: GameData  # Only for provenance: an arena has tables of its own.

    def document(self) -> dict[str, Any]:
        """Runnable as it is."""
        return self.config.model_dump(mode="json", exclude_none=True, exclude={"output_path"})


def check(document: Document, overrides: Mapping[str, Any] | None = None) -> Arena:
    with blamed_on(document.source):
        notes: list[str] = []
        data = overridden(_known_keys(document.data, notes), _renamed(overrides or {}))
        if not {"team1", "team2"} & {snake(str(key)) for key in data}:
            raise ScenarioError("team1", f"is missing; add two teams, or use `petbalance {document.command}`.")
        check_tuning_prefix(Config, data, names_row)
        config = validated(Config, data)
        if folded(config.map) not in map(folded, _MAPS):
            raise ScenarioError("map", f"{shown(config.map)} is not a map; choose from {', '.join(_MAPS)}.")
        tables, tuning = tuned(config.tuning)
        teams = _team(config, 1, tables, notes), _team(config, 2, tables, notes)
        _check_targets(teams)
        if config.output_path:
            notes.append("output_path is not used: ask for a match's log with --log FILE.")
        if folded(config.map) != folded(_MAPS[0]):
            notes.append("Pillars and line of sight are not modelled: both maps play alike, as they do in the game.")
        kinds = dict.fromkeys(kind for team in teams for member in team.members for kind in member[:2] if kind)
        notes += [f"Assumption: {tables.units[kind].assumption}." for kind in kinds if tables.units[kind].assumption]
        return Arena(document.name, config.model_copy(update={"tuning": tuning}), teams, tables, notes, document.game)


def _renamed(table: Mapping[str, Any]) -> dict[str, Any]:
    return {_SYNONYMS.get(snake(str(key)), key): value for key, value in table.items()}


def _known_keys(data: Mapping[str, Any], notes: list[str]) -> dict[str, Any]:
    """The game ignores keys that it does not know. So do we, but aloud."""
    known = {key: value for key, value in _renamed(data).items() if snake(str(key)) in Config.model_fields}
    unknown = [str(key) for key in _renamed(data) if key not in known and snake(str(key)) != "sweep"]
    for key in unknown[:10]:
        cure = suggestion(key, Config.model_fields)
        notes.append(f"The key {shown(key)} is ignored, as the game ignores it" + (f"; {cure}" if "?" in cure else "."))
    return known


def _kind(written: str, choices: list[str], key: str, noun: str) -> str:
    for choice in choices:
        if folded(choice) == folded(written):
            return choice
    raise ScenarioError(key, f"{shown(written)} is not {noun}; choose from {', '.join(map(title, choices))}.")


def _preference(written: str | None, choices: Mapping[str, str], key: str, notes: list[str]) -> str:
    default = next(iter(choices))
    for ability, word in choices.items():
        if folded(written or default) in (folded(ability), folded(word)):
            return ability
    notes.append(f"{key}: {shown(written)} is unknown, so it means {choices[default]}, as in the game.")
    return default


def _by_slot(
    chosen: list[Choice], takers: list[bool], default: Choice, key: str, whose: str, notes: list[str]
) -> list[Choice]:
    """A choice for each slot. The default may pad a list, but anything else in a slot that cannot take it is noted."""
    for slot, choice in enumerate(chosen):
        if choice != default and not (slot < len(takers) and takers[slot]):
            notes.append(f"{key}.{slot} is ignored: the list goes by slot, and that is no {whose}'s.")
    return (chosen + [default] * len(takers))[: len(takers)]


def _pets(written: Words, rows: list[Unit], tables: Tables, key: str, notes: list[str]) -> list[str]:
    kinds = [*tables.kinds(pets=True), NO_PET]
    chosen = [_kind(name, kinds, f"{key}.{slot}", "a pet") if name else "" for slot, name in enumerate(written)]
    chosen = _by_slot(chosen, [bool(row.pet) for row in rows], "", key, "Warlock", notes)
    return [(pet or row.pet) if row.pet and pet != NO_PET else "" for pet, row in zip(chosen, rows, strict=True)]


def _preferences(
    written: Words, choices: Mapping[str, str], takers: list[bool], key: str, whose: str, notes: list[str]
) -> list[str]:
    chosen = [_preference(word, choices, f"{key}.{slot}", notes) for slot, word in enumerate(written)]
    return _by_slot(chosen, takers, next(iter(choices)), key, whose, notes)


def _curses(written: Sequence[Words | None], rows: list[Unit], key: str, foes: int, notes: list[str]) -> list[Curses]:
    def against(slot: int, words: Words | None) -> Curses:
        curses = _preferences(words or (), _CURSES, [True] * foes, f"{key}.{slot}", "enemy", notes)
        return tuple(curses + [next(iter(_CURSES))] * (LARGEST_TEAM - foes))

    chosen = [against(slot, words) for slot, words in enumerate(written)]
    return _by_slot(chosen, [row.uses("$curses") for row in rows], against(0, None), key, "Warlock", notes)


def _classes(names: Sequence[str], tables: Tables, key: str) -> list[str]:
    if not 1 <= len(names) <= LARGEST_TEAM:
        raise ScenarioError(key, f"should list 1 to {LARGEST_TEAM} classes, not {len(names)}.")
    return [_kind(name, tables.kinds(pets=False), f"{key}.{slot}", "a class") for slot, name in enumerate(names)]


def _team(config: Config, number: int, tables: Tables, notes: list[str]) -> Team:
    team, foes = f"team{number}", len(getattr(config, f"team{3 - number}"))
    names, openers, curses, pets, kill_target, cc_target = (
        getattr(config, team + key)
        for key in ("", "_rogue_openers", "_warlock_curse_prefs", "_warlock_pets", "_kill_target", "_cc_target")
    )
    kinds = _classes(names, tables, team)
    rows = [tables.units[kind] for kind in kinds]
    members = map(
        Member,
        kinds,
        _pets(pets, rows, tables, f"{team}_warlock_pets", notes),
        _preferences(openers, _OPENERS, [row.uses("$opener") for row in rows], f"{team}_rogue_openers", "Rogue", notes),
        _curses(curses, rows, f"{team}_warlock_curse_prefs", foes, notes),
    )
    if cc_target is not None and not any(line.on == "control_target" for row in rows for line in row.priority):
        notes.append(f"{team}_cc_target is ignored: only a Mage, Rogue or Warlock takes that order.")
    return Team(tuple(members), kill_target, cc_target)


def _check_targets(teams: tuple[Team, Team]) -> None:
    for number, (team, enemy) in enumerate((teams, teams[::-1]), 1):
        for key, slot in (("kill_target", team.kill_target), ("cc_target", team.cc_target)):
            if slot is not None and slot not in enemy.slots:
                slots = ", ".join(map(str, enemy.slots))
                problem = f"{shown(slot)} is no enemy's slot; choose from {slots}"
                raise ScenarioError(f"team{number}_{key}", f"{problem} (a pet's is {FIRST_PET_SLOT} + its owner's).")


def without_pets(arena: Arena, number: int) -> Arena:
    team, enemy = arena.teams[number - 1], arena.teams[2 - number]
    team = team._replace(members=tuple(member._replace(pet="") for member in team.members))
    kill_target, cc_target = (slot if slot in team.slots else None for slot in (enemy.kill_target, enemy.cc_target))
    enemy = enemy._replace(kill_target=kill_target, cc_target=cc_target)
    return arena._replace(teams=(team, enemy) if number == 1 else (enemy, team))
