"""The charts of one specialization, and of several."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..common import style
from ..common.histograms import distribution
from ..common.pictures import Picture, size_for_rows
from ..common.statistics import Z_95
from . import data
from .data import OneSpec, SeveralSpecs, ability_label, spec_label

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_BARS = 25
_NOT_READY_ALPHA = 0.45
# By the column that it shows, the name and the heading of each chart of abilities.
_ABILITY_CHARTS = {"dps": ("damage", "Damage by ability"), "hps": ("healing", "Healing and shields by ability")}


class _Row(NamedTuple):
    """A row in the chart of several specs."""

    label: str
    spec: pd.Series | None  # None for a role's heading.


def _by_ability(heading: str, rates: pd.Series[float], ax: Axes) -> None:
    style.dress(ax, heading, str(rates.name).upper())
    is_summon = np.array(["." in name for name in rates.index])
    for label, colour, rows in (("Own", style.BLUE, ~is_summon), ("Summons'", style.ORANGE, is_summon)):
        ax.barh(np.flatnonzero(rows), rates[rows], height=0.66, color=colour, label=label)
    for row, rate in enumerate(rates):
        style.label_row(ax, rate, row, f"{rate:,.{0 if rate >= 10 else 1}f}")
    style.rows(ax, list(map(ability_label, rates.index)), at_least=5)
    style.numbers(ax.xaxis, grid=True, ticks=4)
    ax.set_xlim(0, 1.18 * rates.max())
    if is_summon.any():
        style.legend(ax, bbox_to_anchor=(1, 0), ncols=1)


def _spec_rows(specs: pd.DataFrame) -> list[_Row]:
    """Each role's heading, and then its specs."""
    rows = []
    for role, group in specs.groupby("role", sort=False):
        rows.append(_Row(f"{data.ROLES[str(role)]}, {data.METRICS[data.main_metric(str(role))]}", spec=None))
        for _, spec in group.iterrows():
            rows.append(_Row(f"{spec_label(spec['spec'])} {spec['reference_gear']}".strip(), spec))
    return rows


def _spec_bar(ax: Axes, place: int, spec: pd.Series) -> float:
    """Draws one spec's mean, its interval and its reference, and returns how far to the right they reach."""
    main = data.main_metric(spec["role"])
    mean = spec[f"{main}_mean"]
    margin = Z_95 * spec[f"{main}_stderr"]
    reference = spec[data.REFERENCES[main]]
    of_summons = 0 if main == "hps" else spec["pet_dps_mean"]
    own = mean - of_summons
    alpha = 1 if spec["readiness"] == "ready" else _NOT_READY_ALPHA
    ax.barh(place, [own, of_summons], height=0.7, left=[0, own], color=[style.BLUE, style.ORANGE], alpha=alpha)
    ax.hlines(place, mean - margin, mean + margin, color=style.INK, linewidth=1.2)
    ax.plot(reference, place, "D", color=style.INK, markersize=4, markerfacecolor="white")
    return float(np.nanmax([mean + margin, reference]))


def _specs(specs: pd.DataFrame, ax: Axes) -> None:
    style.dress(ax, "", "Per second. p1 to p4 are gear tiers" if specs["reference_gear"].any() else "Per second")
    rows = _spec_rows(specs)
    spec_by_place = {place: row.spec for place, row in enumerate(rows) if row.spec is not None}
    reaches = [_spec_bar(ax, place, spec) for place, spec in spec_by_place.items()]
    right = 1.04 * max(1.0, *reaches)
    for place, spec in spec_by_place.items():
        mean = spec[f"{data.main_metric(spec['role'])}_mean"]
        style.label_row(ax, right, place, f"{mean:,.0f}")
    style.rows(ax, [row.label for row in rows], at_least=5)
    for label, row in zip(ax.get_yticklabels(), rows, strict=True):
        label.set_fontweight("bold" if row.spec is None else "normal")
    style.numbers(ax.xaxis, grid=True, ticks=4)
    ax.set_xlim(0, right)
    _specs_legend(specs, ax)


def _specs_legend(specs: pd.DataFrame, ax: Axes) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    diamond = Line2D([], [], color=style.INK, marker="D", markersize=4, markerfacecolor="white", linestyle="")
    keys = {
        "Ready": (Patch(color=style.BLUE), (specs["readiness"] == "ready").any()),
        "Not Ready": (
            Patch(color=style.BLUE, alpha=_NOT_READY_ALPHA, linewidth=0),
            (specs["readiness"] != "ready").any(),
        ),
        "Summons": (Patch(color=style.ORANGE), specs["pet_dps_mean"].any()),
        "wowsims": (diamond, specs["reference_gear"].any()),
    }
    shown = {label: handle for label, (handle, is_used) in keys.items() if is_used}
    style.legend(ax, handles=list(shown.values()), labels=list(shown), bbox_to_anchor=(1.15, 1))


def _of_abilities(rates: pd.Series[float]) -> Picture:
    """The chart of the `dps` or the `hps` of the abilities that have any."""
    name, heading = _ABILITY_CHARTS[str(rates.name)]
    shown = rates.nlargest(_MOST_BARS)
    caption = f"{heading}, the {len(shown)} largest." if len(rates) > len(shown) else f"{heading}."
    size = size_for_rows(list(map(ability_label, shown.index)))
    return Picture(name, caption, partial(_by_ability, heading, shown), size)


def of_one_spec(spec: OneSpec) -> list[Picture]:
    main = data.main_metric(spec.about["role"])
    pictures = []
    for column in ("hps", "dps") if main == "hps" else ("dps", "hps"):
        rates = spec.abilities[column]
        if (rates > 0).any():
            pictures.append(_of_abilities(rates[rates > 0]))
    values = spec.timelines[main].to_numpy()
    return [*pictures, distribution(values, float(values.mean()), data.METRICS[main])]


def of_several_specs(several: SeveralSpecs) -> list[Picture]:
    size = size_for_rows([row.label for row in _spec_rows(several.specs)], right=0.6)
    caption = "Each specialization's mean, with its 95% interval."
    return [Picture("specs", caption, partial(_specs, several.specs), size)]
