"""The ranking jobs: which family is best, and what each disputed rule is worth."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..reports.common.overwrite import Claim
from ..reports.common.text import lower_is_better, metric_name
from ..reports.ranking.data import Middle
from ..reports.ranking.result import FamilyRanking, Ranking, RuleRanking, claim, families_claim
from ..runtime import engine, estimates
from ..runtime.job import Context, Job
from ..runtime.pet_model import provenance
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import ScenarioLike, read_scenario
from ..scenarios.inputs.names import title
from ..scenarios.inputs.overrides import with_options
from ..scenarios.pets.rivals import Rival, build_notes, rival_of, rivals_of
from ..scenarios.pets.setup import Setup, left_out_note, resolve
from ..scenarios.sweeps.schema import DEFAULT_BAND_PCT
from ..scenarios.timeline.plan import Packed
from .analysis import best_talents
from .variants import ChangesJob, Measured, RankingJob, Variant, standing_of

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


@dataclass(frozen=True)
class FamiliesJob(RankingJob):
    rivals: list[Rival]  # One for each variant.

    @property
    def claim(self) -> Claim:
        return families_claim(provenance(self.base), best_builds=False)

    def run(self, context: Context) -> FamilyRanking:
        metric = self._model.metrics[0]

        def measure(span: range) -> Iterator[Measured]:
            twins = estimates.Twins()
            for sample in self._samples([variant.setup for variant in self.variants], span, context):
                plain = sample.columns[metric]
                yield Measured.of(twins.controlled(sample, metric), plain=plain, scale=plain, sample=sample)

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
