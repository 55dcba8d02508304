"""One open page: its choices, and the views that follow them."""

from collections.abc import Callable

from bokeh.document import Document

from ..runtime.job import Progress
from ..scenarios.pets.setup import Setup
from .background import Background
from .choices import Choices, History
from .questions import Questions


class Session:
    """What the views of one page share. Two tabs have a session each, and never see each other's edits.

    Attributes
    ----------
    setup : Setup
        The scenario under the present choices.
    """

    def __init__(self, document: Document, questions: Questions, first: Choices) -> None:
        self.document = document
        self.questions = questions
        self.history = History(first)
        self.setup: Setup = questions.check(first)
        self.open_view: Callable[[str], None] = lambda name: None
        self._listeners: list[Callable[[], None]] = []
        self._backgrounds: list[Background] = []

    @property
    def choices(self) -> Choices:
        return self.history.present

    def on_change(self, listener: Callable[[], None]) -> None:
        """Has this called whenever the choices change, or the scenario's file does."""
        self._listeners.append(listener)

    def choose(self, choices: Choices, dragged_key: str = "") -> None:
        """Takes new choices. If they are bad it raises ScenarioError, and nothing changes."""
        if choices != self.choices:
            self.setup = self.questions.check(choices)
            self.history.record(choices, dragged_key)
            self._tell()

    def undo(self) -> None:
        self.history.undo()
        self.refresh()

    def refresh(self) -> None:
        """Reads the scenario again."""
        self.setup = self.questions.check(self.choices)
        self._tell()

    def _tell(self) -> None:
        for listener in self._listeners:
            listener()

    def background(
        self, on_error: Callable[[str], None], on_progress: Callable[[Progress], None] | None = None
    ) -> Background:
        """A place for a view's jobs, which stop when the page is closed."""
        self._backgrounds.append(Background(self.document, on_error, on_progress))
        return self._backgrounds[-1]

    def close(self) -> None:
        for background in self._backgrounds:
            background.close()
