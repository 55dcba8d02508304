"""The three jobs: one spec, several side by side, and the gate. Planning one checks its input and runs nothing."""

from __future__ import annotations

import functools
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...reports.common.provenance import Provenance
from ...reports.rotation import data as frames
from ...reports.rotation.result import GateResult, RotationResult, SpecsResult
from ...runtime.engine import Progress
from ...runtime.provenance import versions
from ...runtime.rotation_model import RotationModel, prepare
from ...scenarios.game.class_catalog import Spec
from ...scenarios.game.database import bundled
from ...scenarios.game.documents import Document, ScenarioLike
from ...scenarios.inputs.errors import ScenarioError, shown
from ...scenarios.inputs.notes import texts
from ...scenarios.inputs.unused_tuning import unused_tuning_notes
from ...scenarios.rotations.reading import read_rotation
from ...scenarios.rotations.setup import Setup, check
from . import audit, gate, spec_selection
from .logs import replay

MATRIX_TIMELINES = 100


def _about(setup: Setup) -> dict[str, Any]:
    """wowsims' figures are for the bundled stats at level 80, so they are given only beside those."""
    profile, scenario = setup.player.profile, setup.scenario
    comparable = scenario.level == 80 and not scenario.stats and scenario.encounter is None
    reference = profile.reference.model_dump() if comparable else dict.fromkeys(("dps", "hps", "tps", "gear"))
    return {
        **{"spec": str(setup.player.spec), "role": profile.role, "readiness": profile.readiness},
        **{"encounter": setup.encounter_name, **{f"reference_{key}": value for key, value in reference.items()}},
    }


@dataclass(frozen=True)
class RotationJob:
    document: Document
    overrides: Mapping[str, Any]
    model: RotationModel
    audits: bool

    @functools.cached_property
    def provenance(self) -> Provenance:
        own = self.model.provenance
        unused = ["The sweep table is not used here: run it with `petbalance sweep`."] * ("sweep" in self.document.data)
        return replace(own, notes=texts(unused_tuning_notes(self.model.setup)) + own.notes + unused)

    @property
    def total(self) -> int:
        return self.model.setup.scenario.timelines

    @property
    def asked(self) -> dict[str, Any]:
        return {"audit": self.audits}

    def run(self, threads: int, progress: Progress | None = None) -> RotationResult:
        model, setup = self.model, self.model.setup
        model.warm_up()
        started = time.perf_counter()
        sample = model.sample(setup.scenario.seed, 0, self.total, threads, progress)
        simulate_s = time.perf_counter() - started
        found = audit.audit(self.document, self.overrides) if self.audits else None
        gaps, steps = setup.player.unmodelled_talents(), setup.player.character.steps
        return RotationResult(
            self.provenance,
            simulate_s,
            self.asked | _about(setup),
            frames.timelines(sample.columns),
            frames.abilities(sample.abilities(), setup.length_s),
            frames.table("priority", ((step.ability, step.rule.value, step.aim, step.when) for step in steps)),
            frames.table("talents", ((name, rank, gaps.get(name, "")) for name, rank in setup.player.build.items())),
            frames.table("audit", found.findings() if found else ()),
            frames.table("idle", found.idling() if found else ()),
            functools.partial(replay, model),
        )


def _of_pool(pool: spec_selection.Pool, facts: dict[str, str], notes: list[str]) -> Provenance:
    scenario = check(next(iter(pool.documents.values())))
    data = {key: value for key, value in scenario.document().items() if key != "spec" or key in pool.shared.data}
    facts = {
        "Specs": pool.wanted,
        **facts,
        "Tuning": ", ".join(f"{key} = {value}" for key, value in scenario.tuning.items()),
    }
    facts = {label: text for label, text in facts.items() if text}
    return Provenance(pool.label, data, scenario.seed, versions(pool.shared.game), facts, pool.notes + notes, "")


@dataclass(frozen=True)
class MatrixJob:
    pool: spec_selection.Pool
    models: list[RotationModel]

    @property
    def provenance(self) -> Provenance:
        setups = [model.setup for model in self.models]
        facts = {"Level": str(setups[0].scenario.level)}
        facts |= {each.encounter_name.capitalize(): f"{each.length_s:g} s. {each.encounter.about}" for each in setups}
        notes = ["Each spec's own report lists its assumptions, and what is not modelled."]
        if any(_about(setup)["reference_gear"] for setup in setups):
            notes.append("Each spec wears its reference's gear. The tiers differ, so compare specs within one tier.")
        return _of_pool(self.pool, facts, notes)

    @property
    def total(self) -> int:
        return sum(model.setup.scenario.timelines for model in self.models)

    @property
    def asked(self) -> dict[str, Any]:
        return {"specs": list(map(str, self.pool.documents))}

    def run(self, threads: int, progress: Progress | None = None) -> SpecsResult:
        self.models[0].warm_up()
        rows, before, started = [], 0, time.perf_counter()

        def advance(done: int) -> None:
            if progress:
                progress(before + done)

        for model in self.models:
            scenario = model.setup.scenario
            columns = model.sample(scenario.seed, 0, scenario.timelines, threads, advance).columns
            rows.append(_about(model.setup) | frames.summary({metric: columns[metric] for metric in frames.METRICS}))
            before += scenario.timelines
        return SpecsResult(self.provenance, time.perf_counter() - started, self.asked, frames.specs(rows))


@dataclass(frozen=True)
class GateJob:
    pool: spec_selection.Pool
    levels: list[tuple[Spec, int]]

    @property
    def provenance(self) -> Provenance:
        levels = ", ".join(map(str, sorted({level for _, level in self.levels})))
        named = len(self.pool.documents) == 1
        own = _of_pool(self.pool, {"Levels": levels}, ["The gate certifies behaviour, not tuning."])
        return replace(own, name=str(self.levels[0][0])) if named else own

    @property
    def total(self) -> int:
        return len(self.levels)

    @property
    def asked(self) -> dict[str, Any]:
        return {"levels": [[str(spec), level] for spec, level in self.levels]}

    def run(self, progress: Progress | None = None) -> GateResult:
        verdicts, started = [], time.perf_counter()
        for done, (spec, level) in enumerate(self.levels, 1):
            verdicts += gate.verdicts(self.pool.documents[spec], level)
            if progress:
                progress(done)
        return GateResult(self.provenance, time.perf_counter() - started, self.asked, frames.table("checks", verdicts))


def plan(
    source: ScenarioLike | None, matrix: str | Sequence[str] | None, overrides: Mapping[str, Any], audits: bool
) -> RotationJob | MatrixJob:
    document = Document({}, "", "", bundled()) if source is None else read_rotation(source, bundled())
    if matrix is None:
        if source is None:
            raise ScenarioError("spec", "is missing; name one such as mage/fire or a file, or give --matrix all.")
        return RotationJob(document, overrides, prepare(document, overrides), audits)
    if audits:
        raise ScenarioError("audit", "is of one specialization; leave out the matrix, or use `petbalance gate`.")
    pool = spec_selection.choose(
        document._replace(data={"timelines": MATRIX_TIMELINES, **document.data}), overrides, matrix
    )
    return MatrixJob(pool, [prepare(each) for each in pool.documents.values()])


def plan_gate(source: ScenarioLike, overrides: Mapping[str, Any], levels: Sequence[int]) -> GateJob:
    """`source` may also be a pool's name, or several specs with commas between."""
    if isinstance(source, str) and (source.lower() in spec_selection.POOLS or "," in source.rpartition(".")[2]):
        pool = spec_selection.choose(Document({}, "", "", bundled()), overrides, source)
    else:
        document = read_rotation(source, bundled())
        check(document, overrides)
        pool = spec_selection.choose(document, overrides, ())
    if not isinstance(levels, Sequence) or not all(type(level) is int and 1 <= level <= 80 for level in levels):
        raise ScenarioError("level", f"should be whole numbers from 1 to 80, not {shown(levels)}.")
    pairs = [(spec, level) for spec, each in pool.documents.items() for level in gate.levels_for(each, levels)]
    if not pairs:
        raise ScenarioError("level", "is below the one that the class starts at; raise it.")
    return GateJob(pool, pairs)
