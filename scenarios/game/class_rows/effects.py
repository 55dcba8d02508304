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
# Each kind of effect has its explanation for the manual. These change the abilities named by `to`.
MODIFIERS = {
    "damage_pct": "Raises their damage by this percentage.",
    "direct_damage_pct": "Raises the damage of their direct hits by this percentage.",
    "periodic_damage_pct": "Raises the damage of their ticks by this percentage.",
    "bonus_damage": "Adds this much damage to their hits.",
    "healing_pct": "Raises their healing and shields by this percentage.",
    "periodic_healing_pct": "Raises the healing of their ticks, and their shields, by this percentage.",
    "crit_pct": "Adds to their chance to crit.",
    "hit_pct": "Adds to their chance to hit.",
    "crit_bonus_pct": "Raises the extra damage of their crits by this percentage: 100 turns 150% into 200%.",
    "crit_damage_pct": "Raises the whole damage of their crits by this percentage.",
    "periodic_can_crit": "Lets their ticks crit.",
    "unavoidable": "They cannot be dodged, parried or blocked.",
    "threat_pct": "Changes their threat by this percentage.",
    "cost_pct": "Changes their cost by this percentage.",
    "cost_flat": "Adds this to their cost. A negative number lowers it.",
    "cast_time_pct": "Changes their cast time by this percentage.",
    "cast_time_s": "Adds this many seconds to their cast time.",
    "cooldown_pct": "Changes their cooldown by this percentage.",
    "cooldown_s": "Adds this many seconds to their cooldown.",
    "gcd_s": "Adds this many seconds to their global cooldown.",
    "proc_chance_pct": "Adds percentage points to the chance that a `cast` effect triggers them.",
    "proc_rate_pct": "Raises the chance that a `cast` effect triggers them by this percentage of itself.",
    "enable": "Makes the condition `enabled` true for them while its buff is up, as a dodge does for Overpower.",
}
# These change whoever has them.
TRAITS = {
    "stat_flat": "Adds this much to `stat`.",
    "stat_pct": "Raises `stat` by this percentage.",
    "stat_from_stat": "Adds this percentage of `from_stat` to `stat`.",
    "haste_pct": "Haste, for those of `melee`, `ranged` and `spell` that `to` names, or else for all three.",
    "swing_time_pct": "Lengthens the time between melee swings by this percentage, as Thunder Clap does.",
    "damage_taken_pct": "Changes damage taken by this percentage, from the schools in `to` or else from all.",
    "redirect_threat_pct": "Gives this percentage of the threat caused to the tank, as Misdirection does.",
    "stun": "Stuns whoever has the aura.",
    "mark": "Changes nothing. It only leaves an aura that conditions can test.",
}
# These change the rows named by `to`, before the fight.
EDITS = {
    "adjust": "Adds this to their key that `field` names.",
    "duration_s": "Adds this many seconds to their aura, or to their DoT as more ticks.",
    "duration_pct": "Lengthens their aura or their DoT by this percentage.",
    "aura_amount_pct": "Raises every effect of their aura, and the resource that they give, by this percentage.",
    "sp_coef": "Adds this to their spell power coefficient.",
    "sp_coef_pct": "Raises their spell power coefficients by this percentage.",
    "ap_coef_pct": "Raises their attack power coefficients by this percentage.",
}
# These happen at a moment.
ACTIONS = {
    "gain": "Gives this much of the resource in `stat`.",
    "cast": "Casts `spell`, free and at once.",
    "apply": "Applies the aura of `spell`, without casting it.",
    "remove": "Removes the auras of the abilities in `to`.",
    "refresh": "Refreshes the auras or DoTs of the abilities in `to`, if they are up.",
    "add_stack": "Adds a stack to the auras of the abilities in `to`.",
    "reset_cooldown": "Resets the cooldowns of the abilities in `to`.",
    "summon": "Summons `spell`, which is a pet family or one of the class's `guardians`.",
    "interrupt": "Interrupts the target's cast, and locks that school for `duration_s`.",
    "taunt": "Taunts the target.",
    "drop_threat": "Removes this percentage of the character's threat.",
    "leap": "The character leaps this many yards, as with Disengage.",
    "scatter": "Makes the target wander for `duration_s`.",
    "dispel": "Removes this many debuffs of the given `kinds`, from 1 to 4.",
    "resurrect": "Brings a dead ally back with this much health.",
    "extra_attack_pct": "Makes an extra attack for this percentage of weapon damage, of the school in `to`.",
    "echo_pct": "Deals this percentage of the triggering hit again.",
    "thorns_pct": "Deals this percentage of block value as damage, as Damage Shield does.",
    "dot_from_hit_pct": "Deals this percentage of the triggering hit over `duration_s`, as Ignite does.",
    "dot_from_weapon_pct": "Deals this percentage of weapon damage over `duration_s`, as Deep Wounds does.",
    "absorb_from_heal_pct": "Shields the target for this percentage of the triggering heal, as Divine Aegis does.",
    "copy_pct": "Repeats the character's attacks at this percentage of their damage, as Dancing Rune Weapon does.",
}
EFFECTS = (*MODIFIERS, *TRAITS, *EDITS, *ACTIONS)


class Effect(Table):
    """One thing that a row does: `effect` is its kind, `value` its size, and `on` its trigger, if it has one."""

    # What it does, and to what.
    effect: Word[Literal[EFFECTS]]  # type: ignore[valid-type]
    """The kind of effect. By default that is its key, so `crit_pct` and `crit_pct_2` are both `crit_pct`."""
    value: Number = 0
    """Its size. An effect that is written as a bare number has only this."""
    to: Keys = ()
    """The abilities that it applies to, by name, school or tag. By default that is all, or under `own` the ability
    itself."""
    but: Keys = ()
    """Abilities that are left out of `to`. For `cast` and `gain`, they are left out of `of`."""
    stat: Key | None = None
    """The stat or the resource that it changes."""
    from_stat: Key | None = None
    """For `stat_from_stat`: the stat of which it takes a percentage."""
    spell: Key | None = None
    """For `cast` and `apply`, the ability. For `summon`, the pet family or guardian."""
    field: Text = ""
    """For `adjust`: the key of the ability that it changes, such as `max_targets`."""
    kinds: Several[Word[Dispelled]] = ()
    """For `dispel`: the kinds of debuff that it removes. By default it removes magic."""
    adds: Flag = False
    """Its percentage is summed with others that have `adds`, before the rest multiply."""
    per_stack: Flag = True
    """Its value counts once for each stack of its aura."""
    other_target: Flag = False
    """For `echo_pct`: the extra hit goes to a second enemy."""
    scope: Word[Literal["self", "target", "pet", "owner", "ally", "party", "enemy"]] | None = None
    """Whom it applies to, if not the character: `party` makes a party buff, and `enemy` a debuff that helps
    everyone."""
    group: Key | None = None
    """Effects in the same group do not stack, and the raid buff of that name takes their place."""
    when: Text = ""
    """It holds or procs only while this condition does."""
    times: Text = ""
    """A quantity that multiplies its value, such as `combo_points` or `diseases`."""

    # Procs.
    on: Word[Trigger] | None = None
    """Makes it a proc, and says what triggers it."""
    of: Keys = ()
    """The abilities that can trigger it, by name, school or tag. By default any can."""
    name: Key | None = None
    """The name of the buff that it procs, if not the talent's or the ability's. For `summon`, another name for the
    summon."""
    chance_pct: Percent = 100
    """The chance that it procs."""
    per_combo_point: Flag = False
    """The chance is multiplied by the combo points that are spent."""
    ppm: Amount = 0
    """Procs per minute, in place of `chance_pct`."""
    icd_s: Seconds = 0
    """Its internal cooldown: the least time between two procs."""
    duration_s: Seconds = 0
    """How long its buff, DoT, lockout or summon lasts. With 0 a buff lasts all fight."""
    period_s: Annotated[Period, Field(ge=0.1)] | None = None
    """For `gain`, repeats it at this interval. For a DoT, it is the time between ticks."""
    max_stacks: Positive = 1
    """The most stacks that its buff can have."""
    charges: Count = 0
    """How many uses its buff lasts for. With 0 it has no charges."""
    spent_by: Keys = ()
    """The abilities that use a charge, by name or tag. By default they are those that its buff changes."""
    spent_on: Word[Trigger] = "cast"
    """What those abilities must do to use a charge."""


def _named_by_key(table: Any) -> Any:
    """`crit_pct` and `crit_pct_2` are both crit_pct effects, and a bare number is the value."""
    if not isinstance(table, Mapping):
        return table
    rows = {name: row if isinstance(row, Mapping) else {"value": row} for name, row in table.items()}
    return {name: {"effect": re.sub(r"_\d+$", "", key(str(name))), **row} for name, row in rows.items()}


Effects = Annotated[dict[Key, Effect], BeforeValidator(_named_by_key), Field(max_length=16)]
