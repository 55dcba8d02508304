"""A comparison in words and formatted tables, so that the terminal, the page and the comment say the same."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ..common.statistics import FEW_TIMELINES
from ..common.summary import Table
from ..common.text import abridged, counted, is_rate, metric_name, plain, shortened, title
from .attribution import FACTORS
from .statistics import ALPHA, CHANGED, TAIL

if TYPE_CHECKING:
    from .result import Comparison

Row = Mapping[Any, Any]

_VERDICTS = (*CHANGED, "inconclusive", "negligible", "identical")
_STATUSES = ("not understood", "applied", "irrelevant")
_SHAPES = {"stdev": "Standard deviation", "worst": f"Worst {TAIL:.0%}", "best": f"Best {TAIL:.0%}"}
_NOT_INPUTS = ("name", "description", "format", "seed", "random_seed", "timelines", "matches")


def ranked(comparison: Comparison) -> list[Row]:
    """Rows of `results`, those that most need a look first."""

    def urgency(row: Row) -> tuple[int, float]:
        size = math.inf if math.isnan(row["delta_pct"]) else abs(row["delta_pct"])
        return 0 if row["changed"] else _VERDICTS.index(row["verdict"]), -size

    return sorted(comparison.results.to_dict("records"), key=urgency)


def differing(comparison: Comparison) -> list[Row]:
    return [row for row in ranked(comparison) if row["differing"]]


def signed(value: float, unit: str = "%") -> str:
    """Two decimals, or up to four so that a small change does not read as none."""
    if math.isnan(value):
        return "n/a"
    if abs(value) < 1e-9:
        return f"0{unit}"
    return f"{value:+,.{min(max(1 - math.floor(math.log10(abs(value))), 2), 4)}f}{unit}"


def change(row: Row) -> str:
    return signed(row["delta_pct"], " pt" if is_rate(row["metric"]) else "%")


def unit(comparison: Comparison) -> str:
    metrics = set(comparison.results["metric"])
    return " pt" if metrics and all(map(is_rate, metrics)) else "%"


def interval(row: Row, prefix: str = "") -> str:
    """With enough decimals to tell its ends apart."""
    low, high = row[f"{prefix}low_pct"], row[f"{prefix}high_pct"]
    if not high - low > 1e-9:
        return "-"
    decimals = min(max(-math.floor(math.log10(high - low)), 2), 5)
    return f"{low:+,.{decimals}f} to {high:+,.{decimals}f}"


def headline(comparison: Comparison) -> str:
    """Holds no name of a user's."""
    rows = ranked(comparison)
    if not rows:
        return "Nothing to compare"
    if len(rows) == 1:
        (row,) = rows
        return f"{metric_name(row['metric'])} {change(row)}: {row['verdict']}"
    verdicts = Counter(row["verdict"] for row in rows)
    counts = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in _VERDICTS if verdicts[verdict])
    return f"{counted(len(rows), 'scenario')}: {counts}"


def method(comparison: Comparison) -> str:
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
    """Scenarios that share a metric are the usual case; otherwise each row names its own."""
    mixed = len({row["metric"] for row in rows}) > 1
    cells = [
        [plain(row["scenario"]), change(row), row["verdict"], interval(row)]
        + [_level(row, side) for side in ("base", "candidate")]
        + [metric_name(row["metric"])] * mixed
        for row in rows
    ]
    return Table(["Scenario", "Change", "Verdict", "95% interval", "Base", "Candidate"] + ["Metric"] * mixed, cells)


def shape_table(row: Row) -> Table:
    """Spread and tails. A win rate has neither."""
    cells = [
        [label, signed(row[f"{name}_delta_pct"]), interval(row, f"{name}_")]
        + [f"{row[f'{name}_{side}']:,.2f}" for side in ("base", "candidate")]
        for name, label in _SHAPES.items()
        if not is_rate(row["metric"])
    ]
    return Table(["Spread and tails", "Change", "95% interval", "Base", "Candidate"], cells)


def sources(comparison: Comparison, scenario: str) -> list[Row]:
    """The abilities whose damage moved, largest change first."""
    frame = comparison.abilities
    return list(frame[(frame["scenario"] == scenario) & (frame["delta_dps"] != 0)].to_dict("records"))


def attribution_table(comparison: Comparison, scenario: str, most: int = 10) -> Table:
    rows = sources(comparison, scenario)
    factors = [factor for factor in FACTORS if any(not math.isnan(row[f"{factor}_pct"]) for row in rows)]
    cells = [
        [title(row["ability"]), signed(row["delta_dps"], ""), signed(row["delta_pct"]), interval(row)]
        + [signed(row[f"{factor}_pct"]) for factor in factors]
        for row in rows
    ]
    header = ["Source", "DPS", "Of total", "95% interval", *map(factor_name, factors)]
    if len(cells) > most:
        rest = (sum(row[key] for row in rows[most - 1 :]) for key in ("delta_dps", "delta_pct"))
        cells[most - 1 :] = [
            [f"{len(rows) - most + 1} others", *map(signed, rest, ("", "%")), *"-" * (len(header) - 3)]
        ]
    return Table(header, cells)


def factor_name(factor: str) -> str:
    return factor.replace("_", " ").capitalize()


def edits(comparison: Comparison, scenario: str) -> list[str]:
    """The keys in which a scenario's two sides differ."""
    setup = comparison.context.setups[scenario]
    before, after = (dict(_leaves(setup[side]["scenario"])) for side in ("base", "candidate"))
    return [
        shortened(plain(f"{key}: {_value(before, key)} -> {_value(after, key)}"), 300)
        for key in before | after
        if before.get(key) != after.get(key) and key not in _NOT_INPUTS
    ]


def statements(comparison: Comparison) -> list[Row]:
    """Those that most need a look first."""
    return sorted(comparison.context.statements, key=lambda row: _STATUSES.index(row["status"]))


def statement_counts(comparison: Comparison) -> str:
    counts = Counter(row["status"] for row in comparison.context.statements)
    return ", ".join(f"{counts[status]:,} {status}" for status in sorted(_STATUSES))


def warnings(comparison: Comparison) -> list[str]:
    """What a reader must know to trust the verdicts."""
    context, results = comparison.context, comparison.results
    lines = [f"Gate {gate} failed: {_listed(culprits)}." for gate, culprits in comparison.failures.items()]
    if unread := sum(row["status"] == "not understood" for row in context.statements):
        lines.append(f"The figures leave out {counted(unread, 'SQL statement')} that could not be understood.")
    for names, side in ((context.added, "candidate"), (context.removed, "base")):
        lines += [f"Only in the {side}, so not compared: {_listed(names)}."] if names else []
    if not results["differing"].any() and any(edits(comparison, name) for name in context.setups):
        lines.append("The sides are written differently, but no timeline moved. Does a scenario use what was edited?")
    if not results["paired"].all():
        lines.append("The sides have different seeds, so their timelines are not paired and intervals are wider.")
    if (results["timelines"] < FEW_TIMELINES).any():
        lines.append(f"Intervals from fewer than {FEW_TIMELINES} timelines are rough.")
    if (results["verdict"] == "inconclusive").any():
        lines.append("An inconclusive change may lie on either side of the threshold. More timelines narrow it.")
    for digest, part in (("engine", "engine"), ("data", "game tables")):
        if any(len({side["versions"].get(digest) for side in setup.values()}) > 1 for setup in context.setups.values()):
            lines.append(f"The sides come from different versions of the {part}.")
    return lines + context.notes


def assumptions(comparison: Comparison) -> list[str]:
    """The notes of the scenarios themselves, each once."""
    sides = (side for setup in comparison.context.setups.values() for side in setup.values())
    return list(dict.fromkeys(note for side in sides for note in side["notes"]))


def _level(row: Row, side: str) -> str:
    return f"{row[side]:.1%}" if is_rate(row["metric"]) else f"{row[side]:,.1f}"


def _listed(names: list[str]) -> str:
    return ", ".join(abridged(names, 10))


def _leaves(node: Any, key: str = "") -> Iterator[tuple[str, Any]]:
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
