"""Rewrites the richer effects as plain ones: a row that is cast, or a charge that is spent."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..game.class_rows.abilities import Ability
from ..game.class_rows.effects import MODIFIERS, Effect
from ..game.class_rows.words import SCHOOLS
from ..inputs.errors import ScenarioError
from .character import SPEND, Character, SourcedEffect

SILENT = "silent"  # Tags a row whose hits set nothing off.
ABSORB_PER_LEVEL = 125  # The most that shields made from heals add up to.


def lowered(character: Character) -> Character:
    abilities, held = dict(character.abilities), list(_spending(character))
    for each in character.effects:
        fields = _row_for(each.effect, character)
        if fields is None:
            held.append(each)
            continue
        name = each.source if each.source not in abilities else f"{each.source}_{each.effect.effect}"
        part_of = each.source if name != each.source else None
        abilities[name] = Ability(**{"use": "triggered", "part_of": part_of, "tags": (SILENT,), **fields})
        trigger = {"effect": "cast", "spell": name, "to": (), "duration_s": 0, "period_s": None}
        held.append(each._replace(effect=each.effect.model_copy(update=trigger)))
    return replace(character, abilities=abilities, effects=held)


def _row_for(effect: Effect, character: Character) -> dict[str, Any] | None:
    kind, value = effect.effect, max(effect.value, 0)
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
        return {**certain, "block_value_coefficient": value / 100, "max": 1e-3}
    if kind == "absorb_from_heal_pct":
        cap = ABSORB_PER_LEVEL * character.level
        shield = {"absorb_cap": cap, "duration_s": effect.duration_s, "aura_on": "target", "rolls_over": True}
        return {**shield, "of_hit_pct": value}
    if kind not in ("dot_from_hit_pct", "dot_from_weapon_pct"):
        return None
    interval_s = effect.period_s or 1
    ticks = min(max(round(effect.duration_s / interval_s), 1), 1000)
    from_weapon = {"tick_weapon_pct": value / ticks, "weapon": "off_hand" if "off_hand" in effect.of else None}
    amount = {"of_hit_pct": value} if kind == "dot_from_hit_pct" else from_weapon
    dot = {"ticks": ticks, "tick_interval_s": interval_s, "bleed": school == "physical", "rolls_over": True}
    return {**certain, **dot, **amount}


def _spending(character: Character) -> Iterator[SourcedEffect]:
    """An aura with charges loses one to whatever it names, or else to the abilities that it changes."""
    charged: dict[str, Any] = {name: row for name, row in character.abilities.items() if row.spends_stacks}
    charged |= {name: row for name, row in character.abilities.items() if row.charges}
    charged |= {held.aura: held.effect for held in character.effects if held.effect.charges and not held.is_action}
    for held in character.effects:
        if held.effect.charges and not (held.aura or held.is_action):
            raise ScenarioError(f"{held.source}.{held.effect.effect}.charges", "need an aura; add `on` or duration_s.")
    for aura, row in charged.items():
        lasting = [held for held in character.effects if held.aura == aura and not held.is_action]
        changed = [word for held in lasting if held.effect.effect in MODIFIERS for word in _targets(held)]
        on_pet = any(held.effect.scope == "pet" for held in lasting)
        fields = {"effect": SPEND, "spell": aura, "on": row.spent_on, "scope": "pet" if on_pet else None}
        yield SourcedEffect(
            aura, Effect(effect="mark").model_copy(update={**fields, "of": row.spent_by or tuple(changed)})
        )


def _targets(held: SourcedEffect) -> tuple[str, ...]:
    return held.effect.to or ((held.about,) if held.about else ("special", "heal"))
