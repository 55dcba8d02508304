"""Tables that bind a pet's spell to scripts or to other spells. No figure follows from them, so changes are flagged."""

from .comparison import Comparison, moved
from .rows import Row, whole
from .view import View, talent_ranks
from .watched import HUNTER_PETS, creature_label, spell_ids

_ONLY_LINE_OF_SIGHT = 64  # A flag of `disables`.
# Each table: the column that names the spell, and what a row does.
_SPELL_TABLES = {
    "spell_script_names": ("spell_id", "its C++ script {scriptname}"),
    "spell_linked_spell": ("spell_trigger", "its link to spell {spell_effect}"),
    "spell_group": ("spell_id", "its place in stacking group {id}"),
    "spell_pet_auras": ("spell", "the aura {aura} that it gives the pet"),
    "spell_ranks": ("spell_id", "its rank {rank} in the chain of {first_spell_id}"),
    "disables": ("entry", "a row that disables it"),
}


def read_bindings(comparison: Comparison) -> None:
    """Flags each changed row that binds a pet's spell, a pet or a talent to something else."""
    new_ids = {id_ for ids in comparison.edits.new_ranks.values() for id_ in ids}
    new_ids |= {id_ for row in comparison.edits.new_spells.values() for id_ in spell_ids(row)}
    for table, (column, description) in _SPELL_TABLES.items():
        for key, before, after in comparison.changed_rows(table):
            row = after or before or {}
            spell_id = abs(whole(row, column))
            if table == "spell_ranks" and before is None and spell_id in new_ids:
                continue
            if table == "disables" and all(_only_ignores_sight(side) for side in (before, after)):
                continue
            reason = f"{description.format_map(row)} is {_fate(before, after)}"
            comparison.flag(comparison.spell_label(spell_id), reason, [(table, key)])
    _read_creatures(comparison)
    _read_talents(comparison)


def _only_ignores_sight(row: Row | None) -> bool:
    return row is None or whole(row, "flags") == _ONLY_LINE_OF_SIGHT


def _fate(before: Row | None, after: Row | None) -> str:
    if before is None:
        return "added"
    return "removed" if after is None else "changed"


def _read_creatures(comparison: Comparison) -> None:
    for table, column in (("creature_template_spell", "spell"), ("creature_template_addon", "auras")):
        for key, before, after in comparison.changed_rows(table):
            old, new = (str((row or {}).get(column) or "").split() for row in (before, after))
            entry = int(key[0])
            if old != new and entry != HUNTER_PETS:
                reason = f"{table}: {moved(before or {}, after or {}, [column])}"
                comparison.flag(creature_label(entry), reason, [(table, key)])


def _read_talents(comparison: Comparison) -> None:
    table = "talent_dbc"
    before, after = comparison.before.records(table), comparison.after.records(table)
    for id_ in sorted(before.keys() | after.keys()):
        old, new = before.get(id_), after.get(id_)
        if old != new and any(row and comparison.watched.concerns(table, (id_,), row) for row in (old, new)):
            label = comparison.spell_label(next(iter(talent_ranks(new or old or {})), 0))
            comparison.flag(label, f"its talent {id_} is {_fate(old, new)}", View.record_rows(table, id_))
