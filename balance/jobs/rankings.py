"""Variants that share their rolls: which family is best, and what each disputed rule is worth."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from ..reports.common.controls import Estimator
from ..reports.common.overwrite import Claim
from ..reports.common.statistics import Moments, Values, merged
from ..reports.common.text import lower_is_better, metric_name
from ..reports.ranking.data import Middle, Standing
from ..reports.ranking.result import FamilyRanking, Ranking, RuleRanking, claim, families_claim
from ..runtime import engine, estimates, precision
from ..runtime.job import Context, Job
from ..runtime.pet_model import PetModel, provenance
from ..runtime.sample import Sample
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import ScenarioLike, read_scenario
from ..scenarios.inputs.names import title
from ..scenarios.inputs.notes import Kind
from ..scenarios.inputs.overrides import with_options
from ..scenarios.pets.rivals import Rival, build_notes, rival_of, rivals_of
from ..scenarios.pets.setup import Setup, left_out_note, resolve
from ..scenarios.sweeps.schema import DEFAULT_BAND_PCT, MOST_CELL_TIMELINES
from ..scenarios.timeline.plan import Packed
from .analysis import best_talents

_FIRST_TIMELINES = 512  # Where the count is ours to choose, these show how many more it takes.
_MORE_STEP = 256
_TARGET_MARGIN = 1.2  # Allows for the luck of the first timelines.
_SHORT_TIMELINES = 8192
_LEADER_TIMELINES = 256
_SEARCH_TIMELINES = 512


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.families` or `petbalance.rules`, and which of the two is meant."""

    of: Literal["families", "rules"]
    scenario: ScenarioLike
    timelines: int | None = None
    target_error: float | None = None
    estimator: str | None = None
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None
    best_builds: bool = False  # For families.


class Variant(NamedTuple):
    name: str
    detail: str
    setup: Setup
    switch: str | None = None  # The one switch that it moves, if that is how it differs.


def plan(request: Request, game: GameData) -> Job[Ranking]:
    overrides = with_options(
        request.overrides,
        timelines=request.timelines,
        target_error=request.target_error,
        estimator=request.estimator,
        seed=request.seed,
    )
    base = resolve(read_scenario(request.scenario, game), overrides)
    threads = engine.thread_count(request.threads)
    if request.of == "families":
        job = _families_job(base, overrides, threads)
        return BestBuildsJob(job, overrides) if request.best_builds else job
    variants = [*_switch_variants(base, overrides), *_rule_set_variants(base, overrides)]
    return RulesJob(base=base, variants=variants, threads=threads)


def family_settings(request: Request, game: GameData, family: str) -> dict[str, Any]:
    """The keys that put one family in a scenario, with the talents that `families` ranks it with."""
    overrides = dict(request.overrides or {})
    rival = rival_of(resolve(read_scenario(request.scenario, game), overrides), overrides, family)
    return {"pet.family": rival.name, "pet.talents": rival.setup.scenario.pet.talents}


def _families_job(base: Setup, overrides: Mapping[str, Any], threads: int) -> FamiliesJob:
    rivals = rivals_of(base, overrides)
    families = [Variant(name=rival.name, detail=rival.detail, setup=rival.setup) for rival in rivals]
    return FamiliesJob(base=base, variants=families, threads=threads, rivals=rivals)


class _Measured(NamedTuple):
    """The moments of a variant's values, and the number of timelines that it takes to trust their interval."""

    moments: Moments
    trusted: int
    plain_stdev: float  # What the spread would be without the controlled estimator.
    scale: float  # The mean of which a target error is a percentage.

    @classmethod
    def of(cls, values: Values, plain: Values, scale: Values, sample: Sample) -> _Measured:
        return cls(
            moments=Moments.of(values),
            trusted=precision.trusted_count(values, sample.timelines_for_rare_procs()),
            plain_stdev=Moments.of(plain).stdev,
            scale=float(scale.mean()),
        )

    def plus(self, later: _Measured) -> _Measured:
        return self._replace(moments=merged(self.moments, later.moments), trusted=max(self.trusted, later.trusted))


Measure = Callable[[range], Iterator[_Measured]]  # Gives each variant's figures for a bounded span of timelines.


@dataclass(frozen=True)
class _RankingJob:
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

    def _measured(self, context: Context, measure: Measure) -> list[_Measured]:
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

    def _needed(self, totals: list[_Measured]) -> float:
        """The count that meets a target error, or else that is as precise as the default count of plain timelines."""
        scenario = self.base.scenario
        if scenario.target_error is None:
            return scenario.timelines * self._share_of_variance(totals)
        errors = (precision.error_pct(total.scale, total.moments.stdev) for total in totals)
        return max((_TARGET_MARGIN * min(error / scenario.target_error, 1e6) ** 2 for error in errors), default=0)

    def _share_of_variance(self, totals: list[_Measured]) -> float:
        """The share of its variance that the controlled estimator leaves, in the variant that gains least."""
        return max(((total.moments.stdev / total.plain_stdev) ** 2 for total in totals if total.plain_stdev), default=0)

    def _extended(
        self, totals: list[_Measured], timelines: range, context: Context, measure: Measure
    ) -> list[_Measured]:
        """The figures so far, with these timelines added."""
        for span in estimates.sample_spans(timelines) if timelines else ():
            parts = []
            for done, part in enumerate(measure(span), 1):
                parts.append(part)
                simulated = (span.start - timelines.start) * len(self.variants) + done * len(span)
                context.report(simulated // len(timelines), len(self.variants), "variants")
            totals = list(map(_Measured.plus, totals, parts)) if totals else parts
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

    def _estimator_notes(self, count: int, totals: list[_Measured]) -> list[str]:
        notes = estimates.fallback_notes(self.base.scenario.estimator, self._model, count)
        target_pct = self.base.scenario.target_error
        error_pct = max((precision.error_pct(total.scale, total.moments.stderr) for total in totals), default=0)
        if target_pct and error_pct > target_pct:
            notes.append(f"The widest interval has an error of {error_pct:.2g}%, against a target of {target_pct:g}%.")
        pairs = zip(self.variants, totals, strict=True)
        return notes + precision.doubts(count, {variant.name: total.trusted for variant, total in pairs})


@dataclass(frozen=True)
class FamiliesJob(_RankingJob):
    rivals: list[Rival]  # One for each variant.

    @property
    def claim(self) -> Claim:
        return families_claim(provenance(self.base), best_builds=False)

    def run(self, context: Context) -> FamilyRanking:
        metric = self._model.metrics[0]

        def measure(span: range) -> Iterator[_Measured]:
            twins = estimates.Twins()
            for sample in self._samples([variant.setup for variant in self.variants], span, context):
                plain = sample.columns[metric]
                yield _Measured.of(twins.controlled(sample, metric), plain=plain, scale=plain, sample=sample)

        totals = self._measured(context, measure)
        count = totals[0].moments.timelines
        sign = 1 if lower_is_better(metric) else -1
        ranked = sorted(
            zip(self.rivals, (total.moments for total in totals), strict=True),
            key=lambda pair: (not pair[0].is_tameable, sign * pair[1].mean),
        )
        _, best = ranked[0]
        current = self.base.pet.family.name
        standings = [
            standing_of(rival, own, best.mean)._replace(is_tameable=rival.is_tameable, is_current=rival.name == current)
            for rival, own in ranked
        ]
        return FamilyRanking(
            _middle=Middle.of(standings, DEFAULT_BAND_PCT, own_family=self.base.pet.family.name),
            metric=metric,
            standings=standings,
            timelines=count,
            provenance=provenance(self.base),
            notes=self._notes() + self._estimator_notes(count, totals),
            estimator=estimates.used(self._estimator, self._model, count),
        )

    def _notes(self) -> list[str]:
        notes = [*self._shared_notes, *build_notes(self.rivals)]
        if left_out := {name for variant in self.variants for name in variant.setup.left_out}:
            notes.append(left_out_note(sorted(left_out, key=title)).text)
        return notes


@dataclass(frozen=True)
class BestBuildsJob:
    """Families, each with the best build that a search finds for the leading family of its tree."""

    as_given: FamiliesJob
    overrides: Mapping[str, Any]

    @property
    def claim(self) -> Claim:
        return families_claim(provenance(self.as_given.base), best_builds=True)

    def run(self, context: Context) -> Ranking:
        base = self.as_given.base
        threads = self.as_given.threads
        builds = {}
        notes = []
        for tree, family in self._leaders(context).items():
            scenario = resolve(base.document, {**self.overrides, "pet.family": family, "pet.talents": {}}).scenario
            request = best_talents.Request(scenario=scenario.document(), threads=threads, timelines=_SEARCH_TIMELINES)
            build = best_talents.plan(request, base.document.game).best_build(context)
            builds[f"builds.{tree}"] = build
            ranks = ", ".join(f"{title(name)} {rank}" for name, rank in build.items())
            notes.append(f"The best {tree} build found, for a {title(family)}: {ranks}.")
        overrides = {**self.overrides, **builds, "pet.talents": {}}
        ranking = _families_job(resolve(base.document, overrides), overrides, threads).run(context)
        return replace(ranking, provenance=provenance(base), notes=[*notes, *ranking.notes], _has_best_builds=True)

    def _leaders(self, context: Context) -> dict[str, str]:
        """By tree, the tameable family that leads in a short run with the builds as they are."""
        job = self.as_given
        brief = resolve(job.base.document, {**self.overrides, "timelines": _LEADER_TIMELINES, "target_error": None})
        trees = {rival.name: rival.setup.pet.family.tree for rival in job.rivals}
        leaders: dict[str, str] = {}
        for row in replace(job, base=brief).run(context).standings:
            if tree := trees[row.name]:
                leaders.setdefault(tree, row.name)
        return leaders


class ChangesJob(_RankingJob):
    """Measures what each variant changes, on the same rolls as the scenario as it stands."""

    def _share_of_variance(self, totals: list[_Measured]) -> float:
        """Goes by the widest interval. A change that is nearly exact already has little to gain, and needs none."""
        plain_stdev = max((total.plain_stdev for total in totals), default=0)
        return (max(total.moments.stdev for total in totals) / plain_stdev) ** 2 if plain_stdev else 0

    def _changes(self, context: Context) -> tuple[Moments, list[Moments], list[str]]:
        """The scenario's own figure, each variant's change, and the notes on their precision."""
        metric = self._model.metrics[0]
        base_parts = []

        def measure(span: range) -> Iterator[_Measured]:
            twins = estimates.Twins()
            samples = self._samples([self.base, *(variant.setup for variant in self.variants)], span, context)
            base = next(samples)
            before = twins.controlled(base, metric)
            base_parts.append(Moments.of(before))
            for sample in samples:
                plain = sample.columns[metric] - base.columns[metric]
                yield _Measured.of(twins.controlled(sample, metric) - before, plain=plain, scale=before, sample=sample)

        totals = self._measured(context, measure)
        baseline = functools.reduce(merged, base_parts)
        return baseline, [total.moments for total in totals], self._estimator_notes(baseline.timelines, totals)


class RulesJob(ChangesJob):
    @property
    def claim(self) -> Claim:
        return claim("rules", provenance(self.base))

    def run(self, context: Context) -> Ranking:
        metric = self._model.metrics[0]
        baseline, changes, notes = self._changes(context)
        count = baseline.timelines
        # Single switches come before whole rule sets, and the largest change first.
        ranked = sorted(
            zip(self.variants, changes, strict=True), key=lambda pair: (pair[0].switch is None, -abs(pair[1].mean))
        )
        moved = {variant.switch for variant in self.variants}
        unit = "DPS" if metric.endswith("_dps") else f"for {metric_name(metric)}"
        unmoved = [switch for switch in self.base.catalog.switches if switch not in moved]
        return RuleRanking(
            metric=metric,
            standings=[standing_of(variant, change, baseline.mean) for variant, change in ranked],
            timelines=count,
            provenance=provenance(self.base),
            notes=[
                f"The scenario as it stands gives {baseline.mean:,.2f} {unit}.",
                f"No difference to this scenario: {', '.join(unmoved)}.",
                *self._shared_notes,
                *notes,
            ],
            estimator=estimates.used(self._estimator, self._model, count),
        )


def standing_of(variant: Variant | Rival, moments: Moments, reference: float) -> Standing:
    return Standing(
        name=variant.name,
        detail=variant.detail,
        value=moments.mean,
        stderr=moments.stderr,
        percent=100 * moments.mean / reference if reference else 0.0,
    )


def _switch_variants(base: Setup, overrides: Mapping[str, Any]) -> Iterator[Variant]:
    """Each switch moved alone to each rule set that makes a different fight, unless it only follows its parent."""
    game = base.document.game
    for switch, row in game.table("rules").items():
        plans: dict[str, Packed] = {}
        for rule_set in game.rule_sets:
            setup = resolve(base.document, {**overrides, f"switches.{switch}": rule_set})
            inherited = [plans.get(ancestor) for ancestor in game.rule_set_lineage(rule_set)]
            plans[rule_set] = setup.packed
            if setup.packed not in (base.packed, *inherited):
                yield Variant(name=f"{switch}: {rule_set}", detail=row["about"], setup=setup, switch=switch)


def _rule_set_variants(base: Setup, overrides: Mapping[str, Any]) -> Iterator[Variant]:
    """Each other rule set, whole."""
    for rule_set in base.document.game.rule_sets:
        if rule_set != base.scenario.rules:
            yield Variant(
                name=f"all rules: {rule_set}",
                detail="The whole rule set. Its switches do not simply add up",
                setup=resolve(base.document, {**overrides, "rules": rule_set, "switches": {}}),
            )
