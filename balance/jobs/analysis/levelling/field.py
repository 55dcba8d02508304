"""The field that `solve` levels: its rivals, its points, and the goal that holds at each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ....reports.common.spread import Levelness, gaps_pct, levelness
from ....reports.common.statistics import Values
from ....scenarios.sweeps.design import Design, Factor, hunter_families
from ....scenarios.sweeps.points import FAMILY, Points, as_points
from ....scenarios.sweeps.reading import SweepSetup
from ....scenarios.sweeps.values import canonical
from ..trials import Study

MEDIAN: Literal["median"] = "median"
MOST_CELLS = 5000


class Goal(NamedTuple):
    centre: float | Literal["median"] | None  # What each rival should be near. None if only their spread counts.
    within_pct: float  # The widest spread, or the widest gap from the centre.


@dataclass(frozen=True)
class Field:
    points: Points
    families: list[str | None]  # Of each rival. None in an arena or a rotation.
    solved: list[int]  # The rivals that must meet the goal. Any others only give the median.
    goal: Goal

    @property
    def bystanders(self) -> list[int]:
        return [rival for rival in range(len(self.points.rivals)) if rival not in self.solved]

    @property
    def has_free_level(self) -> bool:
        """Whether the goal would hold just as well with every rival a tenth stronger."""
        return self.goal.centre is None or (self.goal.centre == MEDIAN and not self.bystanders)

    def centres(self, means: Values) -> Values:
        """What gaps are measured from at each point. `means` are by point and rival."""
        if isinstance(self.goal.centre, float):
            return np.full(len(means), self.goal.centre)
        return np.asarray(np.median(means[:, self.bystanders or self.solved], axis=1))

    def levelness(self, means: Values) -> Levelness:
        """The solved rivals' gaps, and at each point the figure that the goal limits."""
        if self.goal.centre is None:
            return levelness(means)
        gaps = gaps_pct(means[:, self.solved], self.centres(means))
        return Levelness(gaps=gaps, worst=np.abs(gaps).max(axis=1))


def read_field(study: Study, sweep: SweepSetup | None, families: Sequence[str], goal: Goal) -> Field:
    """The field of a sweep, or of a lone scenario. `families` are those to solve for, if any were named."""
    factors = list(sweep.design.factors) if sweep else []
    across = sweep.band_across if sweep else None
    own = study.pet_setup({})
    if own and (across is None or canonical(across) == FAMILY):
        swept = [factor for factor in factors if list(map(canonical, factor.columns)) == [FAMILY]]
        listed = [name for factor in swept for column in factor.columns.values() for name in column]
        listed = [own.catalog.family(str(name), f"sweep.grid.{FAMILY}").name for name in listed]
        families = [own.catalog.family(name, "families").name for name in families] or listed or [own.pet.family.name]
        rivals = list(families)
        if goal.centre == MEDIAN:
            rivals += listed if len(listed) > 1 else hunter_families(study.document)
        factors = [factor for factor in factors if factor not in swept]
        factors.append(Factor("grid", {FAMILY: list(dict.fromkeys(rivals))}))
        across = FAMILY
    if (cells := Design(factors).count) > MOST_CELLS:
        raise study.error("sweep", f"has {cells:,} cells, and solve takes at most {MOST_CELLS:,}; use fewer points.")
    points = as_points(factors, across)
    if any(FAMILY in map(canonical, settings) for settings in points.settings):
        raise study.error("sweep.band_across", "should be the axis on which the family changes; name it, or remove it.")
    if across is None:
        points = points._replace(rivals=[study.provenance.name])
    return _with_solved(study, points, families, goal)


def _with_solved(study: Study, points: Points, families: Sequence[str], goal: Goal) -> Field:
    setups = [study.pet_setup(points.cell(0, rival)) for rival in range(len(points.rivals))]
    of_rivals = [setup.pet.family.name if setup else None for setup in setups]
    if missing := [name for name in families if name not in of_rivals]:
        raise study.error("families", f"{missing[0]} is not among the sweep's {points.across} axis; add it there.")
    solved = [rival for rival, family in enumerate(of_rivals) if not families or family in families]
    if goal.centre != MEDIAN:
        points = points._replace(
            rivals=[points.rivals[rival] for rival in solved],
            rival_settings=[points.rival_settings[rival] for rival in solved],
        )
        of_rivals = [of_rivals[rival] for rival in solved]
        solved = list(range(len(solved)))
    if len(points.rivals) < 2 and not isinstance(goal.centre, float):
        raise study.error("", "has no goal; give one with --goal, or name two or more families to make equal.")
    return Field(points=points, families=of_rivals, solved=solved, goal=goal)
