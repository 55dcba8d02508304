"""From edits to the argument of `GameData.overlay`. An edit holds under every rule set."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from ...game.catalog import EDITED_LEVELS
from ...game.database import GameData
from ...game.pet_rows import Family, LevelStats, Spell, default_of
from ...game.row_index import RawRow, RowIndex, as_list, at_rank, merged_rows, nested
from ...game.tuning import Place
from ...inputs.errors import ScenarioError
from .changes import Edit, GameEdits

Overlay = dict[str, Any]
_Edits = Mapping[str, Edit]  # Of one field, by part: "" for the whole row, or as in rank_3.


def overlay_of(game: GameData, edits: GameEdits) -> tuple[Overlay, dict[str, str]]:
    """The overlay that makes the edits, and the problem of each row that cannot hold its own."""
    by_row: dict[str, dict[Place, Edit]] = {name: {} for name in (*edits.new_ranks, *edits.new_levels)}
    for place, edit in edits.fields.items():
        by_row.setdefault(place.row, {})[place] = edit
    new_rows = {"spells": edits.new_spells, "families": edits.new_families}
    overlay: Overlay = {table: rows for table, rows in new_rows.items() if rows}
    problems = {}
    for name, fields in by_row.items():
        if name == "rules" or name in game.spells.rows or name in game.families.rows:
            try:
                part = _row_overlay(game, name, fields, edits.new_ranks.get(name, []), edits.new_levels.get(name, {}))
            except ScenarioError as error:
                problems[name] = error.problem
            else:
                overlay = dict(merged_rows(overlay, part))
    return _kept_apart(game, overlay), problems


def _row_overlay(
    game: GameData,
    name: str,
    edits: Mapping[Place, Edit],
    new_ranks: list[int],
    new_levels: Mapping[int, Mapping[str, float]],
) -> Overlay:
    """The overlay that makes one row's edits. Raises ScenarioError if a row cannot hold them."""
    if name == "rules":
        return _rules_overlay(game, {place.field: edit for place, edit in edits.items()})
    table = "spells" if name in game.spells.rows else "families"
    index = game.spells if table == "spells" else game.families
    by_field = defaultdict[str, dict[str, Edit]](dict)
    stats = defaultdict[int, dict[str, float]](dict, {level: dict(row) for level, row in new_levels.items()})
    for place, edit in edits.items():
        if place.level:
            stats[place.level][place.field] = edit.new
        else:
            by_field[place.field][place.part] = edit
    row: RawRow = {}
    ranks = index.ranks(name) + len(new_ranks)
    for field, parts in by_field.items():
        for path, value in _stated_values(index, name, field, Spell if table == "spells" else Family):
            row = merged_rows(row, nested((*path, field), _edited(field, value, parts, ranks)))
    if new_ranks:
        row = {**row, "spell_id": [*as_list(_inherited(index, name, "spell_id", ())), *new_ranks]}
    overlay: Overlay = {table: {name: row}}
    return dict(merged_rows(overlay, _levels_overlay(game, name, stats))) if stats else overlay


def _kept_apart(game: GameData, overlay: Overlay) -> Overlay:
    """The overlay, with each row that is `like` an edited one given its present values.

    Such a row is another spell or pet to the server.
    """
    pins: Overlay = {}
    for table, index, model in (("spells", game.spells, Spell), ("families", game.families, Family)):
        edited = overlay.get(table, {})
        for name in index.rows:
            parents = [row for row in index.lineage(name)[:-1] if row in edited and not index.rows[row].get("abstract")]
            for field in {field for parent in parents for field in edited[parent] if field != "when"}:
                for path, value in _stated_values(index, name, field, model):
                    pins = dict(merged_rows(pins, nested((table, name, *path, field), _plain(value))))
    return dict(merged_rows(pins, overlay))


def _plain(value: Any) -> Any:
    """A value of the game's frozen tables, as an overlay holds it."""
    return list(value) if isinstance(value, tuple) else value


def _inherited(index: RowIndex, name: str, field: str, default: Any) -> Any:
    """A row's own value of a field, or else that of the nearest row which it is like."""
    return next((index.rows[row][field] for row in reversed(index.lineage(name)) if field in index.rows[row]), default)


def _stated_values(
    index: RowIndex, name: str, field: str, model: type[Spell | Family]
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value that a row has for a field, with its path: its own, and that of each rule set's variant."""
    yield (), _inherited(index, name, field, default_of(model, field))
    variants: dict[tuple[str, ...], Any] = {}
    for row in map(index.rows.__getitem__, index.lineage(name)):
        if field in row:
            variants.clear()
        for switch, by_rule_set in row.get("when", {}).items():
            variants |= {("when", switch, rules): keys[field] for rules, keys in by_rule_set.items() if field in keys}
    yield from variants.items()


def _edited(field: str, value: Any, parts: _Edits, ranks: int) -> Any:
    """A value, or a list of them by rank, with the edits made."""
    values = []
    for rank in range(1, ranks + 1):
        edit = parts.get(f"rank_{rank}", parts.get(""))
        values.append(at_rank(value, rank) if edit is None else edit.on(at_rank(value, rank)))
    if values.count(values[0]) == ranks:
        return _plain(values[0])
    if not all(isinstance(each, int | float) for each in values):
        raise ScenarioError("", f"its ranks cannot differ in {field}")
    return values


def _levels_overlay(game: GameData, name: str, stats: Mapping[int, Mapping[str, float]]) -> Overlay:
    """Gives a family tables of base stats of its own, in front of those that it may share with another."""
    overlay: RawRow = {}
    tables = game.table("levels")
    for path, names in _stated_values(game.families, name, "levels", Family):
        shared = [table for table in names.split("|") if not table.startswith(f"{EDITED_LEVELS}{name}_")]
        own = f"{EDITED_LEVELS}{name}_{shared[0]}"
        rows = {}
        for level, changed in stats.items():
            found = (tables[table][str(level)] for table in (own, *shared) if str(level) in tables.get(table, {}))
            present: RawRow = next(found, {})
            kept = {stat: float(present[stat]) for stat in LevelStats.model_fields if present}
            rows[str(level)] = {**kept, **changed}
        overlay = merged_rows(overlay, {"levels": {own: rows}})
        overlay = merged_rows(overlay, nested(("families", name, *path, "levels"), "|".join((own, *shared))))
    return dict(overlay)


def _rules_overlay(game: GameData, edits: Mapping[str, Edit]) -> Overlay:
    overlay: RawRow = {}
    for field, edit in edits.items():
        if field in game.table("constants"):
            overlay = merged_rows(overlay, {"constants": {field: edit.new}})
        for switch, variants in game.table("rules").items():
            for rules in (rules for rules in game.rule_sets if field in variants.get(rules, {})):
                overlay = merged_rows(overlay, nested(("rules", switch, rules, field), edit.new))
    return dict(overlay)
