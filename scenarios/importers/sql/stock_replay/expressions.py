"""Works out MySQL's numeric expressions. Decimals keep 0.07 * 1.1 exact and round halves up, as MySQL does."""

import decimal
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from sqlglot import exp

from ....inputs.errors import ScenarioError, shown

MOST_STEPS = 2_000_000  # Some seconds of work, and many times what rewriting both tables row by row takes.

Row = dict[str, Decimal]  # A column whose value is not known here is absent.


class NotUnderstood(Exception):
    """Says why a statement cannot be replayed."""


def _rounded(mode: str) -> Callable[..., Decimal]:
    return lambda value, digits=0: value.scaleb(int(digits)).to_integral_value(mode).scaleb(-int(digits))


round_half_up = _rounded(decimal.ROUND_HALF_UP)

_OPERATORS: dict[type, Callable[..., Any]] = {
    exp.Paren: operator.pos,
    exp.Neg: operator.neg,
    exp.Not: operator.not_,
    exp.Add: operator.add,
    exp.Sub: operator.sub,
    exp.Mul: operator.mul,
    exp.Div: operator.truediv,
    exp.IntDiv: operator.floordiv,
    exp.Mod: operator.mod,
    exp.Pow: operator.pow,
    exp.EQ: operator.eq,
    exp.NullSafeEQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
    exp.Between: lambda value, low, high: low <= value <= high,
    exp.In: lambda value, first, *others: value in (first, *others),
    exp.Abs: abs,
    exp.Least: min,
    exp.Greatest: max,
    exp.Round: round_half_up,
    exp.Floor: _rounded(decimal.ROUND_FLOOR),
    exp.Ceil: _rounded(decimal.ROUND_CEILING),
}
_OPERANDS = ("this", "expression", "low", "high", "decimals")


@dataclass
class Evaluator:
    """Works out expressions on rows, and counts its steps so that no patch takes endless time."""

    column: Callable[[str], str]  # Gives a column's usual name.
    variables: dict[str, Decimal] = field(default_factory=dict)
    incoming: Mapping[str, Decimal] = field(default_factory=dict)  # What VALUES(column) reads.
    steps: int = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise ScenarioError("", f"takes more than {MOST_STEPS:,} steps to replay; split it into smaller patches.")

    def value(self, node: Any, row: Mapping[str, Decimal]) -> Decimal:
        self.spend(1)
        try:
            result = Decimal(self._value(node, row))
        except (ArithmeticError, TypeError, ValueError) as error:
            if isinstance(error, ScenarioError):
                raise
            result = Decimal("NaN")
        if not result.is_finite() or result.adjusted() > 18:
            raise NotUnderstood(f"{quoted(node)} gives no usable number")
        return result

    def _value(self, node: Any, row: Mapping[str, Decimal]) -> Any:
        match node:
            case exp.Literal() | exp.Boolean():
                return node.this
            case exp.Column():
                return _known(row, self.column(node.name), "")
            case exp.Parameter():
                return _known(self.variables, node.name.lower(), "@")
            case exp.Alias():
                return self.value(node.this, row)
            case exp.Anonymous() if node.name.upper() == "VALUES" and node.expressions:
                return _known(self.incoming, self.column(node.expressions[0].name), "the new ")
            case exp.And():
                return bool(self.value(node.this, row) and self.value(node.expression, row))
            case exp.Or():
                return bool(self.value(node.this, row) or self.value(node.expression, row))
            case exp.If():
                return self.value(node.args.get("true" if self.value(node.this, row) else "false"), row)
            case exp.Case():
                return self.value(self._branch(node, row), row)
        if type(node) not in _OPERATORS or node.args.get("query"):
            raise NotUnderstood(f"{quoted(node)} is not supported; write the number itself")
        operands = [*filter(None, map(node.args.get, _OPERANDS)), *node.expressions]
        return _OPERATORS[type(node)](*(self.value(operand, row) for operand in operands))

    def _branch(self, case: exp.Case, row: Mapping[str, Decimal]) -> Any:
        for branch in case.args["ifs"]:
            test = self.value(branch.this, row)
            is_taken = (test == self.value(case.this, row)) if case.this else bool(test)
            if is_taken:
                return branch.args["true"]
        return case.args.get("default")


def _known(values: Mapping[str, Decimal], name: str, prefix: str) -> Decimal:
    if name not in values:
        raise NotUnderstood(f"the value of {prefix}{name} is not known here; write the number itself")
    return values[name]


def quoted(node: Any) -> str:
    return shown(node.sql("mysql")) if hasattr(node, "sql") else "NULL"
