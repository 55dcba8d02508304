"""A server's files as a patch on one scenario. The base is the user's own server and tuning."""

import pickle
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, NamedTuple

from ...game.catalog import Catalog
from ...game.database import ServerFacts
from ...game.documents import Document
from ..sql.statements import Statement, settled
from ..world.changes import Difference
from ..world.reading import difference
from ..world.rows import Rows
from .gathering import Gathering
from .scenario_rows import catalog_of, scenario_rows, tuning_for
from .server import Server, open_findings, summary_note
from .sources import Source


class Step(NamedTuple):
    """What some patches do to a scenario."""

    server: Server  # With the patches on it.
    overrides: dict[str, Any]  # For the scenario's own rows, and over its own tuning.
    difference: Difference
    statements: list[Statement]


def patch_step(document: Document, server: Server, sources: tuple[Source, ...], cache: dict[Hashable, Any]) -> Step:
    """Applies sources that hold rows. `cache` spares a folder of scenarios from reading them for each."""
    catalog = catalog_of(document)
    # Most families give names the same meaning, so their scenarios share a step.
    key = (server, sources, pickle.dumps((catalog.custom._replace(pets=()), catalog.own_spell_names)))
    if key not in cache:
        own_rows = scenario_rows(server.rows(), catalog)
        own_ids = [row.get("spell_id") for row in (*catalog.custom.abilities.values(), *catalog.custom.auras.values())]
        reading = (server, sources, repr((own_rows, own_ids)))
        if reading not in cache:
            before = server.rows()
            for table, written in own_rows.items():
                before = before.with_rows(table, written, "")
            cache[reading] = before, Gathering(before, catalog, sources, is_patch=True)
        cache[key] = _step(server, sources, catalog, *cache[reading])
    step: Step = cache[key]
    return step


def _step(server: Server, sources: tuple[Source, ...], catalog: Catalog, before: Rows, gathered: Gathering) -> Step:
    found = difference(before, gathered.rows, catalog)
    found = replace(found, notes=[*gathered.notes, *found.notes])
    label = ", ".join(source.label for source in sources)
    note = summary_note(f"Patch {label}", len(found.changes), open_findings(found, gathered.statements))
    base = server.game.server
    facts = ServerFacts(label=", ".join(filter(None, (base.label, label))), notes=(*base.notes, note, *found.notes))
    game = replace(server.game.overlay(found.overlay), server=facts)
    return Step(
        server=replace(server, sources=(*server.sources, *sources), game=game, rows=lambda: gathered.rows),
        overrides=tuning_for(found.edits, catalog),
        difference=found,
        statements=settled(gathered.statements, found),
    )
