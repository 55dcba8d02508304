"""What a talent, an aura or a raid buff does."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from ...inputs.fields import Amount, Flag, Number, Percent, Period, Seconds, Several, Table, Text, Word
from .words import Count, Dispelled, Key, Keys, Positive, key

Trigger = Literal[
    "cast",
    "hit",
    "crit",
    "tick",
    "miss",
    "dodged",
    "expire",
    "leave_stealth",
    "shield_consumed",
    "struck",
    "struck_crit",
    "avoid",
    "dodge",
    "block",
    "healed",
    "kill",
    "pet_hit",
    "pet_special_crit",
    "party_crit",
    "party_avoid",
]
# Effects that change the abilities named by `to`.
MODIFIERS = (
    *("damage_pct", "direct_damage_pct", "periodic_damage_pct", "bonus_damage", "healing_pct", "periodic_healing_pct"),
    *("crit_pct", "hit_pct", "crit_bonus_pct", "crit_damage_pct", "periodic_can_crit", "unavoidable", "threat_pct"),
    *("cost_pct", "cost_flat", "cast_time_pct", "cast_time_s", "cooldown_pct", "cooldown_s", "gcd_s"),
    *("proc_chance_pct", "proc_rate_pct", "enable"),
)
# Effects that change their bearer.
TRAITS = (
    *("stat_flat", "stat_pct", "stat_from_stat", "haste_pct", "swing_time_pct", "damage_taken_pct"),
    *("redirect_threat_pct", "stun", "mark"),
)
# Effects that change the rows named by `to`, before the fight.
EDITS = ("adjust", "duration_s", "duration_pct", "aura_amount_pct", "sp_coef", "sp_coef_pct", "ap_coef_pct")
# Effects that happen at a moment.
ACTIONS = (
    *("gain", "cast", "apply", "remove", "refresh", "add_stack", "reset_cooldown", "summon", "interrupt", "taunt"),
    *("drop_threat", "leap", "scatter", "dispel", "resurrect", "extra_attack_pct", "echo_pct", "thorns_pct"),
    *("dot_from_hit_pct", "dot_from_weapon_pct", "absorb_from_heal_pct", "copy_pct"),
)
EFFECTS = (*MODIFIERS, *TRAITS, *EDITS, *ACTIONS)


class Effect(Table):
    """One thing that a row does: `effect` is its kind, `value` its size, and `on` its trigger, if it has one."""

    effect: Word[Literal[EFFECTS]]  # type: ignore[valid-type]
    value: Number = 0
    to: Keys = ()  # Abilities, schools or tags. None named means all, or under `own` the ability itself.
    but: Keys = ()  # Left out of `to`, or of `of` for an action.
    stat: Key | None = None
    from_stat: Key | None = None
    spell: Key | None = None
    field: Text = ""
    kinds: Several[Word[Dispelled]] = ()
    adds: Flag = False  # Summed with others that add, before the rest multiply.
    per_stack: Flag = True
    other_target: Flag = False
    scope: Word[Literal["self", "target", "pet", "owner", "ally", "party", "enemy"]] | None = None
    group: Key | None = None  # Of effects that do not stack.
    when: Text = ""
    times: Text = ""
    on: Word[Trigger] | None = None
    of: Keys = ()
    name: Key | None = None  # Of the aura that a trigger applies, if not the row's; or another for a summon.
    chance_pct: Percent = 100
    per_combo_point: Flag = False
    ppm: Amount = 0
    icd_s: Seconds = 0
    duration_s: Seconds = 0
    period_s: Annotated[Period, Field(ge=0.1)] | None = None
    max_stacks: Positive = 1
    charges: Count = 0
    spent_by: Keys = ()
    spent_on: Word[Trigger] = "cast"


def _named_by_key(table: Any) -> Any:
    """`crit_pct` and `crit_pct_2` are both crit_pct effects, and a bare number is the value."""
    if not isinstance(table, Mapping):
        return table
    rows = {name: row if isinstance(row, Mapping) else {"value": row} for name, row in table.items()}
    return {name: {"effect": re.sub(r"_\d+$", "", key(str(name))), **row} for name, row in rows.items()}


Effects = Annotated[dict[Key, Effect], BeforeValidator(_named_by_key), Field(max_length=16)]
