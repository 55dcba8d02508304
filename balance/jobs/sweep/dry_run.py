"""A sweep's dry run: checks every cell, and estimates time and disk from a few of them."""

from __future__ import annotations

import shutil
import time
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from ...reports.common.files import existing_part
from ...reports.sweep import rows, storage
from ...reports.sweep.estimate import Estimate
from ...runtime import estimates, models
from ...runtime.job import Context
from ...scenarios.game.database import GameData
from ...scenarios.inputs.errors import ScenarioError
from .cells import BLOCK_TIMELINES, Cell, planned_count, reason, run_cells
from .job import Request, SweepJob, plan, scattered
from .recording import save_interval_s

_TRIED_CELLS = 32
_TRYING_S = 3.0
_MOST_REASONS = 20


class _Checked(NamedTuple):
    """What packing the cells that are left to do has shown."""

    working: list[int]
    failing: int
    reasons: dict[int, str]  # By the number of the first cell to fail in each way.
    packing_s: float  # Of the mean cell.


class _Cost(NamedTuple):
    """What the mean cell takes to simulate and to store."""

    timelines: float = 0
    seconds: float = 0
    cell_bytes: float = 0
    part_bytes: float = 0  # Of a part, apart from its cells.


def plan_dry_run(request: Request, game: GameData) -> DryRunJob:
    """Plans the dry run of a sweep's own request. The estimate is for this machine, so it needs no cluster."""
    return DryRunJob(plan(replace(request, scheduler=None), game))


@dataclass(frozen=True)
class DryRunJob:
    sweep: SweepJob

    @property
    def claim(self) -> None:
        """A dry run writes nothing. It only looks in the context's folder for cells that are done."""

    def run(self, context: Context) -> Estimate:
        sweep = self.sweep
        done = set[int]()
        if context.out and storage.resumes(context.out, sweep.manifest, context.overwrite):
            done = storage.stored_cells(context.out, sweep.manifest)
        checked = self._check_cells(done, context)
        cost = self._try_cells(checked.working, context) if checked.working else _Cost()
        cells = len(checked.working)
        # Packing a scenario holds the GIL, so no number of threads brings a cell below that time.
        seconds = cells * max((cost.seconds + checked.packing_s) / sweep.threads, checked.packing_s)
        parts = 1 + seconds / save_interval_s(seconds / 2)
        return Estimate(
            cells=sweep.manifest.count,
            done=len(done),
            failing=checked.failing,
            reasons=checked.reasons,
            timelines=round(cells * cost.timelines),
            threads=sweep.threads,
            seconds=seconds,
            disk_bytes=round(cells * cost.cell_bytes + parts * cost.part_bytes),
            free_bytes=shutil.disk_usage(existing_part(context.out or Path())).free,
        )

    def _check_cells(self, done: set[int], context: Context) -> _Checked:
        setup = self.sweep.setup
        left = setup.design.count - len(done)
        working = []
        first_cell_by_reason: dict[str, int] = {}
        started = time.perf_counter()
        for checked, cell in enumerate((cell for cell in range(setup.design.count) if cell not in done), 1):
            try:
                models.prepare(setup.document, setup.design.settings(cell))
                working.append(cell)
            except ScenarioError as error:
                if len(first_cell_by_reason) < _MOST_REASONS:
                    first_cell_by_reason.setdefault(reason(error), cell)
            context.report(checked, left, "cells")
        return _Checked(
            working=working,
            failing=left - len(working),
            reasons={cell: why for why, cell in first_cell_by_reason.items()},
            packing_s=(time.perf_counter() - started) / max(left, 1),
        )

    def _try_cells(self, working: list[int], context: Context) -> _Cost:
        """Times the first block of a few cells, and measures their rows."""
        recipe = self.sweep.recipe
        brief = recipe._replace(timelines=min(recipe.timelines, BLOCK_TIMELINES), target_error=None)
        numbers = [working[at] for at in scattered(len(working), _TRIED_CELLS)]
        self.sweep.model.warm_up()
        tried = []
        counts = []
        seconds = []
        deadline = time.monotonic() + _TRYING_S
        for number in sorted(numbers, key=lambda number: number * 2654435761 % 2**32):  # Shuffled, as time may run out.
            context.stop_if_cancelled()
            cell = Cell(number, self.sweep.setup.design.settings(number))
            model = models.prepare(recipe.document, cell.settings)
            started = time.perf_counter()
            count = planned_count(recipe, model, recipe.seed)
            piloted = time.perf_counter()
            estimates.values(model, recipe.estimator, recipe.seed, range(brief.timelines))
            seconds.append(piloted - started + (time.perf_counter() - piloted) * count / brief.timelines)
            counts.append(count)
            tried += run_cells(brief, [cell])
            if time.monotonic() > deadline:
                break
        table = self.sweep.cell_table(tried)
        part_bytes = storage.size_bytes(table[:1])
        cell_bytes = (storage.size_bytes(table) - part_bytes) / max(len(table) - 1, 1)
        if kept := rows.timeline_table(tried):
            cell_bytes += fmean(counts) * storage.size_bytes(kept) / len(kept)
        return _Cost(timelines=fmean(counts), seconds=fmean(seconds), cell_bytes=cell_bytes, part_bytes=part_bytes)
