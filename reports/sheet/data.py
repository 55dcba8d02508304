"""The plain data of a family's sheet."""

import statistics
from dataclasses import dataclass
from typing import NamedTuple

from ..common.text import lower_is_better
from ..ranking.result import Ranking
from ..run.result import Result


class RankEntry(NamedTuple):
    rank: int
    level: int  # At which it is learned.
    effect: str


class SpellEntry(NamedTuple):
    name: str
    role: str  # "ability", "command", "opener", "proc" or "passive".
    rank: int  # The pet's.
    usage: str  # Its cost or trigger, and its conditions.
    ranks: list[RankEntry]

    @property
    def effect(self) -> str:
        return self.ranks[self.rank - 1].effect


class Place(NamedTuple):
    """Where a family stands among all of them, exotic ones included."""

    place: int  # 1 is the best.
    families: int
    value: float
    stderr: float
    median: float
    from_median_pct: float


@dataclass(frozen=True, eq=False, repr=False)
class SheetData:
    family: str
    metric: str
    spells: list[SpellEntry]
    run: Result
    ranking: Ranking | None  # None unless it is a hunter's pet.

    @property
    def standing(self) -> Place | None:
        """The family's `place` among so many `families`, its `value`, their `median`, and `from_median_pct`."""
        if self.ranking is None:
            return None
        values = [row.value for row in self.ranking.standings]
        own = next(row for row in self.ranking.standings if row.name == self.family)
        median = statistics.median(values)
        better = sum(value < own.value if lower_is_better(self.metric) else value > own.value for value in values)
        return Place(
            place=better + 1,
            families=len(values),
            value=own.value,
            stderr=own.stderr,
            median=median,
            from_median_pct=100 * (own.value / median - 1) if median else 0.0,
        )
