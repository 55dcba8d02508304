"""An audit on a terminal, from the same object that `--json` prints."""

from __future__ import annotations

from rich.console import Console
from rich.text import Text

from ..common.summary import Table
from ..common.terminal import print_notes, print_table
from ..common.text import counted, plain, shortened, title
from .data import AuditData, Check, LogComparison, LoggedAttack, LoggedPet, OutcomeTotals

_MOST_PETS = 20
_MOST_TARGETS = 3
_DIGITS = {"damage": 1, "%": 1, "s": 3, "per minute": 2}


def heading(audit: AuditData) -> str:
    return f"{plain(audit['log'])}: {counted(audit['lines'], 'line')}, {counted(len(audit['pets']), 'pet')}"


def print_audit(audit: AuditData, console: Console) -> None:
    console.print(Text(heading(audit)))
    if garbled := audit["garbled_lines"]:
        places = ", ".join(f"{line:,}" for line in audit["first_garbled"])
        if garbled > len(audit["first_garbled"]):
            places += " …"
        console.print(Text(f"Skipped {counted(garbled, 'cut or garbled line')}, at {places}", "yellow"))
    pets = audit["pets"]
    if comparison := audit.get("comparison"):
        _print_pet(next(pet for pet in pets if pet["guid"] == comparison["pet"]), console)
        _print_comparison(comparison, console)
        return
    for pet in pets[:_MOST_PETS]:
        _print_pet(pet, console)
    if len(pets) > _MOST_PETS:
        console.print(Text(f"\nAnd {len(pets) - _MOST_PETS:,} more: name one with --pet, or use --json."))
    elif not pets:
        console.print(Text("No player's pet dealt damage in it."))


def _print_pet(pet: LoggedPet, console: Console) -> None:
    owner = f", summoned by {pet['owner']}" if pet["owner"] else ""
    console.print()
    console.print(Text(plain(f"{pet['name']} ({pet['guid']}{owner}): {pet['damage']:,} damage"), "bold"))
    rows = [row for attack in pet["attacks"] for row in _outcome_rows(attack)]
    print_table(Table(["Attack", "Outcome", "Count", "Share", "Total", "Mean", "Range"], rows), console)
    console.print()
    for label, items in _facts(pet).items():
        if items:
            console.print(Text(plain(f"{label}: {shortened(', '.join(items), 600)}")))


def _outcome_rows(attack: LoggedAttack) -> list[list[str]]:
    """A row for each outcome of an attack. Only the first names the attack."""
    rows: list[list[str]] = []
    for name, outcome in attack["outcomes"].items():
        blocked = f" ({outcome['blocked']:,} blocked)" if outcome["blocked"] and name != "block" else ""
        share = "" if name == "tick" else f"{outcome['count'] / attack['attacks']:.1%}"
        label = "" if rows else _label(attack)
        rows.append([label, name + blocked, f"{outcome['count']:,}", share, *_amounts(outcome)])
    return rows


def _facts(pet: LoggedPet) -> dict[str, list[str]]:
    """The lines under a pet's table, each as its label and its items."""
    rates = [f"a swing every {pet['swing_interval_s']:.3f} s"] if pet["swing_interval_s"] else []
    for attack in pet["attacks"]:
        if attack["per_minute"] and attack["spell_id"]:
            rates.append(f"{_label(attack)} {attack['per_minute']:.1f} a minute")
    targets = [f"{name} {count:,}" for name, count in pet["targets"].items()]
    if len(targets) > _MOST_TARGETS:
        targets[_MOST_TARGETS:] = [f"{len(targets) - _MOST_TARGETS} more"]
    return {
        f"In {pet['active_s']:,.0f} s of attacking": rates,
        "Casts": [f"{each['name']} {each['count']:,}" for each in pet["casts"]],
        "Gains": [f"{each['name']} {each['count']:,} for {each['total']:,}" for each in pet["gains"]],
        "Attacks by target": targets,
    }


def _label(attack: LoggedAttack) -> str:
    return shortened(attack["name"], 30) + (f" ({attack['spell_id']})" if attack["spell_id"] else "")


def _amounts(outcome: OutcomeTotals) -> list[str]:
    if not outcome["total"]:
        return ["", "", ""]
    return [
        f"{outcome['total']:,}",
        f"{outcome['total'] / outcome['count']:,.0f}",
        f"{outcome['low']}-{outcome['high']}",
    ]


def check_name(check: Check) -> str:
    return f"{title(check['attack'])} {check['figure'].replace('_', ' ')}"


def amount(value: float, unit: str) -> str:
    return f"{value:,.{_DIGITS[unit]}f}" + {"%": "%", "s": " s"}.get(unit, "")


def _sample(check: Check) -> str:
    """What a figure was taken from. A rate is among all of the pet's attacks."""
    attempt = "swing" if check["attack"] == "melee" else "use"
    nouns = {"damage": check["figure"].partition("_")[0], "%": attempt, "s": "gap", "per minute": "attack"}
    return counted(check["count"], nouns[check["unit"]])


def _print_comparison(comparison: LogComparison, console: Console) -> None:
    console.print()
    console.print(Text(plain(f"Beside {comparison['scenario']}"), "bold"))
    rows = [
        [
            check_name(check),
            _sample(check),
            amount(check["log"], check["unit"]),
            amount(check["model"], check["unit"]),
            f"{amount(check['low'], check['unit'])} to {amount(check['high'], check['unit'])}",
            "OFF" if check["verdict"] == "off" else check["verdict"],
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
