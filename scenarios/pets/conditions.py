"""Conditions on the timeline kernel: the readers of a row's and a list's keys, and the one compiler behind them.

The kernel tests stats, in any combination. Beside them, each line of a priority list has one earliest time, one
least time left, and one range of its resource. Any other test of time becomes a stat, and any other of resource is
refused.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...kernels import vocabulary as v
from ..game.catalog import Catalog
from ..game.conditions import (
    COMPARISONS,
    Clause,
    Condition,
    Parser,
    Quantity,
    Side,
    Takes,
    Test,
    Vocabulary,
    execute_threshold_pct,
    folded_in,
)
from ..game.pet_rows import Spell
from ..game.schema import Priority
from ..game.stat_chain import ONE, ZERO, Stat, all_of, any_of, lacks, reaches
from ..inputs.errors import ScenarioError, shown
from ..inputs.fields import to_ms
from ..inputs.names import folded, title
from ..inputs.notes import Kind, Notes
from .aura_slots import AuraSlots
from .phases import Phases

# What can be up without being a spell, beside execute phases such as `below_25`.
STATES = ("low_health", "dead", "travelling", "in_charge_range")
States = Mapping[str, Callable[[], Stat]]  # Each adds what it needs to the plan when it is first called.
# For a spell's name, a time in milliseconds and the key to blame: 1 while more than that is left of its cooldown.
Cooldowns = Callable[[str, int, str], Stat]
RESOURCE_QUANTITIES = ("resource", "resource_pct")

_STATES_BY_SPELLING = {folded(name): name for name in STATES}
# An aura has one place, on the pet and its hunter or on the target, so `has` and `target_has` find the same one.
_UP = ("has", "target_has")
_STACKS = ("stacks", "target_stacks")
_TIMES = ("time_s", "time_left_s")
_COOLDOWN = "cooldown_s"
_PARSER = Parser(
    Vocabulary(
        quantities=dict.fromkeys((*_UP, *_STACKS, _COOLDOWN), Takes.NAMES)
        | dict.fromkeys((*_TIMES, *RESOURCE_QUANTITIES, "target_health_pct", "engaged_targets"), Takes.NOTHING),
        example="has(bloodlust) and resource_pct >= 30",
        likely_meant={
            "mana": "resource",
            "mana_pct": "resource_pct",
            "focus": "resource",
            "targets": "engaged_targets",
        },
    )
)
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Requirement(NamedTuple):
    """A condition, with the scenario key to blame for it."""

    key: str
    condition: Condition
    is_text: bool = False  # Whether it was written as a `when`.


def _one_test(key: str, quantity: Quantity, sign: str, number: float) -> Requirement:
    return Requirement(key, ((Test(quantity, sign, number),),))


def _up_and_down(up: str | None, up_key: str, down: str | None, down_key: str) -> list[Requirement]:
    requirements = []
    if up:
        requirements.append(_one_test(up_key, Quantity("has", (up,)), ">", 0.0))
    if down:
        requirements.append(_one_test(down_key, Quantity("has", (down,)), "<=", 0.0))
    return requirements


def row_requirements(spell: Spell) -> list[Requirement]:
    """Reads a row's `needs` and `unless`."""
    return _up_and_down(spell.needs, f"{spell.name}.needs", spell.unless, f"{spell.name}.unless")


def line_requirements(line: Priority, list_key: str, number: int, targets: int) -> list[Requirement]:
    """Reads the conditions of one line of a priority list. Tests of the number of targets are settled here."""
    key = f"{list_key}.{number}"
    requirements = _up_and_down(line.if_up, f"{list_key}.if_up", line.unless_up, f"{list_key}.unless_up")
    for name, least in (
        ("time_s", line.after_s),
        ("time_left_s", line.time_left_above_s),
        ("resource_pct", line.mana_above_pct),
    ):
        if least:
            requirements.append(_one_test(key, Quantity(name), ">=", least))
    if line.mana_below_pct is not None:
        requirements.append(_one_test(key, Quantity("resource_pct"), "<", line.mana_below_pct))
    if line.targets_at_least > 1:
        requirements.append(_one_test(key, Quantity("engaged_targets"), ">=", float(line.targets_at_least)))
    if line.when:
        requirements.append(Requirement(f"{key}.when", _PARSER.condition(line.when, f"{key}.when"), is_text=True))

    def settle(quantity: Quantity) -> Side:
        return float(targets) if quantity.name == "engaged_targets" else quantity

    return [each._replace(condition=folded_in(each.condition, settle)) for each in requirements]


def quantities_in(requirements: Iterable[Requirement]) -> Iterator[Quantity]:
    """All that these conditions measure."""
    for requirement in requirements:
        for clause in requirement.condition:
            yield from (side for test in clause for side in (test.left, test.right) if isinstance(side, Quantity))


def cooldown_tests(requirements: Iterable[Requirement]) -> Iterator[tuple[str, int, str]]:
    """The arguments with which compiling these conditions will call its `Cooldowns`."""
    for requirement in requirements:
        for clause in requirement.condition:
            for test in clause:
                comparison = _comparison(test, requirement.key)
                if comparison.quantity.name == _COOLDOWN:
                    yield comparison.quantity.names[0], comparison.cooldown_bound_ms, requirement.key


@dataclass
class Gate:
    """When a line of a priority list is wanted, in the terms of the kernel's `Usage`."""

    needs: list[Stat] = field(default_factory=list)
    first_ms: int = 0
    time_left_ms: int = 0
    reserve: float = 0
    ceiling: float = math.inf


class _Comparison(NamedTuple):
    quantity: Quantity
    sign: str
    number: float

    @property
    def cooldown_bound_ms(self) -> int:
        """The time above which a cooldown is on the high side of this comparison."""
        return to_ms(self.number) - (1 if self.sign in (">=", "<") else 0)

    @property
    def fits_gate(self) -> bool:
        """Whether a `Gate` has a field for it."""
        name = self.quantity.name
        return name in RESOURCE_QUANTITIES or (name in _TIMES and self.sign in (">=", ">"))


class ConditionCompiler:
    """Compiles conditions for one unit, and counts the auras that they name as relied on.

    Parameters
    ----------
    catalog : Catalog
    notes : Notes
    places : sequence of AuraSlots
        Where an aura is looked for, in order. One that is in none of them is never up.
    states : mapping
        Those of `STATES` that this unit can see.
    phases : Phases
    """

    def __init__(
        self, catalog: Catalog, notes: Notes, places: Sequence[AuraSlots], states: States, phases: Phases
    ) -> None:
        self._catalog = catalog
        self._notes = notes
        self._places = places
        self._states = states
        self._phases = phases

    def compile_row(self, spell: Spell) -> Stat:
        """A stat that is 1 while what a row needs is up and what bars it is not."""
        if not (spell.needs or spell.unless):
            return ONE
        requirements = row_requirements(spell)
        return all_of(*(self._clause(clause, each) for each in requirements for clause in each.condition))

    def compile_line(
        self, requirements: Sequence[Requirement], resource_cap: float, cooldowns: Cooldowns | None = None
    ) -> Gate:
        """The gate for a line of a priority list. Raises ScenarioError for what the kernel cannot test."""
        gate = Gate()
        for requirement in requirements:
            if Quantity("time_left_s") in quantities_in([requirement]):
                self._phases.note_time_left(requirement.key)
            for clause in requirement.condition:
                comparisons = [_comparison(test, requirement.key) for test in clause]
                if len(comparisons) == 1 and comparisons[0].fits_gate:
                    _narrow(gate, comparisons[0], resource_cap, requirement.key)
                else:
                    gate.needs.append(self._clause(clause, requirement, cooldowns))
        return gate

    def _clause(self, clause: Clause, requirement: Requirement, cooldowns: Cooldowns | None = None) -> Stat:
        return any_of(*(self._test(_comparison(test, requirement.key), requirement, cooldowns) for test in clause))

    def _test(self, comparison: _Comparison, requirement: Requirement, cooldowns: Cooldowns | None) -> Stat:
        quantity, sign, number = comparison
        if quantity.name == _COOLDOWN:
            return _compared_cooldown(comparison, requirement.key, cooldowns)
        if quantity.name in _UP:
            is_up = any_of(*(self._is_up(self._name(written, requirement)) for written in quantity.names))
            return _compared_flag(is_up, sign, number)
        if quantity.name in _STACKS:
            if len(quantity.names) > 1:
                raise ScenarioError(requirement.key, f"{quantity.name} takes one aura here; test each by itself.")
            return _compared_count(self._stacks(self._name(quantity.names[0], requirement)), sign, number)
        if quantity.name in RESOURCE_QUANTITIES:
            problem = f"a pet scenario cannot test {quantity.name} on one side of an `or`"
            raise ScenarioError(requirement.key, f"{problem}; join it to the rest with `and`.")
        if sign in ("==", "!="):
            raise _cannot_test_equality(comparison, requirement.key)
        return self._phase(comparison)

    def _phase(self, comparison: _Comparison) -> Stat:
        """A test of the target's health, or of time."""
        quantity, sign, number = comparison
        wants_below = sign in ("<", "<=")
        # Times are whole milliseconds, so `<= 5` is `< 5.001`, and `> 5` is `>= 5.001`.
        bound_ms = to_ms(number) + (1 if sign in ("<=", ">") else 0)
        if quantity.name == "time_s":
            has_reached = self._phases.from_time(bound_ms)
            return lacks(has_reached) if wants_below else has_reached
        is_time_left = quantity.name == "time_left_s"
        is_below = self._phases.less_left_than(bound_ms) if is_time_left else self._phases.below(number)
        return is_below if wants_below else lacks(is_below)

    def _name(self, written: str, requirement: Requirement) -> str:
        """The state or the row that a condition names."""
        if execute_threshold_pct(folded(written)):
            return folded(written)
        if state := _STATES_BY_SPELLING.get(folded(written)):
            return state
        name = self._catalog.spells.names.get(folded(written))
        if name is None:
            problem = (
                f"{shown(written)} is not an aura, nor one of below_1 to below_99, {', '.join(STATES)}; correct it."
            )
            raise ScenarioError(requirement.key, problem)
        if requirement.is_text and self._place_of(name) is None:
            self._notes.add(Kind.ADVICE, f"{requirement.key} tests {title(name)}, which is never up in this scenario.")
        return name

    def _place_of(self, name: str) -> AuraSlots | None:
        return next((place for place in self._places if name in place.worn), None)

    def _is_up(self, name: str) -> Stat:
        if health_pct := execute_threshold_pct(name):
            return self._phases.below(health_pct)
        if name in self._states:
            return self._states[name]()
        place = self._place_of(name)
        if place is None:
            return ZERO
        place.relied_on.add(name)
        return reaches(place.worn[name].stacks, 1)

    def _stacks(self, name: str) -> Stat:
        is_up = self._is_up(name)
        place = self._place_of(name)
        if place is None:
            return is_up
        row, stacks = place.worn[name]
        # The aura of a hunter's DoT counts the ticks that are left, which a player would not call stacks.
        return is_up if isinstance(row, Spell) and row.is_hunters_dot else stacks


def _comparison(test: Test, key: str) -> _Comparison:
    """A test with its quantity on the left."""
    if isinstance(test.left, Quantity) and not isinstance(test.right, Quantity):
        return _Comparison(test.left, test.sign, test.right)
    if isinstance(test.right, Quantity) and not isinstance(test.left, Quantity):
        return _Comparison(test.right, _MIRRORED[test.sign], test.left)
    names = " with ".join(side.name for side in (test.left, test.right) if isinstance(side, Quantity))
    raise ScenarioError(key, f"a pet scenario cannot compare {names}; compare each with a number.")


def _compared_cooldown(comparison: _Comparison, key: str, cooldowns: Cooldowns | None) -> Stat:
    """A comparison of the time that a cooldown has left."""
    if cooldowns is None or len(comparison.quantity.names) > 1:
        raise ScenarioError(key, f"{_COOLDOWN} takes one spell here, and only in the hunter's list.")
    if comparison.sign in ("==", "!="):
        raise _cannot_test_equality(comparison, key)
    bound_ms = comparison.cooldown_bound_ms
    is_above = cooldowns(comparison.quantity.names[0], bound_ms, key) if bound_ms >= 0 else ONE
    return is_above if comparison.sign in (">", ">=") else lacks(is_above)


def _compared_flag(flag: Stat, sign: str, number: float) -> Stat:
    """A comparison of something that is either 0 or 1."""
    holds = COMPARISONS[sign]
    if holds(1, number):
        return ONE if holds(0, number) else flag
    return lacks(flag) if holds(0, number) else ZERO


def _compared_count(count: Stat, sign: str, number: float) -> Stat:
    """A comparison of a whole number."""
    above = math.floor(number) + 1
    if sign in (">=", ">"):
        return reaches(count, number if sign == ">=" else above)
    if sign in ("<", "<="):
        return lacks(count, number if sign == "<" else above)
    is_equal = all_of(reaches(count, number), lacks(count, above))
    return is_equal if sign == "==" else lacks(is_equal)


def _cannot_test_equality(comparison: _Comparison, key: str) -> ScenarioError:
    quantity, sign, number = comparison
    return ScenarioError(key, f"a pet scenario cannot test {quantity.name} {sign} {number:g}; use <, <=, > or >=.")


def _narrow(gate: Gate, comparison: _Comparison, resource_cap: float, key: str) -> None:
    """Adds a test of time or resource to a gate."""
    name, sign, number = comparison.quantity.name, comparison.sign, comparison.number
    if sign in ("==", "!="):
        raise _cannot_test_equality(comparison, key)
    if name in _TIMES:
        least_ms = to_ms(number) + (1 if sign == ">" else 0)
        if name == "time_s":
            gate.first_ms = max(gate.first_ms, min(least_ms, v.NEVER_MS))
        else:
            gate.time_left_ms = max(gate.time_left_ms, min(least_ms, v.NEVER_MS))
        return
    amount = number / 100 * resource_cap if name == "resource_pct" else number
    if sign in (">", "<="):  # The kernel tests only >= and <, so the bound moves up by the least that it can tell.
        amount = amount + max(amount, 1) * v.ROUNDING_GUARD
    if sign in (">=", ">"):
        gate.reserve = max(gate.reserve, amount)
    else:
        gate.ceiling = min(gate.ceiling, amount)
