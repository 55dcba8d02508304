"""Looking closer: from a pet's abilities, to the arithmetic of one hit, to one fight."""

from functools import partial
from typing import Any

from bokeh.models import ColumnDataSource, FactorRange, Range1d, Select, TextInput

from ..reports.common.frames import with_outcome_sums
from ..reports.common.text import title
from ..reports.lookup.result import Ledger
from ..reports.lookup.views import range_text
from ..reports.run.result import Result
from ..reports.trace.data import PET, description
from ..reports.trace.result import Trace
from ..runtime.job import Context
from ..scenarios.inputs.errors import ScenarioError
from . import parts
from .background import Show
from .choices import Choices
from .live_charts import abilities_of
from .session import Session

_ROW_PX = 24
_AXIS_PX = 90


class CloserView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._status = parts.text_box("closer-status")
        self._background = session.background(self._show_error)
        self._abilities = parts.text_box("abilities")
        self._subject = Select(title="Ability or stat", options=[])
        self._subject.on_change("value", lambda attr, old, new: self._show_ledger())
        self._ledger = parts.text_box("ledger")
        self._timeline = TextInput(title="Fight: a number, or best, median or worst", value="0")
        self._timeline.on_change("value", lambda attr, old, new: self.follow())
        self._fight = _FightChart()
        self._about_fight = parts.text_box("fight")
        self.layout = parts.stack(
            self._status,
            parts.heading("Abilities", "Means for one fight, with your edits. Choose another family above."),
            self._abilities,
            parts.heading("One hit, step by step"),
            self._subject,
            self._ledger,
            parts.heading("One fight", "Drag to pan, and turn the wheel to zoom. Orange hits are crits."),
            self._timeline,
            self._about_fight,
            self._fight.plot,
        )
        session.on_change(self.follow)
        self.layout.on_change("visible", lambda attr, old, new: self.follow())

    def follow(self) -> None:
        if self.layout.visible:
            self._background.start(partial(self._answer, self._session.choices, self._timeline.value))

    def _answer(self, choices: Choices, timeline: str, context: Context, show: Show) -> None:
        show(self._show_run, self._session.questions.result(choices, context))
        try:
            show(self._show_trace, self._session.questions.timeline(choices, timeline, context))
        except ScenarioError as error:
            show(setattr, self._about_fight, "text", parts.paragraph(f"The fight {error.problem}", "error"))

    def _show_run(self, run: Result) -> None:
        frame = with_outcome_sums(abilities_of(run)).sort_values("dps", ascending=False, kind="stable")
        columns = ("dps", "casts", "landed", "crits", "avoided", "ticks")
        rows = [[title(str(name)), *(f"{row[column]:,.1f}" for column in columns)] for name, row in frame.iterrows()]
        self._abilities.text = parts.table(["Ability", "DPS", *map(title, columns[1:])], rows)
        self._status.text = parts.paragraph(f"Pet: {run.provenance.facts['Pet']}", "big")
        subjects = [*frame.index[frame["dps"] > 0], "attack_power"]
        self._subject.options = [(name, title(name)) for name in subjects]
        if self._subject.value not in subjects:
            self._subject.value = subjects[0]
        self._show_ledger()

    def _show_ledger(self) -> None:
        try:
            self._ledger.text = _ledger_table(
                self._session.questions.ledger(self._session.choices, self._subject.value)
            )
        except ScenarioError as error:
            self._ledger.text = parts.paragraph(error.problem, "error")

    def _show_trace(self, trace: Trace) -> None:
        self._about_fight.text = parts.paragraph(f"This is {description(trace)}.", "quiet")
        self._fight.show(trace)

    def _show_error(self, message: str) -> None:
        self._status.text = parts.paragraph(message, "error")


def _ledger_table(ledger: Ledger) -> str:
    rows = [
        [
            "    " * step["depth"] + step["step"],
            step["operation"],
            range_text(step["low"], step["high"]),
            step["origin"],
        ]
        for step in ledger.entries
    ]
    return parts.table(["Step", "", "Then", "From"], rows)


class _FightChart:
    """A row for each ability and aura, on one clock."""

    def __init__(self) -> None:
        self._hits = ColumnDataSource({column: [] for column in ("time_s", "name", "size", "colour", "text")})
        self._auras = ColumnDataSource({column: [] for column in ("name", "start_s", "end_s", "text")})
        self._names = FactorRange()
        self._clock = Range1d(0, 1)
        self.plot = parts.chart("Time (s)", tools="xpan,xwheel_zoom,reset", x_range=self._clock, y_range=self._names)
        self.plot.toolbar_location = "above"
        self.plot.toolbar.active_scroll = self.plot.toolbar.tools[1]
        bars = self.plot.hbar("name", 0.6, "end_s", "start_s", color=parts.BASE_COLOUR, source=self._auras)
        dots = self.plot.scatter("time_s", "name", size="size", color="colour", alpha=0.7, source=self._hits)
        parts.add_hover(self.plot, [bars, dots], {"What": "name", "When": "text"})

    def show(self, trace: Trace) -> None:
        events = trace.events
        hits = events[(events["event"] != "aura") & (events["target"] != PET)]
        largest = hits["damage"].max() or 1
        self._hits.data = {
            "time_s": hits["time_s"].to_numpy(),
            "name": [title(name) for name in hits["name"]],
            "size": (4 + 12 * (hits["damage"] / largest) ** 0.5).to_numpy(),
            "colour": [parts.OWN_COLOUR if "crit" in outcome else parts.EDITED_COLOUR for outcome in hits["outcome"]],
            "text": [
                f"{time_s:.2f} s: {outcome or 'cast'}" + (f" for {damage:,.0f}" if damage else "")
                for time_s, outcome, damage in zip(hits["time_s"], hits["outcome"], hits["damage"], strict=True)
            ],
        }
        spans = _aura_spans(trace)
        self._auras.data = {column: [span[column] for span in spans] for column in self._auras.data}
        names = dict.fromkeys((*self._hits.data["name"], *self._auras.data["name"]))
        self._names.factors = list(reversed(names))
        self._clock.update(start=0, end=trace.length_s, reset_start=0, reset_end=trace.length_s)
        self.plot.height = _AXIS_PX + _ROW_PX * len(names)


def _aura_spans(trace: Trace) -> list[dict[str, Any]]:
    """Each stretch for which an aura was up."""
    spans = []
    for name, events in trace.events[trace.events["event"] == "aura"].groupby("name", sort=False):
        starts = events.loc[events["outcome"] == "gained", "time_s"]
        ends = [*events.loc[events["outcome"] == "faded", "time_s"], trace.length_s]
        for start_s, end_s in zip(starts, ends, strict=False):
            text = f"{start_s:.2f} to {end_s:.2f} s"
            spans.append({"name": f"{title(str(name))} (aura)", "start_s": start_s, "end_s": end_s, "text": text})
    return spans
