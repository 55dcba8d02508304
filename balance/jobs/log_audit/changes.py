"""A scenario with other values, and the keys that an audit tries them in."""

from collections.abc import Mapping
from typing import Any

from ...scenarios.pets.setup import Setup, resolve

MOST_POWER = 15_000  # Beyond any owner's in Wrath.

_TICK_COEFFICIENTS = ("tick_ap_coefficient", "tick_sp_coefficient")
_HIT_COEFFICIENTS = ("weapon_pct", "ap_coefficient", "sp_coefficient")


def changed(setup: Setup, overrides: Mapping[str, Any]) -> Setup:
    """The scenario with these dotted keys set."""
    return resolve(setup.document._replace(data=setup.scenario.document()), overrides)


def power_key(setup: Setup) -> str:
    """The key of the owner's stat that the pet scales with."""
    return f"owner.{setup.pet.family.owner_power}"


def coefficient(setup: Setup, attack: str, is_tick: bool = False) -> tuple[str, float] | None:
    """The key and the value of the number by which a special's hit or tick grows with power, if it has one."""
    spell = setup.pet.attacks[attack].spell
    field = next(
        (field for field in (_TICK_COEFFICIENTS if is_tick else _HIT_COEFFICIENTS) if getattr(spell, field)), None
    )
    if field is None or attack == "melee":
        return None
    return f"tuning.{attack}.{field}", getattr(spell, field)
