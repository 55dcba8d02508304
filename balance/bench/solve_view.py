"""Solving from the page, and taking the answer as edits."""

from functools import partial
from typing import NamedTuple

from bokeh.models import Button, CheckboxGroup, Spinner

from ..reports.analysis.result import Solution
from ..reports.common.text import title
from ..runtime.job import Context, Progress
from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.pets.rivals import is_hunters_pet
from . import parts
from .background import Show
from .choices import Choices
from .session import Session

_USUAL_SPREAD_PCT = 3
_WRAPPED = """
.bk-input-group.bk-inline { flex-wrap: wrap; }
.bk-input-group.bk-inline > label { width: 120px; margin: 0 !important; }
"""
_ABOUT = (
    "Finds the fewest, smallest edits that bring these families within the spread, from level 20 to 80, in the chosen "
    "gear or else in every tier. It starts from your edits. A scenario with a sweep of its own is solved over that. "
    "Tick no family to solve for them all."
)


class _Answer(NamedTuple):
    choices: Choices
    solution: Solution


class SolveView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._background = session.background(self._show_error, self._show_progress)
        self._answer: _Answer | None = None
        self._families = CheckboxGroup(inline=True, sizing_mode="stretch_width", stylesheets=[_WRAPPED])
        self._family_names: list[str] = []
        self._spread = Spinner(title="Spread (% of the median)", value=_USUAL_SPREAD_PCT, low=0.1, step=0.5)
        self._solve = Button(label="Solve now", button_type="primary")
        self._solve.on_click(self._start)
        self._stop = Button(label="Stop", disabled=True)
        self._stop.on_click(self._stopped)
        self._take = Button(label="Take the answer as edits", disabled=True)
        self._take.on_click(self._take_answer)
        self._status = parts.text_box("solve-status")
        self._findings = parts.text_box("solution")
        self.layout = parts.stack(
            parts.heading("Solve", _ABOUT),
            self._families,
            self._spread,
            parts.flow(self._solve, self._stop, self._take),
            self._status,
            self._findings,
        )
        session.on_change(self._follow)

    def _follow(self) -> None:
        catalog = self._session.setup.catalog
        names = [name for name in catalog.family_names() if is_hunters_pet(catalog.any_family(name))]
        if names != self._family_names:
            self._family_names = names
            self._families.update(labels=[title(name) for name in names], active=[])
        # An answer holds only for the choices that it was found under.
        answer = self._answer
        self._take.disabled = not (answer and answer.solution.values and answer.choices == self._session.choices)

    def _start(self) -> None:
        self._set_running(True, parts.paragraph("Solving…"))
        families = [self._family_names[place] for place in self._families.active]
        spread_pct = self._spread.value or _USUAL_SPREAD_PCT
        self._background.start(partial(self._find, self._session.choices, families, spread_pct))

    def _find(self, choices: Choices, families: list[str], spread_pct: float, context: Context, show: Show) -> None:
        solution = self._session.questions.solution(choices, families, spread_pct, context)
        show(self._show_solution, choices, solution, solution._repr_html_())

    def _show_progress(self, progress: Progress) -> None:
        of_total = "" if progress.total is None else f" of {progress.total:,}"
        self._status.text = parts.paragraph(f"Solving: {progress.done:,}{of_total} {progress.unit}. {progress.detail}")

    def _show_solution(self, choices: Choices, solution: Solution, html: str) -> None:
        self._answer = _Answer(choices, solution)
        self._findings.text = html
        self._set_running(False, "")
        self._follow()

    def _take_answer(self) -> None:
        assert self._answer is not None
        try:
            self._session.choose(self._session.questions.with_answer(*self._answer))
        except ScenarioError as error:
            self._show_error(str(error))
        else:
            self._session.open_view("Tune")

    def _stopped(self) -> None:
        self._background.cancel()
        self._set_running(False, parts.paragraph("Stopped."))

    def _show_error(self, message: str) -> None:
        self._set_running(False, parts.paragraph(message, "error"))

    def _set_running(self, is_running: bool, status: str) -> None:
        self._solve.disabled = is_running
        self._stop.disabled = not is_running
        self._status.text = status
