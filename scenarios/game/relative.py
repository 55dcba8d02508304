"""Relative tuning: a value such as `"*1.1"`, which stands for each rank's own number, times this."""

import math
from collections.abc import Mapping
from typing import Any

from ..inputs.errors import ScenarioError, shown
from ..inputs.fields import from_text

# Keys that scale several numbers of a spell at once. They take only a factor, and act after all other tuning.
BASE_AMOUNTS = "base_amounts"
COEFFICIENTS = "coefficients"
GROUPS = (BASE_AMOUNTS, COEFFICIENTS)

# Before a factor, as in "table*1.1". In a patch, it multiplies the table's number, and not the scenario's own tuning.
TABLE = "table"

_AMOUNTS = ("min", "max", "tick_min", "tick_max", "per_level")
_COEFFICIENTS = ("ap_coefficient", "sp_coefficient", "tick_ap_coefficient", "tick_sp_coefficient")


def factor_of(value: Any, key: str) -> float | None:
    """The factor that a relative value states, or None for any other value. `key` is the tuning key to blame."""
    if not (is_of_table(value) or (isinstance(value, str) and value.strip().startswith("*"))):
        return None
    factor = from_text(value.partition("*")[2])
    if isinstance(factor, str) or factor < 0:
        raise ScenarioError(f"tuning.{key}", f'should be * and a factor from 0, as in "*1.1", not {shown(value)}.')
    return float(factor)


def is_of_table(value: Any) -> bool:
    """Whether a value is a factor such as "table*1.1"."""
    return isinstance(value, str) and "*" in value and value.partition("*")[0].strip().lower() == TABLE


def times(value: Any, factor: float, key: str) -> Any:
    """A value of `[tuning]`, which may itself be a factor, times a factor."""
    own_factor = factor_of(value, key)
    return scaled(value, factor, key) if own_factor is None else as_relative(own_factor * factor)


def as_relative(factor: float) -> str:
    """A factor as `[tuning]` takes it."""
    return f"*{factor:.10g}"


def scaled(own: Any, factor: float, key: str) -> Any:
    """A number, or each of a list by rank, times a factor."""
    if isinstance(own, list | tuple) and own:
        return [scaled(each, factor, key) for each in own]
    own = from_text(own)
    if not _is_number(own):
        raise ScenarioError(f"tuning.{key}", "has no number of its own to multiply; give it a value.")
    product = float(f"{own * factor:.12g}")  # So that 100 times 1.1 is 110, and no hair above it.
    if not math.isfinite(product):
        raise ScenarioError(f"tuning.{key}", f"cannot multiply {shown(own)}; give it a smaller value.")
    return int(product) if product.is_integer() else product


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def in_group(group: str, field: str) -> bool:
    """Whether a group's key scales this field of a spell. A buff's base amounts are its flat effects."""
    if group == COEFFICIENTS:
        return field in _COEFFICIENTS
    return field in _AMOUNTS or field.endswith("_flat")


def with_group_scaled(fields: Mapping[str, Any], group: str, factor: float, key: str) -> dict[str, Any]:
    """One rank's fields, with those of a group scaled. Base amounts that were whole stay so, as Spell.dbc's must."""
    result = dict(fields)
    for field, written in fields.items():
        own = from_text(written)
        if in_group(group, field) and _is_number(own):
            result[field] = scaled(own, factor, key)
            if group == BASE_AMOUNTS and field != "per_level" and float(own).is_integer():
                result[field] = math.floor(result[field] + 0.5)
    return result
