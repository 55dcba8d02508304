"""The four charts of the tuning view. Each is drawn once, and then only given new numbers."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd
from bokeh.models import BoxAnnotation, ColumnDataSource, FactorRange, Span, TapTool
from bokeh.transform import dodge

from ..reports.common import style
from ..reports.common.text import title
from ..reports.ranking.result import FamilyRanking
from ..reports.run.result import Result
from ..reports.sweep.result import Sweep
from . import parts
from .parts import BASE_COLOUR, EDITED_COLOUR, OWN_COLOUR, with_margin

_BINS = 40
_MOST_ABILITIES = 12
_FAMILIES_HEIGHT_PX = 600


def _source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({column: [] for column in columns})


class Distribution:
    """How the metric differs from fight to fight."""

    def __init__(self) -> None:
        self.source = _source("left", "right", "base", "edited", "span", "base_text", "edited_text")
        self.source.name = "distribution"
        self.plot = parts.chart("DPS", "Share of fights (%)")
        bars = {"left": "left", "right": "right", "bottom": 0, "source": self.source, "line_color": None}
        self.plot.quad(top="base", color=BASE_COLOUR, alpha=0.7, **bars)
        edited = self.plot.quad(top="edited", color=EDITED_COLOUR, alpha=0.55, **bars)
        self.plot.y_range.start = 0
        parts.add_hover(self.plot, [edited], {"Between": "span", "Base": "base_text", "Edited": "edited_text"}, "vline")

    def show(self, base: Result, edited: Result, metric: str, label: str) -> None:
        values = [run.timelines[metric].to_numpy() for run in (base, edited)]
        edges = np.histogram_bin_edges(np.concatenate(values), _BINS)
        base_pct, edited_pct = (100 * np.histogram(each, edges)[0] / len(each) for each in values)
        self.plot.xaxis.axis_label = label
        self.source.data = {
            "left": edges[:-1],
            "right": edges[1:],
            "base": base_pct,
            "edited": edited_pct,
            "span": [f"{low:,.1f} and {high:,.1f}" for low, high in itertools.pairwise(edges)],
            "base_text": [f"{pct:.1f}% of fights" for pct in base_pct],
            "edited_text": [f"{pct:.1f}% of fights" for pct in edited_pct],
        }


def abilities_of(run: Result) -> pd.DataFrame:
    """The pet's abilities, and the hunter's if that is simulated."""
    return pd.concat([run.abilities, run.owner_abilities])


class Abilities:
    """The DPS of each ability."""

    def __init__(self) -> None:
        self._source = _source("name", "base", "edited", "base_text", "edited_text")
        self._names = FactorRange()
        self.plot = parts.chart("DPS", y_range=self._names)
        bars = [
            self.plot.hbar(
                y=dodge("name", shift, self._names), right=side, height=0.36, color=colour, source=self._source
            )
            for side, shift, colour in (("base", 0.19, BASE_COLOUR), ("edited", -0.19, EDITED_COLOUR))
        ]
        self.plot.x_range.start = 0
        self.plot.ygrid.visible = False
        parts.add_hover(self.plot, bars, {"Ability": "name", "Base": "base_text", "Edited": "edited_text"})

    def show(self, base: Result, edited: Result) -> None:
        dps = pd.DataFrame({"base": abilities_of(base)["dps"], "edited": abilities_of(edited)["dps"]}).fillna(0)
        dps = dps[dps.any(axis=1)].sort_values(["base", "edited"]).tail(_MOST_ABILITIES)
        names = [title(name) for name in dps.index]
        self._names.factors = names
        self._source.data = {
            "name": names,
            "base": dps["base"].to_numpy(),
            "edited": dps["edited"].to_numpy(),
            "base_text": [_ability_text(base, name, value) for name, value in dps["base"].items()],
            "edited_text": [_ability_text(edited, name, value) for name, value in dps["edited"].items()],
        }


def _ability_text(run: Result, name: Any, dps: float) -> str:
    if not dps:
        return "no damage"
    damage = run.moments(f"damage.{name}")
    return f"{with_margin(dps, dps * damage.margin / damage.mean)} DPS"


class Families:
    """Every family, from the best down, with the median and a band around it."""

    def __init__(self) -> None:
        self.source = _source("family", "name", "base", "edited", "low", "high", "colour", "base_text", "edited_text")
        self.source.name = "families"
        self._names = FactorRange()
        self.plot = parts.chart("DPS", height=_FAMILIES_HEIGHT_PX, y_range=self._names)
        self._band = BoxAnnotation(fill_color=style.SKY, fill_alpha=0.15, line_color=None, visible=False)
        self._median = Span(dimension="height", line_color=style.MUTED, line_dash="dashed", visible=False)
        self.plot.add_layout(self._band)
        self.plot.add_layout(self._median)
        on_source: dict[str, Any] = {"source": self.source, "nonselection_alpha": 1}
        self.plot.segment("base", "name", "edited", "name", color=BASE_COLOUR, **on_source)
        self.plot.scatter("base", "name", size=7, color=BASE_COLOUR, **on_source)
        self.plot.segment("low", "name", "high", "name", color="colour", line_width=2, **on_source)
        dots = self.plot.scatter("edited", "name", size=10, color="colour", **on_source)
        tips = {"Family": "name", "Base": "base_text", "Edited": "edited_text"}
        parts.add_hover(self.plot, [dots], tips, "hline")
        self.plot.add_tools(TapTool(renderers=[dots]))

    def show(self, base: FamilyRanking, edited: FamilyRanking, own_family: str, label: str) -> None:
        before = {standing.name: (place, standing) for place, standing in enumerate(base.standings, 1)}
        rows = []
        for place, now in enumerate(edited.standings, 1):
            old_place, old = before.get(now.name, (place, now))
            row = {"family": now.name, "name": title(now.name) + ("" if now.is_tameable else " (untameable)")}
            figures = {"base": old.value, "edited": now.value, "low": now.value - now.margin}
            figures["high"] = now.value + now.margin
            texts = {
                "colour": OWN_COLOUR if now.name == own_family else EDITED_COLOUR,
                "base_text": f"{with_margin(old.value, old.margin)}, place {old_place}",
                "edited_text": f"{with_margin(now.value, now.margin)}, place {place}",
            }
            rows.append({**row, **figures, **texts})
        median = edited._middle.median
        reach = median * edited._middle.band_pct / 100
        self._median.update(location=median, visible=True)
        self._band.update(left=median - reach, right=median + reach, visible=True)
        self.plot.xaxis.axis_label = label
        self._names.factors = [str(row["name"]) for row in reversed(rows)]
        self.source.data = {column: [row[column] for row in rows] for column in rows[0]}

    def clear(self) -> None:
        self.source.data = {column: [] for column in self.source.data}
        self._names.factors = []
        self._median.visible = self._band.visible = False


class Levels:
    """The gap between the best and the worst family at each level. With several tiers of gear, it is the widest."""

    def __init__(self) -> None:
        self._source = _source("level", "base", "edited", "base_text", "edited_text")
        self._source.name = "levels"
        self.plot = parts.chart("Level", "Spread (% of the median)")
        for side, colour in (("base", BASE_COLOUR), ("edited", EDITED_COLOUR)):
            self.plot.line("level", side, color=colour, line_width=2, source=self._source)
            dots = self.plot.scatter("level", side, color=colour, size=8, source=self._source)
        self.plot.y_range.start = 0
        parts.add_hover(self.plot, [dots], {"Level": "level", "Base": "base_text", "Edited": "edited_text"}, "vline")

    def show(self, base: Sweep, edited: Sweep) -> None:
        old, new = _widest_by_level(base), _widest_by_level(edited)
        old = old.reindex(new.index)
        self._source.data = {
            "level": new.index.to_numpy(),
            "base": old["spread_pct"].to_numpy(),
            "edited": new["spread_pct"].to_numpy(),
            "base_text": _spread_texts(old),
            "edited_text": _spread_texts(new),
        }


def _widest_by_level(sweep: Sweep) -> pd.DataFrame:
    """A sweep that does not vary the level or the family has nothing to draw."""
    spreads = sweep.spreads
    if "pet.level" not in spreads:
        return pd.DataFrame(columns=["spread_pct", "highest", "lowest"])
    widest = spreads.sort_values("spread_pct").drop_duplicates("pet.level", keep="last")  # One not known sorts last.
    return widest.set_index("pet.level").sort_index()


def _spread_texts(spreads: pd.DataFrame) -> list[str]:
    rows = zip(spreads["spread_pct"], spreads["highest"], spreads["lowest"], strict=True)
    return [
        "not known" if math.isnan(pct) else f"{pct:.1f}%, from {title(str(lowest))} to {title(str(highest))}"
        for pct, highest, lowest in rows
    ]
