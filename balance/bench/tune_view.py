"""The main view: the editor, beside four charts of the edited scenario over its untouched base."""

from functools import partial

from ..reports.common.statistics import Moments
from ..reports.common.text import counted, metric_name
from ..reports.run.data import main_metric
from ..runtime.job import Context
from ..scenarios.inputs.errors import ScenarioError
from ..scenarios.sweeps.schema import DEFAULT_BAND_PCT
from . import live_charts, parts
from .background import Show
from .choices import Choices
from .editor import Editor
from .questions import Pair
from .session import Session

_KEY = "Grey is the base, and blue has your edits."


class TuneView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._background = session.background(self._show_error)
        self._headline = parts.text_box("headline")
        self._status = parts.text_box("status")
        self._notes = parts.text_box("notes")
        self._families_remark = parts.text_box("families-remark")
        self._distribution = live_charts.Distribution()
        self._abilities = live_charts.Abilities()
        self._families = live_charts.Families()
        self._families.source.selected.on_change("indices", self._family_tapped)
        self._levels = live_charts.Levels()
        self._editor = Editor(session)
        of_one_pet = parts.stack(
            parts.heading("From fight to fight", _KEY),
            self._distribution.plot,
            parts.heading("Damage by ability"),
            self._abilities.plot,
            least_width_px=320,
        )
        band = f"The band is {DEFAULT_BAND_PCT}% around the median. Your pet is orange. Click one to look closer."
        of_all = parts.stack(
            parts.heading("Families", band), self._families_remark, self._families.plot, least_width_px=320
        )
        about_levels = "From the worst family to the best, without talents, in the chosen gear or else dungeon gear."
        results = parts.stack(
            self._headline,
            self._status,
            parts.flow(of_one_pet, of_all),
            parts.heading("Spread across levels", about_levels),
            self._levels.plot,
            self._notes,
            least_width_px=340,
            share=4,
        )
        self.layout = parts.flow(self._editor.layout, results)
        session.on_change(self._start)

    def _start(self) -> None:
        self._background.start(partial(self._answer, self._session.choices))

    def _answer(self, choices: Choices, context: Context, show: Show) -> None:
        """Rough answers come first, and then those that the command line gives."""
        questions = self._session.questions
        for rough in (True, False):
            show(self._show_runs, questions.runs(choices, context, rough), rough)
            try:
                show(self._show_families, questions.families(choices, context, rough))
            except ScenarioError as error:  # A demon has no rivals.
                show(self._show_no_families, error.problem)
        show(self._show_levels, questions.levels(choices, context))

    def _show_runs(self, runs: Pair, rough: bool) -> None:
        metric = self._session.setup.scenario.metric or main_metric(runs.edited)
        base, edited = (run.moments(metric) for run in runs)
        headline = f"{edited.mean:,.2f} ± {edited.margin:,.2f} {metric_name(metric)}"
        if runs.edited is not runs.base and base.timelines == edited.timelines and base.mean:
            change = Moments.of((runs.edited.timelines[metric] - runs.base.timelines[metric]).to_numpy())
            change_pct, margin_pct = (100 * figure / base.mean for figure in (change.mean, change.margin))
            headline += f", {change_pct:+.2f}% ± {margin_pct:.2f} against the base's {base.mean:,.2f}"
        self._distribution.show(runs.base, runs.edited, metric, metric_name(metric))
        self._abilities.show(runs.base, runs.edited)
        self._headline.text = parts.paragraph(headline, "big")
        self._fights = f"{counted(edited.timelines, 'fight')}, with 95% intervals."
        self._status.text = parts.paragraph(f"{self._fights} {'Sharpening' if rough else 'Ranking'}…", "quiet")
        if not rough:
            self._notes.text = "".join(
                parts.paragraph(f"Note: {note}", "quiet") for note in runs.edited.to_dict()["notes"]
            )

    def _show_families(self, rankings: Pair) -> None:
        self._families_remark.text = ""
        own_family = self._session.setup.pet.family.name
        self._families.show(rankings.base, rankings.edited, own_family, metric_name(rankings.edited.metric))

    def _show_no_families(self, problem: str) -> None:
        self._families.clear()
        self._families_remark.text = parts.paragraph(problem, "quiet")

    def _show_levels(self, sweeps: Pair) -> None:
        self._levels.show(sweeps.base, sweeps.edited)
        self._status.text = parts.paragraph(f"{self._fights} Up to date.", "quiet")

    def _show_error(self, message: str) -> None:
        self._status.text = parts.paragraph(message, "error")

    def _family_tapped(self, attr: str, old: list[int], new: list[int]) -> None:
        if new:
            family = self._families.source.data["family"][new[0]]
            self._families.source.selected.indices = []
            self._session.choose(self._session.choices.changed(family=family))
            self._session.open_view("Look closer")
