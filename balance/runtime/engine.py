"""Runs a packed scenario's timelines on a pool of threads."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from ..kernels import vocabulary as v
from ..scenarios.inputs.errors import ScenarioError, shown
from ..scenarios.timeline.luck import plan_luck
from ..scenarios.timeline.plan import Packed, by_name

if TYPE_CHECKING:
    from ..kernels.timeline import Batch

MOST_THREADS = 1024
_EVENTS_PER_BATCH = 5_000_000  # A few hundredths of a second, so that Ctrl-C is soon heard.
_WIDEST_LANES = 64  # A batch of any other multiple would leave lanes empty on some CPU.

OnBatch = Callable[[int], None]  # Told how much is done so far. It stops the work by raising.
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def thread_count(threads: int | None) -> int:
    """Checks a number of threads. None means every core that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if isinstance(threads, bool) or not hasattr(threads, "__index__") or not 1 <= threads <= MOST_THREADS:
        raise ScenarioError("threads", f"should be a whole number from 1 to {MOST_THREADS}, not {shown(threads)}.")
    return int(threads)


def spans(first: int, count: int, size: int) -> Iterator[range]:
    """Timelines `first` onwards, `size` at a time."""
    return (range(start, min(start + size, first + count)) for start in range(first, first + count, size))


def in_order(work: Callable[[Task], Outcome], tasks: Iterable[Task], threads: int) -> Iterator[Outcome]:
    """Like `map`, on threads, with only a few results waiting at a time.

    If the caller stops early, as a cancelled job does, the tasks that have not begun are dropped.
    """
    if threads == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    waiting: deque[Future[Outcome]] = deque()
    try:
        for task in tasks:
            waiting.append(pool.submit(work, task))
            if len(waiting) > 3 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def batch_size(packed: Packed) -> int:
    """Timelines in a batch. It depends on the scenario alone, so sums are taken in one order whatever the threads."""
    from ..kernels.timeline import MAX_BATCH

    full_lanes = max(_EVENTS_PER_BATCH // packed.events // _WIDEST_LANES, 1)
    return min(full_lanes * _WIDEST_LANES, MAX_BATCH)


def plan_of(packed: Packed, with_luck: bool = False) -> Any:
    """The packed scenario as the arrays that the kernel takes. `with_luck` has the kernel keep its sums of luck."""
    from ..kernels.timeline import make_plan

    tables = by_name(packed.tables)
    if not with_luck:
        return make_plan(packed.settings, tables)
    luck = plan_luck(packed.tables)
    return make_plan(packed.settings, {**tables, "luck": luck.abilities, "proc_luck": luck.procs}, luck.sums)


def batches(
    packed: Packed, seed: int, timelines: int, threads: int, first: int = 0, banded: int = 0, with_luck: bool = False
) -> Iterator[Batch]:
    """Runs timelines `first` onwards, in order. Those numbered below `banded` also keep their damage by window."""
    from ..kernels.timeline import run_batch

    plan = plan_of(packed, with_luck)
    size = batch_size(packed)
    end = first + timelines
    starts = range(first, end, size)

    def work(start: int) -> Batch:
        return run_batch(plan, seed, start, min(size, end - start), keep_windows=start < banded)

    return in_order(work, starts, min(threads, len(starts)))


def warm_up() -> None:
    """Loads the kernel, or compiles it if this is its first use."""
    from ..kernels.timeline import make_plan, run_batch

    empty_fight = v.Settings(
        shortest_ms=1,
        longest_ms=1,
        sample_ms=1,
        whole_numbers=True,
        least_armor_factor=0,
        opening_procs=0,
        stats=0,
        auras=0,
        abilities=0,
        timers=0,
        rotations=0,
        pools=0,
        clocks=1,
        schedule=0,
    )
    run_batch(make_plan(empty_fight, {}), 0, 0, 1)
