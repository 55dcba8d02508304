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
    rows = dict(abilities)
    for held in effects:
        for name, row in rows.items() if held.effect.effect in EDITS else ():
            if words_for(name, row).intersection(held.effect.to or ["all"]):
                rows[name] = _edited(row, held)
    return {name: _lasting_as_its_summon(row) for name, row in rows.items()}


def _lasting_as_its_summon(row: Ability) -> Ability:
    return row.model_copy(update={"duration_s": row.summon.duration_s}) if row.summon else row


def _edited(row: Ability, held: SourcedEffect) -> Ability:
    kind, value, factor = held.effect.effect, held.effect.value, max(1 + held.effect.value / 100, 0)
    changes: dict[str, Any]
    if kind == "adjust":
        return _adjusted(row, held)
    if kind in ("duration_s", "duration_pct"):
        old_s = row.ticks * row.tick_interval_s or row.duration_s
        new_s = max(old_s + value if kind == "duration_s" else old_s * factor, 0) if old_s else 0
        changes = {"ticks": round(new_s / row.tick_interval_s)} if row.ticks else {"duration_s": new_s}
    elif kind == "aura_amount_pct":
        gains = {name: _scaled(each, factor) if each.effect == "gain" else each for name, each in row.own.items()}
        changes = {"aura": {name: _scaled(each, factor) for name, each in row.aura.items()}, "own": gains}
    elif kind == "sp_coef":
        fields = ("sp_coefficient", "heal_sp_coefficient", "absorb_sp_coefficient", "tick_sp_coefficient")
        changes = {field: getattr(row, field) + value for field in [each for each in fields if getattr(row, each)][:1]}
    else:
        power = kind.removesuffix("_coef_pct")
        changes = {field: old * factor for field, old in row if field.endswith(f"{power}_coefficient")}
    return row.model_copy(update=changes)


def _scaled(effect: Effect, factor: float) -> Effect:
    return effect.model_copy(update={"value": effect.value * factor})


def _adjusted(row: Ability, held: SourcedEffect) -> Ability:
    data: Any = row.model_dump()
    *path, field = map(key, held.effect.field.split("."))
    try:
        table = data
        for part in path:
            table = table[part]
        table[field] = max(table[field] + held.effect.value, 0)
    except (KeyError, TypeError):
        problem = f"should name a number of the ability, not {shown(held.effect.field)}."
        raise ScenarioError(f"{held.source}.adjust.field", problem) from None
    return validated(Ability, data, f"{held.source}.adjust")
