"""The pull request comment, in GitHub's Markdown."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from ..common.summary import Table
from ..common.text import abridged, counted, plain, shortened
from . import spreads, views
from .data import ComparisonData, place_of, sweep_spreads

LARGEST_BYTES = 60_000  # GitHub takes 65,536 characters. The rest is for a marker and a footer.

_MOST_UNFOLDED = 8
_MOST_DETAILED = 5


def comment(comparison: ComparisonData, image: str | None) -> str:
    """The comment, with its lists halved until it fits. Each starts with what matters most, and says what is cut."""
    most = 256
    while len((text := _written(comparison, image, most)).encode()) > LARGEST_BYTES and most > 2:
        most //= 2
    return text


def code(text: str) -> str:
    """A user's text as code, where GitHub makes no mention, link or emoji of it."""
    text = plain(shortened(text, 300)).strip() or "?"
    if not re.search(r"[`|\\<&]", text):
        return f"`{text}`"
    return f"<code>{re.sub(r'[^A-Za-z0-9 ,=()]', _entity, text)}</code>"


def prose(text: str) -> str:
    """A sentence of ours that may quote a user. Any word that Markdown or GitHub could act on becomes code."""
    return " ".join(map(_word, plain(shortened(text, 500)).split()))


def _word(word: str) -> str:
    """One word of a sentence, as code unless it is plain. The sentence's punctuation stays outside the code."""
    opened = word.lstrip("(")
    core = opened.rstrip(".,:;?!" if "(" in opened else ".,:;?!)")
    spelled = core if not core or re.fullmatch(r"[^\W_]+([-'][^\W_]+|[.,]\d+)*%?|C\+\+|→", core) else code(core)
    return word.removesuffix(opened) + spelled + opened.removeprefix(core)


def _html_code(name: str) -> str:
    """A user's name as code for a <summary>, within which Markdown is not read."""
    return f"<code>{re.sub(r'[^A-Za-z0-9 .-]', _entity, shortened(plain(name), 100))}</code>"


def _entity(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"


def _written(comparison: ComparisonData, image: str | None, most: int) -> str:
    """The comment, with at most so many entries in each list."""
    context = comparison.context
    rows = views.rows_in_brief(comparison)
    spread = views.spread_of_change(comparison)
    swept = sweep_spreads(comparison)
    shown = "Spread before and after" if swept else "Change by scenario and by level, and the sources of the largest"
    is_short = len(rows) <= _MOST_UNFOLDED
    results = _table(views.results_table(rows), most)
    details = [_details(comparison, row, most) for row in views.differing(comparison)[: min(most, _MOST_DETAILED)]]
    blocks = [
        f"### {views.headline(comparison)}{f' ({spread})' if spread else ''}",
        *_changes(comparison, most),
        *_open_statements(comparison, most),
        _bullets(views.warnings(comparison), prose, most, "> - "),
        f"![{shown}]({image})" if image and (rows or swept) else "",
        *(_spread(each, most) for each in swept[:_MOST_DETAILED]),
        results if is_short else _folded(f"All {len(rows):,} scenarios", [results]),
        *(details if is_short else [_folded("Where the largest changes came from", details)]),
        _statements(comparison, most),
        _folded("Assumptions", [_bullets(views.assumptions(comparison), prose, most)]),
        f"<sub>{code(context.candidate)} against {code(context.base)}. {views.method(comparison)} By petbalance.</sub>",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _changes(comparison: ComparisonData, most: int) -> list[str]:
    """The old and new values: the patch's, or else those of the scenario that moved most."""
    table = views.changes_table(comparison)
    if not table.rows:
        edits = [edit for row in views.differing(comparison)[:1] for edit in views.edits(comparison, row["scenario"])]
        return [_bullets(edits, code, min(most, _MOST_UNFOLDED))]
    rows = [[code(key), code(values), *also, code(origin)] for key, values, *also, origin in table.rows]
    first = _table(Table(table.header, rows[:_MOST_UNFOLDED]), most, str, ":--")
    rest = _table(Table(table.header, rows[_MOST_UNFOLDED:]), most, str, ":--")
    return [first, _folded(counted(len(rows) - _MOST_UNFOLDED, "more value"), [rest])]


def _spread(spread: spreads.Spread, most: int) -> str:
    """Each point of one sweep."""
    return _folded(
        f"{_html_code(spread.name)}: {spreads.headline(spread)}", [_table(spreads.point_table(spread), most)]
    )


def _open_statements(comparison: ComparisonData, most: int) -> list[str]:
    """What no figure covers. The table of all statements has any that are left out here."""
    statements = views.open_statements(comparison)
    shown = min(most, _MOST_UNFOLDED)
    lines = [
        f"- **{row['status'].capitalize()}** {code(place_of(row))}: {prose(row['detail'])}"
        for row in statements[:shown]
    ]
    if len(statements) > shown:
        lines.append(f"- And {len(statements) - shown:,} more, below.")
    return ["\n".join(lines)]


def _details(comparison: ComparisonData, row: views.Row, most: int) -> str:
    name = row["scenario"]
    blocks = [
        _bullets(views.edits(comparison, name), code, min(most, 12)),
        _table(views.attribution_table(comparison, name), most, prose),
        _table(views.shape_table(row), 3, str),
    ]
    return _folded(f"{_html_code(name)} {views.change(row)}: where it came from", blocks)


def _statements(comparison: ComparisonData, most: int) -> str:
    statements = views.statements(comparison)
    rows = [
        [code(place_of(row)), row["status"], code(shortened(row["text"], 120)), prose(row["detail"])]
        for row in statements[:most]
    ]
    table = _table(Table(["Where", "Status", "Statement", "Detail"], rows), most, str, ":--")
    return _folded(f"The patch: {views.statement_counts(comparison)}", [table, _rest(len(statements), most)])


def _folded(summary: str, blocks: Sequence[str]) -> str:
    body = "\n\n".join(filter(None, blocks))
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>" if body else ""


def _bullets(lines: list[str], spelled: Callable[[str], str], most: int, mark: str = "- ") -> str:
    return "\n".join(mark + spelled(line) for line in abridged(lines, most))


def _table(table: Table, most: int, spelled: Callable[[str], str] = code, align: str = "--:") -> str:
    """A table of at most so many rows. `spelled` makes the first column safe; the others must be so already."""
    if not table.rows:
        return ""
    alignments = [":--", *(align for _ in table.header[1:])]
    lines = [table.header, alignments]
    lines += [[spelled(name), *cells] for name, *cells in table.rows[:most]]
    return "\n".join([*(f"| {' | '.join(line)} |" for line in lines), "", _rest(len(table.rows), most)]).rstrip()


def _rest(count: int, most: int) -> str:
    return f"And {count - most:,} more, in the full report." if count > most else ""
