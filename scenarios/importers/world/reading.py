"""From two sets of a server's rows to what changes for pets, and what could not be priced."""

from ...game.catalog import Catalog
from ...inputs.errors import ScenarioError
from ...inputs.names import title
from .bindings import read_bindings
from .changes import Difference, Finding
from .comparison import Comparison
from .creature_changes import read_creatures
from .family_changes import read_families
from .overlay import Overlay, overlay_of
from .rows import Rows
from .settings import read_settings
from .spell_changes import SpellColumns, read_spells


def difference(before: Rows, after: Rows, catalog: Catalog) -> Difference:
    """What `after` changes in a game that was read from `before`.

    A changed row that is behind no change and no finding does not concern pets, or is one that the server ignores.

    Parameters
    ----------
    before, after : Rows
    catalog : Catalog
        The game, as a scenario sees it. The scenario's own rows are read by their spell ids. They are in the changes,
        but not in the overlay.

    Returns
    -------
    Difference
    """
    comparison = Comparison(before, after, catalog)
    columns = SpellColumns(comparison)
    read_spells(comparison, columns)
    read_families(comparison, columns)
    read_creatures(comparison, columns)
    read_settings(comparison)
    columns.flag_the_rest()
    read_bindings(comparison)
    overlay = _overlay(comparison)
    return Difference(
        changes=comparison.changes,
        unpriced=_joined(comparison.unpriced),
        invalid=comparison.invalid,
        overlay=overlay,
        notes=list(dict.fromkeys(comparison.notes)),
        edits=comparison.edits,
    )


def _joined(findings: list[Finding]) -> list[Finding]:
    """One finding for each subject and origin."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.subject, finding.origin), []).append(finding)
    return [
        Finding(
            subject=subject,
            reason="; ".join(dict.fromkeys(finding.reason for finding in group)),
            origin=origin,
            rows=tuple(dict.fromkeys(row for finding in group for row in finding.rows)),
        )
        for (subject, origin), group in groups.items()
    ]


def _overlay(comparison: Comparison) -> Overlay:
    """The changes as an overlay. Those of a row that cannot hold them become unpriced."""
    game = comparison.catalog.game
    overlay, problems = overlay_of(game, comparison.edits)
    edited = Catalog(game.overlay(overlay))
    for name in dict.fromkeys(place.row for place in comparison.edits.fields):
        try:
            if name in game.spells.rows:
                edited.every_rank(name)
            elif name in game.families.rows:
                edited.any_family(name)
        except ScenarioError as error:
            problems[name] = f"{error.key.rpartition('.')[2]} {error.problem}"
    for name, problem in problems.items():
        _withdraw(comparison, name, problem.partition(";")[0].rstrip("."))
    return overlay_of(game, comparison.edits)[0] if problems else overlay


def _withdraw(comparison: Comparison, name: str, problem: str) -> None:
    """Turns a row's changes into one finding."""
    withdrawn = [change for change in comparison.changes if _row_of(comparison, change.key) == name]
    comparison.changes = [change for change in comparison.changes if change not in withdrawn]
    edits = comparison.edits
    edits.fields = {place: edit for place, edit in edits.fields.items() if place.row != name}
    edits.new_ranks.pop(name, None)
    rows = [row for change in withdrawn for row in change.rows]
    comparison.flag(title(name), f"is left as it was, as its new values cannot be simulated: {problem}", rows)


def _row_of(comparison: Comparison, key: str) -> str:
    """The row that a change's key starts with. A name such as ghoul.claw has a dot of its own."""
    two_parts = ".".join(key.split(".")[:2])
    return two_parts if two_parts in comparison.plain.spells.rows else key.partition(".")[0]
