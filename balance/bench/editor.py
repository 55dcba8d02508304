"""The tuning editor: a search box, and a slider and a field for each key that is open."""

import json
import math
from functools import partial
from typing import Any, NamedTuple

from bokeh.models import AutocompleteInput, Button, Slider, TextInput

from ..jobs.tidying import whole_if_possible
from ..scenarios.inputs.errors import ScenarioError, shown, suggestion
from ..scenarios.inputs.overrides import parse_value
from . import parts
from .choices import Choices
from .session import Session

_STEPS_TO_DOUBLE = 50
_MOST_SUGGESTED = 4
_MARKED = ".bk-input { border-color: #B3261E !important; background: #FDF3F2; }"


class Stock(NamedTuple):
    """A key's value in the base."""

    value: Any
    is_scaled: bool  # Whether its slider gives a factor, which keeps a spell's ranks in proportion.

    @property
    def is_number(self) -> bool:
        return type(self.value) in (int, float)

    @property
    def position(self) -> float:
        """Where its slider stands while it is not edited."""
        return 1.0 if self.is_scaled else float(self.value)

    @property
    def text(self) -> str:
        return f"{_as_text(self.value)} at the top rank" if self.is_scaled and self.is_number else _as_text(self.value)


def _as_text(value: Any) -> str:
    """A value as its field takes it."""
    if type(value) is float:
        return f"{value:.10g}"
    return value if isinstance(value, str) else json.dumps(value)


def _slider(key: str, stock: Stock) -> Slider | None:
    """One from 0 to twice the stock value, in round steps. A key that is no number has only its field."""
    if not (stock.is_number or stock.is_scaled):
        return None
    size = abs(stock.position) or (1 if "coefficient" in key else 20)
    step = 10 ** math.floor(math.log10(size / _STEPS_TO_DOUBLE))
    if type(stock.value) is int and not stock.is_scaled:
        step = max(step, 1)
    start = -size if stock.position == 0 and key.endswith("damage_pct") else min(0, 2 * stock.position)
    end = max(0, 2 * stock.position) if stock.position else size
    return Slider(start=start, end=end, step=step, value=stock.position, show_value=False, tooltips=False)


class KeyRow:
    """One key's controls. A bad value is marked at its field, and changes nothing."""

    def __init__(self, session: Session, key: str, stock: Stock) -> None:
        self._session = session
        self._key = key
        self._stock = stock
        self._is_following = False  # While the controls are being set from the choices, and not by the user.
        self._field = TextInput(title=key, placeholder=f"stock: {stock.text}", sizing_mode="stretch_width")
        self._field.on_change("value", self._typed)
        self._remark = parts.text_box("remark")
        self._slider = _slider(key, stock)
        self.layout = parts.stack(self._field, self._remark)
        if self._slider:
            self._slider.sizing_mode = "stretch_width"
            self._slider.on_change("value", self._dragged)
            self.layout.children.insert(1, self._slider)
        self.follow()

    def _typed(self, attr: str, old: str, new: str) -> None:
        self._edit(parse_value(new.strip()) if new.strip() else None, is_dragged=False)

    def _dragged(self, attr: str, old: float, new: float) -> None:
        number = float(f"{new:.6g}")
        value = f"*{number:g}" if self._stock.is_scaled else whole_if_possible(number)
        self._edit(None if number == self._stock.position else value, is_dragged=True)

    def _edit(self, value: Any, is_dragged: bool) -> None:
        if self._is_following:
            return
        try:
            self._session.choose(self._session.choices.with_edit(self._key, value), self._key if is_dragged else "")
        except ScenarioError as error:
            self._field.stylesheets = [_MARKED]
            self._remark.text = parts.paragraph(f"Not applied: {error.problem}", "error")
        else:
            self.follow(moves_slider=not is_dragged)

    def follow(self, moves_slider: bool = True) -> None:
        """Shows the key's present value. A slider that is being dragged is left alone, or it would jump back."""
        value = self._session.choices.tuning.get(self._key)
        self.shown_value = value
        self._is_following = True
        self._field.update(value="" if value is None else _as_text(value), stylesheets=[])
        self._remark.text = "" if value is None else parts.paragraph(f"Stock: {self._stock.text}", "quiet")
        if self._slider and moves_slider and (position := self._position_of(value)) is not None:
            self._slider.value = min(max(position, self._slider.start), self._slider.end)
        self._is_following = False

    def _position_of(self, value: Any) -> float | None:
        if value is None:
            return self._stock.position
        if isinstance(value, str) and type(factor := parse_value(value.removeprefix("*"))) in (int, float):
            return float(factor * self._stock.position)
        if type(value) not in (int, float) or not self._stock.is_number:
            return None
        return float(value / (self._stock.value or 1) if self._stock.is_scaled else value)


class Editor:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._rows: dict[str, KeyRow] = {}
        self._searched: list[str] = []
        self._base: tuple[Choices, Any] | None = None
        self._search = AutocompleteInput(
            title="Find a tuning key",
            placeholder="claw, bloodlust, cat.physical_damage_pct",
            search_strategy="includes",
            case_sensitive=False,
            restrict=False,
            max_completions=12,
            sizing_mode="stretch_width",
        )
        self._search.on_change("value", self._found)
        self._remark = parts.text_box("search-remark")
        self._undo = Button(label="Undo")
        self._undo.on_click(session.undo)
        self._clear = Button(label="Clear all edits")
        self._clear.on_click(lambda: session.choose(session.choices.untouched))
        self._list = parts.stack(parts.text_box("no-keys"))
        self.layout = parts.stack(
            parts.heading(
                "Edits", "Drag a slider, or type a number, or a factor such as *1.1. Empty a field to reset it."
            ),
            self._search,
            self._remark,
            self._list,
            parts.flow(self._undo, self._clear),
            least_width_px=260,
        )
        session.on_change(self.follow)

    def follow(self) -> None:
        """Opens a row for each edit, and starts again where the base has changed."""
        session = self._session
        base = session.choices.untouched, session.setup.document.data
        if base != self._base:
            self._base = base
            self._search.completions = list(session.questions.stock_values(session.choices))
            self._rows = {}
            for key in (*self._suggested_keys(), *self._searched):
                self._open(key)
        for key in session.choices.tuning:
            self._open(key)
        for key, row in self._rows.items():
            if row.shown_value != session.choices.tuning.get(key):
                session.document.add_next_tick_callback(partial(self._catch_up, row, key))
        self._list.children = [row.layout for row in self._rows.values()]
        self._undo.disabled = not session.history.can_undo
        self._clear.disabled = not session.choices.tuning

    def _catch_up(self, row: KeyRow, key: str) -> None:
        """A row that made the change itself has shown it by now."""
        if row.shown_value != self._session.choices.tuning.get(key):
            row.follow()

    def _suggested_keys(self) -> list[str]:
        """The first things that a designer would move: the family's own bonus, and the amounts of its abilities."""
        family = self._session.setup.pet.family
        of_abilities = [f"{name}.{group}" for name in family.abilities for group in ("base_amounts", "coefficients")]
        bonuses = [f"{family.name}.{field}" for field in ("physical_damage_pct", "damage_pct")]  # Whichever it has.
        return [*bonuses, *of_abilities[:_MOST_SUGGESTED]]

    def _stock(self, key: str) -> Stock | None:
        row, _, field = key.rpartition(".")
        values = self._session.questions.stock_values(self._session.choices, row)
        if key not in values:
            return None
        value = values[key]
        first_rank = self._session.questions.stock_values(self._session.choices, f"{row}.rank_1")
        has_ranks = type(value) in (int, float) and first_rank.get(f"{row}.rank_1.{field}", value) != value
        return Stock(value, is_scaled=has_ranks or (isinstance(value, str) and value.startswith("*")))

    def _open(self, key: str) -> bool:
        """Whether the key has a row now. An edit has one even if it is spelt in a way that is not listed."""
        if key not in self._rows:
            stock = self._stock(key)
            if stock is None and key in self._session.choices.tuning:
                stock = Stock("not listed", is_scaled=False)
            if stock is None:
                return False
            self._rows[key] = KeyRow(self._session, key, stock)
        return True

    def _found(self, attr: str, old: str, new: str) -> None:
        key = new.strip().removeprefix("tuning.")
        if not key:
            return
        if self._open(key):
            self._searched.append(key)
            self._remark.text = ""
            self._search.value = ""
            self.follow()
        else:
            cure = suggestion(key, self._search.completions, otherwise="type part of a spell's name, and choose one.")
            self._remark.text = parts.paragraph(f"{shown(key)} is no tuning key; {cure}", "error")
