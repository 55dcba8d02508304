"""The import job: a wowsims export and the owner's totals, as a scenario."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from ..reports.common import files
from ..reports.common.text import plain
from ..runtime.job import Job, Ready
from ..scenarios.game.database import GameData
from ..scenarios.game.documents import new_document
from ..scenarios.importers.wowsims.conversion import Conversion
from ..scenarios.importers.wowsims.export import read_export
from ..scenarios.inputs.errors import ScenarioError, blamed_on
from ..scenarios.pets.schema import check
from ..scenarios.pets.setup import resolve


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.import_wowsims`, and the command line's two extras."""

    export: str | os.PathLike[str]
    overrides: Mapping[str, Any] | None = None
    ask_total: Callable[[str], float] | None = None  # Gives a total that `overrides` lacks, which is else an error.
    out: Path | None = None  # The file that the scenario is for. It is checked before any question is asked.
    overwrite: bool = False


@dataclass(frozen=True)
class ImportedScenario:
    """A scenario that was made from a wowsims export.

    Attributes
    ----------
    scenario : dict
        The scenario, as `simulate` and every other function takes it.
    not_carried_over : list of str
        What the export holds and the scenario does not.
    """

    scenario: dict[str, Any]
    not_carried_over: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance import-wowsims --json` prints."""
        return {"scenario": self.scenario, "not_carried_over": self.not_carried_over}

    def to_toml(self) -> str:
        """Return the text of a scenario file, which starts with comments on what was not carried over."""
        comments = "".join(f"#   {plain(line)}\n" for line in self.not_carried_over)
        return f"# Imported from wowsims. Not carried over:\n{comments}\n{tomli_w.dumps(_tidied(self.scenario))}"

    def save(self, file: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the scenario to a file.

        Parameters
        ----------
        file : str or path
            Where to write. A name that ends in `.json` gets JSON, and any other gets TOML.
        overwrite : bool, default False
            Replace a file that holds anything else. Without this, such a file raises StorageError.

        Returns
        -------
        pathlib.Path
            The file.
        """
        path = Path(file)
        text = json.dumps(self.scenario, indent=2) + "\n" if path.suffix.lower() == ".json" else self.to_toml()
        return files.write_file(path, text.encode(errors="replace"), overwrite)


def plan(request: Request, game: GameData) -> Job[ImportedScenario]:
    """Checking an export takes converting it, so the job is done once it is planned."""
    path = Path(request.export)
    overrides = dict(request.overrides or {})
    with blamed_on(str(path)):
        conversion = Conversion(read_export(path), game)
        document = new_document(data=conversion.document, source=str(path), name=path.stem, game=game)
        given = check(document, overrides).owner.model_fields_set
        missing = [key for key in conversion.totals() if key.removeprefix("owner.") not in given]
        if missing:
            overrides |= _asked_for(missing, request)
        known_spells = resolve(document, overrides).pet.spellbook.spells
        cooldowns = {name: at_s for name, at_s in document.data["cooldowns"].items() if name in known_spells}
        scenario = check(document._replace(data=document.data | {"cooldowns": cooldowns}), overrides).document()
    return Ready(ImportedScenario(scenario=scenario, not_carried_over=conversion.left_out))


def _asked_for(missing: list[str], request: Request) -> dict[str, float]:
    if request.ask_total is None:
        problem = "holds item ids, not the owner's stats. Read the totals, buffs included, from wowsims' sidebar"
        options = " ".join(f"--set {key}=N" for key in missing)
        raise ScenarioError("", f"{problem}, and add: {options}")
    if request.out:
        files.check_file(request.out, request.overwrite)
    return {key: request.ask_total(key) for key in missing}


def _tidied(value: Any) -> Any:
    """A value as a person would write it: with no empty entries, and with 180 for 180.0."""
    if isinstance(value, Mapping):
        return {key: _tidied(item) for key, item in value.items() if item not in (None, [], {})}
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value
