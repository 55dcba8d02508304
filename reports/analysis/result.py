"""The answer to a balance question: a table, a chart and a few words."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..common import checksums, files, page
from ..common.base import Charted, Described, Saved
from ..common.overwrite import Claim
from ..common.pictures import Picture
from ..common.provenance import Provenance
from ..common.summary import Findings
from . import charts, storage, views
from .data import Answer, Edit, Solved, SolvedSweep, SqlPatch

if TYPE_CHECKING:
    import pandas as pd


class Analysis(Described, Charted, Saved):
    """What `stat_weights`, `sensitivity` or `best_talents` found."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer

    @property
    def table(self) -> pd.DataFrame:
        """The figures. docs/analysis.md describes the columns of each kind."""
        return self._answer.table

    @property
    def provenance(self) -> Provenance:
        """The scenario, the seed and the versions that gave this answer."""
        return self._answer.question.provenance

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return storage.to_dict(self._answer)

    def _findings(self) -> Findings:
        return views.findings(self._answer)

    def _pictures(self) -> list[Picture]:
        return [charts.picture(self._answer)]

    def _claim(self) -> Claim:
        return storage.claim(self._answer.question)

    def _contents(self) -> Mapping[str, files.Content]:
        report = page.report(self._findings(), self._pictures(), self.provenance.scenario, self.provenance.versions)
        return {storage.json_file(self._answer.question): checksums.json_file(self.to_dict()), **report}


class Solution(Analysis):
    """What `solve` found. Its `table` is the check on a fresh seed."""

    _answer: Solved

    def __init__(self, answer: Solved, as_sql: Callable[[Mapping[str, Any]], SqlPatch]) -> None:
        super().__init__(answer)
        self._as_sql = as_sql  # From the job, as only a game knows the server's rows.

    @cached_property
    def _sql(self) -> SqlPatch:
        return self._as_sql(self.values)

    @property
    def values(self) -> dict[str, Any]:
        """The answer by dotted key, ready to pass as `overrides`. A value is a number, or a factor such as "*1.4"."""
        return dict(self._answer.values)

    @property
    def edits(self) -> pd.DataFrame:
        """A row for each key that changes: its `old` and `new` values, and in `detail` what a factor comes to."""
        import pandas as pd

        return pd.DataFrame(list(self._answer.edits), columns=Edit._fields).set_index("key")

    @property
    def points(self) -> pd.DataFrame | None:
        """A row for each point of the sweep, with whether it is `met` and if not the `reason`.

        None for named knobs at one point.
        """
        return self._answer.points if isinstance(self._answer, SolvedSweep) else None

    @property
    def left_out_of_sql(self) -> list[str]:
        """The edits that `save_sql` cannot write, each with the reason."""
        return list(self._sql.left)

    @property
    def met(self) -> bool:
        """Whether the goal held on a fresh seed, at every point."""
        return self._answer.met

    def to_toml(self) -> str:
        """Return the answer as a `[tuning]` table, after any keys of the scenario itself."""
        return views.as_toml(self._answer.patch)

    def save_sql(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write all that SQL can express of the answer, as `--sql` does, but even if the goal was not met.

        Parameters
        ----------
        path : str or path
            The file to write.
        overwrite : bool
            Replace a file that holds anything else.

        Returns
        -------
        pathlib.Path
            The file.

        Raises
        ------
        ScenarioError
            If the knobs were named, at one point, and SQL can express none of them.
        """
        return files.write_file(path, self._sql.text.encode(), overwrite)

    def _contents(self) -> Mapping[str, files.Content]:
        return {storage.TUNING_FILE: self.to_toml().encode(), **super()._contents()}
