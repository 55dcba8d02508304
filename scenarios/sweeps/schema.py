"""The keys of a `[sweep]` table."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ..game.schema import Seed
from ..inputs.fields import Flag, Name, Number, Table, Whole, Word, flattened
from ..inputs.names import snake
from ..pets.schema import Estimator

DEFAULT_BAND_PCT = 5
MOST_CELLS = 10_000_000
MOST_KEYS = 100
MOST_VALUES = 2**20  # On one axis.
MOST_VARIANTS = 100_000
MOST_CELL_TIMELINES = 10_000_000  # A cell keeps each timeline's result, for its quantiles.
SEED_KEYS = ("seed", "random_seed")  # The second is an arena config's.

Count = Annotated[Whole, Field(ge=1, le=MOST_VALUES)]
Positive = Annotated[Number, Field(gt=0)]


class Steps(Table):
    """Evenly spaced values, both ends included."""

    start: Number
    stop: Number
    count: Count | None = None
    step: Positive | None = None

    @model_validator(mode="after")
    def _is_bounded(self) -> Self:
        if (self.count is None) == (self.step is None):
            raise ValueError("needs either count or step")
        if self.step and abs(self.stop - self.start) / self.step >= MOST_VALUES:
            raise ValueError(f"has over {MOST_VALUES:,} values; take a longer step")
        return self


def _ends(span: Any) -> Any:
    """A range that is written as `low:high` or as a pair, as a table."""
    if isinstance(span, str):
        span = span.split(":")
    if isinstance(span, Sequence):
        if len(span) != 2:
            raise ValueError("should be a low and a high end")
        return {"low": span[0], "high": span[1]}
    return span


class Range(Table):
    """The ends between which a key is sampled or tuned."""

    low: Number
    high: Number
    whole: Flag | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, span: Any) -> Any:
        return _ends(span)

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.low >= self.high:
            raise ValueError("should have its low end below its high end")
        return self


def _is_axis(table: Mapping[Any, Any]) -> bool:
    """Whether a table gives one key's steps or range. Any other is a part of an unquoted dotted key."""
    return not table or any(snake(str(key)) in ("start", "stop", "low", "high") for key in table)


Axes = Annotated[dict[str, Any], BeforeValidator(lambda axes: flattened(axes, _is_axis)), Field(max_length=MOST_KEYS)]


class Sampling(Table):
    """The `[sweep.sample]` table."""

    method: Word[Literal["sobol", "latin_hypercube"]] = "sobol"
    count: Count
    ranges: Axes


class Effort(Table):
    """How much to simulate in each cell."""

    timelines: Annotated[Whole, Field(ge=1, le=MOST_CELL_TIMELINES)] | None = None
    seed: Seed | None = None
    target_error: Positive | None = None
    estimator: Estimator | None = None


class SweepTable(Effort):
    """The `[sweep]` table."""

    keep_timelines: Flag = False
    band_pct: Positive = DEFAULT_BAND_PCT
    spread_pct: Positive | None = None
    band_across: Name | None = None
    grid: Axes = {}
    sample: Sampling | None = None
    variants: Any = None  # A CSV file's path, or tables of settings by name.
