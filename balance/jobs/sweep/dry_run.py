"""A dry run: checks every cell, and estimates time and disk from a few of them."""

from __future__ import annotations

import io
import shutil
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...reports.common.files import existing_part
from ...reports.common.text import counted
from ...reports.sweep import rows, storage
from ...runtime import models
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.sweeps.reading import Plan
from .cells import BLOCK, Job, planned_count, reason, run_cells
from .job import cell_table, manifest_of, probe, save_interval_s, scattered
from .progress import Progress, duration

_TRIED_CELLS = 32
_TRYING_S = 3.0
_MOST_REASONS = 20


@dataclass(frozen=True)
class Estimate:
    """What a sweep would take. `timelines`, `seconds` and `disk_bytes` are for the cells that are left to do."""

    cells: int
    done: int
    failing: int
    reasons: dict[int, str]  # The first cell to fail in each way.
    timelines: int
    threads: int
    seconds: float
    disk_bytes: int
    free_bytes: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        lines = [f"{counted(self.cells, 'cell')}: {self.failing:,} would fail, and {self.done:,} are done already."]
        lines += [f"  Cell {cell}: {why}" for cell, why in self.reasons.items()]
        lines += [
            f"Time: about {duration(self.seconds)} on {counted(self.threads, 'thread')} like this machine's, "
            f"for {counted(self.timelines, 'timeline')}.",
            f"Disk: about {_size(self.disk_bytes)}, of {_size(self.free_bytes)} free.",
        ]
        return "\n".join(lines)


def _size(count: float) -> str:
    unit, scale = next(
        pair for pair in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3), ("bytes", 1)) if max(count, 1) >= pair[1]
    )
    return f"{count / scale:,.1f} {unit}"


def estimate(plan: Plan, folder: Path | None, threads: int, overwrite: bool, progress: Progress) -> Estimate:
    job, model = probe(plan)
    manifest, done = manifest_of(plan, job), set[int]()
    if folder and storage.resumes(folder, manifest, overwrite):
        for path in storage.parts(folder):
            done.update(storage.read_part(path, manifest, ["cell"])["cell"].to_pylist())
    working, failing, reasons, prepare_s = _check_cells(plan, done, progress)
    model.warm_up()
    tried = [working[at] for at in scattered(len(working), _TRIED_CELLS)]
    timelines, cell_s, cell_bytes, part_bytes = _try_cells(plan, job, tried) if tried else (0, 0, 0, 0)
    # Packing a scenario holds the GIL, so no number of threads brings a cell below that time.
    seconds = len(working) * max((cell_s + prepare_s) / threads, prepare_s)
    disk_bytes = len(working) * cell_bytes + part_bytes * (1 + seconds / save_interval_s(seconds / 2))
    free_bytes = shutil.disk_usage(existing_part(folder or Path())).free
    total = round(len(working) * timelines)
    return Estimate(manifest.count, len(done), failing, reasons, total, threads, seconds, round(disk_bytes), free_bytes)


def _check_cells(plan: Plan, done: set[int], progress: Progress) -> tuple[list[int], int, dict[int, str], float]:
    """The cells that would run, how many would not and why, and the mean time that packing one takes."""
    working, first_cells = [], dict[str, int]()
    left = plan.design.count - len(done)
    progress.start(0, left)
    for cell in range(plan.design.count):
        if cell not in done:
            try:
                models.prepare(plan.document, plan.design.settings(cell))
                working.append(cell)
            except ScenarioError as error:
                if len(first_cells) < _MOST_REASONS:
                    first_cells.setdefault(reason(error), cell)
            progress.advance(1)
    progress.clear()
    reasons = {cell: why for why, cell in first_cells.items()}
    return working, left - len(working), reasons, progress.elapsed_s / max(left, 1)


def _try_cells(plan: Plan, job: Job, cells: list[int]) -> tuple[float, float, float, float]:
    """Timelines, seconds and bytes of the mean cell, and the bytes of an empty part."""
    brief = job._replace(timelines=min(job.timelines, BLOCK), target_error=None)
    outcomes, counts, seconds, deadline = [], [], [], time.monotonic() + _TRYING_S
    for cell in sorted(cells, key=lambda cell: cell * 2654435761 % 2**32):  # Shuffled, in case time runs out.
        model, started = models.prepare(plan.document, plan.design.settings(cell)), time.perf_counter()
        counts.append(planned_count(job, model, job.seed))
        piloted = time.perf_counter()
        model.sample(job.seed, 0, brief.timelines)
        seconds.append(piloted - started + (time.perf_counter() - piloted) * counts[-1] / brief.timelines)
        outcomes += run_cells(brief, [(cell, plan.design.settings(cell))])
        if time.monotonic() > deadline:
            break
    timelines, table = sum(counts) / len(counts), cell_table(plan, job, outcomes)
    part_bytes = _stored_bytes(table[:1])
    cell_bytes = (_stored_bytes(table) - part_bytes) / max(len(table) - 1, 1)
    if kept := rows.timeline_table(outcomes):
        cell_bytes += timelines * _stored_bytes(kept) / len(kept)
    return timelines, sum(seconds) / len(seconds), cell_bytes, part_bytes


def _stored_bytes(table: Any) -> int:
    buffer = io.BytesIO()
    storage.encode(table, buffer, "")
    return buffer.tell()
