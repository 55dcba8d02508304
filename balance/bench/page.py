"""One page of the workbench: its pickers and views, kept in step with the scenario's file and the address."""

from collections.abc import Callable
from functools import partial
from typing import Any

from bokeh.document import Document
from bokeh.models import CustomJS, RadioButtonGroup, Select

from ..reports.common.files import StorageError
from ..reports.common.text import title
from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.pets.rivals import is_hunters_pet
from . import parts
from .choices import Choices
from .closer_view import CloserView
from .questions import Questions
from .session import Session
from .solve_view import SolveView
from .sweep_view import SweepView
from .take_away_view import TakeAwayView
from .tune_view import TuneView

_AS_WRITTEN = ""
_FILE_CHECK_MS = 700
_KEEP_IN_ADDRESS = "history.replaceState(null, '', '?' + new URLSearchParams({choices: cb_obj.tags[0]}))"
_TEMPLATE = """
{% block preamble %}
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
{% endblock %}
{% block postamble %}
<style>
html, body { height: auto; }
body { display: block; box-sizing: border-box; max-width: 1500px; margin: 0 auto; padding: 4px 10px; }
</style>
{% endblock %}
"""


class Page:
    """Fills a new Bokeh document. `on_choices` is told of every change."""

    def __init__(self, document: Document, questions: Questions, on_choices: Callable[[Choices], None]) -> None:
        self._error = parts.text_box("problem")
        self._session = session = self._open_session(document, questions)
        self._written = session.setup.document.data
        self._is_following = False
        self._pickers = {
            field: self._picker(field, label)
            for field, label in (
                ("scenario", "Scenario"),
                ("rules", "Rule set"),
                ("family", "Family"),
                ("level", "Level"),
                ("gear", "Gear"),
            )
        }
        self._views: dict[str, Any] = {
            "Tune": TuneView(session),
            "Look closer": CloserView(session),
            "Solve": SolveView(session),
            "Take away": TakeAwayView(session),
        }
        if questions.library.sweeps:
            self._views["Sweep"] = SweepView(session)
        self._menu = RadioButtonGroup(labels=list(self._views), active=0)
        self._menu.on_change("active", lambda attr, old, new: self._show_view(new))
        self._menu.js_on_change("tags", CustomJS(code=_KEEP_IN_ADDRESS))
        self._show_view(0)
        session.open_view = lambda name: self._menu.update(active=list(self._views).index(name))
        session.on_change(self._follow)
        session.on_change(lambda: on_choices(session.choices))

        views = [view.layout for view in self._views.values()]
        document.add_root(parts.stack(parts.flow(*self._pickers.values()), self._menu, self._error, *views))
        document.title = "petbalance workbench"
        document.template = _TEMPLATE
        document.add_periodic_callback(self._follow_file, _FILE_CHECK_MS)
        document.on_session_destroyed(lambda _: session.close())
        session.refresh()

    def _open_session(self, document: Document, questions: Questions) -> Session:
        """Starts from the choices in the address. If those no longer work, it says why, and starts afresh."""
        request: Any = document.session_context.request if document.session_context else None
        for written in request.arguments.get("choices", ())[:1] if request else ():
            try:
                return Session(document, questions, Choices.from_text(written.decode(errors="replace")))
            except (ScenarioError, StorageError) as error:
                self._error.text = parts.paragraph(f"The edits in this address were not applied. {error}", "error")
        return Session(document, questions, Choices(scenario=questions.library.first))

    def _picker(self, field: str, label: str) -> Select:
        picker = Select(title=label, options=[], width=150)
        picker.on_change("value", partial(self._picked, field))
        return picker

    def _picked(self, field: str, attr: str, old: str, new: str) -> None:
        if self._is_following:
            return
        choices = self._session.choices
        try:
            if field == "scenario":
                self._session.choose(Choices(scenario=new, rules=choices.rules, tuning=choices.tuning))
            else:
                self._session.choose(choices.changed(**{field: new or None}))
            self._error.text = ""
        except ScenarioError as error:
            self._error.text = parts.paragraph(f"Not applied: {error}", "error")
            self._follow()

    def _follow(self) -> None:
        """Shows the present choices in the pickers, and in the address once there are any."""
        choices = self._session.choices
        self._is_following = True
        for field, options in self._options().items():
            chosen = getattr(choices, field)
            self._pickers[field].update(options=options, value=_AS_WRITTEN if chosen is None else str(chosen))
        self._is_following = False
        self._written = self._session.setup.document.data
        if self._session.history.can_undo or self._menu.tags:
            self._menu.tags = [choices.to_text()]

    def _options(self) -> dict[str, list[tuple[str, str]]]:
        session = self._session
        catalog = session.setup.catalog
        families = [name for name in catalog.family_names() if is_hunters_pet(catalog.any_family(name))]
        tiers = dict.fromkeys((*catalog.game.table("gear"), *session.setup.scenario.gear_tiers))
        scenarios = dict.fromkeys((*session.questions.library.names, session.choices.scenario))
        as_written = (_AS_WRITTEN, "As written")
        return {
            "scenario": [(name, name) for name in scenarios],
            "rules": [as_written, *((name, name) for name in catalog.game.rule_sets)],
            "family": [as_written, *((name, title(name)) for name in families)],
            "level": [as_written, *((str(level), str(level)) for level in range(80, 0, -1))],
            "gear": [as_written, *((name, title(name)) for name in tiers)],
        }

    def _show_view(self, place: int) -> None:
        for each, view in enumerate(self._views.values()):
            view.layout.visible = each == place

    def _follow_file(self) -> None:
        """Takes in a save of the scenario's file. A save that breaks it is reported, and costs no edit."""
        session = self._session
        if session.questions.library.argument(session.choices.scenario) is None:
            return
        try:
            written = session.questions.library.document(session.choices.scenario).data
            if written != self._written:
                session.refresh()
                self._error.text = ""
        except ScenarioError as error:
            self._written = {}  # So that mending the file counts as a change, even if it is only put back.
            self._error.text = parts.paragraph(f"The page shows the last scenario that worked. {error}", "error")
