"""Conditions as text: `[not] WHO.QUANTITY[(ARGUMENT)] [COMPARISON NUMBER]`, joined by `or`.

WHO is `it` (whom the ability would be used on), `self`, `target`, `control_target`, `owner` or `pet`.
With no comparison the quantity must be above 0. Examples:

    not it.has(weakened_soul)
    it.health_pct < 70 or it.health_pct >= 100
    self.is(rooted|incapacitated)
"""

import functools
import math
import re
from typing import NamedTuple

import numpy as np

from ...kernels.skirmish import vocabulary as s
from ..inputs.errors import ScenarioError, shown, suggestion

WHO = {
    "it": s.SUBJECT,
    "self": s.SELF,
    "target": s.TARGET,
    "control_target": s.CONTROL_TARGET,
    "owner": s.OWNER,
    "pet": s.OWN_PET,
}

# The kernel's quantity, and what its argument names.
QUANTITIES = {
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

_NUMBER = r"[-+]?(?:\d{1,12}(?:\.\d*)?|\.\d+)(?:e-\d+)?"
_MEASURE = re.compile(r"(\w+)\.(\w+)(?:\(([^()]+)\))?")
_TEST = re.compile(rf"(not )?([^<>= ]+)(?: ?(<=|>=|==|<|>) ?({_NUMBER}))?")


class Measure(NamedTuple):
    who: int
    quantity: int
    kind: str  # What `argument` names.
    argument: str


class Test(NamedTuple):
    measure: Measure
    low: float
    high: float
    negated: bool
    bound: float  # The number as it was written.
    less: Measure | None = None  # Taken off the measure first.


def parse_measure(text: str) -> Measure:
    if not (found := _MEASURE.fullmatch(text)):
        raise ScenarioError("", f"{shown(text)} should be WHO.QUANTITY, as in target.health_pct.")
    who, name, argument = found.groups("")
    for word, choices in ((who, WHO), (name, QUANTITIES)):
        if word not in choices:
            raise ScenarioError("", f"{shown(text)} has the unknown word {shown(word)}; {suggestion(word, choices)}")
    quantity, kind = QUANTITIES[name]
    if bool(kind) != bool(argument) or (kind == "number" and not re.fullmatch(_NUMBER, argument)):
        raise ScenarioError("", f"{shown(text)} should be written {who}.{name}{f'({kind.upper()})' if kind else ''}.")
    return Measure(WHO[who], quantity, kind, argument)


def _test(text: str) -> Test:
    if not (found := _TEST.fullmatch(text)):
        raise ScenarioError("", f"{shown(text)} should be a condition, as in target.health_pct < 20.")
    negated, measure, comparison, number = found.groups("")
    return compared(parse_measure(measure), comparison, float(number or 0))._replace(negated=bool(negated))


@functools.lru_cache(maxsize=4096)
def compared(measure: Measure, comparison: str, number: float) -> Test:
    bound = float(np.float32(number))
    above, below = (float(np.nextafter(np.float32(bound), np.float32(side))) for side in (math.inf, -math.inf))
    spans = {"<": (-math.inf, below), "<=": (-math.inf, bound), "==": (bound, bound), ">=": (bound, math.inf)}
    low, high = spans.get(comparison.replace("!", "="), (above, math.inf))
    return Test(measure, low, high, comparison == "!=", bound)


@functools.lru_cache(maxsize=4096)
def parse_condition(text: str) -> tuple[Test, ...]:
    """The alternatives, of which one must hold."""
    return tuple(map(_test, " ".join(text.lower().split()).split(" or ")))


def parse_preference(text: str) -> tuple[int, Measure]:
    direction, _, measure = text.partition(" ")
    if direction not in ("lowest", "highest"):
        raise ScenarioError("", f"{shown(text)} should start with lowest or highest, as in lowest it.health_pct.")
    return 1 if direction == "highest" else -1, parse_measure(measure.strip())
