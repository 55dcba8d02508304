"""The quantities that a rotation's conditions may name. `target` is whoever the ability would be used on."""

from typing import get_args

from ..game.class_rows.words import Resource
from ..game.conditions import Takes, Vocabulary

_PLAIN = (
    *("time_s", "in_combat", "moving", "behind", "health_pct", "resource", "resource_pct"),
    *("combo_points", "blood_runes", "fallen_allies", "pet_active", "engaged_targets", "enabled"),
    *("tank_present", "threat_pct", "attackers", "melee_attackers", "boss_aggro"),
    *("strong_melee_hit_imminent", "target_health_pct", "target_casting", "target_durable"),
    *("target_attacks_other", "target_wants_control"),
)
_OF_NAMES = (
    *("has", "stacks", "remaining_s", "target_has", "target_stacks"),
    *("target_remaining_s", "cooldown_s", "hurt_by", "target_afflicted"),
    *("weapon", "target_type", "summoned"),
)
_OF_A_NUMBER = ("allies_below", "allies_at_most")

QUANTITIES = {
    **dict.fromkeys(_PLAIN, Takes.NOTHING),
    **dict.fromkeys(_OF_NAMES, Takes.NAMES),
    **dict.fromkeys(_OF_A_NUMBER, Takes.NUMBER),
}
VOCABULARY = Vocabulary(
    QUANTITIES,
    example="target_health_pct < 20 and not has(enrage)",
    # A character has one resource, which people call by its own name.
    likely_meant={name + unit: f"resource{unit}" for name in get_args(Resource) for unit in ("", "_pct")},
)
