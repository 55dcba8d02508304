"""The knobs that `solve` turns: keys, each with a range and a precision."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...scenarios.inputs.fields import validated
from ...scenarios.sweeps.schema import Range
from .keys import Keys, current_value, full_keys, whole_if_possible
from .trials import Study

EACH_FAMILY = "{family}"


class Knob(NamedTuple):
    key: str
    low: float
    high: float
    start: float
    decimals: int
    family: str | None  # The only family that it touches, if it was written with EACH_FAMILY.

    def at(self, share: float) -> float:
        """The rounded value that lies this share of the way from `low` to `high`."""
        value = round(self.low + float(share) * (self.high - self.low), self.decimals)
        return whole_if_possible(min(max(value, self.low), self.high))

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    @property
    def finest_share(self) -> float:
        """The least change that survives rounding, as a share of the range."""
        return 10.0**-self.decimals / (self.high - self.low)


def family_settings(family: str | None) -> dict[str, str]:
    """The overrides that choose a family. None stands for the scenario's own."""
    return {"pet.family": family} if family else {}


def read_knobs(study: Study, keys: Keys, families: Sequence[str]) -> list[Knob]:
    """Checks the knobs that were asked for. A key with EACH_FAMILY in it gives one for each family."""
    knobs = []
    for key, span in full_keys(keys, study, "knobs").items():
        if EACH_FAMILY not in key:
            knobs.append(_knob(study, key, span, family=None))
        elif families:
            knobs += [_knob(study, key.replace(EACH_FAMILY, family), span, family) for family in families]
        else:
            raise study.error(key, "is a knob for each family; name the families too.")
    return knobs


def _knob(study: Study, key: str, span: Any, family: str | None) -> Knob:
    current = current_value(study, key, family_settings(family))
    if span is None:
        study.model({key: current or 0})  # Explains an unknown key.
        span = _usual_range(study, key, current)
    ends = validated(Range, span, key)
    low, high = ends.low, ends.high
    for end in (low, high):
        study.model({key: end})
    whole = ends.whole or not study.accepts({key: low + min(high - low, 1) / 2})
    return Knob(
        key=key,
        low=low,
        high=high,
        start=(low + high) / 2 if current is None else min(max(current, low), high),
        decimals=0 if whole else max(4 - math.floor(math.log10(high - low)), 0),
        family=family,
    )


def _usual_range(study: Study, key: str, current: float | None) -> tuple[float, float]:
    """The widest of a few ranges that the key allows."""
    if key.endswith("_pct"):
        lows = [-50, 0]
        usual_high = 100
    else:
        lows = [0, 1]
        usual_high = 1 if key.endswith("coefficient") else 0
    highs = sorted([usual_high, 5 * (current or 0)], reverse=True)
    low = next((end for end in lows if study.accepts({key: end})), None)
    high = next((end for end in highs if study.accepts({key: end})), None)
    if low is None or high is None or low >= high:
        raise study.error(key, f"needs a range; give it as {key}=LOW:HIGH.")
    return low, high
