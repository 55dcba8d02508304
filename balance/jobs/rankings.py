"""Variants that share their rolls: which family is best, and what each disputed rule is worth."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..reports.common.overwrite import Claim
from ..reports.common.statistics import Moments, merged
from ..reports.ranking.data import Standing
from ..reports.ranking.result import FamilyRanking, Ranking, RuleRanking, claim
from ..runtime import engine
from ..runtime.job import Context, Job
from ..runtime.pet_model import PetModel, metric_in_blocks, provenance
from ..scenarios.game import talents
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import ScenarioLike, read_scenario
from ..scenarios.game.pet_rows import Family
from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.inputs.names import title
from ..scenarios.inputs.notes import Kind
from ..scenarios.inputs.overrides import with_options
from ..scenarios.pets.setup import Setup, left_out_note, resolve


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.families` or `petbalance.rules`, and which of the two is meant."""

    of: Literal["families", "rules"]
    scenario: ScenarioLike
    timelines: int | None = None
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None


class Variant(NamedTuple):
    name: str
    detail: str
    setup: Setup
    switch: str | None = None  # The one switch that it moves, if that is how it differs.


def plan(request: Request, game: GameData) -> Job[Ranking]:
    overrides = with_options(request.overrides, timelines=request.timelines, seed=request.seed)
    base = resolve(read_scenario(request.scenario, game), overrides)
    threads = engine.thread_count(request.threads)
    if request.of == "families":
        return FamiliesJob(base=base, variants=_family_variants(base, overrides), threads=threads)
    variants = [*_switch_variants(base, overrides), *_rule_set_variants(base, overrides)]
    return RulesJob(base=base, variants=variants, threads=threads)


@dataclass(frozen=True)
class FamiliesJob:
    base: Setup
    variants: list[Variant]
    threads: int

    @property
    def claim(self) -> Claim:
        return claim("families", provenance(self.base))

    def run(self, context: Context) -> Ranking:
        metric = PetModel.of(self.base).metrics[0]
        totals = []
        for done, variant in enumerate(self.variants, 1):
            blocks = metric_in_blocks(variant.setup, metric, self.threads, lambda _: context.stop_if_cancelled())
            totals.append(functools.reduce(merged, map(Moments.of, blocks)))
            context.report(done, len(self.variants), "variants")
        best = max(total.mean for total in totals)
        standings = [_standing(variant, total, best) for variant, total in zip(self.variants, totals, strict=True)]
        return FamilyRanking(
            metric=metric,
            standings=sorted(standings, key=lambda standing: -standing.value),
            timelines=self.base.scenario.timelines,
            provenance=provenance(self.base),
            notes=self._notes(),
        )

    def _notes(self) -> list[str]:
        """The scenario's notes, without those that hold for its own family alone."""
        notes = [note.text for note in self.base.notes if note.kind not in (Kind.NO_EFFECT, Kind.LEFT_OUT)]
        if len({_talent_points(variant.setup) for variant in self.variants}) > 2:
            notes.append(
                "Families keep only the talents that their own tree has. "
                "To be fair, give each tree a build in [builds]."
            )
        if left_out := {name for variant in self.variants for name in variant.setup.left_out}:
            notes.append(left_out_note(sorted(left_out, key=title)).text)
        return notes


@dataclass(frozen=True)
class RulesJob:
    base: Setup
    variants: list[Variant]
    threads: int

    @property
    def claim(self) -> Claim:
        return claim("rules", provenance(self.base))

    def run(self, context: Context) -> Ranking:
        metric = PetModel.of(self.base).metrics[0]
        baseline, *changes = self._paired_changes(metric, context)
        # Single switches come before whole rule sets, and the largest change first.
        ranked = sorted(
            zip(self.variants, changes, strict=True), key=lambda pair: (pair[0].switch is None, -abs(pair[1].mean))
        )
        moved = {variant.switch for variant in self.variants}
        unmoved = [switch for switch in self.base.catalog.switches if switch not in moved]
        return RuleRanking(
            metric=metric,
            standings=[_standing(variant, change, baseline.mean) for variant, change in ranked],
            timelines=self.base.scenario.timelines,
            provenance=provenance(self.base),
            notes=[
                f"The scenario as it stands gives {baseline.mean:,.2f} DPS.",
                f"No difference to this scenario: {', '.join(unmoved)}.",
            ],
        )

    def _paired_changes(self, metric: str, context: Context) -> list[Moments]:
        """The moments of the scenario itself, then of each variant's difference from it, timeline by timeline."""
        base_blocks, *variant_blocks = (
            metric_in_blocks(setup, metric, self.threads, lambda _: context.stop_if_cancelled())
            for setup in (self.base, *(variant.setup for variant in self.variants))
        )
        totals: list[Moments] = []
        simulated = 0  # Timelines so far, over all the variants.
        for before in base_blocks:
            parts = [Moments.of(before)]
            for blocks in variant_blocks:
                parts.append(Moments.of(next(blocks) - before))
                simulated += len(before)
                context.report(simulated // self.base.scenario.timelines, len(self.variants), "variants")
            totals = list(map(merged, totals, parts)) if totals else parts
        return totals


def _standing(variant: Variant, moments: Moments, reference: float) -> Standing:
    return Standing(
        name=variant.name,
        detail=variant.detail,
        value=moments.mean,
        stderr=moments.stderr,
        percent=100 * moments.mean / reference if reference else 0.0,
    )


def _family_variants(base: Setup, overrides: Mapping[str, Any]) -> list[Variant]:
    """The scenario with each family that a hunter can tame."""
    own = base.pet.family
    if own.owner_class != "hunter":
        problem = f"{own.name} is not a hunter's pet; `families` needs a hunter's scenario, such as bm-raid."
        raise ScenarioError("pet.family", problem, base.source)
    variants = []
    for name in base.catalog.family_names():
        family = base.catalog.family(name, "")
        if family.tree:
            changes = {"pet.family": name, "pet.talents": _kept_talents(base, family)}
            setup = resolve(base.document, {**overrides, **changes})
            variants.append(Variant(name=name, detail=_family_detail(family, setup), setup=setup))
    return variants


def _kept_talents(base: Setup, family: Family) -> Mapping[str, int]:
    """Those of the scenario's pet talents that the family's tree has, or none if it is to take a build of [builds]."""
    takes_a_build = family.tree != base.pet.family.tree and family.tree in base.scenario.builds
    if takes_a_build or not base.scenario.pet.talents:
        return {}
    game = base.catalog.game
    return talents.fitted(game, base.pet.spellbook.pet_build, talents.pet_tree(game, family.tree, family.name))


def _family_detail(family: Family, setup: Setup) -> str:
    """As in "ferocity, exotic, 20 points"."""
    parts = [str(family.tree)]
    if family.exotic:
        parts.append("exotic")
    if points := _talent_points(setup):
        parts.append(f"{points} points")
    return ", ".join(parts)


def _talent_points(setup: Setup) -> int:
    return sum(setup.pet.spellbook.pet_build.values())


def _switch_variants(base: Setup, overrides: Mapping[str, Any]) -> Iterator[Variant]:
    """Each switch moved alone to each rule set that makes a different fight."""
    game = base.document.game
    for switch, row in game.table("rules").items():
        seen = [base.packed]
        for rule_set in game.rule_sets:
            setup = resolve(base.document, {**overrides, f"switches.{switch}": rule_set})
            if setup.packed not in seen:
                seen.append(setup.packed)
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
