"""The class tables as one rotation scenario sees them: with its own rows and its tuning, and each row at a rank."""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import Model, Table, from_text, validated
from ..inputs.names import folded
from .catalog import Customisation
from .class_rows.abilities import Ability, Talent
from .class_rows.enemies import Creature, Encounter
from .class_rows.profiles import ClassRow, Profile
from .class_rows.words import key as spelled
from .class_tables import Path, RawTable, class_tables, found
from .database import CLASSES, GameData
from .relative import factor_of, scaled
from .row_index import MOST_RANKS, as_list, at_rank, is_by_rank, merged_rows, nested, rank_count, settled_list
from .tuning import CLASS_RULES, NoSuchRow, image_places, locate_tuning

ENEMIES, RAID = "encounters", "raid"  # Tables that are tuned like a class's.
PET_NAMES = ("claw", "rake")  # Without a class before them, these are the hunter pet's.
MOST_ROWS = 300  # In each section of a class.

MODELS: dict[str, type[Table]] = {  # By section of a table.
    "abilities": Ability,
    "talents": Talent,
    "specs": Profile,
    "creatures": Creature,
    "encounters": Encounter,
}
_CLASS_SECTIONS = ("specs", "abilities", "talents")
_EFFECT_TABLES = ("effects", "own", "aura")


class Spec(NamedTuple):
    """A specialization, such as mage/fire."""

    klass: str
    name: str

    def __str__(self) -> str:
        return f"{self.klass}/{self.name}"


class ClassChanges(NamedTuple):
    """What a rotation scenario chooses and changes in the game's tables."""

    spec: str
    rules: str = "azerothcore"
    switches: Mapping[str, str] = {}
    classes: Mapping[str, RawTable] = {}
    abilities: Mapping[str, RawTable] = {}  # Added to the spec's class.
    tuning: Mapping[str, Any] = {}


class _Place(NamedTuple):
    """The row that a tuning key names, and what is left of the key."""

    table: str
    path: Path
    rest: Path


def stock_specs(game: GameData) -> list[Spec]:
    """Every bundled specialization."""
    return [Spec(klass, name) for klass in CLASSES for name in game.table(klass)["specs"]]


def stock_readiness(game: GameData, spec: Spec) -> str | None:
    """A spec's readiness as it ships, or None for a user's own."""
    return game.table(spec.klass)["specs"][spec.name]["readiness"] if spec in stock_specs(game) else None


def spelled_rows(raw: Any, field: str = "") -> Any:
    """A user's nested tables, with every key spelt as the bundled ones are."""
    if not isinstance(raw, Mapping):
        return settled_list(field, raw)
    return {spelled(str(key)): spelled_rows(value, spelled(str(key))) for key, value in raw.items()}


class ClassCatalog:
    """Looks up classes, specs, abilities, talents and encounters.

    Attributes
    ----------
    spec : Spec
        The scenario's own.
    catalog : Catalog
        The rules, and the spells that the class tables and the summons draw on.
    own : dict
        By name, the tables that the scenario adds or changes.
    spell_tuning : dict
        The scenario's tuning keys that name no field of a class table, and so go to `catalog`.
    """

    def __init__(self, game: GameData, changes: ClassChanges) -> None:
        self.game = game
        custom = Customisation(rules=changes.rules, switches=changes.switches)
        self._load(custom, changes)
        if self.spell_tuning:  # Class rows borrow from the spells, so they are built again on the tuned ones.
            self._load(custom._replace(tuning=self.spell_tuning), changes)
        for table in self.own:
            self._check(table)

    def _load(self, custom: Customisation, changes: ClassChanges) -> None:
        self._stock = class_tables(self.game, custom)
        self.catalog = self._stock.catalog
        self.own = {name: self._own_class(name, raw) for name, raw in changes.classes.items()}
        self.spell_tuning: dict[str, Any] = {}
        self.spec = self.find_spec(changes.spec, "spec")
        if changes.abilities:
            self._change(self.spec.klass, {"abilities": spelled_rows(changes.abilities)})
        for key, value in changes.tuning.items():
            self._tune(key, value)

    # Looking up.

    def raw(self, table: str) -> RawTable:
        """A whole table, not yet validated."""
        return self.own[table] if table in self.own else self._stock.table(table)

    def names(self, table: str, section: str) -> list[str]:
        """The rows in one section of a table, such as a class's abilities."""
        if section == "specs" and table not in self.own:  # Finding a spec should not have to complete every class.
            return list(self.game.table(table).get(section, ()))
        return list(self.raw(table).get(section, ()))

    def specs(self) -> list[Spec]:
        """The bundled specs, then the scenario's own."""
        classes = dict.fromkeys((*CLASSES, *(name for name in self.own if name not in (ENEMIES, RAID))))
        return [Spec(klass, name) for klass in classes for name in self.names(klass, "specs")]

    def row(self, model: type[Model], table: str, path: Path, rank: int = 1) -> Model:
        """One rank of a row, validated."""
        raw = found(self.raw(table), path)
        is_bundled = table in (*CLASSES, ENEMIES, RAID)
        if is_bundled and raw is found(self._stock.table(table), path):
            return self._stock.row(model, table, path, rank)
        key = (table, *path) if is_bundled else ("classes", table, *path)
        return validated(model, at_rank(raw, rank), ".".join(key))

    def class_row(self, klass: str) -> ClassRow:
        """What holds for a whole class, such as its resource."""
        head = {key: value for key, value in self.raw(klass).items() if key not in _CLASS_SECTIONS}
        return validated(ClassRow, head, f"classes.{klass}")

    def is_stock_guardian(self, klass: str, name: str) -> bool:
        """Whether a class's guardian is bundled, and untouched with its abilities. Its family then stands for it."""
        stock = self._stock.table(klass) if klass in CLASSES else {}
        guardian = found(stock, ("guardians", name))
        if guardian is None:
            return False
        paths = [("guardians", name), *(("abilities", ability) for ability in guardian["abilities"])]
        return all(found(self.raw(klass), path) == found(stock, path) for path in paths)

    def profile(self, spec: Spec) -> Profile:
        """A spec's role, stats and priority list."""
        return self.row(Profile, spec.klass, ("specs", spec.name))

    def talents(self, klass: str) -> dict[str, Talent]:
        """A class's talents at their first rank, in the order of a talent string."""
        return {name: self.row(Talent, klass, ("talents", name)) for name in self.names(klass, "talents")}

    def ability(self, table: str, name: str, level: int) -> Ability:
        """An ability at the highest rank that the level has, or else the first. A part has the rank of its whole."""
        rows = self.raw(table)["abilities"]
        whole = rows.get(spelled(str(rows[name].get("part_of", name))), rows[name])
        rank = sum(isinstance(learned_at, int | float) and learned_at <= level for learned_at in _levels(whole))
        return self.row(Ability, table, ("abilities", name), max(rank, 1))

    def ability_name(self, klass: str, written: str) -> str | None:
        """The ability that a name in any spelling, or a spell id, stands for."""
        spelling = folded(written)
        number = from_text(spelling)
        for name, raw in self.raw(klass).get("abilities", {}).items():
            if spelling == folded(name) or number in map(from_text, as_list(raw.get("spell_id", []))):
                return str(name)
        return None

    def find_spec(self, written: str, key: str, lead: str = "choose from") -> Spec:
        """The spec that is written as `hunter/marksmanship`, or in any other way that fits one alone."""
        klass, _, name = written.replace("\\", "/").partition("/")
        classes = list(dict.fromkeys((*self.own, *CLASSES)))
        likely = [each for each in classes if folded(each) == folded(klass)] or classes
        specs = [Spec(each, spec) for each in likely if each not in MODELS for spec in self.names(each, "specs")]
        wanted = folded(klass + name)
        in_full = [spec for spec in specs if wanted in map(folded, (spec.klass + spec.name, spec.name + spec.klass))]
        fitting = in_full or [spec for spec in specs if wanted in map(folded, spec)]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise ScenarioError(key, f"{shown(written)} could be {' or '.join(map(str, fitting))}; name one.")
        cure = suggestion(written, map(str, specs), lead=lead)
        raise ScenarioError(key, f"{shown(written)} is not a specialization; {cure}")

    # The scenario's own rows.

    def _own_class(self, name: str, raw: RawTable) -> RawTable:
        """A class with no specs has one, of its own name, and its `role`, `fights` and `stats` stand beside it."""
        if name in (ENEMIES, RAID, CLASS_RULES):
            raise ScenarioError(f"classes.{name}", "is the name of a bundled table; choose another.")
        raw = spelled_rows(raw)
        for section in _CLASS_SECTIONS:
            rows = raw.get(section, {})
            if not isinstance(rows, Mapping) or not all(isinstance(row, Mapping) for row in rows.values()):
                raise ScenarioError(f"classes.{name}.{section}", "should hold a table for each name.")
            if len(rows) > MOST_ROWS:
                raise ScenarioError(f"classes.{name}.{section}", f"has more than {MOST_ROWS} rows; remove some.")
        if name in CLASSES:
            return dict(merged_rows(self._stock.table(name), raw))
        for_every_spec = {key: raw.pop(key) for key in list(raw) if key in Profile.model_fields and key != "resource"}
        specs = raw.get("specs") or {name: {}}
        return {**raw, "specs": {spec: merged_rows(for_every_spec, row) for spec, row in specs.items()}}

    def _change(self, table: str, changes: RawTable) -> None:
        self.own[table] = merged_rows(self.raw(table), changes)

    def _check(self, table: str) -> None:
        """Refuses a mistake even in a row that this fight does not use."""
        for section, model in MODELS.items():
            for name in self.names(table, section):
                ranks = len(_levels(self.raw(table)[section][name]))
                if ranks > MOST_RANKS:
                    raise ScenarioError(f"{section}.{name}", f"has more than {MOST_RANKS} ranks; shorten its lists.")
                for rank in range(1, ranks + 1):
                    self.row(model, table, (section, name), rank)

    # Tuning.

    def _tune(self, key: str, value: Any) -> None:
        """Sets a field of a class table if the key names one, and otherwise keeps the key for the spells."""
        parts, rank = _split_key(key)
        is_for_family = bool(image_places(key)) and self.is_stock_guardian("mage", "mirror_image")
        place = None if is_for_family else next(self._places(parts), None)
        if place is None:
            self._check_spell_key(key)
            self.spell_tuning[key] = value
            return
        path = self._row_with_field(place)
        row = found(self.raw(place.table), path)
        field = _field_path(row, place.rest, MODELS.get(path[0] if path else ""))
        if field is None:
            if not self._is_spell_key(key):
                raise _no_such_field(key, row, place.rest)
            self.spell_tuning[key] = value
        elif value is not None or isinstance(found(row, field), Mapping):  # Null removes a table, such as a weapon.
            if (factor := factor_of(value, key)) is not None:
                own = found(row, field)
                value = scaled(at_rank(own, rank) if rank else own, factor, key)
            if rank:
                value = _with_rank(row, found(row, field), rank, from_text(value), key)
            self._change(place.table, spelled_rows(nested((*path, *field), value)))

    def _is_spell_key(self, key: str) -> bool:
        try:
            locate_tuning(self.catalog.spells, self.catalog.families, key)
        except ScenarioError:
            return False
        return True

    def _check_spell_key(self, key: str) -> None:
        """A key that names no spell either may be one of the class's own rows, misspelt."""
        try:
            locate_tuning(self.catalog.spells, self.catalog.families, key)
        except NoSuchRow as error:
            names = [name for section in _CLASS_SECTIONS for name in self.names(self.spec.klass, section)]
            if close := difflib.get_close_matches(spelled(key.partition(".")[0]), names, n=1, cutoff=0.85):
                raise ScenarioError(error.key, f"matches nothing; did you mean {close[0]}?") from None
            raise

    def _row_with_field(self, place: _Place) -> Path:
        """Results count a part under its whole, so a whole with no hit of its own stands for the part that has one."""
        if place.path[:1] != ("abilities",):
            return place.path
        rows = self.raw(place.table)["abilities"]
        whole = place.path[1]
        field = set(place.rest[:1])
        if rows[whole].keys() & {*field, "max", "weapon_pct"}:
            return place.path
        parts = (name for name, row in rows.items() if row.get("part_of") == whole and row.keys() & field)
        return "abilities", next(parts, whole)

    def _places(self, parts: Path) -> Iterator[_Place]:
        """Each row that a key could mean, those of the spec's own class first."""
        tables = list(dict.fromkeys((self.spec.klass, ENEMIES, *self.own, *CLASSES)))
        if parts[0] == RAID:
            names_buff = len(parts) > 1 and parts[1] in self.raw(RAID)
            yield _Place(RAID, parts[1:2], parts[2:]) if names_buff else _Place(RAID, (), parts[1:])
        if parts[0] in tables and parts[0] != ENEMIES:
            tables, parts = [parts[0]], parts[1:]
        elif _is_for_pets(parts):
            return
        sections = list(MODELS)
        if parts and parts[0] in sections:
            sections, parts = [parts[0]], parts[1:]
        if not parts:
            return
        for table in tables:
            for section in sections:
                name = self.ability_name(table, parts[0]) if section == "abilities" else parts[0]
                if name in self.raw(table).get(section, ()):
                    yield _Place(table, (section, str(name)), parts[1:])
            if len(tables) == 1 and parts[0] in ClassRow.model_fields:
                yield _Place(table, (), parts)


def _levels(raw: RawTable) -> list[Any]:
    """The level at which each rank of a row is learned."""
    level = raw.get("level", 1)
    return list(level) if is_by_rank(level) else [level]


def _split_key(key: str) -> tuple[Path, int]:
    """A tuning key's parts, and apart from them the rank that it names, or 0."""
    parts = tuple(spelled(part) for part in key.split("."))
    ranks = [part for part in parts[1:] if re.fullmatch(r"rank_[1-9]\d?", part)]
    if not ranks:
        return parts, 0
    return tuple(part for part in parts if part != ranks[0]), int(ranks[0].removeprefix("rank_"))


def _is_for_pets(parts: Path) -> bool:
    """Whether a key with no class before it is a pet's, though some class may have a row of that name."""
    names_level = len(parts) > 1 and re.fullmatch(r"level_\d+", parts[1]) is not None
    return parts[0] in PET_NAMES or names_level


def _effect_tables(row: RawTable) -> dict[str, str]:
    """By the name of each of a row's effects, the table that holds it."""
    return {name: table for table in _EFFECT_TABLES if isinstance(row.get(table), Mapping) for name in row[table]}


def _field_path(row: RawTable, rest: Path, model: type[Table] | None) -> Path | None:
    """The field of a row that the rest of a key names. An effect needs no table, and by itself means its value."""
    effects = _effect_tables(row)
    fields = {*row, *(model.model_fields if model else ())}
    if rest and rest[0] in effects and rest[0] not in fields:
        rest = (effects[rest[0]], *rest)
    if not rest or rest[0] not in fields:
        return None
    if rest[0] in _EFFECT_TABLES and len(rest) == 2:
        return (*rest, "value")
    return rest


def _no_such_field(key: str, row: RawTable, rest: Path) -> ScenarioError:
    known = {*row, *_effect_tables(row)} - {"source", "recalled", *_CLASS_SECTIONS}
    return ScenarioError(f"tuning.{key}", f"names no field of that row; {suggestion(rest[0] if rest else '', known)}")


def _with_rank(row: RawTable, old: Any, rank: int, value: Any, key: str) -> list[Any]:
    """A field's list by rank, with one rank's number replaced."""
    ranks = from_text(row.get("ranks"))
    if ranks not in range(1, MOST_RANKS):
        ranks = rank_count(row)
    if rank > ranks or not isinstance(value, int | float):
        raise ScenarioError(f"tuning.{key}", f"should be a number, for one of ranks 1 to {ranks}.")
    return [value if each == rank else at_rank(old or 0, each) for each in range(1, int(ranks) + 1)]
