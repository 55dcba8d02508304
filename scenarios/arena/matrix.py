"""Every composition of a size against every other."""

import re
from collections.abc import Mapping
from itertools import combinations_with_replacement
from typing import Any

from ..game.documents import Document
from ..inputs.errors import ScenarioError, shown
from ..inputs.names import snake
from ..inputs.notes import Kind, Notes
from ..inputs.unused_tuning import unused_tuning_notes
from .config import LARGEST_TEAM, Arena, Team, check
from .tuned_match import TunedMatch

DEFAULT_MATCHES = 100  # For each cell.
MOST_MATCHES = 20_000_000  # Over all cells.


def team_size(written: object) -> int:
    """The players in a team, from "2v2" or from 2."""
    if not (found := re.fullmatch(rf"([1-{LARGEST_TEAM}])(?:v\1)?", str(written).strip().lower())):
        raise ScenarioError("matrix", f"should be 1v1, 2v2 or 3v3, not {shown(written)}.")
    return int(found[1])


def is_team_key(key: object) -> bool:
    return snake(str(key)).startswith(("team1", "team2"))


def compositions(document: Document, overrides: Mapping[str, Any], size: int) -> tuple[Arena, list[Team]]:
    """The config's tuning, time limit, seed and count, and the teams to play under them."""
    if team_keys := list(filter(is_team_key, overrides)):
        raise ScenarioError(str(team_keys[0]), "cannot be used in a matrix, which plays every team; remove it.")
    shared = {key: value for key, value in document.data.items() if not is_team_key(key)}

    def against_itself(kinds: tuple[str, ...]) -> Arena:
        return check(document._replace(data={**shared, "team1": kinds, "team2": kinds}), overrides)

    base = against_itself(("warrior",))
    mirrors = list(map(against_itself, combinations_with_replacement(base.tables.kinds(pets=False), size)))
    teams = [mirror.teams[0] for mirror in mirrors]
    matches = base.config.matches if "matches" in base.config.model_fields_set else DEFAULT_MATCHES
    cells = len(teams) ** 2
    if matches * cells > MOST_MATCHES:
        most = MOST_MATCHES // cells
        raise ScenarioError("matches", f"counts for each of {cells:,} cells; ask for at most {most:,}.")
    notes = Notes()
    notes.extend(unused_tuning_notes(*map(TunedMatch, mirrors)))
    notes.extend(note for mirror in mirrors for note in mirror.notes)
    if len(shared) < len(document.data):
        text = "The config's teams and their orders are set aside: a matrix plays every team with the defaults."
        notes.add(Kind.UNUSED, text)
    config = base.config.model_copy(update={"matches": matches})
    return base._replace(config=config, notes=list(notes)), teams
