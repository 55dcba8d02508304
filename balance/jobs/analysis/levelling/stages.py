"""The progress of a search. How many trials it takes is not known beforehand, so it counts up and names its stage."""

from enum import Enum

from ....runtime.job import Context


class Stage(Enum):
    """In the order that they come."""

    START = "as it stands"
    SLOPES = "measuring the knobs"
    SEARCH = "searching"
    ROUNDING = "rounding"
    CLOSING = "closing what it can"
    CHECK = "checking on a fresh seed"


class CellCounter:
    """Reports the cells simulated so far, over all the trials of a job."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._cells = 0

    def add(self, cells: int, stage: Stage) -> None:
        self._cells += cells
        detail = f"stage {list(Stage).index(stage) + 1} of {len(Stage)}: {stage.value}"
        self._context.report(self._cells, None, "cells", detail)
