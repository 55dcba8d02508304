"""Every composition of a size against every other."""

import re
from collections.abc import Mapping
from itertools import combinations_with_replacement
from typing import Any

from ..game.documents import Document
from ..inputs.errors import ScenarioError, shown
from ..inputs.names import snake
from .config import LARGEST_TEAM, Arena, Team, check
from .unused_tuning import idle_tuning_notes

DEFAULT_MATCHES = 100  # For each cell.
MOST_MATCHES = 20_000_000  # Over all cells.


def team_size(written: object) -> int:
    if not (found := re.fullmatch(rf"([1-{LARGEST_TEAM}])(?:v\1)?", str(written).strip().lower())):
        raise ScenarioError("matrix", f"should be 1v1, 2v2 or 3v3, not {shown(written)}.")
    return int(found[1])


def _is_of_a_team(key: object) -> bool:
    return snake(str(key)).startswith(("team1", "team2"))


def compositions(document: Document, overrides: Mapping[str, Any], size: int) -> tuple[Arena, list[Team]]:
    """The config's tuning, time limit, seed and count, and the teams to play under them."""
    for key in filter(_is_of_a_team, overrides):
        raise ScenarioError(str(key), "has no place in a matrix, which plays every team; remove it.")
    shared = {key: value for key, value in document.data.items() if not _is_of_a_team(key)}

    def against_itself(kinds: tuple[str, ...]) -> Arena:
        return check(document._replace(data={**shared, "team1": kinds, "team2": kinds}), overrides)

    base = against_itself(("warrior",))
    mirrors = list(map(against_itself, combinations_with_replacement(base.tables.kinds(pets=False), size)))
    teams = [mirror.teams[0] for mirror in mirrors]
    matches = base.config.matches if "matches" in base.config.model_fields_set else DEFAULT_MATCHES
    if matches * len(teams) ** 2 > MOST_MATCHES:
        most = MOST_MATCHES // len(teams) ** 2
        raise ScenarioError("matches", f"counts for each of {len(teams) ** 2:,} cells; ask for at most {most:,}.")
    notes = [*idle_tuning_notes(mirrors), *dict.fromkeys(note for mirror in mirrors for note in mirror.notes)]
    if len(shared) < len(document.data):
        notes.append("The config's teams and their orders are set aside: a matrix plays every team with the defaults.")
    config = base.config.model_copy(update={"matches": matches})
    return base._replace(config=config, notes=notes), teams
