"""Plans `solve`: named knobs at one point are found exactly, and anything wider is levelled in round numbers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from ...scenarios.game.database import GameData
from ...scenarios.game.schema import either
from ...scenarios.inputs.errors import blamed_on
from ...scenarios.inputs.fields import Table, validated
from ...scenarios.inputs.names import snake
from ...scenarios.sweeps.design import hunter_families
from ...scenarios.sweeps.reading import SweepSetup, sweep_of
from ...scenarios.sweeps.schema import DEFAULT_BAND_PCT, Positive
from .keys import Keys, full_keys
from .knobs import family_settings, is_relative, knob_settings, read_knobs
from .levelling.field import MEDIAN, Goal, read_field
from .levelling.job import FIRST_TIMELINES, SweepSolveJob
from .levelling.levers import read_levers
from .one_point import PointSolveJob
from .trials import AnalysisRequest, Study

DEFAULT_TIMELINES = 5000
_CONTROLLED_TIMELINES = 1024
DEFAULT_TOLERANCE_PCT = 0.5


@dataclass(frozen=True, kw_only=True)
class Request(AnalysisRequest):
    knobs: Keys | None = None
    goal: float | str | None = None
    spread: float | None = None
    families: str | Iterable[str] | None = None
    tolerance: float = DEFAULT_TOLERANCE_PCT
    sql: Path | None = None  # Where the caller means to save the answer as SQL. It is checked before the work.


class _Aim(Table):
    goal: Annotated[Literal["median"] | Positive, either('a number above 0, or "median"')] | None = None
    spread: Positive | None = None
    tolerance: Positive = DEFAULT_TOLERANCE_PCT


def plan(request: Request, game: GameData) -> PointSolveJob | SweepSolveJob:
    study = Study(request, game, DEFAULT_TIMELINES, _CONTROLLED_TIMELINES)
    with blamed_on(study.document.source):
        aim = validated(_Aim, {"goal": request.goal, "spread": request.spread, "tolerance": request.tolerance})
        if aim.goal is not None and aim.spread is not None:
            raise study.error("spread", "cannot be given with a goal; say how near the goal counts with --tolerance.")
        families = _read_families(study, request.families)
        knobs = full_keys(request.knobs, study, "knobs") if request.knobs is not None else {}
        has_factors = any(is_relative(key, span) for key, span in knobs.items())
        if study.sweep_table is not None or aim.spread or aim.goal == MEDIAN or has_factors or not knobs:
            return _plan_sweep(replace(request, knobs=knobs), study, aim, families)
        return _plan_point(replace(request, knobs=knobs), study, aim, families)


def _plan_point(request: Request, study: Study, aim: _Aim, families: list[str]) -> PointSolveJob:
    assert aim.goal != MEDIAN and request.knobs
    if aim.goal is None and len(families) < 2:
        raise study.error("", "has no goal; give one with --goal, or name two or more families to make equal.")
    knobs = read_knobs(study, request.knobs, families)
    job = PointSolveJob(
        study=study,
        question=study.question("solve", knobs=knobs, families=families, goal=aim.goal, tolerance=aim.tolerance),
        knobs=knobs,
        families=[*families] or [None],
        goal=aim.goal,
        tolerance_pct=aim.tolerance,
        sql=request.sql,
    )
    if request.sql:
        moved = {knob.key: knob.at(1 if knob.start < knob.high else 0) for knob in knobs}
        job.sql_writer()(knob_settings({knob.key: knob.ranks for knob in knobs}, moved))  # May refuse, before the work.
    return job


def _plan_sweep(request: Request, study: Study, aim: _Aim, families: list[str]) -> SweepSolveJob:
    sweep: SweepSetup | None = None
    if study.sweep_table is not None:
        sweep = sweep_of(study.document, study.sweep_table, {"seed": request.seed}, request.overrides or {})
    if aim.goal is None:
        stated = (sweep.spread_pct or sweep.band_pct) if sweep else DEFAULT_BAND_PCT
        goal = Goal(centre=None, within_pct=aim.spread or stated)
    else:
        goal = Goal(centre=aim.goal, within_pct=aim.tolerance)
    field = read_field(study, sweep, families, goal)
    levers = read_levers(study, field, request.knobs)
    question = study.question("solve", knobs=levers, points=field.points, solved=field.solved, goal=goal)
    return SweepSolveJob(
        study=study,
        question=replace(question, timelines=request.timelines or FIRST_TIMELINES),
        field=field,
        levers=levers,
        tolerance_pct=aim.tolerance,
        timelines=study.timelines if request.timelines else None,
        sql=request.sql,
    )


def _read_families(study: Study, families: str | Iterable[str] | None) -> list[str]:
    written = families.split(",") if isinstance(families, str) else families or ()
    names = list(dict.fromkeys(snake(str(name)) for name in written))
    if names == ["all"]:
        names = hunter_families(study.document)
    for name in names:
        study.model(family_settings(name))  # Explains an unknown family.
    return names
