"""`Server`: a game, with the rows and the findings that it was read from."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ...game.database import GameData, ServerFacts, bundled
from ...game.pet_rows import LevelStats
from ..world.changes import Difference, Finding
from ..world.rows import KEYS, Rows
from .sources import Source, SourceKind

if TYPE_CHECKING:
    from ..sql.statements import Statement
    from .snapshot import Snapshot

# The modules that read rows are imported where they are used, as a stock game or a snapshot needs none of them.

_MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Server:
    sources: tuple[Source, ...]
    game: GameData
    rows: Callable[[], Rows]
    snapshot: Callable[[], Snapshot]


def read_server(sources: tuple[Source, ...]) -> Server:
    """The bundled game under these sources."""
    if not sources:
        return Server(sources, bundled(), rows=_stock_rows, snapshot=lambda: _from_rows(()).snapshot())
    if len(sources) == 1 and sources[0].kind is SourceKind.SNAPSHOT:
        return _from_snapshot(sources[0])
    return _from_rows(sources)


def _stock_rows() -> Rows:
    from ..world.stock import stock_rows

    return stock_rows()


def _from_snapshot(source: Source) -> Server:
    from ..world.overlay import overlay_of
    from .snapshot import damaged, edits_of, read_snapshot

    snapshot = read_snapshot(source.path)

    @functools.cache
    def rows() -> Rows:
        from .snapshot_rows import with_stored_rows

        return with_stored_rows(_stock_rows(), snapshot, source)

    try:
        overlay, problems = overlay_of(bundled(), edits_of(snapshot.changes))
        overlaid = bundled().overlay(overlay)
        _check_shapes(overlaid, overlay)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise damaged(source.path) from None
    unpriced = [*snapshot.unpriced, *(Finding(name, problem, source.label) for name, problem in problems.items())]
    game = _game(overlaid, (source,), snapshot._replace(unpriced=unpriced))
    return Server((source,), game, rows=rows, snapshot=lambda: snapshot)


def _check_shapes(game: GameData, overlay: Mapping[str, Any]) -> None:
    """Fails on a snapshot's changes that no server gives, where a scenario would fail later without naming the file."""
    _ = game.spells, game.families  # Indexing them reads each new row.
    for table in overlay.get("levels", {}).values():
        for stats in table.values():
            _ = [float(stats[stat]) for stat in LevelStats.model_fields]


def _from_rows(sources: tuple[Source, ...]) -> Server:
    from ...game.catalog import Catalog
    from ..world.reading import difference
    from .gathering import Gathering
    from .snapshot import Snapshot
    from .snapshot_rows import stored_rows

    catalog = Catalog(bundled())
    gathered = Gathering(_stock_rows(), catalog, sources, is_patch=False)
    found = difference(_stock_rows(), gathered.rows, catalog)
    summary = Snapshot(
        sources=[source.label for source in sources],
        tables=sorted(gathered.rows.given_tables & KEYS.keys()),
        changes=found.changes,
        unpriced=open_findings(found, gathered.statements),
        notes=[*gathered.notes, *found.notes],
        rows={},
    )
    return Server(
        sources,
        _game(bundled().overlay(found.overlay), sources, summary),
        rows=lambda: gathered.rows,
        snapshot=lambda: summary._replace(rows=stored_rows(gathered.rows, catalog)),
    )


def open_findings(difference: Difference, statements: Sequence[Statement]) -> list[Finding]:
    """All that has no figure: what the rows show, and the statements that gave no rows. The gravest come first."""
    unread = [
        Finding(each.text, each.detail if each.status == "unpriced" else f"{each.status}: {each.detail}", each.origin)
        for each in sorted(statements, key=lambda each: each.status != "invalid")
        if each.is_open
    ]
    return list(dict.fromkeys([*difference.invalid, *unread, *difference.unpriced]))


def _game(game: GameData, sources: tuple[Source, ...], summary: Snapshot) -> GameData:
    if "spell_bonus_data" in summary.tables:
        game = game.overlay({"constants": {"coefficients_from_server": True}})
    label = ", ".join(source.label for source in sources)
    note = summary_note(f"Server {label}", len(summary.changes), summary.unpriced)
    advice = " `petbalance server` lists them." if summary.changes or summary.unpriced else ""
    return replace(game, server=ServerFacts(label=label, notes=(note + advice, *summary.notes)))


def summary_note(subject: str, changes: int, unpriced: Sequence[Finding]) -> str:
    """The note that every result gets, on what a server or a patch changes and what no figure covers."""
    note = f"{subject}: {changes:,} {'change' if changes == 1 else 'changes'} for pets"
    if not unpriced:
        return f"{note}."
    origins = list(dict.fromkeys(finding.origin or finding.subject for finding in unpriced))
    named = ", ".join(origins[:_MOST_NAMED]) + (", …" if len(origins) > _MOST_NAMED else "")
    return f"{note}, and {len(unpriced):,} more that no figure covers ({named})."
