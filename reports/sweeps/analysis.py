"""The answer to a balance question: a table, a chart and a few words."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import files
from ..provenance import Provenance
from .pages import Findings, Picture

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """docs/analysis.md describes the columns of each kind of `table`."""

    table: pd.DataFrame
    _findings: Findings
    _picture: Picture
    _provenance: Provenance
    _summary: dict[str, Any]

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the chart on `ax`, or on a new figure."""
        return self._picture.plot(ax)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        rows = self.table.reset_index().astype(object)
        results = rows.where(rows.notna(), None).to_dict("records")
        return {"name": self._findings.name, **self._summary, "results": results, "notes": self._findings.notes}

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the chart and `report.html`, and return the folder.

        Raises StorageError if it holds different files of those names and `overwrite` is false.
        """
        write_new(Path(folder), self._files(), overwrite)
        return Path(folder)

    def _files(self) -> dict[str, bytes]:
        facts = {key: self._summary[key] for key in ("timelines", "seed")} | self._provenance.versions
        return self._findings.files([self._picture], facts, self._provenance.scenario)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._findings.name!r}: {self._findings.headline}>"

    def _repr_html_(self) -> str:
        return self._findings.card()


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
        return self._findings.code

    def _files(self) -> dict[str, bytes]:
        return {"tuning.toml": self.to_toml().encode(), **super()._files()}


def as_toml(values: Mapping[str, float]) -> str:
    tables: dict[str, list[str]] = {}
    for key, value in sorted(values.items(), key=lambda item: item[0].startswith("tuning.")):
        *path, name = key.split(".", 1) if key.startswith("tuning.") else key.split(".")
        table = ".".join(map(_key, path))
        tables.setdefault(table, []).append(f"{_key(name)} = {value}\n")
    ordered = sorted(tables.items(), key=lambda item: item[0] != "")
    return "\n".join(f"[{table}]\n" * bool(table) + "".join(lines) for table, lines in ordered)


def _key(text: str) -> str:
    return text if text.isascii() and text.isidentifier() else json.dumps(text, ensure_ascii=False)


def write_new(folder: Path, contents: Mapping[str, bytes], overwrite: bool) -> None:
    for name in files.occupied(folder, contents):
        if not overwrite and not files.holds(folder / name, contents[name]):
            raise files.refusal(folder / name, "holds something else")
    files.write_all(folder, contents)
