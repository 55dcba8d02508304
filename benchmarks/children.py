"""The time and memory of a whole Python process, on a Unix.

This imports nothing large, as a child starts out with its parent's peak memory.
"""

import os
import shlex
import subprocess
import sys
import time
from typing import IO, NamedTuple

_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float


def cost_of(*arguments: str, output: IO[str] | int = subprocess.DEVNULL) -> Cost:
    """Runs Python with these arguments, and exits if that fails."""
    command = [sys.executable, *arguments]
    started_s = time.perf_counter()
    child = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {shlex.join(command)}")
    return Cost(
        cpu_s=usage.ru_utime + usage.ru_stime,
        wall_s=time.perf_counter() - started_s,
        peak_mb=usage.ru_maxrss * _BYTES_PER_RSS_UNIT / 1e6,
    )
