"""Conditions, such as `target_health_pct < 20 and not has(enrage)`, parsed into clauses of plain tests."""

import ast
import functools
import itertools
import operator
import warnings
from collections.abc import Callable, Mapping
from typing import NamedTuple, get_args

from ..inputs.errors import ScenarioError, shown, suggestion
from ..inputs.fields import LARGEST
from .class_rows.words import Resource
from .class_rows.words import key as spelled

MOST_CLAUSES = 32

# Each quantity, and what it takes in brackets. `target` is whoever the ability would be used on.
QUANTITIES = {
    **dict.fromkeys(("time_s", "in_combat", "moving", "behind", "health_pct", "resource", "resource_pct"), ""),
    **dict.fromkeys(("combo_points", "blood_runes", "fallen_allies", "pet_active", "engaged_targets", "enabled"), ""),
    **dict.fromkeys(("tank_present", "threat_pct", "attackers", "melee_attackers", "boss_aggro"), ""),
    **dict.fromkeys(("strong_melee_hit_imminent", "target_health_pct", "target_casting", "target_durable"), ""),
    **dict.fromkeys(("target_attacks_other", "target_wants_control"), ""),
    **dict.fromkeys(("has", "stacks", "remaining_s", "target_has", "target_stacks"), "names"),
    **dict.fromkeys(("target_remaining_s", "cooldown_s", "hurt_by", "target_afflicted"), "names"),
    **dict.fromkeys(("weapon", "target_type", "summoned"), "names"),
    **dict.fromkeys(("allies_below", "allies_at_most"), "number"),
}
COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
# What people write for the one resource that a character has.
_RESOURCES = {name + unit: f"resource{unit}" for name in get_args(Resource) for unit in ("", "_pct")}
_SIGNS = dict(zip((ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq), COMPARISONS, strict=True))
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class Quantity(NamedTuple):
    name: str
    names: tuple[str, ...] = ()
    number: float = 0


Side = Quantity | float


class Test(NamedTuple):
    left: Side
    sign: str
    right: Side


Condition = tuple[tuple[Test, ...], ...]  # Holds if each clause has a test that does.
ALWAYS: Condition = ()
NEVER: Condition = ((),)


def _any(parts: list[Condition]) -> Condition:
    result = NEVER
    for part in parts:
        result = _bounded(tuple(tuple(dict.fromkeys(a + b)) for a, b in itertools.product(result, part)))
    return result


def _all(parts: list[Condition]) -> Condition:
    return _bounded(tuple(dict.fromkeys(clause for part in parts for clause in part)))


def _bounded(condition: Condition) -> Condition:
    if len(condition) > MOST_CLAUSES:
        raise ValueError("is too involved; split it over several entries.")
    return condition


@functools.lru_cache(maxsize=1024)
def _tree(text: str) -> ast.expr:
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's advice on style is not for this text.
            return ast.parse(" ".join(text.lower().split()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError("cannot be read; write it like `target_health_pct < 20 and not has(enrage)`.") from None


class Parser(NamedTuple):
    parameters: Mapping[str, float]
    named: Mapping[str, str]

    def condition(self, text: str, key: str) -> Condition:
        try:
            return self._condition(_tree(text), False) if text else ALWAYS
        except ValueError as error:
            raise ScenarioError(key, f"{shown(text)} {error}") from None

    def quantity(self, text: str, key: str) -> Side:
        try:
            return self._side(_tree(text))
        except ValueError as error:
            raise ScenarioError(key, f"{shown(text)} {error}") from None

    def _condition(self, node: ast.expr, negated: bool) -> Condition:
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self._condition(node.operand, not negated)
        if isinstance(node, ast.Name) and node.id in self.named:
            return self._condition(_tree(self.named[node.id]), negated)
        if isinstance(node, ast.BoolOp):
            join = _all if isinstance(node.op, ast.And) != negated else _any
            return join([self._condition(value, negated) for value in node.values])
        if isinstance(node, ast.Compare) and all(type(sign) in _SIGNS for sign in node.ops):
            sides = [self._side(side) for side in (node.left, *node.comparators)]
            tests = [Test(sides[i], _SIGNS[type(sign)], sides[i + 1]) for i, sign in enumerate(node.ops)]
        else:
            tests = [Test(self._side(node), ">", 0.0)]
        if negated:
            return (tuple(test._replace(sign=_OPPOSITES[test.sign]) for test in tests),)
        return tuple((test,) for test in tests)

    def _side(self, node: ast.expr) -> Side:
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float) and node.value <= LARGEST:
            return float(node.value)
        if isinstance(node, ast.Name) and node.id in self.parameters:
            return float(self.parameters[node.id])
        if isinstance(node, ast.Name) and node.id in self.named:
            return self._side(_tree(self.named[node.id]))
        head, arguments = (node.func, node.args) if isinstance(node, ast.Call) else (node, [])
        if not isinstance(head, ast.Name):
            raise ValueError("may hold only names, numbers, comparisons, and, or and not.")
        if head.id not in QUANTITIES:
            known = [*QUANTITIES, *self.named, *self.parameters]
            raise ValueError(f"has the unknown name {head.id}; {suggestion(_RESOURCES.get(head.id, head.id), known)}")
        return self._applied(head.id, arguments)

    def _applied(self, name: str, arguments: list[ast.expr]) -> Quantity:
        takes = QUANTITIES[name]
        if takes == "number" and len(arguments) == 1 and isinstance(number := self._side(arguments[0]), float):
            return Quantity(name, number=number)
        words = [getattr(word, "id", None) or getattr(word, "value", None) for word in arguments]
        if takes != "number" and bool(words) == bool(takes) and all(isinstance(word, str) for word in words):
            return Quantity(name, tuple(spelled(str(word)) for word in words))
        example = {"": name, "names": f"{name}(NAME)", "number": f"{name}(60)"}[takes]
        raise ValueError(f"should have {name} in the form {example}.")


def both(*texts: str) -> str:
    """The conjunction of those that are not empty."""
    parts = [text for text in dict.fromkeys(texts) if text]
    return " and ".join(f"({text})" if " or " in text.lower() and len(parts) > 1 else text for text in parts)


def folded_in(condition: Condition, settle: Callable[[Quantity], Side]) -> Condition:
    """The condition without the tests that `settle` decides before the fight."""
    clauses = []
    for clause in condition:
        tests = [Test(settled(a, settle), sign, settled(b, settle)) for a, sign, b in clause]
        verdicts = [
            COMPARISONS[sign](a, b) if isinstance(a, float) and isinstance(b, float) else None for a, sign, b in tests
        ]
        if True not in verdicts:
            clauses.append(tuple(test for test, verdict in zip(tests, verdicts, strict=True) if verdict is None))
    return NEVER if () in clauses else tuple(clauses)


def settled(side: Side, settle: Callable[[Quantity], Side]) -> Side:
    return settle(side) if isinstance(side, Quantity) else side
