"""How Python calls the kernel."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..records import allocate
from . import vocabulary as s
from .layout import LogEntry, Match, Plan
from .loop import run_matches

LOG_FIELDS = tuple(LogEntry.__annotations__)

_local = threading.local()


class Batch(NamedTuple):
    """Results for a run of matches."""

    matches: NDArray[np.float64]  # By match and MATCH_RESULTS.
    units: NDArray[np.float64]  # By match, unit and UNIT_RESULTS.
    damage: NDArray[np.float64]  # By match and ability.
    tallies: NDArray[np.float64]  # By ability and TALLIES, summed over the matches.
    log: NDArray[np.float64]  # By entry and LOG_FIELDS.


def make_plan(
    settings: s.Settings, tables: Mapping[str, Sequence[Any]], outfits: Sequence[Mapping[str, Sequence[Any]]]
) -> NDArray[Any]:
    """Lays rows of the vocabulary out as the kernel reads them."""
    plan = allocate(Plan)
    plan["settings"][0] = settings
    for name, rows in tables.items():
        plan[name][0, : len(rows)] = rows
    for unit, outfit in enumerate(outfits):
        for name, rows in outfit.items():
            plan["outfits"][name][0, unit, : len(rows)] = rows
    return plan


def run_batch(plan: NDArray[Any], seed: int, first: int, count: int, log_capacity: int = 0) -> Batch:
    """Simulates matches `first` onwards on the calling thread, without the GIL. A log stops when it is full."""
    units, abilities = (int(plan["settings"][name][0]) for name in ("units", "abilities"))
    batch = Batch(
        np.zeros((count, len(s.MATCH_RESULTS))),
        np.zeros((count, units, len(s.UNIT_RESULTS))),
        np.zeros((count, abilities)),
        np.zeros((abilities, len(s.TALLIES))),
        np.zeros((log_capacity, len(LOG_FIELDS))),
    )
    if not hasattr(_local, "workspace"):
        _local.workspace = allocate(Match).view(np.uint8)
    logged = run_matches(plan.view(np.uint8), _local.workspace, seed & 0xFFFFFFFF, seed >> 32, first, *batch)
    return batch._replace(log=batch.log[:logged])
