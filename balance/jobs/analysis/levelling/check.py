"""The verdict on an answer, from trials on a fresh seed: at each point, whether the goal holds, and if not, why."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ....reports.common.spread import point_text, rival_noun
from ....reports.common.statistics import Z_95
from ....reports.common.text import abridged, title
from ..answers import UNTIMED
from ..keys import TUNING
from .field import Field
from .levers import Lever
from .measuring import Trial
from .search import Found, drift_pct, worst_stderrs_pct

if TYPE_CHECKING:
    import pandas as pd


def point_table(field: Field, levers: Sequence[Lever], found: Found, before: Trial, after: Trial) -> pd.DataFrame:
    """A row for each point. It is `met` only if the whole 95% interval lies within the goal."""
    import pandas as pd

    worst = field.levelness(after.means).worst
    margins = Z_95 * worst_stderrs_pct(field, after)
    is_met = (worst + margins <= field.goal.within_pct) & ~after.is_untimed
    reasons = []
    for point in range(len(worst)):
        if is_met[point]:
            reasons.append("")
        elif after.is_untimed[point]:
            reasons.append(UNTIMED)
        elif worst[point] - margins[point] <= field.goal.within_pct:
            reasons.append("It is too near the goal to tell; more --timelines would settle it.")
        else:
            reasons.append(_reason(field, levers, found, after, point))
    figures: dict[str, Any] = {
        "before_pct": field.levelness(before.means).worst,
        "after_pct": worst,
        "margin_pct": margins,
        "level_change_pct": drift_pct(field, before, after),
        "met": is_met,
        "reason": reasons,
    }
    labels = field.points.labels
    return pd.DataFrame(labels).assign(**figures).set_index(pd.Index(map(point_text, labels), name="point"))


def cell_table(field: Field, before: Trial, after: Trial) -> pd.DataFrame:
    """A row for each solved rival at each point."""
    import pandas as pd

    points = field.points
    gaps = field.levelness(after.means).gaps
    rows = [
        {
            rival_noun(points.across): points.rivals[rival],
            **label,
            "before": before.means[point, rival],
            "before_stderr": before.stderrs[point, rival],
            "after": after.means[point, rival],
            "after_stderr": after.stderrs[point, rival],
            "gap_pct": gaps[point, place],
        }
        for place, rival in enumerate(field.solved)
        for point, label in enumerate(points.labels)
    ]
    return pd.DataFrame(rows).set_index(rival_noun(points.across))


def _reason(field: Field, levers: Sequence[Lever], found: Found, after: Trial, point: int) -> str:
    """Names the rivals that are out of line at a point, and what keeps the levers from bringing them in."""
    gaps = field.levelness(after.means).gaps[point]
    names = [title(field.points.rivals[rival]) for rival in field.solved]
    slopes = found.slopes[point, field.solved]
    if field.goal.centre is None:
        highest = gaps.argmax()
        lowest = gaps.argmin()
        who = f"{names[highest]} is {gaps[highest]:+.1f}% and {names[lowest]} {gaps[lowest]:+.1f}%"
        widening = slopes[highest] - slopes[lowest]
    else:
        furthest = np.abs(gaps).argmax()
        who = f"{names[furthest]} is {gaps[furthest]:+.1f}%"
        widening = np.sign(gaps[furthest]) * slopes[furthest]
    acting = np.flatnonzero(widening).tolist()
    if not acting:
        return f"{who}, and no knob acts on that."
    spent = [at for at in acting if found.values[at] == (levers[at].low if widening[at] > 0 else levers[at].high)]
    ends = ", ".join(abridged([levers[at].key.removeprefix(TUNING) for at in spent], 3))
    if len(spent) == len(acting):
        return f"{who}, and every knob that would help is at an end of its range: {ends}."
    elsewhere = "another point" if len(found.slopes) > 1 else "another gap"
    held = ", or move the overall level" if field.has_free_level else ""
    reason = f"{who}; closing that would widen {elsewhere}{held}."
    return f"{reason} At an end of its range: {ends}." if spent else reason
