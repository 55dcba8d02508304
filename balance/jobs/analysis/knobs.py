"""The knobs that `solve` turns: keys, each with a range and a precision."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...scenarios.game.catalog import Catalog
from ...scenarios.game.relative import GROUPS
from ...scenarios.game.tuning import locate_tuning
from ...scenarios.inputs.fields import validated
from ...scenarios.sweeps.schema import Range
from ...scenarios.sweeps.values import last_part
from ..tidying import whole_if_possible
from .keys import TUNING, Keys, current_value, full_keys
from .trials import Study

EACH_FAMILY = "{family}"
_OTHER_END = {"min": "max", "max": "min", "tick_min": "tick_max", "tick_max": "tick_min"}
_RANK_DIGITS = 5


class Ranks(NamedTuple):
    """What a spell's number is at each rank, before any knob moves."""

    own: float = 0  # At the rank that the pet has.
    values: Sequence[float] = ()
    other_end: Sequence[float] = ()  # The values of `max`, if the number is `min`, and so on.

    def in_proportion(self, value: float) -> list[float]:
        """Each rank's value, when that of the pet's own rank is `value`."""
        scaled = (value * each / self.own if self.own else value for each in self.values)
        return [
            value if each == self.own else float(f"{new:.{_RANK_DIGITS}g}")
            for each, new in zip(self.values, scaled, strict=True)
        ]


class Knob(NamedTuple):
    key: str
    low: float
    high: float
    start: float
    decimals: int
    family: str | None  # The only family that it touches, if it was written with EACH_FAMILY.
    ranks: Ranks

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


def other_end(key: str) -> str | None:
    """The key of a spell's `max` for that of its `min`, and so on."""
    row, _, end = key.rpartition(".")
    return f"{row}.{_OTHER_END[end]}" if end in _OTHER_END and key.startswith(TUNING) else None


def is_relative(key: str, span: Any) -> bool:
    """Whether a knob is a factor: its key takes only factors, or its range is written as `*0.5:*2`."""
    ends = span if isinstance(span, list | tuple) else [span]
    return last_part(key) in GROUPS or any(isinstance(end, str) and "*" in end for end in ends)


def rank_values(catalog: Catalog | None, key: str) -> list[float]:
    """A number at each rank, if the key is for all the ranks of a pet's spell."""
    if catalog is None or not key.startswith(TUNING):
        return []
    name, part, field = locate_tuning(catalog.spells, catalog.families, key.removeprefix(TUNING))
    if name not in catalog.spells.rows or part or field in GROUPS:
        return []
    return [spell.number(field) for spell in catalog.every_rank(name)]


def knob_settings(ranks: Mapping[str, Ranks], values: Mapping[str, float]) -> dict[str, float]:
    """The overrides for these values of knobs.

    A spell's other ranks keep their proportions, each under a key of its own, and a minimum stops at its maximum.
    """
    by_rank = {key: ranks[key].in_proportion(value) for key, value in values.items()}
    settings = {}
    for key, value in values.items():
        own = by_rank[key]
        limits = by_rank.get(other_end(key) or "", ranks[key].other_end)
        if limits and (key.endswith("min") or other_end(key) not in values):
            own = list(map(min if key.endswith("min") else max, own, limits))
        settings[key] = whole_if_possible(own[ranks[key].values.index(ranks[key].own)]) if own else value
        row, _, field = key.rpartition(".")
        others = ((rank, each) for rank, each in enumerate(own, 1) if each != settings[key])
        settings |= {f"{row}.rank_{rank}.{field}": whole_if_possible(each) for rank, each in others}
    return settings | {key: value for key, value in values.items() if not by_rank[key]}


def read_knobs(study: Study, keys: Keys, families: Sequence[str]) -> list[Knob]:
    """Checks the knobs that were asked for. A key with EACH_FAMILY in it gives one for each family."""
    knobs = []
    for key, span in full_keys(keys, study, "knobs").items():
        if EACH_FAMILY not in key:
            knobs.append(read_knob(study, key, span, family=None))
        elif families:
            knobs += [read_knob(study, key.replace(EACH_FAMILY, family), span, family) for family in families]
        else:
            raise study.error(key, "stands for one knob for each family; give --families too.")
    return knobs


def read_knob(study: Study, key: str, span: Any, family: str | None) -> Knob:
    current = current_value(study, key, family_settings(family))
    ranks = _read_ranks(study, key, current)

    def settings(value: float) -> dict[str, float]:
        return knob_settings({key: ranks}, {key: value})

    if span is None:
        study.model(settings(current or 0))  # Explains an unknown key.
        span = _usual_range(study, key, current, ranks)
    ends = validated(Range, span, key)
    low, high = ends.low, ends.high
    for end in (low, high):
        study.model(settings(end))
    whole = ends.whole or not study.accepts(settings(low + min(high - low, 1) / 2))
    return Knob(
        key=key,
        low=low,
        high=high,
        start=(low + high) / 2 if current is None else min(max(current, low), high),
        decimals=0 if whole else max(4 - math.floor(math.log10(high - low)), 0),
        family=family,
        ranks=ranks,
    )


def _read_ranks(study: Study, key: str, current: float | None) -> Ranks:
    setup = study.pet_setup({})
    if setup is None or current is None or not (values := rank_values(setup.catalog, key)):
        return Ranks()
    other = other_end(key)
    return Ranks(own=current, values=values, other_end=rank_values(setup.catalog, other) if other else ())


def _usual_range(study: Study, key: str, current: float | None, ranks: Ranks) -> tuple[float, float]:
    """The widest of a few ranges that the key allows."""
    if key.endswith("_pct"):
        lows = [-50, 0]
        usual_high = 100
    else:
        lows = [0, 1]
        usual_high = 1 if key.endswith("coefficient") else 0
    highs = sorted([usual_high, 5 * (current or 0)], reverse=True)
    low = next((end for end in lows if study.accepts(knob_settings({key: ranks}, {key: end}))), None)
    high = next((end for end in highs if study.accepts(knob_settings({key: ranks}, {key: end}))), None)
    if low is None or high is None or low >= high:
        raise study.error(key, f"needs a range; give it as {key}=LOW:HIGH.")
    return low, high
