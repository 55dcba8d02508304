"""How level some rivals are at each point of a sweep, before and after a change."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .statistics import Values
from .text import key_words, value_text

LEVEL = "pet.level"

Point = Mapping[str, Any]  # The swept values that tell one point from the others, by key.


class Levelness(NamedTuple):
    """One side's figures, in percent."""

    gaps: Values  # By point and rival, the distance from the median or from a goal.
    worst: Values  # By point, the spread, or else the widest gap.


class BeforeAndAfter(NamedTuple):
    noun: str  # What a rival is, as in "family".
    rivals: list[str]
    points: list[Point]
    before: Levelness
    after: Levelness
    goal_pct: float | None
    measure: str = "Spread"  # What `worst` is called.
    centre: str = "the median"  # What the gaps are measured from.


def levelness(means: Values) -> Levelness:
    """The gaps from the median rival, and the spread: (highest - lowest) / median. `means` are by point and rival.

    A rival that is absent from a point is NaN there.
    """
    medians = np.ma.median(np.ma.masked_invalid(means), axis=1).filled(np.nan)
    gaps = gaps_pct(means, medians)
    return Levelness(gaps=gaps, worst=np.fmax.reduce(gaps, axis=1) - np.fmin.reduce(gaps, axis=1))


def gaps_pct(means: Values, centres: Values) -> Values:
    """Each mean's distance from its point's centre. Where the centre is 0, it is a share of the largest mean."""
    largest = np.fmax.reduce(np.abs(means), axis=1)
    scales = np.where(centres != 0, np.abs(centres), np.where(largest != 0, largest, 1))
    return np.asarray(100 * (means - centres[:, None]) / scales[:, None])


def rival_noun(key: str | None) -> str:
    """What the values of a swept key are called: those of `pet.family` are each a "family"."""
    return key.rstrip(".0123456789").rpartition(".")[2] if key else "scenario"


def point_text(point: Point) -> str:
    """A point in words, as in "level 20, raid gear"."""
    return ", ".join(_value_words(key, value) for key, value in _stated_once(point).items())


def point_values(point: Point) -> str:
    """A point where room is short, as in "20 raid"."""
    return " ".join(map(value_text, _stated_once(point).values()))


def _stated_once(point: Point) -> Point:
    """A point without its level, if its variant's name states that already."""
    names_level = LEVEL in point and _level_in_name(point).search(str(point.get("variant", "")))
    return {key: value for key, value in point.items() if not (key == LEVEL and names_level)}


def without(point: Point, key: str | None) -> Point:
    """A point but for one key. Without its level, the variant "60 raid" is "raid"."""
    rest = {name: value for name, value in point.items() if name != key}
    if key == LEVEL and "variant" in rest:
        rest["variant"] = _level_in_name(point).sub("", str(rest["variant"])).strip(" -_,/:")
    return rest


def _level_in_name(point: Point) -> re.Pattern[str]:
    return re.compile(rf"(\b(level|lvl|lv|l)[ _]?)?(?<!\d){re.escape(str(point[LEVEL]))}(?!\d)", re.IGNORECASE)


def _value_words(key: str, value: Any) -> str:
    text = value_text(value)
    wordings = {LEVEL: f"level {text}", "gear": f"{text} gear", "variant": text}
    return wordings.get(key, f"{key_words(key)} {text}")
