"""Putting patches on the candidate's scenarios, and gathering what a reader must be told about them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ...reports.common.provenance import Provenance
from ...reports.comparison.data import STATUSES, ChangeRow, Run, StatementRow
from ...scenarios.game.catalog import Catalog
from ...scenarios.game.database import GameData
from ...scenarios.game.documents import Document, new_document
from ...scenarios.importers.coverage import covering
from ...scenarios.importers.server.loading import GameSources, patched, rows_of, sources_of
from ...scenarios.importers.server.server import read_server
from ...scenarios.importers.server.sources import Source, SourceKind, SourcesLike, named_sources
from ...scenarios.importers.sql.statements import Statement, listed
from ...scenarios.importers.world.changes import Change
from ...scenarios.importers.world.watched import watched
from ...scenarios.inputs.errors import ScenarioError, blamed_on
from ...scenarios.inputs.names import title
from ...scenarios.pets.setup import resolve
from .sides import Entry, Side, document_of

if TYPE_CHECKING:
    from .pull_request import PullRequest

_MOST_KEYS_NAMED = 12
_WITHOUT_SQL = (SourceKind.DBC, SourceKind.MPQ, SourceKind.CONF)
_UNFELT = "no default scenario is affected by this; as the base, name a scenario that uses it"


class Patching:
    """Patches that are read once, and put on each of the candidate's scenarios."""

    def __init__(self, sources: tuple[Source, ...], game: GameData, review: PullRequest | None = None) -> None:
        self.game = game  # The base's.
        self.notes = list(review.notes) if review else []
        self._sources = sources
        self._review = review
        self._statements: dict[tuple[str, int, str], Statement] = {}
        self._changes: dict[str, Change] = {}
        self._is_read = False
        self.chose_scenarios = False

    @property
    def is_given(self) -> bool:
        """Whether the user asked for a patch, even one that turned out to hold nothing."""
        return bool(self._sources or self._review)

    @property
    def labels(self) -> list[str]:
        return [self._review.head] if self._review else [source.label for source in self._sources]

    def on(self, side: Side) -> Side:
        """A side with the patches on each of its scenarios."""
        if not self._sources:
            return side
        entries: dict[str, Entry] = {}
        for name, entry in side.entries.items():
            document = document_of(entry, name, self.game, side.label)
            if isinstance(entry, Run) and entry.provenance.versions.get("data") != document.game.digest:
                self.notes.append("The stored result used other game data, so more than the patch may differ.")
            entries[name] = self._applied(document)
        if not self._is_read:
            self._applied(self._plain({"pet": {"family": "cat"}}, "cat"))
        return side._replace(entries=entries)

    def plain_side(self) -> Side:
        """Plain scenarios of the pets and levels that the patches change."""
        label = self._review.base if self._review else self.game.server.label or "the game's tables"
        self.chose_scenarios = True
        self.on(Side(label, {}))
        keys = [change.key for change in self._changes.values()]
        documents, unfelt = covering(keys, self.game, self._feels)
        for row in unfelt:
            self._flag_unfelt(row)
        return Side(label, {each.name: self._plain(each.data, each.name) for each in documents})

    def _plain(self, data: dict[str, object], name: str) -> Document:
        return new_document(data, name, name, self.game)

    def _feels(self, document: Document) -> bool:
        base = self._plain(document.data, document.name)
        return resolve(base).packed != resolve(patched(base, self._sources).document).packed

    def _flag_unfelt(self, row: str) -> None:
        """Says that a changed row has no figure. A new spell needs none: it shows in the family that learns it."""
        changes = [change for change in self._changes.values() if change.key.startswith(f"{row}.") or change.key == row]
        is_new = bool(changes) and all(change.old is None for change in changes)
        is_learned = any(row in change.new for change in self._changes.values() if isinstance(change.new, list | tuple))
        if not (is_new and is_learned):
            file = changes[0].origin if changes else listed(self.labels)
            reason = "is new, so there is nothing to compare it with; run it with --patch" if is_new else _UNFELT
            self._add(Statement(file, 0, row, "unpriced", f"{title(row)}: {reason}"))

    def _applied(self, document: Document) -> Document:
        result = patched(document, self._sources)
        for statement in result.statements:
            if not self._is_read or statement.status != "irrelevant":
                self._add(statement)
        self._changes |= {repr((change.key, change.old, change.new)): change for change in result.difference.changes}
        self.notes += [note for note in result.difference.notes if note not in self.notes]
        if not self._is_read:
            self._check_not_empty(result.statements)
        self._is_read = True
        return result.document

    def _add(self, statement: Statement) -> None:
        """Keeps the gravest status that a statement has in any scenario. One may have an ability of its own."""
        place = (statement.file, statement.line, statement.text)
        known = self._statements.get(place, statement)
        self._statements[place] = min(known, statement, key=lambda each: STATUSES.index(each.status))

    def _check_not_empty(self, statements: Iterable[Statement]) -> None:
        files = {statement.file for statement in statements}
        for source in () if self._review else self._sources:
            if source.kind is SourceKind.SQL and source.path.name not in files:
                problem = "holds no SQL statement; check that it is the right file, and not all comments."
                raise ScenarioError("", problem, source.location)

    def stated_in(self, provenance: Provenance) -> Provenance:
        """A candidate's provenance, whose scenario states the patched numbers as tuning, though its game has them."""
        pet = provenance.scenario.get("pet")
        if not isinstance(pet, dict):
            return provenance
        tuning_files = [source.label for source in self._sources if source.kind is SourceKind.TUNING]  # Stated already.
        level = f"level_{pet.get('level', 80)}"
        tuning = {
            change.key: change.new
            for change in self._changes.values()
            if change.origin not in tuning_files
            and change.old is not None
            and re.findall(r"\blevel_\d+", change.key) in ([], [level])
        }
        own = provenance.scenario.get("tuning", {})
        if not tuning.keys() - own.keys():
            return provenance
        tuning |= own
        fact = listed((f"{key} = {value}" for key, value in tuning.items()), _MOST_KEYS_NAMED)
        return replace(
            provenance, scenario=provenance.scenario | {"tuning": tuning}, facts=provenance.facts | {"Tuning": fact}
        )

    def idle_update_notes(self) -> list[str]:
        """The note on UPDATEs that changed nothing. They are irrelevant, but may have been meant for a pet."""
        if not (places := [each.origin for each in self._statements.values() if each.is_idle_update]):
            return []
        cure = "If it is meant for a pet, check its ids and values."
        return [f"An UPDATE changes no known row, at {listed(places)}. {cure}"]

    def statement_rows(self) -> list[StatementRow]:
        statements = [*self._statements.values(), *(self._review.statements if self._review else ())]
        return [
            StatementRow(
                file=each.file, line=each.line, text=each.text, status=each.status, detail=each.detail, count=each.count
            )
            for each in statements
        ]

    def change_rows(self) -> list[ChangeRow]:
        return [
            ChangeRow(key=each.key, old=each.old, new=each.new, origin=each.origin) for each in self._changes.values()
        ]


@contextmanager
def patching(patch: SourcesLike, commits: str | None, paths: SourcesLike, game: GameData) -> Iterator[Patching]:
    """The patches of a request. Those from git are copies, which last as long as the context."""
    sources = named_sources(patch, "patch")
    pathspecs = [str(each) for each in ([paths] if isinstance(paths, str | os.PathLike) else paths or ())]
    if commits is None:
        if pathspecs:
            raise ScenarioError("paths", "limits the files of --commits; give that too, or leave this out.")
        yield Patching(sources, game)
        return
    from . import pull_request

    with TemporaryDirectory(prefix="petbalance-") as scratch:
        with blamed_on(str(commits)):
            spells = watched(rows_of(game), Catalog(game)).spells
            review = pull_request.read(str(commits), pathspecs, Path(scratch), spells)
        yield Patching((*named_sources(review.patches, "commits"), *sources), _at_the_base(review, game), review)


def _at_the_base(review: PullRequest, game: GameData) -> GameData:
    """The game under the base revision's data. A user's own dump, database or snapshot stands in for its SQL."""
    given = sources_of(game).server.sources
    base_sql: Sequence[Path] = review.base_sql
    if base_sql and any(map(_may_hold_sql, given)):
        review.notes.append(f"The base is {listed(source.label for source in given)}, and not the base revision's SQL.")
        base_sql = ()
    server = sources_of(game).server
    if base_sql or review.base_files:
        server = read_server(
            (*named_sources(base_sql, "commits"), *given, *named_sources(review.base_files, "commits"))
        )
    sources: GameSources = replace(sources_of(game), server=server)
    return replace(sources, patches=named_sources(review.base_tuning, "commits")).game


def _may_hold_sql(source: Source) -> bool:
    if source.kind is SourceKind.FOLDER:
        return any(source.path.rglob("*.sql"))
    return source.kind not in _WITHOUT_SQL
