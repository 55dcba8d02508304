"""What the result of every job can do, so that all are shown, drawn and saved in the same way."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import page, pictures
from .files import Content, as_path
from .overwrite import Claim
from .summary import Findings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from rich.console import Console


class Shown(ABC):
    """A result that can be printed, as text or as JSON."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""

    @abstractmethod
    def _print(self, console: Console) -> None: ...


class Described(Shown):
    """A result that is shown as its findings, on a terminal and in a notebook."""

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
    """A result that has charts."""

    def plot(self, chart: str | None = None, ax: Axes | None = None) -> Axes:
        """Draw one of the result's charts.

        Parameters
        ----------
        chart : str, optional
            The chart's name. The default is the main one, and a wrong name lists the right ones.
        ax : matplotlib.axes.Axes, optional
            Where to draw. The default is a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.
        """
        return pictures.chosen(self._pictures(), chart).plot(ax)

    @abstractmethod
    def _pictures(self) -> list[pictures.Picture]: ...


class Saved(Shown):
    """A result that can be written to a folder."""

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write what `--out` writes.

        Parameters
        ----------
        folder : str or path
            Where to write. It is created if need be.
        overwrite : bool, default False
            Replace files that hold anything but this same result.

        Returns
        -------
        pathlib.Path
            The folder.

        Raises
        ------
        StorageError
            If the folder cannot be written, or if something in it would be lost.
        """
        self._claim().write(as_path(folder), self._contents(), overwrite)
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
