"""The bundled class tables, completed from the rest of the game, so that they state no fact a second time.

A class table borrows in three ways. Its talents take their places from the talent trees. A number may be written as
`{ from = "mangle.bleed_damage_taken_pct" }`, which is the tuning key of a spell's number, with an optional `times`.
And a row with `same_as = "steady_shot"` is that spell in the long form, under any keys that the row adds.
"""

import functools
from collections.abc import Mapping
from typing import Any

from ..inputs.fields import Model, validated
from .catalog import Catalog, Customisation
from .database import CLASSES, GameData
from .row_index import at_rank
from .talents import POINTS_PER_TIER, class_talents

RawTable = dict[str, Any]
Path = tuple[str, ...]  # From a table to a row or a field: ("abilities", "fireball").


class ClassTables:
    """The class tables under one catalog's rules and tuning. Each table and row is built once, when first asked for."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._tables: dict[str, RawTable] = {}
        self._rows: dict[tuple[str, Path, int], Any] = {}

    def table(self, name: str) -> RawTable:
        """A class, the encounters or the raid, as plain data in which a list of numbers holds one for each rank."""
        if name not in self._tables:
            written = dict(self.catalog.game.table(name))
            if name in CLASSES:
                written["talents"] = self._talents(name)
            self._tables[name] = self._completed(written)
        return self._tables[name]

    def row(self, model: type[Model], table: str, path: Path, rank: int) -> Model:
        """One rank of a row, validated."""
        key = (table, path, rank)
        if key not in self._rows:
            self._rows[key] = validated(model, at_rank(found(self.table(table), path), rank), ".".join((table, *path)))
        row: Model = self._rows[key]
        return row

    def _talents(self, class_name: str) -> RawTable:
        """Every talent of a class, in the order of a talent string, with its place in its tree."""
        game = self.catalog.game
        effects = game.table(f"{class_name}_talents")
        rows = {}
        for talent in class_talents(game, class_name):
            tier = talent.points_required // POINTS_PER_TIER + 1
            place: RawTable = {"tree": talent.tree, "tier": tier, "ranks": talent.max_rank}
            if talent.prerequisite:
                place["needs"] = talent.prerequisite
            rows[talent.name] = {**place, **effects.get(talent.name, {})}
        return rows

    def _completed(self, written: Any) -> Any:
        if isinstance(written, tuple | list):
            return [self._completed(item) for item in written]
        if not isinstance(written, Mapping):
            return written
        if "from" in written:
            return self._number(written["from"], written.get("times", 1))
        return {key: self._completed(value) for key, value in written.items()}

    def _number(self, key: str, times: float) -> float | list[float]:
        """A spell's number, or a list of them if the spell has ranks."""
        name, _, field = key.partition(".")
        spells = self.catalog.every_rank(name)
        numbers = [times * spell.effects.get(field, getattr(spell, field, 0)) for spell in spells]
        return numbers if len(numbers) > 1 else numbers[0]


def class_tables(game: GameData, custom: Customisation) -> ClassTables:
    """The class tables under a scenario's rules and its tuning of spells. Scenarios with no tuning share theirs."""
    if custom.tuning:
        return ClassTables(Catalog(game, custom))
    return _untuned(game, custom.rules, tuple(custom.switches.items()))


@functools.lru_cache(maxsize=32)
def _untuned(game: GameData, rules: str, switches: tuple[tuple[str, str], ...]) -> ClassTables:
    return ClassTables(Catalog(game, Customisation(rules=rules, switches=dict(switches))))


def stock_table(game: GameData, name: str) -> RawTable:
    """A class table under the default rules."""
    return class_tables(game, Customisation()).table(name)


def found(raw: Any, path: Path) -> Any:
    """What lies at a path in nested tables, or None."""
    for part in path:
        raw = raw.get(part) if isinstance(raw, Mapping) else None
    return raw
