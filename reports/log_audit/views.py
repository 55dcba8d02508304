"""An audit on a terminal, from the same object that `--json` prints."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rich.console import Console
from rich.text import Text

from ..common.summary import Table
from ..common.terminal import print_notes, print_table
from ..common.text import counted, plain, shortened, title

_MOST_PETS = 20
_MOST_TARGETS = 3
_DIGITS = {"damage": 1, "%": 1, "s": 3, "per minute": 2}


def print_audit(audit: Mapping[str, Any], console: Console) -> None:
    pets = audit["pets"]
    console.print(Text(f"{plain(audit['log'])}: {counted(audit['lines'], 'line')}, {counted(len(pets), 'pet')}"))
    if garbled := audit["garbled_lines"]:
        places = ", ".join(f"{line:,}" for line in audit["first_garbled"]) + " …" * (
            garbled > len(audit["first_garbled"])
        )
        console.print(Text(f"Skipped {counted(garbled, 'cut or garbled line')}, at {places}", "yellow"))
    comparison = audit.get("comparison")
    for pet in [pet for pet in pets if pet["guid"] == comparison["pet"]][:1] if comparison else pets[:_MOST_PETS]:
        _print_pet(pet, console)
    if comparison:
        _print_comparison(comparison, console)
    elif len(pets) > _MOST_PETS:
        console.print(Text(f"\nAnd {len(pets) - _MOST_PETS:,} more: name one with --pet, or use --json."))
    elif not pets:
        console.print(Text("No player's pet dealt damage in it."))


def _print_pet(pet: Mapping[str, Any], console: Console) -> None:
    owner = f", summoned by {pet['owner']}" if pet["owner"] else ""
    console.print()
    console.print(Text(plain(f"{pet['name']} ({pet['guid']}{owner}): {pet['damage']:,} damage"), "bold"))
    rows = [
        [
            "" if position else _label(attack),
            name + (f" ({outcome['blocked']:,} blocked)" if outcome["blocked"] and name != "block" else ""),
            f"{outcome['count']:,}",
            "" if name == "tick" else f"{outcome['count'] / attack['attacks']:.1%}",
            *_amounts(outcome),
        ]
        for attack in pet["attacks"]
        for position, (name, outcome) in enumerate(attack["outcomes"].items())
    ]
    print_table(Table(["Attack", "Outcome", "Count", "Share", "Total", "Mean", "Range"], rows), console)
    rates = [f"{_label(a)} {a['per_minute']:.1f} a minute" for a in pet["attacks"] if a["per_minute"] and a["spell_id"]]
    swing = [f"a swing every {pet['swing_interval_s']:.3f} s"] if pet["swing_interval_s"] else []
    targets = [f"{name} {count:,}" for name, count in pet["targets"].items()]
    more = [f"{len(targets) - _MOST_TARGETS} more"] if len(targets) > _MOST_TARGETS else []
    facts = {
        f"In {pet['active_s']:,.0f} s of attacking": [*swing, *rates],
        "Casts": [f"{each['name']} {each['count']:,}" for each in pet["casts"]],
        "Gains": [f"{each['name']} {each['count']:,} for {each['total']:,}" for each in pet["gains"]],
        "Attacks by target": [*targets[:_MOST_TARGETS], *more],
    }
    console.print()
    for label, items in facts.items():
        if items:
            console.print(Text(plain(f"{label}: {shortened(', '.join(items), 600)}")))


def _label(attack: Mapping[str, Any]) -> str:
    return shortened(attack["name"], 30) + (f" ({attack['spell_id']})" if attack["spell_id"] else "")


def _amounts(outcome: Mapping[str, Any]) -> list[str]:
    if not outcome["total"]:
        return ["", "", ""]
    return [
        f"{outcome['total']:,}",
        f"{outcome['total'] / outcome['count']:,.0f}",
        f"{outcome['low']}-{outcome['high']}",
    ]


def check_name(check: Mapping[str, Any]) -> str:
    return f"{title(check['attack'])} {check['figure'].replace('_', ' ')}"


def amount(value: float, unit: str) -> str:
    return f"{value:,.{_DIGITS[unit]}f}" + {"%": "%", "s": " s"}.get(unit, "")


def _sample(check: Mapping[str, Any]) -> str:
    """What a figure was taken from. A rate is among all of the pet's attacks."""
    attempt = "swing" if check["attack"] == "melee" else "use"
    nouns = {"damage": check["figure"].partition("_")[0], "%": attempt, "s": "gap", "per minute": "attack"}
    return counted(check["count"], nouns[check["unit"]])


def _print_comparison(comparison: Mapping[str, Any], console: Console) -> None:
    console.print()
    console.print(Text(plain(f"Beside {comparison['scenario']}"), "bold"))
    rows = [
        [
            check_name(check),
            _sample(check),
            *(amount(check[key], check["unit"]) for key in ("log", "model")),
            " to ".join(amount(check[key], check["unit"]) for key in ("low", "high")),
            check["verdict"].replace("off", "OFF"),
        ]
        for check in comparison["checks"]
    ]
    print_table(Table(["Figure", "From", "Log", "Model", "By chance", ""], rows), console)
    style = {"off": "bold red", "consistent": "bold green"}.get(comparison["verdict"], "bold yellow")
    console.print()
    console.print(Text(plain(comparison["summary"]), style))
    for finding in comparison["findings"]:
        console.print(Text(f"  {plain(finding)}"))
    print_notes(comparison["notes"], console)
