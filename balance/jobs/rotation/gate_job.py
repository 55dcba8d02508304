"""The gate job: the checks of behaviour, for several specs at several levels."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ...reports.common.overwrite import Claim
from ...reports.common.provenance import Provenance
from ...reports.rotation import data, storage
from ...reports.rotation.result import GateResult
from ...runtime import engine
from ...runtime.job import Context
from ...scenarios.game.class_catalog import Spec
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import ScenarioLike, new_document
from ...scenarios.inputs.errors import ScenarioError, shown
from ...scenarios.inputs.overrides import with_options
from ...scenarios.rotations.reading import read_rotation
from ...scenarios.rotations.setup import check
from . import checks, spec_selection
from .spec_selection import Selection


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.gate`."""

    spec: ScenarioLike = "ready"
    levels: Sequence[int] = ()
    seed: int | None = None
    threads: int | None = None
    overrides: Mapping[str, Any] | None = None


class _Build(NamedTuple):
    spec: Spec
    level: int


def plan(request: Request, game: GameData) -> GateJob:
    selection = _selection(request.spec, with_options(request.overrides, seed=request.seed), game)
    levels = request.levels
    if not isinstance(levels, Sequence) or not all(type(level) is int and 1 <= level <= 80 for level in levels):
        raise ScenarioError("level", f"should be whole numbers from 1 to 80, not {shown(levels)}.")
    builds = [
        _Build(spec, level)
        for spec, document in selection.documents.items()
        for level in checks.levels_for(document, levels)
    ]
    return GateJob(
        selection=selection, builds=_builds_of(selection, builds), threads=engine.thread_count(request.threads)
    )


def _selection(source: ScenarioLike, overrides: Mapping[str, Any], game: GameData) -> Selection:
    if isinstance(source, str):
        is_list = "," in source.rpartition(".")[2]  # A comma before a file's suffix is part of its name.
        if is_list or source.lower() in spec_selection.POOLS:
            return spec_selection.choose(new_document(data={}, source="", name="", game=game), overrides, wanted=source)
    document = read_rotation(source, game)
    check(document, overrides)
    return spec_selection.choose(document, overrides, wanted=())


def _builds_of(selection: Selection, builds: list[_Build]) -> list[_Build]:
    """Those of the builds whose spec is selected. There must be some."""
    selected = [build for build in builds if build.spec in selection.documents]
    if not selected:
        raise ScenarioError("level", "is below the one that the class starts at; raise it.")
    return selected


@dataclass(frozen=True)
class GateJob:
    selection: Selection
    builds: list[_Build]
    threads: int

    @property
    def claim(self) -> Claim:
        return storage.claim(_provenance(self.selection, self.builds), self._asked)

    @property
    def _asked(self) -> dict[str, Any]:
        return {"levels": [[str(build.spec), build.level] for build in self.builds]}

    def run(self, context: Context) -> GateResult:
        selection = self.selection.vetted(context)
        builds = _builds_of(selection, self.builds)
        started_s = time.perf_counter()

        def judge(build: _Build) -> list[checks.Verdict]:
            return checks.verdicts(selection.documents[build.spec], build.level, context)

        verdicts = []
        for done, found in enumerate(engine.in_order(judge, builds, self.threads), 1):
            verdicts += found
            context.report(done, len(builds), "builds")
        return GateResult(
            provenance=_provenance(selection, builds),
            simulate_s=time.perf_counter() - started_s,
            about=self._asked,
            checks=data.frame_of((verdict._asdict() for verdict in verdicts), data.CHECK_COLUMNS),
        )


def _provenance(selection: Selection, builds: list[_Build]) -> Provenance:
    levels = ", ".join(map(str, sorted({build.level for build in builds})))
    source = selection.provenance(facts={"Levels": levels}, notes=["The gate certifies behaviour, not tuning."])
    return replace(source, name=str(builds[0].spec)) if len(selection.documents) == 1 else source
