"""What both ways of solving share: the check's seed, the answer as edits, and the answer as SQL."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from ...reports.analysis.data import Edit, Solved, SqlPatch
from ...reports.analysis.result import Solution
from ...reports.common.files import check_file
from ...runtime.job import Context
from ...runtime.precision import other_seed
from ...scenarios.game.catalog import Catalog
from ...scenarios.game.documents import Document
from ...scenarios.game.relative import GROUPS, as_relative
from ...scenarios.game.tuning import locate_tuning
from ...scenarios.importers.server.own_tuning import OwnTuning
from ...scenarios.inputs.errors import ScenarioError
from .keys import TUNING, current_value, group_numbers, written_value
from .trials import AnalysisJob, Study

CHECK_FACTOR = 4  # The check has this many times the timelines of a trial.
UNTIMED = "The target outlives some fights, so the time to kill is not known; raise fight.length_s."


@dataclass(frozen=True, kw_only=True)
class SolveJob(AnalysisJob):
    sql: Path | None  # Where the caller means to save the answer as SQL.
    refuses_empty_sql: ClassVar[bool] = False

    def check_sql_file(self, context: Context) -> None:
        if self.sql:
            check_file(self.sql, context.overwrite)

    def as_patch(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Values of the knobs, as a tuning file must state them to be right as a `--patch` on this scenario."""
        return OwnTuning(self.study.document).patch_for(values)

    def solution(self, answer: Solved) -> Solution:
        """The result. If it is to be saved as SQL, it says whether that holds all of the answer."""
        if self.sql and answer.met:
            with suppress(ScenarioError):  # Saving the SQL will raise it, once the answer has been shown.
                patch = _sql_patch(self.study.document, refuses_empty=False, values=answer.values)
                answer = replace(answer, is_sql_partial=bool(patch.left))
        return Solution(answer, self.sql_writer())

    def sql_writer(self) -> partial[SqlPatch]:
        """The function that turns values of the knobs into a SQL patch."""
        return partial(_sql_patch, self.study.document, self.refuses_empty_sql)


def _sql_patch(document: Document, refuses_empty: bool, values: Mapping[str, Any]) -> SqlPatch:
    from ...scenarios.importers.server.writing import as_sql

    written = as_sql(values, document)
    if refuses_empty and written.is_empty and written.left:
        raise ScenarioError("", f"its knobs cannot be written as SQL. {written.left[0]}", document.source)
    return SqlPatch(text=written.text, left=written.left)


def check_seed(study: Study) -> int:
    """A seed that the search has not seen."""
    return other_seed(study.seed, 2) % 2**32


def edits_of(study: Study, values: Mapping[str, Any], changed: Mapping[str, Any] | None = None) -> list[Edit]:
    """The old and the new value of each key that the answer `values` changes, or of those among `changed`."""
    before = study.pet_setup({})
    after = study.pet_setup(values)
    edits = []
    for key, new in (values if changed is None else changed).items():
        if not isinstance(new, str):
            edits.append(Edit(key=key, old=current_value(study, key, {}), new=new, detail=""))
            continue
        detail = _moved_numbers(key, before.catalog, after.catalog) if before and after else ""
        edits.append(Edit(key=key, old=written_value(study, key) or as_relative(1), new=new, detail=detail))
    return [edit for edit in edits if edit.old != edit.new]


def _moved_numbers(key: str, before: Catalog, after: Catalog) -> str:
    """What a factor does to a spell's highest rank, as in "rank 6: min 47 -> 66, max 67 -> 94"."""
    if not key.startswith(TUNING):
        return ""
    name, part, field = locate_tuning(before.spells, before.families, key.removeprefix(TUNING))
    if name not in before.spells.rows:
        return ""
    rank = int(part.removeprefix("rank_") or before.ranks(name))
    old, new = (catalog.spell(name, rank) for catalog in (before, after))
    fields = group_numbers(old, field) if field in GROUPS else [field]
    moves = [f"{each} {old.number(each):g} -> {new.number(each):.6g}" for each in fields]
    return f"rank {rank}: {', '.join(moves)}" if before.ranks(name) > 1 else ", ".join(moves)


def idle_knob_note(key: str) -> str:
    return f"{key} has no effect here, so it was left alone."


def spent_knob_note(key: str, low: object, high: object) -> str:
    return f"{key} is at an end of its range, {low} to {high}; a wider one may do better."
