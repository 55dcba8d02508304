"""The snapshot: what a server changes for pets, in a small file to commit.

Its changes alone give the game. Its rows are read only when a patch or another source goes on top of it.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from ...game.tuning import Place
from ...inputs.errors import ScenarioError, blamed_on
from ...inputs.files import parse_document, read_text
from ..world.changes import RATES, Change, Edit, Finding, GameEdits
from ..world.rows import Value
from .sources import LARGEST_SNAPSHOT, SNAPSHOT_KIND

FORMAT = 1

_HEADING = (
    "# What this server changes for pets. Written by `petbalance server --out`: write it again, do not edit it.\n"
)
_KEY = re.compile(r"(?P<row>.+?)(?:\.(?P<part>(?:rank|level)_\d+))?(?:\.(?P<field>[^.]+))?")
_AGAIN = "write it again with `petbalance server --out`"


class Snapshot(NamedTuple):
    sources: list[str]  # Their labels.
    tables: list[str]  # Those that the sources gave whole.
    changes: list[Change]
    unpriced: list[Finding]
    notes: list[str]
    rows: Mapping[str, Any]  # As `snapshot_rows` writes them.

    def figures(self) -> dict[str, Any]:
        """All but the rows, as plain data."""
        changes = [{"key": each.key, "old": each.old, "new": each.new, "origin": each.origin} for each in self.changes]
        unpriced = [{"subject": each.subject, "reason": each.reason, "origin": each.origin} for each in self.unpriced]
        lists = {"sources": self.sources, "tables": self.tables, "changes": changes, "unpriced": unpriced}
        return dict(json.loads(json.dumps({**lists, "notes": self.notes})))

    def text(self, as_json: bool = False) -> str:
        import tomli_w

        content = _without_nulls({**self.figures(), "rows": self.rows})
        document = {"kind": SNAPSHOT_KIND, "format": FORMAT, "checksum": _checksum(content), **content}
        if as_json:
            return json.dumps(document, indent=1) + "\n"
        return _HEADING + tomli_w.dumps(document).replace("\xa0", "\\u00a0")  # Reading makes a bare one a space.


class _StoredChange(BaseModel):
    key: str
    old: Any = None
    new: Any = None
    origin: str


class _Stored(BaseModel):
    """The shape of a snapshot's file. Anyone can make a checksum fit, so that proves nothing of it."""

    sources: list[str]
    tables: list[str]
    changes: list[_StoredChange]
    unpriced: list[Finding]
    notes: list[str]
    rows: dict[str, dict[str, list[dict[str, Value] | list[Value]]]]


def _without_nulls(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [_without_nulls(item) for item in value if item is not None]
    return value


def _checksum(content: Mapping[str, Any]) -> str:
    """Shows an edit by hand, after which the changes and the rows might disagree."""
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:16]


def read_snapshot(path: Path) -> Snapshot:
    with blamed_on(str(path)):
        text = read_text(path, LARGEST_SNAPSHOT)
        try:
            content = parse_document(text, most_values=len(text))
        except ScenarioError:
            raise damaged(path) from None
        version = content.get("format")
        if isinstance(version, int) and version > FORMAT:
            raise ScenarioError("format", f"is {version}, and this petbalance reads up to {FORMAT}; upgrade it.")
        stored = {key: value for key, value in content.items() if key not in ("kind", "format", "checksum")}
        if content.get("checksum") != _checksum(stored):
            raise ScenarioError("", f"was cut or edited; {_AGAIN}, and put changes of your own in a --patch.")
    try:
        checked = _Stored.model_validate(stored)
    except ValidationError:
        raise damaged(path) from None
    return Snapshot(
        sources=checked.sources,
        tables=checked.tables,
        changes=[Change(key=each.key, old=each.old, new=each.new, origin=each.origin) for each in checked.changes],
        unpriced=checked.unpriced,
        notes=checked.notes,
        rows=checked.rows,
    )


def damaged(path: Path) -> ScenarioError:
    return ScenarioError("", f"is a damaged snapshot; {_AGAIN}.", str(path))


def edits_of(changes: list[Change]) -> GameEdits:
    """The edits that a server's list of changes stands for."""
    edits = GameEdits()
    for change in changes:
        found = _KEY.fullmatch(change.key)
        place = Place(*found.groups("")) if found else Place(change.key, "", "")
        if place.field == "spell_id":
            edits.new_ranks.setdefault(place.row, []).append(change.new)
        elif place.field:
            edits.fields[place] = Edit(change.old, change.new, is_rate=place.field in RATES)
        elif place.level:
            edits.new_levels.setdefault(place.row, {})[place.level] = change.new
        elif "like" in change.new:
            edits.new_families[place.row] = change.new
        else:
            edits.new_spells[place.row] = change.new
    return edits
