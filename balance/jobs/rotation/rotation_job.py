"""The rotation jobs: many fights of one spec, and several specs side by side."""

from __future__ import annotations

import functools
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...reports.common.overwrite import Claim
from ...reports.common.provenance import Provenance
from ...reports.rotation import data, storage
from ...reports.rotation.result import RotationResult, SpecsResult
from ...runtime import engine
from ...runtime.job import Context, Job
from ...runtime.rotation_model import RotationModel, prepare
from ...runtime.sample import Sample
from ...scenarios.game.class_catalog import Spec
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import Document, ScenarioLike, new_document
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.notes import UNUSED_SWEEP, texts
from ...scenarios.inputs.overrides import with_options
from ...scenarios.inputs.unused_tuning import unused_tuning_notes
from ...scenarios.rotations.reading import read_rotation
from ...scenarios.rotations.setup import Setup
from ...scenarios.rotations.unused_keys import unused_key_notes
from . import spec_selection
from .audit import audit
from .logs import replay
from .spec_selection import Selection

if TYPE_CHECKING:
    import pandas as pd

MATRIX_TIMELINES = 100


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.rotation`, and a timeline to log before the others are played."""

    spec: ScenarioLike | None = None
    timelines: int | None = None
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None
    matrix: str | Sequence[str] | None = None
    audit: bool = False
    log_file: Path | None = None
    logged_timeline: int | None = None


def plan(request: Request, game: GameData) -> Job[RotationResult | SpecsResult]:
    if request.spec is None:
        document = new_document(data={}, source="", name="", game=game)
    else:
        document = read_rotation(request.spec, game)
    overrides = with_options(request.overrides, timelines=request.timelines, seed=request.seed)
    job: RotationJob | MatrixJob
    if request.matrix is None:
        job = _plan_one_spec(request, document, overrides)
    else:
        job = _plan_matrix(request, document, overrides, wanted=request.matrix)
    if request.logged_timeline is not None and not request.log_file:
        raise ScenarioError("--timeline", "chooses the timeline to log; give --log FILE too.")
    return job


def _plan_one_spec(request: Request, document: Document, overrides: Mapping[str, Any]) -> RotationJob:
    if request.spec is None:
        raise ScenarioError("spec", "is missing; name one such as mage/fire or a file, or give --matrix all.")
    return RotationJob(
        document=document,
        overrides=overrides,
        model=prepare(document, overrides),
        audits=request.audit,
        threads=engine.thread_count(request.threads),
        log_file=request.log_file,
        logged_timeline=request.logged_timeline or 0,
    )


def _plan_matrix(
    request: Request, document: Document, overrides: Mapping[str, Any], wanted: str | Sequence[str]
) -> MatrixJob:
    if request.audit:
        raise ScenarioError("audit", "works on one specialization; leave out the matrix, or use `petbalance gate`.")
    shared = document._replace(data={"timelines": MATRIX_TIMELINES, **document.data})
    selection = spec_selection.choose(shared, overrides, wanted)
    models = {spec: prepare(each) for spec, each in selection.documents.items()}
    if request.log_file:
        raise ScenarioError("--log", "needs one specialization; run it without --matrix.")
    return MatrixJob(selection=selection, models=models, threads=engine.thread_count(request.threads))


def _about(setup: Setup) -> dict[str, Any]:
    """What a result says of its spec. wowsims' figures are given only beside the stats and level that they are for."""
    profile, scenario = setup.player.profile, setup.scenario
    is_comparable = scenario.level == 80 and not scenario.stats and scenario.encounter is None
    references = profile.reference.model_dump()
    return {
        "spec": str(setup.player.spec),
        "role": profile.role,
        "readiness": profile.readiness,
        "encounter": setup.encounter_name,
        **{f"reference_{key}": value if is_comparable else None for key, value in references.items()},
    }


def _sample(model: RotationModel, threads: int, context: Context, done_before: int, total: int) -> Sample:
    """Plays a model's timelines, as a part of a job that has `total` in all."""

    def report(done: int) -> None:
        context.report(done_before + done, total, "timelines")

    scenario = model.setup.scenario
    return model.sample(scenario.seed, 0, scenario.timelines, threads, on_batch=report)


@dataclass(frozen=True)
class RotationJob:
    document: Document
    overrides: Mapping[str, Any]
    model: RotationModel
    audits: bool
    threads: int
    log_file: Path | None
    logged_timeline: int

    @property
    def claim(self) -> Claim:
        return storage.claim(self.model.provenance, self._asked)

    @property
    def _asked(self) -> dict[str, Any]:
        return {"audit": self.audits}

    def run(self, context: Context) -> RotationResult:
        model = self.model
        if self.log_file:
            written = replay(model, self.logged_timeline).save(self.log_file, overwrite=context.overwrite)
            context.on_remark(f"Wrote {written}")
        model.warm_up()
        started_s = time.perf_counter()
        sample = _sample(model, self.threads, context, done_before=0, total=model.setup.scenario.timelines)
        simulate_s = time.perf_counter() - started_s
        findings, idling = [], []
        if self.audits:
            audited = audit(self.document, self.overrides, context)
            findings = [finding._asdict() for finding in audited.findings()]
            idling = [row._asdict() for row in audited.idling()]
        return RotationResult(
            provenance=self._provenance(),
            simulate_s=simulate_s,
            about=self._asked | _about(model.setup),
            timelines=data.timelines(sample.columns),
            abilities=data.abilities(sample.abilities(), model.setup.length_s),
            priority=self._priority(),
            talents=self._talents(),
            audit=data.frame_of(findings, data.AUDIT_COLUMNS),
            idle=data.frame_of(idling, data.IDLE_COLUMNS),
            _replay=functools.partial(replay, model),
        )

    def _provenance(self) -> Provenance:
        source = self.model.provenance
        setup = self.model.setup
        notes = [*texts(unused_tuning_notes(setup)), *texts(unused_key_notes(setup)), *source.notes]
        if "sweep" in self.document.data:
            notes.append(UNUSED_SWEEP.text)
        return replace(source, notes=notes)

    def _priority(self) -> pd.DataFrame:
        steps = self.model.setup.player.character.steps
        rows = (
            {"ability": step.ability, "rule": step.rule.value, "aim": step.aim, "when": step.when} for step in steps
        )
        return data.frame_of(rows, data.PRIORITY_COLUMNS)

    def _talents(self) -> pd.DataFrame:
        player = self.model.setup.player
        gaps = player.unmodelled_talents()
        rows = (
            {"talent": name, "rank": rank, "not_modelled": gaps.get(name, "")} for name, rank in player.build.items()
        )
        return data.frame_of(rows, data.TALENT_COLUMNS)


@dataclass(frozen=True)
class MatrixJob:
    selection: Selection
    models: dict[Spec, RotationModel]
    threads: int

    @property
    def claim(self) -> Claim:
        return storage.claim(self._provenance(self.selection), self._asked)

    @property
    def _asked(self) -> dict[str, Any]:
        return {"specs": list(map(str, self.selection.documents))}

    def run(self, context: Context) -> SpecsResult:
        selection = self.selection.vetted(context)
        models = [self.models[spec] for spec in selection.documents]
        total = sum(model.setup.scenario.timelines for model in models)
        models[0].warm_up()
        started_s = time.perf_counter()
        rows = []
        done = 0
        for model in models:
            sample = _sample(model, self.threads, context, done, total)
            rows.append(_about(model.setup) | data.spec_summary(sample.columns))
            done += model.setup.scenario.timelines
        return SpecsResult(
            simulate_s=time.perf_counter() - started_s,
            provenance=self._provenance(selection),
            about=self._asked,
            specs=data.specs(rows),
        )

    def _provenance(self, selection: Selection) -> Provenance:
        setups = [self.models[spec].setup for spec in selection.documents]
        facts = {"Level": str(setups[0].scenario.level)}
        for setup in setups:
            facts[setup.encounter_name.capitalize()] = f"{setup.length_s:g} s. {setup.encounter.about}"
        notes = ["Each spec's own report lists its assumptions, and what is not modelled."]
        if any(_about(setup)["reference_gear"] for setup in setups):
            notes.append("Each spec wears its gear from wowsims. The tiers differ, so compare within one tier.")
        return selection.provenance(facts, notes)
