"""The one way to a mean, a paired difference and their errors, by either estimator and for any kind of scenario.

`values` gives a number for each timeline. `Moments.of` those has the mean and its error, and `Moments.of` one model's
less another's has the paired difference. Under the controlled estimator they are controlled values, which are good for
means alone: spreads, percentiles and whether two models differ at all must come from plain ones.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable

import numpy as np

from ..reports.common import controls
from ..reports.common.controls import Estimator
from ..reports.common.statistics import Values
from . import precision
from .models import Model
from .sample import Sample

OnBatch = Callable[[int], None] | None

_SAMPLE_TIMELINES = 1 << 17


def chosen(stated: Estimator | None, target_error: float | None) -> Estimator:
    """The estimator of a run, a sweep or a comparison: the stated one, or else controlled if a precision is asked."""
    return stated or ("plain" if target_error is None else "controlled")


def has_luck(model: Model) -> bool:
    """Whether a model's kernel can keep sums of luck, as that of pet scenarios can."""
    return hasattr(model, "with_luck")


def used(asked: Estimator, model: Model, count: int) -> Estimator:
    """The estimator that so many timelines of a model really get."""
    return asked if has_luck(model) and count >= controls.FEWEST_CONTROLLED else "plain"


def fallback_notes(stated: Estimator | None, model: Model, count: int) -> list[str]:
    """A note, if the user asked for the controlled estimator by name and cannot have it."""
    if stated != "controlled" or used(stated, model, count) == stated:
        return []
    needs = f"a pet scenario and at least {controls.FEWEST_CONTROLLED} timelines"
    return [f"The plain estimator was used, as the controlled one needs {needs}."]


def sample(
    model: Model, estimator: Estimator, seed: int, span: range, threads: int = 1, on_batch: OnBatch = None
) -> Sample:
    """As `Model.sample`, with the luck that `Sample.controlled` needs if the estimator is controlled."""
    if used(estimator, model, len(span)) == "controlled":
        model = model.with_luck()  # type: ignore[attr-defined]
    return model.sample(seed, span.start, len(span), threads, on_batch)


def sample_spans(span: range) -> list[range]:
    """Splits timelines into spans that are short enough to sample in bounded memory."""
    return controls.blocks(len(span), span.start, _SAMPLE_TIMELINES)


def values(
    model: Model,
    estimator: Estimator,
    seed: int,
    span: range,
    threads: int = 1,
    on_batch: OnBatch = None,
    metric: str = "",
) -> Values:
    """A value of a metric, by default the main one, for each timeline. They do not depend on `threads`."""
    parts = (sample(model, estimator, seed, part, threads, on_batch) for part in sample_spans(span))
    # Each is copied, as a view would keep every column of its sample alive.
    return np.concatenate([part.controlled(metric or model.metrics[0]).copy() for part in parts])


def planned_count(
    model: Model, estimator: Estimator, seed: int, target_pct: float, most: int, threads: int = 1, metric: str = ""
) -> int:
    """Runs a pilot, and gives the count that should reach a target error in a metric, by default the main one."""
    pilot = sample(model, estimator, precision.pilot_seed(seed), range(precision.PILOT_TIMELINES), threads)
    pilot_values = pilot.controlled(metric or model.metrics[0])
    return precision.planned_count(pilot_values, target_pct, most, pilot.timelines_for_rare_procs())


class Twins:
    """Gives variants whose timelines came out the same the same controlled values, so that they differ by exactly 0.

    Their luck may differ all the same, as when only one of them has a proc that adds no damage.
    """

    def __init__(self) -> None:
        self._first_seen: dict[bytes, Values] = {}

    def settled(self, plain: Values, controlled: Values) -> Values:
        """The controlled values of the first variant that had these plain ones."""
        return self._first_seen.setdefault(hashlib.blake2b(plain.tobytes()).digest(), controlled)

    def controlled(self, variant: Sample, column: str) -> Values:
        """As `Sample.controlled`, and settled."""
        plain = variant.columns[column]
        return plain if variant.luck is None else self.settled(plain, variant.controlled(column).copy())
