"""Measures variants of a pet scenario on the same rolls, to a count or a precision. Each ranking stands on this."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ..reports.common.controls import Estimator
from ..reports.common.statistics import Moments, Values, merged
from ..reports.ranking.data import Standing
from ..runtime import engine, estimates, precision
from ..runtime.job import Context
from ..runtime.pet_model import PetModel
from ..runtime.sample import Sample
from ..scenarios.inputs.notes import Kind
from ..scenarios.pets.rivals import Rival
from ..scenarios.pets.setup import Setup
from ..scenarios.sweeps.schema import MOST_CELL_TIMELINES

_FIRST_TIMELINES = 512  # Where the count is ours to choose, these show how many more it takes.
_MORE_STEP = 256
_TARGET_MARGIN = 1.2  # Allows for the luck of the first timelines.
_SHORT_TIMELINES = 8192


class Variant(NamedTuple):
    name: str
    detail: str
    setup: Setup
    switch: str | None = None  # The one switch that it moves, if that is how it differs.


class Measured(NamedTuple):
    """The moments of a variant's values, and the number of timelines that it takes to trust their interval."""

    moments: Moments
    trusted: int
    plain_stdev: float  # What the spread would be without the controlled estimator.
    scale: float  # The mean of which a target error is a percentage.

    @classmethod
    def of(cls, values: Values, plain: Values, scale: Values, sample: Sample) -> Measured:
        return cls(
            moments=Moments.of(values),
            trusted=precision.trusted_count(values, sample.timelines_for_rare_procs()),
            plain_stdev=Moments.of(plain).stdev,
            scale=float(scale.mean()),
        )

    def plus(self, later: Measured) -> Measured:
        return self._replace(moments=merged(self.moments, later.moments), trusted=max(self.trusted, later.trusted))


Measure = Callable[[range], Iterator[Measured]]  # Gives each variant's figures for a bounded span of timelines.


@dataclass(frozen=True)
class RankingJob:
    """What the jobs that rank families, rules and gear share."""

    base: Setup
    variants: list[Variant]
    threads: int

    @functools.cached_property
    def _model(self) -> PetModel:
        return PetModel.of(self.base)

    @property
    def _estimator(self) -> Estimator:
        return self.base.scenario.estimator or "controlled"

    @property
    def _shared_notes(self) -> list[str]:
        """The scenario's notes, without those that may not hold for its variants."""
        return [note.text for note in self.base.notes if note.kind not in (Kind.NO_EFFECT, Kind.LEFT_OUT)]

    def _measured(self, context: Context, measure: Measure) -> list[Measured]:
        """Each variant's figures, from the stated number of timelines or else from as many as they need."""
        scenario = self.base.scenario
        is_stated = "timelines" in scenario.model_fields_set
        if scenario.target_error is None and (is_stated or self._estimator == "plain"):
            return self._extended([], range(scenario.timelines), context, measure)
        most = scenario.timelines if is_stated or scenario.target_error is None else MOST_CELL_TIMELINES
        count = min(_FIRST_TIMELINES, most)
        totals = self._extended([], range(count), context, measure)
        needed = max([self._needed(totals), *(total.trusted for total in totals)])
        more = math.ceil((min(needed, most) - count) / _MORE_STEP) * _MORE_STEP
        return self._extended(totals, range(count, min(count + more, most)), context, measure)

    def _needed(self, totals: list[Measured]) -> float:
        """The count that meets a target error, or else that is as precise as the default count of plain timelines."""
        scenario = self.base.scenario
        if scenario.target_error is None:
            return scenario.timelines * self._share_of_variance(totals)
        errors = (precision.error_pct(total.scale, total.moments.stdev) for total in totals)
        return max((_TARGET_MARGIN * min(error / scenario.target_error, 1e6) ** 2 for error in errors), default=0)

    def _share_of_variance(self, totals: list[Measured]) -> float:
        """The share of its variance that the controlled estimator leaves, in the variant that gains least."""
        return max(((total.moments.stdev / total.plain_stdev) ** 2 for total in totals if total.plain_stdev), default=0)

    def _extended(self, totals: list[Measured], timelines: range, context: Context, measure: Measure) -> list[Measured]:
        """The figures so far, with these timelines added."""
        for span in estimates.sample_spans(timelines) if timelines else ():
            parts = []
            for done, part in enumerate(measure(span), 1):
                parts.append(part)
                simulated = (span.start - timelines.start) * len(self.variants) + done * len(span)
                context.report(simulated // len(timelines), len(self.variants), "variants")
            totals = list(map(Measured.plus, totals, parts)) if totals else parts
        return totals

    def _samples(self, setups: list[Setup], span: range, context: Context) -> Iterator[Sample]:
        """A sample of each setup in turn. Threads take a setup each, unless one has work enough for them all."""
        across = 1 if len(span) > _SHORT_TIMELINES else self.threads

        def simulate(setup: Setup) -> Sample:
            model = PetModel.of(setup)
            threads = self.threads // across
            return estimates.sample(
                model, self._estimator, setup.scenario.seed, span, threads, lambda _: context.stop_if_cancelled()
            )

        return engine.in_order(simulate, setups, across)

    def _estimator_notes(self, count: int, totals: list[Measured]) -> list[str]:
        notes = estimates.fallback_notes(self.base.scenario.estimator, self._model, count)
        target_pct = self.base.scenario.target_error
        error_pct = max((precision.error_pct(total.scale, total.moments.stderr) for total in totals), default=0)
        if target_pct and error_pct > target_pct:
            notes.append(f"The widest interval has an error of {error_pct:.2g}%, against a target of {target_pct:g}%.")
        pairs = zip(self.variants, totals, strict=True)
        return notes + precision.doubts(count, {variant.name: total.trusted for variant, total in pairs})


class ChangesJob(RankingJob):
    """Measures what each variant changes, on the same rolls as the scenario as it stands."""

    def _share_of_variance(self, totals: list[Measured]) -> float:
        """Goes by the widest interval. A change that is nearly exact already has little to gain, and needs none."""
        plain_stdev = max((total.plain_stdev for total in totals), default=0)
        return (max(total.moments.stdev for total in totals) / plain_stdev) ** 2 if plain_stdev else 0

    def _changes(self, context: Context) -> tuple[Moments, list[Moments], list[str]]:
        """The scenario's own figure, each variant's change, and the notes on their precision."""
        metric = self._model.metrics[0]
        base_parts = []

        def measure(span: range) -> Iterator[Measured]:
            twins = estimates.Twins()
            samples = self._samples([self.base, *(variant.setup for variant in self.variants)], span, context)
            base = next(samples)
            before = twins.controlled(base, metric)
            base_parts.append(Moments.of(before))
            for sample in samples:
                plain = sample.columns[metric] - base.columns[metric]
                yield Measured.of(twins.controlled(sample, metric) - before, plain=plain, scale=before, sample=sample)

        totals = self._measured(context, measure)
        baseline = functools.reduce(merged, base_parts)
        return baseline, [total.moments for total in totals], self._estimator_notes(baseline.timelines, totals)


def standing_of(variant: Variant | Rival, moments: Moments, reference: float) -> Standing:
    return Standing(
        name=variant.name,
        detail=variant.detail,
        value=moments.mean,
        stderr=moments.stderr,
        percent=100 * moments.mean / reference if reference else 0.0,
    )
