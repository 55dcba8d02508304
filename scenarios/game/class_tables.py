"""The bundled class tables, completed from the rest of the game, so that they state no fact a second time.

A class table borrows in three ways. Its talents take their places from the talent trees. A number may be written as
`{ from = "mangle.bleed_damage_taken_pct" }`, which is the tuning key of a spell's number, with an optional `times`.
And a row with `same_as = "steady_shot"` is that spell in the long form, under any keys that the row adds.
"""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from ..inputs.fields import Model, Table, validated
from .catalog import Catalog, Customisation
from .class_rows.abilities import Ability
from .class_rows.effects import Effect
from .database import CLASSES, GameData
from .long_form import Fields, LongForm, Side
from .row_index import at_rank, merged_rows
from .spellbook import brought_by
from .talents import POINTS_PER_TIER, class_talents

RawTable = dict[str, Any]
Path = tuple[str, ...]  # From a table to a row or a field: ("abilities", "fireball").


class ClassTables:
    """The class tables under one catalog's rules and tuning. Each table and row is built once, when first asked for."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._long_form = LongForm(catalog)
        self._tables: dict[str, RawTable] = {}
        self._rows: dict[tuple[str, Path, int], Any] = {}

    def table(self, name: str) -> RawTable:
        """A class, the encounters or the raid, as plain data in which a list of numbers holds one for each rank."""
        if name not in self._tables:
            table = self._with_numbers(self.catalog.game.table(name))
            if name in CLASSES:
                table["abilities"] = {key: self._ability(row) for key, row in table["abilities"].items()}
                table["talents"] = self._talents(name)
            self._tables[name] = table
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
        written = self._with_numbers(game.table(f"{class_name}_talents"))
        rows = {}
        for talent in class_talents(game, class_name):
            tier = talent.points_required // POINTS_PER_TIER + 1
            place: RawTable = {"tree": talent.tree, "tier": tier, "ranks": talent.max_rank}
            if talent.prerequisite:
                place["needs"] = talent.prerequisite
            rows[talent.name] = place | self._talent(written.get(talent.name, {}))
        return rows

    def _ability(self, row: RawTable) -> RawTable:
        """An ability's row, completed from the spell that it is `same_as`, if any."""
        if "same_as" not in row:
            return row
        ranks = self.catalog.every_rank(row.pop("same_as"))
        shared = _without_defaults(_by_rank([self._long_form.ability(spell) for spell in ranks]), Ability)
        if ranks[0].is_used:  # What sets a triggered one off is with the ability that does.
            translations = [self._long_form.effects(spell, Side.OWNER) for spell in ranks]
            shared["aura"] = _effect_table([each.aura for each in translations])
            shared["own"] = _effect_table([each.own for each in translations])
        return dict(merged_rows(shared, row))

    def _talent(self, row: RawTable) -> RawTable:
        """A talent's row, with the owner's effects of the spell that it is `same_as`, if any."""
        if "same_as" not in row:
            return row
        ranks = []
        for spell in self.catalog.every_rank(row.pop("same_as")):
            parts = (spell, *brought_by(self.catalog, spell))
            ranks.append([effect for part in parts for effect in self._long_form.effects(part, Side.OWNER).own])
        return dict(merged_rows({"effects": _effect_table(ranks)}, row))

    def _with_numbers(self, written: Any) -> Any:
        """A copy of nested tables, with each `from` replaced by the number that it names."""
        if isinstance(written, tuple | list):
            return [self._with_numbers(item) for item in written]
        if not isinstance(written, Mapping):
            return written
        if "from" in written:
            return self._number(written["from"], written.get("times", 1))
        return {key: self._with_numbers(value) for key, value in written.items()}

    def _number(self, key: str, times: float | Sequence[float]) -> float | list[float]:
        """A family's or a spell's number, or a list of them if the spell has ranks or `times` is a list."""
        if isinstance(times, Sequence):
            return [at_rank(self._number(key, each), rank) for rank, each in enumerate(times, 1)]
        name, _, field = key.partition(".")
        is_family = name in self.catalog.families.rows
        rows = [self.catalog.any_family(name)] if is_family else self.catalog.every_rank(name)
        numbers = [times * (row.effects[field] if field in row.effects else getattr(row, field)) for row in rows]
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


def _by_rank(ranks: list[Any]) -> Any:
    """The ranks of a row, a table or a number as one, with a list for each number that differs between them."""
    first = ranks[0]
    if isinstance(first, dict):
        return {key: _by_rank([rank.get(key, first[key]) for rank in ranks]) for key in first}
    return ranks if type(first) in (int, float) and len(set(ranks)) > 1 else first


def _without_defaults(fields: Fields, model: type[Table]) -> Fields:
    """Only what a row's author would have written, which is what `petbalance list` shows."""
    return {key: value for key, value in fields.items() if value != model.model_fields[key].default}


def _effect_table(ranks: list[list[Fields]]) -> dict[str, Fields]:
    """Effects by name: `crit_pct`, `crit_pct_2`. Those that differ only in their abilities become one."""
    table: dict[str, Fields] = {}
    for each_rank in itertools.zip_longest(*ranks):
        given = next(filter(None, each_rank))  # A rank that gains nothing has no such effect.
        at_zero = given | {"value": 0}
        effect = _without_defaults(_by_rank([rank or at_zero for rank in each_rank]), Effect)
        twin = next((old for old in table.values() if old | {"to": None} == effect | {"to": None}), None)
        if twin and "to" in twin:
            twin["to"] = [*twin["to"], *effect["to"]]
            continue
        kind = effect["effect"]
        count = sum(old["effect"] == kind for old in table.values())
        table[f"{kind}_{count + 1}" if count else kind] = effect
    return table
