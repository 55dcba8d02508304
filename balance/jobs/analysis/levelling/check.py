"""The verdict on an answer, from trials on a fresh seed: at each point, whether the goal holds, and if not, why."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ....reports.common.spread import point_text, rival_noun
from ....reports.common.statistics import RARE_EVENTS, UNRELIABLE_WIDENING, Z_95
from ....reports.common.text import abridged, title
from ..answers import CHECK_FACTOR, UNTIMED
from ..keys import TUNING
from ..trials import Study
from .field import Field
from .levers import Lever, one_rank_knob
from .measuring import Trial
from .search import Found, drift_pct, worst_stderrs_pct

if TYPE_CHECKING:
    import pandas as pd


def point_table(field: Field, levers: Sequence[Lever], found: Found, before: Trial, after: Trial) -> pd.DataFrame:
    """A row for each point. It is `met` only if the whole 95% interval lies within the goal."""
    import pandas as pd

    worst = field.levelness(after.means).worst
    margins = Z_95 * worst_stderrs_pct(field, after)
    margins[after.wanted_timelines.any(axis=1)] *= UNRELIABLE_WIDENING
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


def doubts(field: Field, after: Trial) -> list[str]:
    """A note that names the cells whose intervals the check could not trust, if there are any."""
    points = field.points
    cells = [
        " at ".join(filter(None, (title(points.rivals[rival]), point_text(points.labels[point]))))
        for point, rival in np.argwhere(after.wanted_timelines)
    ]
    if not cells:
        return []
    enough = 100 * math.ceil(after.wanted_timelines.max() / CHECK_FACTOR / 100)
    return [
        f"The 95% interval of {'; '.join(abridged(cells, 4))} depends on {RARE_EVENTS}, so the margin there is "
        f"{UNRELIABLE_WIDENING} times as wide. --timelines {enough} should settle it."
    ]


def next_steps(study: Study, field: Field, points: pd.DataFrame, after: Trial) -> list[str]:
    """A note on what to try, if some point is clearly beyond the goal."""
    if (points["after_pct"] - points["margin_pct"]).max() <= field.goal.within_pct or after.is_untimed.any():
        return []
    option = "--spread" if field.goal.centre is None else "--tolerance"
    reached_pct = math.ceil(10 * (points["after_pct"] + points["margin_pct"]).max()) / 10
    note = f"This answer would meet {option} {reached_pct:g}."
    worst = int(points["after_pct"].to_numpy().argmax())
    furthest = field.solved[np.abs(field.levelness(after.means).gaps[worst]).argmax()]
    if knob := one_rank_knob(study, field, worst, furthest):
        return [
            f"{note} To get nearer, solve again with it as --patch, and with knobs for single ranks, such as "
            f"--knob {knob} for {points.index[worst]}."
        ]
    return [f"{note} To get nearer, name more knobs or wider ranges with --knob."]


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
    if point in found.trade_offs:
        costs = ["widen another point"] if len(found.slopes) > 1 else []
        if field.has_free_level:
            costs.append("move the overall level")
        reason = f"{who}; by the knobs' slopes, closing that would {', or '.join(costs)}."
    else:
        reason = f"{who}, and the search found no round edits that close it."
    return f"{reason} At an end of its range: {ends}." if spent else reason
