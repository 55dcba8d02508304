"""An audit on a terminal, from the same object that `--json` prints."""

from __future__ import annotations

import tomli_w
from rich.console import Console
from rich.text import Text

from ..common.summary import Table
from ..common.terminal import print_notes, print_table, printable
from ..common.text import counted, plain, shortened, title
from .data import (
    AuditData,
    Check,
    ClaimsData,
    Draft,
    DraftCheck,
    Estimate,
    Fit,
    LogComparison,
    LoggedAttack,
    LoggedPet,
    OutcomeTotals,
)

_MOST_PETS = 20
_MOST_FIGHTS = 40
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
    by_guid = {pet["guid"]: pet for pet in pets}
    _print_fights(audit, console)
    comparison = audit.get("comparison")
    if comparison:
        _print_pet(by_guid[comparison["pet"]], console)
    else:
        _print_pets(pets, console)
    if draft := audit.get("draft"):
        _print_draft(draft, by_guid[draft["pet"]]["name"], console)
    if fit := audit.get("fit"):
        _print_fit(fit, console)
    if draft_check := audit.get("draft_check"):
        _print_draft_check(draft_check, console)
    if comparison:
        _print_comparison(comparison, console)
    print_notes(audit["notes"], console)


def print_claims(claims: ClaimsData, console: Console) -> None:
    for claim in claims["claims"]:
        console.print(printable(f'"{claim}"', console))
    _print_comparison(claims, console, source="Claim")


def draft_file(draft: Draft) -> str:
    """The text of a scenario file, which starts with comments on what the log left open."""
    comments = "".join(f"#   {plain(line)}\n" for line in draft["assumptions"])
    return f"# Drafted from a combat log. To check:\n{comments}\n{tomli_w.dumps(draft['scenario'])}"


def _print_heading(text: str, console: Console) -> None:
    console.print()
    console.print(printable(text, console, "bold"))


def _print_fights(audit: AuditData, console: Console) -> None:
    fights = audit["fights"]
    if audit["chosen"]:
        console.print(Text(f"Only {audit['chosen']}; the log has {counted(len(fights), 'fight')}."))
    elif len(fights) > 1:
        rows = [
            [
                f"{fight['number']}. {shortened(fight['target'], 26)}",
                fight["start"],
                f"{fight['length_s']:,.0f} s",
                f"{fight['attacks']:,}",
                shortened(", ".join(fight["pets"]), 16),
            ]
            for fight in fights[-_MOST_FIGHTS:]
        ]
        print_table(Table(["Fight", "Start", "Length", "Attacks", "Pets"], rows), console)
        earlier = " --json lists the earlier ones too." if len(fights) > _MOST_FIGHTS else ""
        console.print(Text(f"\nAll {len(fights):,} are added up below; choose with --fight or --span.{earlier}"))


def _print_draft(draft: Draft, name: str, console: Console) -> None:
    _print_heading(f"A scenario for {name}, from the log alone (--out writes it)", console)
    for section, keys in draft["scenario"].items():
        if section == "events":
            applied = dict.fromkeys(str(event.get("apply", "others")) for event in keys)
            console.print(printable(f"  events: {', '.join(applied)}", console))
        elif isinstance(keys, dict):
            listed = "; ".join(f"{key} = {_inline(value)}" for key, value in keys.items())
            console.print(printable(f"  {section}: {listed}", console))
        elif section != "format":
            console.print(printable(f"  {section}: {_inline(keys)}", console))
    print_notes(draft["assumptions"], console)


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_inline(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if isinstance(value, bool):
        return "on" if value else "off"
    return str(value)


def with_interval(estimate: Estimate, digits: int = 0) -> str:
    """Writes "5,010 (4,900 to 5,120)"."""
    return f"{estimate['value']:,.{digits}f} ({estimate['low']:,.{digits}f} to {estimate['high']:,.{digits}f})"


def _print_fit(fit: Fit, console: Console) -> None:
    _print_heading(f"What the hits say of {fit['key']}, with 95% intervals", console)
    rows = [[title(each["attack"]), f"{each['hits']:,}", with_interval(each["power"])] for each in fit["attacks"]]
    print_table(Table(["Attack", "Plain hits", "Owner's power"], rows), console)
    ratios = [
        [
            f"{title(ratio['attack'])} to a swing",
            with_interval(ratio["log"], 3),
            f"{ratio['model_low']:.3f} to {ratio['model_high']:.3f}",
            "OFF" if ratio["verdict"] == "off" else ratio["verdict"],
        ]
        for ratio in fit["ratios"]
    ]
    if ratios:
        print_table(Table(["Ratio", "Log", "At any power", ""], ratios), console)
    console.print()
    headline, *others = fit["findings"]
    console.print(
        printable(headline, console, {"off": "bold red", "unreliable": "bold yellow"}.get(fit["verdict"], "bold"))
    )
    for finding in others:
        console.print(printable(f"  {finding}", console))


def _print_pets(pets: list[LoggedPet], console: Console) -> None:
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
    nouns = {"damage": check["figure"].split("_")[-2], "%": attempt, "s": "gap", "per minute": "attack"}
    return counted(check["count"], nouns[check["unit"]])


def _print_checks(checks: list[Check], console: Console, source: str = "Log") -> None:
    rows = [
        [
            check_name(check),
            _sample(check),
            amount(check["log"], check["unit"]),
            amount(check["model"], check["unit"]),
            f"{amount(check['low'], check['unit'])} to {amount(check['high'], check['unit'])}",
            "OFF" if check["verdict"] == "off" else check["verdict"],
        ]
        for check in checks
    ]
    print_table(Table(["Figure", "From", source, "Model", "By chance", ""], rows), console)


def _print_draft_check(result: DraftCheck, console: Console) -> None:
    _print_heading("Ticks and the swing interval, beside the draft", console)
    if result["checks"]:
        _print_checks(result["checks"], console)
    console.print()
    console.print(printable(result["summary"], console, "bold red" if result["is_off"] else "bold"))
    for finding in result["findings"]:
        console.print(printable(f"  {finding}", console))
    console.print(printable(f"Not checked: {shortened('; '.join(result['not_checked']), 600)}.", console, "yellow"))
    console.print(Text("To check more, give the audit a scenario, such as the draft that --out writes."))


def _print_comparison(comparison: LogComparison | ClaimsData, console: Console, source: str = "Log") -> None:
    console.print()
    console.print(Text(plain(f"Beside {comparison['scenario']}"), "bold"))
    _print_checks(comparison["checks"], console, source)
    style = {"off": "bold red", "consistent": "bold green"}.get(comparison["verdict"], "bold yellow")
    console.print()
    console.print(Text(plain(comparison["summary"]), style))
    for finding in comparison["findings"]:
        console.print(Text(f"  {plain(finding)}"))
    print_notes(comparison["notes"], console)
