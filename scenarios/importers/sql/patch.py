"""An SQL patch to `spell_bonus_data` and `pet_levelstats`, read as overrides."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ...game.database import GameData
from ...inputs.errors import ScenarioError, blamed_on
from ...inputs.files import read_text
from .server import Subject

if TYPE_CHECKING:
    from .stock_replay.replay import Statement

LARGEST_PATCH = 10_000_000  # Bytes.


@dataclass(frozen=True)
class Patch:
    name: str  # Of its file.
    overrides: dict[str, float]  # Each number that changes, as `tuning.claw.rank_11.ap_coefficient`.
    statements: list[Statement]
    concerned: list[Subject]  # The rows that it changes. If there are none, those that it writes as they were.


def read_patch(path: Path, game: GameData) -> Patch:
    """Replays a patch on the game's `azerothcore` numbers, in memory. No database is involved."""
    with blamed_on(str(path)):
        if find_spec("sqlglot") is None:
            raise ScenarioError("", "reading SQL needs sqlglot; install it with: pip install 'petbalance[sql]'")
        from .stock_replay.replay import replay

        replayed = replay(read_text(path, LARGEST_PATCH), game)
        if not replayed.statements:
            raise ScenarioError("", "holds no SQL statement; check that it is the right file, and not all comments.")
    return Patch(
        name=path.name,
        overrides=replayed.overrides,
        statements=replayed.statements,
        concerned=replayed.changed or replayed.touched,
    )
