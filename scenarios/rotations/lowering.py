"""Rewrites the richer effects as plain ones: a row that is cast, or a charge that is spent."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..game.class_rows.abilities import Ability
from ..game.class_rows.effects import MODIFIERS, Effect
from ..game.class_rows.words import SCHOOLS
from ..inputs.errors import ScenarioError
from .character import SPEND, Character, SourcedEffect
from .copies import copies_of, sparing_copied_spells
from .selectors import SILENT

ABSORB_PER_LEVEL = 125  # The most that shields made from heals add up to.
_MOST_TICKS = 1000  # That a row may have.
_TOKEN_DAMAGE = 1e-3  # Makes a row count as a hit, though all its damage comes from block value.


def lowered(character: Character) -> Character:
    """The character with each richer effect replaced by a triggered ability, and an effect that casts it."""
    abilities = dict(character.abilities)
    effects = list(_spending(character))
    for each in character.effects:
        if each.effect.effect == "copy_pct":
            copies = copies_of(character, each)
            abilities |= copies.abilities
            effects += copies.effects
            continue
        fields = _row_for(each.effect, character)
        if fields is None:
            effects.append(each)
            continue
        name = each.source if each.source not in abilities else f"{each.source}_{each.effect.effect}"
        part_of = each.source if name != each.source else None
        abilities[name] = Ability(**{"use": "triggered", "part_of": part_of, "tags": (SILENT,), **fields})
        trigger = {"effect": "cast", "spell": name, "to": (), "duration_s": 0, "period_s": None}
        effects.append(each._replace(effect=each.effect.model_copy(update=trigger)))
    if any(each.effect.effect == "copy_pct" for each in character.effects):
        effects = list(map(sparing_copied_spells, effects))
    return replace(character, abilities=abilities, effects=effects)


def _row_for(effect: Effect, character: Character) -> dict[str, Any] | None:
    """The fields of the ability that a richer effect stands for, or None for a plain effect."""
    kind = effect.effect
    value = max(effect.value, 0)
    school = next((each for each in effect.to if each in SCHOOLS), "physical")
    certain = {"school": school, "hit_table": "always", "can_crit": False}
    if kind == "extra_attack_pct":
        shot = {"hit_table": "ranged", "weapon": "ranged", "weapon_mode": "no_ammo"}
        attack = shot if character.fights == "ranged" else {"hit_table": "melee", "weapon": "main_hand"}
        return {**attack, "school": school, "weapon_pct": value}
    if kind == "echo_pct":
        others = {"max_targets": 2, "spares_target": True} if effect.other_target else {}
        return {**certain, "of_hit_pct": value, **others}
    if kind == "thorns_pct":
        return {**certain, "block_value_coefficient": value / 100, "max": _TOKEN_DAMAGE}
    if kind == "absorb_from_heal_pct":
        cap = ABSORB_PER_LEVEL * character.level
        shield = {"absorb_cap": cap, "duration_s": effect.duration_s, "aura_on": "target", "rolls_over": True}
        return {**shield, "of_hit_pct": value}
    if kind not in ("dot_from_hit_pct", "dot_from_weapon_pct"):
        return None
    interval_s = effect.period_s or 1
    ticks = min(max(round(effect.duration_s / interval_s), 1), _MOST_TICKS)
    from_weapon = {"tick_weapon_pct": value / ticks, "weapon": "off_hand" if "off_hand" in effect.of else None}
    amount = {"of_hit_pct": value} if kind == "dot_from_hit_pct" else from_weapon
    dot = {"ticks": ticks, "tick_interval_s": interval_s, "bleed": school == "physical", "rolls_over": True}
    return {**certain, **dot, **amount}


def _spending(character: Character) -> Iterator[SourcedEffect]:
    """The effects that spend auras' charges: on what an aura names, or else on the abilities that it changes."""
    charged: dict[str, Any] = {name: row for name, row in character.abilities.items() if row.spends_stacks}
    charged |= {name: row for name, row in character.abilities.items() if row.charges}
    charged |= {
        sourced.aura: sourced.effect
        for sourced in character.effects
        if sourced.effect.charges and not sourced.is_action
    }
    for sourced in character.effects:
        if sourced.effect.charges and not (sourced.aura or sourced.is_action):
            raise ScenarioError(
                f"{sourced.source}.{sourced.effect.effect}.charges", "need an aura; add `on` or duration_s."
            )
    for aura, row in charged.items():
        lasting = [sourced for sourced in character.effects if sourced.aura == aura and not sourced.is_action]
        changed = [word for sourced in lasting if sourced.effect.effect in MODIFIERS for word in _targets(sourced)]
        on_pet = any(sourced.effect.scope == "pet" for sourced in lasting)
        fields = {"effect": SPEND, "spell": aura, "on": row.spent_on, "scope": "pet" if on_pet else None}
        yield SourcedEffect(
            aura, Effect(effect="mark").model_copy(update={**fields, "of": row.spent_by or tuple(changed)})
        )


def _targets(sourced: SourcedEffect) -> tuple[str, ...]:
    """The words for the abilities that a modifier changes."""
    if sourced.effect.to:
        return sourced.effect.to
    return (sourced.about,) if sourced.about else ("special", "heal")
