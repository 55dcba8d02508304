"""The class tables, with a scenario's own rows and tuning, and each row at a rank."""

import difflib
import functools
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import Amount, Model, Table, from_text, validated
from ..inputs.names import folded
from .class_rows.abilities import Ability, Talent
from .class_rows.effects import Effects
from .class_rows.enemies import Creature, Encounter
from .class_rows.profiles import ClassRow, Profile
from .class_rows.words import Keys
from .class_rows.words import key as spelled
from .database import CLASSES, GameData
from .row_index import MOST_RANKS, as_list, at_rank, is_by_rank, merged_rows, rank_count, settled_list

ENEMIES, RAID, RULES = "encounters", "raid", "class_rules"  # Tables that are tuned like a class's.
PET_NAMES = ("claw", "rake")  # Without a class before them, these are the hunter pet's.
MOST_ROWS = 300  # In each section of a class.

Raw = dict[str, Any]
Path = tuple[str, ...]

_SECTIONS = ("specs", "abilities", "talents")
_EFFECT_TABLES = ("effects", "own", "aura")
MODELS: dict[str, type[Table]] = {
    **{"abilities": Ability, "talents": Talent, "specs": Profile},
    **{"creatures": Creature, "encounters": Encounter},
}


class RaidRow(Table):
    marks: Keys = ()  # Auras that conditions find on every enemy.
    pet_buffs: Keys = ()  # From the pet tables.
    effects: Effects = {}


class Number(Table):
    value: Amount


class Spec(NamedTuple):
    klass: str
    name: str

    def __str__(self) -> str:
        return f"{self.klass}/{self.name}"


class ClassChanges(NamedTuple):
    """What a rotation scenario chooses and changes in the class tables."""

    spec: str
    classes: Mapping[str, Raw] = {}
    abilities: Mapping[str, Raw] = {}  # Added to the spec's class.
    tuning: Mapping[str, Any] = {}


@functools.lru_cache(maxsize=128)
def stock_table(game: GameData, table: str) -> Raw:
    return (
        {**game.table(table), "talents": game.table(f"{table}_talents")}
        if table in CLASSES
        else dict(game.table(table))
    )


def stock_specs(game: GameData) -> list[Spec]:
    return [Spec(klass, name) for klass in CLASSES for name in game.table(klass)["specs"]]


def stock_readiness(game: GameData, spec: Spec) -> str | None:
    return game.table(spec.klass)["specs"][spec.name]["readiness"] if spec in stock_specs(game) else None


def spelled_rows(raw: Any, field: str = "") -> Any:
    if isinstance(raw, Mapping):
        return {(name := spelled(str(key))): spelled_rows(value, name) for key, value in raw.items()}
    return settled_list(field, raw)


def _nested(path: Path, value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _found(raw: Any, path: Path) -> Any:
    for part in path:
        raw = raw.get(part) if isinstance(raw, Mapping) else None
    return raw


def _levels(raw: Raw) -> list[Any]:
    level = raw.get("level", 1)
    return list(level) if is_by_rank(level) else [level]


@functools.lru_cache(maxsize=8192)
def _stock_row(game: GameData, model: type[Model], table: str, path: Path, rank: int) -> Model:
    return validated(model, at_rank(_found(stock_table(game, table), path), rank), ".".join((table, *path)))


class ClassCatalog:
    def __init__(self, game: GameData, changes: ClassChanges) -> None:
        self.game = game
        self.own = {name: self._own_class(name, raw) for name, raw in changes.classes.items()}
        self.pet_tuning: dict[str, Any] = {}
        self.spec = self.find_spec(changes.spec, "spec")
        if changes.abilities:
            self._change(self.spec.klass, {"abilities": spelled_rows(changes.abilities)})
        for key, value in changes.tuning.items():
            self._tune(key, value)
        for table in self.own:
            self._check(table)

    def raw(self, table: str) -> Raw:
        return self.own[table] if table in self.own else stock_table(self.game, table)

    def names(self, table: str, section: str) -> list[str]:
        return list(self.raw(table).get(section, ()))

    def specs(self) -> list[Spec]:
        classes = dict.fromkeys((*CLASSES, *(name for name in self.own if name not in (ENEMIES, RAID, RULES))))
        return [Spec(klass, name) for klass in classes for name in self.names(klass, "specs")]

    def row(self, model: type[Model], table: str, path: Path, rank: int = 1) -> Model:
        raw = _found(self.raw(table), path)
        if table not in self.own or (table in CLASSES and raw is _found(stock_table(self.game, table), path)):
            return _stock_row(self.game, model, table, path, rank)
        prefix = () if table in (*CLASSES, ENEMIES, RAID) else ("classes",)
        return validated(model, at_rank(raw, rank), ".".join((*prefix, table, *path)))

    def class_row(self, klass: str) -> ClassRow:
        head = {key: value for key, value in self.raw(klass).items() if key not in _SECTIONS}
        return validated(ClassRow, head, f"classes.{klass}")

    def profile(self, spec: Spec) -> Profile:
        return self.row(Profile, spec.klass, ("specs", spec.name))

    def talents(self, klass: str) -> dict[str, Talent]:
        return {name: self.row(Talent, klass, ("talents", name)) for name in self.names(klass, "talents")}

    def ability(self, table: str, name: str, level: int) -> Ability:
        """The highest rank that the level has, or else the first. A part has the rank of its whole."""
        rows = self.raw(table)["abilities"]
        levels = _levels(rows.get(spelled(str(rows[name].get("part_of", name))), rows[name]))
        rank = sum(isinstance(each, int | float) and each <= level for each in levels)
        return self.row(Ability, table, ("abilities", name), max(rank, 1))

    def ability_name(self, klass: str, written: str) -> str | None:
        """A spell id works wherever a name does."""
        spelling = folded(written)
        number = from_text(spelling)
        for name, raw in self.raw(klass).get("abilities", {}).items():
            ids = raw.get("spell_id", [])
            if spelling == folded(name) or number in map(from_text, as_list(ids)):
                return str(name)
        return None

    def find_spec(self, written: str, key: str, lead: str = "choose from") -> Spec:
        """Takes `hunter/marksmanship`, or any other spelling that fits one spec alone."""
        klass, _, name = written.replace("\\", "/").partition("/")
        classes = list(dict.fromkeys((*self.own, *CLASSES)))
        likely = [each for each in classes if folded(each) == folded(klass)] or classes
        specs = [Spec(each, spec) for each in likely if each not in MODELS for spec in self.names(each, "specs")]
        for spellings in (lambda k, s: (k + s, s + k), lambda k, s: (s, k)):
            fitting = [spec for spec in specs if folded(klass + name) in map(folded, spellings(*spec))]
            if len(fitting) == 1:
                return fitting[0]
            if fitting:
                raise ScenarioError(key, f"{shown(written)} could be {' or '.join(map(str, fitting))}; name one.")
        cure = suggestion(written, map(str, specs), lead=lead)
        raise ScenarioError(key, f"{shown(written)} is not a specialization; {cure}")

    @contextmanager
    def suggesting_rows(self) -> Iterator[None]:
        """A tuning key that no class has goes to the pet tables. If they refuse it, it may be a class's, misspelt."""
        try:
            yield
        except ScenarioError as error:
            word = spelled(error.key.removeprefix("tuning.").partition(".")[0])
            names = [name for section in _SECTIONS for name in self.names(self.spec.klass, section)]
            close = difflib.get_close_matches(word, names, n=1, cutoff=0.85)
            if error.key.removeprefix("tuning.") in self.pet_tuning and close and "matches no" in error.problem:
                raise ScenarioError(error.key, f"matches nothing; did you mean {close[0]}?") from None
            raise

    def _own_class(self, name: str, raw: Raw) -> Raw:
        """A class with no specs has one, of its own name, and its `role`, `fights` and `stats` stand beside it."""
        if name in (ENEMIES, RAID, RULES):
            raise ScenarioError(f"classes.{name}", "is the name of a bundled table; choose another.")
        raw = spelled_rows(raw)
        for section in _SECTIONS:
            rows = raw.get(section, {})
            if not isinstance(rows, Mapping) or not all(isinstance(row, Mapping) for row in rows.values()):
                raise ScenarioError(f"classes.{name}.{section}", "should hold a table for each name.")
            if len(rows) > MOST_ROWS:
                raise ScenarioError(f"classes.{name}.{section}", f"has more than {MOST_ROWS} rows; remove some.")
        if name in CLASSES:
            return dict(merged_rows(stock_table(self.game, name), raw))
        shared = {key: raw.pop(key) for key in list(raw) if key in Profile.model_fields and key != "resource"}
        return {
            **raw,
            "specs": {spec: merged_rows(shared, row) for spec, row in (raw.get("specs") or {name: {}}).items()},
        }

    def _change(self, table: str, changes: Raw) -> None:
        self.own[table] = merged_rows(self.raw(table), changes)

    def _check(self, table: str) -> None:
        """Rows that this fight does not use are refused all the same."""
        if table == RULES:
            for name, value in self.raw(table).items():
                validated(Number, {"value": value}, f"tuning.{RULES}.{name}")
        for section, model in MODELS.items():
            for name in self.names(table, section):
                if (ranks := len(_levels(self.raw(table)[section][name]))) > MOST_RANKS:
                    raise ScenarioError(f"{section}.{name}", f"has more than {MOST_RANKS} ranks; shorten its lists.")
                for rank in range(1, ranks + 1):
                    self.row(model, table, (section, name), rank)

    def _tune(self, key: str, value: Any) -> None:
        parts = tuple(spelled(part) for part in key.split("."))
        rank = next((int(part[5:]) for part in parts[1:] if re.fullmatch(r"rank_[1-9]\d?", part)), 0)
        parts = tuple(part for part in parts if part != f"rank_{rank}")
        table, path, rest = next(self._rows_named(parts), ("", (), ()))
        if not table:
            self.pet_tuning[key] = value
            return
        path = self._holder(table, path, rest[:1])
        row = _found(self.raw(table), path)
        field = _field_path(row, rest, MODELS.get(path[0] if path else ""), key)
        if value is None and not isinstance(_found(row, field), Mapping):  # Null removes a table, such as a weapon.
            return
        if rank:
            value = _with_rank(row, _found(row, field), rank, from_text(value), key)
        self._change(table, spelled_rows(_nested((*path, *field), value)))

    def _holder(self, table: str, path: Path, field: Path) -> Path:
        """Results count a part under its whole, so a whole with no hit of its own stands for the part that has one."""
        rows = self.raw(table).get("abilities", {})
        if path[:1] != ("abilities",) or rows[path[1]].keys() & {*field, "max", "weapon_pct"}:
            return path
        parts = (name for name, row in rows.items() if row.get("part_of") == path[1] and row.keys() & set(field))
        return "abilities", next(parts, path[1])

    def _rows_named(self, parts: Path) -> Iterator[tuple[str, Path, Path]]:
        """Each table and row that the key could mean, the spec's own class first, and what is left of the key."""
        tables = list(dict.fromkeys((self.spec.klass, ENEMIES, *self.own, *CLASSES)))
        if parts[0] in (RAID, RULES):
            named = parts[1:2] if parts[0] == RAID and parts[1:2] and parts[1] in self.raw(RAID) else ()
            yield parts[0], named, parts[1 + len(named) :]
        if parts[0] in tables and parts[0] != ENEMIES:
            tables, parts = [parts[0]], parts[1:]
        elif parts[0] in PET_NAMES or any(re.fullmatch(r"level_\d+", part) for part in parts[1:2]):
            return
        sections = list(MODELS)
        if parts and parts[0] in sections:
            sections, parts = [parts[0]], parts[1:]
        for table in tables if parts else ():
            for section in sections:
                name = self.ability_name(table, parts[0]) if section == "abilities" else parts[0]
                if name in self.raw(table).get(section, ()):
                    yield table, (section, str(name)), parts[1:]
            if len(tables) == 1 and parts[0] in ClassRow.model_fields:
                yield table, (), parts


def _field_path(row: Raw, rest: Path, model: type[Table] | None, key: str) -> Path:
    """An effect is named without its table, and by itself means its value."""
    effects = {name: part for part in _EFFECT_TABLES if isinstance(row.get(part), Mapping) for name in row[part]}
    fields = {*row, *(model.model_fields if model else ())}
    if rest and rest[0] in effects and rest[0] not in fields:
        rest = (effects[rest[0]], *rest)
    if not rest or rest[0] not in fields:
        cure = suggestion(rest[0] if rest else "", {*row, *effects} - {"source", "recalled", *_SECTIONS})
        raise ScenarioError(f"tuning.{key}", f"names no field of that row; {cure}")
    if rest[0] in _EFFECT_TABLES and len(rest) == 2:
        return (*rest, "value")
    return rest


def _with_rank(row: Raw, old: Any, rank: int, value: Any, key: str) -> list[Any]:
    ranks = given if (given := from_text(row.get("ranks"))) in range(1, MOST_RANKS) else rank_count(row)
    if rank > ranks or not isinstance(value, int | float):
        raise ScenarioError(f"tuning.{key}", f"should be a number, for one of ranks 1 to {ranks}.")
    return [value if each == rank else at_rank(old or 0, each) for each in range(1, int(ranks) + 1)]
