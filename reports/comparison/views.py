"""A comparison in words and formatted tables, so that the terminal, the page and the comment say the same."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from ..common.statistics import ALPHA, FEW_TIMELINES
from ..common.summary import Table
from ..common.text import abridged, counted, is_rate, metric_name, plain, shortened, title
from . import spreads
from .data import FACTORS, OPEN_STATUSES, STATUSES, ChangeRow, ComparisonData, StatementRow, place_of, sweep_spreads
from .statistics import CHANGED, TAIL

Row = Mapping[Any, Any]  # Of one of a comparison's frames.

_VERDICTS = (*CHANGED, "inconclusive", "negligible", "identical")
_SHAPES = {"stdev": "Standard deviation", "worst": f"Worst {TAIL:.0%}", "best": f"Best {TAIL:.0%}"}
_NOT_INPUTS = ("name", "description", "format", "seed", "random_seed", "timelines", "matches")


def ranked(comparison: ComparisonData) -> list[Row]:
    """Rows of `results`, those that most need a look first."""

    def urgency(row: Row) -> tuple[int, float]:
        size = math.inf if math.isnan(row["delta_pct"]) else abs(row["delta_pct"])
        group = 0 if row["changed"] else _VERDICTS.index(row["verdict"])
        return group, -size

    return sorted(comparison.results.to_dict("records"), key=urgency)


def differing(comparison: ComparisonData) -> list[Row]:
    return [row for row in ranked(comparison) if row["differing"]]


def signed(value: float, unit: str = "%") -> str:
    """A change with its sign and two decimals, or up to four so that a small change does not read as none."""
    if math.isnan(value):
        return "n/a"
    if abs(value) < 1e-9:
        return f"0{unit}"
    decimals = min(max(1 - math.floor(math.log10(abs(value))), 2), 4)
    return f"{value:+,.{decimals}f}{unit}"


def change(row: Row) -> str:
    return signed(row["delta_pct"], " pt" if is_rate(row["metric"]) else "%")


def unit(comparison: ComparisonData) -> str:
    metrics = set(comparison.results["metric"])
    return " pt" if metrics and all(map(is_rate, metrics)) else "%"


def interval(row: Row, prefix: str = "") -> str:
    """A row's 95% interval, with enough decimals to tell its ends apart."""
    low, high = row[f"{prefix}low_pct"], row[f"{prefix}high_pct"]
    if not high - low > 1e-9:
        return "-"
    decimals = min(max(-math.floor(math.log10(high - low)), 2), 5)
    return f"{low:+,.{decimals}f} to {high:+,.{decimals}f}"


def headline(comparison: ComparisonData) -> str:
    """The outcome in one line. It holds no name of a user's, so it needs no escaping.

    What has no figure comes first, so that the figures are not taken for the whole story.
    """
    statuses = [row["status"] for row in open_statements(comparison)]
    if not statuses:
        return _figures_headline(comparison)
    if invalid := statuses.count("invalid"):
        lead = f"Invalid: {counted(invalid, 'change')} would stop the server"
    else:
        lead = f"Not priced: {counted(len(statuses), 'change')} may affect pets"
    return f"{lead}. For the rest, {_figures_headline(comparison)}" if differing(comparison) else lead


def _figures_headline(comparison: ComparisonData) -> str:
    rows = ranked(comparison)
    if not rows:
        return (
            "No change to pets"
            if comparison.context.statements and not comparison.touches_pets
            else "Nothing to compare"
        )
    if len(rows) == 1:
        (row,) = rows
        return f"{metric_name(row['metric'])} {change(row)}: {row['verdict']}"
    verdicts = Counter(row["verdict"] for row in rows)
    counts = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in _VERDICTS if verdicts[verdict])
    lead = "".join(f"{spreads.headline(spread)}. " for spread in sweep_spreads(comparison)[:1])
    return f"{lead}{counted(len(rows), 'scenario')}: {counts}"


def method(comparison: ComparisonData) -> str:
    results = comparison.results
    if results.empty:
        return "No scenario was simulated."
    counts = " to ".join(f"{count:,}" for count in sorted({results["timelines"].min(), results["timelines"].max()}))
    corrected = f" (Holm's correction for {len(results):,} scenarios)" if len(results) > 1 else ""
    return (
        f"{counts} {'paired ' if results['paired'].all() else ''}timelines a side. A change counts when it is "
        f"significant at {ALPHA:.0%}{corrected} and at least {comparison.context.threshold_pct:g}{unit(comparison)}."
    )


def results_table(rows: list[Row]) -> Table:
    """The table of verdicts. Where the scenarios do not share a metric, each row names its own."""
    header = ["Scenario", "Change", "Verdict", "95% interval", "Base", "Candidate"]
    cells = [
        [
            plain(row["scenario"]),
            change(row),
            row["verdict"],
            interval(row),
            _mean(row, "base"),
            _mean(row, "candidate"),
        ]
        for row in rows
    ]
    if len({row["metric"] for row in rows}) > 1:
        header.append("Metric")
        for line, row in zip(cells, rows, strict=True):
            line.append(metric_name(row["metric"]))
    return Table(header, cells)


def shape_table(row: Row) -> Table:
    """The table of one scenario's spread and tails. A win rate has neither."""
    header = ["Spread and tails", "Change", "95% interval", "Base", "Candidate"]
    if is_rate(row["metric"]):
        return Table(header, [])
    cells = [
        [label, signed(row[f"{name}_delta_pct"]), interval(row, f"{name}_")]
        + [f"{row[f'{name}_{side}']:,.2f}" for side in ("base", "candidate")]
        for name, label in _SHAPES.items()
    ]
    return Table(header, cells)


def sources(comparison: ComparisonData, scenario: str) -> list[Row]:
    """The abilities whose damage moved, largest change first."""
    frame = comparison.abilities
    return list(frame[(frame["scenario"] == scenario) & (frame["delta_dps"] != 0)].to_dict("records"))


def attribution_table(comparison: ComparisonData, scenario: str, most: int = 10) -> Table:
    rows = sources(comparison, scenario)
    factors = [factor for factor in FACTORS if any(not math.isnan(row[f"{factor}_pct"]) for row in rows)]
    cells = [
        [title(row["ability"]), signed(row["delta_dps"], ""), signed(row["delta_pct"]), interval(row)]
        + [signed(row[f"{factor}_pct"]) for factor in factors]
        for row in rows
    ]
    header = ["Source", "DPS", "Of total", "95% interval", *map(factor_name, factors)]
    if len(cells) > most:
        others = rows[most - 1 :]
        summed = [
            counted(len(others), "other"),
            signed(sum(row["delta_dps"] for row in others), ""),
            signed(sum(row["delta_pct"] for row in others)),
        ]
        cells[most - 1 :] = [summed + ["-" for _ in header[len(summed) :]]]
    return Table(header, cells)


def factor_name(factor: str) -> str:
    return factor.replace("_", " ").capitalize()


def edits(comparison: ComparisonData, scenario: str) -> list[str]:
    """The keys in which a scenario's two sides differ, but for a patch's, which have a table of their own."""
    left_out = {*_NOT_INPUTS, *(f"tuning.{row['key']}" for row in comparison.context.changes)}
    setup = comparison.context.setups[scenario]
    before, after = (dict(_leaves(setup[side]["scenario"])) for side in ("base", "candidate"))
    return [
        shortened(plain(f"{key}: {_value(before, key)} -> {_value(after, key)}"), 300)
        for key in before | after
        if before.get(key) != after.get(key) and key not in left_out
    ]


def statements(comparison: ComparisonData) -> list[StatementRow]:
    """The statements of the SQL patch, those that most need a look first."""
    return sorted(comparison.context.statements, key=lambda row: STATUSES.index(row["status"]))


def open_statements(comparison: ComparisonData) -> list[StatementRow]:
    return [row for row in statements(comparison) if row["status"] in OPEN_STATUSES]


def statement_counts(comparison: ComparisonData) -> str:
    counts = Counter[str]()
    for row in comparison.context.statements:
        counts[row["status"]] += row.get("count", 1)
    return ", ".join(f"{counts[status]:,} {status}" for status in sorted(STATUSES) if counts[status])


def statement_heading(row: StatementRow) -> str:
    return plain(f"{place_of(row)}, {row['status']}")


def changes_table(comparison: ComparisonData) -> Table:
    """The patch's old and new values, largest change first. Of several ranks or levels, the highest is shown."""
    groups: dict[str, list[tuple[int, ChangeRow]]] = {}
    for row in comparison.context.changes:
        numbered = re.search(r"\.(rank|level)_(\d+)\.", row["key"])
        number = int(numbered[2]) if numbered else 0
        groups.setdefault(row["key"].replace(f"_{number}.", "_N."), []).append((number, row))
    cells = []
    for group in sorted(groups.values(), key=lambda group: -max(_relative_size(row) for _, row in group)):
        top, row = max(group, key=lambda member: member[0])
        lower = {number for number, _ in group} - {top}
        also = f"{counted(len(lower), 'lower ' + ('rank' if '.rank_' in row['key'] else 'level'))}" if lower else ""
        olds = dict.fromkeys(_setting(each["old"]) for number, each in group if number == top)  # One for each scenario.
        cells.append([plain(row["key"]), f"{' or '.join(olds)} → {_setting(row['new'])}", also, plain(row["origin"])])
    if any(line[2] for line in cells):
        return Table(["Value", "Old → new", "Also at", "From"], cells)
    return Table(["Value", "Old → new", "From"], [[key, values, origin] for key, values, _, origin in cells])


def _relative_size(row: ChangeRow) -> float:
    are_numbers = isinstance(row["old"], int | float) and isinstance(row["new"], int | float)
    return abs(row["new"] / row["old"] - 1) if are_numbers and row["old"] else math.inf


def _setting(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_setting, value))}]"
    if isinstance(value, float):
        return f"{value:.6g}"
    return plain(value) if isinstance(value, str) else "none" if value is None else json.dumps(value)


def spread_of_change(comparison: ComparisonData) -> str:
    """The least and the greatest change, where several scenarios moved."""
    rows = sorted(
        (row for row in differing(comparison) if not math.isnan(row["delta_pct"])), key=lambda row: row["delta_pct"]
    )
    return f"{change(rows[0])} to {change(rows[-1])}" if len(rows) > 1 else ""


def moves_no_pet(comparison: ComparisonData) -> bool:
    """Whether a patch that came without a scenario leaves every pet that it touches exactly as it was."""
    verdicts = set(comparison.results["verdict"])
    return comparison.context.chose_scenarios and verdicts == {"identical"}


def rows_in_brief(comparison: ComparisonData) -> list[Row]:
    """The rows for a terminal or a comment. There are none if one warning says that no pet moves."""
    return [] if moves_no_pet(comparison) else ranked(comparison)


def warnings(comparison: ComparisonData) -> list[str]:
    """What a reader must know to trust the verdicts."""
    context = comparison.context
    results = comparison.results
    lines = [f"Gate {gate} failed: {_listed(causes)}." for gate, causes in comparison.failures.items()]
    if unread := len(open_statements(comparison)):
        lines.append(f"No figure covers {counted(unread, 'part')} of the patch.")
    for names, side in ((context.added, "candidate"), (context.removed, "base")):
        if names:
            lines.append(f"Only in the {side}, so not compared: {_listed(names)}.")
    is_edited = context.changes or any(edits(comparison, name) for name in context.setups)
    if moves_no_pet(comparison):
        keys = _listed(list(dict.fromkeys(row["key"] for row in context.changes)))
        tried = counted(len(results), "plain scenario")
        lines.append(f"The patch changes {keys}, but that moves no pet's damage under these rules ({tried} tried).")
    elif len(results) and not results["differing"].any() and is_edited and not context.chose_scenarios:
        lines.append("The sides are written differently, but no timeline moved. Does a scenario use what was edited?")
    if not results["paired"].all():
        lines.append("The sides have different seeds, so their timelines are not paired and intervals are wider.")
    if (results["timelines"] < FEW_TIMELINES).any():
        lines.append(f"Intervals from fewer than {FEW_TIMELINES} timelines are rough.")
    if (results["verdict"] == "inconclusive").any():
        lines.append("An inconclusive change may lie on either side of the threshold. More timelines narrow it.")
    for digest, part in (("engine", "engine"), ("data", "game tables")):
        if digest == "data" and context.changes:
            continue
        if any(len({side["versions"].get(digest) for side in setup.values()}) > 1 for setup in context.setups.values()):
            lines.append(f"The sides come from different versions of the {part}.")
    return lines + context.notes


def assumptions(comparison: ComparisonData) -> list[str]:
    """The notes of the scenarios themselves, each once."""
    sides = (side for setup in comparison.context.setups.values() for side in setup.values())
    return list(dict.fromkeys(note for side in sides for note in side["notes"]))


def _mean(row: Row, side: str) -> str:
    return f"{row[side]:.1%}" if is_rate(row["metric"]) else f"{row[side]:,.1f}"


def _listed(names: list[str]) -> str:
    return ", ".join(abridged(names, 10))


def _leaves(node: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each value in a scenario, by its dotted key."""
    if isinstance(node, list) and any(isinstance(item, Mapping) for item in node):
        node = dict(enumerate(node))
    if isinstance(node, Mapping):
        for name, item in node.items():
            yield from _leaves(item, f"{key}.{name}" if key else str(name))
    else:
        yield key, node


def _value(leaves: Mapping[str, Any], key: str) -> str:
    if key not in leaves:
        return "default"
    return f"{leaves[key]:.10g}" if isinstance(leaves[key], float) else json.dumps(leaves[key], ensure_ascii=False)
