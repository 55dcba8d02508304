"""The dotted keys that an analysis is asked about: their full names, and the values that a scenario gives them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ...scenarios.game.pet_rows import Row, Spell
from ...scenarios.game.relative import in_group
from ...scenarios.game.tuning import locate_tuning
from ...scenarios.inputs.errors import ScenarioError, shown
from ...scenarios.inputs.names import folded
from ...scenarios.pets.setup import Setup
from ...scenarios.sweeps.reading import sections
from ...scenarios.sweeps.schema import MOST_KEYS
from ...scenarios.sweeps.values import canonical
from .trials import Settings, Study

TUNING = "tuning."

Keys = str | Iterable[str] | Mapping[str, Any]


def full_keys(keys: Keys, study: Study, what: str) -> dict[str, Any]:
    """Each key in full, with what goes with it or None. A text may be `KEY` or `KEY=...`, and may omit `tuning.`."""
    if isinstance(keys, Mapping):
        pairs = [(str(key), value) for key, value in keys.items()]
    else:
        texts = [str(text).partition("=") for text in ([keys] if isinstance(keys, str) else keys)]
        pairs = [(key, value.strip() or None) for key, _, value in texts]
    if not 0 < len(pairs) <= MOST_KEYS:
        raise ScenarioError(what, f"should name from 1 to {MOST_KEYS} keys.")
    own_sections = sections(study.document)
    full = {}
    for written, value in pairs:
        key = canonical(written)
        if "." in key and key.partition(".")[0] not in own_sections:
            key = f"tuning.{key}"
        if key in full:
            raise ScenarioError(what, f"has {shown(written)} twice; remove one.")
        full[key] = value
    return full


def current_value(study: Study, key: str, settings: Settings) -> float | None:
    """The number that a key has in a variant of the scenario, or None if it has none."""
    if (setup := study.pet_setup(settings)) is None:
        value = _looked_up(study.model(settings).provenance.scenario, key)
    elif key.startswith("tuning."):
        value = _tuned(setup, key.removeprefix("tuning."))
    elif (value := _looked_up(setup.scenario.model_dump(warnings=False), key)) is None:
        value = _derived(setup, key)
    return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else None


def written_value(study: Study, key: str) -> Any:
    """What the scenario itself states for a key, or None."""
    return _looked_up(study.provenance.scenario, key)


def group_numbers(spell: Spell, group: str) -> list[str]:
    """The fields of a spell that a group's factor would change."""
    return [field for field in (*Spell.model_fields, *spell.effects) if in_group(group, field) and spell.number(field)]


def _looked_up(node: Any, key: str) -> Any:
    """The value at a dotted key in nested tables and lists. A table's own keys may have dots, as in `[tuning]`."""
    head, _, rest = key.partition(".")
    if isinstance(node, list | tuple):
        node = {str(at): item for at, item in enumerate(node)}
    if not isinstance(node, Mapping):
        return None
    by_name = {folded(str(name)): item for name, item in node.items()}
    if folded(key) in by_name or not rest:
        return by_name.get(folded(key))
    return _looked_up(by_name.get(folded(head)), rest)


def _derived(setup: Setup, key: str) -> float | None:
    """The value that the game works out for a key that the scenario leaves open."""
    stats = setup.pet.stats
    return {
        "pet.attack_power": stats.attack_power.value,
        "pet.spell_power": stats.spell_power.value,
        "pet.crit_pct": stats.crit_pct("melee").value,
        "target.armor": setup.target_armor,
        "target.level": setup.target_level,
    }.get(key)


def _tuned(setup: Setup, key: str) -> Any:
    """A tuning key's value. For a spell with ranks, it is at the rank that the key names, or else the pet's own."""
    catalog = setup.catalog
    name, part, field = locate_tuning(catalog.spells, catalog.families, key)
    if name == "rules":
        return getattr(catalog.rules, field)
    number = int(part.partition("_")[2] or 0)
    if name in catalog.spells.rows:
        known = None if number else catalog.spell_at(name, setup.scenario.pet.level)
        row: Row = known or catalog.spell(name, number or 1)
    elif number:
        return getattr(catalog.level_stats(catalog.any_family(name), number, key), field)
    else:
        row = catalog.any_family(name)
    return row.number(field)
