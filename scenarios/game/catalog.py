"""The game's tables as one scenario sees them: under its switches, with its own rows and its tuning.

A row is built in layers: the row that it is `like`, its own keys, its `when` variants for the switches in
force, and last the scenario's tuning, which may multiply what the other layers give. In a row with several ranks, a
number may be a list with one per rank.
"""

import functools
import pickle
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import Table, respelled, validated, word
from ..inputs.names import folded, snake
from .bundles import merged
from .database import GameData, replaceable_rows
from .pet_rows import Family, LevelStats, Row, Spell, default_of
from .relative import GROUPS, factor_of, scaled, with_group_scaled
from .row_index import MOST_RANKS, RawRow, RowIndex, as_list, at_rank, rank_count, settled_list
from .rules import Rules
from .tuning import tuned_places

RowType = TypeVar("RowType", bound=Row)

EDITED_LEVELS = "server_"  # Starts the name of a table of base stats that holds only the levels which a server changes.


class Customisation(NamedTuple):
    """What a scenario chooses and changes in the game's tables."""

    rules: str = "azerothcore"
    switches: Mapping[str, str] = {}
    abilities: Mapping[str, RawRow] = {}
    auras: Mapping[str, RawRow] = {}
    families: Mapping[str, RawRow] = {}
    tuning: Mapping[str, Any] = {}
    pets: tuple[str, ...] = ()  # Their families, as written. A bare name is the spell of the first that has one.


STOCK = Customisation()


class Catalog:
    """Looks rows up. `key` is always the scenario key to blame for a name that matches nothing."""

    def __init__(self, game: GameData, custom: Customisation = STOCK) -> None:
        self.game = game
        self.custom = custom
        self.switches = _switches(game, custom)
        self.spells = game.spells
        self.families = game.families
        self.spells = self._extended(self.spells, "abilities", custom.abilities, {"kind": "ability"})
        self.spells = self._extended(self.spells, "auras", custom.auras, {"kind": "aura"})
        self.families = self.with_families(custom.families)
        self.own_spell_names = self._names_of_own_spells()
        if self.own_spell_names:
            self.spells = self.spells.with_names(self.own_spell_names)
        # The section that each of the scenario's own rows is in.
        self._sections = {snake(name): section for section in _OWN_SECTIONS for name in getattr(custom, section)}
        # By row, then by part ("" for the whole row, or as in rank_3), then by field.
        self._tuning: dict[str, dict[str, dict[str, Any]]] = {}
        for key, value in custom.tuning.items():
            for name, part, field in tuned_places(self.spells, self.families, key):
                if value is not None:
                    self._tuning.setdefault(name, {}).setdefault(part, {})[field] = settled_list(field, value)
        self._touched = {*self._sections, *self._tuning}
        self._built: dict[tuple[str, int], Any] = {}
        self._untouched = _untouched_rows(game, tuple(self.switches.values()))
        self.rules = self._rules()
        self._check_touched_rows()

    def spell_name(self, name: str, key: str, listing: str = "auras") -> str:
        """The name of the row that a spelling, an alias or a spell id stands for."""
        if found := self.spells.names.get(folded(name)):
            return found
        raise ScenarioError(key, f"unknown name {shown(name)}; {suggestion(name, self.spells.rows, listing)}")

    def row_name(self, name: str, key: str, listing: str = "auras") -> str:
        """As `spell_name`, for a name within a row, where `claw` is that row whatever the scenario's pet."""
        return name if name in self.spells.rows else self.spell_name(name, key, listing)

    def _names_of_own_spells(self) -> dict[str, str]:
        """By its bare name and its ids, each spell of the scenario's pets for which they would mean another row."""
        if not any(map(self._has_dotted_ability, self.custom.pets)):  # As for most, and a sweep asks for each cell.
            return {}
        names: dict[str, str] = {}
        for pet in self.custom.pets:
            for name in self._written_abilities(pet):
                for spelling in (name.rpartition(".")[2], *as_list(self.spells.rows[name].get("spell_id", ()))):
                    names.setdefault(folded(str(spelling)), name)
        own = {folded(name) for name in (*self.custom.abilities, *self.custom.auras)}
        return {each: name for each, name in names.items() if self.spells.names.get(each) != name and each not in own}

    def _has_dotted_ability(self, family: str) -> bool:
        found = self.families.names.get(folded(family))
        rows = [self.families.rows[row] for row in self.families.lineage(found)] if found else []
        return any("." in str(name) for row in rows for name in as_list(row.get("abilities", ())))

    def _written_abilities(self, family: str) -> list[str]:
        """The abilities that a family's row lists under the scenario's switches, before any tuning."""
        abilities = ()
        if found := self.families.names.get(folded(family)):
            for row in self.families.lineage(found):
                abilities = self._layers(self.families, row, 1).get("abilities", abilities)
        return [name for name in as_list(abilities) if isinstance(name, str) and name in self.spells.rows]

    def ranks(self, name: str) -> int:
        return self.spells.ranks(name)

    def spell(self, name: str, rank: int) -> Spell:
        return self._row(Spell, self.spells, name, rank)

    def every_rank(self, name: str) -> list[Spell]:
        """A spell's ranks, from the first."""
        return [self.spell(name, rank) for rank in range(1, self.ranks(name) + 1)]

    def spell_at(self, name: str, level: int) -> Spell | None:
        """The highest rank that a level allows."""
        return next((spell for spell in self._highest_first(name) if spell.level <= level), None)

    def rank_by_id(self, name: str, written: str) -> Spell | None:
        """The rank of a spell whose id is `written`, or None if that is no id of the spell's."""
        if not folded(written).isdigit():
            return None
        return next((spell for spell in self._highest_first(name) if str(spell.spell_id) == folded(written)), None)

    def _highest_first(self, name: str) -> Iterator[Spell]:
        return (self.spell(name, rank) for rank in range(self.ranks(name), 0, -1))

    def with_families(self, own: Mapping[str, RawRow]) -> RowIndex:
        """The index of families, with a scenario's own added."""
        return self._extended(self.families, "families", own, {"like": "hunter_pet"})

    def family_names(self) -> list[str]:
        return [name for name, row in self.families.rows.items() if not row.get("abstract")]

    def family(self, name: str, key: str) -> Family:
        """The family that a user's spelling stands for. One that is abstract or not tameable is an error."""
        found = self.families.names.get(folded(name))
        if found is None and snake(name) in self.game.table("creatures")["families"]["not_tameable"]:
            raise ScenarioError(
                key, f"{snake(name)} is not tameable and is not simulated; see `petbalance list families`."
            )
        if found is None or self.families.rows[found].get("abstract"):
            raise ScenarioError(
                key, f"unknown family {shown(name)}; {suggestion(name, self.family_names(), 'families')}"
            )
        return self.any_family(found)

    def any_family(self, name: str) -> Family:
        """A family by its exact name, even an abstract one such as `hunter_pet`."""
        return self._row(Family, self.families, name, 1)

    def has_level_stats(self, family: Family, level: int) -> bool:
        """Whether `level_stats` has a row for this level."""
        return family.levels is None or any(str(level) in table for table in self._level_tables(family))

    def borrowed_level_stats(self, family: Family, level: int) -> str | None:
        """What to tell the reader if the rule set has no base stats of its own at this level, or else None."""
        own, *fallbacks = self._level_tables(family, with_edits=False)
        if str(level) in own or not own or not any(str(level) in table for table in fallbacks):
            return None
        lowest, highest = min(map(int, own)), max(map(int, own))
        known = f"level {lowest}" if lowest == highest else f"levels {lowest} to {highest}"
        return f"these rules have base stats for {known} only, so level {level} takes AzerothCore's."

    def _level_tables(self, family: Family, with_edits: bool = True) -> list[RawRow]:
        """A family's tables of base stats. A level is taken from the first that has it."""
        names = [name.strip() for name in (family.levels or "").split("|")]
        if not with_edits:
            names = [name for name in names if not name.startswith(EDITED_LEVELS)] or names
        return [self.game.table("levels").get(name, {}) for name in names]

    def level_stats(self, family: Family, level: int, key: str) -> LevelStats:
        """A family's base stats at one level."""
        if family.levels is None:
            return LevelStats(**dict.fromkeys(LevelStats.model_fields, 0))
        every = self.game.table("levels")
        tables = self._level_tables(family)
        row = next((table[str(level)] for table in tables if str(level) in table), None)
        if row is None:
            known = [int(level) for table in tables for level in table]
            cure = f"use {min(known)} to {max(known)}." if known else suggestion(family.levels, every)
            raise ScenarioError(key, f"there are no base stats for a level {level} {family.name}; {cure}")
        stats = {stat: float(row[stat]) for stat in LevelStats.model_fields}
        for name in self.families.lineage(family.name):
            tuning = self._tuning.get(name, {}).get(f"level_{level}", {})
            stats = _tuned(LevelStats, stats, tuning, f"{name}.level_{level}")
        result = validated(LevelStats, stats, f"tuning.{family.name}.level_{level}")
        if result.weapon_min > result.weapon_max:
            raise ScenarioError(f"tuning.{family.name}.level_{level}", "weapon_min is above weapon_max; set both.")
        return result

    def _extended(self, index: RowIndex, section: str, rows: Mapping[str, RawRow], defaults: RawRow) -> RowIndex:
        """An index with the scenario's own rows of one section added. Their names must be new."""
        own: dict[str, RawRow] = {}
        taken = {"rules", "melee", ""}
        for name, row in rows.items():
            spelling = folded(name)
            holders = {each.names[spelling] for each in (self.spells, self.families) if spelling in each.names}
            if spelling in taken or not holders <= replaceable_rows():
                cure = f"choose another name, with like = {shown(name)} to start from that row, or use [tuning]."
                raise ScenarioError(f"{section}.{name}", f"that name is taken; {cure}")
            taken.add(spelling)
            own[snake(name)] = _own_row(f"{section}.{name}", row, defaults)
        return index.with_rows(own) if own else index

    def _check_touched_rows(self) -> None:
        """Builds the scenario's own and tuned rows, as a mistake is an error even in an unused one."""
        for name in [*self._sections, *self._tuning]:
            if name in self.spells.rows:
                named = (int(part.removeprefix("rank_")) for part in self._tuning.get(name, ()) if part)
                # A sweep tunes each cell anew. Any other rank of a tuned spell is checked when it is used.
                ranks = range(1, self.ranks(name) + 1) if name in self._sections else (self.ranks(name), *named)
                for rank in ranks:
                    self.spell(name, rank)
            elif name in self.families.rows:
                family = self.any_family(name)
                for part in filter(None, self._tuning.get(name, {})):
                    self.level_stats(family, int(part.removeprefix("level_")), f"tuning.{name}.{part}")

    def _rules(self) -> Rules:
        rules = _rules_under(self.game, tuple(self.switches.items()))
        tuned = self._tuning.get("rules", {}).get("")
        return validated(Rules, _tuned(Rules, rules.model_dump(), tuned, "rules"), "tuning.rules") if tuned else rules

    def _row(self, model: type[RowType], index: RowIndex, name: str, rank: int) -> RowType:
        """One rank of a row, built once. A row that the scenario leaves alone is shared with other scenarios."""
        built: RowType | None = self._built.get((name, rank))
        if built is None:
            touched = self._touched and not self._touched.isdisjoint(index.lineage(name))
            store = self._built if touched else self._untouched
            built = store.get((name, rank)) or self._build(model, index, name, rank)
            store[name, rank] = self._built[name, rank] = built
        return built

    def _build(self, model: type[RowType], index: RowIndex, name: str, rank: int) -> RowType:
        fields: dict[str, Any] = {}
        for row in index.lineage(name):
            tuning = self._tuning.get(row, {})
            fields |= self._layers(index, row, rank)
            if tuning:
                fields = _tuned(model, fields, at_rank(tuning.get("", {}) | tuning.get(f"rank_{rank}", {}), rank), row)
        fields["name"] = name
        if model is Spell:
            fields["rank"] = rank
        try:
            return validated(model, fields)
        except ScenarioError as error:
            section = "tuning" if name in self._tuning else self._sections.get(name, "tuning")
            key = f"{section}.{name}.{error.key.removeprefix('effects.')}".rstrip(".")
            raise ScenarioError(key, error.problem) from None

    def _layers(self, index: RowIndex, name: str, rank: int) -> RawRow:
        """A row's own keys at one rank, with its variants."""
        fields = {key: value for key, value in index.rows[name].items() if key not in _META_KEYS}
        for switch, variants in index.rows[name].get("when", {}).items():
            for rule_set in self.game.rule_set_lineage(self.switches[switch]):
                fields |= variants.get(rule_set, {})
        return dict(at_rank(fields, rank))


def shared_catalog(game: GameData, custom: Customisation) -> Catalog:
    """A catalog that scenarios with the same choices share, so that a ranking or a sweep builds each row once."""
    return _catalog_of(game, pickle.dumps(custom))  # Its mappings cannot key a cache, and their pickle can.


@functools.lru_cache(maxsize=16)
def _catalog_of(game: GameData, pickled_custom: bytes) -> Catalog:
    return Catalog(game, pickle.loads(pickled_custom))


class Catalogs(Catalog):
    """The catalogs of several scenarios that tune the same keys, as one. A number that differs is a Bundle."""

    def __init__(self, each: Sequence[Catalog]) -> None:
        super().__init__(each[0].game, each[0].custom)
        self._each = each
        self.rules = merged([catalog.rules for catalog in each])

    def _check_touched_rows(self) -> None:
        """Does nothing, as each of the merged catalogs has checked its own rows."""

    def level_stats(self, family: Family, level: int, key: str) -> LevelStats:
        if self._touched.isdisjoint(self.families.lineage(family.name)):
            return super().level_stats(family, level, key)
        return merged([catalog.level_stats(family, level, key) for catalog in self._each])

    def _build(self, model: type[RowType], index: RowIndex, name: str, rank: int) -> RowType:
        return merged([catalog._row(model, index, name, rank) for catalog in self._each])


_OWN_SECTIONS = ("abilities", "auras", "families")
_META_KEYS = ("like", "when", "aliases", "abstract")


@functools.lru_cache(maxsize=256)
def _untouched_rows(game: GameData, switches: tuple[str, ...]) -> dict[tuple[str, int], Any]:
    """The store of built rows that scenarios share, as a sweep would otherwise build them for every cell."""
    return {}


def _tuned(model: type[Table], fields: RawRow, tuning: RawRow, row: str) -> dict[str, Any]:
    """The fields of one rank of `row`, with this tuning. The factors of groups come last, so they scale the rest."""
    result = dict(fields)
    for field in sorted(tuning, key=lambda field: field in GROUPS):
        key = f"{row}.{field}"
        factor = factor_of(tuning[field], key)
        if field in GROUPS:
            if factor is None:
                raise ScenarioError(f"tuning.{key}", f'should be a factor, as in "*1.1", not {shown(tuning[field])}.')
            result = with_group_scaled(result, field, factor, key)
        elif factor is None:
            result[field] = tuning[field]
        else:
            result[field] = scaled(result.get(field, default_of(model, field)), factor, key)
    return result


def _own_row(key: str, row: RawRow, defaults: RawRow) -> RawRow:
    """A row that a scenario adds, checked, and spelt as the bundled ones are."""
    try:
        row = respelled(row)
    except ValueError as error:
        raise ScenarioError(key, f"{error}.") from None
    if reserved := row.keys() & {"when", "aliases", "abstract", "name", "rank"}:
        cure = 'use needs = "below_25", say, or a line of pet.priority.' if reserved == {"when"} else "remove it."
        raise ScenarioError(f"{key}.{min(reserved)}", f"cannot be set in a scenario; {cure}")
    row = {field: word(value) if field == "kind" else settled_list(field, value) for field, value in row.items()}
    if rank_count(row) > MOST_RANKS:
        raise ScenarioError(key, f"has more than {MOST_RANKS} ranks; shorten its lists.")
    if row.get("kind") == "owner_ability":
        row = {"on": "owner"} | row
    unless_given = {} if "like" in row else dict(defaults)
    # What the row that it is like assumes or leaves out is said of that pet or spell in the game, and not of this one.
    return unless_given | {"category": "user", "source": "the scenario", "assumption": "", "not_modelled": ""} | row


def _switches(game: GameData, custom: Customisation) -> dict[str, str]:
    """The rule set that each switch follows."""
    switches = dict.fromkeys(game.table("rules"), _rule_set(game, custom.rules, "rules"))
    for name, rule_set in custom.switches.items():
        if snake(name) not in switches:
            raise ScenarioError(f"switches.{name}", f"unknown switch; {suggestion(name, switches, 'switches')}")
        switches[snake(name)] = _rule_set(game, rule_set, f"switches.{name}")
    return switches


def _rule_set(game: GameData, name: str, key: str) -> str:
    if name not in game.rule_sets:
        *others, last = map(repr, game.rule_sets)
        raise ScenarioError(key, f"should be {', '.join(others)} or {last}, not {shown(name)}.")
    return name


@functools.lru_cache(maxsize=256)
def _rules_under(game: GameData, switches: tuple[tuple[str, str], ...]) -> Rules:
    fields = dict(game.table("constants"))
    for switch, chosen in switches:
        for rule_set in game.rule_set_lineage(chosen):
            fields |= game.table("rules")[switch].get(rule_set, {})
    return validated(Rules, fields, "rules")
