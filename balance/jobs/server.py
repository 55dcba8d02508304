"""The server job: what a server's data changes for pets."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..reports.server.result import ServerReport
from ..runtime.job import Job, Ready
from ..scenarios.game.database import GameData
from ..scenarios.importers.server.loading import sources_of
from ..scenarios.inputs.errors import ScenarioError


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `petbalance.server`, besides the sources that its game was loaded from."""

    out: Path | None = None  # The file that the snapshot is for.


def plan(request: Request, game: GameData) -> Job[ServerReport]:
    server = sources_of(game).server
    if not server.sources:
        raise ScenarioError("sources", "are missing; name a checkout, a dump, a mysql:// URL or a folder of DBC files.")
    if request.out and request.out.suffix.lower() in (".sql", ".dbc", ".mpq", ".conf"):
        raise ScenarioError("out", f"cannot be a {request.out.suffix} file; name it server.toml, say.")
    snapshot = server.snapshot()
    return Ready(ServerReport(**snapshot.figures(), digest=game.digest, _text=snapshot.text))
