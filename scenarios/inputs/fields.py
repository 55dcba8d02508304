"""Field types and validation shared by every table that a user can write."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from .errors import ScenarioError, shown, suggestion
from .names import snake

LONGEST_S = 14_400  # Four hours. Times stay exact as 32-bit floats up to 2**24 ms.
LARGEST = 1e7  # Of any stat or amount, so that no product of them overflows.

_NUMBER = re.compile(r"[-+]?(\d{1,15}(\.\d*)?|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value.strip() if isinstance(value, str) else value


def _name(value: Any) -> Any:
    """A spell id works wherever a name does."""
    return str(value) if isinstance(value, int) and not isinstance(value, bool) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float | Mapping) else value


def word(value: Any) -> Any:
    return snake(value) if isinstance(value, str) else value


Item = TypeVar("Item")
Number = Annotated[float, BeforeValidator(_number), Field(ge=-LARGEST, le=LARGEST)]
Whole = Annotated[int, BeforeValidator(_number)]
Amount = Annotated[Number, Field(ge=0)]
Health = Annotated[float, BeforeValidator(_number), Field(ge=1, le=1e12)]  # A boss may have more than LARGEST.
Percent = Annotated[Number, Field(ge=0, le=100)]
Coefficient = Annotated[Number, Field(ge=0, le=1000)]
Fraction = Annotated[Number, Field(ge=0, le=1)]
Seconds = Annotated[Number, Field(ge=0, le=LONGEST_S)]
Period = Annotated[Number, Field(ge=0.001, le=LONGEST_S)]
Level = Annotated[Whole, Field(ge=1, le=80)]
HIGHEST_LEVEL = 99
ServerLevel = Annotated[Whole, Field(ge=1, le=HIGHEST_LEVEL)]  # Above 80, it needs a server that has the level.
Flag = Annotated[bool, BeforeValidator(word)]
Name = Annotated[str, BeforeValidator(_name), Field(min_length=1, max_length=100)]
Text = Annotated[str, BeforeValidator(_name), Field(max_length=2000)]
Word = Annotated[Item, BeforeValidator(word)]
Several = Annotated[tuple[Item, ...], BeforeValidator(_listed)]


def from_text(value: Any) -> Any:
    """A number that was written as text, as a number. Anything else is left as it is."""
    if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip()):
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    return value


def to_ms(seconds: float) -> int:
    return round(seconds * 1000)


def snake_keys(table: Mapping[Any, Any]) -> dict[str, Any]:
    result = {snake(str(key)): value for key, value in table.items()}
    if len(result) < len(table):
        [(key, _)] = Counter(snake(str(key)) for key in table).most_common(1)
        raise ValueError(f"has {key} twice; remove one")
    return result


def respelled(table: Mapping[Any, Any]) -> dict[str, Any]:
    """A table with its keys in snake_case, and without JSON's nulls, which stand for the default."""
    return {key: value for key, value in snake_keys(table).items() if value is not None}


def flattened(table: Any, is_value: Callable[[Mapping[Any, Any]], object] = lambda _: False) -> Any:
    """Nested tables as dotted keys: TOML reads an unquoted `claw.min = 1` as a table within a table."""
    if not isinstance(table, Mapping):
        return table
    flat = {}
    for key, value in table.items():
        inner = flattened(value, is_value) if isinstance(value, Mapping) and not is_value(value) else {"": value}
        flat.update({f"{str(key).strip()}.{rest}".rstrip("."): item for rest, item in inner.items()})
    return flat


Dotted = BeforeValidator(lambda table: flattened(table))  # Pydantic would fill a second parameter.


class Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, table: Any) -> Any:
        return respelled(table) if isinstance(table, Mapping) else table


Model = TypeVar("Model", bound=BaseModel)

_SHAPES = {
    "model_type": "should be a table",
    "dict_type": "should be a table",
    "tuple_type": "should be a list",
    "float_parsing": "should be a number, with a point for decimals and no separators or units",
    "float_type": "should be a number",
    "int_parsing": "should be a whole number",
    "int_from_float": "should be a whole number",
    "int_type": "should be a whole number",
    "bool_parsing": "should be true or false",
    "bool_type": "should be true or false",
    "int_parsing_size": "should be a smaller number",
    "string_type": "should be text",
}


def validated(model: type[Model], data: Any, prefix: str = "") -> Model:
    """Raises the first problem as a ScenarioError, with its key under `prefix`."""
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        error = failure.errors(include_url=False)[0]
        path = [str(part) for part in error["loc"] if part != "[key]"]
        raise ScenarioError(".".join([prefix, *path]).strip("."), _problem(model, path, error)) from None


def check_tuning_prefix(model: type[BaseModel], data: Mapping[Any, Any], is_row: Callable[[str], bool]) -> None:
    """Explains a key such as `claw.ap_coefficient`, which belongs under `tuning`."""
    for key in flattened({key: value for key, value in data.items() if snake(str(key)) not in model.model_fields}):
        if "." in key and is_row(key.partition(".")[0]):
            raise ScenarioError(key, f"unknown key; did you mean tuning.{key}?")


def _problem(model: type[BaseModel], path: list[str], error: Any) -> str:
    if error["type"] == "extra_forbidden":
        return f"unknown key; {_key_suggestion(model, path)}"
    if error["type"] == "missing":
        return "is missing; add it."
    if error["type"] in ("too_long", "string_too_long"):
        unit = "characters" if isinstance(error["input"], str) else "entries"
        return f"may have at most {error['ctx']['max_length']:,} {unit}; shorten it."
    if error["type"] in ("too_short", "string_too_short"):
        return f"has too few entries; give {error['ctx']['min_length']}." if error["input"] else "is empty; fill it in."
    message = _SHAPES.get(error["type"]) or error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if error["type"] == "value_error" and isinstance(error["input"], Mapping):
        return f"{message}."
    return f"{message}, not {shown(error['input'])}."


def _key_suggestion(model: type[BaseModel], path: list[str]) -> str:
    elsewhere = [key for key in dotted_keys(model) if key.rpartition(".")[2] == path[-1]]
    if elsewhere:
        return f"did you mean {' or '.join(elsewhere[:3])}?"
    for part in path[:-1]:
        if part in model.model_fields:
            model = next(_tables_in(model.model_fields[part].annotation), model)
    return suggestion(path[-1], model.model_fields)


def _tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _tables_in(argument)


def dotted_keys(model: type[BaseModel]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        inner = next(_tables_in(field.annotation), None)
        yield from (f"{name}.{key}" for key in dotted_keys(inner)) if inner else (name,)
