"""The two sides of one scenario, run for a given count or until their difference is precise enough."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ...reports.common.provenance import COUNT_KEYS
from ...reports.common.statistics import Values
from ...reports.comparison.data import Run
from ...reports.comparison.means import for_means
from ...reports.comparison.statistics import change_terms
from ...runtime import estimates, precision
from ...runtime.pet_model import PetModel
from .sides import MOST_TIMELINES
from .tasks import Sampling, Task


class Pair(NamedTuple):
    base: Task
    candidate: Task
    target_error: float | None = None  # With one, the tasks' count is the most to run.

    def run(self, threads: int, on_batch: Callable[[], None]) -> tuple[Run, Run]:
        """Simulates both sides. As in a run, a pilot on other seeds fixes the count for a target error."""
        if self.target_error is None:
            return self._runs(threads, on_batch)
        most = self.base.timelines
        base, candidate = (
            task._replace(seed=precision.pilot_seed(task.seed), timelines=min(precision.PILOT_TIMELINES, most))
            for task in (self.base, self.candidate)
        )
        runs = Pair(base, candidate)._runs(threads, on_batch)
        count = precision.planned_count(_terms(*runs), self.target_error, most, _timelines_to_differ(*runs))
        while True:
            sized = Pair(self.base._replace(timelines=count), self.candidate._replace(timelines=count))
            runs = sized._runs(threads, on_batch)
            needed = precision.topped_up_count(
                _terms(*runs), count, self.target_error, most, _timelines_to_differ(*runs)
            )
            if needed <= count:
                return runs
            count = needed

    def _runs(self, threads: int, on_batch: Callable[[], None]) -> tuple[Run, Run]:
        base, candidate = (task.run(threads, on_batch) for task in (self.base, self.candidate))
        old, new = self.base.source, self.candidate.source
        if isinstance(old, PetModel) and isinstance(new, PetModel) and old.packed != new.packed:
            return base, candidate
        return base._replace(timelines_to_differ=0), candidate._replace(timelines_to_differ=0)


def _terms(base: Run, candidate: Run) -> Values:
    old, new = for_means(base, candidate)
    return change_terms(base.metric, old.metric, new.metric)


def _timelines_to_differ(base: Run, candidate: Run) -> int:
    return max(base.timelines_to_differ, candidate.timelines_to_differ)


def with_precision(pairs: Mapping[str, Pair], asked: Sampling) -> tuple[dict[str, Pair], list[str]]:
    """Gives each pair its target error and estimator: those asked for, or else its scenario's. Also gives notes."""
    settled = {}
    notes = []
    for name, pair in pairs.items():
        old, new = pair.base.source, pair.candidate.source
        if isinstance(old, Run) or isinstance(new, Run):
            settled[name] = pair
            if asked.target_error or asked.estimator == "controlled":
                notes.append("A stored result sets the number of timelines, and allows only the plain estimator.")
            continue
        written = new.provenance.scenario | old.provenance.scenario
        target_error = asked.target_error or written.get("target_error")
        stated = asked.estimator or written.get("estimator")
        count = pair.base.timelines
        if target_error and not asked.timelines and not any(key in old.provenance.scenario for key in COUNT_KEYS):
            count = MOST_TIMELINES // len(pairs)
        estimator = estimates.chosen(stated, target_error)
        for model in (old, new):
            estimator = estimates.used(estimator, model, count)
            notes += estimates.fallback_notes(stated, model, count)
        if estimator == "controlled":
            notes.append("Means and their intervals are by the controlled estimator.")
        base, candidate = (task._replace(timelines=count, estimator=estimator) for task in (pair.base, pair.candidate))
        settled[name] = Pair(base=base, candidate=candidate, target_error=target_error)
    return settled, notes


def described(pairs: Mapping[str, Pair]) -> dict[str, dict[str, Any]]:
    """The `sampling` of a comparison's context."""
    if all(pair.base.estimator == "plain" and not pair.target_error for pair in pairs.values()):
        return {}
    return {
        name: {"estimator": pair.base.estimator, "target_error": pair.target_error, "timelines": pair.base.timelines}
        for name, pair in pairs.items()
    }
