"""The baseline job: today's timelines of some scenarios, kept for a later comparison."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from ...reports.common.overwrite import Claim
from ...reports.comparison import storage
from ...reports.comparison.result import Baseline
from ...runtime import engine
from ...runtime.job import Context
from ...scenarios.game.database import GameData
from ...scenarios.inputs.errors import ScenarioError
from ...scenarios.inputs.fields import validated
from .sides import SideLike, read_side, runnable
from .tasks import Sampling, Task, check_total, source_of, stated_timelines


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.baseline`."""

    scenarios: SideLike
    overrides: Mapping[str, Any] | None = None
    timelines: int | None = None
    seed: int | None = None
    threads: int | None = None


def plan(request: Request, game: GameData) -> BaselineJob:
    sampling = validated(Sampling, {"timelines": request.timelines, "seed": request.seed})
    threads = engine.thread_count(request.threads)
    tasks = {}
    for name, entry in runnable(read_side(request.scenarios, game), game).entries.items():
        source = source_of(name, entry, request.overrides or {}, game)
        tasks[name] = Task(
            source=source,
            seed=source.provenance.seed if sampling.seed is None else sampling.seed,
            timelines=sampling.timelines or stated_timelines(source),
        )
    if not tasks:
        raise ScenarioError("", "holds no scenario.", str(request.scenarios))
    check_total(tasks.values())
    return BaselineJob(tasks=tasks, threads=threads)


@dataclass(frozen=True)
class BaselineJob:
    tasks: dict[str, Task]
    threads: int

    @property
    def claim(self) -> Claim:
        return storage.BASELINE_CLAIM

    def run(self, context: Context) -> Baseline:
        total = len(self.tasks)
        runs = {}
        for done, (name, task) in enumerate(self.tasks.items()):
            runs[name] = task.run(self.threads, partial(context.report, done, total, "scenarios"))
        context.report(total, total, "scenarios")
        return Baseline(runs)
