"""The sweep job: finds what is left to do, has it run, and stores it as it comes."""

from __future__ import annotations

import hashlib
import json
import random
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...reports.sweep import rows, storage
from ...reports.sweep.result import Sweep, load_sweep, write_report
from ...reports.sweep.rows import Outcome
from ...runtime import models
from ...runtime.provenance import versions
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.names import snake
from ...scenarios.sweeps.reading import Plan
from .cells import Job, fingerprint, piece_size
from .progress import Progress, duration
from .workers import Outcomes, runner

if TYPE_CHECKING:
    import pyarrow as pa

_PROBES, _FURTHER_PROBES = 32, 256
_MOST_WAITING_ROWS = 2_000_000
_WORDING = ("name", "description")


def probe(plan: Plan) -> tuple[Job, models.Model]:
    """Finds the sweep's metrics and a cell that works. If none seems to, the fault is the file's, and is raised."""
    working, first_error, metrics = None, None, dict[str, None]()
    diagonal = plan.design.diagonal(_PROBES)
    for tried, cell in enumerate([*diagonal, *scattered(plan.design.count, _FURTHER_PROBES)]):
        if working and tried >= len(diagonal):
            break
        try:
            working = models.prepare(plan.document, plan.design.settings(cell))
            metrics |= dict.fromkeys(working.metrics)
        except ScenarioError as error:
            first_error = first_error or error
    if working is None:
        assert first_error
        raise first_error
    return Job(
        plan.document, tuple(metrics), plan.timelines, plan.seed, plan.target_error, plan.keep_timelines
    ), working


def scattered(count: int, most: int) -> list[int]:
    """A fair sample of cells. Even steps could keep hitting one value of a factor."""
    return sorted(random.Random(0).sample(range(count), min(count, most)))


def manifest_of(plan: Plan, job: Job) -> storage.Manifest:
    data = {str(key): value for key, value in plan.document.data.items()}
    wording = {snake(key): str(data.pop(key)) for key in list(data) if snake(key) in _WORDING}
    factors = plan.design.factors
    values = _as_json([list(factor.columns.items()) for factor in factors])
    identity = {
        "scenario": json.loads(_as_json(data)),
        "swept values": hashlib.sha256(values.encode()).hexdigest()[:16],
        "timelines": plan.timelines,
        "seed": plan.seed,
        "target_error": plan.target_error,
        "keep_timelines": plan.keep_timelines,
        "engine": f"{fingerprint()['engine']}-{fingerprint()['summaries']}",
        "game data": plan.document.game.digest,
    }
    return storage.Manifest(
        name=wording.get("name") or plan.document.name,
        description=wording.get("description", ""),
        identity=identity,
        count=plan.design.count,
        factors=[{"kind": factor.kind, "keys": list(factor.columns), "size": factor.size} for factor in factors],
        types=plan.design.types,
        metrics=list(job.metrics),
        band_pct=plan.band_pct,
        band_across=plan.band_across,
        versions=versions(plan.document.game),
    )


def _as_json(value: Any) -> str:
    return json.dumps(value, default=lambda item: item.tolist() if hasattr(item, "tolist") else str(item))


def cell_table(plan: Plan, job: Job, outcomes: Sequence[Outcome]) -> pa.Table:
    labels = plan.design.labels(outcome.cell for outcome in outcomes)
    return rows.cell_table(outcomes, labels, plan.design.types, job.metrics)


def save_interval_s(elapsed_s: float) -> float:
    """The work that a crash can cost. It grows, so that a night does not leave a hundred thousand files."""
    return min(max(elapsed_s / 50, 0.5), 30)


def run_sweep(
    plan: Plan,
    folder: Path,
    threads: int | None,
    scheduler: str | None,
    progress: Progress,
    overwrite: bool = False,
    report: bool = False,
) -> Sweep:
    job, model = probe(plan)
    manifest = manifest_of(plan, job)
    storage.resumes(folder, manifest, overwrite)
    if report:
        storage.report_claim(folder, manifest).check(folder, overwrite)
    with runner(threads, scheduler, progress) as run, storage.writing(folder, manifest, overwrite) as writer:
        numbers = np.flatnonzero(~writer.recover(progress.say))
        if done := manifest.count - len(numbers):
            progress.say(f"Resuming: {done:,} of {manifest.count:,} cells are done.")
        if len(numbers):
            if scheduler is None:
                job = job._replace(piece=piece_size(model))
            progress.start(done, manifest.count)
            with closing(run(job, plan.design, numbers)) as batches:
                _store(batches, lambda new: writer.add(cell_table(plan, job, new), rows.timeline_table(new)), progress)
            rate = f"{progress.timelines / progress.elapsed_s:,.0f} timelines/s"
            progress.say(f"Ran {progress.cells:,} cells in {duration(progress.elapsed_s)}, at {rate}.")
        sweep = load_sweep(folder)
        if report:
            progress.say(f"Wrote {write_report(sweep, folder, overwrite)}")
        return sweep


def run_unstored(plan: Plan, threads: int | None, scheduler: str | None, progress: Progress) -> Sweep:
    with tempfile.TemporaryDirectory() as folder:
        sweep = run_sweep(plan, Path(folder), threads, scheduler, progress)
    sweep.folder = None
    return sweep


def _store(batches: Outcomes, save: Callable[[list[Outcome]], None], progress: Progress) -> None:
    waiting: list[Outcome] = []
    due_s, rows_held = 0.0, 0
    try:
        for batch in batches:
            waiting += batch
            rows_held += sum(outcome.timelines if outcome.rows else 100 for outcome in batch)
            for outcome in batch:
                if outcome.error:
                    progress.fail(outcome.cell, outcome.error)
            if waiting and (progress.elapsed_s >= due_s or rows_held > _MOST_WAITING_ROWS):
                ready, waiting, rows_held = waiting, [], 0  # Taken first, so that an interruption cannot save it twice.
                save(ready)
                due_s = progress.elapsed_s + save_interval_s(progress.elapsed_s)
            progress.advance(len(batch), sum(outcome.timelines for outcome in batch))
    finally:
        progress.clear()
        if waiting:
            save(waiting)
