"""The scenarios, sweeps and server data that a workbench was started with. A page can reach nothing else."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..jobs.game import before_patches, tuning_of
from ..reports.sweep import storage
from ..reports.sweep.data import Manifest, SweepData
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import Document, ScenarioLike, presets, read_scenario
from ..scenarios.importers.server.loading import sources_of
from ..scenarios.importers.server.sources import SourceKind
from ..scenarios.inputs.errors import ScenarioError, shown
from ..scenarios.inputs.overrides import overridden, parse_value

DEFAULT_SCENARIO = "bm-raid"
_CELL = re.compile(r"sweep (?P<sweep>\d{1,4}), cell (?P<cell>\d{1,9})")


class Library:
    """Gives each scenario that a page may open by a name, so that no path ever comes from the browser.

    Parameters
    ----------
    scenario : str, path or mapping, optional
        The user's own scenario, or the preset to open first.
    sweeps : sequence of path
        The folders of stored sweeps.
    game : GameData
        With the user's server and patches.
    """

    def __init__(self, scenario: ScenarioLike | None, sweeps: Sequence[str | os.PathLike[str]], game: GameData) -> None:
        self.game = game
        self.sweeps = [Path(folder) for folder in sweeps]
        for number in range(len(self.sweeps)):
            self.sweep(number)  # Refuses a folder that holds no sweep, before the page opens.
        first = read_scenario(scenario or DEFAULT_SCENARIO, self.game)
        if first.command != "run":
            raise ScenarioError("", f"is for `petbalance {first.command}`; the workbench tunes a pet.", first.source)
        self.first = first.name
        self._scenarios: dict[str, ScenarioLike] = {self.first: scenario or DEFAULT_SCENARIO}
        for name, file in presets().items():
            preset = read_scenario(file, self.game)
            if preset.command == "run" and "sweep" not in preset.data:
                self._scenarios.setdefault(name, file)

    @property
    def names(self) -> list[str]:
        return list(self._scenarios)

    @property
    def game_options(self) -> list[str]:
        """The `--server` and `--patch` options that give its game, without any password."""
        sources = sources_of(self.game)
        words = []
        for option, given in (("--server", sources.server.sources), ("--patch", sources.patches)):
            for source in given:
                words += [option, source.label if source.kind is SourceKind.DATABASE else source.location]
        return words

    def scenario(self, name: str) -> ScenarioLike:
        """One of `names`, or a cell of a sweep."""
        if name in self._scenarios:
            return self._scenarios[name]
        cell = _CELL.fullmatch(name)
        if cell is None or not 0 < int(cell["sweep"]) <= len(self.sweeps):
            raise ScenarioError("scenario", f"{shown(name)} is not one that this workbench was started with.")
        sweep = self.sweep(int(cell["sweep"]) - 1)
        return self._as_it_ran(_cell_scenario(sweep, int(cell["cell"])), sweep.manifest)

    def _as_it_ran(self, stored: dict[str, Any], manifest: Manifest) -> dict[str, Any]:
        """A cell's scenario without the tuning that the workbench's patches give it again.

        Raises ScenarioError if this game cannot give the cell that the sweep ran.
        """
        scenario = before_patches(stored, self.game)
        document = read_scenario(scenario, self.game)
        has_server = "server" in manifest.versions or document.game.server.label
        is_other_game = has_server and document.game.digest != manifest.identity["game data"]
        if is_other_game or tuning_of(document.data) != tuning_of(stored):
            problem = "this cell ran with other data or tuning than the workbench would give it"
            raise ScenarioError("scenario", f"{problem}; start it with the sweep's --server, and no other --patch.")
        return scenario

    def document(self, name: str) -> Document:
        """A scenario as its file is now."""
        return read_scenario(self.scenario(name), self.game)

    def argument(self, name: str) -> str | None:
        """What names a scenario on the command line. None for one that is in no file."""
        scenario = self.scenario(name)
        if isinstance(scenario, Mapping):
            return None
        return name if scenario == presets().get(name) else str(scenario)

    def sweep(self, number: int) -> SweepData:
        """The cells that a sweep has stored so far."""
        return storage.read(self.sweeps[number])


def cell_name(sweep_number: int, cell: int) -> str:
    """The name by which a library gives a cell as a scenario."""
    return f"sweep {sweep_number + 1}, cell {cell}"


def _cell_scenario(sweep: SweepData, cell: int) -> dict[str, Any]:
    rows = sweep.cells[sweep.cells["cell"] == cell].to_dict("records")
    if not rows:
        raise ScenarioError("scenario", f"the sweep has no cell {cell} yet; choose another.")
    identity = sweep.manifest.identity
    effort = {"timelines": int(rows[0]["timelines"]) or None, "seed": identity["seed"]}
    swept = {key: rows[0][key] for key in sweep.manifest.types if key != "variant"}
    # A stored value is a number, or the text of any other. A blank in a table of variants is None or NaN.
    settings = {key: parse_value(value) if isinstance(value, str) else value for key, value in swept.items()}
    given = {key: value for key, value in settings.items() if value is not None and value == value}
    return overridden(identity["scenario"], {**effort, "estimator": sweep.manifest.estimator, **given})
