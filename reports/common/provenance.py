"""Where a result came from: enough to read it, and to run it again."""

from dataclasses import dataclass
from typing import Any

# The scenario keys that set the seed and the count. An arena config has the game's own words for them.
SEED_KEYS = ("seed", "random_seed")
COUNT_KEYS = ("timelines", "matches")


@dataclass(frozen=True)
class Provenance:
    """The setup behind a result. Its strings may be a user's, so every output treats them as plain text."""

    name: str
    scenario: dict[str, Any]  # complete, JSON-able and runnable as it is
    seed: int
    versions: dict[str, str]
    facts: dict[str, str]  # label -> one line about the setup, in display order
    notes: list[str]  # warnings, assumptions and what is not modelled
    resource: str  # "focus", "mana" or "energy"


def attributed(figures: dict[str, Any], source: Provenance, notes: list[str] | None = None) -> dict[str, Any]:
    """The figures for `--json`, between the fields that every simulation's have."""
    return {
        "name": source.name,
        "seed": int(source.seed),
        **figures,
        "notes": list(source.notes if notes is None else notes),
        "versions": dict(source.versions),
    }
