"""The cells of a sweep: every combination of its factors, worked out from a cell's number when it is needed."""

import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..game.catalog import Catalog
from ..game.documents import Document
from ..inputs.errors import ScenarioError, shown
from ..inputs.fields import flattened, validated
from ..inputs.names import snake
from .schema import MOST_CELLS, MOST_KEYS, MOST_VALUES, Range, Steps
from .values import canonical, column_type, label, last_part, tidy, typed

VARIANT = "variant"
MOST_SAMPLED_VALUES = 10_000_000
_NOT_SWEPT = ("timelines", "target_error", "estimator", "sweep", "extends", "cell", "error", "notes", "damage")


@dataclass(frozen=True)
class Factor:
    """Keys that change together: one key of the grid, the keys of a sample, or those of a table of variants."""

    kind: Literal["grid", "sample", "variants"]
    columns: dict[str, list[Any]]  # Of equal length. None leaves a key as the scenario has it.

    @property
    def size(self) -> int:
        return len(next(iter(self.columns.values())))


class Design:
    """The cells of a sweep, numbered from 0. The last factor changes fastest."""

    def __init__(self, factors: Sequence[Factor]) -> None:
        self.factors = list(factors)
        self.sizes = [factor.size for factor in factors]
        self.count = math.prod(self.sizes)
        _check_keys([key for factor in factors for key in factor.columns])
        check_count(self.count)
        self._strides = [math.prod(self.sizes[at + 1 :]) for at in range(len(self.sizes))]
        self.types = {key: column_type(values) for factor in factors for key, values in factor.columns.items()}

    def _values(self, cell: int) -> dict[str, Any]:
        values = {}
        for factor, size, stride in zip(self.factors, self.sizes, self._strides, strict=True):
            for key, column in factor.columns.items():
                values[key] = column[cell // stride % size]
        return values

    def settings(self, cell: int) -> dict[str, Any]:
        """The overrides that turn the scenario into this cell."""
        return {key: value for key, value in self._values(cell).items() if value is not None and key != VARIANT}

    def labels(self, cells: Iterable[int]) -> dict[str, list[Any]]:
        """The columns of the swept keys, for these cells."""
        rows = [self._values(cell) for cell in cells]
        return {key: [label(row[key], kind) for row in rows] for key, kind in self.types.items()}

    def diagonal(self, most: int) -> list[int]:
        """Cells that between them use every value of each factor, or the first `most`."""
        factors = list(zip(self.sizes, self._strides, strict=True))
        steps = range(min(max(self.sizes, default=1), most))
        return [sum(step % size * stride for size, stride in factors) for step in steps]


def check_count(cells: int) -> None:
    if cells > MOST_CELLS:
        raise ScenarioError("sweep", f"has {cells:,} cells or more, over the limit of {MOST_CELLS:,}; sample instead.")


def _check_keys(keys: list[str]) -> None:
    if len(keys) > MOST_KEYS:
        raise ScenarioError("sweep", f"changes {len(keys):,} keys, over the limit of {MOST_KEYS}; remove some.")
    names = [canonical(key) for key in keys]
    for key, name in zip(keys, names, strict=True):
        if names.count(name) > 1:
            raise ScenarioError("sweep", f"changes {shown(key)} in two places; remove one.")
        if name in _NOT_SWEPT:
            raise ScenarioError("sweep", f"cannot change {name} from cell to cell; remove it.")


def hunter_families(document: Document) -> list[str]:
    """Every family that a hunter can tame: the game's, then the scenario's own."""
    own = document.data.get("families")
    if not isinstance(own, Mapping) or not all(isinstance(row, Mapping) for row in own.values()):
        own = {}  # Each cell will say what is wrong with the table.
    index = Catalog(document.game).with_families({str(name): row for name, row in own.items()})
    return [name for name, row in index.rows.items() if not row.get("abstract") and "hunter_pet" in index.lineage(name)]


def grid_factor(document: Document, key: str, axis: Any, where: str) -> Factor:
    """One key of the grid. `axis` is a list, a table of steps, one value, or "all" for the hunter's families."""
    if isinstance(axis, Mapping):
        return Factor("grid", {key: _stepped(validated(Steps, axis, where))})
    if isinstance(axis, str) and snake(axis) == "all" and last_part(key) == "family":
        axis = hunter_families(document)
    axis = typed(key, axis)
    values = axis if isinstance(axis, list | tuple | range) else [axis]
    if not 0 < len(values) <= MOST_VALUES:
        raise ScenarioError(where, f"should list from 1 to {MOST_VALUES:,} values.")
    return Factor("grid", {key: [typed(key, value) for value in values]})


def _stepped(steps: Steps) -> list[Any]:
    span = steps.stop - steps.start
    if steps.step:
        count = math.floor(abs(span) / steps.step + 1e-9) + 1
        step = math.copysign(steps.step, span)
    else:
        count = steps.count or 1
        step = span / max(count - 1, 1)
    return tidy([steps.start + index * step for index in range(count)])


def read_ranges(ranges: Mapping[str, Any], where: str) -> dict[str, Range]:
    if not ranges:
        raise ScenarioError(where, "should give at least one key with its low and high end.")
    return {key: validated(Range, span, f"{where}.{key}") for key, span in ranges.items()}


def unit_points(method: str, keys: int, count: int, seed: int) -> NDArray[np.float64]:
    """Points that fill the unit cube evenly, a row each."""
    from scipy.stats import qmc

    if count * keys > MOST_SAMPLED_VALUES:
        raise ScenarioError("sweep.sample.count", f"can be at most {MOST_SAMPLED_VALUES // keys:,} for {keys} keys.")
    if method == "sobol":  # SciPy warns unless it draws a power of two, though any number of them spreads well.
        return np.asarray(qmc.Sobol(keys, seed=seed).random_base2((count - 1).bit_length())[:count])
    return np.asarray(qmc.LatinHypercube(keys, seed=seed).random(count))


def sample_factor(ranges: Mapping[str, Range], points: NDArray[np.float64]) -> Factor:
    """A sample: points of the unit cube, stretched over the ranges."""
    columns = {}
    for (key, span), unit in zip(ranges.items(), points.T, strict=True):
        if span.whole or (span.whole is None and last_part(key) == "level"):
            low, high = math.ceil(span.low), math.floor(span.high)
            columns[key] = (low + (unit * (high - low + 1)).astype(int)).clip(max=high).tolist()
        else:
            columns[key] = (span.low + unit * (span.high - span.low)).tolist()
    return Factor("sample", columns)


def variants_factor(variants: Mapping[Any, Any]) -> Factor:
    """Tables of settings by name, as one factor with a column for every key that any of them sets."""
    rows = []
    for name, settings in variants.items():
        if not isinstance(settings, Mapping):
            raise ScenarioError(f"sweep.variants.{name}", "should be a table of keys and their values.")
        rows.append({canonical(key): typed(key, value) for key, value in flattened(settings, operator.not_).items()})
    keys = list(dict.fromkeys(key for row in rows for key in row))
    _check_keys([VARIANT, *keys])
    columns = {key: [row.get(key) for row in rows] for key in keys}
    return Factor("variants", {VARIANT: [str(name) for name in variants], **columns})
