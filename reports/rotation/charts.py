"""The charts of one specialization, and of several."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..common import style
from ..common.pictures import Picture, size_for_rows
from ..common.statistics import Z_95
from ..run.charts import distribution
from . import data
from .views import ability_label, spec_label

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from .result import RotationResult

NAMES = ("damage", "healing", "distribution", "specs")

_MOST_BARS = 25
_SOURCES = {"dps": ("damage", "Damage by ability"), "hps": ("healing", "Healing and shields by ability")}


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


def _spec_rows(specs: pd.DataFrame) -> list[tuple[str, pd.Series | None]]:
    """Each role's heading, and then its specs."""
    rows: list[tuple[str, pd.Series | None]] = []
    for role, group in specs.groupby("role", sort=False):
        rows.append((f"{data.ROLES[str(role)]}, {data.METRICS[data.main_metric(str(role))]}", None))
        rows += [(f"{spec_label(row['spec'])} {row['reference_gear']}".strip(), row) for _, row in group.iterrows()]
    return rows


def _specs(specs: pd.DataFrame, ax: Axes) -> None:
    style.dress(ax, "", "Per second. p1 to p4 are gear tiers" if specs["reference_gear"].any() else "Per second")
    rows, right = _spec_rows(specs), 1.0
    for place, (_, row) in enumerate(rows):
        if row is None:
            continue
        main, alpha = data.main_metric(row["role"]), 1 if row["readiness"] == "ready" else 0.45
        mean, reference = row[f"{main}_mean"], row["reference_hps" if main == "hps" else "reference_dps"]
        pets, margin = row["pet_dps_mean"] * (main != "hps"), Z_95 * row[f"{main}_stderr"]
        ax.barh(place, [mean - pets, pets], 0.7, [0, mean - pets], color=[style.BLUE, style.ORANGE], alpha=alpha)
        ax.hlines(place, mean - margin, mean + margin, color=style.INK, linewidth=1.2)
        ax.plot(reference, place, "D", color=style.INK, markersize=4, markerfacecolor="white")
        right = float(np.nanmax([right, mean + margin, reference]))
    for place, (_, row) in enumerate(rows):
        if row is not None:
            style.label_row(ax, 1.04 * right, place, f"{row[data.main_metric(row['role']) + '_mean']:,.0f}")
    style.rows(ax, [label for label, _ in rows], at_least=5)
    for label, (_, row) in zip(ax.get_yticklabels(), rows, strict=True):
        label.set_fontweight("bold" if row is None else "normal")
    style.numbers(ax.xaxis, grid=True, ticks=4)
    ax.set_xlim(0, 1.04 * right)
    _key(specs, ax)


def _key(specs: pd.DataFrame, ax: Axes) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    diamond = Line2D([], [], color=style.INK, marker="D", markersize=4, markerfacecolor="white", linestyle="")
    keys = {
        "Ready": (Patch(color=style.BLUE), (specs["readiness"] == "ready").any()),
        "Not Ready": (Patch(color=style.BLUE, alpha=0.45, linewidth=0), (specs["readiness"] != "ready").any()),
        "Summons": (Patch(color=style.ORANGE), specs["pet_dps_mean"].any()),
        "wowsims": (diamond, specs["reference_gear"].any()),
    }
    shown = {label: handle for label, (handle, is_used) in keys.items() if is_used}
    style.legend(ax, handles=list(shown.values()), labels=list(shown), bbox_to_anchor=(1.15, 1))


def of_rotation(result: RotationResult) -> list[Picture]:
    main, pictures = data.main_metric(result.about["role"]), []
    for column in ("hps", "dps") if main == "hps" else ("dps", "hps"):
        rates, (name, heading) = result.abilities[column], _SOURCES[column]
        if len(shown := rates[rates > 0].nlargest(_MOST_BARS)):
            caption = f"{heading}, the {len(shown)} largest." if (rates > 0).sum() > len(shown) else f"{heading}."
            size = size_for_rows(list(map(ability_label, shown.index)))
            pictures.append(Picture(name, caption, partial(_by_ability, heading, shown), size))
    values = result.timelines[main].to_numpy()
    return [*pictures, distribution(values, float(values.mean()), data.METRICS[main])]


def of_specs(specs: pd.DataFrame) -> list[Picture]:
    size = size_for_rows([label for label, _ in _spec_rows(specs)], right=0.6)
    return [Picture("specs", "Each specialization's mean, with its 95% interval.", partial(_specs, specs), size)]
