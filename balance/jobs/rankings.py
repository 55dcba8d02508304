"""Variants that share their rolls: which family is best, and what each disputed rule is worth."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..reports.common.statistics import Moments, Values, merged
from ..reports.ranking.result import FamilyRanking, Ranking, RuleRanking, Standing
from ..runtime.engine import Progress
from ..runtime.pet_model import PetModel, metric_in_blocks, provenance
from ..scenarios.game import talents
from ..scenarios.game.documents import Document
from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.inputs.names import title
from ..scenarios.inputs.notes import Kind
from ..scenarios.pets.setup import Setup, left_out_note, resolve


class Variant(NamedTuple):
    name: str
    detail: str
    setup: Setup


def _moments(blocks: Iterable[Values]) -> Moments:
    return functools.reduce(merged, map(Moments.of, blocks))


def _standings(variants: list[Variant], moments: list[Moments], whole: float) -> list[Standing]:
    return [
        Standing(variant.name, variant.detail, found.mean, found.stderr, 100 * found.mean / whole if whole else 0.0)
        for variant, found in zip(variants, moments, strict=True)
    ]


def family_variants(document: Document, overrides: Mapping[str, Any], base: Setup) -> list[Variant]:
    """A family takes the scenario's build for its tree, or else those of the pet's talents that its tree has."""
    catalog, own, variants = base.catalog, base.pet, []
    if own.family.owner_class != "hunter":
        cure = "`families` needs a hunter's scenario, such as bm-raid."
        raise ScenarioError("pet.family", f"{own.family.name} is not a hunter's pet; {cure}", document.source)
    for name in catalog.family_names():
        family = catalog.family(name, "")
        if family.tree:
            kept = talents.fitted(
                catalog.game, own.spellbook.pet_build, talents.pet_tree(catalog.game, family.tree, name)
            )
            keeps = base.scenario.pet.talents and (
                family.tree == own.family.tree or family.tree not in base.scenario.builds
            )
            setup = resolve(document, {**overrides, "pet.family": name, "pet.talents": kept if keeps else {}})
            points = sum(setup.pet.spellbook.pet_build.values())
            detail = [family.tree, *["exotic"] * family.exotic, *[f"{points} points"] * bool(points)]
            variants.append(Variant(name, ", ".join(detail), setup))
    return variants


def rank_families(base: Setup, variants: list[Variant], threads: int, progress: Progress) -> Ranking:
    metric, moments = PetModel.of(base).metrics[0], []
    for done, variant in enumerate(variants, 1):
        moments.append(_moments(metric_in_blocks(variant.setup, metric, threads)))
        progress(done)
    standings = _standings(variants, moments, max(found.mean for found in moments))
    standings.sort(key=lambda standing: -standing.value)
    notes = [note.text for note in base.notes if note.kind not in (Kind.NO_EFFECT, Kind.LEFT_OUT)]
    if len({sum(variant.setup.pet.spellbook.pet_build.values()) for variant in variants}) > 2:
        notes.append(
            "Families keep only the talents that their own tree has. To be fair, give each tree a build in [builds]."
        )
    left_out = sorted({name for variant in variants for name in variant.setup.left_out}, key=title)
    notes += [left_out_note(left_out).text] if left_out else []
    return FamilyRanking(metric, standings, base.scenario.timelines, provenance(base), notes)


def rule_variants(document: Document, overrides: Mapping[str, Any], base: Setup) -> list[Variant]:
    """Each switch moved alone to each rule set that makes a different fight; then each rule set whole."""
    found = list(_moved_switches(document, overrides, base))
    for rule_set in document.game.rule_sets:
        if rule_set != base.scenario.rules:
            setup = resolve(document, {**overrides, "rules": rule_set, "switches": {}})
            found.append(
                Variant(f"all rules: {rule_set}", "The whole rule set. Its switches do not simply add up", setup)
            )
    return found


def _moved_switches(document: Document, overrides: Mapping[str, Any], base: Setup) -> Iterator[Variant]:
    for switch, row in document.game.table("rules").items():
        seen = [base.packed]
        for rule_set in document.game.rule_sets:
            setup = resolve(document, {**overrides, f"switches.{switch}": rule_set})
            if setup.packed not in seen:
                seen.append(setup.packed)
                yield Variant(f"{switch}: {rule_set}", row["about"], setup)


def weigh_rules(base: Setup, variants: list[Variant], threads: int, progress: Progress) -> Ranking:
    metric, totals = PetModel.of(base).metrics[0], list[Moments]()
    streams = [metric_in_blocks(variant.setup, metric, threads) for variant in variants]
    for before in metric_in_blocks(base, metric, threads):
        share, earlier = len(before) / base.scenario.timelines, totals[0].timelines if totals else 0
        block = [Moments.of(before)]
        for done, stream in enumerate(streams, 1):
            block.append(Moments.of(next(stream) - before))
            progress(int(len(streams) * earlier / base.scenario.timelines + done * share))
        totals = list(map(merged, totals, block)) if totals else block
    baseline, *changes = totals
    standings = _standings(variants, changes, baseline.mean)
    standings.sort(key=lambda standing: (standing.name.startswith("all rules"), -abs(standing.value)))
    moved = {variant.name.partition(":")[0] for variant in variants}
    notes = [f"The scenario as it stands gives {baseline.mean:,.2f} DPS."]
    notes += [
        f"No difference to this scenario: {', '.join(name for name in base.catalog.switches if name not in moved)}."
    ]
    return RuleRanking(metric, standings, base.scenario.timelines, provenance(base), notes)
