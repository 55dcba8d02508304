"""A running workbench, as Python holds it."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any

from ..runtime.job import Context
from ..scenarios.inputs.errors import ScenarioError, needs_extra
from .choices import Choices
from .library import Library
from .questions import Questions

if TYPE_CHECKING:
    from ..reports.ranking.result import Ranking
    from ..reports.run.result import Result

_FRAME_HEIGHT_PX = 1000


class Workbench:
    """The workbench. A notebook shows it, and the next cell reads what was last chosen on it.

    Attributes
    ----------
    url : str
        Where a browser on this machine finds it.
    """

    def __init__(self, library: Library, port: int, threads: int | None) -> None:
        try:
            from .serving import Server
        except ModuleNotFoundError as error:
            problem = f"The workbench {needs_extra(str(error.name), 'workbench')}"
            raise ScenarioError("", problem) from None
        self._questions = Questions(library, threads)
        self._choices = Choices(scenario=library.first)
        self._questions.runs(self._choices, Context(), rough=True)  # Refuses a bad scenario, and loads the kernel.
        self._server = Server(self._questions, port, self._remember)
        self.url = self._server.url

    def _remember(self, choices: Choices) -> None:
        self._choices = choices

    @property
    def tuning(self) -> dict[str, Any]:
        """The edits, as the `[tuning]` table of a patch."""
        return dict(self._choices.tuning)

    @property
    def result(self) -> Result:
        """The run that the page shows, with the edits."""
        return self._questions.result(self._choices, Context())

    @property
    def base(self) -> Result:
        """The same run without the edits."""
        return self._questions.result(self._choices.untouched, Context())

    @property
    def families(self) -> Ranking:
        """The ranking that the page shows, with the edits."""
        ranking: Ranking = self._questions.families(self._choices, Context()).edited
        return ranking

    def close(self) -> None:
        """Stop serving the page. The tuning and the results can still be read."""
        self._server.close()

    def __enter__(self) -> Workbench:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Workbench at {self.url}>"

    def _repr_html_(self) -> str:
        size = f"width: 100%; height: {_FRAME_HEIGHT_PX}px; border: 0; background: white"
        return f'<iframe src="{escape(self.url)}" title="petbalance workbench" style="{size}"></iframe>'
