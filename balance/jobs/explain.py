"""The explain job: is this hit right?"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..scenarios.game.database import bundled
from ..scenarios.game.documents import ScenarioLike, read_scenario
from ..scenarios.pets.explain import Entry, ledger
from ..scenarios.pets.setup import resolve

if TYPE_CHECKING:
    import pandas as pd


def explain(
    scenario: ScenarioLike,
    subject: str | None = None,
    *,
    auras: Iterable[str] | Mapping[str, int] = (),
    overrides: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """A ledger of one hit, with a row for each step and the running range in `low` and `high`.

    `subject` is an ability, "melee", "attack_power", "spell_power" or "swing_interval"; None gives them all.
    `auras` names timed auras to count as up, or maps them to their stacks: `{"kill_command": 2}`.
    """
    import pandas as pd

    names = [auras] if isinstance(auras, str) else auras
    stacks = dict(auras) if isinstance(auras, Mapping) else dict.fromkeys(names)
    return pd.DataFrame(
        ledger(resolve(read_scenario(scenario, bundled()), overrides), subject, stacks), columns=Entry._fields
    )
