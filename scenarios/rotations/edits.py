"""Talents that change an ability's own numbers."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..game.class_rows.abilities import Ability
from ..game.class_rows.effects import EDITS, Effect
from ..game.class_rows.words import key
from ..inputs.errors import ScenarioError, shown
from ..inputs.fields import validated
from .character import SourcedEffect
from .selectors import words_for


def edited(abilities: Mapping[str, Ability], effects: Iterable[SourcedEffect]) -> dict[str, Ability]:
    """The abilities, with every effect that changes their own numbers applied."""
    rows = dict(abilities)
    for sourced in effects:
        if sourced.effect.effect not in EDITS:
            continue
        for name, row in rows.items():
            if words_for(name, row).intersection(sourced.effect.to or ["all"]):
                rows[name] = _edited(row, sourced)
    return {name: _lasting_as_its_summon(row) for name, row in rows.items()}


def _lasting_as_its_summon(row: Ability) -> Ability:
    return row.model_copy(update={"duration_s": row.summon.duration_s}) if row.summon else row


def _edited(row: Ability, sourced: SourcedEffect) -> Ability:
    """One ability under one such effect."""
    kind = sourced.effect.effect
    value = sourced.effect.value
    factor = max(1 + sourced.effect.value / 100, 0)
    changes: dict[str, Any]
    if kind == "adjust":
        return _adjusted(row, sourced)
    if kind in ("duration_s", "duration_pct"):
        old_s = row.ticks * row.tick_interval_s or row.duration_s
        new_s = max(old_s + value if kind == "duration_s" else old_s * factor, 0) if old_s else 0
        changes = {"ticks": round(new_s / row.tick_interval_s)} if row.ticks else {"duration_s": new_s}
    elif kind == "aura_amount_pct":
        gains = {name: _scaled(each, factor) if each.effect == "gain" else each for name, each in row.own.items()}
        changes = {"aura": {name: _scaled(each, factor) for name, each in row.aura.items()}, "own": gains}
    elif kind == "sp_coef":
        fields = ("sp_coefficient", "heal_sp_coefficient", "absorb_sp_coefficient", "tick_sp_coefficient")
        first_used = next((field for field in fields if getattr(row, field)), None)
        changes = {first_used: getattr(row, first_used) + value} if first_used else {}
    else:
        power = kind.removesuffix("_coef_pct")
        changes = {field: old * factor for field, old in row if field.endswith(f"{power}_coefficient")}
    return row.model_copy(update=changes)


def _scaled(effect: Effect, factor: float) -> Effect:
    return effect.model_copy(update={"value": effect.value * factor})


def _adjusted(row: Ability, sourced: SourcedEffect) -> Ability:
    """An ability with an `adjust` effect's value added to the number that its `field` names."""
    data: Any = row.model_dump()
    *path, field = map(key, sourced.effect.field.split("."))
    try:
        table = data
        for part in path:
            table = table[part]
        table[field] = max(table[field] + sourced.effect.value, 0)
    except (KeyError, TypeError):
        problem = f"should name a number of the ability, not {shown(sourced.effect.field)}."
        raise ScenarioError(f"{sourced.source}.adjust.field", problem) from None
    return validated(Ability, data, f"{sourced.source}.adjust")
