"""The answer to a balance question: a table, a chart and a few words."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..common import page
from ..common.base import Charted, Described, Saved
from ..common.files import Content
from ..common.frames import records
from ..common.overwrite import REPORT_FILE, Claim, identity_of
from ..common.pictures import Picture
from ..common.provenance import Provenance, attributed
from ..common.summary import Findings
from ..common.text import plain

if TYPE_CHECKING:
    import pandas as pd


FORMAT = 1
TUNING_FILE = "tuning.toml"


def claim(command: str, identity: Mapping[str, Any]) -> Claim:
    answer = [TUNING_FILE] * (command == "solve")
    return Claim(command, (REPORT_FILE, f"{command}.json", f"{command}.png", *answer), identity)


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Described, Charted, Saved):
    """docs/analysis.md describes the columns of each kind of `table`."""

    table: pd.DataFrame
    provenance: Provenance
    _words: Findings
    _picture: Picture  # Named after the command.
    _summary: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        figures = {
            "kind": self._picture.name,
            "format": FORMAT,
            **self._summary,
            "results": records(self.table.reset_index()),
        }
        return attributed(figures, self.provenance, list(self._words.notes))

    def _findings(self) -> Findings:
        return self._words._replace(facts=self.provenance.facts)

    def _pictures(self) -> list[Picture]:
        return [self._picture]

    def _claim(self) -> Claim:
        return claim(self._picture.name, identity_of(self.provenance) | {"answer": self.to_dict()})

    def _contents(self) -> Mapping[str, Content]:
        source, figures = self.provenance, json.dumps(self.to_dict(), indent=1).encode()
        report = page.report(self._findings(), self._pictures(), source.scenario, source.versions)
        return {f"{self._picture.name}.json": figures, **report}


class Solution(Analysis):
    """What `solve` found. Its `table` is the check on fresh seeds."""

    @property
    def values(self) -> dict[str, float]:
        """The answer by dotted key, ready to pass as `overrides`."""
        return dict(self._summary["values"])

    @property
    def met(self) -> bool:
        """Whether the goal held on fresh seeds."""
        return bool(self._summary["met"])

    def to_toml(self) -> str:
        """Return the answer as a `[tuning]` table, after any keys of the scenario itself."""
        return self._words.code

    def _contents(self) -> Mapping[str, Content]:
        return {TUNING_FILE: self.to_toml().encode(), **super()._contents()}


def as_toml(values: Mapping[str, float]) -> str:
    tables: dict[str, list[str]] = {}
    for key, value in sorted(values.items(), key=lambda item: item[0].startswith("tuning.")):
        *path, name = key.split(".", 1) if key.startswith("tuning.") else key.split(".")
        table = ".".join(map(_key, path))
        tables.setdefault(table, []).append(f"{_key(name)} = {value}\n")
    ordered = sorted(tables.items(), key=lambda item: item[0] != "")
    return "\n".join(f"[{table}]\n" * bool(table) + "".join(lines) for table, lines in ordered)


def _key(text: str) -> str:
    return text if text.isascii() and text.isidentifier() else json.dumps(plain(text), ensure_ascii=False)
