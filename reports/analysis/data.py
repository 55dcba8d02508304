"""The question that an analysis was asked, and the figures of each kind of answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from ..common.frames import records
from ..common.provenance import Provenance
from ..common.spread import BeforeAndAfter
from ..common.text import metric_name, plain, title

if TYPE_CHECKING:
    import pandas as pd

# The way in which a stat moves, by the suffix of its weight's columns.
WEIGHT_DIRECTIONS = {"": 1, "_below": -1}
# What a reader calls each Sobol index, by its column.
SOBOL_LABELS = {"first_order": "Alone", "total": "In all"}


@dataclass(frozen=True)
class Question:
    """All that decides an answer. A job has it before it runs, and its result keeps it."""

    command: str
    provenance: Provenance
    metric: str
    timelines: int
    terms: Mapping[str, Any]  # What else was asked, once checked, so that two spellings of one question are equal.
    estimator: str = "plain"


@dataclass(frozen=True, eq=False, kw_only=True)
class Answer(ABC):
    """What every analysis gives. docs/analysis.md describes the columns of each kind of `table`."""

    question: Question
    table: pd.DataFrame
    notes: Sequence[str]

    @property
    def metric_name(self) -> str:
        return metric_name(self.question.metric)

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """The JSON fields that only this kind of answer has."""


@dataclass(frozen=True, eq=False, kw_only=True)
class StatWeights(Answer):
    mean: float  # Of the scenario as it stands.

    def figures(self) -> dict[str, Any]:
        return {"mean": self.mean}


@dataclass(frozen=True, eq=False, kw_only=True)
class SobolIndices(Answer):
    samples: int
    cells: int
    stdev: float  # Of the cells' means.

    def figures(self) -> dict[str, Any]:
        return {"samples": self.samples, "cells": self.cells, "stdev": self.stdev}


class Edit(NamedTuple):
    """One change to make. A value is a number, or a factor such as "*1.4"."""

    key: str
    old: float | str | None  # None if the scenario does not say.
    new: float | str
    detail: str  # What a factor does to the numbers of the highest rank.


class SqlPatch(NamedTuple):
    text: str
    left: list[str]  # What SQL could not express, and why.


@dataclass(frozen=True, eq=False, kw_only=True)
class Solved(Answer):
    values: Mapping[str, Any]  # Numbers and factors, by dotted key.
    patch: Mapping[str, Any]  # The same, as a tuning file has to state them over the scenario's own tuning.
    edits: Sequence[Edit]
    goal: float | str | None  # None if the families were only to be brought level.
    tolerance_pct: float
    check_seed: int
    check_timelines: int
    spread_before_pct: float
    spread_after_pct: float
    met: bool
    is_sql_partial: bool = False  # Whether SQL was asked for, and leaves out some of the answer.

    def figures(self) -> dict[str, Any]:
        return {
            "values": dict(self.values),
            "edits": [edit._asdict() for edit in self.edits],
            "goal": self.goal,
            "tolerance_pct": self.tolerance_pct,
            "check_seed": self.check_seed,
            "check_timelines": self.check_timelines,
            "spread_before_pct": self.spread_before_pct,
            "spread_after_pct": self.spread_after_pct,
            "met": self.met,
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class SolvedKnobs(Solved):
    """The answer for named knobs at one point."""

    goal: float | None
    curve: Sequence[tuple[float, float]]  # The metric against the knob, if there is one knob and one family.


@dataclass(frozen=True, eq=False, kw_only=True)
class SolvedSweep(Solved):
    """The answer for every point of a sweep. Its spreads are the worst over the points."""

    points: pd.DataFrame
    levelness: BeforeAndAfter
    search_timelines: int
    has_bystanders: bool  # Whether some rivals only give the median, and were not solved for.

    def figures(self) -> dict[str, Any]:
        return super().figures() | {
            "timelines": self.search_timelines,
            "spread_pct": self.levelness.goal_pct if self.goal is None else None,
            "points": records(self.points.reset_index()),
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class BestBuilds(Answer):
    points: int
    candidates: int  # How many builds raced.
    relevant: Sequence[str]  # The talents that change the fight.
    own_mean: float  # Of the scenario's own build.
    talents: Sequence[str]  # Those of the pet's tree, and any other in the scenario's own build.

    def figures(self) -> dict[str, Any]:
        return {
            "points": self.points,
            "candidates": self.candidates,
            "relevant": list(self.relevant),
            "own": self.own_mean,
        }

    @property
    def ties(self) -> int:
        """How many builds cannot be told from the best, with the best itself."""
        return int(self.table["tied"].sum())

    def labels(self) -> list[str]:
        """Each build's place and how it differs from the best, as in "3: Spiked Collar -1"."""
        best = self.table["talents"].iloc[0]
        first_place = "1=" if self.ties > 1 else "1"
        labels = []
        for place, row in enumerate(self.table.to_dict("records"), 1):
            steps = {name: row["talents"].get(name, 0) - best.get(name, 0) for name in self.relevant}
            changes = ", ".join(f"{title(name)} {step:+}" for name, step in steps.items() if step)
            labels.append(f"{first_place if row['tied'] else place}: {changes or 'the best build'}")
        return labels


def short_key(key: object) -> str:
    """A dotted key as tables and charts show it."""
    return plain(key).removeprefix("tuning.")
