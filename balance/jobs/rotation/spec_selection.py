"""Choosing several specs: by name, or by how far they are trusted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...scenarios.game.class_catalog import ClassCatalog, Spec, stock_readiness
from ...scenarios.game.documents import Document
from ...scenarios.inputs.errors import ScenarioError, blamed_on, shown
from ...scenarios.inputs.names import folded, snake
from ...scenarios.inputs.overrides import overridden
from ...scenarios.rotations.setup import class_catalog
from . import gate

POOLS = {"ready": ("ready",), "beta": ("ready", "beta"), "all": ("ready", "beta", "needs_testing")}
MOST_SPECS = 200

_PERSONAL = ("spec", "name", "description", "secondary", "talents", "priority", "stats", "abilities")
_STAND_IN = "warrior/protection"  # To check a scenario that names no spec.


class Pool(NamedTuple):
    label: str
    wanted: str
    documents: dict[Spec, Document]
    shared: Document  # Less its spec, if it named none.
    notes: list[str]


def choose(document: Document, overrides: Mapping[str, Any], wanted: str | Sequence[str]) -> Pool:
    """A spec that the scenario names is always in, and alone keeps the scenario's talents, list and stats."""
    with blamed_on(document.source):
        data = {snake(str(key)): value for key, value in overridden(document.data, overrides).items()}
        if "spec" not in data and (personal := [key for key in _PERSONAL[3:] if key in data]):
            raise ScenarioError(personal[0], "belongs to one specialization; name it as `spec`, or leave this out.")
        book = class_catalog(document._replace(data={"spec": _STAND_IN, **data}))
    others = {key: value for key, value in data.items() if key not in _PERSONAL}
    own = [book.spec] if "spec" in data else []

    def document_of(spec: Spec) -> Document:
        return document._replace(data=data if spec in own else {**others, "spec": str(spec)})

    words, specs, notes = _words(wanted), list[Spec](), list[str]()
    for word in words:
        if folded(word) not in POOLS:
            specs.append(_named(book, word))
            continue
        for spec in book.specs():
            if book.profile(spec).readiness not in POOLS[folded(word)]:
                continue
            if folded(word) != "all" and (problem := _unearned(book, spec, document_of(spec))):
                notes.append(f"{spec} is marked Ready and is left out, as it fails the gate: {problem}.")
            else:
                specs.append(spec)
    documents = {spec: document_of(spec) for spec in (*own, *specs)}
    if not documents:
        raise ScenarioError("specs", "leaves nothing to run; name some specializations, or ask for all.")
    if len(documents) > MOST_SPECS:
        raise ScenarioError("specs", f"comes to {len(documents)} specializations; choose at most {MOST_SPECS}.")
    absent = sum(spec not in documents for spec in book.specs())
    if absent and any(folded(word) in POOLS for word in words):
        notes.append(f"{absent} specializations that are not Ready are left out. Name them, or ask for `all`.")
    is_pool = len(words) == 1 and folded(words[0]) in POOLS
    label = f"{folded(words[0]).capitalize()} specializations" if is_pool else "Chosen specializations"
    return Pool(label, ",".join(words), documents, document._replace(data=data), notes)


def _named(book: ClassCatalog, word: str) -> Spec:
    try:
        return book.find_spec(word, "specs")
    except ScenarioError as error:
        raise ScenarioError(
            error.key, error.problem.replace("choose from", "say ready, beta or all, or name")
        ) from None


def _words(wanted: object) -> list[str]:
    words = wanted.split(",") if isinstance(wanted, str) else wanted
    if not isinstance(words, Sequence) or not all(isinstance(word, str) for word in words):
        raise ScenarioError("specs", f"should be ready, beta, all, or names such as mage/fire, not {shown(wanted)}.")
    return [word.strip() for word in words if word.strip()]


def _unearned(book: ClassCatalog, spec: Spec, document: Document) -> str:
    """Why a spec that a scenario promotes to Ready is not. The bundled ones pass the gate in the tests."""
    if book.profile(spec).readiness != "ready" or stock_readiness(book.game, spec) == "ready":
        return ""
    for level in gate.levels_for(document, ()):
        for verdict in gate.verdicts(document, level):
            if not verdict.passed:
                return f"at level {level}, {verdict.problems}"
    return ""
