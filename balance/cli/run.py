"""`petbalance run`."""

from . import options as o
from .waiting import run_job


def run(
    game: o.Game,
    scenario: o.Scenario,
    timelines: o.Timelines = None,
    target_error: o.TargetError = None,
    estimator: o.Estimator = None,
    seed: o.Seed = None,
    threads: o.Threads = None,
    settings: o.Settings = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    as_json: o.Json = False,
) -> None:
    """Simulate a pet, and show its DPS.

    Each simulated fight is called a timeline. `petbalance list presets` shows the scenarios that come with it.
    """
    from ..jobs.run import Request, plan

    request = Request(
        scenario=scenario,
        timelines=timelines,
        target_error=target_error,
        seed=seed,
        threads=threads,
        estimator=estimator,
        overrides=o.overrides(settings),
        stream=True,
    )
    run_job(plan(request, game), out=out, overwrite=overwrite, as_json=as_json)
