"""Numbers and scenarios that a job has worked out, as a person would write them."""

from collections.abc import Mapping, Sequence
from typing import Any


def whole_if_possible(value: float) -> float:
    """A number as an int where it is one, since some keys take nothing else."""
    return int(value) if float(value).is_integer() else value


def tidied(value: Any, blanks: Sequence[Any] = (None, {})) -> Any:
    """A scenario, or a part of one, with 180 for 180.0, and without the keys whose value is among `blanks`."""
    if isinstance(value, Mapping):
        return {key: tidied(item, blanks) for key, item in value.items() if item not in blanks}
    if isinstance(value, list):
        return [tidied(item, blanks) for item in value]
    return whole_if_possible(value) if isinstance(value, float) else value
