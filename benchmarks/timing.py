"""Clocks and rounds that the benchmarks share."""

import platform
import resource
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from petbalance.kernels.lanes import WIDTH

_VECTORS = {64: "AVX-512", 32: "AVX2", 16: "128-bit vectors"}


def cpu_s() -> float:
    """The CPU time of this process and of its finished children. A busy machine moves it little."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def best_seconds(
    contenders: Mapping[str, Callable[[], object]], rounds: int, clock: Callable[[], float] = cpu_s
) -> dict[str, float]:
    """Each contender's best time. The rounds are interleaved, so that a busy spell hits all alike."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, run in contenders.items():
            started = clock()
            run()
            best[name] = min(best[name], clock() - started)
    return best


def cpu_name() -> str:
    """The CPU, and the instructions that the kernel uses on it."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    fields = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    name = fields.get("model name") or platform.processor() or platform.machine()
    if "cpu family" in fields:
        name += f" (family {fields['cpu family']}, model {fields['model']})"
    return f"{name}, with {_VECTORS[WIDTH]}"
