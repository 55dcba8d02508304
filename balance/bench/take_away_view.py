"""What a user leaves with: the list of edits, files of them, and the commands that repeat the page's figures."""

from collections.abc import Callable
from html import escape
from typing import NamedTuple
from urllib.parse import urlencode

from . import parts
from .choices import Choices
from .questions import SCENARIO_FILE, TUNING_FILE, Questions
from .session import Session


class Download(NamedTuple):
    about: str
    media_type: str
    make: Callable[[Questions, Choices], bytes]


DOWNLOADS = {
    TUNING_FILE: Download("the edits, for --patch in any command", "application/toml", Questions.tuning_file),
    "patch.sql": Download("what SQL can express of them; it names the rest", "application/sql", Questions.sql_patch),
    "comparison.png": Download("the spread by level, before and after", "image/png", Questions.comparison_chart),
    SCENARIO_FILE: Download("the scenario without the edits", "application/json", Questions.scenario_file),
}


class TakeAwayView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._edits = parts.text_box("edits")
        self._files = parts.text_box("files")
        self._commands = parts.text_box("commands")
        self.layout = parts.stack(
            parts.heading("Your edits"),
            self._edits,
            parts.heading("Files", "The chart takes a few seconds to make."),
            self._files,
            parts.heading("The commands that repeat it", f"Run them where you saved {TUNING_FILE}."),
            self._commands,
        )
        session.on_change(self._follow)
        self.layout.on_change("visible", lambda attr, old, new: self._follow())

    def _follow(self) -> None:
        if not self.layout.visible:
            return
        choices = self._session.choices
        edits = choices.tuning.items()
        self._edits.text = parts.table(["Key", "Value"], edits) if edits else parts.paragraph("None yet.")
        query = escape(urlencode({"choices": choices.to_text()}))
        self._files.text = "".join(
            f'<p><a href="/files/{name}?{query}" download>{name}</a>: {escape(download.about)}</p>'
            for name, download in DOWNLOADS.items()
        )
        self._commands.text = "".join(
            f"<pre>{escape(line)}</pre>" for line in self._session.questions.commands(choices)
        )
