"""What `petbalance.rotation` and `petbalance.gate` return."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..common import page
from ..common.base import Charted, Described, Saved
from ..common.event_log import not_stored
from ..common.files import Content
from ..common.frames import records
from ..common.overwrite import Claim
from ..common.pictures import Picture
from ..common.provenance import attributed
from ..common.summary import Findings
from . import charts, storage, views
from .data import GateChecks, OneSpec, Played, SeveralSpecs, metric_moments
from .log import FightLog


class _Result(Played, Described, Saved):
    def _with_provenance(self, **figures: Any) -> dict[str, Any]:
        return attributed({"simulate_s": self.simulate_s, **figures}, self.provenance)

    def _claim(self) -> Claim:
        return storage.claim(self.provenance, self.about)

    def _contents(self) -> Mapping[str, Content]:
        report = page.report(self._findings(), self._pictures(), self.provenance.scenario, self.provenance.versions)
        return {**self._data_files(), **report}

    @abstractmethod
    def _pictures(self) -> list[Picture]: ...

    @abstractmethod
    def _data_files(self) -> dict[str, Content]: ...


@dataclass(frozen=True, eq=False, repr=False)
class RotationResult(OneSpec, _Result, Charted):
    """Many fights of one specialization. docs/rotations.md describes every column.

    Attributes
    ----------
    timelines : DataFrame
        A row for each fight.
    abilities : DataFrame
        Means per fight, by ability.
    priority : DataFrame
        The list as it is played, after the shared rules.
    talents : DataFrame
        The build, with whatever is not modelled of each talent.
    audit, idle : DataFrame
        What became of each learned ability, and why the character idled. Empty unless the audit was asked for.
    provenance : Provenance
        The scenario, the seed, the versions and the notes.
    """

    _replay: Callable[[int], FightLog] | None = None

    def log(self, timeline: int = 0) -> FightLog:
        """Replay one timeline.

        Parameters
        ----------
        timeline : int, default 0
            Its number, from 0.

        Returns
        -------
        FightLog
            Its events. `str` gives the text, and `save` writes it to a file.
        """
        if self._replay is None:
            raise not_stored()
        return self._replay(timeline)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        gaps = self.talents[self.talents["not_modelled"] != ""]
        return self._with_provenance(
            **{key: self.about[key] for key in ("spec", "role", "readiness", "encounter")},
            timelines=len(self.timelines),
            **{metric: moments.to_dict() for metric, moments in metric_moments(self.timelines).items()},
            abilities=self.abilities.to_dict("index"),
            unmodelled_talents=dict(zip(gaps["talent"], gaps["not_modelled"], strict=True)),
            audit=records(self.audit),
            idle=records(self.idle),
        )

    def _findings(self) -> Findings:
        return views.of_one_spec(self)

    def _pictures(self) -> list[Picture]:
        return charts.of_one_spec(self)

    def _data_files(self) -> dict[str, Content]:
        return storage.one_spec_files(self)


@dataclass(frozen=True, eq=False, repr=False)
class SpecsResult(SeveralSpecs, _Result, Charted):
    """Several specializations side by side.

    Attributes
    ----------
    specs : DataFrame
        A row for each, by role, and the best of each role first.
    provenance : Provenance
        The scenario that they share, the seed, the versions and the notes.
    """

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return self._with_provenance(specs=records(self.specs))

    def _findings(self) -> Findings:
        return views.of_several_specs(self)

    def _pictures(self) -> list[Picture]:
        return charts.of_several_specs(self)

    def _data_files(self) -> dict[str, Content]:
        return storage.several_specs_files(self)


@dataclass(frozen=True, eq=False, repr=False)
class GateResult(GateChecks, _Result):
    """The readiness gate's verdicts.

    Attributes
    ----------
    passed : bool
        Whether every check passed.
    checks : DataFrame
        A row for each spec, level and check.
    provenance : Provenance
        The scenario, the seed, the versions and the notes.
    """

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return self._with_provenance(passed=self.passed, checks=records(self.checks))

    def _findings(self) -> Findings:
        return views.of_gate(self)

    def _pictures(self) -> list[Picture]:
        return []

    def _data_files(self) -> dict[str, Content]:
        return storage.gate_files(self)


def load(folder_or_file: str | os.PathLike[str]) -> RotationResult | SpecsResult | GateResult:
    """Restores one spec's result, a matrix or the gate's verdicts, from its folder or its Parquet file."""
    stored = storage.read(folder_or_file)
    if isinstance(stored, OneSpec):
        return RotationResult(**vars(stored))
    if isinstance(stored, SeveralSpecs):
        return SpecsResult(**vars(stored))
    return GateResult(**vars(stored))
