"""GameData: every spell, family, talent and rule set of one game, as an immutable value.

`bundled()` gives the tables under data/, and `overlay` gives another game that differs from them. Only the reader of a
server's data calls `bundled()`: all other code is handed the game that it works on.
"""

from __future__ import annotations

import csv
import functools
import hashlib
import json
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.names import folded
from .row_index import RawRow, RowIndex, merged_rows

DATA = Path(__file__).parents[1] / "data"
STOCK_TOP_LEVEL = 80
CLASSES = ("warrior", "paladin", "hunter", "rogue", "priest", "death_knight", "shaman", "mage", "warlock", "druid")

# Each table of rows by name, and the files that hold it.
_TOML_TABLES = {
    "spells": ("pets/abilities", "buffs", "pets/talents", "pets/hunter", "pets/items", "pets/summon_spells"),
    "families": ("pets/families", "pets/summons"),
    "owners": ("pets/owners",),
    "hunter_sheet": ("pets/hunter_sheet",),
    "gear": ("gear",),
    "creatures": ("creatures",),
    "rules": ("rules",),
    "rule_sets": ("rule_sets",),
    "wowsims": ("wowsims",),
    "wowsims_gear": ("wowsims_gear",),
    "wowsims_messages": ("wowsims_messages",),
    "constants": ("constants",),
    "encounters": ("classes/encounters",),
    "policy": ("classes/policy",),
    "raid": ("classes/raid",),
    **{name: (f"classes/{name}",) for name in CLASSES},
    **{f"{name}_talents": (f"classes/{name}_talents",) for name in CLASSES},
}
_REPLACEABLE_FILES = ("pets/items", "pets/summons", "pets/summon_spells")
_TABLES = (*_TOML_TABLES, "levels", "talent_trees")


class ServerFacts(NamedTuple):
    """What results say of the server that a game was read from. It is empty for the bundled game."""

    label: str = ""  # Its sources, without any password.
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class GameData:
    """One game's tables. Two are equal if they overlay the same changes, so a game can key a cache."""

    _changes_json: str = "{}"
    server: ServerFacts = field(default_factory=ServerFacts)
    # The `documents.Sources` that it was read from, which each scenario passes through. It stays in this process.
    sources: Any = field(default=None, compare=False, repr=False)

    def table(self, name: str) -> RawRow:
        """One of the game's tables, which cannot be changed in place."""
        if name not in self._tables:
            stock = _bundled_table(name)
            self._tables[name] = _frozen(merged_rows(stock, self._changes[name])) if name in self._changes else stock
        return self._tables[name]

    @functools.cached_property
    def spells(self) -> RowIndex:
        """The abilities, buffs, talents and glyphs of pets and hunters."""
        return RowIndex.of(self.table("spells"))

    @functools.cached_property
    def families(self) -> RowIndex:
        return RowIndex.of(self.table("families"))

    @functools.cached_property
    def top_level(self) -> int:
        """The highest level that any pet has base stats for."""
        added = (int(level) for table in self._changes.get("levels", {}).values() for level in table)
        return max([STOCK_TOP_LEVEL, *added])

    @property
    def rule_sets(self) -> tuple[str, ...]:
        return tuple(self.table("rule_sets"))

    def rule_set_lineage(self, name: str) -> list[str]:
        """A rule set and those that it falls back on, ancestors first."""
        parent = self.table("rule_sets")[name].get("parent")
        return [*self.rule_set_lineage(parent), name] if parent else [name]

    @functools.cached_property
    def digest(self) -> str:
        """Changes with any number or name in the tables."""
        return hashlib.sha256(_bundled_digest() + self._changes_json.encode()).hexdigest()[:16]

    def overlay(self, changes: Mapping[str, Mapping[Any, Any]]) -> GameData:
        """Another game, which is this one with some rows changed or added.

        `changes` is keyed by table, as in `{"spells": {"claw": {"cost": 20}}}`, and merges key by key. A spell may also
        be named by the id of any of its ranks.
        """
        named = {}
        for table, rows in changes.items():
            if table not in _TABLES:
                raise ScenarioError(table, f"is not a table; {suggestion(table, _TABLES)}")
            named[table] = {self._spell_name(key): row for key, row in rows.items()} if table == "spells" else rows
        return GameData(json.dumps(merged_rows(self._changes, json.loads(json.dumps(named)))), self.server)

    def _spell_name(self, written: str | int) -> str:
        name = self.spells.names.get(folded(str(written)), str(written))
        if name.isdecimal():
            raise ScenarioError("spells", f"no spell has the id {shown(written)}; give a new one a name.")
        return name

    @functools.cached_property
    def _changes(self) -> dict[str, Any]:
        return dict(json.loads(self._changes_json))

    @functools.cached_property
    def _tables(self) -> dict[str, RawRow]:
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the changes travel to a Dask worker, which builds each game's tables once."""
        return _game, (self._changes_json, self.server)


def bundled() -> GameData:
    """The game as it ships."""
    return _game("{}", ServerFacts())


@functools.lru_cache(maxsize=8)
def _game(changes_json: str, server: ServerFacts) -> GameData:
    return GameData(changes_json, server)


@functools.cache
def replaceable_rows() -> frozenset[str]:
    """The rows that give way to a scenario's own of the same name, as older scenarios describe these themselves."""
    return frozenset(name for file in _REPLACEABLE_FILES for name in _toml_rows(file))


@functools.cache
def _toml_rows(file: str) -> RawRow:
    return tomllib.loads((DATA / f"{file}.toml").read_text("utf-8"))


@functools.cache
def _bundled_table(name: str) -> RawRow:
    rows: dict[str, Any] = {}
    if name == "levels":  # By table of base stats, then by level.
        for row in _csv_rows("pets/levels"):
            rows.setdefault(row.pop("table"), {})[row["level"]] = row
    elif name == "talent_trees":  # By class, or "pet", a list of talents.
        for row in _csv_rows("talent_trees"):
            rows.setdefault(row.pop("owner"), []).append(row)
    else:
        for file in _TOML_TABLES[name]:
            rows |= _toml_rows(file)
    return _frozen(rows)


def _csv_rows(file: str) -> Iterator[dict[str, str]]:
    with (DATA / f"{file}.csv").open(encoding="utf-8", newline="") as lines:
        yield from csv.DictReader(lines)


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return MappingProxyType({key: _frozen(item) for key, item in value.items()})
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


@functools.cache
def _bundled_digest() -> bytes:
    digest = hashlib.sha256()
    for file in sorted(path for path in DATA.rglob("*") if path.is_file()):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.digest()
