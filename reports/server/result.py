"""The result of `server`."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..common import files
from ..common.base import Described
from ..common.summary import Findings
from . import views


@dataclass(frozen=True, repr=False)
class ServerReport(Described):
    """What a server's data changes for pets.

    Attributes
    ----------
    sources : list of str
        What was read, without any password.
    tables : list of str
        The tables and files that the sources gave whole. The others are taken to be stock.
    changes : list of dict
        Each with its tuning `key`, the `old` and `new` values, and its `origin`. `old` is None for something new.
    unpriced : list of dict
        What touches a pet and has no figure: `subject`, `reason` and `origin`.
    notes : list of str
    digest : str
        Of the game's data on this server. Results hold it as `versions["data"]`.
    """

    sources: list[str]
    tables: list[str]
    changes: list[dict[str, Any]]
    unpriced: list[dict[str, str]]
    notes: list[str]
    digest: str
    _text: Callable[[bool], str]  # Gives the snapshot, as JSON if asked.

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `petbalance server --json` prints."""
        return {name: value for name, value in vars(self).items() if name != "_text"}

    def save(self, file: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the snapshot, which `server=` and `--server` then take in place of the sources.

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
        path = files.as_path(file)
        return files.write_file(path, self._text(path.suffix.lower() == ".json").encode(errors="replace"), overwrite)

    def _findings(self) -> Findings:
        return views.findings(self.to_dict())
