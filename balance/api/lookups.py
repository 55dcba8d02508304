"""The functions that look something up, and simulate nothing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..jobs.game import SourcesLike, load_game
from ..runtime.job import execute
from ..scenarios.game.documents import ScenarioLike
from .arguments import checked

if TYPE_CHECKING:
    import pandas as pd


@checked
def explain(
    scenario: ScenarioLike,
    subject: str | None = None,
    *,
    auras: Iterable[str] | Mapping[str, int] = (),
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> pd.DataFrame:
    """Set out how one hit or one stat comes about, as `petbalance explain` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    subject : str, optional
        An ability, "melee", "attack_power", "spell_power" or "swing_interval". The default is all of them.
    auras : iterable of str, or mapping
        The timed auras to count as up, or a mapping to their stacks, as in `{"kill_command": 2}`.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.level": 70}`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    pandas.DataFrame
        A row for each step: `subject`, `depth`, `step`, `operation`, the running range in `low` and `high`, and
        `origin`.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    import pandas as pd

    from ..jobs.explain import COLUMNS, Request, plan

    stacks: Mapping[str, int | None]
    if isinstance(auras, Mapping):
        stacks = auras
    elif isinstance(auras, str):
        stacks = {auras: None}
    else:
        stacks = dict.fromkeys(auras)
    request = Request(scenario=scenario, subject=subject, auras=stacks, overrides=overrides)
    return pd.DataFrame(execute(plan(request, load_game(server, patch))).entries, columns=list(COLUMNS))


@checked
def pet(
    scenario: ScenarioLike,
    *,
    observer_level: int | None = None,
    detection: int = 0,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> list[dict[str, Any]]:
    """Look up each pet's ranks, talents, diet, happiness and stealth, as `petbalance pet` does.

    Parameters
    ----------
    scenario : str, path or mapping
        A TOML or JSON file, a preset's name, or a mapping with the same keys.
    observer_level : int, optional
        The level of whoever might see the pet prowl. The default is the target's.
    detection : int, default 0
        That observer's bonus to stealth detection.
    overrides : mapping, optional
        Dotted keys to set, as in `{"pet.level": 70}`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    list of dict
        What `--json` prints under `pets`: the pet that is out, then each one in the stable.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    from ..jobs.pet import Request, plan

    request = Request(scenario=scenario, observer_level=observer_level, detection=detection, overrides=overrides)
    return execute(plan(request, load_game(server, patch))).pets


@checked
def listing(
    topic: str | None = None,
    containing: str = "",
    *,
    overrides: Mapping[str, Any] | None = None,
    server: SourcesLike = None,
    patch: SourcesLike = None,
) -> dict[str, pd.DataFrame]:
    """List the presets, and the names that a scenario can use, as `petbalance list` does.

    Parameters
    ----------
    topic : str, optional
        One of "presets", "families", "abilities", "auras", "talents", "effects", "switches", "specs", "policy" and
        "tuning". The default is all of these. "tuning" also brings "arena_tuning" and "rotation_tuning", either of
        which may be asked for alone.
    containing : str, optional
        Keep only the names that contain this, whatever their case or punctuation.
    overrides : mapping, optional
        Dotted keys of a pet scenario that change the tables, as in `{"rules": "classic"}`.
    server : str, path or list of them, optional
        Your server's data: a checkout, SQL, a `mysql://` URL, DBC files, an MPQ, a worldserver.conf or a snapshot.
    patch : str, path or list of them, optional
        Changes to apply in order: any such source, or a TOML file with `[tuning]`.

    Returns
    -------
    dict of pandas.DataFrame
        A frame for each topic, with a row for each `name`.

    Raises
    ------
    ScenarioError
        If the input is bad.
    """
    import pandas as pd

    from ..jobs.listing import Request, plan

    request = Request(topic=topic, containing=containing, overrides=overrides)
    topics = execute(plan(request, load_game(server, patch))).topics
    return {name: pd.DataFrame(rows) if rows else pd.DataFrame(columns=["name"]) for name, rows in topics.items()}
