"""The bundled tables under data/, as they stand in their files."""

import csv
import functools
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import Amount, Number, Table, from_text
from ..inputs.files import DEEPEST
from ..inputs.names import folded

DATA = Path(__file__).parents[1] / "data"
SPELL_FILES = ("abilities", "auras", "talents", "hunter")
CLASSES = ("warrior", "paladin", "hunter", "rogue", "priest", "death_knight", "shaman", "mage", "warlock", "druid")
MOST_RANKS = 30

_LISTS_OF_SPELLS = ("abilities", "also_knows", "passives", "commands", "brings", "talent_brings", "priority")

RawRow = dict[str, Any]


class LevelStats(Table):
    strength: Amount
    agility: Amount
    stamina: Amount
    intellect: Amount
    spirit: Amount
    health: Number  # At base stamina, which may be 0.
    mana: Amount
    armor: Amount
    weapon_min: Amount
    weapon_max: Amount


class Shelf:
    """Raw rows by name, and the name for each folded spelling and id."""

    def __init__(self, rows: dict[str, RawRow], names: dict[str, str]) -> None:
        self.rows, self.names = rows, names
        self.lineage, self.ranks = functools.cache(self._lineage), functools.cache(self._ranks)

    def with_rows(self, rows: Mapping[str, RawRow]) -> "Shelf":
        names = dict(self.names)
        for name, row in rows.items():
            ids = row.get("spell_id", [])
            for alias in (*(ids if isinstance(ids, list) else [ids]), *row.get("aliases", ())):
                names.setdefault(folded(str(alias)), name)
        return Shelf({**self.rows, **rows}, names | {folded(name): name for name in rows})

    def _lineage(self, name: str) -> list[str]:
        """The row and those that it is like, ancestors first."""
        chain = [name]
        while like := self.rows[chain[0]].get("like"):
            if (parent := self.names.get(folded(str(like)))) is None or parent in chain:
                cure = "rows cannot be like each other in a circle." if parent else suggestion(str(like), self.rows)
                raise ScenarioError(f"{chain[0]}.like", f"cannot be {shown(like)}; {cure}")
            if len(chain) > DEEPEST:
                raise ScenarioError(f"{name}.like", f"leads through over {DEEPEST} rows; cut it.")
            chain.insert(0, parent)
        return chain

    def _ranks(self, name: str) -> int:
        return max(rank_count(self.rows[row]) for row in self.lineage(name))

    def keys_of(self, name: str) -> set[str]:
        """Every key that the row sets, under any rule set."""
        rows = [self.rows[row] for row in self.lineage(name)]
        variants = [variant for row in rows for by_set in row.get("when", {}).values() for variant in by_set.values()]
        return {key for row in (*rows, *variants) for key in row}


@functools.cache
def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text("utf-8"))


def read_csv(name: str) -> Iterator[dict[str, str]]:
    with (DATA / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


@functools.cache
def bundled(*files: str) -> Shelf:
    return Shelf({}, {}).with_rows({name: row for file in files for name, row in read_table(file).items()})


@functools.cache
def level_tables() -> dict[str, dict[int, dict[str, float]]]:
    tables: dict[str, dict[int, dict[str, float]]] = {}
    for row in read_csv("levels"):
        stats = {stat: float(row[stat]) for stat in LevelStats.model_fields}
        tables.setdefault(row["table"], {})[int(row["level"])] = stats
    return tables


def settled_list(field: str, value: Any) -> Any:
    """A user's list as `is_by_rank` needs it: spell ids as text, and amounts as numbers."""
    if not isinstance(value, list | tuple):
        return value
    if field in _LISTS_OF_SPELLS:
        return [str(item) if type(item) is int else item for item in value]
    return list(map(from_text, value))


def is_by_rank(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, int | float) for item in value)


def rank_count(row: RawRow) -> int:
    return max((len(value) for value in row.values() if is_by_rank(value)), default=1)
