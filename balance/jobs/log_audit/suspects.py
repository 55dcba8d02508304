"""The settings that could explain a figure that is off, with the likeliest first."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from ...reports.log_audit.data import Check
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.pets.setup import Setup
from ..tidying import whole_if_possible
from .changes import MOST_POWER, changed, coefficient, power_key
from .figures import Key

SEARCH_EFFORT = 0.04  # Of a log audit's simulation, for a step in the search for a number.

_MOST_ARMOR = 50_000
_MOST_SEARCHED = 3  # Figures that a number is sought for.
_SWING_STEPS = 3

Checks = dict[Key, Check]


class Change(NamedTuple):
    """One setting that the scenario might have wrong."""

    key: str
    value: str | float
    about: str


class _Number(NamedTuple):
    """A number that the scenario might have wrong, and where to look for it."""

    key: str
    least: float
    most: float
    about: str


def suspects(setup: Setup, off: Checks, check: Callable[[Setup], Checks]) -> Iterator[Change]:
    """The changes to try: what the player may have wrong, then the server's rules, then the server's numbers.

    `check` gives another scenario's checks, and need only be rough.
    """
    search = _Search(setup, off, check)
    yield from search.numbers(_players_numbers)
    if setup.pet.family.has_happiness:
        for mood in ("happy", "content", "unhappy"):
            yield Change(key="pet.happiness", value=mood, about="The pet's mood")
    yield from rule_changes(setup)
    yield from search.numbers(_coefficients)
    yield from search.swing_time()


def rule_changes(setup: Setup) -> Iterator[Change]:
    """Single switches come first, as the simpler explanation."""
    catalog = setup.catalog
    rule_sets = sorted(catalog.game.rule_sets)
    for switch, row in catalog.game.table("rules").items():
        for rule_set in rule_sets:
            if rule_set != catalog.switches[switch]:
                yield Change(key=f"switches.{switch}", value=rule_set, about=row["about"])
    other_side = "front" if setup.scenario.pet.position == "behind" else "behind"
    yield Change(key="pet.position", value=other_side, about="A target parries and blocks only from the front")
    for rule_set in rule_sets:
        if rule_set != setup.scenario.rules:
            yield Change(key="rules", value=rule_set, about="Every switch at once")


class _Search:
    """Finds the value of a number at which the model comes nearest to a figure that is off."""

    def __init__(self, setup: Setup, off: Checks, check: Callable[[Setup], Checks]) -> None:
        self._setup = setup
        self._off = off
        self._checks_at = cache(lambda number, value: check(changed(setup, {number: value})))

    def numbers(self, behind: Callable[[Key, Setup], Iterator[_Number]]) -> Iterator[Change]:
        sought = set()
        for key in list(self._off)[:_MOST_SEARCHED]:
            for number in behind(key, self._setup):
                if number.key in sought:
                    continue
                sought.add(number.key)
                with suppress(ScenarioError, KeyError):  # A value may give a pet that lacks the figure.
                    if (value := self._nearest(number, key)) is not None:
                        yield Change(key=number.key, value=whole_if_possible(value), about=number.about)

    def _nearest(self, number: _Number, key: Key) -> float | None:
        """None if the number does not move the figure."""
        from scipy.optimize import brentq

        def gap(value: float) -> float:
            check = self._checks_at(number.key, value)[key]
            return check["model"] - check["log"]

        if gap(number.least) == gap(number.most):
            return None
        if gap(number.least) * gap(number.most) > 0:
            # No value gives the figure itself, but chance may cover the rest of the way from the nearer end.
            return float(min(number.least, number.most, key=lambda end: abs(gap(end))))
        precision = (number.most - number.least) / 1000
        value = brentq(gap, number.least, number.most, xtol=precision, disp=False)
        return round(float(value), -math.floor(math.log10(5 * precision)))

    def swing_time(self) -> Iterator[Change]:
        """The interval is in proportion to the swing time, but for the server's updates, so a few steps find it."""
        key = Key("melee", "swing_interval")
        if key not in self._off:
            return
        check = self._off[key]
        swing_s = self._setup.scenario.pet.swing_s or self._setup.pet.family.swing_s
        with suppress(ScenarioError, KeyError):
            for _ in range(_SWING_STEPS):
                swing_s = round(swing_s * check["log"] / check["model"], 2)
                check = self._checks_at("pet.swing_s", swing_s)[key]
                if check["verdict"] != "off":
                    break
            yield Change(
                key="pet.swing_s", value=whole_if_possible(swing_s), about="The pet's swing time, before haste"
            )


def _players_numbers(key: Key, setup: Setup) -> Iterator[_Number]:
    if key.unit == "damage":
        yield _Number(power_key(setup), 0, MOST_POWER, "The owner's power")
        yield _Number("target.armor", 0, _MOST_ARMOR, "The target's armor, before debuffs")
    elif key.figure in ("miss_share", "dodge_share"):
        yield _Number("owner.hit_pct", 0, 20, "The pet takes its hit and expertise from its owner's hit")
    elif key.figure == "crit_share":
        yield _Number("pet.crit_pct", 0, 100, "The pet's chance to crit, with talents and buffs")


def _coefficients(key: Key, setup: Setup) -> Iterator[_Number]:
    if key.unit == "damage" and (found := coefficient(setup, key.attack, is_tick="tick" in key.figure)):
        yield _Number(found[0], 0, 10 * found[1], "What it gains from the pet's power")
