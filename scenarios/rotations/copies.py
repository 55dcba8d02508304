"""The `copy_pct` effect: Dancing Rune Weapon, which repeats its owner's attacks at a share of their damage."""

from typing import NamedTuple

from ..game.class_rows.abilities import Ability
from ..game.class_rows.effects import Effect
from ..game.class_rows.words import SCHOOLS
from .character import Character, SourcedEffect
from .selectors import COPIED_SWING, MELEE_SWING, SILENT, words_for

_COPIED_SPELL = "copied_spell"
_WHOLE_SCHOOLS = frozenset(("all", "magic", *SCHOOLS))  # What a damage aura names. A talent for a spell names that.
_ATTACK_FIELDS = (
    *("school", "hit_table", "can_crit", "crit_factor", "by_level", "around", "max_targets", "chain_pct", "bleed"),
    *("weapon_mode", "weapon_pct", "weapon_flat", "min", "max", "ap_coefficient", "sp_coefficient"),
)


class Copies(NamedTuple):
    """The rows that repeat a character's attacks, and the effects that set them off and size them."""

    abilities: dict[str, Ability]
    effects: list[SourcedEffect]


def copies_of(character: Character, copying: SourcedEffect) -> Copies:
    """A copy of each swing that lands, and of each direct attack that is cast, unless the effect's `but` names it."""
    source = copying.source
    originals = {
        name: row
        for name, row in character.abilities.items()
        if row.hostile and row.hits and row.use != "triggered" and words_for(name, row).isdisjoint(copying.effect.but)
    }
    rows = {name: _copy(name, row, source) for name, row in originals.items()}
    if character.fights == "melee":
        swing = Ability(hit_table="melee", weapon="main_hand", weapon_pct=100, tags=("auto_attack", COPIED_SWING))
        rows[MELEE_SWING] = _copy(MELEE_SWING, swing, source)
    copies = Copies(abilities={}, effects=[])
    for name, row in rows.items():
        copy = f"{source}_{name}"
        is_swing = name == MELEE_SWING
        trigger = Effect(
            effect="cast", spell=copy, on="hit" if is_swing else "cast", of=("auto_attack" if is_swing else name,)
        )
        share = Effect(effect="damage_pct", to=(copy,), value=max(copying.effect.value, 0) - 100)
        copies.abilities[copy] = row
        copies.effects.extend([copying._replace(effect=trigger), SourcedEffect(source, share)])
    return copies


def _copy(name: str, row: Ability, source: str) -> Ability:
    """An attack alone, without its price or its procs. Its original's name as a tag brings that one's talents."""
    tags = [SILENT, name, *row.tags]
    if name != MELEE_SWING:
        tags.append("special")
    if not row.weapon_pct:
        tags.append(_COPIED_SPELL)
    return Ability(
        **{field: getattr(row, field) for field in _ATTACK_FIELDS},
        use="triggered",
        part_of=source,
        weapon="main_hand" if row.weapon else None,
        tags=tuple(tags),
    )


def sparing_copied_spells(sourced: SourcedEffect) -> SourcedEffect:
    """An effect that, if it is one of the owner's damage auras, leaves copied spells alone, as in AzerothCore."""
    effect = sourced.effect
    is_general = _WHOLE_SCHOOLS.issuperset(effect.to) and bool(effect.to or not sourced.about)
    if effect.effect != "damage_pct" or effect.scope == "enemy" or not is_general:
        return sourced
    return sourced._replace(effect=effect.model_copy(update={"but": (*effect.but, _COPIED_SPELL)}))
