"""The condition language: text such as `target_health_pct < 20 and not has(enrage)`, parsed into clauses of tests.

The parser knows the grammar alone. Each compiler hands it a `Vocabulary` of the quantities that it can measure.
"""

import ast
import functools
import itertools
import operator
import re
import threading
import warnings
from collections.abc import Callable, Mapping
from enum import Enum
from types import MappingProxyType
from typing import NamedTuple

from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import LARGEST
from .class_rows.words import key as spelled

MOST_CLAUSES = 32

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_WARNINGS_LOCK = threading.Lock()  # Two threads inside `catch_warnings` at once can leave its filter in force.


class Takes(Enum):
    """What a quantity takes in brackets. Each value is an example, for errors."""

    NOTHING = ""
    NAMES = "(NAME)"
    NUMBER = "(60)"


class Vocabulary(NamedTuple):
    """The quantities that one compiler can measure."""

    quantities: Mapping[str, Takes]
    example: str  # A condition to show to someone whose own cannot be read.
    likely_meant: Mapping[str, str] = MappingProxyType({})  # By a wrong name that people write, the one to suggest.
    # Whether a quantity can have no value, as an absent unit's health has none. Every comparison with it then fails,
    # so `not a < b` differs from `a >= b`, and the parser keeps the `not`.
    may_have_no_value: bool = False


class Quantity(NamedTuple):
    """Something to measure, with what it was given in brackets."""

    name: str
    names: tuple[str, ...] = ()
    number: float = 0


Side = Quantity | float


class Test(NamedTuple):
    """One comparison. A quantity that is written alone is tested for being above 0."""

    left: Side
    sign: str
    right: Side
    negated: bool = False  # Only under a vocabulary whose quantities may have no value.


Clause = tuple[Test, ...]  # Holds if any of its tests does.
Condition = tuple[Clause, ...]  # Holds if all of its clauses do.
ALWAYS: Condition = ()
NEVER: Condition = ((),)


class _Unreadable(Exception):
    """What is wrong with a text, in words that follow a quotation of it."""


def _any_of(parts: list[Condition]) -> Condition:
    """The condition that holds if any of these does."""
    result = NEVER
    for part in parts:
        pairs = itertools.product(result, part)
        result = _bounded(tuple(tuple(dict.fromkeys(first + second)) for first, second in pairs))
    return result


def _all_of(parts: list[Condition]) -> Condition:
    """The condition that holds if all of these do."""
    return _bounded(tuple(dict.fromkeys(clause for part in parts for clause in part)))


def _bounded(condition: Condition) -> Condition:
    if len(condition) > MOST_CLAUSES:
        raise _Unreadable("is too complex; split it over several entries.")
    return condition


@functools.lru_cache(maxsize=1024)
def _tree(text: str, example: str) -> ast.expr:
    try:
        with _WARNINGS_LOCK, warnings.catch_warnings(action="ignore"):  # Python's advice on style is not for this text.
            return ast.parse(" ".join(text.lower().split()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise _Unreadable(f"cannot be read; write it like `{example}`.") from None


class Parser(NamedTuple):
    """Reads conditions in one vocabulary. Its errors blame the scenario key that they are given."""

    vocabulary: Vocabulary
    parameters: Mapping[str, float] = MappingProxyType({})  # Names that stand for numbers.
    named: Mapping[str, str] = MappingProxyType({})  # Names that stand for the text of a condition or a quantity.

    def condition(self, text: str, key: str) -> Condition:
        """The clauses of a condition. An empty text always holds."""
        try:
            return self._condition(self._tree(text), negated=False) if text else ALWAYS
        except _Unreadable as error:
            raise ScenarioError(key, f"{shown(text)} {error}") from None

    def quantity(self, text: str, key: str) -> Side:
        """A lone quantity or number, such as `stacks(sunder_armor)`."""
        try:
            return self._side(self._tree(text))
        except _Unreadable as error:
            raise ScenarioError(key, f"{shown(text)} {error}") from None

    def _tree(self, text: str) -> ast.expr:
        return _tree(text, self.vocabulary.example)

    def _condition(self, node: ast.expr, negated: bool) -> Condition:
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self._condition(node.operand, not negated)
        if isinstance(node, ast.Name) and node.id in self.named:
            return self._condition(self._tree(self.named[node.id]), negated)
        if isinstance(node, ast.BoolOp):
            join = _all_of if isinstance(node.op, ast.And) != negated else _any_of  # By De Morgan's laws.
            return join([self._condition(value, negated) for value in node.values])
        tests = self._tests(node)
        if negated:
            return (tuple(map(self._negation, tests)),)
        return tuple((test,) for test in tests)

    def _tests(self, node: ast.expr) -> list[Test]:
        """The tests that must all hold: two for `20 < health_pct < 80`."""
        if isinstance(node, ast.Compare) and all(type(sign) in _SIGNS for sign in node.ops):
            sides = [self._side(side) for side in (node.left, *node.comparators)]
            return [Test(sides[at], _SIGNS[type(sign)], sides[at + 1]) for at, sign in enumerate(node.ops)]
        return [Test(self._side(node), ">", 0.0)]

    def _negation(self, test: Test) -> Test:
        if self.vocabulary.may_have_no_value:
            return test._replace(negated=True)
        return test._replace(sign=_OPPOSITES[test.sign])

    def _side(self, node: ast.expr) -> Side:
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float) and node.value <= LARGEST:
            return float(node.value)
        if isinstance(node, ast.Name):
            if node.id in self.parameters:
                return float(self.parameters[node.id])
            if node.id in self.named:
                return self._side(self._tree(self.named[node.id]))
            return self._quantity(node.id, [])
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            return self._quantity(node.func.id, node.args)
        raise _Unreadable("may hold only names, numbers, comparisons, and, or and not.")

    def _quantity(self, name: str, arguments: list[ast.expr]) -> Quantity:
        takes = self.vocabulary.quantities.get(name)
        if takes is None:
            known = [*self.vocabulary.quantities, *self.named, *self.parameters]
            cure = suggestion(self.vocabulary.likely_meant.get(name, name), known)
            raise _Unreadable(f"has the unknown name {name}; {cure}")
        if takes is Takes.NOTHING and not arguments:
            return Quantity(name)
        if takes is Takes.NUMBER and len(arguments) == 1 and isinstance(number := self._side(arguments[0]), float):
            return Quantity(name, number=number)
        words = [word for word in map(_word, arguments) if word is not None]
        if takes is Takes.NAMES and words and len(words) == len(arguments):
            return Quantity(name, tuple(map(spelled, words)))
        raise _Unreadable(f"should have {name} in the form {name}{takes.value}.")


def _word(node: ast.expr) -> str | None:
    """The name in brackets, whether it is written bare or in quotes."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return None


def execute_threshold_pct(state: str) -> float | None:
    """The target's health that a state such as `below_25` names, or None for any other word."""
    match = re.fullmatch(r"below[ _]?([1-9]\d?)", state)
    return float(match[1]) if match else None


def both(*texts: str) -> str:
    """The text of a condition that holds if all of these do. Empty texts are left out."""
    parts = [text for text in dict.fromkeys(texts) if text]
    return " and ".join(f"({text})" if " or " in text.lower() and len(parts) > 1 else text for text in parts)


def folded_in(condition: Condition, settle: Callable[[Quantity], Side]) -> Condition:
    """The condition without the tests that are decided before the fight.

    `settle` gives the number for a quantity that is known by then, and a quantity for any other.
    """
    clauses = []
    for clause in condition:
        tests = [
            Test(settled(test.left, settle), test.sign, settled(test.right, settle), test.negated) for test in clause
        ]
        verdicts = [_verdict(test) for test in tests]
        if True not in verdicts:
            clauses.append(tuple(test for test, verdict in zip(tests, verdicts, strict=True) if verdict is None))
    return NEVER if () in clauses else tuple(clauses)


def _verdict(test: Test) -> bool | None:
    """Whether a test of two numbers holds. None if it has a quantity to measure."""
    if isinstance(test.left, float) and isinstance(test.right, float):
        return COMPARISONS[test.sign](test.left, test.right) != test.negated
    return None


def settled(side: Side, settle: Callable[[Quantity], Side]) -> Side:
    """One side of a test, as `settle` gives it."""
    return settle(side) if isinstance(side, Quantity) else side
