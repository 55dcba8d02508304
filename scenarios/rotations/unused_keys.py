"""Names the keys of a rotation scenario that its fight never reads."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..game.class_rows.abilities import Ability, Talent
from ..game.class_rows.effects import Effect
from ..game.class_rows.profiles import ClassRow, Entry, Profile, Weapon
from ..inputs.fields import validated
from ..inputs.idle_keys import Path, idle_keys, restates_default, written_keys
from ..inputs.names import snake
from ..inputs.notes import Kind, Note
from .schema import RotationScenario, Target
from .setup import Setup, set_up

MOST_TRIED = 50

# The other sections always act, or have notes of their own.
_SECTIONS = ("secondary", "target", "stats", "policy", "switches", "priority", "abilities", "classes")
_SCHEMAS = (Target, Ability, Effect, Talent, ClassRow, Profile, Entry, Weapon)
# These say what a row is, to a reader or to other keys and commands.
_FACTS_OF_A_ROW = {"source", "recalled", "assumption", "not_modelled", "spell_id", "level", "readiness", "reference"}


def unused_key_notes(setup: Setup) -> list[Note]:
    """One note that names the keys which change nothing, or no note if all of them act."""

    def repack(data: dict[str, Any]) -> object:
        return set_up(setup.document, validated(RotationScenario, data)).packed

    data = setup.scenario.document()
    if idle := idle_keys(data, _chosen_keys(setup, data), setup.packed, repack, MOST_TRIED):
        return [Note(Kind.UNUSED, f"The fight is the same without {', '.join(idle)}.")]
    return []


def _chosen_keys(setup: Setup, data: Mapping[str, Any]) -> Iterator[Path]:
    """The keys whose values the user chose, as opposed to a default or a preset."""
    filed = dict(written_keys(setup.document.preset))
    for path, value in written_keys({section: data.get(section) for section in _SECTIONS}):
        is_fact = not _FACTS_OF_A_ROW.isdisjoint(snake(str(part)) for part in path)
        is_section = len(path) == 1 and isinstance(value, Mapping | list)
        if not (is_fact or is_section or value in (filed.get(path), None) or restates_default(path, value, _SCHEMAS)):
            yield path
