"""Rows for spells that a family learns and the game does not have."""

import re
from typing import Any

from ...game.pet_rows import Spell, default_of
from ...inputs.errors import ScenarioError
from ...inputs.fields import validated
from ...inputs.names import folded, snake
from .comparison import Comparison
from .spell_changes import SpellColumns
from .spell_fields import AURA_EFFECTS, THE_CASTER, THE_ENEMY, aura_amounts, dot_index, fields
from .view import EFFECTS, PASSIVE, SCHOOL_DAMAGE, WEAPON_PERCENTAGE, WEAPON_PLUS_FLAT, ServerSpell

SOURCE = "the server"

_NOT_ITS_OWN = ("owner_gain_pct_base", "stacks", "chance_pct", "proc_cooldown_s")
_POWER_TYPES = {"mana": 0, "focus": 2, "energy": 3}
_HARMLESS_EFFECTS = (63, 68)  # Threat, and an interrupt.
_HARMLESS_DEBUFFS = (12, 26, 27, 33)  # A stun, a root, a silence and a snare.
_CONDITIONS = ("casteraurastate", "targetaurastate", "casterauraspell", "targetauraspell", "proctypemask")
_HUNTER_SPELLS = 9
_KILL_COMMAND_BIT = 0x10000000


def new_name(comparison: Comparison, written: str, fallback: str) -> str:
    """A name for a new spell or family: its own, unless that is taken or has no Latin letter."""
    name = snake(re.sub(r"[^A-Za-z0-9 ]", "", written))[:40].strip("_")
    catalog = comparison.catalog
    taken = {*catalog.spells.names, *catalog.families.names, "rules", "melee"}
    taken |= set(map(folded, (*comparison.edits.new_spells, *comparison.edits.new_families)))
    if not name[:1].isalpha():
        return fallback
    return f"{name}_{fallback.rpartition('_')[2]}" if folded(name) in taken else name


def add_spell(comparison: Comparison, columns: SpellColumns, ids: list[int], resource: str) -> str | None:
    """Adds a row for these ranks, and returns its name. What the row cannot say is flagged."""
    ranks = [comparison.after.spell(id_) for id_ in ids]
    rows = [row for spell in ranks for column in (*spell.columns, "") for row in spell.rows_behind(column)]
    label = comparison.spell_label(ids[-1])
    for spell in ranks:
        columns.pairs.pop(spell.id, None)
    each = [_rank(spell, resource) for spell in ranks]
    try:
        for rank in each:
            validated(Spell, rank | {"name": "new"})
        row = _by_rank(each)
    except ScenarioError as error:
        comparison.flag(label, f"is left out: {str(error).partition(';')[0]}", rows)
        return None
    if gaps := dict.fromkeys(gap for spell in ranks for gap in _gaps(spell, resource)):
        comparison.flag(label, f"is simulated without {', '.join(gaps)}", rows)
    name = new_name(comparison, ranks[-1].name, f"spell_{ids[0]}")
    comparison.edits.new_spells[name] = row
    comparison.add(name, None, row, rows)
    return name


def _rank(spell: ServerSpell, resource: str) -> dict[str, Any]:
    """One rank as a row, without the fields that have their defaults."""
    read = {field: reading.value for field, reading in fields(spell).items() if field not in _NOT_ITS_OWN}
    effects, is_on_target = _effects(spell)
    if not effects:
        read["duration_s"] = None
    if spell.whole("attributes") & PASSIVE:
        read = {"kind": "passive", "level": read["level"]}
    row = {field: value for field, value in read.items() if value != default_of(Spell, field)}
    row = {"kind": "ability", "category": "family_special", "source": SOURCE, "spell_id": spell.id} | row | effects
    if row["kind"] == "passive":
        return row
    if effects:
        row |= {"waits_for_aura": True} | ({"on": "target"} if is_on_target else {})
    is_attack = any(field in row for field in ("max", "weapon_pct", "ticks"))
    if is_attack and resource != "mana" and "cooldown_s" not in row and "ticks" not in row:
        row |= {"category": "focus_dump", "tags": "focus_dump"}
    is_hunters = spell.whole("spellclassset") == _HUNTER_SPELLS
    gets_kill_command = is_hunters and spell.whole("spellclassmask_2") & _KILL_COMMAND_BIT
    if is_attack and resource == "focus" and not gets_kill_command:
        row["assumption"] = "Kill Command is counted for it, though on the server its class mask would not get it."
    return row


def _priced_auras(spell: ServerSpell) -> dict[int, tuple[tuple[str, ...], int]]:
    """The keys and size of each aura that a row can hold: those on the enemy, or else those on the pet."""
    known = aura_amounts(spell)
    for target in (THE_ENEMY, THE_CASTER):
        aimed = [amount for amount in known if spell.whole(f"implicittargeta_{amount.effect}") == target]
        # Of a debuff, only what the target takes bears on the pet's damage.
        aimed = [amount for amount in aimed if target == THE_CASTER or re.search("taken|armor", amount.keys[0])]
        if aimed:
            return {amount.effect: (amount.keys, amount.value) for amount in aimed}
    return {}


def _effects(spell: ServerSpell) -> tuple[dict[str, int], bool]:
    """A spell's effects by key, and whether they are on its target."""
    auras = _priced_auras(spell)
    effects = {key: value for keys, value in auras.values() for key in keys}
    return effects, any(spell.whole(f"implicittargeta_{index}") == THE_ENEMY for index in auras)


def _gaps(spell: ServerSpell, resource: str) -> list[str]:
    """What the server does with a spell, and its row does not say."""
    firsts = (spell.effects_of_type(*types)[:1] for types in ((SCHOOL_DAMAGE,), WEAPON_PLUS_FLAT, (WEAPON_PERCENTAGE,)))
    priced = {*(index for first in firsts for index in first), dot_index(spell), *_priced_auras(spell)}
    gaps = []
    for index in EFFECTS:
        effect, aura = spell.whole(f"effect_{index}"), spell.whole(f"effectaura_{index}")
        is_debuff = spell.whole(f"implicittargeta_{index}") == THE_ENEMY
        is_harmless = effect in _HARMLESS_EFFECTS or (is_debuff and aura in _HARMLESS_DEBUFFS)
        if effect and index not in priced and not is_harmless:
            kind = f"aura {aura}" if effect in AURA_EFFECTS else f"type {effect}"
            gaps.append(f"effect {index} ({kind})")
        elif spell.number(f"effectrealpointsperlevel_{index}") and effect != SCHOOL_DAMAGE and not is_harmless:
            gaps.append(f"the growth of effect {index} by level")
    gaps += [f"its {column}" for column in _CONDITIONS if spell.whole(column)]
    read = fields(spell)
    gaps += [
        f"its {column}" for field, column in (("school", "schoolmask"), ("table", "defensetype")) if field not in read
    ]
    if spell.whole("manacost") and spell.whole("powertype") != _POWER_TYPES[resource]:
        gaps.append(f"its power type, which is not {resource}")
    if spell.whole("manacostpct") and spell.whole("powertype"):
        gaps.append("its cost in percent")
    return gaps


def _by_rank(ranks: list[dict[str, Any]]) -> dict[str, Any]:
    """Several ranks as one row, with a list for each number that differs."""
    row = {}
    for field in dict.fromkeys(field for rank in ranks for field in rank):
        values = [rank.get(field, default_of(Spell, field)) for rank in ranks]
        if values.count(values[0]) == len(values) or field == "assumption":
            row[field] = values[-1]
        elif all(isinstance(value, int | float) for value in values):
            row[field] = values
        else:
            raise ScenarioError("", f"its ranks differ in {field}")
    return row
