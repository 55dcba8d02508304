"""The values from which a comparison's means come: controlled ones where both sides have luck, or else plain ones."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..common.controls import controlled
from ..common.statistics import Values
from .data import DAMAGE, Run


class ForMeans(NamedTuple):
    """One side's values for each timeline."""

    metric: Values
    dps_by_ability: dict[str, Values]


def is_controlled(base: Run, candidate: Run) -> bool:
    return base.luck is not None and candidate.luck is not None


def for_means(base: Run, candidate: Run) -> tuple[ForMeans, ForMeans]:
    """Each side's values. Whatever came out the same on both sides is exactly the same here too.

    Each side is controlled by its own luck. Fitting the difference to both sides' luck can be tighter, but it learns
    from the few timelines in which that luck differs, and its intervals then cover too seldom.
    """
    plain_old = _plain(base)
    plain_new = _plain(candidate)
    if not is_controlled(base, candidate):
        return plain_old, plain_new
    old = _controlled(plain_old, base)
    new = _controlled(plain_new, candidate)
    unchanged = {
        name: old.dps_by_ability[name]
        for name, dps in plain_old.dps_by_ability.items()
        if np.array_equal(dps, plain_new.dps_by_ability.get(name, ()))
    }
    by_ability = new.dps_by_ability | unchanged
    if np.array_equal(plain_old.metric, plain_new.metric):
        return old, ForMeans(metric=old.metric, dps_by_ability=by_ability)
    if _is_total(plain_new):  # Its parts must still add up to it.
        return old, ForMeans(metric=np.sum(list(by_ability.values()), axis=0), dps_by_ability=by_ability)
    return old, new._replace(dps_by_ability=by_ability)


def _plain(run: Run) -> ForMeans:
    length_s = run.columns["length_s"]
    sources = [name for name in run.columns if name.startswith(DAMAGE)]
    dps_by_ability = {name.removeprefix(DAMAGE): run.columns[name] / length_s for name in sources}
    return ForMeans(metric=run.columns[run.metric], dps_by_ability=dps_by_ability)


def _controlled(plain: ForMeans, run: Run) -> ForMeans:
    metric, *abilities = controlled(np.array([plain.metric, *plain.dps_by_ability.values()]), run.luck)
    return ForMeans(metric=metric, dps_by_ability=dict(zip(plain.dps_by_ability, abilities, strict=True)))


def _is_total(side: ForMeans) -> bool:
    """Whether the metric is the sum of every ability's DPS."""
    return bool(side.dps_by_ability) and np.allclose(sum(side.dps_by_ability.values()), side.metric, rtol=1e-12, atol=0)
