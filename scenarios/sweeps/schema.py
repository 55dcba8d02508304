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
    """The first value."""
    stop: Number
    """The last value."""
    count: Count | None = None
    """How many values to take. Give either this or `step`."""
    step: Positive | None = None
    """The distance between values."""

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
    """The lowest value."""
    high: Number
    """The highest value."""
    whole: Flag | None = None
    """Takes only whole numbers. Levels are always whole."""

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
    """How the points are spread over the ranges."""
    count: Count
    """How many points to take."""
    ranges: Axes
    """The range of each sampled key, as in `"pet.level" = [70, 80]`."""


class Effort(Table):
    """How much to simulate in each cell."""

    timelines: Annotated[Whole, Field(ge=1, le=MOST_CELL_TIMELINES)] | None = None
    """How many fights to simulate in each cell. By default it is the scenario's `timelines`, or else 2,000."""
    seed: Seed | None = None
    """The seed that all cells share. By default it is the scenario's."""
    target_error: Positive | None = None
    """Runs each cell until its 95% interval is within this percentage of its mean."""
    estimator: Estimator | None = None
    """How means are worked out. By default it is `plain`, or `controlled` with `target_error`."""


class SweepTable(Effort):
    """The `[sweep]` table."""

    keep_timelines: Flag = False
    """Also stores a row for every fight, and not only each cell's statistics."""
    band_pct: Positive = DEFAULT_BAND_PCT
    """Flags a family whose DPS is more than this from the median family at the same level and gear. `band_across`
    can choose another axis than the family."""
    spread_pct: Positive | None = None
    """The widest gap allowed between the best and the worst family at any level and gear, as a percentage of the
    median."""
    band_across: Name | None = None
    """The axis whose values `band_pct` and `spread_pct` compare. By default it is `pet.family` or `spec`. Failing
    those, setting either percentage picks the first axis of names."""
    grid: Axes = {}
    """The values to try for each key: a list, or evenly spaced steps. For `pet.family`, `"all"` is every family,
    yours included."""
    sample: Sampling | None = None
    """Points that are spread over the ranges of several keys, in place of a full grid."""
    variants: Any = None
    """Named groups of settings: a table for each, or the path of a CSV file from the sweep file's folder."""
