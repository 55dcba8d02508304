"""The import job: a wowsims export and the owner's totals, as the text of a scenario file."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..reports.common.text import plain
from ..scenarios.game.database import bundled
from ..scenarios.game.documents import Document
from ..scenarios.importers.toml_text import as_toml
from ..scenarios.importers.wowsims.conversion import Conversion
from ..scenarios.importers.wowsims.export import read_export
from ..scenarios.inputs.errors import ScenarioError, blamed_on
from ..scenarios.pets.schema import check
from ..scenarios.pets.setup import resolve


class Imported(NamedTuple):
    document: dict[str, Any]
    left_out: list[str]

    def text(self) -> str:
        comments = "".join(f"#   {plain(line)}\n" for line in self.left_out)
        return f"# Imported from wowsims. Not carried over:\n{comments}\n{as_toml(self.document)}"


def import_export(path: Path, overrides: Mapping[str, Any], ask: Callable[[str], Any] | None = None) -> Imported:
    """`ask` gives the value of a total that `overrides` lacks. Without it, that is an error."""
    with blamed_on(str(path)):
        conversion = Conversion(read_export(path), bundled())
        document = Document(conversion.document, str(path), path.stem, bundled())
        given = check(document, overrides).owner.model_fields_set
        missing = [key for key in conversion.totals() if key.removeprefix("owner.") not in given]
        if missing and ask is None:
            options = " ".join(f"--set {key}=N" for key in missing)
            problem = "holds item ids, not the owner's stats. Read the totals, buffs included, from wowsims' sidebar"
            raise ScenarioError("", f"{problem}, and add: {options}")
        answers = {key: ask(key) for key in missing} if ask else {}
        known = resolve(document, {**overrides, **answers}).pet.spellbook.spells
        document.data["cooldowns"] = {name: at_s for name, at_s in document.data["cooldowns"].items() if name in known}
        return Imported(check(document, {**overrides, **answers}).document(), conversion.left_out)
