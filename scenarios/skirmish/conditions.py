"""Conditions in the skirmish kernel's terms, and a vocabulary that names them directly.

The language is that of `game/conditions.py`. A quantity is WHO_WHAT, where WHO is `it` (whom the ability would be used
on), `self`, `target`, `control_target`, `owner` or `pet`. Examples:

    not it_has(weakened_soul)
    it_health_pct < 70 or it_health_pct >= 100
    self_is(rooted, incapacitated)
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from ...kernels.skirmish import vocabulary as s
from ..game import conditions as language
from ..game.conditions import Parser, Quantity, Side, Takes, Vocabulary
from ..inputs.errors import ScenarioError, shown

WHO = {
    "it": s.SUBJECT,
    "self": s.SELF,
    "target": s.TARGET,
    "control_target": s.CONTROL_TARGET,
    "owner": s.OWNER,
    "pet": s.OWN_PET,
}

# The kernel's quantity, and what its argument names.
_WHAT = {
    "exists": (s.EXISTS, ""),
    "is": (s.HAS_FLAG, "flags"),
    "health_pct": (s.HEALTH_PCT, ""),
    "has": (s.STACKS, "aura"),
    "distance": (s.DISTANCE, ""),
    "is_target": (s.IS_TARGET, ""),
    "team_health_pct": (s.TEAM_HEALTH_PCT, ""),
    "urgency": (s.URGENCY, "flags"),
    "has_own_kind": (s.HAS_OWN_FLAG, "flags"),
    "has_own": (s.OWN_STACKS, "aura"),
    "remaining_s": (s.OWN_REMAINING_S, "aura"),
    "resource": (s.RESOURCE, "pool"),
    "resource_pct": (s.RESOURCE_PCT, "pool"),
    "stat": (s.STAT, "stat"),
    "cooldown_s": (s.COOLDOWN_S, "ability"),
    "time_s": (s.TIME_S, ""),
    "allies_under": (s.ALLIES_UNDER, "number"),
    "enemies_within": (s.ENEMIES_WITHIN, "number"),
    "attacks_me": (s.ATTACKS_ASKER, ""),
    "threat_pct": (s.THREAT_PCT, ""),
    "lot": (s.LOT, ""),
}


class Measure(NamedTuple):
    """A quantity of one unit."""

    who: int
    quantity: int
    kind: str  # What `argument` names: "aura", "flags", "pool", "stat", "ability", "number" or "".
    argument: str


class Test(NamedTuple):
    """Holds if the measure is from `low` to `high`. A unit that is absent or dead has no measure."""

    measure: Measure
    low: float
    high: float
    negated: bool
    bound: float  # The number as it was written.
    less: Measure | None = None  # Taken off the measure first.


class Preference(NamedTuple):
    """How a line chooses among the units that fit it."""

    direction: int  # 1 for the highest, and -1 for the lowest.
    measure: Measure


Clause = tuple[Test, ...]  # Holds if any of its tests does.
Parameters = tuple[tuple[str, float], ...]  # Names that stand for numbers, as pairs so that a cache can key on them.

_MEASURES = {
    f"{who}_{what}": Measure(WHO[who], quantity, kind, argument="")
    for who in WHO
    for what, (quantity, kind) in _WHAT.items()
}
_TAKES = {"": Takes.NOTHING, "number": Takes.NUMBER}
_VOCABULARY = Vocabulary(
    {name: _TAKES.get(measure.kind, Takes.NAMES) for name, measure in _MEASURES.items()},
    example="target_health_pct < 20",
    may_have_no_value=True,
)


@functools.lru_cache(maxsize=4096)
def compared(measure: Measure, sign: str, number: float) -> Test:
    """The test that a measure stands in this relation to a number. The kernel compares in single precision."""
    bound = np.float32(number)
    exactly = float(bound)
    just_below = float(np.nextafter(bound, np.float32(-math.inf)))
    just_above = float(np.nextafter(bound, np.float32(math.inf)))
    low, high = {
        "<": (-math.inf, just_below),
        "<=": (-math.inf, exactly),
        "==": (exactly, exactly),
        "!=": (exactly, exactly),
        ">=": (exactly, math.inf),
        ">": (just_above, math.inf),
    }[sign]
    return Test(measure, low, high, negated=sign == "!=", bound=exactly)


def _measure(side: Side, text: str) -> Measure:
    if not isinstance(side, Quantity):
        raise ScenarioError("", f"{shown(text)} should start with a quantity, as in {_VOCABULARY.example}.")
    measure = _MEASURES[side.name]
    if measure.kind == "number":
        return measure._replace(argument=str(side.number))
    if len(side.names) > 1 and measure.kind != "flags":
        raise ScenarioError("", f"{shown(text)} should give {side.name} one {measure.kind}.")
    return measure._replace(argument="|".join(side.names))


def _test(written: language.Test, text: str) -> Test:
    measure = _measure(written.left, text)
    if isinstance(written.right, Quantity):
        test = compared(measure, written.sign, 0)._replace(less=_measure(written.right, text))
    else:
        test = compared(measure, written.sign, written.right)
    return test._replace(negated=test.negated != written.negated)


@functools.lru_cache(maxsize=4096)
def parse_condition(text: str, parameters: Parameters = ()) -> tuple[Clause, ...]:
    """The clauses of a condition, which must all hold."""
    condition = Parser(_VOCABULARY, dict(parameters)).condition(text, key="")
    return tuple(tuple(_test(test, text) for test in clause) for clause in condition)


def parse_measure(text: str) -> Measure:
    """A lone quantity, such as `self_resource(rage)`."""
    return _measure(Parser(_VOCABULARY).quantity(text, key=""), text)


@functools.lru_cache(maxsize=256)
def parse_preference(text: str) -> Preference:
    """A preference such as `lowest it_health_pct`."""
    direction, _, quantity = text.partition(" ")
    if direction not in ("lowest", "highest"):
        raise ScenarioError("", f"{shown(text)} should start with lowest or highest, as in lowest it_health_pct.")
    return Preference(1 if direction == "highest" else -1, parse_measure(quantity))
