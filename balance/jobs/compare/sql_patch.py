"""SQL patches to `spell_bonus_data` and `pet_levelstats`, read as overrides and written from them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...scenarios.game.database import bundled
from ...scenarios.game.documents import Document
from ...scenarios.importers.sql.coverage import covering
from ...scenarios.importers.sql.server import Subject
from ...scenarios.importers.sql.writing import as_sql
from ...scenarios.inputs.errors import ScenarioError, blamed_on
from ...scenarios.inputs.files import read_text

if TYPE_CHECKING:
    from ...scenarios.importers.sql.replay import Statement

LARGEST_PATCH = 10_000_000  # Bytes.


@dataclass(frozen=True)
class Patch:
    overrides: dict[str, float]  # Each number that changes, as `tuning.claw.rank_11.ap_coefficient`.
    statements: list[Statement]
    _concerned: list[Subject] = field(repr=False)

    def scenarios(self) -> list[Document]:
        """For the pets and levels that it touches. Empty if there are none."""
        return covering(self._concerned, bundled())


def read_patch(path: str | os.PathLike[str]) -> Patch:
    """Replays a patch on the bundled `azerothcore` numbers, in memory. No database is involved."""
    with blamed_on(str(path)):
        if find_spec("sqlglot") is None:
            raise ScenarioError("", "reading SQL needs sqlglot; install it with: pip install 'petbalance[sql]'")
        from ...scenarios.importers.sql.replay import replay

        overrides, statements, changed, touched = replay(read_text(Path(path), LARGEST_PATCH), bundled())
        if not statements:
            raise ScenarioError("", "holds no SQL statement; check that it is the right file, and not all comments.")
    return Patch(overrides, statements, changed or touched)


def write_patch(tuning: Mapping[str, float], scenario_document: Mapping[str, Any]) -> str:
    """The SQL for these keys, with or without `tuning.` in front. Raises ScenarioError for one that it cannot hold."""
    return as_sql(tuning, scenario_document, bundled())
