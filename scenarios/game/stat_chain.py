"""Stats as labelled chains of arithmetic. One chain is both what the kernel computes and what `explain` prints."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from ...kernels import vocabulary as v


@dataclass(slots=True)
class Line:
    """One step of a stat: an operation with `amount` times the value of `source`."""

    operation: int
    source: "Stat"
    amount: float
    label: str
    origin: str = ""


class Effect(NamedTuple):
    """An amount for each unit of `source`, which is usually an aura's stacks."""

    source: "Stat"
    amount: float
    label: str
    origin: str = ""


def rounded_down(x: float) -> float:
    """The floor of a number, as the kernel takes it: 104.999999 counts as 105."""
    return math.floor(x * (1 + v.ROUNDING_GUARD)) + 0.0 if abs(x) < math.inf else x


def apply(value: float, operation: int, amount: float, source: float) -> float:
    """A value after one line of a chain. The kernel does the same in 32 bits."""
    if operation == v.ADD:
        return value + amount * source
    if operation == v.SCALE:
        return value * (1 + amount * source)
    if operation == v.MULTIPLY:
        return value * amount * source
    if operation == v.FLOOR:
        return rounded_down(value)
    if operation == v.HASTEN:
        return value / (1 + amount * source)
    if operation == v.AT_LEAST:
        return max(value, amount * source)
    if operation == v.AT_MOST:
        return min(value, amount * source)
    return value + (source >= amount)


class Stat:
    """`base`, put through each line in turn. `value` is the result at the pull, before any timed aura.

    The methods that add a line change the chain in place, and return it. `label` and `origin` are what `explain`
    prints for the base or the line: what it is, and where its number comes from.
    """

    __slots__ = ("base", "follows", "is_atom", "is_up", "label", "lines", "origin", "value", "varies")

    def __init__(self, base: float, label: str = "", origin: str = "", *, varies: bool = False) -> None:
        self.base = self.value = base
        self.label = label
        self.origin = origin
        self.varies = varies  # Whether it can change during the fight.
        self.lines: list[Line] = []
        self.is_atom = False  # A ledger gives its value, and not its lines.
        self.is_up: Stat | None = None  # Of an aura's stacks: 1 while there is any. It changes less often.
        self.follows: Stat | None = None  # Of a variable that catches up with another stat.

    def then(self, operation: int, source: "Stat", amount: float = 1, label: str = "", origin: str = "") -> Self:
        """Adds a line with any of the kernel's operations."""
        self.lines.append(Line(operation, source, amount, label or source.label, origin))
        self.value = apply(self.value, operation, amount, source.value)
        self.varies |= source.varies
        return self

    def plus(self, source: "Stat", amount: float = 1, label: str = "", origin: str = "") -> Self:
        """Adds `amount * source`."""
        return self.then(v.ADD, source, amount, label, origin) if amount else self

    def times(self, source: "Stat", amount: float = 1, label: str = "", origin: str = "") -> Self:
        """Multiplies by `amount * source`."""
        return self.then(v.MULTIPLY, source, amount, label, origin)

    def at_least(self, bound: float) -> Self:
        return self.then(v.AT_LEAST, ONE, bound, "lower bound") if self.varies or self.value < bound else self

    def not_negative(self) -> Self:
        """Bounds the stat at 0. Unlike `at_least`, this costs the kernel nothing unless something can lower it."""
        return self.at_least(0) if self.value < 0 or self._can_fall() else self

    def _can_fall(self) -> bool:
        if self.follows:
            return self.follows._can_fall()
        return any(line.source.varies and (line.amount < 0 or line.source._can_fall()) for line in self.lines)

    @property
    def steady_part(self) -> float:
        """Of a stat that is never negative, an amount that it has all fight: 0 if anything can lower it."""
        return max(self.value, 0) if self._only_rises() else 0

    def _only_rises(self) -> bool:
        if self.follows:
            return self.follows._only_rises()
        if self.varies and not self.lines:  # An aura that is up at the pull may be dispelled.
            return self.value == 0
        return all(line.amount > 0 and line.source._only_rises() for line in self.lines if line.source.varies)

    def at_most(self, bound: float) -> Self:
        return self.then(v.AT_MOST, ONE, bound, "upper bound") if self.varies or self.value > bound else self

    def floored(self, whole: bool = True) -> Self:
        return self.then(v.FLOOR, ONE, 1, "rounded down") if whole else self

    def plus_each(self, effects: Iterable[Effect], unit: float = 1) -> Self:
        """Adds each effect's amount, times `unit`."""
        for source, amount, label, origin in effects:
            self.then(v.ADD, source, amount * unit, label, origin)
        return self

    def scaled_by(self, percentages: Iterable[Effect]) -> Self:
        """Applies percentage effects, which multiply each other."""
        for source, amount, label, origin in percentages:
            self.then(v.SCALE, source, amount / 100, label, origin)
        return self

    def at(self, variables: Mapping["Stat", float]) -> float:
        """The value once these variables have been set, and everything has caught up with them."""
        if not self.varies or self in variables:
            return variables.get(self, self.value)
        if self.follows:
            return self.follows.at(variables)
        value = self.base
        for line in self.lines:
            value = apply(value, line.operation, line.amount, line.source.at(variables))
        return value


ZERO = Stat(0)
ONE = Stat(1)


def reaches(stat: Stat, threshold: float) -> Stat:
    """1 while the stat is at or above the threshold, else 0."""
    if stat.is_up and threshold == 1:
        return stat.is_up
    if stat.varies:
        return Stat(0).then(v.STEP, stat, threshold)
    return ONE if stat.value >= threshold else ZERO


def lacks(stat: Stat, threshold: float = 1) -> Stat:
    """1 while the stat is below the threshold, else 0."""
    if stat.varies:
        return Stat(1).plus(reaches(stat, threshold), -1)
    return ZERO if stat.value >= threshold else ONE


def for_each_point(effects: Iterable[Effect], stat: Stat) -> list[Effect]:
    """Effects whose amounts are for each point of a stat, as flat amounts that follow it."""
    if stat.varies:
        return [effect._replace(source=all_of(effect.source, stat)) for effect in effects]
    return [effect._replace(amount=effect.amount * stat.value) for effect in effects]


def all_of(*conditions: Stat) -> Stat:
    """A stat that is above 0 while each of these is."""
    factors = [condition for condition in conditions if condition is not ONE]
    if len(factors) <= 1:
        return factors[0] if factors else ONE
    result = Stat(1)
    for factor in factors:
        result.times(factor)
    return result


def any_of(*conditions: Stat) -> Stat:
    """A stat that is above 0 while any of these is. None of them may be negative."""
    if len(conditions) == 1:
        return conditions[0]
    result = Stat(0)
    for condition in conditions:
        result.plus(condition)
    return result
