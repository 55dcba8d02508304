"""Swept values: what a piece of text stands for, and how a value appears in a column of results."""

import json
import math
from collections.abc import Sequence
from typing import Any

from ..inputs.fields import from_text
from ..inputs.names import snake


def last_part(key: str) -> str:
    return snake(key.rpartition(".")[2])


def canonical(key: str) -> str:
    """The form in which two spellings of a dotted key are equal."""
    return ".".join(map(snake, key.split(".")))


def takes_digits(key: str) -> bool:
    """Whether a key takes a talent calculator's string, which only looks like a number."""
    return last_part(key) == "talents"


def typed(key: str, value: Any) -> Any:
    """Numbers and flags that were written as text, or that come from NumPy, as plain ones."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if not isinstance(value, str):
        return value
    text = value.strip()
    return {"true": True, "false": False}.get(text.lower(), text if takes_digits(key) else from_text(text))


def column_type(values: Sequence[Any]) -> str:
    """The one Arrow type that holds all of a key's values. None is a value left as the scenario has it."""
    kinds = {type(value) for value in values if value is not None}
    if kinds == {bool}:
        return "bool"
    if not kinds or not kinds <= {int, float} or any(abs(value) > 2**53 for value in values if value is not None):
        return "string"
    return "int64" if kinds == {int} else "double"


def label(value: Any, kind: str) -> Any:
    """A swept value as it is stored in a column of this Arrow type."""
    if value is None or kind != "string":
        return value
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        value = ", ".join(value) or "none"
    text = value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)
    return text.encode(errors="replace").decode()


def tidy(values: Sequence[float]) -> list[Any]:
    """Computed values without their rounding errors, as whole numbers if they all are."""
    scale = max(map(abs, values))
    decimals = 12 - math.ceil(math.log10(scale)) if scale else 0
    rounded = [round(value, decimals) + 0.0 for value in values]  # Adding turns -0.0 into 0.0.
    return [int(value) for value in rounded] if all(value.is_integer() for value in rounded) else rounded
