"""Choosing several specs: by name, or by how far they are trusted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...reports.common.provenance import Provenance
from ...runtime.job import Context
from ...runtime.provenance import versions
from ...scenarios.game.class_catalog import ClassCatalog, Spec, stock_readiness
from ...scenarios.game.documents import Document
from ...scenarios.inputs.errors import ScenarioError, blamed_on, shown
from ...scenarios.inputs.names import folded, snake
from ...scenarios.inputs.notes import texts
from ...scenarios.inputs.overrides import overridden
from ...scenarios.rotations.setup import check, class_catalog
from . import checks

# The words that stand for many specs, and the readiness that each admits.
POOLS = {"ready": ("ready",), "beta": ("ready", "beta"), "all": ("ready", "beta", "needs_testing")}
MOST_SPECS = 200

_BUILD_KEYS = ("secondary", "talents", "priority", "stats", "abilities")  # These make sense for one spec only.
_OWN_SPEC_KEYS = ("spec", "name", "description", *_BUILD_KEYS)
_STAND_IN = "warrior/protection"  # To check a scenario that names no spec.


@dataclass(frozen=True)
class Selection:
    """The specs that a job is to play, each with its scenario."""

    wanted: list[str]  # Pools and names, as they were written.
    documents: dict[Spec, Document]
    shared: Document  # The scenario as it was given, which may name no spec.
    every_spec: list[Spec]  # Selected or not.
    promoted: list[Spec]  # Those that are in only because the scenario marks them Ready.
    failures: dict[Spec, str] = field(default_factory=dict)  # Why each promoted spec that is left out fails the gate.

    def __post_init__(self) -> None:
        count = len(self.documents)
        if count == 0:
            raise ScenarioError("specs", "leaves nothing to run; name some specializations, or ask for all.")
        if count > MOST_SPECS:
            raise ScenarioError("specs", f"comes to {count} specializations; choose at most {MOST_SPECS}.")

    def vetted(self, context: Context) -> Selection:
        """The selection without the promoted specs that fail the gate. This simulates, so it is no part of planning."""
        failures = {}
        for done, spec in enumerate(self.promoted, 1):
            if problem := _first_failure(self.documents[spec], context):
                failures[spec] = problem
            context.report(done, len(self.promoted), "specs vetted")
        documents = {spec: document for spec, document in self.documents.items() if spec not in failures}
        return replace(self, documents=documents, promoted=[], failures=failures)

    def provenance(self, facts: dict[str, str], notes: list[str]) -> Provenance:
        """Where a result over these specs came from, with the job's own facts and notes."""
        scenario = check(next(iter(self.documents.values())))
        document = scenario.document()
        if "spec" not in self.shared.data:
            del document["spec"]
        tuning = ", ".join(f"{key} = {value}" for key, value in scenario.tuning.items())
        all_facts = {"Specs": ",".join(self.wanted), **facts, "Tuning": tuning}
        return Provenance(
            name=self._label(),
            scenario=document,
            seed=scenario.seed,
            versions=versions(self.shared.game),
            facts={label: text for label, text in all_facts.items() if text},
            notes=[*texts(self.shared.notes), *self._notes(), *notes],
            resource="",
        )

    def _label(self) -> str:
        if len(self.wanted) == 1 and _is_pool(self.wanted[0]):
            return f"{folded(self.wanted[0]).capitalize()} specializations"
        return "Chosen specializations"

    def _notes(self) -> list[str]:
        notes = [
            f"{spec} is marked Ready and is left out, as it fails the gate: {problem}."
            for spec, problem in self.failures.items()
        ]
        absent = sum(spec not in self.documents for spec in self.every_spec)
        if absent and any(map(_is_pool, self.wanted)):
            notes.append(f"{absent} specializations that are not Ready are left out. Name them, or ask for `all`.")
        return notes


def choose(document: Document, overrides: Mapping[str, Any], wanted: str | Sequence[str]) -> Selection:
    """The specs that `wanted` names.

    A spec that the scenario names is always in, and it alone keeps the scenario's talents, list and stats.
    """
    with blamed_on(document.source):
        data = {snake(str(key)): value for key, value in overridden(document.data, overrides).items()}
        if "spec" not in data and (build_keys := [key for key in _BUILD_KEYS if key in data]):
            raise ScenarioError(build_keys[0], "belongs to one specialization; name it as `spec`, or leave this out.")
        catalog = class_catalog(document._replace(data={"spec": _STAND_IN, **data}))
    shared = document.noting(overrides)._replace(data=data)
    documents = {catalog.spec: shared} if "spec" in data else {}
    whatever_their_readiness = set(documents)
    for_other_specs = {key: value for key, value in data.items() if key not in _OWN_SPEC_KEYS}
    words = _words(wanted)
    for word in words:
        specs = _specs_meant(catalog, word)
        if not _is_pool(word) or folded(word) == "all":
            whatever_their_readiness.update(specs)
        for spec in specs:
            documents.setdefault(spec, document._replace(data={**for_other_specs, "spec": str(spec)}))
    return Selection(
        wanted=words,
        documents=documents,
        shared=shared,
        every_spec=list(catalog.specs()),
        promoted=[spec for spec in documents if spec not in whatever_their_readiness and _is_promoted(catalog, spec)],
    )


def _is_pool(word: str) -> bool:
    return folded(word) in POOLS


def _words(wanted: object) -> list[str]:
    words = wanted.split(",") if isinstance(wanted, str) else wanted
    if not isinstance(words, Sequence) or not all(isinstance(word, str) for word in words):
        raise ScenarioError("specs", f"should be ready, beta, all, or names such as mage/fire, not {shown(wanted)}.")
    return [word.strip() for word in words if word.strip()]


def _specs_meant(catalog: ClassCatalog, word: str) -> list[Spec]:
    if _is_pool(word):
        return [spec for spec in catalog.specs() if catalog.profile(spec).readiness in POOLS[folded(word)]]
    return [catalog.find_spec(word, "specs", lead="say ready, beta or all, or name")]


def _is_promoted(catalog: ClassCatalog, spec: Spec) -> bool:
    """Whether only the scenario calls a spec Ready. The bundled Ready ones pass the gate in the tests."""
    return catalog.profile(spec).readiness == "ready" and stock_readiness(catalog.game, spec) != "ready"


def _first_failure(document: Document, context: Context) -> str:
    """Why a spec fails the gate, or "" if it passes in every level bracket."""
    for level in checks.levels_for(document, ()):
        for verdict in checks.verdicts(document, level, context):
            if not verdict.passed:
                return f"at level {level}, {verdict.problems}"
    return ""
