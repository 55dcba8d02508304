"""Works out expressions exactly as MySQL does, or declines.

A value's type decides the arithmetic, as it does there: whole numbers and decimals are exact, and a FLOAT column, POW
or a number with an exponent makes a double.
"""

import decimal
import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from sqlglot import exp

from ...inputs.errors import shown
from .literals import NUMBER, Scalar, scalar
from .parsing import PLACEHOLDER
from .statements import NotUnderstood

MOST_STEPS = 5_000_000  # For one file: some seconds of work.

Number = int | Decimal | float
Reader = Callable[[exp.Column], Scalar]  # Gives a column's value in the row at hand.

_LARGEST = 2**62
_MOST_DIGITS = 26  # Decimal rounds at 28.
_DIVISION_PLACES = 4  # MySQL's div_precision_increment.
_ARITHMETIC = {exp.Add: operator.add, exp.Sub: operator.sub, exp.Mul: operator.mul}
_COMPARISONS = {
    exp.EQ: operator.eq,
    exp.NullSafeEQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
}


class Unsigned(int):
    """A whole number that MySQL may hold as unsigned. Arithmetic on it that goes below 0 is then an error."""


def no_row(column: exp.Column) -> Scalar:
    raise NotUnderstood(f"the value of {column.name} is not known here")


@dataclass
class Evaluator:
    """Works out expressions, and counts its steps so that no script takes endless time."""

    variables: dict[str, Scalar] = field(default_factory=dict)  # One that is absent is unknown.
    literals: Sequence[str] = ()  # Of the statement at hand.
    incoming: Mapping[str, Scalar] = field(default_factory=dict)  # What VALUES(column) reads.
    steps: int = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            raise NotUnderstood(f"the file takes more than {MOST_STEPS:,} steps to replay")

    def value(self, node: Any, read: Reader = no_row) -> Scalar:
        self.spend(1)
        try:
            return self._value(node, read)
        except (ArithmeticError, ValueError):
            raise NotUnderstood(f"{self.quoted(node)} gives no usable number") from None

    def number(self, node: Any, read: Reader) -> Number:
        return _as_number(self.value(node, read))

    def _candidates(self, nodes: Sequence[Any], read: Reader) -> list[Number]:
        """The values that a function chooses among. One text would make texts of them all."""
        values = [self.value(node, read) for node in nodes]
        if any(isinstance(value, str) for value in values):
            raise NotUnderstood("a choice among texts is not replayed")
        return list(map(_as_number, values))

    def quoted(self, node: Any) -> str:
        text = node.sql("mysql") if hasattr(node, "sql") else "NULL"
        return shown(re.sub(rf"@{PLACEHOLDER}(\d+)", lambda place: self.literals[int(place[1])], text))

    def _value(self, node: Any, read: Reader) -> Scalar:
        match node:
            case exp.Parameter() if node.name.startswith(PLACEHOLDER):
                return scalar(self.literals[int(node.name.removeprefix(PLACEHOLDER))])
            case exp.Parameter():
                return _known(self.variables, node.name.lower(), "@")
            case exp.Column():
                return read(node)
            case exp.Literal():
                return node.this if node.is_string else scalar(node.this)
            case exp.Null():
                return None
            case exp.Boolean():
                return int(node.this)
            case exp.Alias() | exp.Paren():
                return self.value(node.this, read)
            case exp.Anonymous() if node.name.upper() == "VALUES" and node.expressions:
                return _known(self.incoming, node.expressions[0].name.lower(), "the new ")
            case exp.If() | exp.Case():
                return self._chosen(node, read)
        if (truth := self._truth(node, read)) is not None:
            return int(truth)
        result = self._computed(node, read)
        if not -_LARGEST < result < _LARGEST or (isinstance(result, Decimal) and len(f"{result:f}") > _MOST_DIGITS):
            raise ArithmeticError
        return result

    def _truth(self, node: Any, read: Reader) -> bool | None:
        """The outcome of a condition. None if the node is no condition."""
        if compare := _COMPARISONS.get(type(node)):
            return _compared(compare, self.value(node.this, read), self.value(node.expression, read))
        match node:
            case exp.And() | exp.Or():  # MySQL may work out either side first, so both must be sound.
                sides = [self.number(side, read) for side in node.flatten(unnest=False)]
                return all(sides) if isinstance(node, exp.And) else any(sides)
            case exp.Not():
                return not self.number(node.this, read)
            case exp.Between():
                value, low, high = _alike(self._candidates([node.this, node.args["low"], node.args["high"]], read))
                return low <= value <= high
            case exp.In() if node.expressions:
                tested = self.value(node.this, read)
                return True in [_compared(operator.eq, tested, self.value(each, read)) for each in node.expressions]
        return None

    def _computed(self, node: Any, read: Reader) -> Number:
        def operands(*names: str) -> list[Number]:
            return [self.number(each, read) for each in (*filter(None, map(node.args.get, names)), *node.expressions)]

        if calculate := _ARITHMETIC.get(type(node)):
            pair = operands("this", "expression")
            return _signed_as(pair, calculate(*_alike(pair)))
        match node:
            case exp.Neg():
                return -operands("this")[0]
            case exp.Div():
                return _quotient(*_alike(operands("this", "expression")))
            case exp.IntDiv() | exp.Mod():
                return _whole_division(isinstance(node, exp.Mod), operands("this", "expression"))
            case exp.Pow():
                return math.pow(*operands("this", "expression"))
            case exp.Abs():
                return _signed_as(operands("this"), abs(operands("this")[0]))  # type: ignore[arg-type]
            case exp.Least() | exp.Greatest() if node.expressions:
                values = self._candidates([node.this, *node.expressions], read)
                return _signed_as(values, (min if isinstance(node, exp.Least) else max)(_alike(values)))
            case exp.Round() if not node.args.get("truncate"):
                return _rounded(*operands("this", "decimals"))
            case exp.Floor() | exp.Ceil() if not node.args.get("decimals"):
                (value,) = operands("this")
                whole = math.floor(value) if isinstance(node, exp.Floor) else math.ceil(value)
                return float(whole) if isinstance(value, float) else Unsigned(whole)
        raise NotUnderstood(f"{self.quoted(node)} is not replayed")

    def _chosen(self, node: Any, read: Reader) -> Number:
        """The value of an IF or a CASE. Its type is that of all its branches together."""
        is_case = isinstance(node, exp.Case)
        branches = node.args["ifs"] if is_case else [node]
        otherwise = node.args.get("default" if is_case else "false")
        values = self._candidates([*(branch.args["true"] for branch in branches), otherwise], read)
        tests = [self.value(branch.this, read) for branch in branches]
        if is_case and node.this:
            tests = [_compared(operator.eq, self.value(node.this, read), test) for test in tests]
        place = next((place for place, test in enumerate(tests) if _as_number(test)), -1)
        return _signed_as(values, _alike(values)[place])


def _known(values: Mapping[str, Scalar], name: str, prefix: str) -> Scalar:
    if name not in values:
        raise NotUnderstood(f"the value of {prefix}{name} is not known here")
    return values[name]


def _as_number(value: Scalar) -> Number:
    if isinstance(value, str) and re.fullmatch(f"-?{NUMBER}", value):
        return float(value)
    if value is None or isinstance(value, str):
        raise NotUnderstood(f"arithmetic on {'NULL' if value is None else shown(value)} is not replayed")
    return value


def _alike(numbers: Sequence[Number]) -> list[Any]:
    """The numbers in the type that MySQL works with them in."""
    for kind in (float, Decimal):
        if any(isinstance(number, kind) for number in numbers):
            return [kind(number) for number in numbers]
    return list(numbers)


def _signed_as(operands: Sequence[Number], result: Number) -> Number:
    if not isinstance(result, int) or not any(isinstance(operand, Unsigned) for operand in operands):
        return result
    if result < 0:
        raise NotUnderstood("unsigned arithmetic in it goes below 0, which MySQL may refuse as out of range")
    return Unsigned(result)


def _compared(compare: Callable[[Any, Any], bool], left: Scalar, right: Scalar) -> bool:
    if not (isinstance(left, str) and isinstance(right, str)):
        return compare(*_alike([_as_number(left), _as_number(right)]))
    is_plain = all(text.isascii() and text.isprintable() and not text.endswith(" ") for text in (left, right))
    if not is_plain or compare not in (operator.eq, operator.ne):
        raise NotUnderstood("how these texts compare depends on the collation")
    return compare(left.lower(), right.lower())


def _places(number: Number) -> int:
    return max(-int(number.as_tuple().exponent), 0) if isinstance(number, Decimal) else 0


def _quotient(dividend: Number, divisor: Number) -> Number:
    if isinstance(dividend, float):
        return dividend / float(divisor)
    quotient = Decimal(dividend) / Decimal(divisor)
    if _places(quotient) > _places(dividend) + _DIVISION_PLACES:
        raise NotUnderstood(f"{dividend} / {divisor} is not exact, and servers keep different numbers of its digits")
    return quotient


def _whole_division(is_remainder: bool, operands: list[Number]) -> Number:
    """DIV or MOD. Like Decimal's operators, they round toward zero."""
    if any(isinstance(operand, float) for operand in operands):
        raise NotUnderstood("DIV and MOD of a FLOAT are not replayed")
    dividend, divisor = map(Decimal, operands)
    result = dividend % divisor if is_remainder else dividend // divisor
    is_whole = not is_remainder or all(isinstance(operand, int) for operand in operands)
    return _signed_as(operands, int(result) if is_whole else result)


def _rounded(value: Number, digits: Number = 0) -> Number:
    if not isinstance(digits, int) or abs(digits) > 15:
        raise ArithmeticError
    if isinstance(value, float):
        scale = 10.0 ** abs(digits)
        return round(value * scale) / scale if digits >= 0 else round(value / scale) * scale
    result = Decimal(value).scaleb(digits).to_integral_value(decimal.ROUND_HALF_UP).scaleb(-digits)
    return _signed_as([value], int(result)) if isinstance(value, int) else result
