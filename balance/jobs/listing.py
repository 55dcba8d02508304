"""The listing job: the names that a scenario can use."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..reports.lookup.result import Listing
from ..runtime.job import Job, Ready
from ..scenarios.arena import rows as arena
from ..scenarios.game.catalog import Catalog
from ..scenarios.game.class_catalog import stock_specs
from ..scenarios.game.class_tuning import tuning_values
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import new_document, presets, read_scenario
from ..scenarios.game.pet_effects import PLAIN_EFFECTS, SCOPED_EFFECTS
from ..scenarios.game.pet_rows import Family, Row, Spell
from ..scenarios.game.talents import class_talents
from ..scenarios.game.tuning import family_fields, spell_fields, spell_groups
from ..scenarios.inputs.errors import ScenarioError, shown, suggestion
from ..scenarios.inputs.names import folded, snake
from ..scenarios.pets.schema import check

Rows = Iterator[dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.listing`."""

    topic: str | None = None
    containing: str = ""
    overrides: Mapping[str, Any] | None = None


def plan(request: Request, game: GameData) -> Job[Listing]:
    document = new_document(data={}, source="--set", name="", game=game)
    catalog = Catalog(document.game, check(document, request.overrides).customisation())
    wanted = folded(request.containing)
    topics = {
        topic: [row for row in TOPICS[topic](catalog) if wanted in folded(row["name"])]
        for topic in _topics(request.topic)
    }
    if "tuning" in topics and (complete := _tuning_of_row(catalog, request.containing)):
        names = {row["name"] for row in complete}
        topics["tuning"] = complete + [row for row in topics["tuning"] if row["name"] not in names]
    return Ready(Listing(topics))


def _presets(catalog: Catalog) -> Rows:
    for name, file in presets().items():
        document = read_scenario(file, catalog.game)
        command = "sweep" if "sweep" in document.data else document.command
        yield {"name": name, "command": command, "description": document.data.get("description", "")}


def _families(catalog: Catalog) -> Rows:
    untameable = catalog.game.table("creatures")["families"]["not_tameable"]
    families = sorted((catalog.family(name, "") for name in catalog.family_names()), key=lambda row: not row.tree)
    for family in families:
        yield {
            "name": family.name,
            "kind": _family_kind(family),
            "abilities": ", ".join(family.abilities),
            "diet": ", ".join(family.diet),
        }
    for name in untameable:
        if name not in catalog.families.rows:
            yield {"name": name, "kind": "not tameable", "abilities": "(not simulated)", "diet": ""}


def _family_kind(family: Family) -> str:
    if family.tree:
        return f"{family.tree}, exotic" if family.exotic else family.tree
    return f"{family.owner_class}, not tameable" if family.owner_class else "not tameable"


def _talents(catalog: Catalog) -> Rows:
    """Every talent of pets and hunters, those of other classes that reach a pet, and then the glyphs."""
    for owner in ("pet", "hunter", "warlock", "death_knight", "mage", "druid", "priest"):
        for talent in class_talents(catalog.game, owner):
            if talent.name in catalog.spells.rows:
                effects = _effects_of(catalog.spell(talent.name, catalog.ranks(talent.name)))
            elif owner in ("pet", "hunter"):
                effects = "(none)"
            else:
                continue
            yield {"name": talent.name, "tree": f"{owner} {talent.tree}", "ranks": talent.max_rank, "effects": effects}
    for spell in _top_ranks(catalog):
        if spell.category == "glyph":
            yield {"name": spell.name, "tree": "", "ranks": 1, "effects": _effects_of(spell)}


def _top_ranks(catalog: Catalog) -> Iterator[Spell]:
    return (catalog.spell(name, catalog.ranks(name)) for name in sorted(catalog.spells.rows))


def _effects_of(spell: Spell) -> str:
    return ", ".join(f"{key} {amount:g}" for key, amount in spell.effects.items())


def _abilities(catalog: Catalog) -> Rows:
    for spell in _top_ranks(catalog):
        if spell.is_used or spell.kind == "opener":
            hit = f"{spell.min:g}–{spell.max:g} {spell.school}" if spell.max else ""
            ticks = f"{spell.ticks} ticks of {spell.tick_min:g}–{spell.tick_max:g}" if spell.ticks else ""
            yield {
                "name": spell.name,
                "spell_id": spell.spell_id,
                "ranks": spell.rank,
                "cost": spell.cost,
                "cooldown_s": spell.cooldown_s,
                "top_rank": ", ".join(filter(None, (hit, ticks, _effects_of(spell)))),
            }


def _auras(catalog: Catalog) -> Rows:
    for spell in _top_ranks(catalog):
        if spell.has_aura and not spell.category.endswith(("talent", "glyph")):
            yield {
                "name": spell.name,
                "spell_id": spell.spell_id,
                "on": spell.on,
                "duration_s": spell.duration_s,
                "group": spell.group,
                "effects": _effects_of(spell),
            }


def _effects(catalog: Catalog) -> Rows:
    yield from ({"name": name, "takes_a_prefix": False} for name in sorted(PLAIN_EFFECTS))
    yield from ({"name": name, "takes_a_prefix": True} for name in sorted(SCOPED_EFFECTS))


def _switches(catalog: Catalog) -> Rows:
    return ({"name": name, "about": switch["about"]} for name, switch in catalog.game.table("rules").items())


def _tuning(catalog: Catalog) -> Rows:
    """The keys that the tables give a number. `_tuning_of_row` has all the keys of any one row."""
    yield from (
        {"name": f"rules.{key}", "value": value} for key, value in catalog.rules.model_dump(exclude_none=True).items()
    )
    for spell in _top_ranks(catalog):
        yield from _numbers(spell, spell_fields(catalog.spells, spell.name))
    for name in catalog.families.rows:
        own = catalog.families.rows[name]
        family = catalog.any_family(name)
        yield from _numbers(family, [key for key in family_fields(catalog.families, name) if key in own])
        if "levels" in own:
            stats = catalog.level_stats(family, 80, "").model_dump()
            yield from ({"name": f"{name}.level_80.{key}", "value": value} for key, value in stats.items())


def _tuning_of_row(catalog: Catalog, text: str) -> list[dict[str, Any]]:
    """Every key of the row, rank or level that a text names, as in `turtle`, `claw.rank_1` or `claw.rank_1.min`."""
    parts = text.split(".")
    for length in range(len(parts), 0, -1):  # A row's own name may hold a dot.
        spelling = folded(".".join(parts[:length]))
        wanted = folded("".join(parts[length:]))
        if name := catalog.spells.names.get(spelling):
            values = _spell_keys(catalog, name, with_ranks=wanted.startswith("rank"))
        elif name := catalog.families.names.get(spelling):
            values = _family_keys(catalog, name, every_level=wanted.startswith("level") and wanted != "levels")
        else:
            continue
        # `rank_1` is not the beginning of `rank_10`.
        pattern = re.compile(re.escape(wanted) + (r"(?!\d)" if wanted[-1:].isdigit() else ""))
        return [
            {"name": f"{name}.{key}", "value": value} for key, value in values.items() if pattern.search(folded(key))
        ]
    return []


def _spell_keys(catalog: Catalog, name: str, with_ranks: bool) -> dict[str, Any]:
    """A spell's keys with their values: those of the whole row at its top rank, or those of each rank."""
    ranks = catalog.every_rank(name)
    by_prefix = {f"rank_{spell.rank}." if with_ranks else "": spell for spell in ranks}
    fields = spell_fields(catalog.spells, name)
    groups = dict.fromkeys(spell_groups(catalog.spells, name), "*1")
    return {
        prefix + key: value
        for prefix, spell in by_prefix.items()
        for key, value in (_values(spell, fields) | groups).items()
    }


def _family_keys(catalog: Catalog, name: str, every_level: bool) -> dict[str, Any]:
    """A family's keys with their values, inherited ones too, and its base stats at level 80 or at every level."""
    family = catalog.any_family(name)
    values = _values(family, family_fields(catalog.families, name))
    for level in range(1 if every_level else 80, 81):
        if family.levels and catalog.has_level_stats(family, level):
            values |= {f"level_{level}.{key}": value for key, value in catalog.level_stats(family, level, "")}
    return values


def _values(row: Row, fields: list[str]) -> dict[str, Any]:
    """These fields of a row, with lists as text. An effect that only another rule set gives it is 0."""
    values = row.model_dump() | row.effects
    found = {field: values.get(field, 0) for field in fields}
    return {field: ", ".join(value) if isinstance(value, tuple) else value for field, value in found.items()}


def _numbers(row: Row, fields: list[str]) -> Rows:
    values = row.model_dump(include=row.model_fields_set) | row.effects
    for field in fields:
        if isinstance(values.get(field), int | float):
            yield {"name": f"{row.name}.{field}", "value": values[field]}


def _specs(catalog: Catalog) -> Rows:
    for spec in stock_specs(catalog.game):
        row = catalog.game.table(spec.klass)["specs"][spec.name]
        entries = dict.fromkeys(entry if isinstance(entry, str) else entry["ability"] for entry in row["priority"])
        yield {"name": str(spec), "role": row["role"], "readiness": row["readiness"], "priority": ", ".join(entries)}


def _policy(catalog: Catalog) -> Rows:
    for name, row in catalog.game.table("policy")["parameters"].items():
        yield {"name": name, "value": row["value"], "about": row["about"]}


def _arena_tuning(catalog: Catalog) -> Rows:
    for name, row in arena.all_rows(arena.bundled()).items():
        yield from ({"name": f"{name}.{field}", "value": value} for field, value in arena.numbers(row).items())


def _rotation_tuning(catalog: Catalog) -> Rows:
    return ({"name": name, "value": value} for name, value in tuning_values(catalog.game))


TOPICS: dict[str, Callable[[Catalog], Rows]] = {
    "presets": _presets,
    "families": _families,
    "abilities": _abilities,
    "auras": _auras,
    "talents": _talents,
    "effects": _effects,
    "switches": _switches,
    "specs": _specs,
    "policy": _policy,
    "tuning": _tuning,
    "arena_tuning": _arena_tuning,
    "rotation_tuning": _rotation_tuning,
}
_MORE_TUNING = ("arena_tuning", "rotation_tuning")  # Thousands of rows, which come only when tuning is asked for.


def _topics(asked: str | None) -> list[str]:
    if asked is None:
        return [name for name in TOPICS if name not in _MORE_TUNING]
    if snake(asked) not in TOPICS:
        raise ScenarioError("list", f"has no topic {shown(asked)}; {suggestion(asked, TOPICS)}")
    return [snake(asked), *_MORE_TUNING] if snake(asked) == "tuning" else [snake(asked)]
