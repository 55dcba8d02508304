"""What a dry run says of a sweep."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from ..common.base import Shown
from ..common.text import counted, duration

if TYPE_CHECKING:
    from rich.console import Console

_BYTES_BY_UNIT = {"GB": 1e9, "MB": 1e6, "kB": 1e3}


@dataclass(frozen=True)
class Estimate(Shown):
    """What a sweep would take. `timelines`, `seconds` and `disk_bytes` are for the cells that are left to do."""

    cells: int
    done: int
    failing: int
    reasons: dict[int, str]  # By the number of the first cell to fail in each way.
    timelines: int
    threads: int
    seconds: float
    disk_bytes: int
    free_bytes: int

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance sweep --dry-run --json` prints."""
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

    def _print(self, console: Console) -> None:
        console.out(str(self), highlight=False)


def _size(count_bytes: int) -> str:
    for unit, scale in _BYTES_BY_UNIT.items():
        if count_bytes >= scale:
            return f"{count_bytes / scale:,.1f} {unit}"
    return f"{count_bytes:,.1f} bytes"
