"""The game's JSON match config, read as the game reads it, with our own keys beside its keys."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from pydantic import Field

from ..game.database import GameData
from ..game.documents import Document
from ..game.schema import Seed
from ..inputs.errors import ScenarioError, blamed_on, nearest, shown
from ..inputs.fields import Name, Period, Several, Table, Text, Whole, check_tuning_prefix, validated
from ..inputs.names import folded, snake, title
from ..inputs.notes import Kind, Note, Notes
from ..inputs.overrides import overridden
from .rows import Tables, names_row, tuned

FIRST_PET_SLOT = 10
LARGEST_TEAM = 3
MOST_MATCHES = 1_000_000
NO_PET = "none"

_MOST_NOTED_KEYS = 10
_MAPS = ("BasicArena", "PillaredArena")
# The game's word for each ability that a config may choose. The first is the default.
_OPENERS = {"ambush": "Ambush", "cheap_shot": "CheapShot"}
_CURSES = {"curse_of_agony": "Agony", "curse_of_weakness": "Weakness", "curse_of_tongues": "Tongues"}
_SYNONYMS = {"seed": "random_seed", "timelines": "matches"}  # What other kinds of scenario call them.

Matches = Annotated[Whole, Field(ge=1, le=MOST_MATCHES)]
Choices = Several[Text | None]
Words = Sequence[str | None]
Curses = tuple[str, ...]  # By enemy slot.
Choice = TypeVar("Choice")


class Config(Table):
    """The game's keys, and from `description` on, ours."""

    # The game's own keys.
    team1: Several[Name]
    """One to three of Warrior, Mage, Rogue, Priest, Warlock and Paladin."""
    team2: Several[Name]
    """The other team's classes."""
    map: Name = _MAPS[0]
    """`BasicArena` or `PillaredArena`. They play alike."""
    max_duration_secs: Period = 300
    """The time limit, counted from when the gates open. Reaching it is a draw."""
    random_seed: Seed = 1
    """The same seed gives the same matches. `seed` means the same, and `--seed` overrides it."""
    output_path: Text | None = None
    """It is accepted and not used. To get a match's log, give `--log`."""
    team1_kill_target: Whole | None = None
    """The slot of the enemy that team 1 attacks. By default each member takes the nearest."""
    team2_kill_target: Whole | None = None
    """The same for team 2."""
    team1_cc_target: Whole | None = None
    """The slot of the enemy that team 1 uses crowd control on. By default it is chosen by a score."""
    team2_cc_target: Whole | None = None
    """The same for team 2."""
    team1_rogue_openers: Choices = ()
    """Each Rogue's opener, by slot: `Ambush`, which is the default, or `CheapShot`."""
    team2_rogue_openers: Choices = ()
    """The same for team 2."""
    team1_warlock_curse_prefs: Several[Choices | None] = ()
    """For each Warlock, by slot, a list of its curse for each enemy slot: `Agony`, which is the default, `Weakness`
    or `Tongues`."""
    team2_warlock_curse_prefs: Several[Choices | None] = ()
    """The same for team 2."""
    team1_warlock_pets: Choices = ()
    """Each Warlock's pet, by slot: `Felhunter`, which is the default, `Cat` or `None`."""
    team2_warlock_pets: Choices = ()
    """The same for team 2."""

    # Keys that the game ignores.
    description: Text = ""
    """What the match is for. It changes nothing in it."""
    matches: Matches = 10_000
    """How many matches to play. `timelines` means the same, and `--matches` overrides it."""
    metric: Literal["team1_win", "team2_win"] | None = None
    """The figure that sweeps, comparisons and analyses go by. By default it is `team1_win`."""
    tuning: dict[str, Any] = {}
    """Changes to the arena's numbers, as in `"spell_lock.lockout_s" = 8`."""


class Member(NamedTuple):
    """A player, and the orders that the config gives it."""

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
    def has_pets(self) -> bool:
        return any(member.pet for member in self.members)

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
    notes: list[Note]
    game: GameData  # Only for provenance: an arena has tables of its own.

    def document(self) -> dict[str, Any]:
        """The config as plain data, which can be run again as it is."""
        return self.config.model_dump(mode="json", exclude_none=True, exclude={"output_path"})


class _Orders(NamedTuple):
    """One team's keys in a config, without the `team1_` or `team2_` before them."""

    rogue_openers: Words
    warlock_curse_prefs: Sequence[Words | None]
    warlock_pets: Words
    kill_target: int | None
    cc_target: int | None


def check(document: Document, overrides: Mapping[str, Any] | None = None) -> Arena:
    """Checks a match config. Raises ScenarioError for bad input, and notes whatever is ignored."""
    with blamed_on(document.source):
        notes = Notes()
        data = overridden(_known_keys(document.data, notes), _renamed(overrides or {}))
        if not {"team1", "team2"} & {snake(str(key)) for key in data}:
            raise ScenarioError("team1", f"is missing; add two teams, or use `petbalance {document.command}`.")
        check_tuning_prefix(Config, data, names_row)
        config = validated(Config, data)
        notes.extend(document.noting(overrides).notes)
        if folded(config.map) not in map(folded, _MAPS):
            raise ScenarioError("map", f"{shown(config.map)} is not a map; choose from {', '.join(_MAPS)}.")
        tables, tuning = tuned(config.tuning)
        teams = (
            _TeamReader(config, "team1", enemies=len(config.team2), tables=tables, notes=notes).team(),
            _TeamReader(config, "team2", enemies=len(config.team1), tables=tables, notes=notes).team(),
        )
        _check_targets("team1", teams[0], enemy=teams[1])
        _check_targets("team2", teams[1], enemy=teams[0])
        _note_limits(config, teams, tables, notes)
        return Arena(
            name=document.name,
            config=config.model_copy(update={"tuning": tuning}),
            teams=teams,
            tables=tables,
            notes=list(notes),
            game=document.game,
        )


def _renamed(table: Mapping[str, Any]) -> dict[str, Any]:
    return {_SYNONYMS.get(snake(str(key)), key): value for key, value in table.items()}


def _known_keys(data: Mapping[str, Any], notes: Notes) -> dict[str, Any]:
    """The config without its unknown keys. The game ignores those too, but here each gets a note."""
    known = {key: value for key, value in _renamed(data).items() if snake(str(key)) in Config.model_fields}
    unknown = [str(key) for key in _renamed(data) if key not in known and snake(str(key)) != "sweep"]
    for key in unknown[:_MOST_NOTED_KEYS]:
        close = nearest(key, Config.model_fields)
        ending = f"; did you mean {close}?" if close else "."
        notes.add(Kind.UNUSED, f"The key {shown(key)} is ignored, as the game ignores it{ending}", key)
    return known


def _note_limits(config: Config, teams: tuple[Team, Team], tables: Tables, notes: Notes) -> None:
    if config.output_path:
        notes.add(Kind.UNUSED, "output_path is not used: ask for a match's log with --log FILE.", "output_path")
    if folded(config.map) != folded(_MAPS[0]):
        text = "Pillars and line of sight are not modelled: both maps play alike, as they do in the game."
        notes.add(Kind.NOT_MODELLED, text, "map")
    for member in (*teams[0].members, *teams[1].members):
        for kind in (member.kind, member.pet):
            if kind and tables.units[kind].assumption:
                notes.add(Kind.ASSUMPTION, f"Assumption: {tables.units[kind].assumption}.", kind)


def _unit_kind(written: str, choices: list[str], key: str, noun: str) -> str:
    for choice in choices:
        if folded(choice) == folded(written):
            return choice
    raise ScenarioError(key, f"{shown(written)} is not {noun}; choose from {', '.join(map(title, choices))}.")


class _TeamReader:
    """Reads one team's classes, and its lists of orders, which go by slot."""

    def __init__(self, config: Config, key: str, enemies: int, tables: Tables, notes: Notes) -> None:
        self.key = key  # team1 or team2.
        self.enemies = enemies
        self.tables = tables
        self.notes = notes
        self.orders = _Orders._make(getattr(config, f"{key}_{field}") for field in _Orders._fields)
        self.classes = self._classes(getattr(config, key))
        self.rows = [tables.units[kind] for kind in self.classes]

    def team(self) -> Team:
        by_slot = zip(self.classes, self._pets(), self._openers(), self._curses(), strict=True)
        members = tuple(Member(kind, pet, opener, curses) for kind, pet, opener, curses in by_slot)
        can_control = any(line.on == "control_target" for row in self.rows for line in row.priority)
        if self.orders.cc_target is not None and not can_control:
            key = f"{self.key}_cc_target"
            self.notes.add(Kind.UNUSED, f"{key} is ignored: only a Mage, Rogue or Warlock takes that order.", key)
        return Team(members, kill_target=self.orders.kill_target, cc_target=self.orders.cc_target)

    def _classes(self, names: Sequence[str]) -> list[str]:
        if not 1 <= len(names) <= LARGEST_TEAM:
            raise ScenarioError(self.key, f"should list 1 to {LARGEST_TEAM} classes, not {len(names)}.")
        choices = self.tables.kinds(pets=False)
        return [_unit_kind(name, choices, f"{self.key}.{slot}", "a class") for slot, name in enumerate(names)]

    def _pets(self) -> list[str]:
        key = f"{self.key}_warlock_pets"
        choices = [*self.tables.kinds(pets=True), NO_PET]
        written = enumerate(self.orders.warlock_pets)
        chosen = [_unit_kind(name, choices, f"{key}.{slot}", "a pet") if name else "" for slot, name in written]
        chosen = self._by_slot(chosen, [bool(row.pet) for row in self.rows], default="", key=key, whose="Warlock")
        return [
            (pet or row.pet) if row.pet and pet != NO_PET else "" for pet, row in zip(chosen, self.rows, strict=True)
        ]

    def _openers(self) -> list[str]:
        key = f"{self.key}_rogue_openers"
        chosen = self._abilities(self.orders.rogue_openers, _OPENERS, key)
        takes_order = [row.uses("$opener") for row in self.rows]
        return self._by_slot(chosen, takes_order, default=_default(_OPENERS), key=key, whose="Rogue")

    def _curses(self) -> list[Curses]:
        key = f"{self.key}_warlock_curse_prefs"
        written = enumerate(self.orders.warlock_curse_prefs)
        chosen = [self._curses_of_one(words or (), f"{key}.{slot}") for slot, words in written]
        takes_order = [row.uses("$curses") for row in self.rows]
        return self._by_slot(chosen, takes_order, default=self._curses_of_one((), key), key=key, whose="Warlock")

    def _curses_of_one(self, written: Words, key: str) -> Curses:
        is_filled = [slot < self.enemies for slot in range(LARGEST_TEAM)]
        default = _default(_CURSES)
        curses = self._by_slot(self._abilities(written, _CURSES, key), is_filled, default, key=key, whose="enemy")
        return tuple(curse if filled else default for curse, filled in zip(curses, is_filled, strict=True))

    def _abilities(self, written: Words, choices: Mapping[str, str], key: str) -> list[str]:
        return [self._ability(word, choices, f"{key}.{slot}") for slot, word in enumerate(written)]

    def _ability(self, written: str | None, choices: Mapping[str, str], key: str) -> str:
        """The ability that a word chooses, by its own name or by the game's word for it."""
        default = _default(choices)
        for ability, word in choices.items():
            if folded(written or default) in (folded(ability), folded(word)):
                return ability
        text = f"{key}: {shown(written)} is unknown, so it means {choices[default]}, as in the game."
        self.notes.add(Kind.UNUSED, text, key)
        return default

    def _by_slot(
        self, chosen: list[Choice], takes_order: list[bool], default: Choice, key: str, whose: str
    ) -> list[Choice]:
        """A choice for each slot. The default may pad a list, but any other in a slot that cannot take it is noted."""
        slots = len(takes_order)
        for slot, choice in enumerate(chosen):
            if choice != default and not (slot < slots and takes_order[slot]):
                text = f"{key}.{slot} is ignored: the list goes by slot, and that slot holds no {whose}."
                self.notes.add(Kind.UNUSED, text, f"{key}.{slot}")
        return [chosen[slot] if slot < len(chosen) else default for slot in range(slots)]


def _default(choices: Mapping[str, str]) -> str:
    return next(iter(choices))


def _check_targets(key: str, team: Team, enemy: Team) -> None:
    for order, slot in (("kill_target", team.kill_target), ("cc_target", team.cc_target)):
        if slot is not None and slot not in enemy.slots:
            problem = f"{shown(slot)} is not an enemy's slot; choose from {', '.join(map(str, enemy.slots))}"
            raise ScenarioError(f"{key}_{order}", f"{problem} (a pet's is {FIRST_PET_SLOT} + its owner's).")


def without_pets(arena: Arena, number: int) -> Arena:
    """The same match without the pets of team 1 or 2. An order to attack or control one of them lapses."""
    team, enemy = arena.teams if number == 1 else arena.teams[::-1]
    team = team._replace(members=tuple(member._replace(pet="") for member in team.members))
    enemy = enemy._replace(
        kill_target=enemy.kill_target if enemy.kill_target in team.slots else None,
        cc_target=enemy.cc_target if enemy.cc_target in team.slots else None,
    )
    return arena._replace(teams=(team, enemy) if number == 1 else (enemy, team))
