"""What the result of every job can do, so that all are shown, drawn and saved in the same way."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import page, pictures
from .files import Content
from .overwrite import Claim
from .summary import Findings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from rich.console import Console


class Shown(ABC):
    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""

    @abstractmethod
    def _print(self, console: Console) -> None: ...


class Described(Shown):
    """Shown as its findings."""

    @abstractmethod
    def _findings(self) -> Findings: ...

    def _print(self, console: Console) -> None:
        from .terminal import print_findings

        print_findings(self._findings(), console)

    def __repr__(self) -> str:
        findings = self._findings()
        return f"<{type(self).__name__} {findings.name!r}: {findings.headline}>"

    def _repr_html_(self) -> str:
        return page.render("findings_card.html", findings=self._findings())


class Charted(ABC):
    def plot(self, chart: str | None = None, ax: Axes | None = None) -> Axes:
        """Draw a chart by its name, on `ax` or on a new figure. The default is the main one."""
        return pictures.chosen(self._pictures(), chart).plot(ax)

    @abstractmethod
    def _pictures(self) -> list[pictures.Picture]: ...


class Saved(Shown):
    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write what `--out` writes, and return the folder.

        Raises StorageError if that would replace anything but this same result, unless `overwrite` is true.
        """
        self._claim().write(Path(folder), self._contents(), overwrite)
        return Path(folder)

    @abstractmethod
    def _claim(self) -> Claim: ...

    @abstractmethod
    def _contents(self) -> Mapping[str, Content]: ...


def print_on(console: Console, outcome: Shown) -> None:
    outcome._print(console)


def main_file(outcome: Saved) -> str:
    """The name of the saved file that a reader should open."""
    return outcome._claim().names[0]


def save_as(outcome: Saved, claim: Claim, folder: Path, overwrite: bool) -> None:
    """Under the claim that was checked before the job ran."""
    claim.write(folder, outcome._contents(), overwrite)
