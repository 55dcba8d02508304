"""From the arena's rows of abilities to the skirmish kernel's abilities and auras."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ...kernels import vocabulary as v
from ...kernels.skirmish import vocabulary as s
from ..skirmish import specs
from .rows import Ability, Tables, Unit

SWING = "melee"
SILENCE = "silence"

_SCALED = ("speed", "cast_time", "damage_done", "physical_damage_done", "damage_taken", "healing_taken")
_AREAS = ("team", "enemies_around")


def healing_half(name: str) -> str:
    """The name of the half of an `either` ability that is for friends."""
    return f"{name}.heal"


def row_name(name: str) -> str:
    """The row that an ability, or one of its `parts` such as `rend.tick`, comes from."""
    return name.partition(".")[0]


def _is_hostile(row: Ability) -> bool:
    return row.target in ("enemy", "enemies_around", "either")


def auras(tables: Tables) -> dict[str, specs.Aura]:
    """Every aura that an ability can leave, by the ability's name."""
    own = {name: _aura(row) for name, row in tables.abilities.items() if "duration_s" in row.model_fields_set}
    return own | {SILENCE: specs.Aura(flags=("silenced", "harmful"), stacking=s.SEPARATE)}


def _aura(row: Ability) -> specs.Aura:
    """The aura that an ability leaves. A buff never stacks, while each application of a debuff stands alone."""
    harmful = _is_hostile(row) and not row.aura_on_self
    implied = {"harmful": harmful, "absorbing": row.absorb > 0, "next_swing": row.next_swing_pct is not None}
    return specs.Aura(
        flags=(*row.flags, *(flag for flag, holds in implied.items() if holds)),
        stacking=s.SEPARATE if harmful else s.SHARED,
        urgency=row.urgency,
        breaks_above=math.inf if row.breaks_above is None else row.breaks_above,
        adds={stat: amount for stat in ("attack_power", "max_health", "max_mana") if (amount := getattr(row, stat))},
        scales={stat: pct / 100 for stat in _SCALED if (pct := getattr(row, f"{stat}_pct"))},
        pace=row.pace,
        turn_s=(row.turn_min_s, row.turn_max_s),
    )


def _crit_table(factor: float) -> specs.Table:
    return specs.Table(v.TWO_ROLLS, crit="crit", crit_factor=factor)


def _damage(low: float, high: float, physical: bool, coefficients: dict[str, float]) -> specs.Effect:
    done = "damage_done*physical_damage_done" if physical else "damage_done"
    return specs.Effect(s.DAMAGE, low=low, high=high, coefficients=coefficients, done=done, taken="damage_taken")


def _self_heal(row: Ability) -> specs.Effect:
    return specs.Effect(s.HEAL, to=s.SELF, low=row.self_heal, taken="healing_taken")


def _heal(row: Ability) -> specs.Effect:
    bonus = {"spell_power": row.heal_coefficient}
    return specs.Effect(s.HEAL, low=row.heal_min, high=row.heal_max, coefficients=bonus, taken="healing_taken")


def swing(tables: Tables, unit: Unit, factor: float = 1) -> specs.Ability:
    """A unit's auto attack, with its damage times `factor`."""
    amount = unit.swing_damage * factor
    effects = [_damage(amount, amount, physical=True, coefficients={})]
    if unit.resource_per_swing:
        effects.append(specs.Effect(s.GAIN, unit.resource, to=s.SELF, low=unit.resource_per_swing))
    return specs.Ability(effects, range=unit.swing_range_yd, table=_crit_table(tables.rules.crit_damage_factor))


def _aura_effects(tables: Tables, name: str, row: Ability) -> Iterator[specs.Effect]:
    if row.duration_s:
        to = s.SELF if row.aura_on_self else s.SUBJECT
        aura = specs.Effect(s.APPLY_AURA, name, to=to, low=row.absorb, duration_s=row.duration_s)
        if row.next_swing_pct is not None:
            aura = replace(aura, ability=f"{name}.swing", interval_s=row.tick_s or 0)
        elif row.tick_s:
            aura = replace(aura, ability=f"{name}.tick", interval_s=row.tick_s)
        yield aura
    if row.silence_s:
        yield specs.Effect(s.APPLY_AURA, SILENCE, duration_s=row.silence_s)
    if row.second_aura:
        yield specs.Effect(s.APPLY_AURA, row.second_aura, duration_s=tables.abilities[row.second_aura].duration_s)
    if row.self_aura:
        duration_s = tables.abilities[row.self_aura].duration_s
        yield specs.Effect(s.APPLY_AURA, row.self_aura, to=s.SELF, on=specs.ONCE, duration_s=duration_s)
    if row.ends:
        yield specs.Effect(s.REMOVE_AURA, row.ends, to=s.SELF, on=specs.ONCE)


def _tick(row: Ability) -> specs.Effect:
    """The damage of one tick, which neither crits nor scales with its user."""
    return specs.Effect(s.DAMAGE, low=row.tick_damage, taken="damage_taken")


def _direct_effects(name: str, row: Ability) -> Iterator[specs.Effect]:
    if row.damage_max or row.ap_coefficient or row.sp_coefficient:
        bonus = {"attack_power": row.ap_coefficient, "spell_power": row.sp_coefficient}
        yield _damage(row.damage_min, row.damage_max, physical=not row.school, coefficients=bonus)
    if row.target == "ally" and (row.heal_max or row.heal_coefficient):
        yield _heal(row)
    if row.channel_s:
        yield from (_tick(row), _self_heal(row))
    if row.lockout_s is not None:
        yield specs.Effect(s.INTERRUPT, duration_s=row.lockout_s)
    if row.dispels:
        action = s.DISPEL_ANY if row.dispels == "any" else s.DISPEL_MOST_URGENT
        yield specs.Effect(action, "magic", ability=f"{name}.reward" if row.self_heal else "")


def _barred_by(row: Ability) -> tuple[str, ...]:
    if row.breaks_free:
        return ()
    return ("incapacitated", "silenced") if row.school else ("incapacitated",)


def _main_part(tables: Tables, unit: Unit, name: str, row: Ability) -> specs.Ability:
    hostile = _is_hostile(row)
    crit_factor = tables.rules.crit_damage_factor if hostile else tables.rules.crit_healing_factor
    effects = [*_direct_effects(name, row), *_aura_effects(tables, name, row)]
    crits = not row.channel_s and any(effect.action in (s.DAMAGE, s.HEAL) for effect in effects)
    return specs.Ability(
        effects=effects,
        hostile=hostile,
        is_tick=row.channel_s > 0,
        is_counted=row.next_swing_pct is None,
        school=row.school,
        barred_by=_barred_by(row),
        least_range=row.least_range_yd,
        range=row.range_yd,
        costs=[specs.Cost(unit.resource, row.cost)] if row.cost else [],
        cooldown_s=row.cooldown_s,
        cools_from_start=row.cools_from_start,
        gcd_s=row.gcd_s,
        cast_s=row.channel_s or row.cast_s,
        cast_factor="" if row.channel_s else "cast_time",
        channel_ticks=max(round(row.channel_s / row.tick_s), 1) if row.channel_s and row.tick_s else 0,
        yards_per_s=row.yards_per_s,
        area=s.AROUND_SELF if row.target in _AREAS else s.SINGLE,
        radius=row.range_yd,
        table=_crit_table(crit_factor) if crits else specs.Table(),
    )


def parts(tables: Tables, unit: Unit, name: str) -> dict[str, specs.Ability]:
    """An ability, and whatever is counted under it."""
    row = tables.abilities[name]
    found = {name: _main_part(tables, unit, name, row)}
    if row.tick_s and row.duration_s:
        found[f"{name}.tick"] = specs.Ability([_tick(row)], part_of=name, is_tick=True)
    if row.next_swing_pct is not None:
        found[f"{name}.swing"] = replace(swing(tables, unit, 1 + row.next_swing_pct / 100), part_of=name)
    if row.dispels and row.self_heal:
        found[f"{name}.reward"] = specs.Ability([_self_heal(row)], hostile=False, part_of=name, is_counted=False)
    if row.target == "either":
        found[healing_half(name)] = replace(
            found[name],
            effects=[_heal(row)],
            hostile=False,
            part_of=name,
            shares_cooldown=name,
            range=row.heal_range_yd,
            table=_crit_table(tables.rules.crit_healing_factor),
        )
    return found
